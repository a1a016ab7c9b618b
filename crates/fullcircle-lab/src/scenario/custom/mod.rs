//! Scenarios that users write.

mod extent;
mod joints;
mod limits;

use std::path::Path;
use std::time::Duration;

use extent::Extent;
use fullcircle::sim::{Definition, EntityId, KindId, def};
use fullcircle_assets::{Actor, FileError, Held, Limit, Push, Reach, Role, ScenarioFile, load_scenario};
use joints::Joints;
use serde_json::{Map, Value, json};

use super::stage::{Stage, kind_of};
use super::{Options, Report, Run, Script, Started};
use crate::{Figures, LabError, Link, Rig, Trace};
use fullcircle_sandbox::free_places;

/// A scenario from a TOML file. A run of it fails if a figure is outside its limit.
pub struct CustomScenario {
    /// As it was read. Its level, tick rate and seed are for the caller to put in the [`Options`].
    pub file: ScenarioFile,
    /// And so is its link.
    pub link: Link,
}

impl CustomScenario {
    /// `usual` is the vehicle for entries that name none.
    pub fn load(path: &Path, reach: &Reach, usual: &Definition) -> Result<Self, FileError> {
        let (mut figures, vehicle_figures) = (json!(Figures::default()), Extent::ZERO.figures());
        vehicle_figures.clone().into_iter().for_each(|(name, figure)| figures[name] = figure);
        Joints::figures().for_each(|name| figures[name] = 0.into());
        let file = load_scenario(path, reach, usual, [&figures, &vehicle_figures.into()])?;
        let spec = &file.link;
        let link = def!(Link {
            burst: spec.burst,
            duplication: spec.duplication,
            reordering: spec.reordering,
            rate_kbit_s: spec.rate_kbit_s,
            traces: spec.traces.as_ref().map(Trace::load_pair).transpose()?,
            blackouts: spec
                .blackouts_s
                .iter()
                .map(|times| times.map(Duration::from_secs_f64))
                .map(|[from, to]| from..to)
                .collect(),
            ..Link::new(spec.rtt_ms, spec.jitter_ms, spec.loss)
        });
        Ok(Self { file, link })
    }

    /// Sets it up, for a caller who steps it.
    pub fn start(&self, options: &Options) -> Result<Run, LabError> {
        if options.players.or(options.props).is_some() {
            return Err(LabError::Unsuitable(
                "a scenario file lists its own vehicles, so it takes no --players or --props".into(),
            ));
        }
        options.refuse_drivers(&self.file.name)?;
        let players = self.file.actors.iter().filter(|actor| !matches!(actor.role, Role::Nobody)).count();
        let stage = Stage::new(options, players, 0, options.seconds.unwrap_or(self.file.seconds));
        Run::new(&self.file.name, stage, |stage| self.open(stage))
    }

    fn open(&self, mut stage: Stage) -> Started {
        let kinds: Vec<KindId> =
            self.file.definitions.iter().map(|definition| stage.adopt(definition)).collect();
        stage.level().zones.extend_from_slice(&self.file.zones);
        let (mut rig, mut entities, mut pushes) = (stage.open()?, Vec::new(), Vec::new());
        for (index, actor) in self.file.actors.iter().enumerate() {
            let kind = kinds[actor.definition];
            let mut holding = self.file.joints.iter().filter(|joint| joint.to == Held::Actor(index));
            let entity = match holding.find_map(|joint| Some((joint, joint.placing?))) {
                Some((joint, placing)) => {
                    joints::place(&mut rig, kind, entities[joint.holder], joint.coupling, placing)?
                }
                None => spawn(&mut rig, kind, (index, actor))?,
            };
            add_driver(&mut stage, &mut rig, entity, &actor.role)?;
            entities.push(entity);
            pushes.extend(actor.pushes.iter().map(|&push| (entity, push)));
        }
        pushes.sort_by(|a, b| b.1.at_s.total_cmp(&a.1.at_s));
        let custom = Custom {
            joints: Joints::start(&self.file.joints, &entities, &mut rig)?,
            extents: vec![Extent::UNMEASURED; entities.len()],
            actors: self.file.actors.clone(),
            limits: self.file.limits.clone(),
            entities,
            pushes,
        };
        Ok((rig, Box::new(custom)))
    }
}

fn spawn(rig: &mut Rig, id: KindId, (index, actor): (usize, &Actor)) -> Result<EntityId, LabError> {
    let setting = rig.setting();
    let (kind, level) = (&setting.kinds()[usize::from(id.0)], setting.level());
    let place = actor
        .spawn
        .map(|spawn| level.stand(kind, &spawn))
        .or_else(|| free_places(rig.server.world(), kind).next());
    let no_room = || {
        LabError::Unsuitable(format!("vehicles.{index}: the level has no free start for it; give it an at_m"))
    };
    Ok(rig.server.spawn(id, place.ok_or_else(no_room)?)?)
}

fn add_driver(stage: &mut Stage, rig: &mut Rig, entity: EntityId, role: &Role) -> Result<(), LabError> {
    let setting = rig.setting();
    match role {
        Role::Bot(top_speed) => rig.add_player(Some(entity), stage.bot().at_most(*top_speed))?,
        Role::Script(inputs) => {
            let script: Vec<_> =
                inputs.iter().map(|&(seconds, input)| (setting.ticks_in(seconds), input)).collect();
            let idle = kind_of(rig, &setting, entity).safe_input();
            rig.add_player(Some(entity), move |tick: u64| {
                script[..script.partition_point(|entry| entry.0 <= tick)].last().map_or(idle, |entry| entry.1)
            })?
        }
        _ => 0,
    };
    Ok(())
}

struct Custom {
    /// These three are in the file's order.
    actors: Vec<Actor>,
    entities: Vec<EntityId>,
    extents: Vec<Extent>,
    /// The latest first.
    pushes: Vec<(EntityId, Push)>,
    joints: Joints,
    limits: Vec<Limit>,
}

impl Script for Custom {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        for (extent, &entity) in self.extents.iter_mut().zip(&self.entities) {
            extent.observe(rig.server.world(), entity);
        }
        while let Some((entity, push)) = self.pushes.pop_if(|(_, push)| rig.now().as_secs_f64() >= push.at_s)
        {
            let Some(mut body) = rig.server.world().get(entity).map(|entity| entity.state.body()) else {
                continue;
            };
            body.velocity =
                (body.velocity + push.velocity).clamp_length_max(fullcircle::sim::Body::MAX_SPEED);
            rig.server.set_body(entity, body)?;
            if let Some(player) = rig.players.iter().position(|player| player.entity == Some(entity)) {
                rig.disturbed(player, rig.now());
            }
        }
        self.joints.after_tick(&self.entities, rig)
    }

    fn judges_convergence(&self) -> bool {
        self.limits.iter().any(|limit| limit.figure == "converged")
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.notes.extend(self.extents.iter().copied().fold(Extent::UNMEASURED, Extent::with).figures());
        self.joints.report(report);
        let failures = limits::failures(&self.limits, &json!(report));
        report.failures.extend(failures);

        let (mut by_vehicle, mut checked) = (Map::new(), self.limits.len());
        for (index, (actor, extent)) in self.actors.iter().zip(&self.extents).enumerate() {
            if actor.name.is_none() && actor.limits.is_empty() {
                continue;
            }
            let name = actor.name.clone().unwrap_or_else(|| format!("vehicles.{index}"));
            let figures = Value::from(extent.figures());
            let failures = limits::failures(&actor.limits, &figures);
            report.failures.extend(failures.iter().map(|failure| format!("{name}: {failure}")));
            checked += actor.limits.len();
            by_vehicle.insert(name, figures);
        }
        if !by_vehicle.is_empty() {
            report.note("by_vehicle", by_vehicle);
        }
        report.note("limits_checked", checked);
        Ok(())
    }
}

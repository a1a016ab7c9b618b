//! Scenarios that users write.

use std::path::Path;
use std::time::Duration;

use fullcircle::sim::{Definition, EntityId, KindId};
use fullcircle_assets::{Actor, FileError, Limit, Push, Reach, Role, ScenarioFile, load_scenario};
use serde_json::Value;

use super::stage::{Stage, body_of};
use super::{Options, Report, Run, Script, Started};
use crate::marshal::free_places;
use crate::{Figures, LabError, Link, Rig, Trace};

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
        let file =
            load_scenario(path, reach, usual, &serde_json::to_value(Figures::default()).unwrap_or_default())?;
        let spec = &file.link;
        let link = Link {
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
        };
        Ok(Self { file, link })
    }

    /// Sets it up, for a caller who steps it.
    pub fn start(&self, options: &Options) -> Result<Run, LabError> {
        if options.players.or(options.props).is_some() {
            return Err(LabError::Unsuitable(
                "a scenario file lists its own vehicles, so it takes no --players or --props".into(),
            ));
        }
        let players = self.file.actors.iter().filter(|actor| !matches!(actor.role, Role::Nobody)).count();
        let stage = Stage::new(options, players, 0, options.seconds.unwrap_or(self.file.seconds));
        Run::new(&self.file.name, stage, |stage| self.open(stage))
    }

    fn open(&self, mut stage: Stage) -> Started {
        let kinds: Vec<KindId> =
            self.file.definitions.iter().map(|definition| stage.adopt(definition)).collect();
        let (mut rig, mut pushes) = (stage.open()?, Vec::new());
        for (index, actor) in self.file.actors.iter().enumerate() {
            let entity = enter(&mut stage, &mut rig, kinds[actor.definition], (index, actor))?;
            pushes.extend(actor.pushes.iter().map(|&push| (entity, push)));
        }
        pushes.sort_by(|a, b| b.1.at_s.total_cmp(&a.1.at_s));
        Ok((rig, Box::new(Custom { pushes, limits: self.file.limits.clone() })))
    }
}

fn enter(
    stage: &mut Stage,
    rig: &mut Rig,
    id: KindId,
    (index, actor): (usize, &Actor),
) -> Result<EntityId, LabError> {
    let setting = rig.setting();
    let (kind, level) = (&setting.kinds()[usize::from(id.0)], setting.level());
    let place = actor
        .spawn
        .map(|spawn| level.stand(kind, &spawn))
        .or_else(|| free_places(rig.server.world(), kind).next());
    let no_room = || {
        LabError::Unsuitable(format!("vehicles.{index}: the level has no free start for it; give it an at_m"))
    };
    let entity = rig.server.spawn(id, place.ok_or_else(no_room)?)?;
    match &actor.role {
        Role::Bot(top_speed) => rig.add_player(Some(entity), stage.bot().at_most(*top_speed))?,
        Role::Script(inputs) => {
            let script: Vec<_> =
                inputs.iter().map(|&(seconds, input)| (setting.ticks_in(seconds), input)).collect();
            let idle = kind.safe_input();
            rig.add_player(Some(entity), move |tick: u64| {
                script[..script.partition_point(|entry| entry.0 <= tick)].last().map_or(idle, |entry| entry.1)
            })?
        }
        _ => 0,
    };
    Ok(entity)
}

struct Custom {
    /// The latest first.
    pushes: Vec<(EntityId, Push)>,
    limits: Vec<Limit>,
}

impl Script for Custom {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        while let Some((entity, push)) = self.pushes.pop_if(|(_, push)| rig.now().as_secs_f64() >= push.at_s)
        {
            let mut body = body_of(rig, entity);
            body.velocity =
                (body.velocity + push.velocity).clamp_length_max(fullcircle::sim::Body::MAX_SPEED);
            rig.server.set_body(entity, body)?;
            if let Some(player) = rig.players.iter().position(|player| player.entity == Some(entity)) {
                rig.disturbed(player, rig.now());
            }
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        let figures = serde_json::to_value(&report.figures).unwrap_or_default();
        report.note("limits_checked", self.limits.len());
        for Limit { figure, min, max, .. } in &self.limits {
            let found = figures.pointer(&format!("/{}", figure.replace('.', "/"))).unwrap_or(&Value::Null);
            report.failures.extend(match (found.as_f64(), found.as_bool()) {
                (Some(value), _) if value < *min => {
                    Some(format!("{figure} is {value}, under its limit of {min}"))
                }
                (Some(value), _) if value > *max => {
                    Some(format!("{figure} is {value}, over its limit of {max}"))
                }
                (_, Some(value)) if f64::from(value) != *min => Some(format!("{figure} is {value}")),
                (None, None) => Some(format!("{figure} could not be measured")),
                _ => None,
            });
        }
        Ok(())
    }
}

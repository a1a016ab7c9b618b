//! Making and releasing a scenario file's joints, and watching how they hold.

use std::collections::BTreeSet;

use fullcircle::sim::joint::Anchor;
use fullcircle::sim::{DVec3, EntityId, KindId};
use fullcircle_assets::{Held, JointSpec, Placing};

use crate::scenario::Report;
use crate::scenario::rigging::{self, Rigging};
use crate::scenario::stage::{body_of, load};
use crate::scenario::train::Train;
use crate::{LabError, Rig};

const BROKEN: &str = "joints_broken";

/// Each joint goes by its place in the file.
pub(super) struct Joints {
    specs: Vec<JointSpec>,
    /// When, whether it is to be made or released, and which. The latest is first, and at one time releases are last.
    to_come: Vec<(f64, bool, usize)>,
    holding: BTreeSet<usize>,
    broken: usize,
    rigging: Rigging,
    failures: Vec<String>,
}

impl Joints {
    /// Makes those that are there from the start. `entities` has one for each actor.
    pub fn start(specs: &[JointSpec], entities: &[EntityId], rig: &mut Rig) -> Result<Self, LabError> {
        let changes = specs.iter().enumerate().flat_map(|(index, spec)| {
            [(spec.at_s, true, index)].into_iter().chain(spec.until_s.map(|until| (until, false, index)))
        });
        let mut to_come: Vec<_> = changes.collect();
        to_come.sort_by(|a, b| b.0.total_cmp(&a.0).then((b.1, b.2).cmp(&(a.1, a.2))));
        let mut joints = Self {
            specs: specs.into(),
            to_come,
            holding: BTreeSet::new(),
            broken: 0,
            rigging: Rigging::default(),
            failures: Vec::new(),
        };
        joints.change(entities, rig, 0.0)?;
        match joints.failures.first() {
            Some(failure) => Err(LabError::Unsuitable(failure.clone())),
            None => Ok(joints),
        }
    }

    /// The names of what it reports.
    pub fn figures() -> impl Iterator<Item = String> {
        let twins = rigging::FIGURES.into_iter().flat_map(|name| [name.into(), format!("drawn_{name}")]);
        twins.chain([BROKEN.into()])
    }

    pub fn after_tick(&mut self, entities: &[EntityId], rig: &mut Rig) -> Result<(), LabError> {
        if self.specs.is_empty() {
            return Ok(());
        }
        let (world, before) = (rig.server.world(), self.holding.len());
        self.holding.retain(|&index| {
            let JointSpec { holder, coupling, .. } = self.specs[index];
            let holder =
                world.get(entities[holder]).and_then(|it| Some((world.setting().kind(it.kind)?, it)));
            holder.is_some_and(|(kind, it)| kind.joints(&it.state).any(|joint| joint.coupling == coupling))
        });
        self.broken += before - self.holding.len();
        self.rigging.observe(rig);
        self.change(entities, rig, rig.now().as_secs_f64())
    }

    fn change(&mut self, entities: &[EntityId], rig: &mut Rig, now: f64) -> Result<(), LabError> {
        while let Some((at_s, is_made, index)) = self.to_come.pop_if(|change| change.0 <= now) {
            let spec = self.specs[index];
            if !is_made {
                if self.holding.remove(&index) {
                    rig.server.detach(entities[spec.holder], spec.coupling)?;
                }
                continue;
            }
            let anchor = match spec.to {
                Held::Actor(actor) => Anchor::Entity(entities[actor]),
                Held::Level(point) => {
                    Anchor::Level((rig.setting().level().origin() + DVec3::from(point)).into())
                }
            };
            match rig.server.attach(entities[spec.holder], spec.coupling, anchor) {
                Ok(()) => _ = self.holding.insert(index),
                Err(error) => {
                    self.failures.push(format!("joints.{index} could not be made at {at_s} s: {error}"))
                }
            }
        }
        Ok(())
    }

    pub fn report(&mut self, report: &mut Report) {
        if !self.specs.is_empty() {
            self.rigging.report(report);
            report.note(BROKEN, self.broken);
        }
        report.failures.append(&mut self.failures);
        let unmade = self.to_come.iter().rev().filter(|change| change.1);
        report.failures.extend(
            unmade
                .map(|(at_s, _, index)| format!("the run ended before joints.{index} was made at {at_s} s")),
        );
    }
}

/// Spawns what a joint holds, where that joint needs it.
pub(super) fn place(
    rig: &mut Rig,
    kind: KindId,
    holder: EntityId,
    coupling: usize,
    placing: Placing,
) -> Result<EntityId, LabError> {
    match placing {
        Placing::OnHitch => {
            let ahead = body_of(rig, holder).forward();
            Ok(Train::line_up(rig, holder, coupling, kind, (-ahead.x).atan2(-ahead.z).to_degrees())?.trailer)
        }
        Placing::Aboard(point) => load(rig, kind, holder, point.into(), 0.0),
    }
}

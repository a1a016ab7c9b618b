//! Everyone into the middle at once.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use fullcircle::sim::{DVec3, EntityId};

use super::launch::{Launch, Pass};
use super::stage::Stage;
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "pileup",
    about: "16 players crash together",
    seconds: 12.0,
    players: (16, 3..=64),
    props: (0, 0..=0),
    start,
};

struct Pileup {
    launch: Launch,
    crashed: BTreeSet<EntityId>,
}

fn start(mut stage: Stage) -> Started {
    let (middle, count) = (stage.lay_plain(2000.0)?, stage.players);
    // The radius at which a ring of noses closes.
    let ring = stage.vehicle_nose()? + count as f64 * 2.0 * stage.vehicle_size()?.1 / TAU;
    let pass = |player: usize| {
        let (sine, cosine) = (TAU * (player as f64 + stage.between(-0.2, 0.2)) / count as f64).sin_cos();
        let direction = DVec3::new(sine, 0.0, cosine);
        let mark =
            middle - direction * (ring - 1.5).max(0.0) + direction.cross(DVec3::Y) * stage.between(-0.5, 0.5);
        Pass {
            mark,
            direction,
            speed: stage.between(14.0, 20.0),
            seconds: stage.between(5.8, 6.2),
            flinches: true,
        }
    };
    let passes = (0..count).map(pass).collect();
    let mut rig = stage.open()?;
    let launch = Launch::prepare(stage, &mut rig, passes)?;
    Ok((rig, Box::new(Pileup { launch, crashed: BTreeSet::new() })))
}

impl Script for Pileup {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let between_cars =
            rig.server.world().impacts().iter().filter_map(|impact| Some([impact.entity, impact.other?]));
        self.crashed.extend(between_cars.flatten());
        self.launch.poll(rig)
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("cars_crashed", self.crashed.len());
        report.require(
            4 * self.crashed.len() >= 3 * report.players,
            "under three quarters of the cars crashed",
        );
        Ok(())
    }
}

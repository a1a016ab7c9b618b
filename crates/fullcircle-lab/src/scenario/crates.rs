//! A car through a stack of crates.

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{Body, DVec3, EntityId, Quat};

use super::stage::{Stage, body_of, enter};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Line, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "crates",
    about: "A car ploughs through a stack of 30 crates",
    seconds: 25.0,
    players: (1, 1..=1),
    props: (30, 1..=120),
    start,
};

const SIZE: f64 = 0.8;
/// The stack is this many crates wide and deep.
const WIDE: usize = 3;
const DEEP: usize = 2;

struct Crates {
    /// Each with where it began.
    crates: Vec<(EntityId, DVec3)>,
}

fn start(mut stage: Stage) -> Started {
    let (middle, kind) = (stage.lay_plain(2000.0)?, stage.prop("crate")?);
    let mut rig = stage.open()?;
    let setting = rig.setting();
    let mut crates = Vec::new();
    for index in 0..stage.props {
        let [across, back, up] =
            [index % WIDE, index / WIDE % DEEP, index / (WIDE * DEEP)].map(|count| count as f64);
        let cell = DVec3::new((across - 1.0) * (SIZE + 0.05), (up + 0.5) * SIZE, -back * (SIZE + 0.05));
        let place = Body::at(
            setting.level().origin() + middle + cell,
            Quat::from_rotation_y(stage.between(-0.03, 0.03) as f32),
        );
        crates.push((rig.server.spawn_asleep(kind, place)?, place.position));
    }
    let from = middle + DVec3::new(stage.between(-0.8, 0.8), 0.0, stage.between(110.0, 130.0));
    let place = setting.level().stand(&setting.kinds()[0], &Spawn::facing(from, DVec3::NEG_Z));
    let line = Line::straight(place.position, place.position + DVec3::NEG_Z * 260.0);
    let speed = stage.between(12.0, 20.0);
    enter(&mut rig, place, stage.bot().along(line).at_most(speed).heedless())?;
    Ok((rig, Box::new(Crates { crates })))
}

impl Script for Crates {
    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let moved = self
            .crates
            .iter()
            .filter(|&&(id, start)| body_of(rig, id).position.distance(start) > 1.0)
            .count();
        report.note("crates_moved", moved);
        report.require(2 * moved >= self.crates.len(), "under half of the crates were knocked away");
        Ok(())
    }
}

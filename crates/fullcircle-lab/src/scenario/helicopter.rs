//! A whole flight, from a cold start to a landing on a slope.

use fullcircle::sim::{DVec3, EntityId, ModelDef};

use super::stage::{Stage, body_of, dial, stand};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "helicopter",
    about: "Start, take-off, a circuit, and a landing on a slope",
    seconds: 100.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

/// About 9 degrees.
const SLOPE: f64 = 0.16;
const HEIGHT: f64 = 35.0;

struct Flight {
    helicopter: EntityId,
    ground: f64,
    highest: f64,
    /// Its tilt in degrees, if it is down with the engine off after having flown.
    landed: Option<f32>,
}

fn start(mut stage: Stage) -> Started {
    let kind = stage.cast("helicopter", |model| matches!(model, ModelDef::Helicopter(_)))?;
    let local = stage.lay_ground(|x, _| SLOPE * (x - 40.0).clamp(0.0, 60.0))?;
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let helicopter = stand(&mut rig, kind, middle, 0.0)?;
    let above = move |x: f64, z: f64| middle + DVec3::new(x, HEIGHT, z);
    let mut routine = stage
        .routine()
        .until(move |cue| cue.body.position.y > middle.y + 15.0, move |cue| _ = cue.go(above(0.0, 0.0), 0.0));
    for (x, z) in [(-20.0, -260.0), (-220.0, -200.0), (-180.0, 60.0)] {
        let corner = above(x + stage.between(-20.0, 20.0), z + stage.between(-20.0, 20.0));
        routine = routine.then(move |cue| cue.go(corner, 25.0) < 70.0);
    }
    let pad = above(70.0, 0.0) - DVec3::Y * 15.0;
    let routine =
        routine.then(move |cue| cue.go(pad, 22.0) < 3.0 && cue.body.velocity.length() < 1.5).finally(|_| {});
    rig.add_player(Some(helicopter), routine)?;
    Ok((rig, Box::new(Flight { helicopter, ground: middle.y, highest: 0.0, landed: None })))
}

impl Script for Flight {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let body = body_of(rig, self.helicopter);
        self.highest = self.highest.max(body.position.y - self.ground);
        let is_down = body.velocity.length() < 0.02 && dial(rig, self.helicopter, "engine_running") == 0.0;
        self.landed = (is_down && self.highest > 0.8 * HEIGHT).then(|| body.up().y.acos().to_degrees());
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("highest_m", self.highest);
        report.note("landed_tilt_deg", self.landed);
        report.require(report.figures.distance_m > 600.0, "it did not fly the circuit");
        report.require(
            self.landed.is_some_and(|tilt| (7.0..12.0).contains(&tilt)),
            "it did not come to rest on the slope",
        );
        report.require(dial(rig, self.helicopter, "body_damage") == 0.0, "it was damaged");
        Ok(())
    }
}

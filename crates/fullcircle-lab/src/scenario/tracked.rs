//! What tracks can do and wheels cannot.

use std::f32::consts::TAU;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::{DVec3, EntityId, ModelDef};

use super::stage::{Stage, body_of, stand};
use super::{Report, Scenario, Script, Started};
use crate::script::Cue;
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "tracked",
    about: "Pivot turns, a climb and a step",
    seconds: 90.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

const GRADE: f64 = 0.5;
/// The hill runs between these distances north of the start, and the step stands on top at the third.
const HILL: [f64; 2] = [32.0, 52.0];
const STEP_AT: f64 = 80.0;
const STEP: f64 = 0.5;

struct Tracked {
    vehicle: EntityId,
    start: DVec3,
    /// Radians turned to the left and to the right within 3 m of the start.
    pivoted: [f32; 2],
    steepest: f32,
    is_on_step: bool,
}

fn start(mut stage: Stage) -> Started {
    let kind = stage.cast("apc", |model| matches!(model, ModelDef::Tracked(_)))?;
    let local = stage.lay_ground(|_, z| GRADE * (-z - HILL[0]).clamp(0.0, HILL[1] - HILL[0]))?;
    let centre = local + DVec3::new(0.0, GRADE * (HILL[1] - HILL[0]), -STEP_AT - 30.0);
    stage.lay_block([40.0, 2.0 * STEP as f32, 60.0], centre, [0.0; 3]);
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let vehicle = stand(&mut rig, kind, middle, 0.0)?;
    let mut routine = stage.routine().lasting(3.0, |cue| cue.park());
    for steer in [-1.0, 1.0] {
        let pivot = CarControls { steer, clutch: 1.0, throttle: 0.9, ..CarControls::default() };
        routine = routine.until(|cue| cue.body.forward().z > 0.5, move |cue| cue.work(pivot));
        routine = routine.until(move |cue| cue.body.forward().z < -0.99, move |cue| cue.work(pivot));
    }
    let (speed, north_of) = (stage.between(4.0, 6.0), move |metres: f64| {
        move |cue: &mut Cue| cue.body.position.z < middle.z - metres
    });
    let routine = routine
        .until(north_of(STEP_AT - 10.0), move |cue| cue.go_north(middle.x, speed))
        .until(north_of(STEP_AT + 12.0), move |cue| cue.go_north(middle.x, 1.8))
        .finally(|cue| cue.park());
    rig.add_player(Some(vehicle), routine)?;
    let start = body_of(&rig, vehicle).position;
    Ok((rig, Box::new(Tracked { vehicle, start, pivoted: [0.0; 2], steepest: 0.0, is_on_step: false })))
}

impl Script for Tracked {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let body = body_of(rig, self.vehicle);
        let (travel, turn) =
            (body.position - self.start, body.angular_velocity.y * rig.setting().tick_seconds() as f32);
        if travel.length() < 3.0 {
            self.pivoted[usize::from(turn < 0.0)] += turn.abs();
        }
        self.steepest = self.steepest.max(body.forward().y.asin().tan());
        self.is_on_step = -travel.z > STEP_AT + 5.0 && travel.y > GRADE * (HILL[1] - HILL[0]) + 0.8 * STEP;
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("pivoted_deg", self.pivoted.map(f32::to_degrees).to_vec());
        report.note("steepest_percent", 100.0 * self.steepest);
        report.require(
            self.pivoted.iter().all(|&turn| turn > 0.9 * TAU),
            "it did not turn on the spot both ways",
        );
        report.require(f64::from(self.steepest) > 0.9 * GRADE, "it did not climb the hill");
        report.require(self.is_on_step, "it did not mount the step");
        Ok(())
    }
}

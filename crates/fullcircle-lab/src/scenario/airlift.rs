//! One player's helicopter carries another's car on a sling.

use fullcircle::Request;
use fullcircle::sim::joint::{Anchor, JointDef};
use fullcircle::sim::{DVec3, EntityId, ModelDef};

use super::rigging::Rigging;
use super::stage::{Stage, body_of, coupling_where, kind_of, stand};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "airlift",
    about: "One player's helicopter lifts another's car on a sling",
    seconds: 100.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start,
};

/// Heights of the helicopter, and how far it carries the car, in metres.
const HOOKING: f64 = 10.0;
const CRUISE: f64 = 30.0;
const CARRY: f64 = 200.0;

fn sling_of(model: &ModelDef) -> Option<usize> {
    coupling_where(model, |joint| matches!(joint, JointDef::Sling(_)))
        .filter(|_| matches!(model, ModelDef::Helicopter(_)))
}

struct Airlift {
    car: EntityId,
    start: DVec3,
    rigging: Rigging,
    highest: f64,
    is_delivered: bool,
}

fn start(mut stage: Stage) -> Started {
    let helicopter = stage.cast("helicopter", |model| sling_of(model).is_some())?;
    let car = stage.cast("hatchback", |model| matches!(model, ModelDef::Car(_) | ModelDef::Tracked(_)))?;
    let local = stage.lay_plain(2000.0)?;
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let car = stand(&mut rig, car, middle, stage.between(-180.0, 180.0) as f32)?;
    let pad = middle + DVec3::new(stage.between(-8.0, 8.0), 0.0, 25.0);
    let holder = stand(&mut rig, helicopter, pad, 0.0)?;
    let coupling = sling_of(&kind_of(&rig, &rig.setting(), holder).definition().model).unwrap_or(0);
    let drop = middle + DVec3::new(stage.between(-40.0, 40.0), 0.0, -CARRY);
    let over = |place: DVec3, height: f64| place + DVec3::Y * height;
    let pilot = stage
        .routine()
        .until(
            move |cue| cue.body.position.y > middle.y + 6.0,
            move |cue| _ = cue.go(over(pad, HOOKING), 0.0),
        )
        .then(move |cue| {
            let is_steady = cue.go(over(middle, HOOKING), 8.0) < 1.5 && cue.body.velocity.length() < 1.2;
            is_steady && cue.ask(Request::Attach { holder, coupling, to: Anchor::Entity(car) })
        })
        // Gently, until the sling has the weight.
        .until(
            move |cue| cue.sees(car).position.y > middle.y + 3.0,
            move |cue| _ = cue.go(middle.with_y(cue.body.position.y + 2.5), 2.0),
        )
        .then(move |cue| cue.go(over(drop, CRUISE), 12.0) < 4.0)
        .until(
            move |cue| cue.sees(car).position.y < middle.y + 1.2,
            move |cue| {
                let height = cue.sees(car).position.y - middle.y;
                cue.go(drop.with_y(cue.body.position.y - (1.5 + 0.4 * height)), 3.0);
            },
        )
        .until(
            move |cue| cue.seconds > 1.5 && cue.ask(Request::Detach { holder, coupling }),
            move |cue| _ = cue.go(cue.body.position - DVec3::Y * 1.5, 0.0),
        )
        .finally(move |cue| _ = cue.go(over(drop, CRUISE) + DVec3::X * 25.0, 8.0));
    rig.add_player(Some(car), stage.routine().finally(|cue| cue.park()))?;
    rig.add_player(Some(holder), pilot)?;
    let start = body_of(&rig, car).position;
    Ok((
        rig,
        Box::new(Airlift { car, start, rigging: Rigging::default(), highest: 0.0, is_delivered: false }),
    ))
}

impl Script for Airlift {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.rigging.observe(rig);
        let car = body_of(rig, self.car);
        let travel = car.position - self.start;
        self.highest = self.highest.max(travel.y);
        let is_released = self.rigging.tautness == f64::NEG_INFINITY;
        self.is_delivered =
            is_released && travel.y.abs() < 0.2 && travel.length() > 0.8 * CARRY && car.up().y > 0.9;
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        self.rigging.report(report);
        report.note("car_height_m", self.highest);
        report.require(self.highest > 10.0, "the car was not lifted");
        report.require(self.is_delivered, "the car was not set down on its wheels and let go");
        report.require_granted(rig);
        Ok(())
    }
}

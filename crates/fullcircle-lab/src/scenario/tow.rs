//! Two players on one rope. The one behind has a trailer too.

use fullcircle::Request;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::joint::{Anchor, JointDef};
use fullcircle::sim::{DVec3, EntityId, ModelDef};

use super::rigging::Rigging;
use super::stage::{Stage, body_of, coupling_where, dial, kind_of, stand};
use super::train::Train;
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "tow",
    about: "Two players on one rope: towing, then pulling against each other",
    seconds: 55.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start,
};

const TOW: f64 = 180.0;

/// A plain rope at the back of a car.
fn rope_of(model: &ModelDef) -> Option<usize> {
    let rope = coupling_where(model, |joint| matches!(joint, JointDef::Rope(line) if line.winch.is_none()))?;
    (matches!(model, ModelDef::Car(_)) && model.body()?.couplings[rope].at_m[2] > 0.0).then_some(rope)
}

struct Tow {
    cars: [EntityId; 2],
    rigging: Rigging,
    /// How far the second car has gone on a taut rope with its clutch down.
    towed: f64,
    tug_seconds: f64,
}

fn start(mut stage: Stage) -> Started {
    let kinds = [
        stage.cast("hatchback", |model| rope_of(model).is_some())?,
        stage.preset("saloon")?,
        stage.preset("trailer")?,
    ];
    let local = stage.lay_plain(2000.0)?;
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let front = stand(&mut rig, kinds[0], middle, 0.0)?;
    let setting = rig.setting();
    let kind = kind_of(&rig, &setting, front);
    let (coupling, tail) = (rope_of(&kind.definition().model).unwrap_or(0), f64::from(kind.corners()[1].z));
    let back = stand(&mut rig, kinds[1], middle + DVec3::Z * (tail + stage.between(6.0, 8.0)), 0.0)?;
    Train::couple(&mut rig, back, kinds[2], 0.0)?;

    let (end, speed) = (middle.z - TOW, stage.between(8.0, 11.0));
    let hook_on = Request::Attach { holder: front, coupling, to: Anchor::Entity(back) };
    let tower = stage
        .routine()
        .until(move |cue| cue.seconds > 3.0 && cue.ask(hook_on), |cue| cue.park())
        .lasting(4.0, move |cue| cue.go_north(middle.x, 1.2))
        .until(
            move |cue| cue.body.position.z < end,
            move |cue| {
                cue.go_north(middle.x + 4.0 * ((middle.z - cue.body.position.z) / 25.0).sin(), speed);
            },
        )
        .lasting(6.0, move |cue| {
            cue.go_north(cue.body.position.x, (speed * (1.0 - cue.seconds / 5.0)).max(1.0))
        })
        .lasting(10.0, |cue| cue.work(CarControls { throttle: 0.8, ..CarControls::default() }))
        .finally(|cue| cue.park());
    let towed = stage
        .routine()
        .until(move |cue| cue.sees_joint(front, coupling), |cue| cue.park())
        .then(move |cue| {
            let (ahead, speed) = (cue.sees(front), cue.body.velocity.length());
            cue.go(ahead.position, speed.into());
            // Just enough brake to keep the rope tight.
            let brake = (0.25 * (speed - ahead.velocity.length())
                + if ahead.position.z < end { 0.2 } else { 0.0 })
            .max(0.02);
            cue.adjust(|controls: &mut CarControls| (controls.clutch, controls.brake) = (1.0, brake));
            ahead.position.z < end && speed < 1.5
        })
        .lasting(10.0, |cue| cue.work(CarControls { throttle: 0.8, reverse: true, ..CarControls::default() }))
        .finally(|cue| cue.park());
    rig.add_player(Some(front), tower)?;
    rig.add_player(Some(back), towed)?;
    Ok((
        rig,
        Box::new(Tow { cars: [front, back], rigging: Rigging::default(), towed: 0.0, tug_seconds: 0.0 }),
    ))
}

impl Script for Tow {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.rigging.observe(rig);
        let (seconds, back) = (rig.setting().tick_seconds(), self.cars[1]);
        if self.rigging.tautness > -0.02 && dial(rig, back, "clutch") > 0.0 {
            self.towed += f64::from(body_of(rig, back).velocity.length()) * seconds;
        }
        let is_pulling = |car: EntityId| dial(rig, car, "throttle") > 128.0;
        let is_tug = self.rigging.tautness > 0.0
            && dial(rig, back, "gear") < 0.0
            && self.cars.into_iter().all(is_pulling);
        self.tug_seconds += f64::from(is_tug) * seconds;
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        self.rigging.report(report);
        report.note("towed_m", self.towed);
        report.note("tug_seconds", self.tug_seconds);
        report.require(self.towed > TOW / 2.0, "the second car was not towed");
        report.require(self.tug_seconds > 4.0, "they did not pull against each other");
        report.require_granted(rig);
        Ok(())
    }
}

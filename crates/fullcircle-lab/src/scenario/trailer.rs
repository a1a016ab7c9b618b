//! A slalom with a trailer, which is then dropped and picked up again.

use std::f64::consts::TAU;

use fullcircle::Request;
use fullcircle::sim::joint::Anchor;
use fullcircle::sim::{DVec3, EntityId, ModelDef, Vec3};

use super::rigging::Rigging;
use super::stage::{Stage, body_of, stand};
use super::train::{Train, hitch_of};
use super::{Report, Scenario, Script, Started};
use crate::script::Cue;
use crate::{LabError, Rig};
use fullcircle_sandbox::axes::point_on;

pub(super) const SCENARIO: Scenario = Scenario {
    name: "trailer",
    about: "A slalom with a trailer; unhitch, hitch again",
    seconds: 70.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

/// The slalom's length, the length of one weave, and how far it goes to each side, in metres.
const COURSE: f64 = 240.0;
const WEAVE: f64 = 60.0;
const SWING: f64 = 2.5;

struct Slalom {
    tower: EntityId,
    train: Train,
    rigging: Rigging,
    /// The most that the trailer's heading differed from the tower's, in degrees.
    articulation: f32,
    /// Each time that the hitch has changed, how far apart the two were at their furthest until then.
    changes: Vec<f64>,
    furthest: f64,
    is_hitched: bool,
    /// Where the trailer was when the hitch last changed.
    changed_at: DVec3,
}

fn start(mut stage: Stage) -> Started {
    let tower = stage.cast("offroader", |model| hitch_of(model).is_some())?;
    let trailer = stage.cast("trailer", |model| matches!(model, ModelDef::Trailer(_)))?;
    let local = stage.lay_plain(2000.0)?;
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let tower = stand(&mut rig, tower, middle, 0.0)?;
    let train @ Train { trailer, hitch: coupling, ball, eye } = Train::couple(&mut rig, tower, trailer, 0.0)?;
    let gap = move |cue: &Cue| point_on(&cue.sees(trailer), eye) - point_on(&cue.body, ball);
    let speed = stage.between(11.0, 14.0);
    let routine = stage
        .routine()
        .then(move |cue| {
            let along = middle.z - cue.body.position.z + 10.0;
            cue.go(middle + DVec3::new(SWING * (TAU * along / WEAVE).sin(), 0.0, -along), speed);
            along > COURSE
        })
        .lasting(4.0, move |cue| cue.go_north(middle.x, 6.0))
        .until(
            move |cue| cue.seconds > 3.0 && cue.ask(Request::Detach { holder: tower, coupling }),
            |cue| cue.park(),
        )
        .until(
            move |cue| gap(cue).length() > 5.0,
            |cue| _ = cue.go(point_on(&cue.body, Vec3::NEG_Z * 20.0), 2.0),
        )
        .lasting(1.5, |cue| cue.park())
        .until(
            move |cue| gap(cue).with_y(0.0).length() < 0.5,
            move |cue| _ = cue.go(point_on(&cue.sees(trailer), eye), -0.55),
        )
        .until(
            move |cue| {
                cue.seconds > 1.0
                    && cue.ask(Request::Attach { holder: tower, coupling, to: Anchor::Entity(trailer) })
            },
            |cue| cue.park(),
        )
        .lasting(1.5, |cue| cue.park())
        .finally(move |cue| cue.go_north(middle.x, 8.0));
    rig.add_player(Some(tower), routine)?;
    let script = Slalom {
        tower,
        train,
        rigging: Rigging::default(),
        articulation: 0.0,
        changes: Vec::new(),
        furthest: 0.0,
        is_hitched: true,
        changed_at: middle,
    };
    Ok((rig, Box::new(script)))
}

impl Script for Slalom {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.rigging.observe(rig);
        let [tower, trailer] = [self.tower, self.train.trailer].map(|id| body_of(rig, id));
        let is_hitched = rig
            .server
            .world()
            .get(self.train.trailer)
            .is_some_and(|trailer| trailer.state.carrier() == Some(self.tower));
        self.furthest =
            self.furthest.max(point_on(&tower, self.train.ball).distance(point_on(&trailer, self.train.eye)));
        if std::mem::replace(&mut self.is_hitched, is_hitched) != is_hitched {
            self.changes.push(self.furthest);
            self.changed_at = trailer.position;
        }
        if self.changes.is_empty() {
            self.articulation =
                self.articulation.max(tower.forward().angle_between(trailer.forward()).to_degrees());
        }
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        self.rigging.report(report);
        report.note("articulation_deg", self.articulation);
        report.require(self.articulation > 3.0, "the trailer did not weave");
        report.require(
            matches!(self.changes[..], [_, apart] if apart > 3.0),
            "the trailer was not dropped and picked up again",
        );
        let towed_on = body_of(rig, self.train.trailer).position.distance(self.changed_at);
        report.require(self.is_hitched && towed_on > 20.0, "the trailer was not towed away");
        report.require_granted(rig);
        Ok(())
    }
}

//! One player drives off a jetty onto another's moving ferry, crosses, and drives down its ramp.

use fullcircle::sim::boat::BoatControls;
use fullcircle::sim::joint::Anchor;
use fullcircle::sim::vehicle::Equipment;
use fullcircle::sim::{DVec3, EntityId, ModelDef, Vec3};

use super::harbour::{CROSSING, JETTY, lay_harbour};
use super::rigging::Rigging;
use super::stage::{Stage, body_of, load, stand};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "ferry",
    about: "One player drives aboard another's moving ferry, rides and drives off",
    seconds: 100.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start,
};

/// The height of the preset's deck above its keel.
const DECK: f32 = 1.3;

struct Crossing {
    ferry: EntityId,
    car: EntityId,
    /// Another car, which the game lashes down once it has settled.
    to_lash: Option<EntityId>,
    shore: f64,
    rigging: Rigging,
    /// The ferry's speed when the car came aboard.
    boarded_at: Option<f32>,
    ridden: f64,
    is_ashore: bool,
}

fn start(mut stage: Stage) -> Started {
    let car = stage.cast("hatchback", |model| matches!(model, ModelDef::Car(_)))?;
    let (ferry, lashed, crate_kind) =
        (stage.preset("ferry")?, stage.preset("roadster")?, stage.prop("crate")?);
    let local = stage.lay_ground(|_, z| (-z / 10.0).clamp(-4.0, 2.0))?;
    lay_harbour(&mut stage, local);

    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let ferry = stand(&mut rig, ferry, middle + DVec3::Z * CROSSING, 0.0)?;
    let to_lash = Some(load(&mut rig, lashed, ferry, [-2.7, DECK, -5.0], 0.0)?);
    load(&mut rig, crate_kind, ferry, [2.8, DECK, -5.0], 0.0)?;
    let car =
        stand(&mut rig, car, middle + DVec3::new(0.0, JETTY, CROSSING + stage.between(32.0, 38.0)), 0.0)?;
    let (detour, cruise) = (stage.between(-10.0, 10.0), stage.between(3.5, 4.5));
    let skipper = stage
        .routine()
        .then(move |cue| cue.sees(car).position.distance(cue.body.position) < 29.0)
        .lasting(9.0, move |cue| cue.go_north(middle.x, 1.3))
        .until(
            move |cue| cue.body.position.z < middle.z + 45.0,
            move |cue| cue.go_north(middle.x + detour, cruise),
        )
        .until(
            move |cue| cue.body.position.z < middle.z + 20.0 && cue.body.velocity.length() < 0.2,
            move |cue| cue.go_north(middle.x + detour, 1.1),
        )
        .finally(|cue| {
            cue.input = BoatControls {
                throttle: 0.4,
                equipment: Equipment { lower_ramp: true, ..Default::default() },
                ..Default::default()
            }
            .into()
        });
    let driver = stage
        .routine()
        .lasting(3.0, |cue| cue.park())
        .until(move |cue| cue.state.carrier() == Some(ferry), move |cue| cue.go_north(middle.x, 5.0))
        .until(
            move |cue| cue.place_on(ferry).z < 0.0,
            move |cue| cue.drive_on(ferry, Vec3::NEG_Z * 12.0, 2.5),
        )
        .until(move |cue| cue.sees_ramp(ferry) > Some(0.85), |cue| cue.park())
        .lasting(1.5, |cue| cue.park())
        .until(
            move |cue| cue.place_on(ferry).z < -32.0,
            move |cue| cue.drive_on(ferry, Vec3::Z * (cue.place_on(ferry).z - 8.0), 3.0),
        )
        .finally(|cue| cue.park());
    rig.add_player(Some(car), driver)?;
    rig.add_player(Some(ferry), skipper)?;
    let script = Crossing {
        ferry,
        car,
        to_lash,
        shore: middle.z,
        rigging: Rigging::default(),
        boarded_at: None,
        ridden: 0.0,
        is_ashore: false,
    };
    Ok((rig, Box::new(script)))
}

impl Script for Crossing {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.rigging.observe(rig);
        if let Some(cargo) = self.to_lash.take_if(|_| rig.now().as_secs_f64() > 1.0) {
            rig.server.attach(self.ferry, 0, Anchor::Entity(cargo))?;
        }
        let (car, speed) = (body_of(rig, self.car), body_of(rig, self.ferry).velocity.with_y(0.0).length());
        let is_aboard =
            rig.server.world().get(self.car).is_some_and(|car| car.state.carrier() == Some(self.ferry));
        if is_aboard {
            self.boarded_at.get_or_insert(speed);
            self.ridden += f64::from(speed) * rig.setting().tick_seconds();
        }
        self.is_ashore = !is_aboard && car.position.z < self.shore - 8.0 && car.up().y > 0.9;
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        self.rigging.report(report);
        report.note("boarded_at_m_s", self.boarded_at);
        report.note("ridden_m", self.ridden);
        report.require(self.boarded_at > Some(0.5), "the car did not board a moving ferry");
        report.require(self.ridden > 0.7 * CROSSING, "the car did not ride across");
        report.require(self.is_ashore, "the car did not drive ashore");
        Ok(())
    }
}

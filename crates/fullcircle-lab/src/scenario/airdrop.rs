//! One player's car takes off in another's plane, drives about the hold, and leaves by the ramp.

use fullcircle::Request;
use fullcircle::sim::joint::Anchor;
use fullcircle::sim::plane::PlaneControls;
use fullcircle::sim::{DVec3, EntityId, ModelDef, Vec3};

use super::rigging::Rigging;
use super::stage::{Stage, body_of, load, stand};
use super::{Report, Scenario, Script, Started};
use crate::script::Cue;
use crate::{LabError, Rig};
use fullcircle_sandbox::axes::offset_from;

pub(super) const SCENARIO: Scenario = Scenario {
    name: "airdrop",
    about: "One player drives inside another's flying plane, then out of its ramp",
    seconds: 75.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start,
};

const HEIGHT: f64 = 60.0;
/// The height of the preset's floor.
const FLOOR: f32 = 0.85;

struct Airdrop {
    plane: EntityId,
    car: EntityId,
    /// A crate, which the game lashes down once it has settled.
    to_lash: Option<EntityId>,
    ground: f64,
    rigging: Rigging,
    last_place: Vec3,
    /// How far the car has driven in the hold while the plane flew, and how high it was when last aboard.
    driven_aloft: f32,
    left_at: f64,
    has_left_by_ramp: bool,
}

fn start(mut stage: Stage) -> Started {
    let car = stage.cast("hatchback", |model| matches!(model, ModelDef::Car(_)))?;
    let (plane, crate_kind) = (stage.preset("plane")?, stage.prop("crate")?);
    let local = stage.lay_plain(80.0 * (stage.seconds + 30.0))?;
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let plane = stand(&mut rig, plane, middle, 0.0)?;
    let car = load(&mut rig, car, plane, [0.0, FLOOR, stage.between(0.0, 0.6) as f32], 180.0)?;
    let to_lash = Some(load(&mut rig, crate_kind, plane, [0.8, FLOOR, -5.5], 0.0)?);
    let (holder, coupling, speed) = (plane, 0, stage.between(55.0, 60.0));
    let fly = move |cue: &mut Cue| {
        _ = cue.go(DVec3::new(middle.x, middle.y + HEIGHT, cue.body.position.z - 800.0), speed)
    };
    let pilot = stage
        .routine()
        .then(move |cue| cue.sees_joint(holder, coupling))
        .until(move |cue| cue.body.position.y > middle.y + HEIGHT - 5.0, fly)
        .lasting(6.0, fly)
        .finally(move |cue| {
            fly(cue);
            cue.adjust(|controls: &mut PlaneControls| controls.equipment.lower_ramp = true);
        });
    let along = move |speed: f32| {
        move |cue: &mut Cue| {
            cue.drive_on(plane, Vec3::Z * (cue.place_on(plane).z + 5.0 * speed.signum()), speed)
        }
    };
    let driver = stage
        .routine()
        .until(
            move |cue| {
                cue.seconds > 1.5 && cue.ask(Request::Attach { holder, coupling, to: Anchor::Entity(car) })
            },
            |cue| cue.park(),
        )
        .until(
            move |cue| cue.sees_ramp(plane) == Some(1.0) && cue.ask(Request::Detach { holder, coupling }),
            |cue| cue.park(),
        )
        .until(move |cue| cue.place_on(plane).z < -1.4, along(-1.0))
        .lasting(5.0, |cue| cue.park())
        .until(move |cue| cue.place_on(plane).z > 10.0, along(4.0))
        .finally(|cue| cue.park());
    rig.add_player(Some(car), driver)?;
    rig.add_player(Some(plane), pilot)?;
    let script = Airdrop {
        plane,
        car,
        to_lash,
        ground: middle.y,
        rigging: Rigging::default(),
        last_place: Vec3::ZERO,
        driven_aloft: 0.0,
        left_at: 0.0,
        has_left_by_ramp: false,
    };
    Ok((rig, Box::new(script)))
}

impl Script for Airdrop {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.rigging.observe(rig);
        if let Some(cargo) = self.to_lash.take_if(|_| rig.now().as_secs_f64() > 1.0) {
            rig.server.attach(self.plane, 1, Anchor::Entity(cargo))?;
        }
        let (plane, car) = (body_of(rig, self.plane), body_of(rig, self.car));
        let (place, height) = (offset_from(&plane, car.position), plane.position.y - self.ground);
        if rig.server.world().get(self.car).is_some_and(|car| car.state.carrier() == Some(self.plane)) {
            self.driven_aloft += f32::from(height > HEIGHT / 2.0) * (place.z - self.last_place.z).abs();
            (self.last_place, self.left_at) = (place, height);
        }
        self.has_left_by_ramp = self.last_place.z > 6.0 && place.length() > 50.0 && height > HEIGHT / 2.0;
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        self.rigging.report(report);
        report.note("driven_aloft_m", self.driven_aloft);
        report.note("dropped_from_m", self.left_at);
        report.require(self.driven_aloft > 6.0, "the car did not drive inside a flying plane");
        report.require(
            self.has_left_by_ramp && self.left_at > HEIGHT / 2.0,
            "the car did not leave by the ramp, with the plane flying on",
        );
        report.require_granted(rig);
        Ok(())
    }
}

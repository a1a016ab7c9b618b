//! The input for whatever seat the player is in.

use bevy::prelude::*;
use fullcircle::sim::boat::BoatControls;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::character::CharacterControls;
use fullcircle::sim::helicopter::HelicopterControls;
use fullcircle::sim::level::AIR_DENSITY;
use fullcircle::sim::parts::{BoostControls, TurretControls};
use fullcircle::sim::plane::PlaneControls;
use fullcircle::sim::vehicle::Equipment;
use fullcircle::sim::{GRAVITY, Input, Kind, ModelDef};
use fullcircle_bevy::{Drawn, GameClient, Networked, Own, PlayerInput, ToSim};
use fullcircle_sandbox::Gears;

use super::{Action, Actions};
use crate::camera::Aim;

/// Below this speed, in metres a second, the brake becomes reverse.
const CREEPING: f32 = 1.0;
/// A key turns the wheel this far at once, and the rest of the way over so many seconds.
const FIRST_TURN: f32 = 0.3;
const TURN_TIME: f32 = 0.3;
/// Seconds for a plane's throttle to go from shut to open.
const THROTTLE_TIME: f32 = 2.0;
/// A plane's flaps are down while it would need more than this lift coefficient to fly level.
const FLAP_LIFT: f32 = 0.8;

/// What the player's seat does.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    Driver,
    Helmsman,
    HelicopterPilot,
    PlanePilot,
    Gunner,
    Walker,
    /// Of a recording.
    Viewer,
    #[default]
    Passenger,
}

/// Controls that stay where they were left.
#[derive(Resource, Default)]
pub struct Levers {
    vehicle: Option<Entity>,
    pub throttle: f32,
    wheel: f32,
    is_reversing: bool,
    held_at_take_off: f32,
    /// Whether the ramp was last told to open, if it has been told anything.
    opens_ramp: Option<bool>,
    gears: Gears,
}

pub fn find_role(mut role: ResMut<Role>, client: If<Res<GameClient>>, own: Single<&Networked, With<Own>>) {
    let Some((seat, kind)) = client.seat().zip(client.kind(&own)) else { return };
    role.set_if_neq(match (&kind.definition().model, seat.index) {
        (ModelDef::Character(_), _) => Role::Walker,
        (ModelDef::Car(_) | ModelDef::Tracked(_), 0) => Role::Driver,
        (ModelDef::Boat(_), 0) => Role::Helmsman,
        (ModelDef::Helicopter(_), 0) => Role::HelicopterPilot,
        (ModelDef::Plane(_), 0) => Role::PlanePilot,
        (_, index) if parts(kind, index, "turret").next().is_some() => Role::Gunner,
        _ => Role::Passenger,
    });
}

/// The names of a seat's parts of one behaviour.
fn parts<'a>(kind: &'a Kind, seat: u8, behaviour: &'a str) -> impl Iterator<Item = &'a str> {
    let all = kind.definition().model.body().into_iter().flat_map(|body| &body.parts);
    all.filter(move |part| part.seat == seat && part.behaviour == behaviour).map(|part| part.name.as_str())
}

fn flap_speed(kind: &Kind) -> f32 {
    let ModelDef::Plane(def) = &kind.definition().model else { return 0.0 };
    let area: f32 = def.wings.iter().filter(|wing| wing.mirrored).map(|wing| 2.0 * wing.area_m2).sum();
    (2.0 * kind.mass() * GRAVITY / (AIR_DENSITY * area * FLAP_LIFT)).sqrt()
}

pub fn steer(
    (actions, role, aim): (Res<Actions>, Res<Role>, Res<Aim>),
    (client, time): (If<Res<GameClient>>, Res<Time<Real>>),
    mut levers: ResMut<Levers>,
    own: Single<(Entity, &Networked, &Drawn, &mut PlayerInput)>,
) {
    let (entity, networked, drawn, mut input) = own.into_inner();
    let Some((seat, kind)) = client.seat().zip(client.kind(networked)) else { return };
    if levers.vehicle != Some(entity) {
        *levers = Levers { vehicle: Some(entity), ..default() };
    }
    let (equipment, seconds) = (levers.equipment(&actions, kind, drawn), time.delta_secs());
    let (across, along) =
        (actions.axis(Action::Left, Action::Right), actions.axis(Action::Back, Action::Forward));
    let (lean, lift) =
        (actions.axis(Action::LeanLeft, Action::LeanRight), actions.axis(Action::Down, Action::Up));
    let mut whole: Input = match *role {
        Role::Driver => CarControls { equipment, ..levers.drive(&actions, kind, drawn, seconds) }.into(),
        Role::Helmsman => BoatControls {
            steer: across,
            throttle: actions.axis(Action::Brake, Action::Accelerate),
            equipment,
            ..default()
        }
        .into(),
        Role::HelicopterPilot => HelicopterControls {
            pitch: along,
            roll: lean,
            yaw: across,
            collective: lift,
            equipment,
            ..default()
        }
        .into(),
        Role::PlanePilot => {
            let brake = f32::from(lift < 0.0 && levers.throttle == 0.0);
            levers.throttle = (levers.throttle + lift * seconds / THROTTLE_TIME).clamp(0.0, 1.0);
            let flaps = 0.5 * f32::from(drawn.body.velocity.length() < flap_speed(kind));
            let yaw = (lean + 0.4 * across).clamp(-1.0, 1.0);
            PlaneControls {
                pitch: 0.7 * along,
                roll: across,
                yaw,
                throttle: levers.throttle,
                flaps,
                brake,
                equipment,
                ..default()
            }
            .into()
        }
        Role::Walker => {
            let way = Quat::from_rotation_y(aim.heading) * vec3(across, 0.0, -along);
            let (run, jump) = (actions.is_held(Action::Down), actions.is_held(Action::Up));
            let (crouch, climb) = (actions.is_held(Action::LeanLeft), actions.is_held(Action::LeanRight));
            CharacterControls { run, jump, crouch, climb, ..CharacterControls::towards(way.to_sim()) }.into()
        }
        Role::Gunner | Role::Passenger | Role::Viewer => Input::default(),
    };
    // By name, since only an arcade car has these, and any other leaves their places to its parts.
    let is_airborne = !drawn.probes.is_empty() && drawn.probes.iter().all(Option::is_none);
    let arcade = [
        ("jump", actions.value(Action::LeanRight)),
        ("drift", actions.value(Action::LeanLeft)),
        ("pitch", levers.air_pitch(-along, is_airborne, actions.uses_pad)),
    ];
    for (name, value) in arcade.into_iter().filter(|_| *role == Role::Driver) {
        kind.control(0, name).inspect(|control| control.set(&mut whole, value));
    }
    for name in parts(kind, seat.index, "turret") {
        let gun = TurretControls {
            fire: actions.is_held(Action::Fire),
            ..TurretControls::towards(aim.gun.to_sim())
        };
        whole = kind.with_part(whole, name, gun).unwrap_or(whole);
    }
    for name in parts(kind, seat.index, "boost") {
        whole = kind
            .with_part(whole, name, BoostControls { boost: actions.is_held(Action::Down), ..default() })
            .unwrap_or(whole);
    }
    input.0 = whole;
}

impl Levers {
    fn equipment(&mut self, actions: &Actions, kind: &Kind, drawn: &Drawn) -> Equipment {
        if actions.began(Action::Ramp) {
            self.opens_ramp = Some(!self.opens_ramp.unwrap_or(kind.ramp_open(&drawn.state) > Some(0.5)));
        }
        Equipment {
            reel_in: actions.is_held(Action::WindIn),
            reel_out: actions.is_held(Action::PayOut),
            lower_ramp: self.opens_ramp == Some(true),
            raise_ramp: self.opens_ramp == Some(false),
            ..default()
        }
    }

    /// The keys that pitch a car also drive it, so one that was held as it took off does nothing until it is let go.
    fn air_pitch(&mut self, wanted: f32, is_airborne: bool, uses_pad: bool) -> f32 {
        self.held_at_take_off = if is_airborne && wanted != self.held_at_take_off { 0.0 } else { wanted };
        if is_airborne && (uses_pad || self.held_at_take_off == 0.0) { wanted } else { 0.0 }
    }

    /// Two pedals drive it: the one that opposes its motion brakes, and then takes it the other way.
    fn drive(&mut self, actions: &Actions, kind: &Kind, drawn: &Drawn, seconds: f32) -> CarControls {
        let (ahead, back) = (actions.value(Action::Accelerate), actions.value(Action::Brake));
        let speed = drawn.body.velocity.dot(drawn.body.forward());
        if speed.abs() < CREEPING && ahead != back {
            self.is_reversing = back > ahead;
        }
        let (throttle, brake) = if self.is_reversing { (back, ahead) } else { (ahead, back) };
        let wanted = actions.axis(Action::Left, Action::Right);
        let turned = (self.wheel * wanted.signum() + seconds / TURN_TIME).max(FIRST_TURN);
        self.wheel = if actions.uses_pad { wanted } else { wanted * turned.min(1.0) };
        let is_parked = speed.abs() < CREEPING / 3.0 && throttle == 0.0 && wanted == 0.0;
        let mut controls = CarControls {
            steer: self.wheel,
            throttle,
            brake: if is_parked { 1.0 } else { brake },
            handbrake: actions.value(Action::Up),
            reverse: self.is_reversing,
            ..default()
        };
        // The fine part costs bytes, and only a wheel is steady enough to need it.
        if actions.uses_pad && actions.dead_zone == 0.0 && kind.control(0, "steer_fine").is_some() {
            controls = controls.with_fine_steering(self.wheel);
        }
        self.gears.work(&mut controls, kind, &drawn.state, seconds.into());
        controls
    }
}

//! Working the controls of any vehicle so as to reach a point. Bots use it, and so can a server's own AI.

mod air;
mod gears;
mod keyboard;
mod surface;
pub(crate) mod wander;

pub use air::stall_speed;
use fastrand::Rng;
use fullcircle::sim::character::{CharacterControls, CharacterDef};
use fullcircle::sim::level::Air;
use fullcircle::sim::{Body, DVec3, Input, Kind, ModelDef, State, Vec3};
pub use gears::Gears;
pub use keyboard::Keyboard;
use wander::Wander;

/// Where to go.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// In world coordinates. Only aircraft mind its height, and only a helicopter stops there.
    pub aim: DVec3,
    /// In metres a second. Below zero, a land vehicle backs towards the aim.
    pub speed: f64,
}

impl Goal {
    /// Towards `aim`, at `speed`.
    pub fn new(aim: DVec3, speed: f64) -> Self {
        Self { aim, speed }
    }
}

/// A vehicle as its pilot sees it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Craft<'a> {
    /// What it is.
    pub kind: &'a Kind,
    /// For its dials.
    pub state: &'a State,
    /// Where it is, which on a client is as drawn.
    pub body: Body,
    /// What it flies in.
    pub air: Air,
}

impl<'a> Craft<'a> {
    /// One that is where its state says.
    pub fn new(kind: &'a Kind, state: &'a State) -> Self {
        Self { kind, state, body: state.body(), air: Air::SEA_LEVEL }
    }

    /// The same, where it is drawn.
    pub fn at(self, body: Body) -> Self {
        Self { body, ..self }
    }

    /// The same, in the [air where it is](fullcircle::sim::World::air_at). Without this, its pilot takes that to be
    /// still and at sea level.
    pub fn in_air(self, air: Air) -> Self {
        Self { air, ..self }
    }
}

/// Whoever works the controls. A helicopter needs its assist.
///
/// ```
/// use fullcircle::sim::{DVec3, EntityId};
/// use fullcircle::{Server, ServerError};
/// use fullcircle_sandbox::{Craft, Goal, Pilot};
///
/// /// Call before each tick, with the same pilot.
/// fn head_for(server: &mut Server, pilot: &mut Pilot, id: EntityId, aim: DVec3) -> Result<(), ServerError> {
///     let setting = server.world().setting();
///     let Some(vehicle) = server.world().get(id) else { return Ok(()) };
///     let Some(kind) = setting.kind(vehicle.kind) else { return Ok(()) };
///     let craft = Craft::new(kind, &vehicle.state);
///     let input = pilot.steer(craft, Goal::new(aim, 15.0), setting.tick_seconds());
///     server.drive(id, input)
/// }
/// ```
#[derive(Default)]
pub struct Pilot {
    /// Of the steering and of the throttle.
    wander: Option<[Wander; 2]>,
    gears: Gears,
    /// What it has found to hold the speed, and a plane's climb.
    throttle: f32,
    attitude: f32,
    /// The height at which a plane reached flying speed.
    lift_off: Option<f64>,
}

impl Pilot {
    /// With the unsteady thumbs of a player on a gamepad. The default is perfectly steady.
    pub fn lively(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self { wander: Some([(); 2].map(|()| Wander::new(random.fork()))), ..Self::default() }
    }

    /// The input that heads for a goal, `seconds` after the last call.
    pub fn steer(&mut self, craft: Craft, goal: Goal, seconds: f64) -> Input {
        match &craft.kind.definition().model {
            ModelDef::Helicopter(_) => self.hover(craft, goal, seconds).into(),
            ModelDef::Plane(def) => self.fly(def, craft, goal, seconds).into(),
            ModelDef::Boat(_) => self.sail(craft, goal, seconds).into(),
            ModelDef::Character(def) => self.walk(def, craft, goal, seconds).into(),
            _ => self.work(Self::drive(craft, goal), craft, seconds).into(),
        }
    }

    fn walk(&mut self, def: &CharacterDef, craft: Craft, goal: Goal, seconds: f64) -> CharacterControls {
        let ([x, z], run) = (self.wobble(seconds), goal.speed as f32 > def.walk_m_s);
        let share = goal.speed as f32 / if run { def.run_m_s } else { def.walk_m_s };
        let way = (goal.aim - craft.body.position).with_y(0.0).normalize_or_zero().as_vec3() * share.min(1.0);
        CharacterControls { run, ..CharacterControls::towards(way + Vec3::new(x, 0.0, z)) }
    }

    /// The unsteadiness of a [lively](Self::lively) pilot's two sticks, `seconds` after the last call.
    pub fn wobble(&mut self, seconds: f64) -> [f32; 2] {
        self.wander.as_mut().map_or([0.0; 2], |wander| wander.each_mut().map(|wander| wander.after(seconds)))
    }
}

/// How far to the right of the nose an aim lies on the level, in radians.
fn bearing(body: &Body, aim: DVec3) -> f32 {
    let (forward, way) = (body.forward(), (aim - body.position).as_vec3());
    (forward.x * way.z - forward.z * way.x).atan2(forward.x * way.x + forward.z * way.z)
}

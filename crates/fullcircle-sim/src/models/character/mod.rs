//! Someone on foot: they walk, run, jump, take steps and slopes, swim, and ride on whatever they stand on.
//!
//! A character is a body with mass, so it pushes crates and cars knock it down. Its position is the point
//! between its feet, and it always stands upright. It emits `jumped` and `landed`.

mod def;
mod footing;

pub use def::CharacterDef;
use footing::{Footing, Legs};

use crate::check::Checked;
use crate::model::{
    BodyId, BodyType, Effects, Event, Field, Fields, Forces, Model, Setup, Strike, TickContext,
};
use crate::models::components::{DamageModel, signal};
use crate::numeric::angle::{angles, turn, wrapped};
use crate::numeric::float::{Limit, move_towards, ramp};
use crate::{GRAVITY, Kind, State, Vec3, controls};

/// It swims in water deeper than the first share of its height, and floats with the second under.
const SWIMS: f32 = 0.68;
const FLOATS: f32 = 0.72;
/// A wave that lifts it does not stop it swimming, down to this share and up to this speed out of the water.
const BOBS: (f32, f32) = (0.4, 2.0);
/// Its legs take up a fall of this many metres more than it jumps. What is left is an impact.
const CUSHION: f32 = 1.5;
/// In m/s²: how hard it steers in the air, strokes in the water, and slides to a stop when it is down.
const AIR_GRIP: f32 = 4.0;
const WATER_GRIP: f32 = 5.0;
const SLIDING: f32 = 7.0;
/// Bobbing dies away at this rate a second.
const WATER_DAMPING: f32 = 5.0;
/// Radians a second, when it turns to face the way that it goes.
const TURNING: f32 = 10.0;
/// Thrown up faster than this, in metres a second, it leaves the ground.
const THROWN: f32 = 5.0;
/// An impact that adds more than this speed to its own knocks it down, for so many seconds.
const KNOCK: f32 = 2.5;
const DOWN: f32 = 1.5;
/// Held still with no footing for this many ticks, as between two steep slopes, it can jump out.
const WEDGED: i32 = 15;
/// Standing on a body, it returns to its spot at this rate a second, from within so many metres.
const HOMING: (f32, f32) = (10.0, 0.25);

controls! {
    /// What a player on foot asks for. The two sticks are in the world's axes, so turn them by the camera first.
    pub struct CharacterControls {
        /// From -1 to 1, along the world's X.
        move_x: Stick,
        /// From -1 to 1, along the world's Z.
        move_z: Stick,
        /// Radians to the left of -Z. It counts while `face` is held.
        heading: Angle,
    }
    buttons {
        /// It faces `heading`. Otherwise it faces the way that it goes, and turns with the deck that it is on.
        face,
        /// It runs.
        run,
        /// It jumps whenever it can.
        jump,
    }
}

impl CharacterControls {
    /// Walks along a direction in the world. One shorter than 1 is slower.
    pub fn towards(direction: Vec3) -> Self {
        let Vec3 { x: move_x, z: move_z, .. } = direction.with_y(0.0).clamp_length_max(1.0);
        Self { move_x, move_z, ..Self::default() }
    }
}

/// What a game needs to animate a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterSignals {
    /// Its feet are on something.
    pub is_grounded: bool,
    /// It is out of its depth.
    pub is_swimming: bool,
    /// It has been knocked down, or is dead.
    pub is_down: bool,
    /// From 0, unhurt, to 1, dead.
    pub damage: f32,
}

impl CharacterSignals {
    /// `None` if the kind is not a character.
    pub fn new(kind: &Kind, state: &State) -> Option<Self> {
        let [grounded, swimming, down, damage] =
            ["grounded", "swimming", "down", "body_damage"].map(|name| signal(kind, state, name));
        let is_down = down > 0.0 || damage == 1.0;
        kind.is_character().then_some(Self {
            is_grounded: grounded > 0.0,
            is_swimming: swimming > 0.0,
            is_down,
            damage,
        })
    }
}

pub(crate) struct Character {
    def: CharacterDef,
    damage_model: DamageModel,
    legs: Legs,
}

#[derive(Default)]
pub(crate) struct CharacterState {
    is_grounded: bool,
    is_swimming: bool,
    /// Seconds until it gets up.
    down: f32,
    wedged: i32,
    /// Part of the id of the body that it stands still on, or 0, and its spot in that body's axes.
    stands_on: i32,
    spot: Vec3,
    /// The level velocity of what it last stood on. It steers against that in the air.
    deck: Vec3,
    damage: f32,
    jumped: Event,
    landed: Event,
    /// Over the ground, as the tick began. It is not a field.
    speed: f32,
}

pub(crate) struct CharacterTick {
    footing: Option<Footing>,
    /// How deep its feet are, and how the water moves, while it swims.
    water: Option<(f32, Vec3)>,
    /// Over the ground or through the water.
    wanted: Vec3,
    is_down: bool,
    /// The upward speed that a jump has still to add.
    leap: f32,
    /// If it changes.
    heading: Option<f32>,
    is_idle: bool,
}

impl Character {
    pub fn new(def: &CharacterDef, setup: &mut Setup) -> Checked<Self> {
        setup.body_type(BodyType::Character)?;
        let damage_model = DamageModel::new(def.damage, def.mass_kg, 2.0 * def.radius_m)?;
        Ok(Self { def: def.clone(), damage_model, legs: Legs::new(def, setup)? })
    }

    /// Whether it is out of its depth. `depth` is a share of its height.
    fn swims(state: &CharacterState, depth: f32, rising: f32, ground: Option<Footing>) -> bool {
        let is_bobbing = state.is_swimming && depth > BOBS.0 && rising < BOBS.1;
        depth > SWIMS || (is_bobbing && ground.is_none_or(|ground| ground.gap > 0.0))
    }

    /// The ground that holds it up in this tick.
    fn land(
        &self,
        state: &mut CharacterState,
        ground: Option<Footing>,
        context: &TickContext,
    ) -> Option<Footing> {
        let footing = ground.filter(|footing| match (state.is_swimming, state.is_grounded) {
            (true, _) => footing.gap < 0.0,
            (false, true) => footing.parting() < THROWN,
            (false, false) => {
                footing.parting() < 0.5 && footing.gap + footing.parting() * context.seconds() < 0.01
            }
        });
        let was_grounded = std::mem::replace(&mut state.is_grounded, footing.is_some() && !state.is_swimming);
        let landing =
            footing.filter(|_| state.is_grounded && !was_grounded).map(|footing| -footing.parting());
        if let Some(speed) = landing.filter(|&speed| speed > 1.0) {
            let (mass, cushion) = (self.def.mass_kg, GRAVITY * (self.def.jump_m + CUSHION));
            let energy = mass * (speed * speed / 2.0 - cushion);
            state.damage += self.damage_model.harm(energy);
            state.landed.emit();
        }
        if let Some(footing) = footing {
            state.deck = (context.body().velocity - footing.velocity).with_y(0.0);
        } else if state.is_swimming {
            state.deck = Vec3::ZERO;
        }
        state.speed = footing.map_or(context.body().velocity, |footing| footing.velocity).length();
        let is_held = footing.is_none() && !state.is_swimming && state.speed < 0.1;
        state.wedged = if is_held { state.wedged + 1 } else { 0 };
        footing
    }

    /// The velocity that takes it back to its spot. Matching a deck's velocity alone would let it creep.
    fn keep_spot(state: &mut CharacterState, support: Option<BodyId>, context: &TickContext) -> Vec3 {
        let Some(below) = support.and_then(|body| context.neighbour(body)).filter(|_| state.speed < 0.5)
        else {
            (state.stands_on, state.spot) = (0, Vec3::ZERO);
            return Vec3::ZERO;
        };

        let (key, here) =
            (below.id.0 as i32 & 0xffff | 1 << 16, below.body.rotation.inverse() * -below.offset);
        if state.stands_on != key || state.spot.distance(here) > HOMING.1 {
            (state.stands_on, state.spot) = (key, here);
        }
        below.body.rotation * (state.spot - here) * HOMING.0
    }

    fn heading(
        controls: CharacterControls,
        way: Vec3,
        footing: Option<Footing>,
        context: &TickContext,
    ) -> Option<f32> {
        let (body, seconds) = (context.body(), context.seconds());
        let was = angles(body.forward()).0;
        let turn = match way != Vec3::ZERO {
            _ if controls.face => {
                Some(wrapped(controls.heading - was)).filter(|turn| turn.abs() > 1e-5).unwrap_or(0.0)
            }
            true => move_towards(0.0, wrapped(angles(way).0 - was), TURNING * seconds),
            false => footing.map_or(0.0, |footing| context.solver_body(footing.support).spin.y * seconds),
        };
        (turn != 0.0 || body.rotation.x != 0.0 || body.rotation.z != 0.0).then_some(was + turn)
    }
}

impl Model for Character {
    type State = CharacterState;
    type Tick = CharacterTick;
    type Controls = CharacterControls;

    fn initial(&self) -> CharacterState {
        CharacterState::default()
    }

    fn fields(&self, state: &mut CharacterState, fields: &mut impl Fields) {
        fields.flag("grounded", &mut state.is_grounded);
        fields.flag("swimming", &mut state.is_swimming);
        fields.real(const { Field::real("down", "s", 12, 0.0, 2.0).watched(9) }, &mut state.down);
        fields.whole(const { Field::whole("wedged", "ticks", 0, WEDGED) }, &mut state.wedged);
        fields.whole(const { Field::whole("stands_on", "", 0, (1 << 17) - 1) }, &mut state.stands_on);
        for axis in 0..3 {
            fields.real(
                const { Field::real("spot", "m", 14, -1024.0, 1024.0) }.of_part(axis),
                &mut state.spot[axis],
            );
        }
        for axis in [0, 2] {
            fields.real(
                const { Field::real("deck", "m/s", 4, -512.0, 512.0) }.of_part(axis),
                &mut state.deck[axis],
            );
        }
        fields.real(const { Field::damage("body_damage") }, &mut state.damage);
        fields.event("jumped", &mut state.jumped);
        fields.event("landed", &mut state.landed);
    }

    fn begin(
        &self,
        state: &mut CharacterState,
        controls: CharacterControls,
        context: &TickContext,
    ) -> CharacterTick {
        let (def, is_down) = (&self.def, state.down > 0.0 || context.is_wreck());
        let controls = if is_down { CharacterControls::default() } else { controls };
        state.down -= context.seconds();
        let water = context.water(Vec3::ZERO);
        let depth = water.map_or(0.0, |(depth, _)| depth / def.height_m);
        let ground = Footing::find(context, def, &self.legs);
        let flow = water.map_or(Vec3::ZERO, |(_, flow)| flow);
        state.is_swimming = Self::swims(state, depth, context.body().velocity.y - flow.y, ground);
        let mut footing = self.land(state, ground, context);

        let way = Vec3::new(controls.move_x, 0.0, controls.move_z).clamp_length_max(1.0);
        let pace = if controls.run { def.run_m_s } else { def.walk_m_s } * context.scales().power;
        let pace = pace + (def.swim_m_s - pace) * ramp(depth, 0.2, SWIMS);
        // The pace is along the slope.
        let rise =
            footing.map_or(0.0, |footing| footing.normal.dot(way.normalize_or_zero()) / footing.normal.y);
        let support = footing
            .filter(|_| way == Vec3::ZERO && !is_down && !controls.jump)
            .map(|footing| footing.support);
        let wanted = way * (pace / (1.0 + rise * rise).sqrt()) + Self::keep_spot(state, support, context);
        let heading = Self::heading(controls, way, footing, context);

        let (mut leap, rising) = (0.0, footing.map_or(context.body().velocity, |footing| footing.velocity).y);
        let is_afloat = state.is_swimming && depth < FLOATS + 0.05 && (rising - flow.y).abs() < 0.5;
        if controls.jump && def.jump_m > 0.0 && (state.is_grounded || is_afloat || state.wedged >= WEDGED) {
            // From the ground, which it may not quite have reached.
            let height = def.jump_m - footing.map_or(0.0, |footing| footing.gap.within(0.0, def.jump_m));
            leap = ((2.0 * GRAVITY * height).sqrt() - rising).at_least(0.0);
            (footing, state.is_grounded) = (None, false);
            state.jumped.emit();
        }
        let is_adrift = state.is_swimming && context.has_waves();
        let is_idle = way == Vec3::ZERO && !controls.jump && state.down <= 0.0 && !is_adrift;
        CharacterTick {
            footing,
            water: water.filter(|_| state.is_swimming),
            wanted,
            is_down,
            leap,
            heading,
            is_idle,
        }
    }

    fn substep(&self, state: &mut CharacterState, tick: &mut CharacterTick, forces: &mut Forces) {
        let (def, seconds, velocity) = (&self.def, forces.seconds(), forces.velocity());
        let mut acceleration = Vec3::Y * (std::mem::take(&mut tick.leap) / seconds);
        if let Some((depth, flow)) = tick.water {
            let under = (depth - forces.solver_body(forces.own()).displacement.y) / (FLOATS * def.height_m);
            acceleration +=
                ((tick.wanted + flow - velocity).with_y(0.0) / seconds).clamp_length_max(WATER_GRIP);
            acceleration.y += GRAVITY * under.within(0.0, 1.5) + WATER_DAMPING * (flow.y - velocity.y);
        } else if let Some(footing) = &tick.footing {
            footing.stride(
                forces,
                def.mass_kg,
                tick.wanted,
                if tick.is_down { SLIDING } else { def.acceleration_m_s2 },
            );
        } else if (velocity - state.deck).dot(tick.wanted) < tick.wanted.length_squared() {
            // It never brakes in the air, so a jump on a deck keeps the deck's speed.
            acceleration += tick.wanted.normalize_or_zero() * AIR_GRIP;
        }
        forces.push(acceleration * def.mass_kg);
        if let Some(footing) = &tick.footing {
            footing.bear(forces, def.mass_kg, state.is_grounded && !tick.is_down);
        }
    }

    fn strike(&self, state: &mut CharacterState, strike: Strike) {
        state.damage += self.damage_model.harm(strike.energy);
        if strike.impulse / self.def.mass_kg > state.speed + KNOCK {
            state.down = DOWN;
        }
    }

    fn end(&self, _: &mut CharacterState, tick: &mut CharacterTick, effects: &mut Effects) {
        if let Some(heading) = tick.heading {
            effects.set_rotation(turn(Vec3::Y, heading));
        }
    }

    fn is_settled(&self, _: &CharacterState, tick: &CharacterTick) -> bool {
        tick.is_idle
    }
}

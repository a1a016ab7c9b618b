//! Someone on foot: they walk, run, jump, crouch, climb, swim, and ride on whatever they stand on.
//!
//! A character is a body with mass, so it pushes crates and cars knock it down. Its position is the point
//! between its feet, and it is upright until it dies. It emits `jumped` and `landed`.

mod climbing;
mod def;
mod falling;
mod footing;
mod posture;

use climbing::Grip;
pub use def::CharacterDef;
use footing::{Footing, Legs};
use posture::{CROUCHING, CURLED, LYING, MANTLING, ON_LADDER, STANDING};

use crate::check::Checked;
use crate::model::{
    AxisDef, BodyId, BodyType, Controls, Effects, Event, Field, Fields, Forces, Model, Setup, Strike,
    TickContext,
};
use crate::models::components::{DamageModel, signal};
use crate::numeric::angle::{angles, direction, turn, wrapped};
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
        /// It jumps whenever it can, and off a ladder.
        jump,
        /// It crouches. Once this is released, it stands as soon as there is room. Only an `agile` character has it.
        crouch,
        /// It mantles on to a ledge ahead of it. Only an `agile` character has it. A ladder needs no button.
        climb,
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
    /// It is crouching, or fell dead while it was.
    pub is_crouching: bool,
    /// It is on a ladder.
    pub is_on_ladder: bool,
    /// It is pulling itself on to a ledge.
    pub is_mantling: bool,
    /// It has fallen dead, and not yet got up. Its body's rotation shows how it lies, so do not tilt it yourself.
    pub is_fallen: bool,
    /// From 0, unhurt, to 1, dead.
    pub damage: f32,
}

impl CharacterSignals {
    /// `None` if the kind is not a character.
    pub fn new(kind: &Kind, state: &State) -> Option<Self> {
        let [grounded, swimming, down, damage] =
            ["grounded", "swimming", "down", "body_damage"].map(|name| signal(kind, state, name));
        let posture = signal(kind, state, "posture") as i32;
        let is_fallen = matches!(posture, LYING | CURLED);
        let is_down = down > 0.0 || damage == 1.0 || is_fallen;
        kind.is_character().then_some(Self {
            is_grounded: grounded > 0.0,
            is_swimming: swimming > 0.0,
            is_down,
            is_crouching: matches!(posture, CROUCHING | CURLED),
            is_on_ladder: posture == ON_LADDER,
            is_mantling: posture == MANTLING,
            is_fallen,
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
    posture: i32,
    /// The heading of what it climbs, or of its fall.
    towards: f32,
    /// How far above its feet the ledge is, in a mantle.
    ledge: f32,
    /// Seconds until it gives up a mantle, or its legs have given way.
    time_left: f32,
    damage: f32,
    jumped: Event,
    landed: Event,
    /// Over the ground, as the tick began. It is not a field.
    speed: f32,
}

impl CharacterState {
    fn stand(&mut self) {
        (self.posture, self.towards, self.ledge, self.time_left) = (STANDING, 0.0, 0.0, 0.0);
    }
}

#[derive(Default)]
pub(crate) struct CharacterTick {
    grip: Option<Grip>,
    /// It is dead, and on its way down.
    is_buckling: bool,
    /// How far its middle moves, as it gets up after a repair.
    rising: Option<Vec3>,
    footing: Option<Footing>,
    /// How deep its feet are, and how the water moves, while it swims.
    water: Option<(f32, Vec3)>,
    /// Over the ground or through the water.
    wanted: Vec3,
    is_down: bool,
    /// The velocity that a jump has still to add.
    leap: Vec3,
    /// If it changes.
    heading: Option<f32>,
    is_idle: bool,
}

impl Character {
    pub fn new(def: &CharacterDef, setup: &mut Setup) -> Checked<Self> {
        setup.body_type(BodyType::Character)?;
        posture::add_postures(def, setup)?;
        let damage_model = DamageModel::new(def.damage, def.mass_kg, 2.0 * def.radius_m)?;
        Ok(Self { def: def.clone(), damage_model, legs: Legs::new(def, setup)? })
    }

    /// Whether it is out of its depth. `depth` is a share of its height.
    fn swims(state: &CharacterState, depth: f32, rising: f32, ground: Option<Footing>) -> bool {
        let is_bobbing = state.is_swimming && depth > BOBS.0 && rising < BOBS.1;
        depth > SWIMS || (is_bobbing && ground.is_none_or(|ground| ground.gap > 0.0))
    }

    fn crouch(state: &mut CharacterState, is_wanted: bool, context: &TickContext) {
        match state.posture {
            STANDING if is_wanted => state.posture = CROUCHING,
            CROUCHING if !is_wanted && context.has_room(STANDING, Vec3::ZERO) => state.stand(),
            _ => {}
        }
    }

    /// A tick on a ladder, or in a mantle.
    fn hang(
        state: &mut CharacterState,
        controls: CharacterControls,
        grip: Grip,
        context: &TickContext,
    ) -> CharacterTick {
        let slip = grip.slip(context);
        (state.is_grounded, state.is_swimming, state.wedged, state.stands_on) = (false, false, 0, 0);
        (state.speed, state.deck) = (slip.length(), (context.body().velocity - slip).with_y(0.0));
        CharacterTick {
            grip: Some(grip),
            heading: Self::heading(controls, direction(state.towards, 0.0), None, context),
            is_idle: state.posture == ON_LADDER && controls.move_x == 0.0 && controls.move_z == 0.0,
            ..CharacterTick::default()
        }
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

    fn controls(&self) -> (&[AxisDef], &[&'static str]) {
        (CharacterControls::AXES, &CharacterControls::BUTTONS[..if self.def.agile { 5 } else { 3 }])
    }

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
        fields.whole(const { Field::posture() }, &mut state.posture);
        fields.real(const { Field::real("towards", "rad", 12, -4.0, 4.0) }, &mut state.towards);
        fields.real(const { Field::real("ledge", "m", 10, -32.0, 32.0) }, &mut state.ledge);
        fields.real(const { Field::real("time_left", "s", 12, 0.0, 512.0) }, &mut state.time_left);
    }

    fn begin(
        &self,
        state: &mut CharacterState,
        controls: CharacterControls,
        context: &TickContext,
    ) -> CharacterTick {
        if matches!(state.posture, LYING | CURLED) {
            return self.lie(state, context);
        }
        let (def, is_down) = (&self.def, state.down > 0.0 || context.is_wreck());
        let controls = if is_down { CharacterControls::default() } else { controls };
        state.down -= context.seconds();
        let water = context.water(Vec3::ZERO);
        let depth = water.map_or(0.0, |(depth, _)| depth / def.height_m);
        let ground = Footing::find(context, def, &self.legs);
        let flow = water.map_or(Vec3::ZERO, |(_, flow)| flow);
        state.is_swimming = Self::swims(state, depth, context.body().velocity.y - flow.y, ground);
        let way = Vec3::new(controls.move_x, 0.0, controls.move_z).clamp_length_max(1.0);
        let push_off = (state.posture == ON_LADDER && controls.jump).then(|| Self::push_off(state));
        if context.is_wreck() {
            Self::collapse(state, ground, context);
        } else if is_down && state.posture != CROUCHING {
            state.stand();
        }
        Self::crouch(state, controls.crouch && !state.is_swimming, context);
        if let Some(grip) = self.climb(state, (controls, way), ground, context) {
            return Self::hang(state, controls, grip, context);
        }
        let mut footing = self.land(state, ground, context);

        let pace = match state.posture {
            CROUCHING => def.crouch_m_s.at_most(def.walk_m_s),
            _ if controls.run => def.run_m_s,
            _ => def.walk_m_s,
        } * context.scales().power;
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
        let can_jump = state.is_grounded || is_afloat || state.wedged >= WEDGED || push_off.is_some();
        if controls.jump && def.jump_m > 0.0 && can_jump {
            // From the ground, which it may not quite have reached.
            let height = def.jump_m - footing.map_or(0.0, |footing| footing.gap.within(0.0, def.jump_m));
            leap = ((2.0 * GRAVITY * height).sqrt() - rising).at_least(0.0);
            (footing, state.is_grounded) = (None, false);
            state.jumped.emit();
        }
        let is_adrift = state.is_swimming && context.has_waves();
        let is_idle =
            way == Vec3::ZERO && !controls.jump && state.down <= 0.0 && !is_adrift && !context.is_wreck();
        CharacterTick {
            footing,
            water: water.filter(|_| state.is_swimming),
            wanted,
            is_down,
            leap: Vec3::Y * leap + push_off.unwrap_or_default(),
            heading,
            is_idle,
            ..CharacterTick::default()
        }
    }

    fn substep(&self, state: &mut CharacterState, tick: &mut CharacterTick, forces: &mut Forces) {
        if let Some(grip) = &tick.grip {
            return grip.pull(forces, self.def.mass_kg);
        } else if tick.is_buckling {
            return self.buckle(state, forces);
        }
        let (def, seconds, velocity) = (&self.def, forces.seconds(), forces.velocity());
        let mut acceleration = std::mem::take(&mut tick.leap) / seconds;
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
        let is_upright = !matches!(state.posture, LYING | CURLED);
        if is_upright && strike.impulse / self.def.mass_kg > state.speed + KNOCK {
            state.down = DOWN;
        }
    }

    fn end(&self, state: &mut CharacterState, tick: &mut CharacterTick, effects: &mut Effects) {
        if let Some(offset) = tick.rising {
            // The room was found as the tick began, so undo any fall since.
            effects.shift(offset - Vec3::Y * effects.solver_body().displacement.y.at_most(0.0));
            state.stand();
            state.posture = CROUCHING;
        }
        if let Some(heading) = tick.heading {
            effects.set_rotation(turn(Vec3::Y, heading));
        }
    }

    fn is_settled(&self, _: &CharacterState, tick: &CharacterTick) -> bool {
        tick.is_idle
    }
}

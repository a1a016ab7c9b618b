//! Falling when dead, and getting up after a repair.

use super::footing::Footing;
use super::posture::{CROUCHING, CURLED, LYING};
use super::{Character, CharacterState, CharacterTick};
use crate::model::{Forces, TickContext};
use crate::numeric::angle::{angles, direction};
use crate::numeric::float::Limit;
use crate::{GRAVITY, Vec3};

/// Its legs give way for up to this many seconds, until the cosine of its lean is this. A stiff body would stay
/// standing, or propped against a wall.
const BUCKLING: (f32, f32) = (2.0, 0.4);
/// That turns it at least as fast as its tip would fall through this share of its length.
const TOPPLING: f32 = 0.15;
/// The error in that spin is closed at this rate a second.
const FIRMNESS: f32 = 60.0;
/// Slower than this, in metres a second, it was not hit, and falls on its back.
const UNMOVED: f32 = 0.02;
/// It looks for room to get up at so many radii from where it lies.
const RINGS: [f32; 5] = [0.0, 0.75, 1.5, 3.0, 5.0];

impl Character {
    /// From the next tick, it is a loose body.
    pub(super) fn collapse(state: &mut CharacterState, ground: Option<Footing>, context: &TickContext) {
        let moving = ground.map_or(context.body().velocity, |ground| ground.velocity).with_y(0.0);
        let way = if moving.length() > UNMOVED { moving } else { -context.body().forward() };
        state.posture = if state.posture == CROUCHING { CURLED } else { LYING };
        (state.towards, state.ledge, state.time_left) = (angles(way).0, 0.0, BUCKLING.0);
    }

    fn length(&self, state: &CharacterState) -> f32 {
        if state.posture == CURLED { self.def.crouched_height() } else { self.def.height_m }
    }

    /// A tick as a loose body.
    pub(super) fn lie(&self, state: &mut CharacterState, context: &TickContext) -> CharacterTick {
        (state.is_grounded, state.is_swimming, state.down, state.wedged) = (false, false, 0.0, 0);
        let is_buckling = state.time_left > 0.0 && context.body().up().y > BUCKLING.1;
        state.time_left = if is_buckling { state.time_left - context.seconds() } else { 0.0 };
        let feet = if context.is_wreck() { None } else { self.room_to_rise(context) };
        // Once it is upright, its feet are half its length below where its middle is now.
        let rising = feet.map(|feet| feet + Vec3::Y * (self.length(state) / 2.0));
        CharacterTick {
            is_down: true,
            is_buckling: is_buckling && rising.is_none(),
            heading: rising
                .map(|_| angles(context.body().rotation * Vec3::X).0 + std::f32::consts::FRAC_PI_2),
            rising,
            is_idle: !is_buckling && rising.is_none(),
            ..CharacterTick::default()
        }
    }

    pub(super) fn buckle(&self, state: &CharacterState, forces: &mut Forces) {
        let (length, axis) = (self.length(state), Vec3::Y.cross(direction(state.towards, 0.0)));
        let lacking = (2.0 * GRAVITY * TOPPLING / length).sqrt() - forces.angular_velocity().dot(axis);
        let torque = (lacking * FIRMNESS * length * length / 3.0).within(0.0, GRAVITY * length);
        forces.twist(axis * (torque * self.def.mass_kg));
    }

    /// The nearest place for its feet, from its middle, where it can at least crouch. It is never beyond a wall.
    fn room_to_rise(&self, context: &TickContext) -> Option<Vec3> {
        let (def, ways) = (&self.def, [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]);
        let diagonals = ways.map(|way| (way + way.cross(Vec3::Y)).normalize());
        let ring = |radii: f32| {
            let all = ways.into_iter().chain(diagonals).take(if radii > 0.0 { 8 } else { 1 });
            all.map(move |way| (way, radii * def.radius_m))
        };
        RINGS.into_iter().flat_map(ring).find_map(|(way, distance)| {
            let (above, most) = (way * distance, def.height_m / 2.0 + def.step_m);
            let ground = context.cast_ray_in_island(above, Vec3::NEG_Y, most);
            let feet = above - Vec3::Y * ground.map_or(def.height_m / 2.0, |hit| hit.distance);
            let is_open = context.cast_ray_in_island(Vec3::ZERO, way, distance).is_none();
            (is_open && context.has_room(CROUCHING, feet)).then_some(feet)
        })
    }
}

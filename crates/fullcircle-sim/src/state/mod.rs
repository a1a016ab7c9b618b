//! An entity's whole state, as whole numbers on a declared grid.

mod equipment;
mod field;
mod input;
mod schema;
pub(crate) mod tuning;
pub(crate) mod zones;

use std::array;

use smallvec::SmallVec;

pub use equipment::Equipment;
pub(crate) use field::{Declare, GuardedStore, Load, Role, Store, subject};
pub use field::{Event, Field, Fields};
pub use input::{Input, Seat};
pub use schema::Schema;
pub use tuning::{Scales, Tuning};

use crate::{DVec3, EntityId, Quat, Vec3};

/// A position in grid steps. Differences are exact however far it lies from the origin.
pub(crate) type GridPoint = [i64; 3];

const POSITION: Field = Field::real("position", "m", 16, -Body::MAX_POSITION, Body::MAX_POSITION).watched(7);
const ROTATION: Field = Field::real("rotation", "", 20, -1.0, 1.0).watched(9);
const VELOCITY: Field = Field::real("velocity", "m/s", 12, -MAX_SPEED, MAX_SPEED).watched(7);
pub(crate) const SPIN_BITS: u8 = 14;
const SPIN: Field = Field::real("angular_velocity", "rad/s", SPIN_BITS, -MAX_SPIN, MAX_SPIN).watched(9);
const REST: Field = Field::whole("rest", "ticks", 0, 127);
const ASLEEP: Field = Field::whole("asleep", "", 0, 1);
/// An entity's id plus 1, or 0 for none.
const CARRIER: Field = Field::identity("carrier").watched(0);

const MAX_SPEED: f64 = Body::MAX_SPEED as f64;
const MAX_SPIN: f64 = Body::MAX_SPIN as f64;

// Where the fields that every entity has begin.
const POSITION_AT: usize = 0;
const ROTATION_AT: usize = 3;
const VELOCITY_AT: usize = 7;
const SPIN_AT: usize = 10;
const REST_AT: usize = 13;
const ASLEEP_AT: usize = 14;
const CARRIER_AT: usize = 15;

fn body_fields() -> impl Iterator<Item = Field> {
    let vector = |field: Field, size: usize| (0..size).map(move |part| field.of_part(part));
    let vectors = [(POSITION, 3), (ROTATION, 4), (VELOCITY, 3), (SPIN, 3)];
    vectors.into_iter().flat_map(move |(field, size)| vector(field, size)).chain([REST, ASLEEP, CARRIER])
}

/// Where a rigid body's centre of mass is, and how the body moves, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    /// Metres.
    pub position: DVec3,
    /// From the body's axes to the world's.
    pub rotation: Quat,
    /// Metres a second.
    pub velocity: Vec3,
    /// Radians a second.
    pub angular_velocity: Vec3,
}

impl Body {
    /// The farthest that a body can be from the origin along each axis, in metres.
    pub const MAX_POSITION: f64 = 1_048_576.0;
    /// The fastest that a body can move along each axis, in metres a second.
    pub const MAX_SPEED: f32 = 512.0;
    /// The fastest that a body can turn about each axis, in radians a second.
    pub const MAX_SPIN: f32 = 64.0;

    /// A body at rest.
    pub fn at(position: DVec3, rotation: Quat) -> Self {
        Self { position, rotation, ..Self::default() }
    }

    /// The nearest position that a state can hold. Displacements between such positions add up with no error.
    pub fn round_position(position: DVec3) -> DVec3 {
        position.map(|metres| POSITION.value(POSITION.steps(metres)))
    }

    /// The way that the body faces.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The way that the body's roof faces.
    pub fn up(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }
}

/// Everything about one entity that the next tick depends on, its last input included.
///
/// Two states are equal or they are not: there is no tolerance. The [`Schema`] of the entity's kind
/// gives the numbers their meaning.
#[derive(Debug, PartialEq, Eq)]
pub struct State {
    // Inline up to the size of a car with one coupling, so that copying a state does not allocate.
    values: SmallVec<[i64; 62]>,
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self { values: SmallVec::from_slice(&self.values) }
    }
}

impl State {
    /// Each field in grid steps, in the schema's order.
    pub fn values(&self) -> &[i64] {
        &self.values
    }

    /// Pose and velocity.
    pub fn body(&self) -> Body {
        Body {
            position: self.position(),
            rotation: self.rotation(),
            velocity: Vec3::from(self.read(VELOCITY, VELOCITY_AT)),
            angular_velocity: Vec3::from(self.read(SPIN, SPIN_AT)),
        }
    }

    /// The centre of mass, which is cheaper to read than the whole body.
    pub fn position(&self) -> DVec3 {
        to_metres(self.grid_position())
    }

    /// This state, moved on by its velocity. It uses whole numbers only, so every machine agrees on it
    /// even if its floats do not.
    pub fn coasted(&self, ticks: u16, tick_rate: u32) -> Self {
        let (mut state, range) = (self.clone(), POSITION.range());
        let steps_per_velocity_step = (VELOCITY.step() / POSITION.step()) as i64;
        for axis in 0..3 {
            let travel = self.values[VELOCITY_AT + axis] * steps_per_velocity_step * i64::from(ticks);
            let position = &mut state.values[POSITION_AT + axis];
            *position =
                (*position + travel / i64::from(tick_rate.max(1))).clamp(*range.start(), *range.end());
        }
        state
    }

    /// This state, with another pose and velocity. They are rounded to the grid.
    pub fn with_body(&self, body: &Body) -> Result<Self, crate::WorldError> {
        crate::world::check(body)?;
        let mut state = self.clone();
        state.set_body(body);
        Ok(state)
    }

    /// This state, with no velocity.
    pub fn stilled(&self) -> Self {
        let mut state = self.clone();
        state.values[VELOCITY_AT..REST_AT].fill(0);
        state
    }

    /// Whether the entity is at rest, and skipped by the step.
    pub fn is_asleep(&self) -> bool {
        self.values[ASLEEP_AT] != 0
    }

    /// The vehicle that it rides on, or whatever holds it by a hitch or a lashing.
    pub fn carrier(&self) -> Option<EntityId> {
        u64::try_from(self.values[CARRIER_AT] - 1).ok().map(EntityId)
    }

    /// A hash of every field, the same on every platform.
    pub fn hash(&self) -> u64 {
        let mut bytes = [0; 64 * 8];
        self.values.chunks(64).fold(0, |seed, chunk| {
            for (slot, value) in bytes.as_chunks_mut::<8>().0.iter_mut().zip(chunk) {
                *slot = value.to_le_bytes();
            }
            xxhash_rust::xxh3::xxh3_64_with_seed(&bytes[..chunk.len() * 8], seed)
        })
    }

    pub(crate) fn set_carrier(&mut self, carrier: Option<EntityId>) {
        self.values[CARRIER_AT] = carrier.map_or(0, |id| CARRIER.of_id(id.0.saturating_add(1)));
    }

    pub(crate) fn values_mut(&mut self) -> &mut [i64] {
        &mut self.values
    }

    pub(crate) fn last_values_mut(&mut self, count: usize) -> &mut [i64] {
        let start = self.values.len() - count;
        &mut self.values[start..]
    }

    pub(crate) fn grid_position(&self) -> GridPoint {
        array::from_fn(|axis| self.values[POSITION_AT + axis])
    }

    pub(crate) fn set_grid_position(&mut self, position: GridPoint) {
        self.values[POSITION_AT..ROTATION_AT].copy_from_slice(&position);
    }

    fn rotation(&self) -> Quat {
        let rotation = Quat::from_array(self.read(ROTATION, ROTATION_AT));
        // The wire can carry four zeros.
        if rotation.length_squared() > 0.0 { rotation.normalize() } else { Quat::IDENTITY }
    }

    pub(crate) fn set_body(&mut self, body: &Body) {
        self.set_grid_position(to_grid(body.position));
        self.set_motion(body.rotation, body.velocity, body.angular_velocity);
    }

    /// Rounds the displacement and not the sum, so that the result is the same anywhere.
    pub(crate) fn shift(&mut self, displacement: Vec3) {
        let range = POSITION.range();
        for (value, steps) in self.values.iter_mut().zip(offset_to_grid(displacement)) {
            *value = (*value + steps).clamp(*range.start(), *range.end());
        }
    }

    pub(crate) fn set_motion(&mut self, rotation: Quat, velocity: Vec3, spin: Vec3) {
        self.write(ROTATION, ROTATION_AT, rotation.normalize().to_array());
        self.set_velocities(velocity, spin);
    }

    pub(crate) fn set_velocities(&mut self, velocity: Vec3, spin: Vec3) {
        self.write(VELOCITY, VELOCITY_AT, velocity.to_array());
        self.write(SPIN, SPIN_AT, spin.to_array());
    }

    /// Counts one more tick of rest or starts again, and returns the count.
    pub(crate) fn count_rest(&mut self, resting: bool) -> i64 {
        let count = if resting { (self.values[REST_AT] + 1).min(*REST.range().end()) } else { 0 };
        self.values[REST_AT] = count;
        count
    }

    pub(crate) fn fall_asleep(&mut self) {
        self.values[VELOCITY_AT..=REST_AT].fill(0);
        self.values[ASLEEP_AT] = 1;
    }

    pub(crate) fn wake(&mut self) {
        self.values[REST_AT..=ASLEEP_AT].fill(0);
    }

    #[inline]
    fn read<const N: usize>(&self, field: Field, at: usize) -> [f32; N] {
        let values = &self.values[at..at + N];
        array::from_fn(|part| field.value_f32(values[part]))
    }

    #[inline]
    fn write<const N: usize>(&mut self, field: Field, at: usize, parts: [f32; N]) {
        self.values[at..at + N].copy_from_slice(&parts.map(|part| field.round_f32(part)));
    }
}

pub(crate) fn to_grid(metres: DVec3) -> GridPoint {
    metres.to_array().map(|axis| POSITION.round(axis))
}

#[inline]
pub(crate) fn offset_to_grid(metres: Vec3) -> GridPoint {
    metres.to_array().map(|axis| POSITION.round_f32(axis))
}

pub(crate) fn to_metres(point: GridPoint) -> DVec3 {
    DVec3::from(point.map(|steps| POSITION.value(steps)))
}

/// The vector from one point to another, subtracted before any rounding.
pub(crate) fn between(from: GridPoint, to: GridPoint) -> DVec3 {
    to_metres(array::from_fn(|axis| to[axis] - from[axis]))
}

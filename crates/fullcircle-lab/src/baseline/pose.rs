//! What the other architectures send of a moving entity.

use fullcircle::sim::{Body, DVec3, Field, Input, Kind, ModelDef, Quat, State, Vec3};
use serde::{Deserialize, Serialize};

/// Steps in a metre a second, and in a radian a second.
const SPEED_STEPS: f32 = 64.0;
const SPIN_STEPS: f32 = 256.0;
/// The most steps that one of a rotation's three smallest parts has, either way.
const TURN_STEPS: f32 = 2047.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Position and rotation as plain floats, and signals.
    Floats,
    /// Rounded to about a millimetre, with velocity and signals.
    Rounded,
    /// The same with the driver's controls in the place of signals, for one who simulates.
    Steered,
    /// Rounded, with no velocity or signals.
    Still,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Pose {
    Floats([f32; 7], Vec<i64>),
    Rounded(Place, Motion, Vec<i64>),
    Steered(Place, Motion, Vec<u8>),
    Still(Place),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Place([i32; 3], [u8; 5]);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Motion([i16; 3], [i16; 3]);

pub fn millimetres(position: DVec3) -> [i32; 3] {
    position.to_array().map(|metres| (metres * 1e3).round() as i32)
}

pub fn metres(place: [i32; 3]) -> DVec3 {
    DVec3::from(place.map(f64::from)) / 1e3
}

impl Place {
    fn of(body: &Body) -> Self {
        let parts = body.rotation.to_array();
        let largest = (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap_or(0);
        let scale = std::f32::consts::SQRT_2 * TURN_STEPS * parts[largest].signum();
        let rest = (0..4)
            .filter(|&part| part != largest)
            .map(|part| (parts[part] * scale + TURN_STEPS).round() as u64);
        let [bytes @ .., _, _, _] = rest.fold(largest as u64, |bits, part| bits << 12 | part).to_le_bytes();
        Self(millimetres(body.position), bytes)
    }

    fn body(&self) -> Body {
        let bits = self.1.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let part = |shift: u32| {
            ((bits >> shift & 4095) as f32 - TURN_STEPS) / (std::f32::consts::SQRT_2 * TURN_STEPS)
        };
        let mut parts = vec![part(24), part(12), part(0)];
        parts.insert(
            bits as usize >> 36 & 3,
            (1.0 - Vec3::from_slice(&parts).length_squared()).max(0.0).sqrt(),
        );
        Body::at(metres(self.0), Quat::from_slice(&parts).normalize())
    }
}

impl Pose {
    pub fn of(kind: &Kind, state: &State, style: Style) -> Self {
        let body = state.body();
        let steps = |vector: Vec3, steps: f32| vector.to_array().map(|part| (part * steps).round() as i16);
        let motion = Motion(steps(body.velocity, SPEED_STEPS), steps(body.angular_velocity, SPIN_STEPS));
        let signals = || signals(kind).map(|(index, shift)| state.values()[index] >> shift).collect();
        match style {
            Style::Floats => {
                let ([x, y, z], [i, j, k, w]) =
                    (body.position.as_vec3().to_array(), body.rotation.to_array());
                Self::Floats([x, y, z, i, j, k, w], signals())
            }
            Style::Rounded => Self::Rounded(Place::of(&body), motion, signals()),
            Style::Steered => {
                let controls =
                    kind.is_driven().then(|| fullcircle::tamper::pack_inputs(&[kind.schema().input(state)]));
                Self::Steered(Place::of(&body), motion, controls.unwrap_or_default())
            }
            Style::Still => Self::Still(Place::of(&body)),
        }
    }

    pub fn body(&self) -> Body {
        let vector = |parts: [i16; 3], steps: f32| Vec3::from(parts.map(f32::from)) / steps;
        match self {
            Self::Floats(parts, _) => {
                Body::at(Vec3::from_slice(parts).as_dvec3(), Quat::from_slice(&parts[3..]))
            }
            Self::Rounded(place, motion, _) | Self::Steered(place, motion, _) => Body {
                velocity: vector(motion.0, SPEED_STEPS),
                angular_velocity: vector(motion.1, SPIN_STEPS),
                ..place.body()
            },
            Self::Still(place) => place.body(),
        }
    }

    pub fn controls(&self) -> Option<Input> {
        let Self::Steered(.., bytes) = self else { return None };
        fullcircle::tamper::unpack_inputs(bytes)?.pop()
    }

    /// A state with these signals, if there are any.
    pub fn signalled(&self, kind: &Kind, state: &State) -> State {
        let (Self::Floats(_, sent) | Self::Rounded(_, _, sent)) = self else { return state.clone() };
        let mut values = state.values().to_vec();
        for ((index, shift), value) in signals(kind).zip(sent) {
            let range = kind.schema().fields()[index].range();
            values[index] = (value << shift).clamp(*range.start(), *range.end());
        }
        kind.schema().state(&values).unwrap_or_else(|| state.clone())
    }
}

/// The fields that are sent as signals, and the low bits that each goes without. A car has a byte each for a front
/// wheel, a rear wheel, its engine and its gear. Anything else has all that we send.
fn signals(kind: &Kind) -> impl Iterator<Item = (usize, u32)> {
    let (schema, model) = (kind.schema(), &kind.definition().model);
    let is_car = matches!(model, ModelDef::Car(_));
    let is_chosen = move |field: &Field| match field.name() {
        "wheel_spin" if is_car => matches!(field.part(), Some(0 | 2)),
        name => !is_car || name == "engine_speed" || name == "gear",
    };
    let fields = schema.fields().iter().enumerate().skip(schema.input_fields().end);
    fields.filter(move |(_, field)| is_chosen(field)).filter_map(move |(index, field)| {
        let for_a_byte = (field.range().end().max(&1).ilog2() + 1).saturating_sub(6);
        field.watched_shift().map(|shift| (index, if is_car { for_a_byte } else { shift.into() }))
    })
}

/// A state at another pose and velocity, awake.
pub fn posed(kind: &Kind, state: &State, body: Body) -> State {
    let Ok(moved) = kind.state_at(body) else { return state.clone() };
    let count = kind.schema().fields().iter().take_while(|field| field.name() != "carrier").count();
    let values = [&moved.values()[..count], &state.values()[count..]].concat();
    kind.schema().state(&values).unwrap_or(moved)
}

/// Where a body's velocities take it in so many seconds, which may be negative.
pub fn coasted(body: Body, seconds: f64) -> Body {
    Body {
        position: body.position + body.velocity.as_dvec3() * seconds,
        rotation: (Quat::from_scaled_axis(body.angular_velocity * seconds as f32) * body.rotation)
            .normalize(),
        ..body
    }
}

pub fn between(from: &Body, to: &Body, share: f64) -> Body {
    Body {
        position: from.position.lerp(to.position, share),
        rotation: from.rotation.slerp(to.rotation, share as f32),
        velocity: from.velocity.lerp(to.velocity, share as f32),
        angular_velocity: from.angular_velocity.lerp(to.angular_velocity, share as f32),
    }
}

/// How far apart two poses put any point within `radius` of the centre, at most.
pub fn apart(a: &Body, b: &Body, radius: f32) -> f64 {
    a.position.distance(b.position)
        + f64::from(2.0 * (a.rotation * b.rotation.inverse()).xyz().length() * radius)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rounded_pose_is_within_two_millimetres_at_any_heading() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let mut any = || 2.0 * random.f32() - 1.0;
            let rotation = Quat::from_xyzw(any(), any(), any(), any()).normalize();
            let body = Body::at(Vec3::new(any(), any(), any()).as_dvec3() * 9000.0, rotation);
            assert!(apart(&Place::of(&body).body(), &body, 0.5) < 0.002, "{body:?}");
        }
    }
}

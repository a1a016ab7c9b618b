//! A body between two known states, or beyond the last.

use std::ops::Range;

use fullcircle_sim::{Body, Quat};

/// An entity is carried on by its velocity for this many seconds after its last known state, then held.
const EXTRAPOLATION: f64 = 0.6;

/// The way from one known state to the next.
#[derive(Clone)]
pub struct Segment {
    pub from: Body,
    pub to: Body,
    /// The tick of `to`, and how many before it the move starts.
    pub end: f64,
    pub ticks: f64,
    pub curve_span: Option<f64>,
    /// The moments at which a sample would find this segment, and the same nearest state.
    pub valid: Range<f64>,
}

impl Segment {
    pub fn at(&self, tick: f64) -> Body {
        blend(self.from, self.to, (1.0 - (self.end - tick) / self.ticks).max(0.0), self.curve_span)
    }
}

pub fn extrapolate(body: Body, seconds: f64) -> Body {
    let moving = seconds.clamp(-EXTRAPOLATION, EXTRAPOLATION);
    let position = body.position + body.velocity.as_dvec3() * moving;
    // Spin seldom lasts, so it is trusted for less long.
    let turn = body.angular_velocity * moving.clamp(-EXTRAPOLATION / 3.0, EXTRAPOLATION / 3.0) as f32;
    let rotation = Quat::from_scaled_axis(turn) * body.rotation;
    if moving == seconds { Body { position, rotation, ..body } } else { Body::at(position, rotation) }
}

/// With `curve_span`, the seconds between the two, the path is a cubic that fits both velocities.
fn blend(from: Body, to: Body, share: f64, curve_span: Option<f64>) -> Body {
    let mut position = from.position.lerp(to.position, share);
    if let Some(span) = curve_span {
        let chord = to.position - from.position;
        let [leaving, arriving] =
            [from.velocity, to.velocity].map(|velocity| velocity.as_dvec3() * span - chord);
        position += (leaving * (1.0 - share) - arriving * share) * (share * (1.0 - share));
    }
    let share = share as f32;
    Body {
        position,
        rotation: if from.rotation == to.rotation {
            to.rotation
        } else {
            from.rotation.lerp(to.rotation, share)
        },
        velocity: from.velocity.lerp(to.velocity, share),
        angular_velocity: from.angular_velocity.lerp(to.angular_velocity, share),
    }
}

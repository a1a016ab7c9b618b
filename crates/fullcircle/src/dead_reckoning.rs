//! Dead reckoning: where a vehicle probably is, some time after the last that is known of it.
//!
//! A client draws by this, and the server works it out again to find what the client saw.

use fullcircle_sim::level::{GroundPoint, Level};
use fullcircle_sim::{Body, DVec3, GRAVITY, Kind, Quat, Vec3};

/// A trend is judged over at least this many seconds, or the rounding of updates would swamp it.
pub(crate) const TREND: f64 = 0.125;
/// Over longer than this, it says little of the present.
const LONGEST_TREND: f64 = 1.1;
/// A vehicle is carried on for this many seconds, which covers a lost update in the farthest band, and then held.
const LONGEST: f64 = 1.2;
/// An acceleration is trusted for this many, and a spin in the air for the second.
const ACCELERATING: f32 = 0.6;
const TUMBLING: f32 = 0.4;
/// Over this many m/s², a change of speed was a blow, which will not go on.
const BLOW: f32 = 35.0;
/// It is on the ground within this many metres of its standing height, and with its up this near to the ground's.
const GROUNDED: (f32, f32) = (0.25, 0.8);
/// Ground that rises by more than this for each metre of the way is some other thing, such as the top of a wall.
const STEEPEST_RISE: f64 = 0.3;

/// What is known of a vehicle.
#[derive(Clone, Copy)]
pub(crate) struct Fix {
    pub body: Body,
    /// An earlier body, and the seconds since.
    pub earlier: Option<(Body, f64)>,
}

impl Fix {
    /// Its acceleration and its spin.
    fn trend(&self) -> (Vec3, Vec3) {
        let Self { body, earlier } = *self;
        let Some((earlier, span)) = earlier.filter(|(_, span)| *span <= LONGEST_TREND) else {
            let yaw = Vec3::Y * body.angular_velocity.y;
            return (yaw.cross(body.velocity).clamp_length_max(GRAVITY), body.angular_velocity);
        };
        let (turn, span) = (body.rotation * earlier.rotation.inverse(), span as f32);
        let spin = (turn * 1.0_f32.copysign(turn.w)).to_scaled_axis() / span;
        let acceleration = (body.velocity - earlier.velocity) / span;
        (if acceleration.length() > BLOW { Vec3::ZERO } else { acceleration }, spin)
    }

    /// Its body so many seconds later. It keeps its acceleration and its turn, and stays on the level's ground.
    pub fn after(&self, seconds: f64, kind: &Kind, level: &Level) -> Body {
        let (body, (mut acceleration, spin)) = (self.body, self.trend());
        let (height, time) = (kind.standing_height(), seconds.clamp(0.0, LONGEST) as f32);
        let ground = level.ground_below(body.position, height + GROUNDED.0);
        let ground = ground.filter(|ground| ground.normal.dot(body.rotation * Vec3::Y) > GROUNDED.1);
        if ground.is_some() {
            acceleration.y = -GRAVITY;
        }
        let (travel, velocity) = travel(body.velocity, acceleration, time);
        let turn = if ground.is_some() { Vec3::Y * spin.y * time } else { spin * time.min(TUMBLING) };
        let mut guess = Body {
            position: body.position + travel.as_dvec3(),
            rotation: Quat::from_scaled_axis(turn) * body.rotation,
            velocity,
            ..body
        };
        if kind.meets_level() {
            let clearance = ground.map_or(height.into(), |ground| body.position.y - ground.position.y);
            let line = body.position.y + f64::from(body.velocity.y * time);
            let highest = line.max(body.position.y) + STEEPEST_RISE * f64::from(travel.with_y(0.0).length());
            let start = guess.position.with_y(highest);
            let below = level.ground_below(start, (highest - guess.position.y + clearance) as f32);
            below.inspect(|below| land(&mut guess, below, clearance, ground.map(|ground| ground.normal)));
        }
        if seconds > LONGEST { Body::at(guess.position, guess.rotation) } else { guess }
    }
}

/// How far it goes, and its velocity then. Braking stops it, and never reverses it.
fn travel(velocity: Vec3, acceleration: Vec3, seconds: f32) -> (Vec3, Vec3) {
    let (along, slowing) = (velocity.with_y(0.0), -acceleration.with_y(0.0).dot(velocity));
    let rolling = if slowing > 0.0 { seconds.min(along.length_squared() / slowing) } else { seconds };
    let times = Vec3::new(rolling, seconds, rolling);
    let pushed = times.min(Vec3::splat(ACCELERATING));
    let gained = acceleration * pushed;
    (velocity * times + gained * (times - pushed / 2.0), velocity + gained)
}

/// Puts a body that has sunk back on the ground, tilted as that differs from the ground that it `left`.
fn land(body: &mut Body, ground: &GroundPoint, clearance: f64, left: Option<Vec3>) {
    body.position = ground.position + DVec3::Y * clearance;
    body.velocity.y = -ground.normal.dot(body.velocity.with_y(0.0)) / ground.normal.y.max(0.5);
    if let Some(left) = left.filter(|left| left.dot(ground.normal) > GROUNDED.1) {
        body.rotation = (Quat::from_rotation_arc(left, ground.normal) * body.rotation).normalize();
    }
}

//! Flinching from a crash that nobody planned.

use fastrand::Rng;
use fullcircle::ViewEntity;
use fullcircle::sim::Setting;
use fullcircle::sim::car::CarControls;

/// A player flinches at a random moment in this many seconds before a crash, and for the second.
const LAST_MOMENT: f32 = 0.4;
const HELD: f64 = 0.7;
/// Closing more slowly than this, in metres a second, is only a nudge.
const ALARMING: f32 = 3.0;

pub(super) struct Reflex {
    random: Rng,
    /// How many seconds before the next crash it will flinch.
    notice: f32,
    /// The stick, or zero for the brakes, and the seconds that are left.
    flinch: Option<(f32, f64)>,
}

impl Reflex {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self { notice: LAST_MOMENT * random.f32(), random, flinch: None }
    }

    pub fn look(&mut self, setting: &Setting, own: &ViewEntity, others: &[&ViewEntity], seconds: f64) {
        self.flinch =
            self.flinch.map(|(swerve, left)| (swerve, left - seconds)).filter(|flinch| flinch.1 > 0.0);
        // Between half of a vehicle's width and half of its length.
        let size = |drawn: &ViewEntity| setting.kind(drawn.kind).map_or(0.0, |kind| 0.7 * kind.radius());
        let is_about_to_hit = |other: &&ViewEntity| {
            let offset = (other.body.position - own.body.position).as_vec3();
            let velocity = other.body.velocity - own.body.velocity;
            let closest = -offset.dot(velocity) / velocity.length_squared().max(1e-6);
            velocity.length() > ALARMING
                && closest > 0.0
                && (offset + velocity * closest.min(self.notice)).length() < size(own) + size(other)
        };
        if self.flinch.is_none() && others.iter().any(is_about_to_hit) {
            self.flinch = Some(([0.0, 0.0, -1.0, 1.0][self.random.usize(..4)], HELD));
            self.notice = LAST_MOMENT * self.random.f32();
        }
    }

    pub fn overrule(&self, controls: CarControls) -> CarControls {
        match self.flinch {
            None => controls,
            Some((0.0, _)) => CarControls { throttle: 0.0, brake: 1.0, ..controls },
            Some((steer, _)) => CarControls { steer, ..controls },
        }
    }
}

//! The normal and friction constraints of up to four points where two bodies touch.

use std::f32::consts::TAU;

use super::jacobian::{Jacobian, Twist};
use crate::Vec3;
use crate::collision::Contact;
use crate::dynamics::SolverBody;
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH, larger, splat};
use crate::numeric::packed::packed;

/// The fastest that overlapping bodies are pushed apart, in metres a second.
const MAX_PUSH: f32 = 1.0;
/// A contact's natural frequency, as a share of the substep rate.
const STIFFNESS: f32 = 0.125;
const DAMPING_RATIO: f32 = 10.0;
/// The level gives no further than this, in metres.
const GIVE: f32 = 0.003;

/// A spring and damper, in the form that an impulse solver needs.
#[derive(Clone, Copy)]
pub(super) struct Softness {
    /// Substeps a second.
    pub rate: f32,
    pub push_rate: f32,
    pub mass_share: f32,
}

impl Softness {
    /// For substeps of so many seconds.
    #[inline]
    pub fn pushing(seconds: f32) -> Self {
        let (angle, rate) = (TAU * STIFFNESS, 1.0 / seconds);
        let spring = angle * (2.0 * DAMPING_RATIO + angle);
        Self {
            rate,
            push_rate: angle / (2.0 * DAMPING_RATIO + angle) * rate,
            mass_share: spring / (1.0 + spring),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct ContactConstraint {
    pub normal: Jacobian,
    tangents: [Jacobian; 2],
    pub mass: Lanes,
    /// The speed along the normal that a unit impulse at each point gives the points after it.
    pub coupling: [Lanes; WIDTH],
    /// About the most speed across the normal that a unit of friction at each point gives every point.
    drag: [Lanes; WIDTH],
    friction: Lanes,
    pub restitution: Lanes,
    /// When the tick began, and now.
    first_gap: Lanes,
    gap: Lanes,
    /// The speed at which the two sides were meeting when the tick began.
    pub closing: Lanes,
    /// The speed at which they part after the substeps, before any bounce.
    pub parting: Lanes,
    /// Along the normal, over the whole tick.
    pub total_impulse: Lanes,
}

impl ContactConstraint {
    /// Fills in a default constraint. It is large, so that is done where it lies.
    pub fn fit(&mut self, contacts: &[Contact], sides: [&SolverBody; 2]) {
        let mut vectors = [[Lanes::ZERO; WIDTH]; 4];
        for (lane, contact) in contacts.iter().enumerate().take(WIDTH) {
            let helper = if contact.normal.x.abs() < 0.6 { Vec3::X } else { Vec3::Z };
            for (vectors, vector) in
                vectors.iter_mut().zip([contact.normal, helper, contact.arm_a, contact.arm_b])
            {
                vectors[lane] = packed(vector);
            }
            self.first_gap.as_mut_array()[lane] = contact.gap;
            self.friction.as_mut_array()[lane] = contact.friction;
            self.restitution.as_mut_array()[lane] = contact.restitution;
        }
        let [normal, helper, arm_a, arm_b] = vectors.map(Vec3Lanes::from_transposed);
        let across = normal.cross(helper);
        let across = across * reciprocal(across.dot(across).sqrt());
        self.normal.aim(normal, [arm_a, arm_b], sides);
        self.tangents[0].aim(across, [arm_a, arm_b], sides);
        self.tangents[1].aim(normal.cross(across), [arm_a, arm_b], sides);

        let ([x, y], mut inverse_mass) = (&self.tangents, Lanes::ZERO);
        for lane in 0..contacts.len().min(WIDTH) {
            let felt = self.normal.felt(&self.normal, lane);
            inverse_mass.as_mut_array()[lane] = felt.as_array()[lane];
            self.coupling[lane] = Lanes::from([0.0, 1.0, 2.0, 3.0]).simd_gt(splat(lane as f32)) & felt;
            // A step is stable up to twice what the whole sum allows, so the cross terms may count half.
            self.drag[lane] = larger(x.felt(x, lane).abs(), y.felt(y, lane).abs())
                + larger(x.felt(y, lane).abs(), y.felt(x, lane).abs()) * splat(0.5);
        }
        self.mass = reciprocal(inverse_mass);
        self.gap = self.first_gap;
        self.closing = -self.normal.speeds(&sides.map(|side| [packed(side.velocity), packed(side.spin)]));
    }

    /// Its first side had already moved so far when it was fitted.
    pub fn start_from(&mut self, moved: Twist) {
        self.first_gap -= self.normal.speeds(&[moved]);
    }

    /// Stops each point that would sink past the level's give in this substep. Says whether any had to be.
    #[inline(always)]
    pub fn clamp(&mut self, rate: f32, sides: &mut [Twist; 1]) -> bool {
        let sinking = -self.normal.speeds(sides) - larger(self.gap + splat(GIVE), Lanes::ZERO) * splat(rate);
        let must_clamp = (sinking.simd_gt(splat(1e-3)) & self.mass.simd_gt(Lanes::ZERO)).any();
        if must_clamp {
            self.normal.push(self.mass * sinking, Lanes::ZERO, (self.mass, &self.coupling), sides);
        }
        must_clamp
    }

    #[inline(always)]
    fn is_loaded(&self) -> bool {
        self.normal.impulse.simd_gt(Lanes::ZERO).any()
    }

    #[inline(always)]
    pub fn warm_start<const SIDES: usize>(&self, sides: &mut [Twist; SIDES]) {
        if self.is_loaded() {
            for rows in [&self.normal, &self.tangents[0], &self.tangents[1]] {
                rows.apply(rows.impulse, sides);
            }
        }
    }

    /// Takes how far each side has moved and turned in this tick.
    #[inline(always)]
    pub fn follow(&mut self, moved: &[Twist; 2]) {
        self.gap = self.first_gap + self.normal.speeds(moved);
    }

    #[inline(always)]
    pub fn solve_normal<const SIDES: usize>(&mut self, soft: Softness, sides: &mut [Twist; SIDES]) {
        let is_open = self.gap.simd_gt(Lanes::ZERO);
        let push = larger(self.gap * splat(soft.push_rate), splat(-MAX_PUSH));
        let allowance = is_open.select(self.gap * splat(soft.rate), push);
        let share = is_open.select(Lanes::ONE, splat(soft.mass_share));
        let gain = share * self.mass;
        let unmoved = (share - Lanes::ONE) * self.normal.impulse - gain * allowance;
        let wanted = unmoved - gain * self.normal.speeds(sides);
        if self.is_loaded() || wanted.simd_gt(Lanes::ZERO).any() {
            self.normal.push(wanted, Lanes::ZERO - self.normal.impulse, (gain, &self.coupling), sides);
        }
    }

    /// Friction for an impulse that comes after the substeps. An impact that falls at the very end of a tick is mostly
    /// taken there, and would otherwise be slippery.
    pub fn solve_bounce_friction(&mut self, sides: &mut [Twist; 2]) {
        self.tangents.iter_mut().for_each(|rows| rows.impulse = Lanes::ZERO);
        self.solve_friction(None, sides);
    }

    /// Friction is solved at all four points at once, so each takes only its share of the work. `drift` is more sliding.
    #[inline(always)]
    pub fn solve_friction<const SIDES: usize>(&mut self, drift: Option<Vec3>, sides: &mut [Twist; SIDES]) {
        let (most, [first, second]) = (self.friction * self.normal.impulse, &mut self.tangents);
        let is_gripping = most.simd_gt(Lanes::ZERO);
        if (is_gripping | first.impulse.simd_ne(Lanes::ZERO) | second.impulse.simd_ne(Lanes::ZERO)).none() {
            return;
        }
        // One mass for both directions, so that sliding friction opposes the sliding exactly.
        let drag = |lane: usize| self.drag[lane] & splat(is_gripping.as_array()[lane]);
        let mass = reciprocal((drag(0) + drag(1)) + (drag(2) + drag(3))) & is_gripping;
        let (mut x, mut y) = (first.speeds(sides), second.speeds(sides));
        if let Some(drift) = drift {
            (x, y) = (x + first.along(drift), y + second.along(drift));
        }
        (x, y) = (first.impulse - mass * x, second.impulse - mass * y);
        let squared = x * x + y * y;
        let is_sliding = squared.simd_gt(most * most);
        if is_sliding.any() {
            let scale = is_sliding.select(most / squared.sqrt(), Lanes::ONE);
            (x, y) = (x * scale, y * scale);
        }
        first.set(x, sides);
        second.set(y, sides);
    }
}

/// Zero in a direction that locks leave no freedom in, and in a lane with no point.
#[inline(always)]
pub(super) fn reciprocal(value: Lanes) -> Lanes {
    value.simd_gt(splat(1e-12)) & (Lanes::ONE / value)
}

//! One car on one racing line, from moment to moment.

use std::sync::Arc;

use fullcircle::sim::DVec3;
use fullcircle::sim::car::{CarControls, CarSignals};

use super::engine::present_force;
use super::limits::{Demand, Limits};
use super::line::{Footing, RacingLine};
use super::motion::{Motion, angle_from, ramp};
use super::pedals::{self, Pedals, RESPONSE};
use super::profile::Profile;
use super::recovery::{Outlook, Recovery};
use super::size::Size;
use super::steering;
use super::traffic::{Other, Place, Traffic};
use crate::Craft;

/// The share of the tyres' grip that is used at no skill, and at the most.
const GRIP_USED: [f64; 2] = [0.55, 0.91];
/// A driver who runs wide by the first of these many metres begins to doubt its grip, and at the second is off its line.
const WIDE: [f64; 2] = [0.4, 2.0];
/// It loses faith in its grip at the first of these rates, and regains it at the second. Per second.
const DOUBT: [f64; 2] = [0.12, 0.003];
/// At full lock, it slows if in so many seconds it will be wide by the first of these many metres. At the second it
/// slows by `TIGHTENING`, in metres a second squared.
const FORESIGHT: f64 = 0.5;
const PLOUGHING: [f64; 2] = [0.1, 0.6];
const TIGHTENING: f64 = 2.0;
/// Its speed far from the line, in metres a second.
const REJOINING: f64 = 12.0;

/// All that a driver sees in one moment.
pub(super) struct Scene<'a> {
    pub craft: Craft<'a>,
    pub footing: Option<Footing>,
    pub others: Vec<Other>,
    pub is_held: bool,
}

pub(super) struct Plan {
    pub line: Arc<RacingLine>,
    pub limits: Limits,
    profile: Profile,
    share: f64,
    /// The share of the planned grip that it has found to be missing, as in rain or on worn tyres.
    doubt: f64,
    /// Where it last held the steering.
    stick: f64,
    /// Metres from the start, counted on through the laps.
    pub along: Option<f64>,
    traffic: Traffic,
    pedals: Pedals,
    pub recovery: Recovery,
}

impl Plan {
    pub fn new(line: Arc<RacingLine>, limits: Limits, skill: f64) -> Self {
        let share = GRIP_USED[0] + (GRIP_USED[1] - GRIP_USED[0]) * skill;
        Self {
            profile: Profile::new(&line, &limits, share),
            line,
            limits,
            share,
            doubt: 0.0,
            stick: 0.0,
            along: None,
            traffic: Traffic::default(),
            pedals: Pedals::default(),
            recovery: Recovery::default(),
        }
    }

    pub fn lap_seconds(&self) -> f64 {
        self.profile.lap_seconds(&self.line, &self.limits, self.share)
    }

    pub fn drive(&mut self, scene: &Scene, dials: &CarSignals, seconds: f64) -> CarControls {
        let motion = Motion::new(&scene.craft.body, &self.limits);
        let (along, speed) = (self.locate(&motion), motion.speed.max(0.0));
        let Self { line, limits, profile, traffic, .. } = self;
        let here = line.waypoint(along, traffic.lane);
        let grip = limits.grip_on(scene.footing.unwrap_or(here.footing));
        let straight = Demand { speed: speed / 2.0, push: here.weight.with_y(0.0), grip };
        let (size, braking) =
            (Size::of(scene.craft.kind), 0.4 * limits.braking(straight, self.share).max(1.0));
        let place = Place { line, profile, motion: &motion, along, size, braking };
        let allowed = traffic.plan(&place, &scene.others, seconds);
        if scene.is_held {
            return CarControls { brake: 1.0, ..CarControls::default() };
        }

        let offset = here.offset_of(motion.position);
        let rejoining = line.waypoint(along + 8.0 + offset.abs(), traffic.lane).at - motion.position;
        let outlook = Outlook {
            turn: angle_from(motion.forward, rejoining) * ramp(speed, 2.0 * REJOINING, REJOINING),
            must_wait: !dials.engine_running || (allowed < 1.0 && !traffic.has_way_past),
            is_road_busy: traffic.is_coming(),
        };
        if let Some(controls) = self.recovery.overrule(&motion, &outlook, seconds) {
            return controls;
        }

        let timing = steering::Timing::of(limits, Demand { speed, push: here.weight, grip });
        let soon = along + speed * timing.lag;
        let mut bend = line.waypoint(soon, traffic.lane);
        if limits.leans {
            // The lean is for the speed that it will have when it gets there.
            bend.curvature *=
                (profile.speed(line, soon, traffic.lane) / speed.max(1.0)).clamp(0.8, 1.0).powi(2);
        }
        let curvature = steering::curvature(limits, &timing, &motion, &here, bend.curvature, traffic.drift);
        let mut demand = Demand { grip, ..limits.steady(&bend, speed) };
        let wide = ramp(-offset * demand.push.y.signum(), WIDE[0], WIDE[1]);
        let is_at_limit = speed > 0.9 * profile.speed(line, along, traffic.lane) * (1.0 - self.doubt).sqrt();
        let doubting = DOUBT[0] * wide * f64::from(is_at_limit && traffic.drift.abs() < 0.2) - DOUBT[1];
        self.doubt = (self.doubt + doubting * seconds).clamp(0.0, 0.5);
        let on_line = demand;
        demand.push.y += (curvature - bend.curvature) * speed * speed;

        // It brakes for what is just ahead, but does not speed up until it is past the slowest point.
        let planned = |lane: f64| {
            let [here, ahead] =
                [0.0, speed * RESPONSE].map(|metres| profile.speed(line, along + metres, lane));
            ahead.min(here + 0.3)
        };
        let trusted = (1.0 - self.doubt) * (grip / limits.grip_on(here.footing)).min(1.0);
        let target = planned(traffic.lane).min(planned(traffic.chosen)) * trusted.sqrt();
        let target = target.min(REJOINING + 200.0 * ramp(offset.abs(), 6.0, WIDE[1]).powi(2)).min(allowed);
        // A lesser driver is also slower to get on the power.
        let eager = limits.spare(demand, DVec3::X, self.share).max(1.0);
        // Running wide at full lock, only slowing down tightens the turn.
        let (side, heading_for) =
            (demand.push.y.signum(), offset + FORESIGHT * motion.velocity.dot(here.right()));
        let ploughing = ramp(self.stick * side, 0.9, 1.0)
            * ramp(-heading_for * side, PLOUGHING[0], PLOUGHING[1])
            * ramp(speed, REJOINING / 2.0, REJOINING);
        let wanted = ((target - motion.speed) / RESPONSE).min(eager);
        let wanted = wanted + ploughing * (wanted.min(-TIGHTENING) - wanted);
        // It must not give up braking in order to steer back to its line, or it would run wider still.
        let cornering =
            if wanted < 0.0 && on_line.push.y.abs() < demand.push.y.abs() { on_line } else { demand };
        demand.push.x += pedals::possible(limits, cornering, wanted);
        let [throttle, brake] = self.pedals.press(limits, &motion, dials, demand, seconds);
        let [throttle, brake] = if target < 0.3 && speed < 1.0 { [0.0, 0.5] } else { [throttle, brake] };
        // Only what the engine really gives takes load off the front wheels.
        let pull = present_force(&limits.car, dials.engine_rpm.into(), speed)[1] - limits.resistance(speed);
        demand.push.x = demand.push.x.min(pull / limits.mass);
        let steer = steering::stick(limits, &motion, curvature, demand);
        self.stick = steer;
        CarControls { throttle: throttle as f32, brake: brake as f32, ..Default::default() }
            .with_fine_steering(steer as f32)
    }

    /// Follows the car along the line, and finds it afresh if it has been put somewhere else.
    fn locate(&mut self, motion: &Motion) -> f64 {
        let (line, place) = (&self.line, motion.position);
        let near = self.along.map(|along| line.locate_between(place, along - 8.0, along + 12.0));
        let along = near.filter(|&along| line.point(along).distance(place) < 20.0).unwrap_or_else(|| {
            let (found, last) = (line.locate(place, None), self.along.unwrap_or(0.0));
            let along = found + ((last - found) / line.length()).round() * line.length();
            self.traffic.join(line, along, motion);
            along
        });
        *self.along.insert(along)
    }
}

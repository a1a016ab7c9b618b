//! From where a bot should go to its controls.

use fastrand::Rng;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::parts::BoostControls;
use fullcircle::sim::{Input, Setting};

use super::situation::Situation;
use super::tactics::{Aim, angle};
use crate::ball::arena::BOOST;
use crate::pilot::wander::Wander;

/// A car that has been trying to move for this many seconds is stuck.
const PATIENCE: f32 = 0.8;
/// Metres a second: below the first it is not moving, and it boosts only to go faster than the second.
const STILL: f32 = 1.0;
const BOOST_FOR: f32 = 18.0;
/// Seconds from one jump to the next.
const JUMP_REST: f32 = 1.2;

#[derive(Clone)]
pub struct Brain {
    random: Rng,
    wander: [Wander; 2],
    stuck_s: f32,
    /// Seconds left of backing away, and until it may jump.
    backing_s: f32,
    rest_s: f32,
}

impl Brain {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let wander = [(); 2].map(|()| Wander::new(random.fork()));
        Self { random, wander, stuck_s: 0.0, backing_s: 0.0, rest_s: 0.0 }
    }

    /// Call once for each tick.
    pub fn input(&mut self, situation: &Situation, setting: &Setting) -> Input {
        let Some(kind) = setting.kind(situation.kind) else { return Input::default() };
        let (mut controls, boost) = self.controls(situation, &situation.aim(), setting.tick_seconds() as f32);
        let [steer, throttle] = self.wander.each_mut().map(|wander| wander.after(setting.tick_seconds()));
        controls.steer = (controls.steer + steer).clamp(-1.0, 1.0);
        controls.throttle = (controls.throttle * (1.0 + throttle)).clamp(0.0, 1.0);
        controls.jump &= kind.control(0, "jump").is_some();
        kind.with_part(controls, BOOST, BoostControls { boost, ..Default::default() })
            .unwrap_or(controls.into())
    }

    /// And whether to boost.
    fn controls(&mut self, situation: &Situation, aim: &Aim, seconds: f32) -> (CarControls, bool) {
        let own = &situation.own;
        let (speed, off) = (own.velocity.dot(own.forward), angle(own.forward, aim.heading));
        let steer = (3.0 * off - 0.25 * situation.turning).clamp(-1.0, 1.0);
        let is_trying = aim.speed > STILL && !situation.is_held && self.backing_s <= 0.0;
        self.stuck_s = if is_trying && own.velocity.length() < STILL { self.stuck_s + seconds } else { 0.0 };
        (self.backing_s, self.rest_s) = (self.backing_s - seconds, self.rest_s - seconds);
        let is_stuck = self.stuck_s > PATIENCE;
        if aim.speed < 0.0 && self.backing_s < -PATIENCE {
            self.backing_s = 1.3;
        } else if is_stuck {
            // Two that are pushing each other must not do the same again.
            self.backing_s = 0.6 + 0.8 * self.random.f32();
        }
        // Now and then, as it may be lying on something with its wheels in the air.
        let jump = (aim.jumps || is_stuck && self.random.u8(..4) == 0) && self.rest_s <= 0.0;
        if jump {
            self.rest_s = JUMP_REST;
        }
        if self.backing_s > 0.0 && !situation.is_held {
            let (throttle, brake) = if speed > STILL { (0.0, 1.0) } else { (1.0, 0.0) };
            let controls =
                CarControls { steer: -steer, throttle, brake, reverse: true, jump, ..Default::default() };
            return (controls, false);
        }
        // The further it has to turn, the slower and so the tighter it goes.
        let wanted = aim.speed.min(6.0 + 4.0 / (off * off).max(0.01));
        let (throttle, brake) = match () {
            () if speed < -STILL || wanted < STILL => (0.0, 1.0),
            () => ((0.5 * (wanted - speed)).clamp(0.0, 1.0), (0.3 * (speed - wanted - 1.0)).clamp(0.0, 1.0)),
        };
        let boost = wanted > BOOST_FOR.max(speed + 2.0) && off.abs() < 0.25 && !situation.is_held;
        (CarControls { steer, throttle, brake, jump, ..Default::default() }, boost)
    }
}

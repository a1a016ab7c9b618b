//! What a player does in the last moment before a crash.

use std::time::Duration;

use fullcircle::sim::Input;
use fullcircle::sim::car::CarControls;

use crate::{Bot, Driver, Screen};

/// Drives as a bot until a tick, and then brakes fully or swerves. Either way it ends on the brakes.
pub(crate) struct Flinch {
    pub bot: Bot,
    pub from_tick: u64,
    /// Full left or right, or 0 to brake.
    pub swerve: f32,
    pub brake_from_tick: u64,
}

impl Driver for Flinch {
    fn look(&mut self, client: &mut dyn Screen, now: Duration) {
        self.bot.look(client, now);
    }

    fn input(&mut self, tick: u64) -> Input {
        let calm = self.bot.input(tick);
        match tick {
            _ if tick < self.from_tick => calm,
            _ if self.swerve != 0.0 && tick < self.brake_from_tick => {
                CarControls { steer: self.swerve, ..calm.into() }.into()
            }
            _ => CarControls { brake: 1.0, throttle: 0.0, reverse: false, ..calm.into() }.into(),
        }
    }
}

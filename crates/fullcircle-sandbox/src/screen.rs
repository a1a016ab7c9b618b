//! All that a driver or a meter may know of a client, whichever netcode it runs.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use fullcircle::sim::level::Level;
use fullcircle::sim::{Entity, Setting};
use fullcircle::{Client, Refusal, Request, RequestId, Seat, View};

/// A player's side of the game, as a [`Driver`](crate::Driver) sees it. A [`Client`] is one.
///
/// It is a trait so that the lab can put the same drivers in front of other netcode.
pub trait Screen: Any {
    /// The level and definitions, while it is in the game.
    fn setting(&self) -> Option<&Arc<Setting>>;
    /// The static world with every edit so far.
    fn level(&self) -> Option<&Level>;
    /// What it draws.
    fn view(&self) -> &View;
    /// Where it sits.
    fn seat(&self) -> Option<Seat>;
    /// Whether any player sits there, as far as it knows.
    fn is_taken(&self, seat: Seat) -> bool;
    /// The newest tick that it has predicted, if it predicts.
    fn tick(&self) -> Option<u64>;
    /// The ticks by which it draws behind that on purpose.
    fn input_delay_ticks(&self) -> u64 {
        0
    }
    /// The ticks that its last frame predicted for the first time.
    fn fresh_ticks(&self) -> Range<u64>;
    /// What it now holds for its own vehicle at a recent tick.
    fn predicted_own(&self, tick: u64) -> Option<&Entity>;
    /// The entities that it has put back or stepped again in replays so far.
    fn replayed_steps(&self) -> u64;
    /// Asks for a seat or a joint.
    fn request(&mut self, request: Request) -> Result<RequestId, Refusal>;
    /// Leaves.
    fn disconnect(&mut self, reason: &str);
    /// The client itself, if the netcode is ours.
    fn client(&mut self) -> Option<&mut Client> {
        None
    }
}

impl Screen for Client {
    fn setting(&self) -> Option<&Arc<Setting>> {
        self.setting()
    }

    fn level(&self) -> Option<&Level> {
        self.level()
    }

    fn view(&self) -> &View {
        self.view()
    }

    fn seat(&self) -> Option<Seat> {
        self.seat()
    }

    fn is_taken(&self, seat: Seat) -> bool {
        self.seated().any(|(_, taken)| taken == seat)
    }

    fn tick(&self) -> Option<u64> {
        self.tick()
    }

    fn input_delay_ticks(&self) -> u64 {
        self.input_delay_ticks()
    }

    fn fresh_ticks(&self) -> Range<u64> {
        self.fresh_ticks()
    }

    fn predicted_own(&self, tick: u64) -> Option<&Entity> {
        self.predicted_own(tick)
    }

    fn replayed_steps(&self) -> u64 {
        self.stats().replayed_steps
    }

    fn request(&mut self, request: Request) -> Result<RequestId, Refusal> {
        self.request(request)
    }

    fn disconnect(&mut self, reason: &str) {
        self.disconnect(reason);
    }

    fn client(&mut self) -> Option<&mut Client> {
        Some(self)
    }
}

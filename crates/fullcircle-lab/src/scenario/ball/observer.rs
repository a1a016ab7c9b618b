//! What one player's client made of the ball, frame by frame.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use fullcircle::Tier;
use fullcircle::sim::{EntityId, Input, State};
use fullcircle_sandbox::ball::BallBot;

use crate::{Driver, Screen};

pub(super) type Log = Rc<RefCell<Observed>>;

#[derive(Default)]
pub(super) struct Observed {
    /// The frames that showed the player's own car, and those of them in which the ball was predicted.
    pub frames: u64,
    pub predicted_frames: u64,
    /// For ticks that the server has yet to step: the ball as first predicted, and the player's input.
    pub balls: BTreeMap<u64, State>,
    pub inputs: BTreeMap<u64, Input>,
}

/// Looks over a bot's shoulder. It sees each frame's result as the next begins, before any packet can change it.
pub(super) struct Observer {
    pub bot: BallBot,
    pub ball: EntityId,
    pub log: Log,
}

impl Driver for Observer {
    fn look(&mut self, screen: &mut dyn Screen, now: Duration) {
        if let Some(client) = screen.client().filter(|client| client.view().own().is_some()) {
            let mut log = self.log.borrow_mut();
            log.frames += 1;
            log.predicted_frames +=
                u64::from(client.view().get(self.ball).is_some_and(|it| it.tier == Tier::Predicted));
            for tick in client.fresh_ticks() {
                if let Some(ball) = client.predicted(tick).find(|entity| entity.id == self.ball) {
                    log.balls.entry(tick).or_insert_with(|| ball.state.clone());
                }
            }
        }
        self.bot.look(screen, now);
    }

    fn input(&mut self, tick: u64) -> Input {
        *self.log.borrow_mut().inputs.entry(tick).or_insert(self.bot.input(tick))
    }
}

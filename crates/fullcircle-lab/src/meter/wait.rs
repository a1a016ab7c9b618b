//! The input delay of a client that predicts nothing, and so has to wait to be shown what an input did.

use std::collections::VecDeque;

use fullcircle::sim::Input;

use crate::Screen;
use crate::baseline::BaselineClient;

const KEPT: usize = 512;

/// Times are ticks on the client's own clock, except where they are said to be the server's.
#[derive(Default)]
pub(super) struct Wait {
    /// Each change of input, and when it was given.
    given: VecDeque<(u64, Input)>,
    last_used: Input,
    /// The server's tick in which it first used one, and when that was given.
    used: VecDeque<(u64, u64)>,
    waits: Vec<u64>,
}

impl Wait {
    pub fn observe(&mut self, client: &BaselineClient, inputs: &[(u64, Input)], is_measured: bool) {
        let (Some(setting), Some(own), Some(seat)) = (client.setting(), client.view().own(), client.seat())
        else {
            return;
        };
        let Some((kind, &(present, _))) = setting.kind(own.kind).zip(inputs.last()) else { return };
        for &(tick, input) in inputs {
            let input = kind.schema().relevant(seat.index, input);
            if self.given.back().is_none_or(|last| last.1 != input) {
                self.given.push_back((tick, input));
            }
        }
        self.given.drain(..self.given.len().saturating_sub(KEPT));
        // A picture shows a little of a tick as soon as it is past the one before, if news of that tick has come.
        let is_shown = |tick: u64| own.tick > tick as f64 - 1.0 && client.newest_news >= tick;
        while let Some((_, given_at)) = self.used.pop_front_if(|used| is_shown(used.0)) {
            self.waits.extend(is_measured.then(|| present.saturating_sub(given_at)));
        }
    }

    /// The server has stepped a tick with this input.
    pub fn stepped(&mut self, tick: u64, input: Input) {
        if std::mem::replace(&mut self.last_used, input) != input {
            self.used.extend(self.given.iter().rfind(|given| given.1 == input).map(|given| (tick, given.0)));
        }
    }

    /// The median, since an input that repeats an earlier one can be taken for it.
    pub fn ticks(&self) -> Option<u64> {
        let mut waits = self.waits.clone();
        waits.sort_unstable();
        waits.get(waits.len() / 2).copied()
    }
}

//! The inputs that the player has given, by tick.

use std::collections::VecDeque;

use fullcircle_sim::Input;

/// One entry for each tick in a row. A tick that was already too late when it came up has no input.
#[derive(Default)]
pub(super) struct OwnInputs {
    first: u64,
    inputs: VecDeque<Option<Input>>,
}

impl OwnInputs {
    pub fn newest(&self) -> Option<u64> {
        self.inputs.len().checked_sub(1).map(|last| self.first + last as u64)
    }

    pub fn get(&self, tick: u64) -> Option<Input> {
        *self.inputs.get(usize::try_from(tick.checked_sub(self.first)?).ok()?)?
    }

    /// Fills every tick up to `newest`, and keeps the last `kept` ticks.
    pub fn extend_to(&mut self, newest: u64, kept: u64, mut input_for: impl FnMut(u64) -> Option<Input>) {
        let oldest = newest.saturating_sub(kept);
        if self.newest().is_none_or(|last| last < oldest) {
            self.inputs.clear();
            self.first = oldest;
        }
        self.inputs.extend((self.first + self.inputs.len() as u64..=newest).map(&mut input_for));
        self.inputs.drain(..oldest.saturating_sub(self.first) as usize);
        self.first = self.first.max(oldest);
    }
}

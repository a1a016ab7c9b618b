//! Other players' inputs, as the server has passed them on.

use std::collections::BTreeMap;

use fullcircle_sim::{EntityId, Input, Seat};

use super::guess::Guesses;

/// The most inputs kept, whatever a server sends.
const MOST: usize = 1 << 15;

/// A tick with no input keeps the one before, unless there is a better guess.
#[derive(Default)]
pub(super) struct RemoteInputs {
    inputs: BTreeMap<(u64, Seat), Input>,
    /// The earliest tick that has had a new input since it was last taken.
    earliest_change: Option<u64>,
    /// For each seat, the newest tick that it has an input for.
    pub known_through: BTreeMap<Seat, u64>,
    pub guesses: Guesses,
}

impl RemoteInputs {
    /// `inputs` run backwards from `newest`.
    pub fn add(&mut self, seat: Seat, newest: u64, inputs: &[Input]) {
        for (tick, &input) in (0..=newest).rev().zip(inputs) {
            if self.inputs.len() < MOST && self.inputs.insert((tick, seat), input) != Some(input) {
                self.earliest_change = Some(self.earliest_change.map_or(tick, |earliest| earliest.min(tick)));
            }
        }
        if self.inputs.len() < MOST {
            let known = self.known_through.entry(seat).or_default();
            *known = newest.max(*known);
        }
    }

    pub fn get(&self, seat: Seat, tick: u64) -> Option<Input> {
        self.inputs.get(&(tick, seat)).copied()
    }

    pub fn take_changed(&mut self) -> Option<u64> {
        self.earliest_change.take().into_iter().chain(self.guesses.advance()).min()
    }

    pub fn forget_before(&mut self, tick: u64) {
        self.inputs = self.inputs.split_off(&(tick, Seat::driver(EntityId(0))));
        self.known_through.retain(|_, newest| *newest >= tick);
        self.guesses.forget_before(tick);
    }
}

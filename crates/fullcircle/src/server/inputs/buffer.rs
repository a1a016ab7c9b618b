//! One driver's inputs, from their arrival to their tick.

use std::time::Duration;

use fullcircle_sim::Input;

use crate::correction::ClientChecksum;

/// Inputs further ahead than this many ticks are dropped, so memory is fixed whatever a client sends.
const WINDOW: u64 = 512;

#[derive(Clone, Copy)]
struct Slot {
    tick: u64,
    input: Input,
    checksum: Option<ClientChecksum>,
    /// When its first copy came, in milliseconds that wrap.
    arrived_ms: u16,
}

pub struct InputBuffer {
    slots: Vec<Option<Slot>>,
    /// The newest input for a tick that has been stepped, whether or not it came in time.
    latest: Option<(u64, Input)>,
}

impl InputBuffer {
    pub fn new() -> Self {
        Self { slots: vec![None; WINDOW as usize], latest: None }
    }

    fn slot(&self, tick: u64) -> Option<&Slot> {
        self.slots[(tick % WINDOW) as usize].as_ref().filter(|slot| slot.tick == tick)
    }

    /// `inputs` run backwards from `newest`. The first copy of a tick's input stands.
    pub fn insert(
        &mut self,
        (stepped, arrived): (u64, Duration),
        newest: u64,
        inputs: &[Input],
        checksum: Option<ClientChecksum>,
    ) {
        let arrived_ms = arrived.as_millis() as u16;
        for (tick, &input) in (0..=newest).rev().zip(inputs) {
            if tick <= stepped {
                if self.latest.is_none_or(|(latest, _)| tick > latest) {
                    self.latest = Some((tick, input));
                }
            } else if tick - stepped < WINDOW {
                let checksum = checksum.filter(|_| tick == newest);
                let held = self.slot(tick).map(|slot| Slot { checksum: slot.checksum.or(checksum), ..*slot });
                self.slots[(tick % WINDOW) as usize] =
                    held.or(Some(Slot { tick, input, checksum, arrived_ms }));
            }
        }
    }

    pub fn input(&self, tick: u64) -> Option<Input> {
        self.slot(tick).map(|slot| slot.input)
    }

    /// The milliseconds by which the input for a tick came before that was `due`.
    pub fn margin_ms(&self, tick: u64, due: Duration) -> Option<i16> {
        self.slot(tick).map(|slot| (due.as_millis() as u16).wrapping_sub(slot.arrived_ms) as i16)
    }

    pub fn checksum(&self, tick: u64) -> Option<ClientChecksum> {
        self.slot(tick)?.checksum
    }

    /// The input for `tick`, or else the last one if it is at most `patience` ticks old.
    pub fn take(&mut self, tick: u64, patience: u64) -> Option<Input> {
        self.latest = self.input(tick).map(|input| (tick, input)).or(self.latest);
        self.latest.filter(|&(latest, _)| tick - latest <= patience).map(|(_, input)| input)
    }

    /// How many ticks in a row after `stepped` have their inputs.
    pub fn ahead(&self, stepped: u64) -> u64 {
        (stepped + 1..).take_while(|&tick| self.slot(tick).is_some()).count() as u64
    }
}

//! One driver's inputs, from their arrival to their tick.

use fullcircle_sim::Input;

/// Inputs further ahead than this many ticks are dropped, so memory is fixed whatever a client sends.
const WINDOW: u64 = 512;

/// Each input is passed on to neighbours in this many ticks in a row, in runs of up to `LONGEST_RELAY`.
const RELAY_COPIES: usize = 3;
const LONGEST_RELAY: usize = 16;

/// What a client predicted for a tick.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub hash: u32,
    /// The newest snapshot that it had acknowledged by then.
    pub informed_by: Option<u64>,
}

#[derive(Clone, Copy)]
struct Slot {
    tick: u64,
    input: Input,
    claim: Option<Claim>,
}

pub(super) struct Inbox {
    slots: Vec<Option<Slot>>,
    /// The newest input for a tick that has been stepped, whether or not it came in time.
    latest: Option<(u64, Input)>,
    /// The newest tick that had its input, as of each of the last few ticks.
    known_through: [u64; RELAY_COPIES + 1],
}

impl Inbox {
    pub fn new() -> Self {
        Self { slots: vec![None; WINDOW as usize], latest: None, known_through: [0; RELAY_COPIES + 1] }
    }

    fn slot(&self, tick: u64) -> Option<&Slot> {
        self.slots[(tick % WINDOW) as usize].as_ref().filter(|slot| slot.tick == tick)
    }

    /// `inputs` run backwards from `newest`. The first word for a tick stands.
    pub fn insert(&mut self, stepped: u64, newest: u64, inputs: &[Input], claim: Option<Claim>) {
        for (tick, &input) in (0..=newest).rev().zip(inputs) {
            if tick <= stepped {
                if self.latest.is_none_or(|(latest, _)| tick > latest) {
                    self.latest = Some((tick, input));
                }
            } else if tick - stepped < WINDOW {
                let claim = claim.filter(|_| tick == newest);
                let held = self.slot(tick).map(|slot| Slot { claim: slot.claim.or(claim), ..*slot });
                self.slots[(tick % WINDOW) as usize] = held.or(Some(Slot { tick, input, claim }));
            }
        }
    }

    pub fn input(&self, tick: u64) -> Option<Input> {
        self.slot(tick).map(|slot| slot.input)
    }

    pub fn claim(&self, tick: u64) -> Option<Claim> {
        self.slot(tick)?.claim
    }

    /// The input for `tick`, or else the last one if it is at most `patience` ticks old.
    pub fn take(&mut self, tick: u64, patience: u64) -> Option<Input> {
        self.latest = self.input(tick).map(|input| (tick, input)).or(self.latest);
        self.latest.filter(|&(latest, _)| tick - latest <= patience).map(|(_, input)| input)
    }

    /// Call once a tick. The inputs that have lately become known, backwards from so many ticks ahead.
    pub fn relay(&mut self, stepped: u64) -> Option<(u64, Vec<Input>)> {
        // Further ahead than this, a neighbour has no use for them yet.
        let ahead = self.ahead(stepped).min(2 * LONGEST_RELAY as u64);
        self.known_through.rotate_left(1);
        self.known_through[RELAY_COPIES] = stepped + ahead;
        let ticks = (self.known_through[0] + 1..=stepped + ahead).rev().take(LONGEST_RELAY);
        Some((ahead, ticks.map_while(|tick| self.input(tick)).collect::<Vec<_>>()))
            .filter(|(_, inputs)| !inputs.is_empty())
    }

    /// How many ticks in a row after `stepped` have their inputs.
    pub fn ahead(&self, stepped: u64) -> u64 {
        (stepped + 1..).take_while(|&tick| self.slot(tick).is_some()).count() as u64
    }
}

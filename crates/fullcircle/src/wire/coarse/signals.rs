//! The watched fields besides the pose.
//!
//! A quantity that has left its initial value, such as an engine's speed, is likely to go on changing, so each of those
//! *active* signals has its miss written. Of the rest, only those that differ from their guess take any bits.

use fullcircle_sim::{Schema, State};

use super::pose::POSE_FIELDS;
use super::{Baseline, Quantisation, narrow};
use crate::wire::bits::{Reader, Writer, unzigzag, zigzag};
use crate::wire::{Decoded, Malformed};

/// By level: more bits to leave out of any signal that already does without some. Counts, flags and ids do
/// without none.
const EXTRA_SHIFTS: [u32; 4] = [0, 0, 2, 4];

struct Signal {
    at: usize,
    /// By level, or `None` if that level does without it.
    shifts: [Option<u32>; 4],
    range: [i64; 2],
    initial: i64,
    /// The same field of the part before, such as the next wheel's spin. It is guessed to change alike.
    like: Option<usize>,
    /// Past the finest level it is not sent, and reads as that field does.
    is_paired: bool,
    /// It is never active, since its guess is mostly right: a count, a flag or a joint's anchor.
    is_steady: bool,
}

impl Signal {
    /// `base` is its baseline, in steps of `shift`.
    #[inline]
    fn is_active(&self, shift: u32, base: i64) -> bool {
        !self.is_steady && base != narrow(self.initial, shift)
    }

    #[inline]
    fn widen(&self, steps: i64, shift: u32) -> i64 {
        steps.saturating_mul(1 << shift).clamp(self.range[0], self.range[1])
    }

    /// What a reader has of it, after a state was written at a level.
    #[inline]
    fn as_read(&self, all: &[Signal], values: &[i64], quantisation: Quantisation) -> i64 {
        let sent = self
            .like
            .filter(|_| self.is_paired && quantisation != Quantisation::FINEST)
            .map_or(self, |like| &all[like]);
        let shift = sent.shifts[usize::from(quantisation.0 & 3)];
        shift.map_or(self.initial, |shift| sent.widen(narrow(values[sent.at], shift), shift))
    }
}

/// Whether the nearest watchers could tell two states apart by anything but the pose.
pub fn signals_differ(schema: &Schema, a: &State, b: &State) -> bool {
    let mut fields = schema.fields().iter().zip(a.values().iter().zip(b.values())).skip(POSE_FIELDS);
    fields.any(|(field, (&a, &b))| {
        field.watched_shift().is_some_and(|shift| narrow(a, shift.into()) != narrow(b, shift.into()))
    })
}

pub(super) struct Signals(Vec<Signal>);

impl Signals {
    pub fn new(schema: &Schema) -> Self {
        let (fields, mut signals) = (schema.fields(), Vec::<Signal>::new());
        for (at, field) in fields.iter().enumerate().skip(POSE_FIELDS) {
            let Some(shift) = field.watched_shift().map(u32::from) else { continue };
            let is_like = |other: &Signal| field.follows(&fields[other.at]) && shift > 0;
            let like = signals.iter().rposition(is_like);
            let is_paired = like.is_some_and(|like| field.is_paired() && !signals[like].is_paired);
            let coarser = |extra: u32| (!is_paired).then_some(if shift > 0 { shift + extra } else { 0 });
            let mut shifts = EXTRA_SHIFTS.map(coarser);
            shifts[0] = Some(shift);
            // One that is not sent tells nothing, so the next axle goes by the last one's first wheel.
            let like =
                like.map(|like| signals[like].like.filter(|_| signals[like].is_paired).unwrap_or(like));
            let (range, initial) =
                ([*field.range().start(), *field.range().end()], schema.initial().values()[at]);
            let is_steady = shift == 0 || field.name().starts_with("joint_");
            signals.push(Signal { at, shifts, range, initial, like, is_paired, is_steady });
        }
        Self(signals)
    }

    /// Each that this level carries, by its place: its shift, and its baseline in steps of that.
    #[inline]
    fn sent(
        &self,
        quantisation: Quantisation,
        baseline: Option<Baseline>,
    ) -> impl Iterator<Item = (&Signal, u32, i64)> {
        self.0.iter().filter_map(move |signal| {
            let shift = signal.shifts[usize::from(quantisation.0 & 3)]?;
            Some((signal, shift, narrow(self.base(signal, baseline), shift)))
        })
    }

    #[inline]
    fn base(&self, signal: &Signal, baseline: Option<Baseline>) -> i64 {
        match baseline {
            None => signal.initial,
            Some(Baseline { state, quantisation: None, .. }) => state.values()[signal.at],
            Some(Baseline { state, quantisation: Some(quantisation), .. }) => {
                signal.as_read(&self.0, state.values(), quantisation)
            }
        }
    }

    /// How its like part has changed. `now` gives that part's value as the reader has it.
    #[inline]
    fn trend(
        &self,
        signal: &Signal,
        shift: u32,
        baseline: Option<Baseline>,
        now: impl Fn(&Signal) -> i64,
    ) -> i64 {
        let like = signal.like.map(|like| &self.0[like]);
        like.map_or(0, |like| narrow(now(like), shift) - narrow(self.base(like, baseline), shift))
    }

    pub fn write(
        &self,
        out: &mut Writer,
        quantisation: Quantisation,
        state: &State,
        baseline: Option<Baseline>,
    ) {
        let (values, mut others, mut skipped) = (state.values(), Writer::default(), 0);
        for (signal, shift, base) in self.sent(quantisation, baseline) {
            let trend =
                self.trend(signal, shift, baseline, |like| like.as_read(&self.0, values, quantisation));
            let miss = narrow(values[signal.at], shift) - base - trend;
            if signal.is_active(shift, base) {
                out.near_zero(miss);
                continue;
            }
            skipped += 1;
            if miss != 0 {
                others.number(std::mem::take(&mut skipped), 0);
                others.number(zigzag(miss) - 1, 1);
            }
        }
        out.append(&others);
        out.number(0, 0);
    }

    pub fn read(
        &self,
        from: &mut Reader,
        quantisation: Quantisation,
        baseline: Option<Baseline>,
        values: &mut [i64],
    ) -> Decoded<()> {
        // Each holds its miss until its turn comes, since its guess may rest on one that is not active.
        for (signal, shift, base) in self.sent(quantisation, baseline) {
            values[signal.at] = if signal.is_active(shift, base) { from.near_zero()? } else { 0 };
        }
        let mut until_next = from.number(0)?;
        for (signal, shift, base) in self.sent(quantisation, baseline) {
            let mut miss = 0;
            if signal.is_active(shift, base) {
                miss = values[signal.at];
            } else if until_next == 1 {
                miss = unzigzag(from.number(1)?.checked_add(1).ok_or(Malformed)?);
                until_next = from.number(0)?;
            } else {
                until_next = until_next.saturating_sub(1);
            }
            let guess = base + self.trend(signal, shift, baseline, |like| values[like.at]);
            values[signal.at] = signal.widen(guess.saturating_add(miss), shift);
        }
        for signal in self.0.iter().filter(|signal| signal.is_paired && quantisation != Quantisation::FINEST)
        {
            values[signal.at] = signal.like.map_or(signal.initial, |like| values[self.0[like].at]);
        }
        if until_next == 0 { Ok(()) } else { Err(Malformed) }
    }

    pub fn copy(&self, from: &State, values: &mut [i64]) {
        self.0.iter().for_each(|signal| values[signal.at] = from.values()[signal.at]);
    }
}

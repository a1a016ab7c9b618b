//! What a watcher gets of a state: its pose and its signals, coarsely, against an earlier one that it has.
//!
//! Both sides must guess alike from that baseline, so all of this is in whole numbers.

mod pose;
mod rounding;
mod signals;

use fullcircle_sim::{KindId, Schema, Setting, State};

use super::bits::{Reader, Writer};
use super::{Decoded, Malformed};
use pose::{POSE_FIELDS, Pose};
use signals::Signals;
pub use signals::signals_differ;

/// A quantisation level, from 0 for the finest to 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quantisation(pub u8);

impl Quantisation {
    /// Each field's own `watched` grid.
    pub const FINEST: Self = Self(0);
}

/// A state that the reader has, with how many ticks old it is.
#[derive(Clone, Copy)]
pub struct Baseline<'a> {
    pub age: u64,
    pub state: &'a State,
    /// The level at which the reader got it, unless `state` is already as the reader has it.
    pub quantisation: Option<Quantisation>,
}

/// How the states of each kind of a setting are coded.
pub struct Codec {
    tick_rate: u32,
    /// With whether its velocity tends to turn with it.
    kinds: Vec<(Signals, bool)>,
}

impl Codec {
    pub fn new(setting: &Setting) -> Self {
        let kinds = setting.kinds().iter().map(|kind| (Signals::new(kind.schema()), kind.is_driven()));
        Self { tick_rate: setting.tick_rate(), kinds: kinds.collect() }
    }

    pub fn write(
        &self,
        out: &mut Writer,
        (kind, state): (KindId, &State),
        (quantisation, has_signals): (Quantisation, bool),
        baseline: Option<Baseline>,
    ) {
        Pose::of(state).write(out, quantisation, baseline.map(|baseline| self.guess(kind, baseline)));
        if has_signals {
            self.kinds[usize::from(kind.0)].0.write(out, quantisation, state, baseline);
        }
    }

    /// With `signals`, the update has none of its own, and takes them from that state.
    pub fn read(
        &self,
        from: &mut Reader,
        (kind, schema): (KindId, &Schema),
        quantisation: Quantisation,
        baseline: Option<Baseline>,
        signals: Option<&State>,
    ) -> Decoded<State> {
        let (initial, own) = (schema.initial().values(), &self.kinds[usize::from(kind.0)].0);
        let mut values = initial.to_vec();
        let pose = Pose::read(from, quantisation, baseline.map(|baseline| self.guess(kind, baseline)))?;
        for ((value, field), read) in values.iter_mut().zip(schema.fields()).zip(pose.0) {
            *value = read.clamp(*field.range().start(), *field.range().end());
        }
        match signals {
            Some(state) => own.copy(state, &mut values),
            None => own.read(from, quantisation, baseline, &mut values)?,
        }
        debug_assert_eq!(schema.fields()[POSE_FIELDS - 1].name(), "angular_velocity");
        schema.state(&values).ok_or(Malformed)
    }

    fn guess(&self, kind: KindId, baseline: Baseline) -> pose::Guess {
        let pose = Pose::of(baseline.state);
        pose::Guess {
            pose: baseline.quantisation.map_or(pose, |quantisation| pose.as_read(quantisation)),
            age: baseline.age.min(4 * u64::from(self.tick_rate)) as i64,
            tick_rate: self.tick_rate.into(),
            steers: self.kinds[usize::from(kind.0)].1,
        }
    }
}

#[inline]
fn narrow(value: i64, shift: u32) -> i64 {
    (value + ((1 << shift) >> 1)) >> shift
}

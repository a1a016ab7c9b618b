//! A state as its difference from a baseline, following the schema.

use fullcircle_sim::{Field, Kind, KindId, Schema, Setting, State};

use super::bits::{Reader, Writer, unzigzag, zigzag};
use super::{Decoded, Malformed};

/// How much of a state is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Exact,
    /// The watched fields, on their coarser grids.
    Coarse,
}

impl Detail {
    fn shift(self, field: &Field) -> Option<u32> {
        match self {
            Self::Exact => Some(0),
            Self::Coarse => field.watched_shift().map(u32::from),
        }
    }
}

fn narrow(value: i64, shift: u32) -> i64 {
    (value + ((1 << shift) >> 1)) >> shift
}

fn widen(value: i64, shift: u32, field: &Field) -> i64 {
    (value << shift).clamp(*field.range().start(), *field.range().end())
}

/// The longest difference that a field can have, in bits after zigzag.
fn longest(field: &Field, shift: u32) -> u32 {
    zigzag(((field.range().end() - field.range().start()) >> shift) + 1).ilog2() + 1
}

/// What a reader gets from a state that was written coarsely.
pub fn coarsened(schema: &Schema, state: &State) -> State {
    let fields = schema.fields().iter().zip(state.values()).zip(schema.initial().values());
    let coarse = fields.map(|((field, &value), &initial)| {
        Detail::Coarse.shift(field).map_or(initial, |shift| widen(narrow(value, shift), shift, field))
    });
    schema.state(&coarse.collect::<Vec<_>>()).unwrap_or_else(|| state.clone())
}

/// A field takes one bit if it is unchanged, or else the length of its difference and the difference.
pub fn write(out: &mut Writer, schema: &Schema, detail: Detail, state: &State, baseline: &State) {
    for (field, (&value, &base)) in schema.fields().iter().zip(state.values().iter().zip(baseline.values())) {
        let Some(shift) = detail.shift(field) else { continue };
        let difference = zigzag(narrow(value, shift) - narrow(base, shift));
        if out.flag(difference != 0) {
            out.bits(difference.ilog2().into(), length_bits(field, shift));
            out.bits(difference, difference.ilog2());
        }
    }
}

pub fn read(from: &mut Reader, schema: &Schema, detail: Detail, baseline: &State) -> Decoded<State> {
    let mut values = schema.initial().values().to_vec();
    for ((field, value), &base) in schema.fields().iter().zip(&mut values).zip(baseline.values()) {
        let Some(shift) = detail.shift(field) else { continue };
        let difference = from.optional(|from| {
            let length = from.bits(length_bits(field, shift))? as u32;
            if length >= longest(field, shift) {
                return Err(Malformed);
            }
            Ok(unzigzag(1 << length | from.bits(length)?))
        })?;
        let steps = narrow(base, shift) + difference.unwrap_or(0);
        *value = if detail == Detail::Exact { steps } else { widen(steps, shift, field) };
    }
    schema.state(&values).ok_or(Malformed)
}

fn length_bits(field: &Field, shift: u32) -> u32 {
    longest(field, shift).next_power_of_two().ilog2()
}

/// An older state, moved on to where it is most likely to be now.
pub fn baseline_after(setting: &Setting, state: &State, ticks: u64) -> State {
    state.coasted(ticks.min(setting.tick_rate().into()) as u16, setting.tick_rate())
}

pub fn write_kind(out: &mut Writer, kind: KindId) {
    out.number(kind.0.into(), 2);
}

pub fn read_kind<'a>(from: &mut Reader, setting: &'a Setting) -> Decoded<(KindId, &'a Kind)> {
    let id = KindId(from.count(2, u16::MAX.into())? as u16);
    Ok((id, setting.kind(id).ok_or(Malformed)?))
}

/// For kinds that were checked when their entity was made or read.
pub fn schema_of(setting: &Setting, kind: KindId) -> &Schema {
    setting.kinds()[usize::from(kind.0)].schema()
}

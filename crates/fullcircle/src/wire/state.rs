//! An exact state as its difference from a baseline, following the schema.

use fullcircle_sim::{Field, Kind, KindId, Schema, Setting, State};

use super::bits::{Reader, Writer, unzigzag, zigzag};
use super::{Decoded, Malformed};

/// The longest difference that a field can have, in bits after zigzag.
fn longest(field: &Field) -> u32 {
    zigzag(field.range().end() - field.range().start() + 1).ilog2() + 1
}

/// A field takes one bit if it is unchanged, or else the length of its difference and the difference.
pub fn write(out: &mut Writer, schema: &Schema, state: &State, baseline: &State) {
    for (field, (&value, &base)) in schema.fields().iter().zip(state.values().iter().zip(baseline.values())) {
        let difference = zigzag(value - base);
        if out.flag(difference != 0) {
            out.bits(difference.ilog2().into(), length_bits(field));
            out.bits(difference, difference.ilog2());
        }
    }
}

pub fn read(from: &mut Reader, schema: &Schema, baseline: &State) -> Decoded<State> {
    let mut values = baseline.values().to_vec();
    for (field, value) in schema.fields().iter().zip(&mut values) {
        if from.flag()? {
            let length =
                Some(from.bits(length_bits(field))? as u32).filter(|&length| length < longest(field));
            let length = length.ok_or(Malformed)?;
            *value += unzigzag(1 << length | from.bits(length)?);
        }
    }
    schema.state(&values).ok_or(Malformed)
}

fn length_bits(field: &Field) -> u32 {
    longest(field).next_power_of_two().ilog2()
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

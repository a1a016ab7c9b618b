//! The datagram that a client sends: acknowledgements, inputs and one hash. It holds nothing else.

use fullcircle_sim::Input;

use super::bits::{Reader, Writer};
use super::sequence::{COUNTER_BITS, SHORT_BITS};
use super::{Decoded, Malformed};

/// The most inputs in one run.
pub const MAX_RUN: usize = 64;
/// How many of the server's latest packets each acknowledgement covers.
pub const ACK_BITS: u32 = 17;

/// Counters hold only their low bits once read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InputPacket {
    pub session: u16,
    pub sequence: u64,
    /// The newest of the server's packets that arrived, and a mask as in `Received`.
    pub ack: Option<(u64, u64)>,
    /// The tick of the first of `inputs`.
    pub tick: u64,
    /// Of the client's own entity after that tick.
    pub hash: Option<u32>,
    /// Newest first. A client sends none until it has found its place in time.
    pub inputs: Vec<Input>,
}

impl InputPacket {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.bits(self.session.into(), 16);
        out.bits(self.sequence, SHORT_BITS);
        out.flag(self.ack.is_some());
        if let Some((newest, mask)) = self.ack {
            out.bits(newest, COUNTER_BITS);
            if out.flag(mask.trailing_ones() < ACK_BITS) {
                out.bits(mask >> 1, ACK_BITS - 1);
            }
        }
        if out.flag(!self.inputs.is_empty()) {
            out.bits(self.tick, COUNTER_BITS);
            out.flag(self.hash.is_some());
            self.hash.inspect(|&hash| out.bits(hash.into(), 32));
            write_run(&mut out, &self.inputs);
        }
        out.finish()
    }

    pub fn decode(bytes: &[u8]) -> Decoded<Self> {
        let mut from = Reader::new(bytes);
        let mut packet =
            Self { session: from.bits(16)? as u16, sequence: from.bits(SHORT_BITS)?, ..Self::default() };
        packet.ack = from.optional(|from| {
            let newest = from.bits(COUNTER_BITS)?;
            let older = from.optional(|from| from.bits(ACK_BITS - 1))?;
            Ok((newest, older.map_or((1 << ACK_BITS) - 1, |older| older << 1 | 1)))
        })?;
        if from.flag()? {
            packet.tick = from.bits(COUNTER_BITS)?;
            packet.hash = from.optional(|from| Ok(from.bits(32)? as u32))?;
            packet.inputs = read_run(&mut from)?;
        }
        from.finish().map(|()| packet)
    }
}

/// One or more inputs for ticks in a row, axis by axis. Each axis costs little more than it changes.
pub fn write_run(out: &mut Writer, inputs: &[Input]) {
    out.number(inputs.len() as u64 - 1, 2);
    for axis in 0..Input::AXES {
        if !out.flag(inputs.iter().any(|input| input.axes[axis] != 0)) {
            continue;
        }
        out.bits(inputs[0].axes[axis].into(), 8);
        let steps =
            || inputs.windows(2).map(|pair| pair[1].axes[axis].wrapping_sub(pair[0].axes[axis]) as i8);
        if out.flag(steps().any(|step| step != 0)) {
            let mean =
                steps().map(|step| 2 * u32::from(step.unsigned_abs())).sum::<u32>() / steps().len() as u32;
            let low = mean.max(1).ilog2().clamp(1, 4);
            out.bits((low - 1).into(), 2);
            steps().for_each(|step| out.signed(step.into(), low));
        }
    }
    if out.flag(inputs.iter().any(|input| input.buttons != 0)) {
        inputs.iter().fold(0, |last, input| {
            out.number((input.buttons ^ last).into(), 0);
            input.buttons
        });
    }
}

pub fn read_run(from: &mut Reader) -> Decoded<Vec<Input>> {
    let mut inputs = vec![Input::default(); from.count(2, MAX_RUN - 1)? + 1];
    for axis in 0..Input::AXES {
        let Some(mut value) = from.optional(|from| Ok(from.bits(8)? as u8))? else { continue };
        let low = from.optional(|from| Ok(from.bits(2)? as u32 + 1))?;
        for (index, input) in inputs.iter_mut().enumerate() {
            if let Some(low) = low.filter(|_| index > 0) {
                value = value.wrapping_add_signed(from.signed(low)?.try_into().map_err(|_| Malformed)?);
            }
            input.axes[axis] = value;
        }
    }
    if from.flag()? {
        let mut buttons = 0;
        for input in &mut inputs {
            buttons ^= from.count(0, u16::MAX.into())? as u16;
            input.buttons = buttons;
        }
    }
    Ok(inputs)
}

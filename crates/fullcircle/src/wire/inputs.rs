//! The datagram that a client sends: acknowledgements, inputs, one hash and perhaps a call for repair.
//! It holds nothing else.

use fullcircle_sim::Input;

use super::Decoded;
use super::bits::{Reader, Writer, unzigzag, zigzag};
use super::sequence::{COUNTER_BITS, SHORT_BITS};

/// The most inputs in one run.
pub const MAX_RUN: usize = 64;
/// How many of the server's latest packets each acknowledgement covers.
pub const ACK_BITS: u32 = 17;

/// In the place of the size of an axis's steps, this says that it does not move.
pub(super) const STEADY: u32 = 7;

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
    /// The tick of a check that failed, for as long as the client wants exact state.
    pub repair: Option<u64>,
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
        out.flag(self.repair.is_some());
        self.repair.inspect(|&tick| out.bits(tick, COUNTER_BITS));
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
        packet.repair = from.optional(|from| from.bits(COUNTER_BITS))?;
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
    out.number(inputs.len() as u64 - 1, 3);
    let used = inputs.iter().fold(0, |used, input| used | u64::from_le_bytes(input.axes)).to_le_bytes();
    let count = used.iter().rposition(|&axis| axis != 0).map_or(0, |last| last + 1);
    out.number(count as u64, 2);
    for (axis, &bits) in used.iter().enumerate().take(count) {
        if axis + 1 < count && !out.flag(bits != 0) {
            continue;
        }
        out.bits(inputs[0].axes[axis].into(), 8);
        let total: u32 = steps(inputs, axis).map(u32::from).sum();
        let low = if total == 0 {
            STEADY
        } else {
            (total / (inputs.len() as u32 - 1)).max(1).ilog2().min(STEADY - 1)
        };
        out.bits(low.into(), 3);
        steps(inputs, axis).filter(|_| low != STEADY).for_each(|step| out.small(step, low));
    }
    if out.flag(inputs.iter().any(|input| input.buttons != 0)) {
        write_buttons(out, inputs);
    }
}

pub fn read_run(from: &mut Reader) -> Decoded<Vec<Input>> {
    let mut inputs = vec![Input::default(); from.count(3, MAX_RUN - 1)? + 1];
    let count = from.count(2, Input::AXES)?;
    for axis in 0..count {
        if axis + 1 < count && !from.flag()? {
            continue;
        }
        let start = (from.bits(8)? as u8, from.bits(3)? as u32);
        read_axis(from, &mut inputs, axis, start)?;
    }
    if from.flag()? {
        read_buttons(from, &mut inputs)?;
    }
    Ok(inputs)
}

/// How an axis changes from each input to the next, as codes that are small for small changes.
pub(super) fn steps(inputs: &[Input], axis: usize) -> impl Iterator<Item = u8> {
    inputs
        .windows(2)
        .map(move |pair| zigzag((pair[1].axes[axis].wrapping_sub(pair[0].axes[axis]) as i8).into()) as u8)
}

/// Reads the steps that follow an axis's first value, given their size.
pub(super) fn read_axis(
    from: &mut Reader,
    inputs: &mut [Input],
    axis: usize,
    (mut value, low): (u8, u32),
) -> Decoded<()> {
    for (index, input) in inputs.iter_mut().enumerate() {
        if index > 0 && low != STEADY {
            value = value.wrapping_add_signed(unzigzag(from.small(low)?.into()) as i8);
        }
        input.axes[axis] = value;
    }
    Ok(())
}

pub(super) fn write_buttons(out: &mut Writer, inputs: &[Input]) {
    inputs.iter().fold(0, |last, input| {
        out.number((input.buttons ^ last).into(), 0);
        input.buttons
    });
}

pub(super) fn read_buttons(from: &mut Reader, inputs: &mut [Input]) -> Decoded<()> {
    let mut buttons = 0;
    for input in inputs {
        buttons ^= from.count(0, u16::MAX.into())? as u16;
        input.buttons = buttons;
    }
    Ok(())
}

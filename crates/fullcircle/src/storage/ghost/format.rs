//! A ghost as bytes: a block of CBOR that names its kind and fields, and a block of columns. Any change is a new version.

use fullcircle_sim::EntityId;
use serde::{Deserialize, Serialize};

use super::{GHOST_FORMAT_VERSION, Ghost, GhostError, MOST_VALUES};
use crate::storage::blocks::{BlockError, BlockReader, BlockWriter, Limit, Preamble};
use crate::storage::layouts::{from_cbor, to_cbor};
use crate::wire::message::encode;

const PREAMBLE: Preamble = Preamble { magic: b"fc-ghost\r\n", version: GHOST_FORMAT_VERSION };
const HEADER_LIMIT: Limit = Limit { bytes: 1 << 20, problem: "its header does not unpack to 1 MiB or less" };
/// The longest that a value is as a varint.
const VALUE_BYTES: usize = 10;

const UNREADABLE: GhostError = GhostError::Corrupt("it is not what this version of the format holds");
const CUT_SHORT: GhostError = GhostError::Corrupt("it is cut short");

#[derive(Serialize, Deserialize)]
struct Header {
    entity: EntityId,
    start_tick: u64,
    tick_rate: u32,
    kind: String,
    /// The path and the step of each.
    fields: Vec<(String, f64)>,
    frames: usize,
}

impl From<BlockError> for GhostError {
    fn from(error: BlockError) -> Self {
        match error {
            BlockError::OtherSort => Self::NotAGhost,
            BlockError::TooNew(version) => Self::TooNew(version),
            BlockError::Corrupt { problem, .. } => Self::Corrupt(problem),
            BlockError::Read(_) => UNREADABLE,
        }
    }
}

/// Writes second differences, which are small for whatever moves smoothly.
fn write_column(out: &mut Vec<u8>, column: impl Iterator<Item = i64>) {
    let (mut last, mut slope) = (0i64, 0i64);
    for value in column {
        let change = value.wrapping_sub(last);
        out.extend(encode(&change.wrapping_sub(slope)));
        (last, slope) = (value, change);
    }
}

fn read_column<'a>(from: &mut &[u8], column: impl Iterator<Item = &'a mut i64>) -> Result<(), GhostError> {
    let (mut last, mut slope) = (0i64, 0i64);
    for value in column {
        let (bend, rest) = postcard::take_from_bytes::<i64>(from).map_err(|_| UNREADABLE)?;
        slope = slope.wrapping_add(bend);
        last = last.wrapping_add(slope);
        (*value, *from) = (last, rest);
    }
    Ok(())
}

impl Ghost {
    /// The ghost as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { entity, start_tick, tick_rate, .. } = *self;
        let (kind, fields, frames) = (self.kind.clone(), self.layout.clone(), self.ticks.len());
        let mut columns = Vec::new();
        write_column(&mut columns, self.ticks.iter().map(|&tick| tick.into()));
        for field in 0..fields.len() {
            write_column(&mut columns, self.values.iter().copied().skip(field).step_by(fields.len()));
        }
        let mut blocks = BlockWriter::new(PREAMBLE);
        blocks.add(&to_cbor(&Header { entity, start_tick, tick_rate, kind, fields, frames }));
        blocks.add(&columns);
        blocks.bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one. The bytes need not be trusted.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, GhostError> {
        let mut blocks = BlockReader::open(bytes, PREAMBLE)?;
        let header = blocks.next(HEADER_LIMIT, None)?.ok_or(CUT_SHORT)?;
        let Header { entity, start_tick, tick_rate, kind, fields, frames } =
            from_cbor(&header).ok_or(UNREADABLE)?;
        let count =
            frames.checked_mul(fields.len() + 1).filter(|&count| count <= MOST_VALUES).ok_or(UNREADABLE)?;
        if (frames > 0 && tick_rate == 0) || !fields.iter().all(|&(_, step)| step.is_finite() && step > 0.0) {
            return Err(UNREADABLE);
        }
        let limit =
            Limit { bytes: count * VALUE_BYTES + 1, problem: "it has more frames than its header says" };
        let columns = blocks.next(limit, None)?.ok_or(CUT_SHORT)?;
        if columns.len() < count {
            return Err(UNREADABLE);
        }
        let (mut from, mut ticks, mut values) = (&columns[..], vec![0; frames], vec![0; count - frames]);
        read_column(&mut from, ticks.iter_mut())?;
        for field in 0..fields.len() {
            read_column(&mut from, values.iter_mut().skip(field).step_by(fields.len()))?;
        }
        let ticks: Vec<u32> =
            ticks.into_iter().map(u32::try_from).collect::<Result<_, _>>().map_err(|_| UNREADABLE)?;
        if !from.is_empty() || !ticks.is_sorted_by(|a, b| a < b) {
            return Err(UNREADABLE);
        }
        Ok(Self { entity, start_tick, tick_rate, kind, layout: fields, layout_hash: None, ticks, values })
    }
}

//! Updates of watched entities, as a run in the order of their ids.

use fullcircle_sim::{Entity, EntityId, KindId, Setting, State};

use super::bits::{Reader, Writer};
use super::coarse::{Baseline, Codec, Quantisation};
use super::id::{read_after, write_after};
use super::state::{self, read_kind, write_kind};
use super::{Decoded, Malformed};
use crate::kinds::schema_of;
use crate::timeline::SEND_INTERVAL;

/// A client keeps this many states of a watched entity, and the server codes only against one of the
/// last so many.
pub const UPDATES_KEPT: usize = 24;
/// The most low bits in the code for the gap between two ids, and those of a run's first.
const GAP_BITS: u32 = 3;
/// Most vehicles are sent at this level, so it has the shortest code. No other level does without signals.
pub const USUAL: Quantisation = Quantisation(1);
/// An encoding starts with so many zeros and then a one: 0 to 3 for a level, with the first two swapped, or one of these.
const EXACT: u8 = 4;
const GONE: u8 = 5;
/// Stands for a leader until its id, which follows the encoding, has been read.
const UNREAD: EntityId = EntityId(u64::MAX);

/// How an update is coded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// It was removed, or is out of view.
    Gone,
    /// It is asleep.
    Exact,
    /// Against a baseline of this age in ticks, or none if that is 0. One without signals has a baseline, and never
    /// serves as one.
    Coarse { quantisation: Quantisation, age: u64, has_signals: bool, timing: Timing },
}

/// Which tick a coarse update is of. With the first two, its baseline is a whole number of send intervals older.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The entity's latest send tick, which follows from its id.
    Own,
    /// That of its group's leader, which is the first in a row to have this encoding.
    Leader(EntityId),
    /// So many ticks before the datagram's.
    Ago(u64),
}

impl Encoding {
    /// The tick that an entity's update is of, in a datagram of the tick `sent`.
    pub fn tick(self, id: EntityId, sent: u64, send_interval: u64) -> u64 {
        sent.saturating_sub(match self {
            Self::Gone | Self::Exact => 0,
            Self::Coarse { timing: Timing::Own, .. } => sent.wrapping_add(id.0) % send_interval,
            Self::Coarse { timing: Timing::Leader(leader), .. } => {
                sent.wrapping_add(leader.0) % send_interval
            }
            Self::Coarse { timing: Timing::Ago(ticks), .. } => ticks,
        })
    }
}

/// What a run says of one entity.
#[derive(Clone, Debug, PartialEq)]
pub enum EntityUpdate {
    Gone(EntityId),
    State(Box<Entity>, Encoding),
}

/// Writes a run of one update or more.
///
/// After each update comes `1` if the next is coded alike, as most are, `00` if it is coded otherwise, or `01` at the end.
#[derive(Clone, Copy)]
pub struct RunWriter {
    send_interval: u64,
    id: EntityId,
    gap_bits: u32,
    encoding: Option<Encoding>,
}

impl RunWriter {
    /// `send_interval` is in ticks.
    pub fn new(send_interval: u64) -> Self {
        Self { send_interval, id: EntityId(0), gap_bits: GAP_BITS, encoding: None }
    }

    pub fn gone(&mut self, out: &mut Writer, id: EntityId) {
        self.start(out, id, Encoding::Gone);
    }

    pub fn exact(&mut self, out: &mut Writer, setting: &Setting, id: EntityId, kind: KindId, state: &State) {
        self.start(out, id, Encoding::Exact);
        write_kind(out, kind);
        state::write(out, schema_of(setting, kind), state, schema_of(setting, kind).initial());
    }

    /// What [`write_coarse`] writes must follow.
    pub fn coarse(
        &mut self,
        out: &mut Writer,
        id: EntityId,
        (quantisation, has_signals): (Quantisation, bool),
        (age, timing): (u64, Timing),
    ) {
        self.start(out, id, Encoding::Coarse { quantisation, age, has_signals, timing });
    }

    /// Whether the last update had this encoding.
    pub fn continues(&self, encoding: Encoding) -> bool {
        self.encoding == Some(encoding)
    }

    pub fn end(out: &mut Writer) {
        out.bits(0b10, 2);
    }

    #[inline]
    fn start(&mut self, out: &mut Writer, id: EntityId, encoding: Encoding) {
        let last = self.encoding.replace(encoding);
        if last == Some(encoding) {
            out.flag(true);
        } else {
            out.bits(0b00, if last.is_some() { 2 } else { 0 });
            write_encoding(out, encoding, self.send_interval);
        }
        write_after(out, self.id, id, self.gap_bits);
        (self.id, self.gap_bits) = (id, next_gap_bits(self.id, id));
    }
}

/// Things that were made together are often seen together, so a short gap is likely to be followed by another.
#[inline]
fn next_gap_bits(last: EntityId, id: EntityId) -> u32 {
    (id.0.wrapping_sub(last.0).max(1).ilog2() + 1).min(GAP_BITS)
}

/// The part of a coarse update that is the same in any run.
pub fn write_coarse(
    out: &mut Writer,
    codec: &Codec,
    (kind, state): (KindId, &State),
    (quantisation, has_signals): (Quantisation, bool),
    baseline: Option<Baseline>,
) {
    if baseline.is_none() {
        write_kind(out, kind);
    }
    codec.write(out, (kind, state), (quantisation, has_signals), baseline);
}

fn swap_first_two(level: u8) -> u8 {
    level ^ u8::from(level < 2)
}

fn write_encoding(out: &mut Writer, encoding: Encoding, send_interval: u64) {
    let Encoding::Coarse { quantisation, age, has_signals, timing } = encoding else {
        return out.small(if encoding == Encoding::Exact { EXACT } else { GONE }, 0);
    };
    debug_assert!(has_signals || quantisation == USUAL);
    out.small(swap_first_two(quantisation.0), 0);
    if quantisation == USUAL {
        out.flag(has_signals);
    }
    // What streams is sent a whole number of intervals after its baseline.
    let is_regular = age > 0 && age.is_multiple_of(send_interval);
    let ago = if let Timing::Ago(ticks) = timing { Some(ticks) } else { None };
    debug_assert!(is_regular || ago.is_some());
    if out.flag(timing != Timing::Own) {
        out.flag(ago.is_some());
    }
    ago.inspect(|&ago| out.number(ago, 1));
    if ago.is_none() || out.flag(is_regular) {
        out.number(age / send_interval - 1, 2);
    } else {
        out.number(age, 4);
    }
}

fn read_encoding(from: &mut Reader, send_interval: u64) -> Decoded<Encoding> {
    let quantisation = match from.small(0)? {
        code @ ..EXACT => Quantisation(swap_first_two(code)),
        EXACT => return Ok(Encoding::Exact),
        GONE => return Ok(Encoding::Gone),
        _ => return Err(Malformed),
    };
    let has_signals = quantisation != USUAL || from.flag()?;
    let timing = match from.optional(|from| from.optional(|from| from.count(1, send_interval as usize)))? {
        None => Timing::Own,
        Some(None) => Timing::Leader(UNREAD),
        Some(Some(ticks)) => Timing::Ago(ticks as u64),
    };
    let age = if !matches!(timing, Timing::Ago(_)) || from.flag()? {
        from.number(2)?.saturating_add(1).checked_mul(send_interval).ok_or(Malformed)?
    } else {
        from.number(4)?
    };
    Ok(Encoding::Coarse { quantisation, age, has_signals, timing })
}

/// The encoding of the update after one that had `last`, or `None` at the end of the run.
fn read_next(from: &mut Reader, last: Option<Encoding>, send_interval: u64) -> Decoded<Option<Encoding>> {
    match last {
        Some(_) if from.flag()? => Ok(last),
        Some(_) if from.flag()? => Ok(None),
        _ => read_encoding(from, send_interval).map(Some),
    }
}

/// What the reader already has of an entity.
pub struct Known<'a> {
    pub kind: KindId,
    /// At the tick that was asked for.
    pub then: &'a State,
    pub newest: &'a State,
}

pub fn read_run<'a>(
    from: &mut Reader,
    (setting, codec): (&Setting, &Codec),
    tick: u64,
    known: impl Fn(EntityId, u64) -> Option<Known<'a>>,
) -> Decoded<Vec<EntityUpdate>> {
    let (mut id, mut last, mut run) = (EntityId(0), None, Vec::new());
    let (send_interval, mut gap_bits) = (setting.ticks_in(SEND_INTERVAL), GAP_BITS);
    while let Some(mut encoding) = read_next(from, last, send_interval)? {
        let next = read_after(from, id, gap_bits)?;
        if let Encoding::Coarse { timing: Timing::Leader(leader @ UNREAD), .. } = &mut encoding {
            *leader = next;
        }
        (id, gap_bits, last) = (next, next_gap_bits(id, next), Some(encoding));
        let (kind, state) = match encoding {
            Encoding::Gone => {
                run.push(EntityUpdate::Gone(id));
                continue;
            }
            Encoding::Exact => {
                let (kind, definition) = read_kind(from, setting)?;
                (kind, state::read(from, definition.schema(), definition.schema().initial())?)
            }
            Encoding::Coarse { quantisation, age: 0, .. } => {
                let (kind, definition) = read_kind(from, setting)?;
                (kind, codec.read(from, (kind, definition.schema()), quantisation, None, None)?)
            }
            Encoding::Coarse { quantisation, age, has_signals, .. } => {
                let then = encoding.tick(id, tick, send_interval).checked_sub(age);
                let Known { kind, then, newest } = then.and_then(|then| known(id, then)).ok_or(Malformed)?;
                let (baseline, signals) =
                    (Baseline { age, state: then, quantisation: None }, (!has_signals).then_some(newest));
                (
                    kind,
                    codec.read(
                        from,
                        (kind, schema_of(setting, kind)),
                        quantisation,
                        Some(baseline),
                        signals,
                    )?,
                )
            }
        };
        run.push(EntityUpdate::State(Box::new(Entity { id, kind, state }), encoding));
    }
    Ok(run)
}

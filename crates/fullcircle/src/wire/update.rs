//! The datagram that the server sends: a header about the client's inputs, then items.

use fullcircle_sim::{Entity, EntityId, Impact, Input, KindId, Seat, Setting, State};

use super::bits::{Reader, Writer};
use super::id::{read_id, read_seat, write_id, write_seat};
use super::inputs::{read_run, write_run};
use super::sequence::{COUNTER_BITS, SHORT_BITS, expand};
use super::state::{self, Detail, baseline_after, read_kind, schema_of, write_kind};
use super::{Decoded, Malformed, impact};

/// The most datagrams that one snapshot spans.
pub const MAX_FRAGMENTS: usize = 32;
/// Leaves room in a datagram for the header.
pub const FRAGMENT_BYTES: usize = 1040;
/// A client keeps this many states of a watched entity, and the server codes only against one of the
/// last so many.
pub const SIGHTINGS_KEPT: usize = 24;

/// When one of the client's packets reached the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// Only its low bits, once read.
    pub sequence: u64,
    /// Milliseconds before the header's tick was due.
    pub early_ms: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub session: u16,
    pub sequence: u64,
    pub tick: u64,
    /// The first and the last of the client's packets since the header before.
    pub arrivals: Vec<Arrival>,
    /// How many of the client's packets have arrived in all, wrapping.
    pub received: u8,
    /// The server has every input that it can still use, up to this many ticks after `tick`.
    pub inputs_ahead: u64,
    /// How many ticks before `tick` the server last checked a hash, if that hash was its own.
    pub approved_ago: Option<u64>,
}

impl Header {
    pub fn write(&self, out: &mut Writer) {
        out.bits(self.session.into(), 16);
        out.bits(self.sequence, COUNTER_BITS);
        out.bits(self.tick, COUNTER_BITS);
        out.bits(self.arrivals.len() as u64, 2);
        for arrival in &self.arrivals {
            out.bits(arrival.sequence, SHORT_BITS);
            out.signed(arrival.early_ms.into(), 6);
        }
        out.bits(self.received.into(), 8);
        out.number(self.inputs_ahead, 3);
        out.flag(self.approved_ago.is_some());
        self.approved_ago.inspect(|&ago| out.number(ago, 0));
    }

    /// The counters are taken to be near the given ones.
    pub fn read(from: &mut Reader, near_sequence: u64, near_tick: u64) -> Decoded<Self> {
        let arrival = |from: &mut Reader| {
            let sequence = from.bits(SHORT_BITS)?;
            Ok(Arrival { sequence, early_ms: from.signed(6)?.try_into().map_err(|_| Malformed)? })
        };
        Ok(Self {
            session: from.bits(16)? as u16,
            sequence: expand(from.bits(COUNTER_BITS)?, COUNTER_BITS, near_sequence),
            tick: expand(from.bits(COUNTER_BITS)?, COUNTER_BITS, near_tick),
            arrivals: (0..from.bits(2)?).map(|_| arrival(from)).collect::<Decoded<_>>()?,
            received: from.bits(8)? as u8,
            inputs_ahead: from.count(3, u16::MAX.into())? as u64,
            approved_ago: from.optional(|from| from.number(0))?,
        })
    }
}

/// Something that holds at the header's tick.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// A piece of a snapshot.
    Fragment { index: usize, count: usize, bytes: Vec<u8> },
    /// A watched entity: exact if it is asleep, and coarse if not.
    Sighting(Box<Entity>),
    /// An entity that was removed, or is out of view.
    Gone(EntityId),
    /// Another player's inputs, backwards from so many ticks after the header's.
    Relay { seat: Seat, ahead: u64, inputs: Vec<Input> },
    /// An impact, so many ticks before the header's.
    Impact { age: u64, impact: Impact },
}

const TAG_BITS: u32 = 3;
/// What ends a datagram takes this many bits.
pub const END_BITS: usize = TAG_BITS as usize;
const END: u64 = 0;
const FRAGMENT: u64 = 1;
const SIGHTING: u64 = 2;
const GONE: u64 = 3;
const RELAY: u64 = 4;
const IMPACT: u64 = 5;

pub fn write_end(out: &mut Writer) {
    out.bits(END, TAG_BITS);
}

pub fn write_fragment(out: &mut Writer, index: usize, count: usize, bytes: &[u8]) {
    out.bits(FRAGMENT, TAG_BITS);
    out.number(count as u64 - 1, 0);
    out.number(index as u64, 0);
    out.bytes(bytes);
}

/// `baseline` is a sighting that the client has acknowledged, with its age in ticks.
pub fn write_sighting(out: &mut Writer, setting: &Setting, entity: &Entity, baseline: Option<(u64, &State)>) {
    out.bits(SIGHTING, TAG_BITS);
    write_id(out, entity.id, 6);
    let schema = schema_of(setting, entity.kind);
    let detail = if out.flag(entity.state.is_asleep()) { Detail::Exact } else { Detail::Coarse };
    out.number(baseline.map_or(0, |(age, _)| age), 4);
    let start = baseline.map(|(age, state)| baseline_after(setting, state, age)).unwrap_or_else(|| {
        write_kind(out, entity.kind);
        schema.initial().clone()
    });
    state::write(out, schema, detail, &entity.state, &start);
}

pub fn write_gone(out: &mut Writer, id: EntityId) {
    out.bits(GONE, TAG_BITS);
    write_id(out, id, 6);
}

pub fn write_relay(out: &mut Writer, seat: Seat, ahead: u64, inputs: &[Input]) {
    out.bits(RELAY, TAG_BITS);
    write_seat(out, seat);
    out.number(ahead, 2);
    write_run(out, inputs);
}

pub fn write_impact(out: &mut Writer, age: u64, impact: &Impact) {
    out.bits(IMPACT, TAG_BITS);
    out.number(age, 2);
    impact::write(out, impact);
}

/// Reads the rest of a datagram. `sighting_at` finds a watched entity as it was at an earlier tick.
pub fn read_items<'a>(
    mut from: Reader,
    setting: &Setting,
    tick: u64,
    sighting_at: impl Fn(EntityId, u64) -> Option<(KindId, &'a State)>,
) -> Decoded<Vec<Item>> {
    let mut items = Vec::new();
    loop {
        items.push(match from.bits(TAG_BITS)? {
            END => return from.finish().map(|()| items),
            FRAGMENT => {
                let count = from.count(0, MAX_FRAGMENTS - 1)? + 1;
                Item::Fragment { count, index: from.count(0, count - 1)?, bytes: from.bytes()? }
            }
            SIGHTING => {
                let id = read_id(&mut from, 6)?;
                let detail = if from.flag()? { Detail::Exact } else { Detail::Coarse };
                let (kind, start) = match from.number(4)? {
                    0 => read_kind(&mut from, setting)
                        .map(|(id, kind)| (id, kind.schema().initial().clone()))?,
                    age => {
                        let old = tick.checked_sub(age).and_then(|then| sighting_at(id, then));
                        old.map(|(kind, state)| (kind, baseline_after(setting, state, age)))
                            .ok_or(Malformed)?
                    }
                };
                let state = state::read(&mut from, schema_of(setting, kind), detail, &start)?;
                Item::Sighting(Box::new(Entity { id, kind, state }))
            }
            GONE => Item::Gone(read_id(&mut from, 6)?),
            RELAY => {
                let (seat, ahead) = (read_seat(&mut from)?, from.count(2, u16::MAX.into())? as u64);
                Item::Relay { seat, ahead, inputs: read_run(&mut from)? }
            }
            IMPACT => {
                Item::Impact { age: from.count(2, u8::MAX.into())? as u64, impact: impact::read(&mut from)? }
            }
            _ => return Err(Malformed),
        });
    }
}

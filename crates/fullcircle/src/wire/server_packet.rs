//! The datagram that the server sends: a header about the client's inputs, then items.

use fullcircle_sim::{EntityId, Impact, Input, Seat, Setting};

use super::bits::{Reader, Writer};
use super::coarse::Codec;
use super::entity_update::{self, EntityUpdate, Known};
use super::id::IdRun;
use super::relayed_run::RunCoder;
use super::sequence::{COUNTER_BITS, SHORT_BITS, expand};
use super::{Decoded, Malformed, impact};

/// The most datagrams that one snapshot spans.
pub const MAX_FRAGMENTS: usize = 32;
/// Leaves room in a datagram for the header.
pub const FRAGMENT_BYTES: usize = 1040;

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
    /// Up to three of the client's packets since the header before, with the first and the last among them.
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
    /// Watched entities.
    EntityUpdates(Vec<EntityUpdate>),
    /// Other players' inputs.
    Relays(Vec<Relay>),
    /// A hash of all that the client predicts. It counts only if the snapshot of this tick, where there is one, has come.
    Check { hash: u16, follows_snapshot: bool },
    /// An impact, so many ticks before the header's.
    Impact { age: u64, impact: Impact },
}

/// One seat's inputs, backwards from so many ticks after the header's.
#[derive(Clone, Debug, PartialEq)]
pub struct Relay {
    pub seat: Seat,
    pub ahead: u64,
    pub inputs: Vec<Input>,
}

const RELAY_GAP_BITS: u32 = 2;
/// A tag is so many zeros and then a one, so the commonest items have the lowest.
const ENTITY_UPDATES: u8 = 0;
const END: u8 = 1;
const RELAYS: u8 = 2;
const CHECK: u8 = 3;
const IMPACT: u8 = 4;
const FRAGMENT: u8 = 5;
/// What ends a datagram takes this many bits.
pub const END_BITS: usize = END as usize + 1;

pub fn write_end(out: &mut Writer) {
    out.small(END, 0);
}

pub fn write_fragment(out: &mut Writer, index: usize, count: usize, bytes: &[u8]) {
    out.small(FRAGMENT, 0);
    out.number(count as u64 - 1, 0);
    out.number(index as u64, 0);
    out.bytes(bytes);
}

/// A [`RunWriter`](entity_update::RunWriter) goes on from here.
pub fn start_entity_updates(out: &mut Writer) {
    out.small(ENTITY_UPDATES, 0);
}

pub fn write_check(out: &mut Writer, hash: u16, follows_snapshot: bool) {
    out.small(CHECK, 0);
    out.bits(hash.into(), 16);
    out.flag(follows_snapshot);
}

/// Writes relays, in the order of their seats.
#[derive(Clone, Copy)]
pub struct RelayWriter(IdRun, RunCoder);

impl RelayWriter {
    pub fn start(out: &mut Writer) -> Self {
        out.small(RELAYS, 0);
        Self(IdRun::default(), RunCoder::default())
    }

    pub fn add(&mut self, out: &mut Writer, seat: Seat, ahead: u64, inputs: &[Input]) {
        self.0.write(out, seat.entity, RELAY_GAP_BITS);
        out.number(seat.index.into(), 0);
        self.1.write(out, ahead, inputs);
    }

    pub fn end(out: &mut Writer) {
        IdRun::end(out, RELAY_GAP_BITS);
    }
}

fn read_relays(from: &mut Reader) -> Decoded<Vec<Relay>> {
    let (mut ids, mut runs, mut relays) = (IdRun::default(), RunCoder::default(), Vec::new());
    while let Some(entity) = ids.read(from, RELAY_GAP_BITS)? {
        let seat = Seat { entity, index: from.count(0, u8::MAX.into())? as u8 };
        let (ahead, inputs) = runs.read(from)?;
        relays.push(Relay { seat, ahead, inputs });
    }
    Ok(relays)
}

pub fn write_impact(out: &mut Writer, age: u64, impact: &Impact) {
    out.small(IMPACT, 0);
    out.number(age, 2);
    impact::write(out, impact);
}

/// Reads the rest of a datagram. `known` finds a watched entity as it was at an earlier tick.
pub fn read_items<'a>(
    mut from: Reader,
    rules: (&Setting, &Codec),
    tick: u64,
    known: impl Fn(EntityId, u64) -> Option<Known<'a>>,
) -> Decoded<Vec<Item>> {
    let mut items = Vec::new();
    loop {
        items.push(match from.small(0)? {
            END => return from.finish().map(|()| items),
            FRAGMENT => {
                let count = from.count(0, MAX_FRAGMENTS - 1)? + 1;
                Item::Fragment { count, index: from.count(0, count - 1)?, bytes: from.bytes()? }
            }
            ENTITY_UPDATES => Item::EntityUpdates(entity_update::read_run(&mut from, rules, tick, &known)?),
            RELAYS => Item::Relays(read_relays(&mut from)?),
            CHECK => Item::Check { hash: from.bits(16)? as u16, follows_snapshot: from.flag()? },
            IMPACT => {
                Item::Impact { age: from.count(2, u8::MAX.into())? as u64, impact: impact::read(&mut from)? }
            }
            _ => return Err(Malformed),
        });
    }
}

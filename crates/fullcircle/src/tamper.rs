//! Looking inside packets and making them, for tests and for measuring the netcode from outside.
//!
//! It needs the feature `tamper`, which nothing that a game ships should turn on. It follows the protocol, so it may
//! change in any release.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use fullcircle_sim::{Input, Schema, State};

pub use crate::client::Easing;
use crate::storage::blocks::{BlockReader, BlockWriter, Preamble, WORLD_LIMIT};
use crate::wire::bits::{Reader, Writer};
use crate::wire::inputs::{InputPacket, read_run, write_run};
use crate::wire::message::{self, ToClient, ToServer, Versions};
use crate::wire::sequence::{COUNTER_BITS, Received, expand};
use crate::wire::server_packet::Header;
use crate::wire::state;
use crate::{ClientConfig, Packet, Request, RequestId};

/// The ticks whose inputs a client's packet carries, taken to be near the tick `near`.
pub fn input_ticks(packet: &Packet, near: u64) -> Option<RangeInclusive<u64>> {
    let Packet::Datagram(bytes) = packet else { return None };
    let packet = InputPacket::decode(bytes).ok()?;
    let newest = expand(packet.tick, COUNTER_BITS, near);
    Some(newest.saturating_sub(packet.inputs.len().checked_sub(1)? as u64)..=newest)
}

/// From 1 to 64 inputs for ticks in a row, packed as they travel.
pub fn pack_inputs(inputs: &[Input]) -> Vec<u8> {
    let mut out = Writer::default();
    write_run(&mut out, inputs);
    out.finish()
}

/// What [`pack_inputs`] was given.
pub fn unpack_inputs(bytes: &[u8]) -> Option<Vec<Input>> {
    read_run(&mut Reader::new(bytes)).ok()
}

/// An exact state, packed as it travels when there is nothing to code it against.
pub fn pack_state(schema: &Schema, exact: &State) -> Vec<u8> {
    let mut out = Writer::default();
    state::write(&mut out, schema, exact, schema.initial());
    out.finish()
}

/// What [`pack_state`] was given.
pub fn unpack_state(schema: &Schema, bytes: &[u8]) -> Option<State> {
    state::read(&mut Reader::new(bytes), schema, schema.initial()).ok()
}

/// The first message of a client from another release.
pub fn hello(protocol: u16, physics: u16) -> Packet {
    let hello = ClientConfig::default().hello();
    Packet::Message(Versions { protocol, physics }.before(&hello))
}

/// A request that no client has checked.
pub fn request(tick: u64, request: Request) -> Packet {
    message::packet(&ToServer::Request { id: RequestId(u64::MAX), tick, request })
}

/// A sort of file that is kept in checksummed blocks.
#[derive(Clone, Copy)]
pub enum Stored {
    /// See [`crate::recording`].
    Recording,
    /// See [`crate::save`].
    Save,
}

impl Stored {
    /// A file of these blocks, with checksums that are right whatever they hold.
    pub fn seal<'a>(self, blocks: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
        let mut writer = BlockWriter::new(self.preamble());
        blocks.into_iter().for_each(|block| writer.add(block));
        writer.bytes
    }

    /// A file's sound blocks, unpacked.
    pub fn unseal(self, file: &[u8]) -> Vec<Vec<u8>> {
        let mut reader = BlockReader::open(file, self.preamble()).ok();
        std::iter::from_fn(|| reader.as_mut()?.next(WORLD_LIMIT, None).ok()?).collect()
    }

    fn preamble(self) -> Preamble {
        match self {
            Self::Recording => crate::recording::PREAMBLE,
            Self::Save => crate::save::format::PREAMBLE,
        }
    }
}

/// Gives a server the work of a client, at almost no cost of its own. It downloads nothing, reads only the
/// headers of datagrams, and is told what it would have predicted.
#[derive(Default)]
pub struct Puppet {
    session: u16,
    sequence: u64,
    received: Received,
    heard: u64,
    /// Newest first.
    inputs: VecDeque<Input>,
}

impl Puppet {
    /// The messages with which it joins. It need not wait between them.
    pub fn greeting() -> [Packet; 2] {
        let hello = ClientConfig::default().hello();
        [Versions::OURS.before(&hello), message::encode(&ToServer::Ready)].map(Packet::Message)
    }

    /// Takes a packet from the server.
    pub fn handle(&mut self, packet: &Packet) {
        match packet {
            Packet::Message(bytes) => {
                if let Ok(ToClient::Start { session, tick, .. }) = message::decode(bytes) {
                    (self.session, self.sequence, self.heard) = (session, tick, tick);
                    self.received = Received::after(tick);
                }
            }
            Packet::Datagram(bytes) => {
                if let Ok(header) = Header::read(&mut Reader::new(bytes), self.received.newest, self.heard)
                    && self.received.is_new(header.sequence)
                {
                    self.received.insert(header.sequence);
                    self.heard = self.heard.max(header.tick);
                }
            }
            Packet::Close(_) => {}
        }
    }

    /// The packet for a tick in which `input` leads to `state`. Call it for each tick in turn. Each input is
    /// sent `copies` times.
    pub fn play(&mut self, tick: u64, input: Input, state: &State, copies: usize) -> Packet {
        self.inputs.push_front(input);
        self.inputs.truncate(copies);
        self.sequence += 1;
        let mut packet =
            InputPacket { session: self.session, sequence: self.sequence, tick, ..Default::default() };
        packet.ack = self.received.ack();
        (packet.hash, packet.inputs) = (Some(state.hash() as u32), self.inputs.iter().copied().collect());
        Packet::Datagram(packet.encode())
    }
}

impl crate::ClientEvent {
    /// For other netcode to answer a request with.
    pub fn answered(request: crate::RequestId, outcome: Result<(), crate::Refusal>) -> Self {
        Self::Answered { request, outcome }
    }

    /// For other netcode to end with.
    pub fn disconnected(reason: &str) -> Self {
        Self::Disconnected { reason: reason.into() }
    }
}

impl crate::ServerEvent {
    /// For a test of a game's rules.
    pub fn joined(client: crate::ClientId, name: &str, vehicle: Option<&str>) -> Self {
        Self::Joined { client, name: name.into(), vehicle: vehicle.map(Into::into), again: false }
    }
}

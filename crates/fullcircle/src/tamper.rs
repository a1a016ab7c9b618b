//! Looking inside packets, for tests and for measuring the netcode from outside.

use std::ops::RangeInclusive;

use crate::wire::inputs::InputPacket;
use crate::wire::message::{Hello, Versions};
use crate::wire::sequence::{COUNTER_BITS, expand};
use crate::{ClientConfig, Packet};

/// The ticks whose inputs a client's packet carries, taken to be near the tick `near`.
pub fn input_ticks(packet: &Packet, near: u64) -> Option<RangeInclusive<u64>> {
    let Packet::Datagram(bytes) = packet else { return None };
    let packet = InputPacket::decode(bytes).ok()?;
    let newest = expand(packet.tick, COUNTER_BITS, near);
    Some(newest.saturating_sub(packet.inputs.len().checked_sub(1)? as u64)..=newest)
}

/// The first message of a client from another release.
pub fn hello(protocol: u16, physics: u16) -> Packet {
    let hello = Hello::new(&ClientConfig::default());
    Packet::Message(Versions { protocol, physics }.before(&hello))
}

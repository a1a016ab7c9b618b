//! What a transport of the caller's own carries.

use fullcircle::{ClientId, Packet};

use crate::error::{Failure, Outcome};
use crate::memory::{OutBuffer, Tagged, array};

/// Up to 1,100 bytes. Send it once. It may be lost, repeated or reordered, and is better dropped than delayed.
pub const FC_PACKET_DATAGRAM: u32 = 0;
/// Up to 17,000 bytes. Deliver it whole, once and in order, without holding up datagrams.
pub const FC_PACKET_MESSAGE: u32 = 1;
/// The connection is over, and the bytes say why. If one breaks, hand each side one of these yourself.
pub const FC_PACKET_CLOSE: u32 = 2;

/// What is longer than its sort allows is still handed on, so that its sender is counted or turned away.
const LONGEST: usize = 1 << 24;

/// Something to carry between a server and a client.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcPacket {
    pub size: u32,
    /// One of the `FC_PACKET` sorts.
    pub sort: u32,
    /// On a server, its connection: a number of your own, below 2^62.
    pub client: u64,
    pub data: *const u8,
    pub length: usize,
}

impl Tagged for FcPacket {}

impl FcPacket {
    pub unsafe fn packet(&self) -> Outcome<Packet> {
        let bytes = array(self.data, self.length, LONGEST, "data")?;
        Ok(match self.sort {
            FC_PACKET_DATAGRAM => Packet::Datagram(bytes.into()),
            FC_PACKET_MESSAGE => Packet::Message(bytes.into()),
            FC_PACKET_CLOSE => Packet::Close(String::from_utf8_lossy(bytes).into()),
            sort => return Err(Failure::choice(sort, "FC_PACKET")),
        })
    }

    pub fn export(client: ClientId, packet: Packet, buffer: &mut OutBuffer) -> Self {
        let (sort, bytes) = match packet {
            Packet::Datagram(bytes) => (FC_PACKET_DATAGRAM, buffer.bytes(bytes)),
            Packet::Message(bytes) => (FC_PACKET_MESSAGE, buffer.bytes(bytes)),
            Packet::Close(reason) => (FC_PACKET_CLOSE, buffer.bytes(reason.into())),
        };
        Self { size: 0, sort, client: client.0, data: bytes.data, length: bytes.length }
    }
}

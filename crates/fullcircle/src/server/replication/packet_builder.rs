//! Packing one tick's items for one client into datagrams.

use crate::MAX_DATAGRAM_BYTES;
use crate::wire::bits::Writer;
use crate::wire::server_packet::{END_BITS, FRAGMENT_BYTES, Header, write_end};

/// The most that another datagram's header takes.
const NEW_HEADER: usize = 12;

pub struct PacketBuilder {
    header: Header,
    open: Writer,
    sealed: Vec<Vec<u8>>,
    item_bits: usize,
}

impl PacketBuilder {
    pub fn new(header: Header) -> Self {
        let mut open = Writer::with_room(256);
        header.write(&mut open);
        Self { header, open, sealed: Vec::new(), item_bits: 0 }
    }

    /// The bits of all but the headers.
    pub fn item_bits(&self) -> usize {
        self.item_bits
    }

    /// The bytes that it would send now.
    pub fn size(&self) -> usize {
        self.sealed.iter().map(Vec::len).sum::<usize>() + (self.open.bit_len() + END_BITS).div_ceil(8)
    }

    /// The bytes that it would send with one more item.
    pub fn size_with(&self, item: &Writer) -> usize {
        self.size() + item.bit_len().div_ceil(8) + if self.fits(item) { 0 } else { NEW_HEADER }
    }

    /// The bytes that one more item may have, if no more than `limit` are to be sent.
    pub fn room_within(&self, limit: usize) -> usize {
        limit.saturating_sub(self.size() + NEW_HEADER + 1)
    }

    /// The bytes that one more item should keep to: what is left of this datagram, unless that is little.
    pub fn room_for_item(&self) -> usize {
        let left = FRAGMENT_BYTES.saturating_sub(self.open.bit_len().div_ceil(8));
        if left < FRAGMENT_BYTES / 4 { FRAGMENT_BYTES } else { left }
    }

    fn fits(&self, item: &Writer) -> bool {
        self.open.bit_len() + item.bit_len() + END_BITS <= MAX_DATAGRAM_BYTES * 8
    }

    /// Returns the number of the datagram that the item went into.
    pub fn push(&mut self, item: &Writer) -> u64 {
        if !self.fits(item) {
            self.seal();
            self.header.sequence += 1;
            self.header.arrivals.clear();
            self.header.write(&mut self.open);
        }
        self.open.append(item);
        self.item_bits += item.bit_len();
        self.header.sequence
    }

    fn seal(&mut self) {
        write_end(&mut self.open);
        self.sealed.push(std::mem::take(&mut self.open).finish());
    }

    pub fn finish(mut self) -> Vec<Vec<u8>> {
        self.seal();
        self.sealed
    }
}

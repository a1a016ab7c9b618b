//! Numbers packed by the bit, lowest first.

use super::{Decoded, Malformed};

#[derive(Clone, Default)]
pub struct Writer {
    bytes: Vec<u8>,
    bits: usize,
}

impl Writer {
    pub fn bit_len(&self) -> usize {
        self.bits
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    /// Writes the lowest `count` bits of `value`.
    pub fn bits(&mut self, mut value: u64, mut count: u32) {
        while count > 0 {
            let used = (self.bits % 8) as u32;
            if used == 0 {
                self.bytes.push(0);
            }
            let taken = count.min(8 - used);
            self.bytes[self.bits / 8] |= ((value & ((1 << taken) - 1)) << used) as u8;
            value >>= taken;
            count -= taken;
            self.bits += taken as usize;
        }
    }

    /// Returns `flag`, so that a caller can branch on what it wrote.
    pub fn flag(&mut self, flag: bool) -> bool {
        self.bits(flag.into(), 1);
        flag
    }

    /// An exponential Golomb code: `low + 1` bits up to `2^low`, and two more for each doubling.
    pub fn number(&mut self, value: u64, low: u32) {
        let high = u128::from(value >> low) + 1;
        let length = high.ilog2();
        self.bits(0, length);
        self.flag(true);
        self.bits(high as u64, length);
        self.bits(value, low);
    }

    pub fn signed(&mut self, value: i64, low: u32) {
        self.number(zigzag(value), low);
    }

    pub fn append(&mut self, other: &Self) {
        for (index, &byte) in other.bytes.iter().enumerate() {
            self.bits(byte.into(), (other.bits - 8 * index).min(8) as u32);
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64, 6);
        bytes.iter().for_each(|&byte| self.bits(byte.into(), 8));
    }
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn bits(&mut self, count: u32) -> Decoded<u64> {
        let (mut value, mut done) = (0, 0);
        while done < count {
            let byte = *self.bytes.get(self.at / 8).ok_or(Malformed)?;
            let used = (self.at % 8) as u32;
            let taken = (count - done).min(8 - used);
            value |= (u64::from(byte >> used) & ((1 << taken) - 1)) << done;
            done += taken;
            self.at += taken as usize;
        }
        Ok(value)
    }

    pub fn flag(&mut self) -> Decoded<bool> {
        Ok(self.bits(1)? == 1)
    }

    /// Reads a flag, and then a value if the flag was set.
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<Option<T>> {
        if self.flag()? { read(self).map(Some) } else { Ok(None) }
    }

    pub fn number(&mut self, low: u32) -> Decoded<u64> {
        let mut length = 0;
        while !self.flag()? {
            length += 1;
            if length > 64 {
                return Err(Malformed);
            }
        }
        let high = (1_u128 << length | u128::from(self.bits(length)?)) - 1;
        u64::try_from(high << low | u128::from(self.bits(low)?)).map_err(|_| Malformed)
    }

    /// A number that must be no more than `most`.
    pub fn count(&mut self, low: u32, most: usize) -> Decoded<usize> {
        usize::try_from(self.number(low)?).ok().filter(|&count| count <= most).ok_or(Malformed)
    }

    pub fn signed(&mut self, low: u32) -> Decoded<i64> {
        self.number(low).map(unzigzag)
    }

    pub fn bytes(&mut self) -> Decoded<Vec<u8>> {
        (0..self.count(6, self.bytes.len())?).map(|_| Ok(self.bits(8)? as u8)).collect()
    }

    /// Checks that only the zeros that fill the last byte are left.
    pub fn finish(mut self) -> Decoded<()> {
        let left = self.bytes.len() * 8 - self.at;
        if left < 8 && self.bits(left as u32)? == 0 { Ok(()) } else { Err(Malformed) }
    }
}

/// Orders numbers by size, whatever their sign.
pub fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

pub fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

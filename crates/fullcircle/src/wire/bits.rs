//! Numbers packed by the bit, lowest first.

use super::{Decoded, Malformed};

/// The bits past its length are zero.
#[derive(Clone, Default)]
pub struct Writer {
    words: Vec<u64>,
    bits: usize,
}

impl Writer {
    pub fn with_room(bytes: usize) -> Self {
        Self { words: Vec::with_capacity(bytes.div_ceil(8)), bits: 0 }
    }

    pub fn bit_len(&self) -> usize {
        self.bits
    }

    pub fn finish(self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(8 * self.words.len());
        self.words.iter().for_each(|word| bytes.extend(word.to_le_bytes()));
        bytes.truncate(self.bits.div_ceil(8));
        bytes
    }

    /// Takes back all but the first so many bits.
    pub fn truncate(&mut self, bits: usize) {
        self.bits = bits.min(self.bits);
        self.words.truncate(self.bits.div_ceil(64));
        if let Some(last) = self.words.get_mut(self.bits / 64) {
            *last &= mask(self.bits as u32 % 64);
        }
    }

    /// Writes the lowest `count` bits of `value`, up to 64.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        let (value, used) = (value & mask(count), self.bits as u32 % 64);
        if let Some(last) = self.words.get_mut(self.bits / 64) {
            *last |= value << used;
        }
        self.bits += count as usize;
        if self.bits > 64 * self.words.len() {
            self.words.push(value >> ((64 - used) % 64));
        }
    }

    /// Returns `flag`, so that a caller can branch on what it wrote.
    pub fn flag(&mut self, flag: bool) -> bool {
        self.bits(flag.into(), 1);
        flag
    }

    /// An exponential Golomb code: `low + 1` bits up to `2^low`, and two more for each doubling.
    #[inline]
    pub fn number(&mut self, value: u64, low: u32) {
        if value >> 24 == 0 && low < 16 {
            let high = (value >> low) + 1;
            let length = high.ilog2();
            let digits = high & mask(length) | (value & mask(low)) << length;
            return self.bits((digits << 1 | 1) << length, 2 * length + 1 + low);
        }
        let high = u128::from(value >> low) + 1;
        let length = high.ilog2();
        self.bits(0, length);
        self.flag(true);
        self.bits(high as u64, length);
        self.bits(value, low);
    }

    #[inline]
    pub fn signed(&mut self, value: i64, low: u32) {
        self.number(zigzag(value), low);
    }

    /// For what is seldom more than 1 either way: 1, 2 and 3 bits for 0, -1 and 1, and an exponential Golomb code beyond.
    #[inline]
    pub fn near_zero(&mut self, value: i64) {
        match zigzag(value) {
            code @ ..3 => self.bits(1 << code, code as u32 + 1),
            code => {
                self.bits(0, 2);
                self.number(code - 2, 0);
            }
        }
    }

    /// A Rice code: `low + 1` bits up to `2^low`, and one more for each such step. It suits a bell curve better.
    pub fn small(&mut self, value: u8, low: u32) {
        (0..value >> low).for_each(|_| self.bits(0, 1));
        self.bits(u64::from(value) << 1 | 1, low + 1);
    }

    pub fn append(&mut self, other: &Self) {
        for (index, &word) in other.words.iter().enumerate() {
            self.bits(word, (other.bits - 64 * index).min(64) as u32);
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

    /// The next 57 bits or more, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.at / 8..).unwrap_or_default();
        let last_few = || rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        rest.first_chunk().map_or_else(last_few, |&word| u64::from_le_bytes(word)) >> (self.at % 8)
    }

    #[inline]
    pub fn bits(&mut self, count: u32) -> Decoded<u64> {
        if count > 56 {
            return Ok(self.short(32)? | self.short(count - 32)? << 32);
        }
        self.short(count)
    }

    #[inline]
    fn short(&mut self, count: u32) -> Decoded<u64> {
        let value = self.peek() & mask(count);
        self.at += count as usize;
        if self.at <= 8 * self.bytes.len() { Ok(value) } else { Err(Malformed) }
    }

    /// Reads up to a one, and returns how many zeros came first.
    #[inline]
    fn zeros(&mut self, most: u32) -> Decoded<u32> {
        let mut count = 0;
        loop {
            let run = self.peek().trailing_zeros().min(48);
            self.short(run + u32::from(run < 48))?;
            count += run;
            if count > most || run < 48 {
                return if count > most { Err(Malformed) } else { Ok(count) };
            }
        }
    }

    pub fn small(&mut self, low: u32) -> Decoded<u8> {
        Ok((self.zeros(255 >> low)? << low) as u8 | self.bits(low)? as u8)
    }

    #[inline]
    pub fn flag(&mut self) -> Decoded<bool> {
        Ok(self.bits(1)? == 1)
    }

    /// Reads a flag, and then a value if the flag was set.
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<Option<T>> {
        if self.flag()? { read(self).map(Some) } else { Ok(None) }
    }

    pub fn number(&mut self, low: u32) -> Decoded<u64> {
        let length = self.zeros(64)?;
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

    #[inline]
    pub fn near_zero(&mut self) -> Decoded<i64> {
        let code = match () {
            () if self.flag()? => 0,
            () if self.flag()? => 1,
            () => self.number(0)?.checked_add(2).ok_or(Malformed)?,
        };
        Ok(unzigzag(code))
    }

    pub fn bytes(&mut self) -> Decoded<Vec<u8>> {
        (0..self.count(6, self.bytes.len())?).map(|_| Ok(self.bits(8)? as u8)).collect()
    }

    /// Checks that only the zeros that fill the last byte are left.
    pub fn finish(mut self) -> Decoded<()> {
        let left = (self.bytes.len() * 8).checked_sub(self.at).ok_or(Malformed)?;
        if left < 8 && self.bits(left as u32)? == 0 { Ok(()) } else { Err(Malformed) }
    }
}

#[inline]
fn mask(bits: u32) -> u64 {
    !u64::MAX.unbounded_shl(bits)
}

/// Orders numbers by size, whatever their sign.
pub fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

pub fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

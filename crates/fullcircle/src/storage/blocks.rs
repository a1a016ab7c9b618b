//! The outer layer of recordings and saves: a preamble, then packed blocks that each check themselves.

use std::io::{self, Read, Seek};

/// What a sort of file starts with.
#[derive(Clone, Copy)]
pub struct Preamble {
    /// It ends in `\r\n`, to show a copy that changed its line endings.
    pub magic: &'static [u8; 10],
    pub version: u16,
}

pub enum BlockError {
    OtherSort,
    TooNew(u16),
    Corrupt { block: u64, offset: u64, tick: Option<u64>, problem: &'static str },
    Read(io::Error),
}

/// The most that a block holds, unpacked, and what to say of one that does not keep to it.
#[derive(Clone, Copy)]
pub struct Limit {
    pub bytes: usize,
    pub problem: &'static str,
}

/// For a block with a whole world or level in it.
pub const WORLD_LIMIT: Limit = Limit { bytes: 1 << 30, problem: "it does not unpack to 1 GiB or less" };
const HEAD_BYTES: usize = 12;

/// A block starts with its length and its checksum, and a checksum of those and its number. So a damaged length is
/// not taken for the end of the file, and a block cannot go missing unnoticed.
fn head(number: u64, length: u32, checksum: u32) -> Vec<u8> {
    let fields = [length, checksum].map(u32::to_le_bytes).concat();
    let check = crc32fast::hash(&[&fields[..], &number.to_le_bytes()].concat());
    [fields, check.to_le_bytes().into()].concat()
}

pub struct BlockWriter {
    pub bytes: Vec<u8>,
    count: u64,
}

impl BlockWriter {
    pub fn new(Preamble { magic, version }: Preamble) -> Self {
        Self { bytes: [&magic[..], &version.to_le_bytes()].concat(), count: 0 }
    }

    /// Goes on with a file that has so many blocks already.
    pub fn after(count: u64) -> Self {
        Self { bytes: Vec::new(), count }
    }

    pub fn add(&mut self, plain: &[u8]) {
        let packed = miniz_oxide::deflate::compress_to_vec(plain, 4);
        self.bytes.extend(head(self.count, packed.len() as u32, crc32fast::hash(&packed)));
        self.bytes.extend(packed);
        self.count += 1;
    }
}

pub struct BlockReader<R> {
    reader: R,
    /// The number and the first byte of the block that was read last.
    place: (u64, u64),
    count: u64,
    pub bytes_read: u64,
    /// Of the file's format.
    pub version: u16,
}

impl<R: Read> BlockReader<R> {
    pub fn open(reader: R, ours: Preamble) -> Result<Self, BlockError> {
        let mut blocks = Self { reader, place: (0, 0), count: 0, bytes_read: 0, version: 0 };
        let preamble = blocks.take(ours.magic.len() + 2)?.unwrap_or_default();
        match preamble.strip_prefix(ours.magic) {
            Some(&[low, high]) => match u16::from_le_bytes([low, high]) {
                0 => Err(BlockError::OtherSort),
                version if version <= ours.version => Ok(Self { version, ..blocks }),
                version => Err(BlockError::TooNew(version)),
            },
            _ => Err(BlockError::OtherSort),
        }
    }

    /// `None` if the file ends first. Memory grows with what is there, and not with what is asked for.
    fn take(&mut self, count: usize) -> Result<Option<Vec<u8>>, BlockError> {
        let mut bytes = Vec::new();
        self.bytes_read +=
            self.reader.by_ref().take(count as u64).read_to_end(&mut bytes).map_err(BlockError::Read)? as u64;
        Ok(Some(bytes).filter(|bytes| bytes.len() == count))
    }

    /// `None` if there is no further whole block. `tick` is for the error.
    pub fn next(&mut self, limit: Limit, tick: Option<u64>) -> Result<Option<Vec<u8>>, BlockError> {
        self.place = (self.count, self.bytes_read);
        let Some(found) = self.take(HEAD_BYTES)? else { return Ok(None) };
        let [length, checksum] = [0, 1].map(|field| u32::from_le_bytes(found.as_chunks().0[field]));
        if found != head(self.count, length, checksum) {
            return Err(self.damage(tick, "its header fails its checksum"));
        }
        let Some(packed) = self.take(length as usize)? else { return Ok(None) };
        if crc32fast::hash(&packed) != checksum {
            return Err(self.damage(tick, "its content fails its checksum"));
        }
        self.count += 1;
        let plain = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, limit.bytes);
        plain.map(Some).map_err(|_| self.damage(tick, limit.problem))
    }

    /// An error about the block that was read last.
    pub fn damage(&self, tick: Option<u64>, problem: &'static str) -> BlockError {
        BlockError::Corrupt { block: self.place.0, offset: self.place.1, tick, problem }
    }
}

impl<R> BlockReader<R> {
    /// The number and the first byte of the next block.
    pub fn next_place(&self) -> (u64, u64) {
        (self.count, self.bytes_read)
    }
}

impl<R: Seek> BlockReader<R> {
    /// Goes to a block. `origin` is where the file begins in the reader.
    pub fn go_to(&mut self, origin: u64, place: (u64, u64)) -> io::Result<()> {
        self.reader.seek(io::SeekFrom::Start(origin.saturating_add(place.1)))?;
        ((self.count, self.bytes_read), self.place) = (place, place);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_unpacked_up_to_its_limit_and_no_further() {
        let preamble = Preamble { magic: b"testfile\r\n", version: 1 };
        let mut writer = BlockWriter::new(preamble);
        writer.add(&[0; 5000]);
        writer.add(&[0; 5001]);
        let mut reader = BlockReader::open(&writer.bytes[..], preamble).ok().unwrap();
        let limit = Limit { bytes: 5000, problem: "too long" };
        assert!(matches!(reader.next(limit, None), Ok(Some(bytes)) if bytes == [0; 5000]));
        assert!(matches!(
            reader.next(limit, None),
            Err(BlockError::Corrupt { block: 1, problem: "too long", .. })
        ));
    }
}

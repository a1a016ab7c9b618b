//! Entities' ids and seats. The id of an entity that another made is a huge number, so it goes in its two parts.

use fullcircle_sim::{EntityId, Seat};

use super::bits::{Reader, Writer};
use super::{Decoded, Malformed};

/// Ids up to `2^low` are the shortest. No world gives out the id 0, so that says that more follows.
pub fn write_id(out: &mut Writer, id: EntityId, low: u32) {
    match id.origin() {
        None if id.0 > 0 => out.number(id.0, low),
        origin => {
            out.number(0, low);
            out.flag(origin.is_some());
            if let Some((maker, serial)) = origin {
                out.number(maker.0, low);
                out.number(serial, 6);
            }
        }
    }
}

pub fn read_id(from: &mut Reader, low: u32) -> Decoded<EntityId> {
    match from.number(low)? {
        0 if from.flag()? => EntityId(from.number(low)?).made(from.number(6)?).ok_or(Malformed),
        number => Ok(EntityId(number)),
    }
}

pub fn write_seat(out: &mut Writer, seat: Seat) {
    write_id(out, seat.entity, 4);
    out.number(seat.index.into(), 0);
}

pub fn read_seat(from: &mut Reader) -> Decoded<Seat> {
    Ok(Seat { entity: read_id(from, 4)?, index: from.count(0, u8::MAX.into())? as u8 })
}

/// Writes an id as its distance from a lower one, where something else says that there is an id.
#[inline]
pub fn write_after(out: &mut Writer, last: EntityId, id: EntityId, low: u32) {
    let gap = id.0.checked_sub(last.0).filter(|&gap| gap < LONGEST_GAP).unwrap_or(0);
    out.number(gap, low);
    if gap == 0 {
        write_id(out, id, 6);
    }
}

pub fn read_after(from: &mut Reader, last: EntityId, low: u32) -> Decoded<EntityId> {
    match from.number(low)? {
        0 => read_id(from, 6),
        gap => last.0.checked_add(gap).map(EntityId).ok_or(Malformed),
    }
}

/// Writes ids that rise, each as its distance from the last, and then that there are no more.
#[derive(Clone, Copy, Default)]
pub struct IdRun(u64);

const END: u64 = 0;
const WHOLE: u64 = 1;
const LONGEST_GAP: u64 = 1 << 16;

impl IdRun {
    #[inline]
    pub fn write(&mut self, out: &mut Writer, id: EntityId, low: u32) {
        match id.0.checked_sub(std::mem::replace(&mut self.0, id.0)).filter(|&gap| gap < LONGEST_GAP) {
            Some(gap) => out.number(WHOLE + 1 + gap, low),
            None => {
                out.number(WHOLE, low);
                write_id(out, id, 6);
            }
        }
    }

    pub fn end(out: &mut Writer, low: u32) {
        out.number(END, low);
    }

    pub fn read(&mut self, from: &mut Reader, low: u32) -> Decoded<Option<EntityId>> {
        self.0 = match from.number(low)? {
            END => return Ok(None),
            WHOLE => read_id(from, 6)?.0,
            code => self.0.checked_add(code - WHOLE - 1).ok_or(Malformed)?,
        };
        Ok(Some(EntityId(self.0)))
    }
}

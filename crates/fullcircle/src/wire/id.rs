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

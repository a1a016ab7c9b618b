//! An impact, precisely enough for a sound and some sparks.

use fullcircle_sim::level::PieceId;
use fullcircle_sim::{DVec3, Impact, Vec3, def};

use super::bits::{Reader, Writer};
use super::id::{read_id, write_id};
use super::{Decoded, Malformed};

/// Impacts of one pair within this many seconds are one event.
pub const SAME_IMPACT: f64 = 0.3;

const STEPS_A_METRE: f64 = 16.0;
const NORMAL_STEPS: f32 = 15.0;

pub fn write(out: &mut Writer, impact: &Impact) {
    write_id(out, impact.entity, 6);
    out.flag(impact.other.is_some());
    impact.other.inspect(|&other| write_id(out, other, 6));
    out.flag(impact.piece.is_some());
    impact.piece.inspect(|piece| out.number(piece.0.into(), 8));
    for (axis, low) in impact.point.to_array().into_iter().zip([13, 8, 13]) {
        out.signed((axis * STEPS_A_METRE).round() as i64, low);
    }
    for part in impact.normal.to_array() {
        out.bits(((part + 1.0) * NORMAL_STEPS).round() as u64, 5);
    }
    // The exponent and four bits of the fraction: within 3%.
    for size in [impact.speed, impact.impulse] {
        out.bits(u64::from(size.to_bits().saturating_add(1 << 18) >> 19), 12);
    }
}

pub fn read(from: &mut Reader) -> Decoded<Impact> {
    let size = |from: &mut Reader| {
        Some(f32::from_bits((from.bits(12)? as u32) << 19)).filter(|size| size.is_finite()).ok_or(Malformed)
    };
    let part = |from: &mut Reader| Ok(from.bits(5)? as f32 / NORMAL_STEPS - 1.0);
    Ok(def!(Impact {
        entity: read_id(from, 6)?,
        other: from.optional(|from| read_id(from, 6))?,
        piece: from.optional(|from| from.count(8, u32::MAX as usize))?.map(|piece| PieceId(piece as u32)),
        point: DVec3::new(from.signed(13)? as f64, from.signed(8)? as f64, from.signed(13)? as f64)
            / STEPS_A_METRE,
        normal: Vec3::new(part(from)?, part(from)?, part(from)?).normalize_or(Vec3::Y),
        speed: size(from)?,
        impulse: size(from)?,
    }))
}

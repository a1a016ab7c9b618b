//! The misses of a pose that rounding alone explains: the position's three, and that of the rotation's largest part.
//!
//! Each is mostly 0, and so worth much less than the bit that a code of its own would take. They share one code.

use crate::wire::Decoded;
use crate::wire::bits::{Reader, Writer};

/// The rotation's, and then the position's.
pub(super) type Misses = [i64; 4];

/// `1` if one axis is a step out, `01` if none is, and `001` if two are. After `000`, each miss has its own code.
#[inline]
pub(super) fn write(out: &mut Writer, misses: Misses) {
    let [rotation, position @ ..] = misses;
    let count = position.iter().filter(|&&miss| miss != 0).count();
    if rotation != 0 || count == 3 || position.iter().any(|miss| miss.unsigned_abs() > 1) {
        out.bits(0, 3);
        return misses.into_iter().for_each(|miss| out.near_zero(miss));
    }
    out.small([1, 0, 2][count], 0);
    if count > 0 {
        let is_odd_one = |axis: usize| (position[axis] != 0) == (count == 1);
        _ = out.flag(is_odd_one(0)) || out.flag(is_odd_one(1));
        position.into_iter().filter(|&miss| miss != 0).for_each(|miss| _ = out.flag(miss < 0));
    }
}

#[inline]
pub(super) fn read(from: &mut Reader) -> Decoded<Misses> {
    let is_one = match () {
        () if from.flag()? => true,
        () if from.flag()? => return Ok([0; 4]),
        () if from.flag()? => false,
        () => return Ok([from.near_zero()?, from.near_zero()?, from.near_zero()?, from.near_zero()?]),
    };
    let odd_one = if from.flag()? { 0 } else { 2 - usize::from(from.flag()?) };
    let mut misses = [0; 4];
    for axis in (0..3).filter(|&axis| (axis == odd_one) == is_one) {
        misses[1 + axis] = if from.flag()? { -1 } else { 1 };
    }
    Ok(misses)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_misses_survive_and_the_usual_ones_are_short() {
        let bits = |misses: Misses| {
            let mut out = Writer::default();
            write(&mut out, misses);
            let (bits, bytes) = (out.bit_len(), out.finish());
            let mut from = Reader::new(&bytes);
            assert_eq!(read(&mut from).ok(), Some(misses));
            assert!(from.finish().is_ok());
            bits
        };
        let values = [0, 1, -1, 2, -(1 << 40)];
        for code in 0..625 {
            bits([1, 5, 25, 125].map(|place| values[code / place % 5]));
        }
        assert_eq!([[0; 4], [0, 1, 0, 0], [0, 0, 0, -1], [0, 1, 0, -1]].map(bits), [2, 3, 4, 7]);
    }
}

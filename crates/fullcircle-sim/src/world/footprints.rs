//! A quick way to tell that no sleeper is near, so that passing among thousands costs no search.

use crate::Bounds;

/// A cell is 2^16 grid steps, or 1 m, each way. A block is 8 by 8 cells, with a bit for each.
const CELL_BITS: u32 = 16;
/// Bounds that cover more blocks than this are left to the search.
const MOST_BLOCKS: i64 = 64;

/// Seen from above, the cells that sleepers have covered. Far blocks share a word, and a sleeper that wakes
/// leaves its mark, so a mark proves nothing. No mark proves that no sleeper is there.
#[derive(Clone, Default)]
pub(super) struct Footprints {
    /// None, or a power of two of them.
    words: Vec<u64>,
    /// How many more may be marked before old marks should go.
    room: usize,
    /// Those that are too large to mark. There are few.
    giants: Vec<Bounds>,
}

impl Footprints {
    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    /// Wipes every mark, and makes room for so many sleepers and half as many again.
    pub fn clear(&mut self, count: usize) {
        self.room = count + count.div_ceil(2);
        self.giants.clear();
        self.words.clear();
        self.words.resize(if count == 0 { 0 } else { (2 * self.room).next_power_of_two() }, 0);
    }

    pub fn mark(&mut self, bounds: &Bounds) {
        self.room -= 1;
        let last = self.words.len() - 1;
        match blocks(bounds) {
            Some(blocks) => blocks.for_each(|(hash, cells)| self.words[hash & last] |= cells),
            None => self.giants.push(*bounds),
        }
    }

    pub fn may_overlap(&self, bounds: &Bounds) -> bool {
        let Some(last) = self.words.len().checked_sub(1) else { return false };
        let is_marked = |blocks| {
            Iterator::fold(blocks, 0, |found, (hash, cells): (usize, u64)| {
                found | self.words[hash & last] & cells
            }) != 0
        };
        blocks(bounds).is_none_or(is_marked) || self.giants.iter().any(|giant| giant.overlaps(bounds))
    }
}

/// The hash of each block that the bounds cover, and their cells there.
#[inline]
fn blocks(bounds: &Bounds) -> Option<impl Iterator<Item = (usize, u64)>> {
    let cells = [0, 2].map(|axis| [bounds.min[axis], bounds.max[axis]].map(|steps| steps >> CELL_BITS));
    let [columns, rows] = cells.map(|[first, last]| first >> 3..(last >> 3) + 1);
    if (columns.end - columns.start) * (rows.end - rows.start) > MOST_BLOCKS {
        return None;
    }
    // Ones over the block's share of the cells, with so many bits to a cell.
    let span = |[first, last]: [i64; 2], block: i64, bits: i64| {
        let (before, after) = ((first - 8 * block).max(0), (8 * block + 7 - last).max(0));
        u64::MAX << (before * bits) & u64::MAX >> (64 - (8 - after) * bits)
    };
    Some(rows.flat_map(move |row| {
        columns.clone().map(move |column| {
            // Neighbours in a row share a cache line.
            let hash = ((row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32).wrapping_add(column as u64);
            (hash as usize, (span(cells[0], column, 1) * 0x0101_0101_0101_0101) & span(cells[1], row, 8))
        })
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_overlap_is_missed_and_most_else_is_ruled_out() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any_bounds = || {
            let min = [random.i64(-500 << 16..500 << 16), 0, random.i64(-500 << 16..500 << 16)];
            let longest = if random.u8(..) == 0 { 150 << 16 } else { 5 << 16 };
            Bounds { min, max: min.map(|steps| steps + random.i64(0..longest)) }
        };
        let sleepers: Vec<Bounds> = (0..1000).map(|_| any_bounds()).collect();
        let mut footprints = Footprints::default();
        footprints.clear(sleepers.len());
        sleepers.iter().for_each(|sleeper| footprints.mark(sleeper));
        let (mut overlaps, mut doubts) = (0, 0);
        for bounds in (0..10_000).map(|_| any_bounds()) {
            let is_near = sleepers.iter().any(|sleeper| sleeper.overlaps(&bounds));
            assert!(!is_near || footprints.may_overlap(&bounds), "{bounds:?}");
            overlaps += u32::from(is_near);
            doubts += u32::from(footprints.may_overlap(&bounds));
        }
        assert!(overlaps > 200 && doubts < 2500, "{overlaps} {doubts}");
    }
}

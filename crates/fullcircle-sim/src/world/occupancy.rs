//! A quick way to tell that no sleeper is near, so that passing among thousands costs no search.

use crate::Bounds;

/// A cell is 2^16 grid steps, or 1 m, each way. A block is 8 by 8 cells, with a bit for each.
const CELL_BITS: u32 = 16;
/// Bounds that cover more blocks than this are left to the search.
const MOST_BLOCKS: i64 = 64;

/// Seen from above, the cells that sleepers have covered. Far blocks share a word, and a sleeper that wakes
/// leaves its mark, so a mark proves nothing. No mark proves that no sleeper is there.
#[derive(Clone, Default)]
pub(super) struct OccupancyGrid {
    /// None, or a power of two of them.
    words: Vec<u64>,
    /// How many more may be marked before old marks should go.
    room: usize,
    /// Those that are too large to mark. There are few.
    giants: Vec<Bounds>,
}

impl OccupancyGrid {
    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    /// Wipes every mark, and makes room for so many sleepers and half as many again.
    pub fn clear(&mut self, count: usize) {
        self.room = count + count.div_ceil(2);
        self.giants.clear();
        self.words.clear();
        self.words.resize(if count == 0 { 0 } else { (8 * self.room).next_power_of_two() }, 0);
    }

    pub fn mark(&mut self, bounds: &Bounds) {
        self.room -= 1;
        let last = self.words.len() - 1;
        if !visit_blocks(bounds, |hash, cells| self.words[hash & last] |= cells) {
            self.giants.push(*bounds);
        }
    }

    pub fn may_overlap(&self, bounds: &Bounds) -> bool {
        let Some(last) = self.words.len().checked_sub(1) else { return false };
        let mut marks = 0;
        !visit_blocks(bounds, |hash, cells| marks |= self.words[hash & last] & cells)
            || marks != 0
            || self.giants.iter().any(|giant| giant.overlaps(bounds))
    }
}

/// Gives the hash of each block that the bounds cover, and their cells there, or says that there are too many.
#[inline]
fn visit_blocks(bounds: &Bounds, mut visit: impl FnMut(usize, u64)) -> bool {
    let cells = |axis: usize| [bounds.min[axis] >> CELL_BITS, bounds.max[axis] >> CELL_BITS];
    let (across, down) = (cells(0), cells(2));
    let blocks = |[first, last]: [i64; 2]| first >> 3..(last >> 3) + 1;
    let (columns, rows) = (blocks(across), blocks(down));
    if (columns.end - columns.start) * (rows.end - rows.start) > MOST_BLOCKS {
        return false;
    }
    // Ones over the block's share of the cells, with so many bits to a cell.
    let span = |[first, last]: [i64; 2], block: i64, bits: i64| {
        let (before, after) = ((first - 8 * block).max(0), (8 * block + 7 - last).max(0));
        (u64::MAX << (before * bits)) & (u64::MAX >> (64 - (8 - after) * bits))
    };
    for row in rows {
        let start = ((row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
        for column in columns.clone() {
            // Neighbours in a row share a cache line.
            let cells = (span(across, column, 1) * 0x0101_0101_0101_0101) & span(down, row, 8);
            visit(start.wrapping_add(column as usize), cells);
        }
    }
    true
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
        let mut occupancy = OccupancyGrid::default();
        occupancy.clear(sleepers.len());
        sleepers.iter().for_each(|sleeper| occupancy.mark(sleeper));
        let (mut overlaps, mut maybes) = (0, 0);
        for bounds in (0..10_000).map(|_| any_bounds()) {
            let is_near = sleepers.iter().any(|sleeper| sleeper.overlaps(&bounds));
            assert!(!is_near || occupancy.may_overlap(&bounds), "{bounds:?}");
            overlaps += u32::from(is_near);
            maybes += u32::from(occupancy.may_overlap(&bounds));
        }
        assert!(overlaps > 200 && maybes < 2500, "{overlaps} {maybes}");
    }
}

//! The level's diffs as clients are sent them. Each is packed when it is first asked for, and kept until it is out of
//! date, so there is at most one for each tile.

use std::collections::BTreeMap;

use fullcircle_sim::level::Level;

use crate::wire::diff::pack;

/// Packing a tile takes about a millisecond, so a crowd of joiners must not have it all done in one tick.
const PACKS_A_TICK: usize = 4;

/// With the revision that it is of.
type Packed = (usize, Box<[u8]>);

#[derive(Default)]
pub struct PackedDiffs {
    index: Packed,
    tiles: BTreeMap<usize, Packed>,
    packed_this_tick: usize,
}

impl PackedDiffs {
    pub fn start_tick(&mut self) {
        self.packed_this_tick = 0;
    }

    /// Of a level that has been edited.
    pub fn index(&mut self, level: &Level) -> &[u8] {
        if self.index.0 != level.revision() {
            self.index = (level.revision(), pack(&level.diff_index()));
        }
        &self.index.1
    }

    /// Of a tile that has been edited. `None` if it must wait for another tick.
    pub fn tile(&mut self, level: &Level, tile: usize) -> Option<&[u8]> {
        let packed = self.tiles.entry(tile).or_default();
        if packed.0 != level.tile_revision(tile) {
            if self.packed_this_tick == PACKS_A_TICK {
                return None;
            }
            self.packed_this_tick += 1;
            *packed = (level.tile_revision(tile), pack(&level.tile_diff(tile)?));
        }
        Some(&packed.1)
    }
}

//! The level as it was at each tick that can still be replayed.

use std::collections::VecDeque;

use fullcircle_sim::level::{Level, LevelDiff, LevelEdit, Tile, TileDiff};
use fullcircle_sim::{Bounds, DefError};

use crate::wire::message::MAX_EDITS_A_TICK;

/// No replay reaches back past this many ticks with edits.
const KEPT: usize = 512;

/// The level from a tick on, and where the edits of that tick may have woken something.
struct Revision {
    tick: u64,
    level: Level,
    regions: Vec<Bounds>,
}

pub(super) struct LevelHistory {
    /// Before any edit, with the tiles that are loaded.
    unedited: Level,
    /// Before the first of the revisions.
    oldest: Level,
    revisions: VecDeque<Revision>,
    /// Whether a tile has come or gone since the unedited level was last taken.
    has_other_tiles: bool,
    /// Whether a tile has come since this was last taken.
    has_grown: bool,
    /// The earliest tick that has had an edit since this was last taken.
    earliest_change: Option<u64>,
}

impl LevelHistory {
    pub fn new(level: Level) -> Self {
        Self {
            unedited: level.clone(),
            oldest: level,
            revisions: VecDeque::new(),
            has_other_tiles: false,
            has_grown: false,
            earliest_change: None,
        }
    }

    /// The edit takes effect just before `tick` is stepped. An error is the reason for giving up.
    pub fn add(&mut self, tick: u64, edit: LevelEdit) -> Result<(), String> {
        let mut revision = self.revisions.pop_back_if(|last| last.tick >= tick).unwrap_or_else(|| Revision {
            tick,
            level: self.newest().clone(),
            regions: Vec::new(),
        });
        if revision.regions.len() == MAX_EDITS_A_TICK {
            return Err(format!("the server made over {MAX_EDITS_A_TICK} edits to the level in one tick"));
        }
        revision.regions.push(revision.level.edit(edit).map_err(unworkable)?);
        self.revisions.push_back(revision);
        self.earliest_change.get_or_insert(tick);
        self.forget_before(
            self.revisions.iter().nth_back(KEPT).map_or(0, |revision| revision.tick.saturating_add(1)),
        );
        Ok(())
    }

    /// Takes up the edits that were made before the client came. An error here and below is the reason for giving up.
    pub fn patch(&mut self, index: &LevelDiff) -> Result<(), String> {
        self.oldest = self.newest().patched(index).map_err(unworkable)?;
        Ok(())
    }

    pub fn load_tile(&mut self, number: usize, tile: Tile) -> Result<(), String> {
        let loaded = self.newest_mut().load_tile(number, tile);
        loaded.map_err(|error| format!("the server's level cannot work: {error}"))?;
        self.share_tile(number);
        Ok(())
    }

    pub fn load_tile_diff(&mut self, number: usize, diff: &TileDiff) -> Result<(), String> {
        self.newest_mut().load_tile_diff(number, diff).map_err(unworkable)?;
        self.share_tile(number);
        Ok(())
    }

    pub fn unload_tile(&mut self, number: usize) {
        self.newest_mut().unload_tile(number);
        self.share_tile(number);
    }

    /// Gives every revision what the newest has of a tile. One from before the tile's last edit cannot know its heights
    /// and goes without it, so that nothing is ever replayed over the wrong ground.
    fn share_tile(&mut self, number: usize) {
        let newest = self.newest().clone();
        let revisions = self.revisions.iter_mut().map(|revision| &mut revision.level);
        for level in revisions.chain([&mut self.oldest, &mut self.unedited]) {
            level.copy_tile(number, &newest);
        }
        self.has_grown |= newest.has_tile(number);
        self.has_other_tiles = true;
    }

    /// The level before any edit, if it has other tiles than when this was last called.
    pub fn take_unedited(&mut self) -> Option<Level> {
        std::mem::take(&mut self.has_other_tiles).then(|| self.unedited.clone())
    }

    /// Keeps only the level as it is now.
    pub fn start_afresh(&mut self) {
        self.oldest = self.newest().clone();
        self.revisions.clear();
        self.earliest_change = None;
    }

    pub fn take_grown(&mut self) -> bool {
        std::mem::take(&mut self.has_grown)
    }

    pub fn take_changed(&mut self) -> Option<u64> {
        self.earliest_change.take()
    }

    pub fn newest(&self) -> &Level {
        self.at(u64::MAX).0
    }

    fn newest_mut(&mut self) -> &mut Level {
        self.revisions.back_mut().map_or(&mut self.oldest, |revision| &mut revision.level)
    }

    /// The level for stepping a tick, and the regions that changed just before it.
    pub fn at(&self, tick: u64) -> (&Level, &[Bounds]) {
        match self.revisions.iter().rfind(|revision| revision.tick <= tick) {
            Some(revision) => (&revision.level, if revision.tick == tick { &revision.regions } else { &[] }),
            None => (&self.oldest, &[]),
        }
    }

    pub fn forget_before(&mut self, tick: u64) {
        while let Some(revision) = self.revisions.pop_front_if(|revision| revision.tick < tick) {
            self.oldest = revision.level;
        }
    }
}

fn unworkable(error: DefError) -> String {
    format!("the server's edit to the level cannot work: {error}")
}

#[cfg(test)]
mod tests {
    use fullcircle_sim::def;
    use fullcircle_sim::level::{LevelDef, Surface, SurfaceId, TerrainChange, TerrainDef, Tiling};

    use super::*;

    #[test]
    fn a_tile_that_comes_late_is_there_from_the_tick_of_its_last_edit_and_is_edited_from_then_on() {
        let ground = TerrainDef::sample([0.0; 3], 1.0, [257, 9], |_, _| (0.0, SurfaceId(0)));
        let def = def!(LevelDef {
            name: "strip".into(),
            surfaces: vec![Surface::asphalt()],
            terrains: vec![ground]
        });
        let (tiling, mut truth) = (Tiling::new(&def).unwrap(), vec![Level::new(&def).unwrap()]);
        let mut history = LevelHistory::new(Level::from_manifest(tiling.manifest()).unwrap());
        for (tick, x) in (1..).zip([200.0, 20.0, 20.0, 200.0, 20.0]) {
            if tick == 5 {
                history.load_tile(0, tiling.tiles().next().unwrap()).unwrap();
                history.load_tile_diff(0, &truth[4].tile_diff(0).unwrap()).unwrap();
            }
            let edit =
                LevelEdit::Terrain { centre_m: [x, 4.0], radius_m: 3.0, change: TerrainChange::Raise(1.0) };
            history.add(tick, edit).unwrap();
            truth.push(truth.last().unwrap().edited(edit).unwrap().0);
        }
        for (tick, truth) in (0..).zip(truth) {
            assert!(history.at(tick).0.scenery(0) == truth.scenery(0).filter(|_| tick != 2), "at {tick}");
        }
        history.unload_tile(0);
        assert!((0..6).all(|tick| !history.at(tick).0.has_tile(0)));
    }
}

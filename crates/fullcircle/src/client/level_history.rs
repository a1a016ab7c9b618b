//! The level as it was at each tick that can still be replayed.

use std::collections::VecDeque;

use fullcircle_sim::Bounds;
use fullcircle_sim::level::{Level, LevelEdit, Tile};

use crate::wire::message::MAX_EDITS;

/// No replay reaches back past this many ticks with edits.
const KEPT: usize = 512;

/// The level from a tick on, and where the edits of that tick may have woken something.
struct Revision {
    tick: u64,
    level: Level,
    regions: Vec<Bounds>,
}

pub(super) struct LevelHistory {
    original: Level,
    revisions: VecDeque<Revision>,
    /// Every edit so far, for the tiles that have yet to come.
    edits: Vec<LevelEdit>,
    /// Whether a tile has come since this was last taken.
    has_grown: bool,
    /// The earliest tick that has had an edit since this was last taken.
    earliest_change: Option<u64>,
}

impl LevelHistory {
    pub fn new(original: Level) -> Self {
        Self {
            original,
            revisions: VecDeque::new(),
            edits: Vec::new(),
            has_grown: false,
            earliest_change: None,
        }
    }

    /// The edit takes effect just before `tick` is stepped. An error is the reason for giving up.
    pub fn add(&mut self, tick: u64, edit: LevelEdit) -> Result<(), String> {
        if self.newest().revision() == MAX_EDITS {
            return Err(format!("the server made over {MAX_EDITS} edits to the level"));
        }
        let edited = self.newest().edited(edit);
        let (level, region) =
            edited.map_err(|error| format!("the server's edit to the level cannot work: {error}"))?;
        let mut revision = self.revisions.pop_back_if(|last| last.tick >= tick).unwrap_or_else(|| Revision {
            tick,
            level: level.clone(),
            regions: Vec::new(),
        });
        self.edits.push(edit);
        revision.level = level;
        revision.regions.push(region);
        self.revisions.push_back(revision);
        self.earliest_change.get_or_insert(tick);
        self.forget_before(
            self.revisions.iter().nth_back(KEPT).map_or(0, |revision| revision.tick.saturating_add(1)),
        );
        Ok(())
    }

    /// An error is the reason for giving up.
    pub fn add_tile(&mut self, number: usize, tile: Tile) -> Result<(), String> {
        self.original
            .add_tile(number, tile)
            .map_err(|error| format!("the server's level cannot work: {error}"))?;
        let levels = self.revisions.iter_mut().map(|revision| &mut revision.level);
        levels.chain([&mut self.original]).for_each(|level| level.redo(number, &self.edits));
        self.has_grown = true;
        Ok(())
    }

    /// Keeps only the level as it is now.
    pub fn start_afresh(&mut self) {
        self.original = self.newest().clone();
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

    /// The level for stepping a tick, and the regions that changed just before it.
    pub fn at(&self, tick: u64) -> (&Level, &[Bounds]) {
        match self.revisions.iter().rfind(|revision| revision.tick <= tick) {
            Some(revision) => (&revision.level, if revision.tick == tick { &revision.regions } else { &[] }),
            None => (&self.original, &[]),
        }
    }

    pub fn forget_before(&mut self, tick: u64) {
        while let Some(revision) = self.revisions.pop_front_if(|revision| revision.tick < tick) {
            self.original = revision.level;
        }
    }
}

//! What one revision of a level holds of each of its tiles.

use std::sync::Arc;

use super::SurfaceId;
use super::group::Group;
use super::pages::Pages;

/// A square of a heightfield, before any edit.
#[derive(Clone)]
pub(super) struct Patch {
    pub heights: Arc<[i32]>,
    pub surfaces: Arc<[SurfaceId]>,
}

/// The place of one tile. It holds a patch, a group, or nothing.
#[derive(Clone, Default)]
pub(super) struct Slot {
    pub patch: Option<Patch>,
    /// The patch's heights with every edit. They are unknown if it was edited before it was loaded.
    pub heights: Option<Arc<[i32]>>,
    /// The revision that last reshaped it, or 0.
    pub revision: usize,
    pub group: Option<Arc<Group>>,
}

impl Slot {
    fn is_loaded(&self) -> bool {
        self.heights.is_some() || self.group.is_some()
    }
}

#[derive(Clone)]
pub(super) struct Slots {
    slots: Pages<Slot>,
    missing: usize,
}

impl Slots {
    pub fn new(count: usize) -> Self {
        Self { slots: Pages::new(count), missing: count }
    }

    #[inline]
    pub fn get(&self, tile: usize) -> Option<&Slot> {
        self.slots.get(tile)
    }

    pub fn update<T>(&mut self, tile: usize, change: impl FnOnce(&mut Slot) -> T) -> T {
        let slot = self.slots.get_mut(tile);
        self.missing += usize::from(slot.is_loaded());
        let outcome = change(slot);
        self.missing -= usize::from(slot.is_loaded());
        outcome
    }

    pub fn has(&self, tile: usize) -> bool {
        self.get(tile).is_some_and(Slot::is_loaded)
    }

    pub fn is_whole(&self) -> bool {
        self.missing == 0
    }

    #[inline]
    pub fn group(&self, tile: usize) -> Option<&Group> {
        self.get(tile)?.group.as_deref()
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.slots.iter().filter_map(|(_, slot)| slot.group.as_deref())
    }
}

//! The ticks in which a replay was not the match, as when the recording is from other physics.

use fullcircle::recording::Replay;
use fullcircle::sim::PHYSICS_VERSION;

#[derive(Default)]
pub(super) struct Course {
    /// The tick of the latest hash.
    checked: Option<u64>,
    /// Whether the ticks after it are to be doubted until the next.
    is_in_doubt: bool,
    /// In order, each with its first tick and its last.
    astray: Vec<[u64; 2]>,
}

impl Course {
    /// Call after each tick.
    pub fn observe<R>(&mut self, replay: &Replay<R>) {
        let (tick, is_right) = replay.last_check();
        self.is_in_doubt = !replay.is_verified() || replay.physics_version() != PHYSICS_VERSION;
        let before = self.checked.replace(tick);
        if !is_right && before != Some(tick) {
            self.add([before.map_or(tick, |before| before + 1), tick]);
        }
    }

    /// Whether the latest hash was wrong.
    pub fn is_astray(&self) -> bool {
        self.astray.last().is_some_and(|last| Some(last[1]) == self.checked)
    }

    /// The stretches that went astray up to `end`, or that no hash vouches for in a replay that may have.
    pub fn finish(mut self, end: u64) -> Vec<[u64; 2]> {
        if let Some(checked) = self.checked.filter(|&checked| self.is_in_doubt && checked < end) {
            self.add([checked + 1, end]);
        }
        self.astray
    }

    fn add(&mut self, [first, last]: [u64; 2]) {
        match self.astray.last_mut().filter(|before| before[1] + 1 == first) {
            Some(before) => before[1] = last,
            None => self.astray.push([first, last]),
        }
    }
}

/// Whether any of the ticks from `first` to `last` is in one of these stretches.
pub(super) fn overlaps(stretches: &[[u64; 2]], [first, last]: [u64; 2]) -> bool {
    stretches.get(stretches.partition_point(|stretch| stretch[1] < first)).is_some_and(|next| next[0] <= last)
}

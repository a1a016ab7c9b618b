//! Putting snapshots together from their fragments, and keeping them as baselines.

use std::collections::BTreeMap;

use fullcircle_sim::Setting;

use crate::wire::snapshot::{KEPT, Snapshot};
use crate::wire::{Decoded, Malformed};

/// How many snapshots may be waiting for fragments at once.
const UNFINISHED: usize = 32;

#[derive(Default)]
pub(super) struct Assembly {
    unfinished: BTreeMap<u64, Vec<Option<Vec<u8>>>>,
    whole: BTreeMap<u64, Snapshot>,
}

impl Assembly {
    pub fn newest(&self) -> Option<&Snapshot> {
        self.whole.values().next_back()
    }

    pub fn add(
        &mut self,
        setting: &Setting,
        tick: u64,
        (index, count): (usize, usize),
        bytes: Vec<u8>,
    ) -> Decoded<()> {
        let fragments = self.unfinished.entry(tick).or_insert_with(|| vec![None; count]);
        *fragments.get_mut(index).ok_or(Malformed)? = Some(bytes);
        if fragments.iter().all(Option::is_some) {
            let bytes: Vec<u8> =
                self.unfinished.remove(&tick).into_iter().flatten().flatten().flatten().collect();
            let snapshot = Snapshot::decode(&bytes, setting, tick, |then| self.whole.get(&then))?;
            self.whole.insert(tick, snapshot);
        }
        if self.unfinished.len() > UNFINISHED {
            self.unfinished.pop_first();
        }
        if self.whole.len() > KEPT + 1 {
            self.whole.pop_first();
        }
        Ok(())
    }
}

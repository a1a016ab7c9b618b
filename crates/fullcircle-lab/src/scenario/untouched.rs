//! Corrections that no contact explains.

use std::collections::{BTreeMap, BTreeSet};

use fullcircle::sim::EntityId;

use super::Report;
use super::fleet::Fleet;
use crate::Rig;

pub(super) struct Untouched {
    /// The player of each vehicle and trailer.
    owners: BTreeMap<EntityId, usize>,
    /// For each player, the whole seconds in which it was measured, and in or next to which it was touched.
    measured: Vec<BTreeSet<u64>>,
    touched: Vec<BTreeSet<u64>>,
}

impl Untouched {
    pub fn new(fleet: &Fleet) -> Self {
        let owners = fleet.members.iter().enumerate().flat_map(|(player, member)| {
            [member.vehicle].into_iter().chain(member.trailer).map(move |id| (id, player))
        });
        let seconds = vec![BTreeSet::new(); fleet.members.len()];
        Self { owners: owners.collect(), measured: seconds.clone(), touched: seconds }
    }

    /// Call after each tick. Sharing an island with anything but its own trailer counts as a touch.
    pub fn observe(&mut self, rig: &Rig, fleet: &Fleet) {
        let (world, rate) = (rig.server.world(), u64::from(rig.setting().tick_rate()));
        let (second, owner) = (world.tick() / rate, |id| self.owners.get(&id).copied());
        let mut touch = |player: usize| self.touched[player].extend(second.saturating_sub(1)..=second + 1);
        for island in world.islands().filter(|island| island.len() > 1) {
            let owners: BTreeSet<_> = island.map(owner).collect();
            owners.iter().flatten().filter(|_| owners.len() > 1).for_each(|&player| touch(player));
        }
        fleet.rescued.iter().filter_map(|&id| owner(id)).for_each(touch);
        if world.tick().is_multiple_of(rate) {
            for (seconds, meter) in self.measured.iter_mut().zip(&rig.meter.players) {
                seconds.extend(meter.counts_from.filter(|&from| from <= rig.now()).map(|_| second));
            }
        }
    }

    pub fn report(&self, rig: &Rig, report: &mut Report) {
        let (rate, mut seconds, mut corrections) = (u64::from(rig.setting().tick_rate()), 0, 0);
        for ((measured, touched), meter) in self.measured.iter().zip(&self.touched).zip(&rig.meter.players) {
            let mut calm = measured - touched;
            // The run ended during the last.
            if let Some(last) = measured.last() {
                calm.remove(last);
            }
            seconds += calm.len();
            corrections += meter.went_wrong_at().iter().filter(|&tick| calm.contains(&(tick / rate))).count();
        }
        let per_minute = (seconds > 0).then(|| 60.0 * corrections as f64 / seconds as f64);
        report.note("untouched_corrections_per_min", per_minute);
    }
}

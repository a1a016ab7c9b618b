//! Telling one client what is scheduled for the entities that it predicts.

use std::collections::BTreeMap;

use fullcircle_sim::EntityId;

use super::set::PredictedSet;
use crate::Packet;
use crate::server::scheduled::ScheduledValues;
use crate::wire::message::{self, CHANGES_A_MESSAGE, ToClient};

/// For each predicted entity, the serial number of the newest change that the client has been sent.
#[derive(Default)]
pub struct ScheduledSent(BTreeMap<EntityId, u64>);

impl ScheduledSent {
    /// What the client lacks. `tick` has just been stepped.
    pub fn new_messages(
        &mut self,
        scheduled: &ScheduledValues,
        set: &PredictedSet,
        tick: u64,
    ) -> Vec<Packet> {
        self.0.retain(|&id, _| scheduled.has_fields() && set.contains(id));
        let mut news = Vec::new();
        for &id in set.ids.iter().take_while(|_| scheduled.has_fields()) {
            let Some(newest) = scheduled.of(id).iter().map(|pending| pending.serial).max() else { continue };
            let sent = self.0.insert(id, newest);
            let unsent = scheduled.of(id).iter().filter(|pending| Some(pending.serial) > sent);
            news.extend(unsent.map(|pending| (id, pending.tick - tick, pending.change)));
        }
        let parts = news.chunks(CHANGES_A_MESSAGE);
        parts.map(|part| message::packet(&ToClient::ScheduledFields(tick, part.to_vec()))).collect()
    }
}

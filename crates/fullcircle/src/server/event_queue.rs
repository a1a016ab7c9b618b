//! The events that the game has yet to take. Some are withdrawn when what they name has gone.

use std::collections::{BTreeSet, VecDeque};

use fullcircle_sim::EntityId;

use crate::{ClientId, ServerEvent};

#[derive(Default)]
pub struct EventQueue(VecDeque<ServerEvent>);

impl EventQueue {
    pub fn push(&mut self, event: ServerEvent) {
        self.0.push_back(event);
    }

    pub fn extend(&mut self, events: impl IntoIterator<Item = ServerEvent>) {
        self.0.extend(events);
    }

    pub fn poll(&mut self) -> Option<ServerEvent> {
        self.0.pop_front()
    }

    /// A knock that the game has not heard must not be taken for that of the id's next holder.
    pub fn withdraw_knock(&mut self, client: ClientId) {
        self.0.retain(|event| !matches!(event, ServerEvent::Knocked { client: who, .. } if *who == client));
    }

    /// A game that has not heard of a player yet need never, and so is not left to seat someone who has gone.
    /// Says whether that was so.
    pub fn withdraw_arrival(&mut self, client: ClientId) -> bool {
        let is_arrival =
            |event: &ServerEvent| matches!(event, ServerEvent::Joined { client: who, .. } if *who == client);
        let is_message =
            |event: &ServerEvent| matches!(event, ServerEvent::Message { client: who, .. } if *who == client);
        let Some(arrival) = self.0.iter().rposition(is_arrival) else { return false };
        let later = self.0.split_off(arrival).into_iter().skip(1);
        self.0.extend(later.filter(|event| !is_message(event)));
        true
    }

    /// A game may remove what a player has left behind without asking whether it is there.
    pub fn forget_entities(&mut self, gone: &BTreeSet<EntityId>) {
        for event in &mut self.0 {
            if let ServerEvent::Left { entity, .. } = event {
                entity.take_if(|id| gone.contains(id));
            }
        }
    }
}

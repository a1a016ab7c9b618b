//! The events that the game has yet to take. Some are withdrawn when what they name has gone.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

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

    /// Takes back a player's `Joined` if the game has not heard it, so that it is not left to seat someone who has
    /// gone. Returns that event's `again`. If it was their first, their messages go with it.
    pub fn withdraw_arrival(&mut self, client: ClientId) -> Option<bool> {
        let is_arrival =
            |event: &ServerEvent| matches!(event, ServerEvent::Joined { client: who, .. } if *who == client);
        let is_message =
            |event: &ServerEvent| matches!(event, ServerEvent::Message { client: who, .. } if *who == client);
        let mut later = self.0.split_off(self.0.iter().rposition(is_arrival)?);
        let again = matches!(later.pop_front(), Some(ServerEvent::Joined { again: true, .. }));
        self.0.extend(later.into_iter().filter(|event| again || !is_message(event)));
        Some(again)
    }

    /// Drops all that is about the world of a match that has ended. Returns each player whose arrival in it is
    /// [withdrawn](Self::withdraw_arrival), with that event's `again`.
    pub fn end_match(&mut self) -> BTreeMap<ClientId, bool> {
        let mut arrivals = BTreeMap::new();
        self.0.retain_mut(|event| match event {
            ServerEvent::Joined { client, again, .. } => {
                arrivals.insert(*client, *again);
                false
            }
            ServerEvent::Message { client, .. } => arrivals.get(client) != Some(&false),
            ServerEvent::Left { client, entity, .. } => {
                *entity = None;
                arrivals.remove(client) != Some(false)
            }
            ServerEvent::Granted { .. }
            | ServerEvent::Entered { .. }
            | ServerEvent::Exited { .. }
            | ServerEvent::Boarded { .. }
            | ServerEvent::Alighted { .. }
            | ServerEvent::Fell { .. }
            | ServerEvent::Unseated { .. } => false,
            ServerEvent::Knocked { .. }
            | ServerEvent::Refused { .. }
            | ServerEvent::Overloaded { .. }
            | ServerEvent::Away { .. }
            | ServerEvent::Returned { .. }
            | ServerEvent::PlatformDiffers(_) => true,
        });
        arrivals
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

//! The game's properties, who may see each, and what has changed since the last tick.

mod feed;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use feed::Feed;
use fullcircle_sim::EntityId;

use super::connections::Transmits;
use super::replication::Audiences;
use super::seats::Seats;
use crate::properties::PropertyChange;
use crate::{Audience, ClientId, Owner, Properties, PropertyError, Value};

type Key = (Owner, Arc<str>);

#[derive(Default)]
pub struct ReplicatedProperties {
    values: Properties,
    /// Of those that not everyone may see.
    audiences: BTreeMap<Key, Audience>,
    /// Each that has been touched since the last commit, with the value that it had then.
    touched: BTreeMap<Key, Option<Value>>,
    /// Clients know a property by its slot. These three are as of the last commit.
    slots: BTreeMap<Key, u16>,
    keys: Vec<Option<Key>>,
    free_slots: Vec<u16>,
    /// For each player who is connected.
    feeds: BTreeMap<ClientId, Feed>,
}

/// What the game does.
impl ReplicatedProperties {
    pub fn values(&self) -> &Properties {
        &self.values
    }

    pub fn audience(&self, owner: Owner, name: &str) -> Audience {
        self.audiences.get(&(owner, name.into())).cloned().unwrap_or_default()
    }

    /// With no audience, it keeps the one that it has.
    pub fn set(
        &mut self,
        owner: Owner,
        name: &str,
        value: Value,
        audience: Option<Audience>,
    ) -> Result<(), PropertyError> {
        let is_same = self.values.get(owner, name) == Some(&value);
        if is_same && audience.as_ref().is_none_or(|audience| *audience == self.audience(owner, name)) {
            return Ok(());
        }
        let (was, key) = (self.values.set(owner, name, value)?, (owner, Arc::from(name)));
        match audience {
            Some(Audience::Everyone) => _ = self.audiences.remove(&key),
            Some(audience) => _ = self.audiences.insert(key.clone(), audience),
            None => {}
        }
        self.touched.entry(key).or_insert(was);
        Ok(())
    }

    pub fn remove(&mut self, owner: Owner, name: &str) -> Option<Value> {
        let (was, key) = (self.values.remove(owner, name)?, (owner, Arc::from(name)));
        self.audiences.remove(&key);
        self.touched.entry(key).or_insert_with(|| Some(was.clone()));
        Some(was)
    }

    /// Removes all of an owner's, and returns them.
    pub fn remove_owner(&mut self, owner: Owner) -> Vec<(String, Value, Audience)> {
        let names: Vec<String> = self.values.of(owner).map(|(name, _)| name.into()).collect();
        let take = |name: String| {
            let audience = self.audience(owner, &name);
            self.remove(owner, &name).map(|value| (name, value, audience))
        };
        names.into_iter().filter_map(take).collect()
    }

    /// Drops those of entities, as clients do at a change of level.
    pub fn end_match(&mut self) {
        let owners = self.values.iter().map(|(owner, ..)| owner);
        let entities: Vec<Owner> = owners.filter(|owner| matches!(owner, Owner::Entity(_))).collect();
        entities.into_iter().for_each(|owner| _ = self.remove_owner(owner));
        // Or one that the next match sets under the same id and name would pass for unchanged.
        self.commit();
    }
}

/// Clients.
impl ReplicatedProperties {
    pub fn add_client(&mut self, client: ClientId) {
        self.feeds.entry(client).or_insert_with(|| Feed::new(self.slots.values().copied()));
    }

    /// Gives a player's properties, and their place in each audience, to the id that they now go by. With no such id,
    /// those go.
    pub fn renumber(&mut self, was: ClientId, client: Option<ClientId>) {
        self.feeds.remove(&was);
        self.audiences.values_mut().for_each(|audience| audience.replace(was, client));
        let theirs = self.remove_owner(was.into());
        let Some(client) = client else { return };
        for (name, value, audience) in theirs {
            // It has just been within every limit.
            _ = self.set(client.into(), &name, value, Some(audience));
        }
    }

    /// Call when who may see an entity's properties may have changed: for one client, or else for all.
    pub fn reconsider(&mut self, entity: EntityId, client: Option<ClientId>) {
        let owner = Owner::Entity(entity);
        let clients = client.map_or(ClientId(0)..=ClientId(u64::MAX), |client| client..=client);
        for (_, &slot) in
            self.slots.range((owner, Arc::<str>::default())..).take_while(|(key, _)| key.0 == owner)
        {
            self.feeds.range_mut(clients.clone()).for_each(|(_, feed)| feed.enqueue(slot, false));
        }
    }

    /// Says whether an honest client could have sent one.
    pub fn take_receipt(&mut self, client: ClientId) -> bool {
        self.feeds.get_mut(&client).is_some_and(Feed::take_receipt)
    }

    /// Queues for each client the sum of what has happened since the last call, and returns it. Removals come first, so
    /// that no limit is passed on the way.
    pub fn commit(&mut self) -> Vec<PropertyChange> {
        let (mut changes, mut touched) = (Vec::new(), std::mem::take(&mut self.touched));
        touched.retain(|key, _| {
            let stays = self.values.get(key.0, &key.1).is_some();
            if !stays && let Some(slot) = self.slots.remove(key) {
                self.keys[usize::from(slot)] = None;
                self.free_slots.push(slot);
                self.feeds.values_mut().for_each(|feed| feed.free(slot));
                changes.push((key.0, key.1.to_string(), None));
            }
            stays
        });
        for (key, was) in touched {
            let (slot, value) = (self.slot_for(&key), self.values.get(key.0, &key.1));
            let has_new_value = value != was.as_ref();
            self.feeds.values_mut().for_each(|feed| feed.enqueue(slot, has_new_value));
            changes.extend(has_new_value.then(|| (key.0, key.1.to_string(), value.cloned())));
        }
        changes
    }

    fn slot_for(&mut self, key: &Key) -> u16 {
        *self.slots.entry(key.clone()).or_insert_with(|| {
            let slot = self.free_slots.pop().unwrap_or_else(|| {
                self.keys.push(None);
                (self.keys.len() - 1) as u16
            });
            self.keys[usize::from(slot)] = Some(key.clone());
            slot
        })
    }

    /// Call just after [`commit`](Self::commit). Who may see what is judged here, as each update is written.
    pub fn send(&mut self, seats: &Seats, entities: &Audiences, now: Duration, transmits: &mut Transmits) {
        let Self { values, audiences, keys, feeds, .. } = self;
        for (&client, feed) in feeds {
            let visible = |slot: u16| {
                let key = keys[usize::from(slot)].as_ref()?;
                let (is_owner, sees_owner) = match key.0 {
                    Owner::Match => (false, true),
                    Owner::Player(player) => (player == client, true),
                    Owner::Entity(id) => (seats.has(client, id), entities.admit(id, client)),
                };
                let is_admitted = match audiences.get(key) {
                    Some(Audience::Owner) => is_owner,
                    audience => audience.is_none_or(|audience| audience.admits(client)),
                };
                (is_admitted && (is_owner || sees_owner)).then_some((
                    key.0,
                    &*key.1,
                    values.get(key.0, &key.1)?,
                ))
            };
            transmits.push_all(client, feed.next_message(now, visible));
        }
    }
}

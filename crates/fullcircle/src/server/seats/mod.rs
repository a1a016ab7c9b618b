//! Who sits where, and so whose inputs are read.

mod rules;

use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::{DVec3, Entity, EntityId, FieldChange, KindId, Schema, Setting, World};
pub use rules::{exists, is_walker};

use crate::wire::message::{self, SEATS_A_MESSAGE, ToClient};
use crate::{ClientId, Packet, Seat};

/// A walker in a seat. It is out of the world, so it costs nothing and nothing can touch it.
pub struct Stowed {
    pub entity: Entity,
    pub seat: Seat,
    pub client: Option<ClientId>,
}

#[derive(Default)]
pub struct Seats {
    /// Of players who are here, loading or away.
    seated: BTreeMap<ClientId, Seat>,
    /// Changes to that which clients have yet to be told of.
    unsent: Vec<(ClientId, Option<Seat>)>,
    /// Where players who are away or loading will watch from.
    kept_places: BTreeMap<ClientId, DVec3>,
    stowed: BTreeMap<EntityId, Stowed>,
    locked: BTreeSet<EntityId>,
}

impl Seats {
    pub fn seat_of(&self, client: ClientId) -> Option<Seat> {
        self.seated.get(&client).copied()
    }

    pub fn seated(&self) -> impl Iterator<Item = (ClientId, Seat)> {
        self.seated.iter().map(|(&client, &seat)| (client, seat))
    }

    /// Whether a client sits in an entity, or has brought it into a seat as their walker.
    pub fn has(&self, client: ClientId, id: EntityId) -> bool {
        self.seat_of(client).is_some_and(|seat| seat.entity == id)
            || self.stowed(id).is_some_and(|stowed| stowed.client == Some(client))
    }

    pub fn occupant(&self, seat: Seat) -> Option<ClientId> {
        self.seated().find(|&(_, theirs)| theirs == seat).map(|(client, _)| client)
    }

    /// Whether anyone but `client` has a seat.
    pub fn is_taken(&self, seat: Seat, client: Option<ClientId>) -> bool {
        self.occupant(seat).is_some_and(|other| Some(other) != client)
            || self.stowed.values().any(|stowed| stowed.seat == seat && stowed.client.is_none())
    }

    /// Returns the seat that the client had.
    pub fn assign(&mut self, client: ClientId, seat: Option<Seat>) -> Option<Seat> {
        let was = match seat {
            Some(seat) => self.seated.insert(client, seat),
            None => self.seated.remove(&client),
        };
        self.unsent.extend((was != seat).then_some((client, seat)));
        was
    }

    pub fn keep_place(&mut self, client: ClientId, place: Option<DVec3>) {
        self.kept_places.extend(place.map(|place| (client, place)));
    }

    pub fn take_place(&mut self, client: ClientId) -> Option<DVec3> {
        self.kept_places.remove(&client)
    }

    pub fn set_locked(&mut self, id: EntityId, is_locked: bool) {
        _ = if is_locked { self.locked.insert(id) } else { self.locked.remove(&id) };
    }

    pub fn is_locked(&self, id: EntityId) -> bool {
        self.locked.contains(&id)
    }

    pub fn locked(&self) -> impl Iterator<Item = EntityId> {
        self.locked.iter().copied()
    }

    pub fn stow(&mut self, stowed: Stowed) {
        self.stowed.insert(stowed.entity.id, stowed);
    }

    pub fn unstow(&mut self, walker: EntityId) -> Option<Stowed> {
        self.stowed.remove(&walker)
    }

    pub fn move_stowed(&mut self, walker: EntityId, seat: Seat) {
        self.stowed.entry(walker).and_modify(|stowed| stowed.seat = seat);
    }

    pub fn stowed(&self, walker: EntityId) -> Option<&Stowed> {
        self.stowed.get(&walker)
    }

    pub fn all_stowed(&self) -> impl Iterator<Item = &Stowed> {
        self.stowed.values()
    }

    /// The walker that a client has brought into its seat.
    pub fn stowed_by(&self, client: ClientId) -> Option<EntityId> {
        self.all_stowed().find(|stowed| stowed.client == Some(client)).map(|stowed| stowed.entity.id)
    }

    /// A client's walker, on foot or in a seat.
    pub fn walker_of(&self, world: &World, client: ClientId) -> Option<EntityId> {
        let on_foot = self.seat_of(client).map(|seat| seat.entity).filter(|&id| is_walker(world, id));
        on_foot.or_else(|| self.stowed_by(client))
    }

    /// Gives a player's stowed walker to the id that they now go by.
    pub fn renumber(&mut self, was: ClientId, client: ClientId) {
        let walkers = self.stowed.values_mut().filter(|stowed| stowed.client == Some(was));
        walkers.for_each(|stowed| stowed.client = Some(client));
    }

    /// Brings the stowed walkers of a kind that has been redefined up to date, and returns their players.
    pub fn redefine(&mut self, kind: KindId, [old, new]: [&Schema; 2]) -> Vec<ClientId> {
        let adopt = |stowed: &mut Stowed| {
            stowed.entity.state = new.adopt(old, &stowed.entity.state);
            stowed.client
        };
        self.stowed.values_mut().filter(|stowed| stowed.entity.kind == kind).filter_map(adopt).collect()
    }

    /// Changes some fields of a walker, if it is stowed, and returns its player.
    pub fn feed_stowed(
        &mut self,
        setting: &Setting,
        walker: EntityId,
        changes: impl Iterator<Item = FieldChange>,
    ) -> Option<ClientId> {
        let Stowed { entity, client, .. } = self.stowed.get_mut(&walker)?;
        let mut values = entity.state.values().to_vec();
        for FieldChange { field, steps } in changes {
            *values.get_mut(usize::from(field))? = steps;
        }
        entity.state = setting.kind(entity.kind)?.schema().state(&values)?;
        *client
    }

    /// A client needs its walker's state to predict getting out.
    pub fn stowed_message(&self, client: ClientId) -> ToClient {
        let walker = self.stowed_by(client).map(|id| &self.stowed[&id].entity);
        ToClient::Stowed(walker.map(|walker| (walker.id, walker.kind.0, walker.state.values().to_vec())))
    }

    /// What a client is sent as it joins.
    pub fn join_messages(&self) -> Vec<Packet> {
        messages(&self.seated().map(|(client, seat)| (client, Some(seat))).collect::<Vec<_>>())
    }

    /// What every client in the match is sent in this tick.
    pub fn take_new_messages(&mut self) -> Vec<Packet> {
        messages(&std::mem::take(&mut self.unsent))
    }
}

fn messages(seats: &[(ClientId, Option<Seat>)]) -> Vec<Packet> {
    seats.chunks(SEATS_A_MESSAGE).map(|seats| message::packet(&ToClient::Seats(seats.to_vec()))).collect()
}

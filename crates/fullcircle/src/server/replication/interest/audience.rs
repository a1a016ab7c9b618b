//! Who may see what.

use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::{DVec3, EntityId};
use serde::{Deserialize, Serialize};

use super::grid::{Place, distance};
use crate::ClientId;
use crate::server::replication::ReplicationCache;
use crate::server::replication::always_predicted::Focus;

/// The clients that are told of an entity or of a property. Whoever sits in an entity is always told of the entity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Audience {
    /// All clients. An entity must also be within their view distance.
    #[default]
    Everyone,
    /// Only these.
    Only(BTreeSet<ClientId>),
    /// All but these.
    Except(BTreeSet<ClientId>),
    /// Only its own: the player whose property it is, or whoever sits in the entity or walks as it. For a property of
    /// the match, that is nobody.
    Owner,
}

impl Audience {
    /// Whether it admits a client that is not the owner.
    pub(crate) fn admits(&self, client: ClientId) -> bool {
        match self {
            Self::Everyone => true,
            Self::Only(clients) => clients.contains(&client),
            Self::Except(clients) => !clients.contains(&client),
            Self::Owner => false,
        }
    }

    /// The same, with only some clients in its list.
    pub(crate) fn among(mut self, is_kept: impl Fn(&ClientId) -> bool) -> Self {
        if let Self::Only(clients) | Self::Except(clients) = &mut self {
            clients.retain(is_kept);
        }
        self
    }

    pub(crate) fn replace(&mut self, was: ClientId, client: Option<ClientId>) {
        if let Self::Only(clients) | Self::Except(clients) = self
            && clients.remove(&was)
        {
            clients.extend(client);
        }
    }
}

/// The entities that not everyone may see.
#[derive(Default)]
pub struct Audiences(BTreeMap<EntityId, Audience>);

impl Audiences {
    pub fn set(&mut self, id: EntityId, audience: Audience) {
        match audience {
            Audience::Everyone => self.0.remove(&id),
            _ => self.0.insert(id, audience),
        };
    }

    /// Whether a client that does not sit in an entity may see it.
    pub fn admit(&self, id: EntityId, client: ClientId) -> bool {
        self.0.get(&id).is_none_or(|audience| audience.admits(client))
    }

    pub fn restricts(&self, id: EntityId) -> bool {
        self.0.contains_key(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Audience)> {
        self.0.iter().map(|(&id, audience)| (id, audience))
    }

    /// Gives a client another id in every list, or takes it out of them.
    pub fn renumber(&mut self, was: ClientId, client: Option<ClientId>) {
        self.0.values_mut().for_each(|audience| audience.replace(was, client));
    }
}

/// Where a client looks from, and what it may see.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    /// A client that has never had an entity is near everything.
    pub place: Option<DVec3>,
    pub range: f64,
    pub client: ClientId,
    pub own: Option<EntityId>,
    pub audiences: &'a Audiences,
}

impl Viewpoint<'_> {
    pub fn may_see(&self, id: EntityId) -> bool {
        self.own == Some(id) || self.audiences.admit(id, self.client)
    }

    /// On the map. What is hidden, or has gone, is out of any range. What is predicted at any distance is within it.
    #[inline]
    pub fn distance(&self, cache: &ReplicationCache, slot: u32) -> f64 {
        let place =
            cache.place(slot).filter(|_| self.audiences.0.is_empty() || self.may_see(cache.at(slot).id));
        let Some(place) = place else { return f64::INFINITY };
        let distance = self.on_map().map_or(0.0, |own| distance(own, place));
        let is_kept = distance > self.range && self.foci(cache).any(|focus| focus.has(cache.at(slot).id));
        if is_kept { self.range } else { distance }
    }

    /// The entities that are always predicted, less those that are hidden.
    pub fn foci<'a>(&self, cache: &'a ReplicationCache) -> impl Iterator<Item = &'a Focus> {
        cache.always_predicted().foci().iter().filter(|focus| self.may_see(focus.id))
    }

    pub fn on_map(&self) -> Option<Place> {
        self.place.map(|place| [place.x, place.z])
    }
}

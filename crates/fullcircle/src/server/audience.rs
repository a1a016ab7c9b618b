//! Who may see what.

use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::{DVec3, EntityId};
use serde::{Deserialize, Serialize};

use super::catalogue::Catalogue;
use super::grid::{Place, distance};
use super::{Server, ServerError};
use crate::ClientId;

/// The clients that are told of an entity. Whoever sits in it always is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Audience {
    /// All that are within the view distance.
    #[default]
    Everyone,
    /// Only these.
    Only(BTreeSet<ClientId>),
    /// All but these.
    Except(BTreeSet<ClientId>),
}

impl Audience {
    pub(super) fn admits(&self, client: ClientId) -> bool {
        match self {
            Self::Everyone => true,
            Self::Only(clients) => clients.contains(&client),
            Self::Except(clients) => !clients.contains(&client),
        }
    }

    pub(super) fn replace(&mut self, was: ClientId, client: Option<ClientId>) {
        if let Self::Only(clients) | Self::Except(clients) = self
            && clients.remove(&was)
        {
            clients.extend(client);
        }
    }
}

pub(super) type Audiences = BTreeMap<EntityId, Audience>;

/// Where a client looks from, and what it may see.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint<'a> {
    /// A client that has never had an entity is near everything.
    pub place: Option<DVec3>,
    pub range: f64,
    pub client: ClientId,
    pub own: Option<EntityId>,
    pub audiences: &'a Audiences,
}

impl Viewpoint<'_> {
    pub fn may_see(&self, id: EntityId) -> bool {
        self.own == Some(id) || self.audiences.get(&id).is_none_or(|audience| audience.admits(self.client))
    }

    /// On the map. What is hidden, or has gone, is out of any range.
    #[inline]
    pub fn distance(&self, catalogue: &Catalogue, slot: u32) -> f64 {
        let place = catalogue
            .place(slot)
            .filter(|_| self.audiences.is_empty() || self.may_see(catalogue.at(slot).id));
        place.map_or(f64::INFINITY, |place| self.on_map().map_or(0.0, |own| distance(own, place)))
    }

    pub fn on_map(&self) -> Option<Place> {
        self.place.map(|place| [place.x, place.z])
    }
}

impl Server {
    /// Says which clients are sent an entity's state, inputs and impacts. To the rest it is gone.
    ///
    /// It is still there: whoever runs into it is corrected. What it fires is seen by everyone, and so is
    /// who sits in it.
    pub fn set_audience(&mut self, entity: EntityId, audience: Audience) -> Result<(), ServerError> {
        self.find(entity)?;
        match audience {
            Audience::Everyone => self.audiences.remove(&entity),
            _ => self.audiences.insert(entity, audience),
        };
        self.revealed.push(entity);
        Ok(())
    }
}

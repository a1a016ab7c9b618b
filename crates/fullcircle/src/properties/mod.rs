//! Named values that the step never reads, as a server, a client and a replay each hold them.

mod value;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use fullcircle_sim::EntityId;
use serde::{Deserialize, Serialize};
pub use value::Value;

use crate::ClientId;

/// The most properties that a server holds, of all owners together.
pub const MAX_PROPERTIES: usize = 65_536;
/// The longest name of a property, in bytes.
pub const MAX_PROPERTY_NAME_BYTES: usize = 64;
/// The most text or bytes in one property.
pub const MAX_PROPERTY_BYTES: usize = 1024;

/// What a property belongs to. A `ClientId` or an `EntityId` converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    /// The match as a whole.
    Match,
    /// A player who is here, loading or away.
    Player(ClientId),
    /// An entity, or a walker that is in a seat.
    Entity(EntityId),
}

impl From<ClientId> for Owner {
    fn from(client: ClientId) -> Self {
        Self::Player(client)
    }
}

impl From<EntityId> for Owner {
    fn from(entity: EntityId) -> Self {
        Self::Entity(entity)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Match => write!(f, "the match"),
            Self::Player(client) => write!(f, "player {client}"),
            Self::Entity(entity) => write!(f, "entity {entity}"),
        }
    }
}

/// Why a property was not set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PropertyError {
    /// The name is empty, is over [`MAX_PROPERTY_NAME_BYTES`], or has a control character.
    #[error("a property's name must be 1 to 64 bytes long, with no control characters")]
    BadName,
    /// The value has this many bytes, which is over [`MAX_PROPERTY_BYTES`].
    #[error("the property's value is {0} bytes, and the limit is 1,024; split it, or send it as a message")]
    TooLarge(usize),
    /// The value is infinite, or not a number.
    #[error("a property's number must be finite")]
    NotFinite,
    /// There are [`MAX_PROPERTIES`] already.
    #[error("there are already 65,536 properties; remove some first")]
    TooMany,
}

/// A property's new value, or `None` if it has been removed.
pub(crate) type PropertyChange = (Owner, String, Option<Value>);

type Named = BTreeMap<Arc<str>, Value>;

/// Replicated properties: named values of the match, of players and of entities, such as a score, a team or a lap.
///
/// A game [sets them on the server](crate::Server::set_property), and reads them there, on a
/// [client](crate::Client::properties) or in a [replay](crate::recording::Replay::properties). A clone is cheap, and stays
/// as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    owners: Arc<BTreeMap<Owner, Arc<Named>>>,
    count: usize,
}

impl Properties {
    /// One property's value.
    pub fn get(&self, owner: impl Into<Owner>, name: &str) -> Option<&Value> {
        self.owners.get(&owner.into())?.get(name)
    }

    /// One owner's properties, in the order of their names.
    pub fn of(&self, owner: impl Into<Owner>) -> impl Iterator<Item = (&str, &Value)> {
        let named = self.owners.get(&owner.into()).into_iter().flat_map(|named| named.iter());
        named.map(|(name, value)| (&**name, value))
    }

    /// Each owner that has a property of this name, with its value. A scoreboard is `named("score")`.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (Owner, &'a Value)> {
        self.owners.iter().filter_map(move |(&owner, named)| Some((owner, named.get(name)?)))
    }

    /// All of them: the match's, then players', then entities'.
    pub fn iter(&self) -> impl Iterator<Item = (Owner, &str, &Value)> {
        let owners = self.owners.iter();
        owners.flat_map(|(&owner, named)| named.iter().map(move |(name, value)| (owner, &**name, value)))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Returns the value that it replaced. Every limit is checked here, so no server or file can exceed one.
    pub(crate) fn set(
        &mut self,
        owner: Owner,
        name: &str,
        value: Value,
    ) -> Result<Option<Value>, PropertyError> {
        if !(1..=MAX_PROPERTY_NAME_BYTES).contains(&name.len()) || name.contains(char::is_control) {
            return Err(PropertyError::BadName);
        }
        if value.size() > MAX_PROPERTY_BYTES {
            return Err(PropertyError::TooLarge(value.size()));
        }
        if value.as_real().is_some_and(|number| !number.is_finite()) {
            return Err(PropertyError::NotFinite);
        }
        if self.count == MAX_PROPERTIES && self.get(owner, name).is_none() {
            return Err(PropertyError::TooMany);
        }
        let named = Arc::make_mut(Arc::make_mut(&mut self.owners).entry(owner).or_default());
        if let Some(held) = named.get_mut(name) {
            return Ok(Some(std::mem::replace(held, value)));
        }
        self.count += 1;
        Ok(named.insert(name.into(), value))
    }

    pub(crate) fn remove(&mut self, owner: Owner, name: &str) -> Option<Value> {
        self.get(owner, name)?;
        let owners = Arc::make_mut(&mut self.owners);
        let named = Arc::make_mut(owners.get_mut(&owner)?);
        let value = named.remove(name);
        if named.is_empty() {
            owners.remove(&owner);
        }
        self.count -= 1;
        value
    }

    /// How it differs from another. What the two still share since a clone is not looked at.
    pub(crate) fn changes_since(&self, old: &Self) -> Vec<PropertyChange> {
        let gone = old.unshared(self).filter(|&(owner, name, _)| self.get(owner, name).is_none());
        let new = self.unshared(old).filter(|&(owner, name, value)| old.get(owner, name) != Some(value));
        gone.map(|(owner, name, _)| (owner, name.into(), None))
            .chain(new.map(|(owner, name, value)| (owner, name.into(), Some(value.clone()))))
            .collect()
    }

    fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Owner, &'a str, &'a Value)> {
        let owners = (!Arc::ptr_eq(&self.owners, &other.owners)).then(|| self.owners.iter());
        (owners.into_iter().flatten())
            .filter(|(owner, named)| other.owners.get(owner).is_none_or(|theirs| !Arc::ptr_eq(named, theirs)))
            .flat_map(|(&owner, named)| named.iter().map(move |(name, value)| (owner, &**name, value)))
    }

    pub(crate) fn apply(&mut self, (owner, name, value): PropertyChange) -> Result<(), PropertyError> {
        match value {
            Some(value) => _ = self.set(owner, &name, value)?,
            None => _ = self.remove(owner, &name),
        }
        Ok(())
    }
}

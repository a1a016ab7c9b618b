//! Replicated properties.

use crate::{Audience, Owner, Properties, Server, ServerError, Value};

impl Server {
    /// Sets a replicated property: a named value that the step never reads, such as a score. Clients are sent it with the
    /// next tick, and those who join later get it too. Setting the value that it has costs nothing.
    ///
    /// A new property is for everyone, and one that exists keeps its audience. It goes when its owner does. A
    /// [change of level](Self::change_level) keeps those of the match and of players.
    ///
    /// ```
    /// use fullcircle::{Owner, Value};
    /// # use fullcircle::sim::{Setting, SettingDef, World};
    /// # use fullcircle_assets::{builtin_level, presets};
    /// # let world = World::new(Setting::new(SettingDef::new(builtin_level(), presets()))?);
    /// # let mut server = fullcircle::Server::new(world, Default::default(), Default::default())?;
    ///
    /// server.set_property(Owner::Match, "laps", 3)?;
    /// assert_eq!(server.property(Owner::Match, "laps").and_then(Value::as_int), Some(3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_property(
        &mut self,
        owner: impl Into<Owner>,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<(), ServerError> {
        let owner = self.existing(owner.into())?;
        Ok(self.current.properties.set(owner, name, value.into(), None)?)
    }

    /// As [`set_property`](Self::set_property), and says which clients are sent it. The rest learn neither its name nor its
    /// value, and any of them that had it are told that it has gone.
    ///
    /// Whatever the audience, an entity's property is not sent to a client from which the entity is
    /// [hidden](Self::set_audience).
    pub fn set_property_for(
        &mut self,
        owner: impl Into<Owner>,
        name: &str,
        value: impl Into<Value>,
        audience: Audience,
    ) -> Result<(), ServerError> {
        let owner = self.existing(owner.into())?;
        Ok(self.current.properties.set(owner, name, value.into(), Some(audience))?)
    }

    /// Removes a property, with its audience, and returns the value that it had.
    pub fn remove_property(&mut self, owner: impl Into<Owner>, name: &str) -> Option<Value> {
        self.current.properties.remove(owner.into(), name)
    }

    /// One property's value.
    pub fn property(&self, owner: impl Into<Owner>, name: &str) -> Option<&Value> {
        self.properties().get(owner, name)
    }

    /// Every property, whatever its audience.
    pub fn properties(&self) -> &Properties {
        self.current.properties.values()
    }

    fn existing(&self, owner: Owner) -> Result<Owner, ServerError> {
        match owner {
            Owner::Player(client) if !self.connections.is_player(client) => {
                Err(ServerError::NoSuchClient(client))
            }
            Owner::Entity(id) if self.current.seats.stowed(id).is_none() => {
                Ok(self.current.find(id).map(|_| owner)?)
            }
            _ => Ok(owner),
        }
    }
}

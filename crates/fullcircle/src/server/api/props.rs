//! The level's own props.

use fullcircle_sim::EntityId;

use crate::{Server, ServerError};

impl Server {
    /// Which of the level's props an entity is or was, as an index for [`World::prop_start`](crate::sim::World::prop_start).
    ///
    /// In a new match that is its id less one. It is not so after a [save](crate::save) has opened on a level with other
    /// props, so keep ids in your own state, and ask for indices when you need them.
    pub fn prop_index(&self, entity: EntityId) -> Option<usize> {
        self.current.props.index_of(entity)
    }

    /// Says that an entity is now one of the level's props, as when the game has put back one that fell. It then goes if
    /// the level loses that prop.
    pub fn replace_prop(&mut self, index: usize, entity: EntityId) -> Result<(), ServerError> {
        self.current.find(entity)?;
        self.current.props.replace(index, entity).then_some(()).ok_or(ServerError::NoSuchProp(index))
    }
}

//! Replicated properties as components and messages.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use fullcircle::{ClientEvent, Owner, Value};

use crate::{ClientNews, GameView, Networked};

/// On each [`Networked`] entity: its properties, by name. It changes only when they do. For those of the match, of
/// players and of entities out of view, ask a [`GameView`].
#[derive(Component, Clone, Debug, Default, PartialEq, Deref)]
pub struct EntityProperties(pub BTreeMap<String, Value>);

/// A property has come, changed or gone.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PropertyChanged {
    /// Whose.
    pub owner: Owner,
    /// The owner's Bevy entity, if it is an entity that is in view.
    pub entity: Option<Entity>,
    /// Which one.
    pub name: String,
    /// `None` if it has been removed, or if this client has left its audience.
    pub value: Option<Value>,
}

pub(crate) fn mirror(
    source: GameView,
    mut news: MessageReader<ClientNews>,
    mut changes: MessageWriter<PropertyChanged>,
    new: Query<Entity, Added<Networked>>,
    mut entities: Query<(&Networked, &mut EntityProperties)>,
) {
    let mut stale: BTreeSet<_> = new.iter().collect();
    for ClientNews(event) in news.read() {
        let ClientEvent::PropertyChanged { owner, name, value, .. } = event else { continue };
        let entity = if let Owner::Entity(id) = owner { source.entity(*id) } else { None };
        stale.extend(entity);
        changes.write(PropertyChanged { owner: *owner, entity, name: name.clone(), value: value.clone() });
    }
    for entity in stale {
        let Ok((networked, mut properties)) = entities.get_mut(entity) else { continue };
        let named = source.properties().of(networked.id).map(|(name, value)| (name.into(), value.clone()));
        properties.set_if_neq(EntityProperties(named.collect()));
    }
}

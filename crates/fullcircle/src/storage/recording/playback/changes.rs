//! What a playback tells its game, in the terms that a client would.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use fullcircle_sim::{EntityId, Impact, KindId, Setting, World};

use crate::recording::Replay;
use crate::wire::impact::SAME_IMPACT;
use crate::{ClientEvent, Properties, ViewEntity};

/// The tick of each pair's latest impact, so that further blows make no new event.
#[derive(Default)]
pub(super) struct RecentImpacts(BTreeMap<(EntityId, Option<EntityId>), u64>);

impl RecentImpacts {
    /// Those of the last step that are new events.
    pub fn note(&mut self, world: &World) -> Vec<Impact> {
        let (tick, window) = (world.tick(), world.setting().ticks_in(SAME_IMPACT));
        self.0.retain(|_, then| tick.abs_diff(*then) <= window);
        let is_new = |impact: &Impact| *self.0.entry((impact.entity, impact.other)).or_insert(tick) == tick;
        world.impacts().iter().copied().filter(is_new).collect()
    }
}

/// What the game was last told of. Comparing with it serves for playing and for seeking alike.
pub(super) struct Changes {
    setting: Arc<Setting>,
    properties: Properties,
    pub events: VecDeque<ClientEvent>,
}

impl Changes {
    pub fn new<R>(replay: &Replay<R>) -> Self {
        let (setting, events) = (replay.world().setting().clone(), [ClientEvent::Joined].into());
        let mut changes = Self { setting, properties: Properties::default(), events };
        changes.note_properties(replay.properties());
        changes
    }

    /// Compares the definitions, and then the kinds of some entities as they were last drawn.
    pub fn note_kinds<'a>(&mut self, world: &World, drawn: impl Iterator<Item = &'a ViewEntity>) {
        if !Arc::ptr_eq(world.setting(), &self.setting) {
            let old = std::mem::replace(&mut self.setting, world.setting().clone());
            for (kind, new) in (0..).map(KindId).zip(world.setting().kinds()) {
                match old.kind(kind) {
                    None => self.events.push_back(ClientEvent::KindAdded(kind)),
                    Some(old) if old.definition() == new.definition() => {}
                    Some(_) => self.events.push_back(ClientEvent::Redefined(kind)),
                }
            }
        }
        let changed = drawn.filter_map(|drawn| world.get(drawn.id).filter(|now| now.kind != drawn.kind));
        let changed: BTreeMap<_, _> = changed.map(|entity| (entity.id, entity.kind)).collect();
        self.events
            .extend(changed.into_iter().map(|(entity, kind)| ClientEvent::KindChanged { entity, kind }));
    }

    pub fn note_properties(&mut self, properties: &Properties) {
        let old = std::mem::replace(&mut self.properties, properties.clone());
        let changes = properties.changes_since(&old).into_iter();
        self.events.extend(changes.map(|(owner, name, value)| ClientEvent::PropertyChanged {
            owner,
            name,
            value,
        }));
    }
}

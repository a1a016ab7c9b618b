//! What a playback tells its game, in the terms that a client would.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use fullcircle_sim::{EntityId, Impact, KindId, Setting, World};

use crate::recording::Replay;
use crate::wire::impact::SAME_IMPACT;
use crate::{ClientEvent, Properties};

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
        let (setting, properties) = (replay.world().setting().clone(), Properties::default());
        let mut changes = Self { setting, properties, events: [ClientEvent::Joined].into() };
        changes.note(replay);
        changes
    }

    pub fn note<R>(&mut self, replay: &Replay<R>) {
        let setting = replay.world().setting();
        if !Arc::ptr_eq(setting, &self.setting) {
            let old = std::mem::replace(&mut self.setting, setting.clone());
            for (kind, definition) in (0..).map(KindId).zip(&setting.def().definitions) {
                self.events.extend(match old.kind(kind) {
                    Some(old) => (old.definition() != definition).then_some(ClientEvent::Redefined(kind)),
                    None => Some(ClientEvent::KindAdded(kind)),
                });
            }
        }
        let old = std::mem::replace(&mut self.properties, replay.properties().clone());
        for (owner, name, value) in self.properties.changes_since(&old) {
            self.events.push_back(ClientEvent::PropertyChanged { owner, name, value });
        }
    }
}

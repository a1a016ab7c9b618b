//! Whatever is being drawn: a live match or a recording.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use fullcircle::sim::level::Level;
use fullcircle::sim::model::Telemetry;
use fullcircle::sim::{Conditions, EntityId, Kind, Seat, Setting};
use fullcircle::{ClientEvent, ClientId, Properties, Tier, View, ViewSource};

use crate::tiles::Tiles;
use crate::{Drawn, GameClient, GamePlayback, Networked};

/// Reads the [`GameClient`], or else the [`GamePlayback`], so that one system draws both. It derefs to a [`ViewSource`],
/// for the setting, the level, the conditions and the properties. With neither resource, that is empty.
///
/// ```
/// # use bevy::prelude::*;
/// # use fullcircle_bevy::{FullcircleClientPlugin, GameView};
/// fn scores(source: GameView) {
///     for (player, score) in source.properties().named("score") {
///         println!("{player}: {score:?}");
///     }
/// }
///
/// App::new().add_plugins((MinimalPlugins, FullcircleClientPlugin)).add_systems(Update, scores).update();
/// ```
#[derive(SystemParam)]
pub struct GameView<'w> {
    client: Option<Res<'w, GameClient>>,
    playback: Option<Res<'w, GamePlayback>>,
}

impl Deref for GameView<'_> {
    type Target = dyn ViewSource;

    fn deref(&self) -> &Self::Target {
        static NOTHING: LazyLock<Nothing> = LazyLock::new(Nothing::default);
        match (&self.client, &self.playback) {
            (Some(client), _) => &client.client,
            (None, Some(playback)) => &playback.playback,
            (None, None) => &*NOTHING,
        }
    }
}

impl GameView<'_> {
    fn shown_playback(&self) -> Option<&GamePlayback> {
        self.playback.as_deref().filter(|_| self.client.is_none())
    }

    /// The Bevy entity that stands for one of the server's, while that is in view.
    pub fn entity(&self, id: EntityId) -> Option<Entity> {
        match &self.client {
            Some(client) => client.entity(id),
            None => self.playback.as_ref()?.entity(id),
        }
    }

    /// What an entity is.
    pub fn kind(&self, networked: &Networked) -> Option<&Kind> {
        self.setting()?.kind(networked.kind)
    }

    pub(crate) fn kind_of(&self, drawn: &Drawn) -> Option<&Kind> {
        self.setting()?.kind(drawn.kind)
    }

    /// The player's own entity, or the one that a playback follows.
    pub fn own(&self) -> Option<EntityId> {
        self.view().own().map(|own| own.id)
    }

    /// The player's seat. A playback has none.
    pub fn seat(&self) -> Option<Seat> {
        self.client.as_ref()?.seat()
    }

    /// The moment that is drawn, in ticks. It is that of the own entity, or the present while that is silent. For a
    /// player who has none, it is that of whatever moved last.
    pub fn moment(&self) -> Option<f64> {
        match (self.shown_playback(), self.view().own()) {
            (Some(playback), _) => Some(playback.position()),
            (None, Some(own)) if own.tier == Tier::Silent => self.tick().map(|tick| tick as f64),
            (None, Some(own)) => Some(own.tick),
            (None, None) => self.view().entities().map(|entity| entity.tick).reduce(f64::max),
        }
    }

    /// How fast the match's time passes: 1 in a live one, and 0 while a playback stands still. Multiply a frame's time by
    /// this to animate smoke or a rotor.
    pub fn speed(&self) -> f32 {
        self.shown_playback().map_or(1.0, |playback| {
            if playback.is_paused() || playback.is_at_end() { 0.0 } else { playback.speed() as f32 }
        })
    }
}

/// What has been spawned for one source. Whatever this does not list is despawned.
#[derive(Default)]
pub(crate) struct Spawned {
    pub entities: BTreeMap<EntityId, Entity>,
    pub tiles: Tiles,
    pub has_zones: bool,
}

/// As [`GameView`], for the systems that mirror it.
#[derive(SystemParam)]
pub(crate) struct Source<'w> {
    client: Option<ResMut<'w, GameClient>>,
    playback: Option<ResMut<'w, GamePlayback>>,
}

impl Source<'_> {
    pub fn get(&mut self) -> Option<(&mut (dyn ViewSource + 'static), &mut Spawned)> {
        match (self.client.as_deref_mut(), self.playback.as_deref_mut()) {
            (Some(client), _) => Some((&mut client.client, &mut client.spawned)),
            (None, Some(playback)) => Some((&mut playback.playback, &mut playback.spawned)),
            (None, None) => None,
        }
    }

    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        match &mut self.client {
            Some(client) => client.poll_event(),
            None => self.playback.as_mut()?.poll_event(),
        }
    }
}

#[derive(Default)]
struct Nothing(View, Properties);

impl ViewSource for Nothing {
    fn view(&self) -> &View {
        &self.0
    }

    fn setting(&self) -> Option<&Arc<Setting>> {
        None
    }

    fn level(&self) -> Option<&Level> {
        None
    }

    fn tick(&self) -> Option<u64> {
        None
    }

    fn conditions(&self) -> Option<Conditions> {
        None
    }

    fn properties(&self) -> &Properties {
        &self.1
    }

    fn seated(&self) -> Box<dyn Iterator<Item = (ClientId, Seat)> + '_> {
        Box::new(std::iter::empty())
    }

    fn request_telemetry(&mut self, _: EntityId, _: bool) {}

    fn telemetry(&self, _: EntityId) -> Option<&Telemetry> {
        None
    }
}

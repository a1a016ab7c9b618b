//! The client's events as Bevy messages. Each is written once, however often its tick is replayed.

use bevy::prelude::*;
use fullcircle::sim::{DVec3, Emitted, Impact};
use fullcircle::{ClientEvent, EventId, ViewEvent};

use crate::source::Source;
use crate::{FloatingOrigin, GameView, OriginMoved};

/// Joining, changes of level, answers to requests, the game's messages, and the end of the connection. A playback
/// writes [its events](fullcircle::recording::Playback::poll_event) here too.
///
/// By the time that `LevelChanging` is read, the old match's entities, tiles and zones have gone, and the origin is at zero.
#[derive(Message, Clone, Debug, Deref)]
pub struct ClientNews(pub ClientEvent);

/// Two things have met, in the frame that draws it.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Impacted {
    /// For [`Withdrawn`].
    pub id: EventId,
    /// Where, in Bevy's coordinates.
    pub place: Vec3,
    /// What met, and how hard.
    pub impact: Impact,
}

/// A model has emitted an event, such as a shot or a jump.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Emission {
    /// For [`Withdrawn`].
    pub id: EventId,
    /// Whose it is, unless that has already gone from view.
    pub entity: Option<Entity>,
    /// Its name and part.
    pub emitted: Emitted,
}

/// An impact or an emission was predicted, and did not happen. Take away any mark that it left.
#[derive(Message, Clone, Copy, Debug)]
pub struct Withdrawn(pub EventId);

/// It runs before the mirroring. A cached level can go and come within a frame, so only the event tells of a new match.
pub(crate) fn publish_news(
    mut source: Source,
    mut origin: ResMut<FloatingOrigin>,
    mut moves: MessageWriter<OriginMoved>,
    mut news: MessageWriter<ClientNews>,
) {
    while let Some(event) = source.poll_event() {
        if matches!(event, ClientEvent::LevelChanging) {
            // The mirroring despawns whatever is not listed.
            source.get().into_iter().for_each(|(_, spawned)| *spawned = default());
            moves.write_batch(origin.move_to(DVec3::ZERO));
        }
        news.write(ClientNews(event));
    }
}

pub(crate) fn publish_view_events(
    source: GameView,
    origin: Res<FloatingOrigin>,
    mut impacts: MessageWriter<Impacted>,
    mut emissions: MessageWriter<Emission>,
    mut withdrawals: MessageWriter<Withdrawn>,
) {
    for &event in source.view().events() {
        match event {
            ViewEvent::Impact(id, impact) => {
                _ = impacts.write(Impacted { id, place: origin.to_local(impact.point), impact })
            }
            ViewEvent::Emitted(id, emitted) => {
                _ = emissions.write(Emission { id, entity: source.entity(emitted.entity), emitted })
            }
            ViewEvent::Withdrawn(id) => _ = withdrawals.write(Withdrawn(id)),
            _ => {}
        }
    }
}

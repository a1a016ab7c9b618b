//! The client's events as Bevy messages. Each is written once, however often its tick is replayed.

use bevy::prelude::*;
use fullcircle::sim::{Emitted, Impact};
use fullcircle::{ClientEvent, EventId, ViewEvent};

use crate::{FloatingOrigin, GameClient};

/// Joining, answers to requests, the game's messages, and the end of the connection.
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

pub(crate) fn publish(
    mut client: If<ResMut<GameClient>>,
    origin: Res<FloatingOrigin>,
    mut news: MessageWriter<ClientNews>,
    mut impacts: MessageWriter<Impacted>,
    mut emissions: MessageWriter<Emission>,
    mut withdrawals: MessageWriter<Withdrawn>,
) {
    news.write_batch(std::iter::from_fn(|| client.poll_event()).map(ClientNews));
    for &event in client.view().events() {
        match event {
            ViewEvent::Impact(id, impact) => {
                _ = impacts.write(Impacted { id, place: origin.to_local(impact.point), impact })
            }
            ViewEvent::Emitted(id, emitted) => {
                _ = emissions.write(Emission { id, entity: client.entity(emitted.entity), emitted })
            }
            ViewEvent::Withdrawn(id) => _ = withdrawals.write(Withdrawn(id)),
            _ => {}
        }
    }
}

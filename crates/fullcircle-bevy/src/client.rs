//! The client in a Bevy app.

use std::time::Duration;

use bevy::prelude::*;
use bevy::transform::TransformSystems;
use fullcircle::sim::boat::BoatSignals;
use fullcircle::sim::car::{CarForces, CarSignals};
use fullcircle::sim::character::CharacterSignals;
use fullcircle::sim::helicopter::HelicopterSignals;
use fullcircle::sim::parts::{BoostState, TurretState};
use fullcircle::sim::pickup::PickupSignals;
use fullcircle::sim::plane::PlaneSignals;
use fullcircle::sim::projectile::ProjectileSignals;
use fullcircle::sim::{EntityId, Input, Kind};
use fullcircle::{Client, ClientConfig};

use crate::source::Spawned;
use crate::{
    AddSignals, ClientNews, Emission, FloatingOrigin, FullcircleSystems, Impacted, Networked, OriginMoved,
    PlaybackFailed, PropertyChanged, TileRange, Transport, Withdrawn, camera, entities, ghost, messages,
    origin, playback, properties, signals, telemetry, tiles, zones,
};

/// Runs the [`GameClient`] or the [`GamePlayback`](crate::GamePlayback) while there is one, and mirrors its view.
#[derive(Clone, Copy, Debug, Default)]
pub struct FullcircleClientPlugin;

/// What the player asks of the seat that they are in. The [`Own`](crate::Own) entity has one.
///
/// Write it in [`FullcircleSystems::Input`]. A button that is held for a single frame still reaches a tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerInput(pub Input);

/// One connection to a server. It derefs to the [`Client`], for requests, messages and figures.
///
/// Putting another in its place, or removing it, despawns all that it made. That is a quit, as is the end of the app,
/// so the server frees the seat. To come back to it, call [`Client::disconnect_keeping_seat`] before.
#[derive(Resource, Deref, DerefMut)]
pub struct GameClient {
    #[deref]
    pub(crate) client: Client,
    transport: Box<dyn Transport>,
    /// The time of the latest frame.
    now: Duration,
    /// Held in frames that had no tick.
    missed_buttons: u16,
    pub(crate) spawned: Spawned,
}

impl GameClient {
    /// Starts to join. `now` is `Time<Real>::elapsed`, which is zero before the app runs.
    pub fn new(config: ClientConfig, transport: impl Transport, now: Duration) -> Self {
        Self {
            client: Client::new(config, now),
            transport: Box::new(transport),
            now,
            missed_buttons: 0,
            spawned: Spawned::default(),
        }
    }

    /// The Bevy entity that stands for one of the server's, while that is in view.
    pub fn entity(&self, id: EntityId) -> Option<Entity> {
        self.spawned.entities.get(&id).copied()
    }

    /// What an entity is.
    pub fn kind(&self, networked: &Networked) -> Option<&Kind> {
        self.client.setting()?.kind(networked.kind)
    }

    fn exchange(&mut self, input: Input, now: Duration) {
        self.now = now;
        while let Some((packet, arrived)) = self.transport.receive(now) {
            self.client.handle(packet, arrived);
        }
        let missed = &mut self.missed_buttons;
        *missed |= input.buttons;
        self.client.update_with(now, |_| Input {
            axes: input.axes,
            buttons: input.buttons | std::mem::take(missed),
        });
        self.flush();
    }

    fn flush(&mut self) {
        while let Some(packet) = self.client.poll_transmit() {
            self.transport.send(packet, self.now);
        }
    }
}

impl Plugin for FullcircleClientPlugin {
    fn build(&self, app: &mut App) {
        crate::order_sets(app);
        let view = (
            messages::publish_news,
            origin::follow,
            entities::mirror,
            properties::mirror,
            tiles::mirror,
            zones::mirror,
            ghost::play,
            origin::place,
            messages::publish_view_events,
        );
        app.init_resource::<FloatingOrigin>()
            .init_resource::<TileRange>()
            .add_message::<OriginMoved>()
            .add_message::<ClientNews>()
            .add_message::<Impacted>()
            .add_message::<Emission>()
            .add_message::<Withdrawn>()
            .add_message::<PropertyChanged>()
            .add_message::<PlaybackFailed>()
            .add_systems(
                PreUpdate,
                (telemetry::request, exchange, playback::play).chain().in_set(FullcircleSystems::Client),
            )
            .add_systems(PreUpdate, view.chain().in_set(FullcircleSystems::View))
            .add_systems(PreUpdate, signals::turn_wheels.in_set(FullcircleSystems::Signals))
            .add_systems(PostUpdate, origin::place.before(TransformSystems::Propagate))
            .add_systems(PostUpdate, camera::chase.in_set(FullcircleSystems::Camera))
            .add_signals::<CarSignals>()
            .add_signals::<CarForces>()
            .add_signals::<HelicopterSignals>()
            .add_signals::<PlaneSignals>()
            .add_signals::<BoatSignals>()
            .add_signals::<CharacterSignals>()
            .add_signals::<ProjectileSignals>()
            .add_signals::<PickupSignals>()
            .add_signals::<BoostState>()
            .add_signals::<TurretState>();
    }
}

fn exchange(mut client: If<ResMut<GameClient>>, inputs: Query<&PlayerInput>, time: Res<Time<Real>>) {
    let own = client.own().and_then(|own| inputs.get(client.entity(own)?).ok());
    client.exchange(own.copied().unwrap_or_default().0, time.elapsed());
}

impl Drop for GameClient {
    fn drop(&mut self) {
        // A close that the game asked for in this frame must go before the transport's own.
        self.client.disconnect("the client left");
        self.flush();
    }
}

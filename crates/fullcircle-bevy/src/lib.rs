//! Fullcircle in Bevy. These plugins draw nothing and need no window.
//!
//! Add [`FullcircleClientPlugin`] and insert a [`GameClient`]. Each entity in its view is then a Bevy entity with a
//! smoothed `Transform`, and the player's own has a [`PlayerInput`] to write. Add [`FullcircleServerPlugin`] and insert
//! a [`GameServer`] to host, in the same app or a headless one. Removing either resource ends its part. With the feature
//! `host`, `GameServer::from_host` runs the whole dedicated server, with the app's systems as its rules.
//!
//! A [`GamePlayback`] shows a recording as the same entities, and a [`GameView`] reads either.
//!
//! ```
//! use bevy::prelude::*;
//! use fullcircle::sim::car::CarControls;
//! use fullcircle_bevy::{FullcircleClientPlugin, FullcircleSystems, PlayerInput};
//!
//! fn drive(mut input: Single<&mut PlayerInput>) {
//!     input.0 = CarControls { throttle: 1.0, ..default() }.into();
//! }
//!
//! App::new()
//!     .add_plugins((MinimalPlugins, FullcircleClientPlugin))
//!     .add_systems(PreUpdate, drive.in_set(FullcircleSystems::Input))
//!     .update();
//! ```
//!
//! The clock is Bevy's `Time<Real>`, so pausing or slowing virtual time does not affect a match.

mod camera;
mod client;
mod convert;
mod entities;
mod ghost;
#[cfg(feature = "host")]
mod host;
mod local;
mod messages;
mod origin;
mod playback;
mod properties;
#[cfg(feature = "quic")]
mod quic;
mod server;
mod signals;
mod source;
mod telemetry;
mod tiles;
mod zones;

use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy::transform::TransformSystems;
pub use camera::Chase;
pub use client::{FullcircleClientPlugin, GameClient, PlayerInput};
pub use convert::{ToBevy, ToSim};
pub use entities::{Drawn, Networked, Own};
pub use fullcircle::transport::{Listener, Transport};
pub use ghost::GhostRun;
#[cfg(feature = "host")]
pub use host::{HostClosed, MatchStarted};
pub use local::LocalTransport;
pub use messages::{ClientNews, Emission, Impacted, Withdrawn};
pub use origin::{FloatingOrigin, OriginMoved, WorldPosition};
pub use playback::{GamePlayback, PlaybackFailed, RecordingReader};
pub use properties::{EntityProperties, PropertyChanged};
#[cfg(feature = "quic")]
pub use quic::{QuicListener, QuicTransport};
pub use server::{FullcircleServerPlugin, GameServer, ServerNews, ServerTick};
pub use signals::{AddSignals, Signal, Signals, Wheel, Wheels};
pub use source::GameView;
pub use telemetry::WantsTelemetry;
pub use tiles::{LevelTile, TileRange};
pub use zones::Zone;

/// The parts of a frame, in order. All but the last are in `PreUpdate`, after Bevy has read its input devices, so
/// `Update` sees this frame's view.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FullcircleSystems {
    /// For the game's systems that write [`PlayerInput`] and make requests. They take effect in this same frame.
    Input,
    /// The client receives, replays, predicts and sends, or else the playback plays on.
    Client,
    /// The server receives, steps each tick that is due, and sends.
    Server,
    /// Entities, properties, tiles, zones, ghosts, the origin and messages catch up with the view.
    View,
    /// [`Signals`] and [`Wheels`] catch up with those entities.
    Signals,
    /// In `PostUpdate`, before transforms are propagated: each [`Chase`] camera moves.
    Camera,
}

fn order_sets(app: &mut App) {
    use FullcircleSystems as Set;
    let sets = (Set::Input, Set::Client, Set::Server, Set::View, Set::Signals);
    app.configure_sets(PreUpdate, sets.chain().after(InputSystems))
        .configure_sets(PostUpdate, Set::Camera.before(TransformSystems::Propagate));
}

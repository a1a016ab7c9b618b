//! The server in a Bevy app.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use fullcircle::{ClientId, Packet, Server, ServerEvent};

use crate::{FullcircleSystems, Listener, LocalTransport, Transport};

/// Runs the [`GameServer`], while there is one.
///
/// ```
/// use bevy::prelude::*;
/// use fullcircle::ServerEvent;
/// use fullcircle_bevy::{FullcircleServerPlugin, GameServer, ServerNews, ServerTick};
///
/// fn clear_up(mut news: MessageReader<ServerNews>, mut server: ResMut<GameServer>) {
///     for ServerNews(event) in news.read() {
///         if let &ServerEvent::Left { entity: Some(vehicle), .. } = event {
///             _ = server.remove(vehicle);
///         }
///     }
/// }
///
/// App::new().add_plugins((MinimalPlugins, FullcircleServerPlugin)).add_systems(ServerTick, clear_up).update();
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct FullcircleServerPlugin;

/// The schedule that runs after each of the server's ticks, for the game's rules. A frame can have none, or several.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ServerTick;

/// Something that the server tells its game. These are written after each tick, so read them in [`ServerTick`] to
/// answer before the next.
#[derive(Message, Clone, Debug, Deref)]
pub struct ServerNews(pub ServerEvent);

/// The server, and its ways to its clients. It derefs to the [`Server`], for the game's edits and queries.
#[derive(Resource, Deref, DerefMut)]
pub struct GameServer {
    #[deref]
    server: Server,
    listener: Option<Box<dyn Listener>>,
    /// The listener's open connections.
    remotes: BTreeSet<ClientId>,
    locals: BTreeMap<ClientId, LocalTransport>,
    local_count: u64,
    /// The time of the latest frame.
    now: Duration,
}

impl GameServer {
    /// Make the server with `Time<Real>::elapsed` as the present time, which is zero before the app runs.
    pub fn new(server: Server) -> Self {
        Self {
            server,
            listener: None,
            remotes: BTreeSet::new(),
            locals: BTreeMap::new(),
            local_count: 0,
            now: Duration::ZERO,
        }
    }

    /// Lets other machines join through this, in place of any listener before it. That one's clients are disconnected.
    pub fn listen(&mut self, listener: impl Listener) {
        // The new listener may give their ids to strangers.
        for client in std::mem::take(&mut self.remotes) {
            self.server.disconnect(client, "the server has stopped listening there");
        }
        self.send();
        self.listener = Some(Box::new(listener));
    }

    /// A way in for a client in this process, such as the host's own or a bot. Their ids count down from
    /// [`ClientId::LOCAL`], so do not use [`Server::exchange`] as well.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use fullcircle::ClientConfig;
    /// # use fullcircle_bevy::{GameClient, GameServer};
    /// fn join(mut commands: Commands, mut server: ResMut<GameServer>, time: Res<Time<Real>>) {
    ///     commands.insert_resource(GameClient::new(ClientConfig::default(), server.connect(), time.elapsed()));
    /// }
    /// ```
    pub fn connect(&mut self) -> LocalTransport {
        let [ours, theirs] = LocalTransport::pair();
        self.locals.insert(ClientId(ClientId::LOCAL.0 - self.local_count), ours);
        self.local_count += 1;
        theirs
    }

    fn receive(&mut self, now: Duration) {
        self.now = now;
        let Self { server, listener, remotes, locals, .. } = self;
        for (&client, transport) in locals {
            while let Some((packet, arrived)) = transport.receive(now) {
                server.handle(client, packet, arrived);
            }
        }
        if let Some(listener) = listener {
            listener.receive(now, &mut |client, packet, arrived| {
                match packet {
                    Packet::Message(_) => _ = remotes.insert(client),
                    Packet::Close(_) => _ = remotes.remove(&client),
                    _ => {}
                }
                server.handle(client, packet, arrived);
            });
        }
    }

    fn send(&mut self) {
        while let Some((client, packet)) = self.server.poll_transmit() {
            if matches!(packet, Packet::Close(_)) {
                self.remotes.remove(&client);
            }
            match (self.locals.get_mut(&client), &mut self.listener) {
                (Some(transport), _) => transport.send(packet, self.now),
                (None, Some(listener)) => listener.send(client, packet, self.now),
                (None, None) => {}
            }
        }
        self.locals.retain(|_, transport| !transport.is_closed());
    }
}

impl Plugin for FullcircleServerPlugin {
    fn build(&self, app: &mut App) {
        crate::order_sets(app);
        app.add_message::<ServerNews>()
            .init_schedule(ServerTick)
            .add_systems(PreUpdate, serve.in_set(FullcircleSystems::Server));
    }
}

fn serve(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    let Some(mut server) = world.get_resource_mut::<GameServer>() else { return };
    server.receive(now);
    // The game's rules may remove it.
    while let Some(mut server) = world.get_resource_mut::<GameServer>() {
        let has_stepped = server.tick(now);
        server.send();
        if !has_stepped {
            return;
        }
        // Not between ticks: Bevy can drop a message after two frames, which may be before the rules next run.
        let news: Vec<_> = std::iter::from_fn(|| server.poll_event()).map(ServerNews).collect();
        world.write_message_batch(news);
        world.run_schedule(ServerTick);
    }
}

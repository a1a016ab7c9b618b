//! The server in a Bevy app.

use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use fullcircle::{ClientId, Packet, Server, ServerEvent};

use crate::local::LocalClients;
use crate::{FullcircleSystems, Listener, LocalTransport};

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
#[derive(Resource)]
pub struct GameServer {
    pub(crate) backend: Backend,
    pub(crate) locals: LocalClients,
    listener: Option<Box<dyn Listener>>,
    /// The listener's open connections.
    remotes: BTreeSet<ClientId>,
    /// The time of the latest frame.
    now: Duration,
}

pub(crate) enum Backend {
    /// A server alone, on Bevy's clock.
    Bare(Box<Server>),
    /// A dedicated server, with its own socket and clock.
    #[cfg(feature = "host")]
    Hosted(Box<fullcircle_host::Host>),
}

impl Deref for GameServer {
    type Target = Server;

    fn deref(&self) -> &Server {
        match &self.backend {
            Backend::Bare(server) => server,
            #[cfg(feature = "host")]
            Backend::Hosted(host) => host.server(),
        }
    }
}

impl DerefMut for GameServer {
    fn deref_mut(&mut self) -> &mut Server {
        self.backend.server()
    }
}

impl Backend {
    fn server(&mut self) -> &mut Server {
        match self {
            Self::Bare(server) => server,
            #[cfg(feature = "host")]
            Self::Hosted(host) => host.server_mut(),
        }
    }

    fn is_bare(&self) -> bool {
        matches!(self, Self::Bare(_))
    }
}

impl GameServer {
    /// Make the server with `Time<Real>::elapsed` as the present time, which is zero before the app runs. Give
    /// [`Server::change_level`] that time too.
    pub fn new(server: Server) -> Self {
        Self::on(Backend::Bare(Box::new(server)))
    }

    pub(crate) fn on(backend: Backend) -> Self {
        let (locals, listener, remotes, now) = Default::default();
        Self { backend, locals, listener, remotes, now }
    }

    /// Lets other machines join through this, in place of any listener before it. That one's clients are disconnected.
    ///
    /// # Panics
    ///
    /// If it runs on a host. That has its own socket, and another's clients would get past its tokens and bans.
    pub fn listen(&mut self, listener: impl Listener) {
        assert!(self.backend.is_bare(), "a host listens only where its file says");
        // The new listener may give their ids to strangers.
        for client in std::mem::take(&mut self.remotes) {
            self.disconnect(client, "the server has stopped listening there");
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
        self.locals.connect()
    }

    fn receive(&mut self, now: Duration) {
        self.now = now;
        let Self { backend, listener, remotes, locals, .. } = self;
        let server = backend.server();
        locals.receive(|client, packet, arrived| server.handle(client, packet, arrived));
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
        while let Some((client, packet)) = self.poll_transmit() {
            if matches!(packet, Packet::Close(_)) {
                self.remotes.remove(&client);
            }
            match &mut self.listener {
                Some(listener) if !self.locals.has(client) => listener.send(client, packet, self.now),
                _ => self.locals.send(client, packet, self.now),
            }
        }
    }
}

impl Plugin for FullcircleServerPlugin {
    fn build(&self, app: &mut App) {
        crate::order_sets(app);
        app.add_message::<ServerNews>()
            .init_schedule(ServerTick)
            .add_systems(PreUpdate, serve.in_set(FullcircleSystems::Server));
        #[cfg(feature = "host")]
        app.add_message::<crate::MatchStarted>()
            .add_message::<crate::HostClosed>()
            .add_systems(PreUpdate, crate::host::serve.in_set(FullcircleSystems::Server).after(serve));
    }
}

fn bare(world: &mut World) -> Option<Mut<'_, GameServer>> {
    world.get_resource_mut::<GameServer>().filter(|server| server.backend.is_bare())
}

fn serve(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    let Some(mut server) = bare(world) else { return };
    server.receive(now);
    // The game's rules may remove it.
    while let Some(mut server) = bare(world) {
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

//! The dedicated server in a Bevy app.

use bevy::prelude::*;
use fullcircle_host::stats::Summary;
use fullcircle_host::{Host, HostError, HostEvent};

use crate::server::Backend;
use crate::{GameServer, ServerNews, ServerTick};

/// The host has begun a match: its first, or another after a change of level. Set the world up in [`ServerTick`],
/// before reading that tick's [`ServerNews`].
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MatchStarted {
    /// The world came from the save, so it is set up already.
    pub is_resumed: bool,
}

/// The host was told to stop, and has saved and closed. The [`GameServer`] has been removed.
#[derive(Message, Debug)]
pub struct HostClosed(pub Result<Summary, HostError>);

impl GameServer {
    /// Runs a dedicated server, which has the tokens, bans, metrics, admin, saves, rotation and Agones that its file
    /// asks for. The app's systems are its rules. This needs the feature `host`.
    ///
    /// A host keeps real time, whatever Bevy's clock does. Clients from [`GameServer::connect`] need no token.
    /// Dropping it also saves and closes, but loses any error.
    ///
    /// ```no_run
    /// # use std::time::Duration;
    /// # use bevy::app::ScheduleRunnerPlugin;
    /// # use bevy::prelude::*;
    /// use fullcircle_bevy::{FullcircleServerPlugin, GameServer, HostClosed};
    /// use fullcircle_host::{Game, Host, HostConfig};
    ///
    /// fn exit(mut closed: MessageReader<HostClosed>, mut exit: MessageWriter<AppExit>) {
    ///     exit.write_batch(closed.read().map(|closed| AppExit::from_code(closed.0.is_err().into())));
    /// }
    ///
    /// fn main() -> Result<AppExit> {
    ///     let mut host = Host::open(HostConfig::load("server.toml".as_ref())?, &Game::new("rally", "1.0"))?;
    ///     host.stop_on_signals()?;
    ///     Ok(App::new()
    ///         .add_plugins(MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::from_millis(2))))
    ///         .add_plugins(FullcircleServerPlugin)
    ///         .insert_resource(GameServer::from_host(host))
    ///         .add_systems(Update, exit)
    ///         .run())
    /// }
    /// ```
    pub fn from_host(host: Host) -> Self {
        Self::on(Backend::Hosted(Box::new(host)))
    }

    /// The host that it runs on, if any: for its addresses, its levels and the game's data in its save.
    pub fn host(&self) -> Option<&Host> {
        match &self.backend {
            Backend::Hosted(host) => Some(host),
            Backend::Bare(_) => None,
        }
    }

    /// The same, to change level, to set the game's data, or to stop. The plugin ticks it and polls its events.
    pub fn host_mut(&mut self) -> Option<&mut Host> {
        match &mut self.backend {
            Backend::Hosted(host) => Some(host),
            Backend::Bare(_) => None,
        }
    }
}

/// Runs each tick that is due, with the rules after it.
pub(crate) fn serve(world: &mut World) {
    // The game's rules may remove it.
    while let Some(server) = world.get_resource_mut::<GameServer>().map(Mut::into_inner) {
        let GameServer { backend: Backend::Hosted(host), locals, .. } = server else { return };
        locals.receive(|client, packet, _| host.handle_local(client, packet));
        host.receive();
        if !host.tick() {
            return;
        }
        // Read before the rules run, so that they see it too and can set their data for the last save.
        let is_stopping = host.is_stopping();
        let events: Vec<_> = std::iter::from_fn(|| host.poll_event()).collect();
        for event in events {
            match event {
                HostEvent::MatchStarted { is_resumed, .. } => {
                    _ = world.write_message(MatchStarted { is_resumed })
                }
                HostEvent::Server(event) => _ = world.write_message(ServerNews(event)),
                _ => {}
            }
        }
        world.run_schedule(ServerTick);
        send(world);
        if is_stopping {
            return close(world);
        }
    }
}

/// Only after the rules, since this may save, and the save must hold their answers.
fn send(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    let server = world.get_resource_mut::<GameServer>().map(Mut::into_inner);
    let Some(GameServer { backend: Backend::Hosted(host), locals, .. }) = server else { return };
    host.send();
    while let Some((client, packet)) = host.poll_local() {
        locals.send(client, packet, now);
    }
}

fn close(world: &mut World) {
    // The rules may have put another in its place.
    if world.get_resource().and_then(GameServer::host).is_some_and(Host::is_stopping)
        && let Some(GameServer { backend: Backend::Hosted(host), .. }) = world.remove_resource()
    {
        world.write_message(HostClosed(host.close()));
    }
}

//! The server inside the game.

mod bots;
mod paddock;

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use fullcircle::sim::Setting;
use fullcircle::{Server, ServerConfig};
use fullcircle_args::{Failure, Watch, identity, log};
use fullcircle_assets::LevelModels;
use fullcircle_bevy::{FullcircleSystems, GameServer, QuicListener, ServerNews, ServerTick};
use fullcircle_lab::{Marshal, scatter};

use crate::Args;
use crate::hud::Notice;

#[derive(Resource)]
struct Rules {
    marshal: Marshal,
    watch: Option<Watch>,
}

/// What friends give to join.
#[derive(Resource)]
pub struct Invitation(pub String);

/// Returns the setting, and the models that its level was made from.
pub fn start(args: &Args, app: &mut App) -> Result<(Arc<Setting>, LevelModels), Failure> {
    let (world, models) = args.world.world(true)?;
    let setting = world.setting().clone();
    let mut config = ServerConfig::default();
    config.reconnect_grace = Duration::from_secs(60);
    let mut server = GameServer::new(Server::new(world, config, Duration::ZERO)?);
    scatter(&mut server, args.props, 0)?;
    if args.world.has_builtin_level() {
        paddock::furnish(&mut server)?;
    }
    if let Some(address) = args.host {
        let identity = identity(args.identity.clone())?;
        let listener = QuicListener::bind(address, &identity)
            .map_err(|error| Failure::Other(format!("{error}; choose another address with --host")))?;
        let invitation = fullcircle_quic::JoinAddress::of(listener.address(), &identity).to_string();
        log(format_args!("join address: {invitation}"));
        app.insert_resource(Invitation(invitation));
        server.listen(listener);
    }
    let watch = args.world.vehicle_file().map(|_| Watch::new(&args.world)).transpose()?;
    app.insert_resource(bots::Bots::new(args.bots))
        .insert_resource(server)
        .insert_resource(Rules { marshal: Marshal::default(), watch });
    Ok((setting, models))
}

pub fn plugin(app: &mut App) {
    app.add_systems(ServerTick, enforce)
        .add_systems(PreUpdate, bots::drive.in_set(FullcircleSystems::Client));
}

fn enforce(
    mut server: ResMut<GameServer>,
    mut rules: ResMut<Rules>,
    mut news: MessageReader<ServerNews>,
    mut notices: MessageWriter<Notice>,
    time: Res<Time<Real>>,
) {
    let Rules { marshal, watch } = &mut *rules;
    let mut outcomes: Vec<_> =
        news.read().map(|ServerNews(event)| marshal.handle(&mut server, event.clone())).collect();
    outcomes.push(marshal.patrol(&mut server).map(|()| None));
    for line in
        outcomes.into_iter().filter_map(|outcome| outcome.unwrap_or_else(|error| Some(error.to_string())))
    {
        log(line);
    }
    match watch.as_mut().and_then(|watch| watch.look(&mut server, time.elapsed())) {
        Some(Ok(line)) => {
            log(line);
            notices.write(Notice("The vehicle file was reloaded".into()));
        }
        Some(Err(failure)) => {
            failure.report();
            notices.write(Notice("The vehicle file has an error: see the terminal".into()));
        }
        None => {}
    }
}

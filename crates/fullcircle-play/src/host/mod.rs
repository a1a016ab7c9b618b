//! The server inside the game. It is no `Host`, since it opens no socket unless asked and keeps the game's own clock.

mod bots;
mod paddock;
mod rules;

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use fullcircle::sim::Setting;
use fullcircle::{Server, ServerConfig, ServerEvent};
use fullcircle_assets::LevelModels;
use fullcircle_bevy::{FullcircleSystems, GameServer, QuicListener, ServerNews, ServerTick};
use fullcircle_cli::{Failure, log};
use fullcircle_host::{Game, LoadedWorld, Watch, WorldFiles, identity};
use fullcircle_sandbox::{Mode, scatter};
use rules::Rules;

use crate::Args;
use crate::hud::Notice;

#[derive(Resource)]
struct Referee {
    rules: Rules,
    watch: Watch,
}

/// What friends give to join.
#[derive(Resource)]
pub struct Invitation(pub String);

/// Returns the setting, and the models that its level was made from.
pub fn start(
    args: &Args,
    files: &WorldFiles,
    game: &Game,
    app: &mut App,
) -> Result<(Arc<Setting>, LevelModels), Failure> {
    let LoadedWorld { world, level_models, watch, .. } = files.load(&rules::in_mode(args, game)?)?;
    let setting = world.setting().clone();
    let mut config = ServerConfig::default();
    config.reconnect_grace = Duration::from_secs(60);
    let mut server = GameServer::new(Server::new(world, config, Duration::ZERO)?);
    // The other modes bring their own bots.
    if args.mode == Mode::Sandbox {
        app.insert_resource(bots::Bots::new(args.bots));
        scatter(&mut server, args.props, 0)?;
        if files.level.is_none() {
            paddock::furnish(&mut server)?;
        }
    }
    let rules = Rules::start(args, &mut server)?;
    if let Some(address) = args.host {
        let identity = identity(args.identity.as_deref())?;
        let listener = QuicListener::bind(address, &identity)
            .map_err(|error| Failure::Other(format!("{error}; choose another address with --host")))?;
        let invitation = fullcircle_quic::JoinAddress::of(listener.address(), &identity).to_string();
        log(format_args!("join address: {invitation}"));
        app.insert_resource(Invitation(invitation));
        server.listen(listener);
    }
    app.insert_resource(server).insert_resource(Referee { rules, watch });
    Ok((setting, level_models))
}

pub fn plugin(app: &mut App) {
    app.add_systems(ServerTick, enforce)
        .add_systems(PreUpdate, bots::drive.in_set(FullcircleSystems::Client));
}

fn enforce(
    mut server: ResMut<GameServer>,
    mut referee: ResMut<Referee>,
    mut news: MessageReader<ServerNews>,
    mut notices: MessageWriter<Notice>,
    time: Res<Time<Real>>,
) {
    let Referee { rules, watch } = &mut *referee;
    for ServerNews(event) in news.read() {
        match event {
            ServerEvent::Joined { name, .. } => log(format_args!("{name:?} joined")),
            ServerEvent::Left { client, reason, .. } => log(format_args!("client {client} left: {reason:?}")),
            _ => {}
        }
        rules.on_event(&mut server, event.clone()).unwrap_or_else(log);
    }
    rules.on_tick(&mut server).unwrap_or_else(log);
    match watch.poll(&mut server, time.elapsed()) {
        Some(Ok(line)) => {
            log(line);
            notices.write(Notice("The vehicle file was reloaded".into()));
        }
        Some(Err(error)) => {
            Failure::from(error).report();
            notices.write(Notice("The vehicle file has an error: see the terminal".into()));
        }
        None => {}
    }
}

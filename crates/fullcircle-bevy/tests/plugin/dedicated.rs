//! The server plugin on a host, with a real client on loopback.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use fullcircle::sim::car::CarControls;
use fullcircle::{ClientConfig, ClientEvent};
use fullcircle_bevy::*;
use fullcircle_host::{Host, HostConfig, NextLevel, unix_time};
use fullcircle_token::Issuer;

use crate::setup::*;

/// Whether each match was resumed.
#[derive(Resource, Default)]
struct Matches(Vec<bool>);

fn keep_count(
    mut started: MessageReader<MatchStarted>,
    mut matches: ResMut<Matches>,
    mut server: ResMut<GameServer>,
) {
    matches.0.extend(started.read().map(|started| started.is_resumed));
    if let Some(host) = server.host_mut().filter(|host| host.is_stopping()) {
        host.set_game_data(vec![matches.0.len() as u8]);
    }
}

fn open(folder: &Path) -> Game {
    let file = folder.join("server.toml");
    let text =
        "listen = '127.0.0.1:0'\nidentity = 'identity.pem'\ntoken_key = 'key.pem'\nsave = 'world.save'\n";
    std::fs::write(&file, format!("{text}rotation = ['north', 'south']")).unwrap();
    let levels = vec![plain("north", [0; 3], 61), plain("south", [0; 3], 61)];
    let game = fullcircle_host::Game::new("tests", "1").with_levels(levels);
    let host = Host::open(HostConfig::load(&file).unwrap(), &game).unwrap();
    let mut game = Game::hosting(GameServer::from_host(host), 60);
    game.0
        .insert_resource(TimeUpdateStrategy::Automatic)
        .init_resource::<Matches>()
        .add_systems(ServerTick, keep_count);
    game.hold(CarControls { throttle: 1.0, ..default() });
    game
}

fn dial(game: &mut Game, token: Option<&str>) {
    let transport = QuicTransport::join(&game.server().host().unwrap().join_address()).unwrap();
    let mut config = ClientConfig::default();
    config.token = token.map(Into::into);
    game.0.insert_resource(GameClient::new(config, transport, game.now()));
}

#[track_caller]
fn until<T>(game: &mut Game, mut find: impl FnMut(&mut Game) -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        std::thread::sleep(Duration::from_millis(4));
        game.0.update();
        match find(game) {
            Some(found) => return found,
            None => assert!(start.elapsed() < Duration::from_secs(60), "it did not happen"),
        }
    }
}

fn refusal(game: &mut Game, token: Option<&str>) -> String {
    game.drain::<ClientNews>();
    dial(game, token);
    until(game, |game| {
        game.drain().into_iter().find_map(|ClientNews(event)| match event {
            ClientEvent::Disconnected { reason, .. } => Some(reason),
            _ => None,
        })
    })
}

fn driving_on(level: &str) -> impl Fn(&mut Game) -> Option<fullcircle::sim::EntityId> {
    move |game| {
        let own =
            game.client().own().filter(|_| game.client().setting().unwrap().def().level.name == level)?;
        let speed = game.server().world().get(own)?.state.body().velocity.length();
        (speed > 2.0 && game.count::<Own>() == 1).then_some(own)
    }
}

#[test]
fn a_host_takes_tokens_changes_level_and_carries_on_from_its_save() {
    let (folder, issuer) =
        (tempfile::tempdir().unwrap(), Issuer::from_pem(&Issuer::generate_pem().unwrap()).unwrap());
    std::fs::write(folder.path().join("key.pem"), issuer.public_pem()).unwrap();
    let [first, second] = [(); 2].map(|()| issuer.issue("ada", None, unix_time() + 600).unwrap());

    let mut game = open(folder.path());
    assert!(refusal(&mut game, None).contains("token"));
    dial(&mut game, Some(&first));
    until(&mut game, driving_on("north"));
    game.server().host_mut().unwrap().change_level(NextLevel::Next).unwrap();
    let car = until(&mut game, driving_on("south"));
    game.server().host_mut().unwrap().stop();
    assert!(until(&mut game, |game| game.drain::<HostClosed>().pop()).0.is_ok());
    assert!(!game.0.world().contains_resource::<GameServer>());
    assert_eq!(game.0.world().resource::<Matches>().0, [false, false]);

    let mut game = open(folder.path());
    assert_eq!(game.server().host().unwrap().game_data(), [2]);
    assert!(refusal(&mut game, Some(&first)).contains("already been used"));
    dial(&mut game, Some(&second));
    assert_eq!(until(&mut game, driving_on("south")), car);
    assert_eq!(game.0.world().resource::<Matches>().0, [true]);

    game.0.world_mut().remove_resource::<GameClient>();
    until(&mut game, |game| game.server().players().next().is_none().then_some(()));
    assert_eq!(game.server().absent().count(), 0);

    let transport = game.server().connect();
    game.0.insert_resource(GameClient::new(ClientConfig::default(), transport, game.now()));
    until(&mut game, driving_on("south"));
}

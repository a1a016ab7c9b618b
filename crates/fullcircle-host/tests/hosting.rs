//! A host in a game's own process.

use std::collections::BTreeMap;
use std::path::Path;

use fullcircle::sim::{DVec3, Quat, Shape, Volume};
use fullcircle::{Client, ClientConfig, ClientId, ServerEvent, TriggerId};
use fullcircle_host::{Game, Host, HostConfig, HostEvent, Match, NextLevel, Rules, RulesError};
use fullcircle_quic::{Network, Trust};
use fullcircle_token::Issuer;
use serde::{Deserialize, Serialize};

fn config(folder: &Path) -> HostConfig {
    std::fs::write(folder.join("loop.csv"), "0,0,8,8\n100,0,8,8\n100,100,8,8\n").unwrap();
    let file =
        "listen = '127.0.0.1:0'\nidentity = 'id.pem'\nsave = 'world'\nlevel = 'loop.csv'\nsettings.Laps = 7";
    std::fs::write(folder.join("server.toml"), file).unwrap();
    HostConfig::load(&folder.join("server.toml")).unwrap()
}

/// It has what JSON cannot hold.
#[derive(Default, Serialize, Deserialize)]
struct Laps {
    best: BTreeMap<(u8, u8), f64>,
    gate: Option<TriggerId>,
}

impl Rules for Laps {
    fn start(&mut self, game: &mut Match) -> Result<(), RulesError> {
        assert!(self.gate.is_none() && game.config().settings::<BTreeMap<String, u8>>()?["Laps"] == 7);
        self.gate = Some(game.add_trigger(Volume::new(
            &Shape::Sphere { radius_m: 1.0 },
            DVec3::ZERO,
            Quat::IDENTITY,
        )?)?);
        self.best.insert((1, 2), f64::INFINITY);
        Ok(())
    }

    fn handle(&mut self, _: &mut Match, _: ServerEvent) -> Result<(), RulesError> {
        Ok(())
    }

    fn tick(&mut self, game: &mut Match) -> Result<(), RulesError> {
        assert_eq!(self.best[&(1, 2)], f64::INFINITY);
        _ = game.is_from_save().then(|| game.remove_trigger(self.gate.unwrap()).unwrap());
        game.stop();
        Ok(())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Rewritten {
    points: u32,
}

impl Rules for Rewritten {
    fn start(&mut self, _: &mut Match) -> Result<(), RulesError> {
        Err("there is no finish line".into())
    }

    fn handle(&mut self, _: &mut Match, _: ServerEvent) -> Result<(), RulesError> {
        Ok(())
    }
}

fn run_to_its_end(mut host: Host) -> u64 {
    while !host.is_stopping() {
        host.wait();
        host.turn();
    }
    host.server().world().tick()
}

#[test]
fn the_rules_state_and_triggers_come_back_from_the_save_or_it_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let open = |game: &Game| Host::open(config(folder.path()), game);
    let (game, rewritten) =
        (Game::new("laps", "1").with_rules::<Laps>(), Game::new("laps", "2").with_rules::<Rewritten>());
    assert!(open(&rewritten).is_err_and(|error| error.to_string().contains("no finish line")));
    assert!(!folder.path().join("world").exists());
    assert_eq!([(); 2].map(|()| run_to_its_end(open(&game).unwrap())), [1, 2]);

    let saved = std::fs::read(folder.path().join("world")).unwrap();
    assert!(open(&rewritten).is_err_and(|error| error.to_string().contains("points")));
    assert!(std::fs::read(folder.path().join("world")).unwrap() == saved);
}

#[test]
fn a_program_that_is_its_own_rules_keeps_its_data_and_its_own_player_through_a_change_of_level() {
    let (folder, game) = (tempfile::tempdir().unwrap(), Game::new("engine", "1"));
    let mut config = config(folder.path());
    config.token_key = vec![folder.path().join("key.pem")];
    std::fs::write(&config.token_key[0], Issuer::generate_pem().unwrap()).unwrap();
    let mut host = Host::open(config.clone(), &game).unwrap();
    let (mut client, mut heard) = (Client::new(ClientConfig::default(), host.now()), Vec::new());
    while heard.len() < 4 && host.now().as_secs() < 60 {
        host.wait();
        client.update(host.now(), Default::default());
        std::iter::from_fn(|| client.poll_transmit())
            .for_each(|packet| host.handle_local(ClientId::LOCAL, packet));
        host.receive();
        host.tick();
        while let Some(event) = host.poll_event() {
            match event {
                HostEvent::MatchStarted { is_resumed, .. } => {
                    heard.push(format!("{} {is_resumed}", host.level()))
                }
                HostEvent::Server(ServerEvent::Joined { again, .. }) => {
                    heard.push(format!("joined {again}"));
                    _ = (!again)
                        .then(|| host.change_level(NextLevel::Named("proving ground".into())).unwrap());
                }
                _ => {}
            }
        }
        host.send();
        while let Some((_, packet)) = host.poll_local() {
            client.handle(packet, host.now());
        }
    }
    assert_eq!(heard, ["loop false", "joined false", "proving ground false", "joined true"]);
    host.set_game_data(b"lap 3".into());
    host.close().unwrap();

    let mut host = Host::open(config, &game).unwrap();
    assert!(matches!(host.poll_event(), Some(HostEvent::MatchStarted { is_resumed: true, .. })));
    assert_eq!((host.level(), host.game_data()), ("proving ground", &b"lap 3"[..]));
}

#[test]
fn a_match_that_its_program_never_heard_of_begins_anew_after_a_restart() {
    let (folder, game) = (tempfile::tempdir().unwrap(), Game::new("engine", "1"));
    drop(Host::open(config(folder.path()), &game).unwrap());
    let mut host = Host::open(config(folder.path()), &game).unwrap();
    assert!(matches!(host.poll_event(), Some(HostEvent::MatchStarted { is_resumed: false, .. })));
}

#[test]
fn a_token_is_given_back_if_its_client_goes_or_the_server_stops_before_the_rules_have_seen_it() {
    let (folder, game) = (tempfile::tempdir().unwrap(), Game::new("engine", "1"));
    let (mut config, pem) = (config(folder.path()), Issuer::generate_pem().unwrap());
    (config.token_key, config.reconnect_grace_s) = (vec![folder.path().join("key.pem")], Some(0.0));
    std::fs::write(&config.token_key[0], &pem).unwrap();
    let token = Issuer::from_pem(&pem).unwrap().issue("a", None, fullcircle_host::unix_time() + 600).unwrap();
    let (network, spent) =
        (Network::new().unwrap(), || folder.path().join("world.spent").read_dir().unwrap().count());

    for client_goes in [true, false] {
        let mut host = Host::open(config.clone(), &game).unwrap();
        let mut socket = network.connect(host.address(), Trust::Loopback).unwrap();
        let mut client = ClientConfig::default();
        client.token = Some(token.as_str().into());
        let mut client = Client::new(client, network.now());
        let deadline = network.now().as_secs() + 60;
        // The turn in which it joins is cut short, before the event is taken.
        loop {
            assert!(network.now().as_secs() < deadline);
            std::iter::from_fn(|| socket.receive())
                .for_each(|(packet, arrived)| client.handle(packet, arrived));
            client.update(network.now(), Default::default());
            std::iter::from_fn(|| client.poll_transmit()).for_each(|packet| socket.send(packet));
            host.wait();
            host.receive();
            if host.server().players().count() == 1 {
                break;
            }
            host.tick();
            while host.poll_event().is_some() {}
            host.send();
        }
        assert_eq!(spent(), 1);
        if client_goes {
            drop(socket);
            while host.server().players().count() == 1 && network.now().as_secs() < deadline {
                host.receive();
            }
            while spent() > 0 && network.now().as_secs() < deadline {
                host.turn();
            }
            assert_eq!(spent(), 0);
        }
        host.close().unwrap();
        assert_eq!(spent(), 0);
    }
}

#[test]
fn the_servers_file_overrules_what_the_game_starts_from() {
    let folder = tempfile::tempdir().unwrap();
    let (mut config, game) =
        (config(folder.path()), Game::new("duel", "1").with_server_config(|it| it.max_clients = 2));
    assert_eq!(Host::check(&config, &game).unwrap()["max_players"], 2);
    config.max_players = Some(3);
    assert_eq!(Host::check(&config, &game).unwrap()["max_players"], 3);
}

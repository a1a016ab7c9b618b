//! Bots that are real clients of the game's own server.

use std::time::Duration;

use bevy::prelude::*;
use fullcircle::{Cache, Client, ClientConfig};
use fullcircle_bevy::{GameServer, LocalTransport, Own, Transport};
use fullcircle_sandbox::{Bot, Driver};

/// Bots take these in turn, with their top speeds in metres a second. They can be caught in any car.
const CAST: [(&str, f64); 5] =
    [("saloon", 22.0), ("offroader", 18.0), ("roadster", 26.0), ("hatchback", 20.0), ("truck", 15.0)];

#[derive(Resource)]
pub struct Bots {
    wanted: u64,
    cache: Cache,
    joined: Vec<(Client, LocalTransport, Bot)>,
}

impl Bots {
    pub fn new(wanted: u64) -> Self {
        Self { wanted, cache: Cache::in_memory(), joined: Vec::new() }
    }

    fn add(&mut self, server: &mut GameServer, now: Duration) {
        let (number, (vehicle, speed)) = (self.joined.len() + 1, CAST[self.joined.len() % CAST.len()]);
        let mut config = ClientConfig::default().named(&format!("bot {number}"));
        (config.vehicle, config.cache) = (Some(vehicle.into()), Some(self.cache.clone()));
        self.joined.push((
            Client::new(config, now),
            server.connect(),
            Bot::new(number as u64).at_most(speed),
        ));
    }
}

/// They join one at a time once the player has, so that the player has the first start and no frame loads two levels.
pub fn drive(
    mut bots: If<ResMut<Bots>>,
    mut server: If<ResMut<GameServer>>,
    own: Query<(), With<Own>>,
    time: Res<Time<Real>>,
) {
    let (now, is_joining) =
        (time.elapsed(), bots.joined.last().is_some_and(|(client, ..)| client.stats().bytes_down == 0));
    if (bots.joined.len() as u64) < bots.wanted && !own.is_empty() && !is_joining {
        bots.add(&mut server, now);
    }
    for (client, transport, bot) in &mut bots.joined {
        while let Some((packet, arrived)) = transport.receive(now) {
            client.handle(packet, arrived);
        }
        bot.look(client, now);
        client.update_with(now, |tick| bot.input(tick));
        while let Some(packet) = client.poll_transmit() {
            transport.send(packet, now);
        }
        while client.poll_event().is_some() {}
    }
}

//! A server whose only rule is a car for whoever joins, and clients that each have a link to it.

use std::collections::BTreeMap;
use std::time::Duration;

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{KindId, World};
use fullcircle::transport::{BadLink, Link};
use fullcircle::{
    Client, ClientConfig, ClientEvent, ClientId, Packet, SeatKey, Server, ServerConfig, ServerEvent,
};
use fullcircle_lab::FRAME_TIME;

use crate::setup::*;

pub struct Guest {
    pub client: Client,
    pub events: Vec<ClientEvent>,
    wire: BadLink,
    /// A transport gives the server nothing more from a connection that it has closed.
    is_closed: bool,
}

pub struct Venue {
    pub server: Server,
    pub guests: BTreeMap<u64, Guest>,
    pub events: Vec<ServerEvent>,
    pub link: Link,
    pub now: Duration,
}

impl Venue {
    /// It keeps seats for a minute, and its links take 100 ms there and back.
    pub fn new(world: World) -> Self {
        Self::around(Server::new(world, Self::config(), Duration::ZERO).unwrap())
    }

    pub fn config() -> ServerConfig {
        let mut config = ServerConfig::default();
        config.reconnect_grace = Duration::from_secs(60);
        config
    }

    pub fn around(server: Server) -> Self {
        let link = Link::new(100.0, 0.0, 0.0);
        Self { server, guests: BTreeMap::new(), events: Vec::new(), link, now: Duration::ZERO }
    }

    /// `key` makes its name and its seat key.
    pub fn connect(&mut self, id: u64, key: u8) {
        self.connect_as(id, key, ClientConfig::default());
    }

    pub fn connect_as(&mut self, id: u64, key: u8, mut config: ClientConfig) {
        (config.name, config.seat_key) = (format!("player {key}"), Some(SeatKey([key; 16])));
        let (client, wire) = (Client::new(config, self.now), BadLink::new(1, id as usize));
        self.guests.insert(id, Guest { client, events: Vec::new(), wire, is_closed: false });
    }

    /// Connects so many, numbered from 0, and returns once they drive.
    pub fn with_players(mut self, count: u8) -> Self {
        (0..count).for_each(|key| self.connect(key.into(), key));
        self.run(1.5);
        assert!(self.guests.values().all(|guest| guest.client.view().own().is_some()));
        self.events.clear();
        self.guests.values_mut().for_each(|guest| guest.events.clear());
        self
    }

    pub fn client(&mut self, id: u64) -> &mut Client {
        &mut self.guests.get_mut(&id).unwrap().client
    }

    pub fn lose_link(&mut self, id: u64) {
        self.guests.remove(&id);
        self.server.handle(ClientId(id), Packet::Close("the connection was lost".into()), self.now);
    }

    pub fn change_level(&mut self, world: World) {
        self.server.change_level(world, self.now).unwrap();
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds * 60.0).round() as u64).for_each(|_| self.frame());
    }

    pub fn frame(&mut self) {
        self.exchange();
        self.take_events();
        while self.server.tick(self.now) {}
        self.take_events();
    }

    /// Moves the clients on by a frame, and carries packets. The server neither ticks nor has its events taken.
    pub fn exchange(&mut self) {
        while let Some((to, packet)) = self.server.poll_transmit() {
            if let Some(guest) = self.guests.get_mut(&to.0) {
                guest.is_closed |= matches!(packet, Packet::Close(_));
                guest.wire.send_down(&self.link, packet, self.now);
            }
        }
        self.now += FRAME_TIME;
        for (&id, Guest { client, events, wire, is_closed }) in &mut self.guests {
            while let Some((packet, arrived)) = wire.receive_down(self.now) {
                client.handle(packet, arrived);
            }
            client.update_with(self.now, weave);
            events.extend(std::iter::from_fn(|| client.poll_event()));
            while let Some(packet) = client.poll_transmit() {
                wire.send_up(&self.link, packet, self.now);
            }
            while let Some((packet, arrived)) = wire.receive_up(self.now).filter(|_| !*is_closed) {
                self.server.handle(ClientId(id), packet, arrived);
            }
        }
    }

    pub fn take_events(&mut self) {
        while let Some(event) = self.server.poll_event() {
            if let ServerEvent::Joined { client, .. } = event
                && self.server.seat_of(client).is_none()
            {
                let world = self.server.world();
                let spawn =
                    Spawn { at_m: [60.0 * world.entities().len() as f64, 0.0, 0.0], heading_deg: 0.0 };
                let place = world.level().stand(&world.setting().kinds()[0], &spawn);
                let car = self.server.spawn(KindId(0), place).unwrap();
                self.server.seat(client, Some(car)).unwrap();
            }
            self.events.push(event);
        }
    }

    /// The server's events so far, each as a few words.
    pub fn story(&self) -> Vec<String> {
        let line = |event: &ServerEvent| match event {
            ServerEvent::Joined { client, again: false, .. } => format!("{client} joined"),
            ServerEvent::Joined { client, again: true, .. } => format!("{client} joined again"),
            ServerEvent::Away { was, .. } => format!("{was} away"),
            ServerEvent::Returned { client, .. } => format!("{client} returned"),
            ServerEvent::Left { client, entity: None, .. } => format!("{client} left"),
            ServerEvent::Left { client, .. } => format!("{client} left a car"),
            ServerEvent::Refused { client, rejection, .. } => format!("{client} {}", rejection.key()),
            ServerEvent::Message { client, bytes, .. } => {
                format!("{client} said {}", String::from_utf8_lossy(bytes))
            }
            other => format!("{other:?}"),
        };
        self.events.iter().map(line).collect()
    }

    /// Why a client is out of the game, if it is.
    pub fn reason(&self, id: u64) -> Option<&str> {
        self.guests[&id].events.iter().find_map(|event| match event {
            ClientEvent::Disconnected { reason, .. } => Some(reason.as_str()),
            _ => None,
        })
    }

    /// Asserts that a client has its inputs stepped, predicts its car exactly, and sees just what the server has.
    #[track_caller]
    pub fn assert_drives(&self, id: u64) {
        let (client, world) = (&self.guests[&id].client, self.server.world());
        assert_eq!(self.reason(id), None);
        let car = world.get(self.server.seat_of(ClientId(id)).unwrap().entity).unwrap();
        assert_eq!(client.predicted_own(world.tick()), Some(car));
        assert_eq!(self.server.input(ClientId(id)), Some(weave(world.tick())));
        assert_eq!(client.view().entities().len(), world.entities().len());
        assert_eq!((client.stats().bad_packets, self.server.stats().bad_packets), (0, 0));
    }
}

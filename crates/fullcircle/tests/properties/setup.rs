//! A server on an empty level, with clients whose every message is kept.

use std::collections::BTreeMap;
use std::time::Duration;

use fullcircle::sim::character::CharacterDef;
use fullcircle::sim::level::{LevelDef, Surface};
use fullcircle::sim::{
    Body, DVec3, Definition, EntityId, KindId, ModelDef, Quat, Setting, SettingDef, World, def,
};
use fullcircle::{
    Client, ClientConfig, ClientEvent, ClientId, Owner, Packet, SeatKey, Server, ServerConfig, ServerEvent,
    Value,
};
use fullcircle_assets::preset;

pub const ADA: ClientId = ClientId(1);
pub const BEN: ClientId = ClientId(2);
pub const CY: ClientId = ClientId(3);

pub fn world() -> World {
    let level = def!(LevelDef { name: "void".into(), surfaces: vec![Surface::asphalt()] });
    let person = Definition::new("person", ModelDef::Character(CharacterDef::default().into()));
    World::new(Setting::new(SettingDef::new(level, vec![preset("saloon").unwrap(), person])).unwrap())
}

pub fn config() -> ServerConfig {
    let mut config = ServerConfig::default();
    (config.max_clients, config.max_joining) = (1000, 1000);
    (config.reconnect_grace, config.timeout) = (Duration::from_secs(60), Duration::from_secs(600));
    config
}

/// A client that is never updated, so it predicts nothing and takes only messages.
pub struct Peer {
    pub client: Client,
    /// Every reliable byte that it has been sent.
    pub sent: Vec<u8>,
    /// What waits on its link, while that is stalled.
    pub stalled: Option<Vec<Packet>>,
}

impl Peer {
    pub fn was_sent(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.sent).contains(text)
    }

    pub fn changes(&mut self) -> Vec<(Owner, String, Option<Value>)> {
        let change = |event| match event {
            ClientEvent::PropertyChanged { owner, name, value, .. } => Some((owner, name, value)),
            ClientEvent::Disconnected { reason, .. } => panic!("{reason}"),
            _ => None,
        };
        std::iter::from_fn(|| self.client.poll_event()).filter_map(change).collect()
    }
}

pub struct Game {
    pub server: Server,
    pub peers: BTreeMap<ClientId, Peer>,
}

impl Game {
    pub fn of(clients: &[ClientId]) -> Self {
        let server = Server::new(world(), config(), Duration::ZERO).unwrap();
        let mut game = Self { server, peers: BTreeMap::new() };
        clients.iter().for_each(|&id| game.join(id, id.0));
        game
    }

    /// Those with the same `key` are the same player.
    pub fn join(&mut self, id: ClientId, key: u64) {
        let mut config = ClientConfig::default();
        config.seat_key = Some(SeatKey(u128::from(key).to_le_bytes()));
        let client = Client::new(config, self.server.next_tick_at());
        self.peers.insert(id, Peer { client, sent: Vec::new(), stalled: None });
        (0..6).for_each(|_| self.carry([id]));
        assert_eq!(self.peers[&id].client.id(), Some(id));
    }

    pub fn drop_link(&mut self, id: ClientId) {
        self.peers.remove(&id);
        self.server.handle(id, Packet::Close("lost".into()), self.server.next_tick_at());
    }

    pub fn car(&mut self) -> EntityId {
        let x = 20.0 * self.server.world().entities().count() as f64;
        self.server.spawn_asleep(KindId(0), Body::at(DVec3::new(x, 0.0, 0.0), Quat::IDENTITY)).unwrap()
    }

    pub fn peer(&mut self, id: ClientId) -> &mut Peer {
        self.peers.get_mut(&id).unwrap()
    }

    pub fn seen(&self, id: ClientId, owner: impl Into<Owner>, name: &str) -> Option<Value> {
        self.peers[&id].client.property(owner, name).cloned()
    }

    /// Returns how many reliable bytes the server sent.
    pub fn run(&mut self, ticks: u32) -> usize {
        let sent = |game: &Self| game.peers.values().map(|peer| peer.sent.len()).sum::<usize>();
        let before = sent(self);
        for _ in 0..ticks {
            assert!(self.server.tick(self.server.next_tick_at()));
            self.carry(self.peers.keys().copied().collect::<Vec<_>>());
        }
        sent(self) - before
    }

    pub fn events(&mut self) -> Vec<ServerEvent> {
        std::iter::from_fn(|| self.server.poll_event()).collect()
    }

    fn carry(&mut self, senders: impl IntoIterator<Item = ClientId>) {
        let now = self.server.next_tick_at();
        for id in senders {
            while let Some(packet) = self.peer(id).client.poll_transmit() {
                self.server.handle(id, packet, now);
            }
        }
        while let Some((id, packet)) = self.server.poll_transmit() {
            if let (Some(peer), Packet::Message(bytes)) = (self.peers.get_mut(&id), &packet) {
                assert!(bytes.len() <= fullcircle::MAX_MESSAGE_BYTES);
                peer.sent.extend(bytes);
                match &mut peer.stalled {
                    Some(waiting) => waiting.push(packet),
                    None => peer.client.handle(packet, now),
                }
            }
        }
    }
}

//! A server and its clients on a virtual clock, and levels for them to edit.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use fullcircle::sim::level::{
    Level, LevelDef, LevelEdit, PieceDef, PieceId, Surface, SurfaceId, TerrainChange, TerrainDef,
};
use fullcircle::sim::{Input, Setting, SettingDef, Shape, World, def};
use fullcircle::transport::{BadLink, Link};
use fullcircle::{Client, ClientConfig, ClientEvent, ClientId, Server, ServerConfig};
use fullcircle_assets::preset;

pub struct Peer {
    pub client: Client,
    pub events: Vec<ClientEvent>,
    pub input: Input,
    link: BadLink,
}

pub struct Game {
    pub server: Server,
    pub peers: Vec<Peer>,
    pub link: Link,
    pub now: Duration,
    random: Rng,
}

/// Ground with 1 m cells from the origin, as rough as asked, and a row of rocks beside it.
pub fn setting(cells: [u32; 2], roughness: f64, rocks: u32) -> Arc<Setting> {
    let mut random = Rng::with_seed(1);
    let ground = |_, _| (roughness * random.f64(), SurfaceId(0));
    let rock = |index: u32| {
        let at_m = [(index % 200).into(), 0.0, -20.0 - f64::from(index / 200)];
        def!(PieceDef { shape: Shape::Box { size_m: [0.5; 3] }, at_m })
    };
    let level = def!(LevelDef {
        name: "field".into(),
        surfaces: vec![Surface::asphalt()],
        terrains: vec![TerrainDef::sample([0.0; 3], 1.0, cells.map(|cells| cells + 1), ground)],
        pieces: (0..rocks).map(rock).collect(),
    });
    Setting::new(SettingDef::new(level, vec![preset("hatchback").unwrap()])).unwrap()
}

/// The bytes that are freed with something.
pub fn memory_of(owner: impl Sized) -> u64 {
    allocation_counter::measure(|| drop(owner)).bytes_current.unsigned_abs()
}

impl Game {
    pub fn new(setting: &Arc<Setting>, seed: u64) -> Self {
        let server =
            Server::new(World::new(setting.clone()), ServerConfig::default(), Duration::ZERO).unwrap();
        Self::around(server, seed)
    }

    pub fn around(server: Server, seed: u64) -> Self {
        let (link, random) = (Link::new(100.0, 10.0, 0.02), Rng::with_seed(seed));
        Self { server, peers: Vec::new(), link, now: Duration::ZERO, random }
    }

    /// Returns its place among the peers, which is also its id.
    pub fn connect(&mut self, config: ClientConfig) -> usize {
        let (client, link) =
            (Client::new(config, self.now), BadLink::new(self.random.u64(..), self.peers.len()));
        self.peers.push(Peer { client, events: Vec::new(), input: Input::default(), link });
        self.peers.len() - 1
    }

    pub fn tick(&mut self) {
        self.now = self.server.next_tick_at();
        for (id, peer) in (0..).zip(&mut self.peers) {
            while let Some((packet, arrived)) = peer.link.receive_down(self.now) {
                peer.client.handle(packet, arrived);
            }
            peer.client.update(self.now, peer.input);
            while let Some(packet) = peer.client.poll_transmit() {
                peer.link.send_up(&self.link, packet, self.now);
            }
            while let Some(event) = peer.client.poll_event() {
                assert!(!matches!(event, ClientEvent::Disconnected { .. }), "{event:?}");
                peer.events.push(event);
            }
            while let Some((packet, arrived)) = peer.link.receive_up(self.now) {
                self.server.handle(ClientId(id), packet, arrived);
            }
        }
        assert!(self.server.tick(self.now));
        while self.server.poll_event().is_some() {}
        while let Some((ClientId(id), packet)) = self.server.poll_transmit() {
            self.peers[id as usize].link.send_down(&self.link, packet, self.now);
        }
    }

    pub fn run(&mut self, seconds: u32) {
        (0..60 * seconds).for_each(|_| self.tick());
    }

    /// Ticks until a peer has joined, calling `each_tick` before each.
    pub fn await_join(&mut self, peer: usize, mut each_tick: impl FnMut(&mut Self)) {
        let deadline = self.now + Duration::from_secs(20);
        while self.peers[peer].client.level().is_none() {
            assert!(self.now < deadline);
            each_tick(self);
            self.tick();
        }
    }

    /// Makes a crater or a mound somewhere from the origin to this X and Z.
    pub fn shell(&mut self, [x, z]: [f64; 2]) {
        let random = &mut self.random;
        let change = match random.u8(..20) {
            0 => TerrainChange::DigTo(-random.f32()),
            1..11 => TerrainChange::Raise(random.f32()),
            _ => TerrainChange::Lower(random.f32()),
        };
        let (centre_m, radius_m) = ([x * random.f64(), z * random.f64()], 2.0 + 4.0 * random.f32());
        self.server.edit_level(LevelEdit::Terrain { centre_m, radius_m, change }).unwrap();
    }

    /// Makes so many edits, 200 in a tick. Every tenth removes a rock.
    pub fn bombard(&mut self, area: [f64; 2], count: usize) {
        for _ in 0..count {
            match self.server.world().level().revision() as u32 {
                revision if revision % 10 == 0 => {
                    self.server.edit_level(LevelEdit::RemovePiece(PieceId(revision / 10))).unwrap();
                }
                _ => self.shell(area),
            }
            if self.server.world().level().revision().is_multiple_of(200) {
                self.tick();
            }
        }
    }

    pub fn level_of(&self, peer: usize) -> &Level {
        self.peers[peer].client.level().unwrap()
    }

    /// Checks every tile that a level has against the server's, and returns how many it has.
    pub fn compare(&self, level: &Level) -> usize {
        let truth = self.server.world().level();
        assert_eq!(level.revision(), truth.revision());
        let tiles = || (0..level.tile_count()).filter(|&tile| level.has_tile(tile));
        for tile in tiles() {
            let is_same =
                level.tile_diff(tile) == truth.tile_diff(tile) && level.scenery(tile) == truth.scenery(tile);
            assert!(is_same, "tile {tile} differs");
        }
        tiles().count()
    }

    pub fn assert_same(&self, level: &Level) {
        assert_eq!(
            (self.compare(level), level.floor()),
            (level.tile_count(), self.server.world().level().floor())
        );
    }
}

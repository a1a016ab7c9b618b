//! Hours of a public server's life, on the virtual clock.

mod visitor;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use fastrand::Rng;
use fullcircle::sim::{EntityId, World};
use fullcircle::{Cache, Cause, CauseCounts, ClientId, Server, ServerConfig, ServerEvent};
use serde::Serialize;
use visitor::Visitor;

use crate::LabError;
use fullcircle_sandbox::{Sandbox, scatter};

/// Clients' confirmed states are checked for this many seconds after their tick.
const HISTORY: f64 = 4.0;
/// Memory is read at the end of each of so many parts of the run.
const PARTS: u64 = 36;

/// The hash of each entity that was awake or driven, for each of the latest ticks.
type History = VecDeque<(u64, BTreeMap<EntityId, u64>)>;

/// Players who come, go, crash and return, over links that keep changing, under the rules of `fullcircle serve`.
pub struct Soak {
    server: Server,
    sandbox: Sandbox,
    visitors: Vec<Visitor>,
    history: History,
    ticks: u64,
    player_ticks: u64,
    found: Soaked,
}

/// What a [`Soak`] found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Soaked {
    /// On the virtual clock.
    pub seconds: f64,
    /// Those with a connection.
    pub mean_players: f64,
    /// New players.
    pub joins: u64,
    /// Players who got their seat back.
    pub returns: u64,
    /// Times that a link became another.
    pub link_changes: u64,
    /// Driven by all together.
    pub distance_km: f64,
    /// As clients judged them.
    pub corrections: BTreeMap<&'static str, u64>,
    /// States that a client held to be the server's, and that were compared with the server's.
    pub states_checked: u64,
    /// Those that differed.
    pub states_wrong: u64,
    /// Why a client lost its connection when it did not mean to, and how often.
    pub disconnects: BTreeMap<String, u64>,
    /// In the world at the end.
    pub entities: usize,
    /// The whole process's resident memory, at the end of each 36th of the run.
    pub memory_mb: Vec<u64>,
    /// The most in the last third over the most in the middle third.
    pub memory_growth: f64,
    /// The server's world at the last tick, in hex.
    pub state_hash: String,
    /// What went wrong. Memory is left to the reader.
    pub failures: Vec<String>,
}

impl Soak {
    /// There is a place for each of `players`, and it is taken again within seconds of being left.
    pub fn new(
        world: World,
        players: usize,
        props: usize,
        seconds: f64,
        seed: u64,
    ) -> Result<Self, LabError> {
        let (mut config, setting) = (ServerConfig::default(), world.setting().clone());
        config.reconnect_grace = Duration::from_secs(60);
        let mut server = Server::new(world, config, Duration::ZERO)?;
        scatter(&mut server, props, seed)?;
        let (mut random, cache) = (Rng::with_seed(seed), Cache::in_memory());
        let visitor = |place| Visitor::new(place, setting.clone(), cache.clone(), random.fork());
        Ok(Self {
            server,
            sandbox: Sandbox::default(),
            visitors: (0..players).map(visitor).collect(),
            history: History::new(),
            ticks: setting.ticks_in(seconds).max(PARTS),
            player_ticks: 0,
            found: Soaked::default(),
        })
    }

    /// From 0 to 1.
    pub fn share(&self) -> f64 {
        self.server.world().tick() as f64 / self.ticks as f64
    }

    /// Runs one tick, and says whether there are more.
    pub fn step(&mut self) -> Result<bool, LabError> {
        let (now, server) = (self.server.next_tick_at(), &mut self.server);
        server.world().threads().for_each(&mut self.visitors, |visitor| visitor.frame(now, &self.history));
        for visitor in &mut self.visitors {
            visitor.deliver(server, now);
        }
        while let Some(event) = server.poll_event() {
            self.found.joins += u64::from(matches!(event, ServerEvent::Joined { .. }));
            self.found.returns += u64::from(matches!(event, ServerEvent::Returned { .. }));
            self.sandbox.on_event(server, event)?;
        }
        server.tick(now);
        self.remember();
        self.sandbox.on_tick(&mut self.server)?;
        while let Some((client, packet)) = self.server.poll_transmit() {
            self.visitors[place_of(client)].send_down(client, packet, now);
        }
        let tick = self.server.world().tick();
        self.player_ticks += self.server.players().count() as u64;
        if tick * PARTS / self.ticks > self.found.memory_mb.len() as u64 {
            self.found
                .memory_mb
                .push(memory_stats::memory_stats().map_or(0, |used| used.physical_mem as u64 / 1_000_000));
        }
        Ok(tick < self.ticks)
    }

    fn remember(&mut self) {
        let world = self.server.world();
        let driven = self.server.seated().filter_map(|(_, seat)| world.get(seat.entity));
        let hashes = world.awake().chain(driven).map(|entity| (entity.id, entity.state.hash())).collect();
        self.history.push_front((world.tick(), hashes));
        self.history.truncate(world.setting().ticks_in(HISTORY) as usize);
    }

    /// What it has found so far.
    pub fn findings(&self) -> Soaked {
        let (mut found, world, mut corrections) =
            (self.found.clone(), self.server.world(), CauseCounts::default());
        for log in self.visitors.iter().map(|visitor| &visitor.log) {
            corrections += log.corrections;
            found.link_changes += log.link_changes;
            found.distance_km += log.metres / 1e3;
            found.states_checked += log.states_checked;
            found.states_wrong += log.states_wrong;
            found.failures.extend(log.faults.iter().cloned());
            log.disconnects
                .iter()
                .for_each(|(why, count)| *found.disconnects.entry(why.clone()).or_default() += count);
        }
        found.corrections = Cause::ALL.iter().map(|&cause| (cause.key(), corrections.of(cause))).collect();
        found.seconds = world.tick() as f64 * world.setting().tick_seconds();
        found.mean_players = self.player_ticks as f64 / world.tick().max(1) as f64;
        let third = found.memory_mb.len() / 3;
        let most = |part: usize| {
            found.memory_mb.iter().skip(part * third).take(third).max().map_or(1, |&most| most.max(1))
        };
        found.memory_growth = most(2) as f64 / most(1) as f64;
        (found.entities, found.state_hash) = (world.entities().len(), format!("{:016x}", world.hash()));
        found.failures.extend((found.states_checked == 0).then(|| "no state was checked".into()));
        found
    }
}

/// Each connection has an id of its own, from which its visitor can be told.
fn connection_id(place: usize, connection: u64) -> ClientId {
    ClientId(connection << 16 | place as u64)
}

fn place_of(client: ClientId) -> usize {
    client.0 as u16 as usize
}

//! Replication: telling each client its share of each tick, in datagrams.
//!
//! What clients need of an entity is worked out once, in the [`cache`]. Each client's share is then chosen from that
//! on any thread: [`interest`] says what it has in view, [`predicted`] and [`interpolated`] are the two ways to send
//! it, and [`bandwidth`] says how much may go.

mod always_predicted;
mod bandwidth;
mod cache;
mod channel;
mod client;
mod context;
mod impacts;
mod interest;
mod interpolated;
mod packet_builder;
mod predicted;

use std::collections::BTreeMap;

pub use always_predicted::{AlwaysPredicted, MOST_ALWAYS_PREDICTED};
pub use cache::ReplicationCache;
pub use client::ClientReplication;
pub use context::Stepped;
use context::{Recipient, TickContext};
use fullcircle_sim::{EntityId, KindId, World};
use impacts::Impacts;
pub use interest::{Audience, Audiences};
use predicted::InputRelay;

use super::connections::Transmits;
use crate::recording::PlayerTick;
use crate::{ClientId, Packet, ServerStats};

/// If the game leaves this many seconds of datagrams untaken, they are dropped. They would be of no use by then.
const LONGEST_QUEUE: f64 = 2.5;

pub struct Replication {
    cache: ReplicationCache,
    input_relay: InputRelay,
    impacts: Impacts,
    audiences: Audiences,
    clients: BTreeMap<ClientId, ClientReplication>,
}

impl Replication {
    pub fn new(world: &World) -> Self {
        Self {
            cache: ReplicationCache::new(world),
            input_relay: InputRelay::default(),
            impacts: Impacts::default(),
            audiences: Audiences::default(),
            clients: BTreeMap::new(),
        }
    }

    pub fn cache(&self) -> &ReplicationCache {
        &self.cache
    }

    pub fn always_predicted_mut(&mut self) -> &mut AlwaysPredicted {
        self.cache.always_predicted_mut()
    }

    pub fn audiences(&self) -> &Audiences {
        &self.audiences
    }

    pub fn audiences_mut(&mut self) -> &mut Audiences {
        &mut self.audiences
    }

    pub fn add_client(&mut self, client: ClientId, replication: ClientReplication) {
        self.clients.insert(client, replication);
    }

    pub fn remove_client(&mut self, client: ClientId) -> Option<ClientReplication> {
        self.clients.remove(&client)
    }

    pub fn clients(&self) -> impl ExactSizeIterator<Item = ClientId> {
        self.clients.keys().copied()
    }

    pub fn client(&self, client: ClientId) -> Option<&ClientReplication> {
        self.clients.get(&client)
    }

    pub fn client_mut(&mut self, client: ClientId) -> Option<&mut ClientReplication> {
        self.clients.get_mut(&client)
    }

    /// How the last tick went for each client.
    pub fn reports(&self) -> impl Iterator<Item = PlayerTick> {
        self.clients.values().map(ClientReplication::report)
    }

    pub fn is_predicted(&self, id: EntityId) -> bool {
        self.clients.values().any(|client| client.predicts(id))
    }

    /// A kind is new, or has another model. `messages` tells a client so, given how many changes it has then been told of.
    pub fn redefine(
        &mut self,
        world: &World,
        kind: KindId,
        transmits: &mut Transmits,
        messages: impl Fn(u16) -> Vec<Packet>,
    ) {
        self.cache.redefine(world, kind);
        for (&client, replication) in &mut self.clients {
            transmits.push_all(client, messages(replication.redefine(world.tick() + 1)));
        }
    }

    /// An entity has become another kind.
    pub fn change_kind(&mut self, world: &World, id: EntityId, transmits: &mut Transmits) {
        world.get(id).inspect(|entity| self.cache.note_new_kind(world, entity));
        self.clients.values_mut().for_each(|client| client.note_new_kind(id));
        self.announce_kinds(world, transmits);
    }

    /// Tells each client of the changes of kind that it may now see. Call it before each step.
    pub fn announce_kinds(&mut self, world: &World, transmits: &mut Transmits) {
        self.clients.values_mut().for_each(|client| client.announce_kinds(world, &self.audiences, transmits));
    }

    /// Takes in a tick, and checks each client's prediction against it.
    pub fn validate(&mut self, stepped: Stepped) {
        let (world, interval) = (stepped.world, self.cache.send_interval());
        self.cache.update(world, stepped.changes.changed());
        stepped.changes.revealed().iter().for_each(|&id| self.cache.note_new_audience(id));
        self.impacts.gather(world, &self.audiences);
        stepped
            .inputs
            .sources()
            .for_each(|(seat, buffer)| self.input_relay.note(world, seat, buffer, interval));
        self.input_relay.finish(world, interval);
        self.for_each_client(stepped, ClientReplication::validate);
    }

    /// Queues each client's datagrams for the tick that has just been validated.
    pub fn replicate(&mut self, stepped: Stepped, transmits: &mut Transmits, stats: &mut ServerStats) {
        let most = 2 * stepped.world.setting().ticks_in(LONGEST_QUEUE) as usize * self.clients.len();
        stats.unsent_datagrams += transmits.drop_datagrams_past(most) as u64;
        self.for_each_client(stepped, ClientReplication::replicate);
        for (&client, replication) in &mut self.clients {
            transmits.push_all(client, replication.take_packets(stats));
        }
    }

    /// On the world's threads.
    fn for_each_client(&mut self, stepped: Stepped, work: fn(&mut ClientReplication, &TickContext)) {
        let Stepped { world, inputs, changes, scheduled, has_new_ground, due, shedding } = stepped;
        let Self { cache, input_relay, impacts, audiences, clients } = self;
        let spawned = changes.spawned().iter().filter_map(|&id| cache.get(id));
        let launched = spawned.filter(|entry| entry.is_projectile).collect();
        let context = TickContext {
            world,
            inputs,
            changes,
            scheduled,
            has_new_ground,
            due,
            shedding,
            cache,
            input_relay,
            impacts,
            audiences,
            launched,
        };
        world
            .threads()
            .for_each(&mut clients.values_mut().collect::<Vec<_>>(), |client| work(client, &context));
    }
}

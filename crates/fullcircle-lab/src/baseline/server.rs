//! What the servers of all the other architectures do alike.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::RangeInclusive;
use std::time::Duration;

use fullcircle::sim::{Entity, EntityId, Input, World};
use fullcircle::{ClientId, Packet, Refusal, Request, Seat, Server, ServerError, ServerStats, tamper};

use super::pose::posed;
use super::round::{Post, Remote, Replicator, Round};
use super::settling::Settler;
use super::wire::{self, Item, Up, Update};
use super::{Design, SEND_INTERVAL, Settling, Uplink};

/// With no input for this many seconds, a vehicle is stopped. Ours does the same.
const PATIENCE: f64 = 0.25;

/// A server under other netcode. Our own keeps the world for it.
pub(crate) struct BaselineServer {
    uplink: Uplink,
    replicator: Box<dyn Replicator>,
    settler: Settler,
    view_distance: f64,
    remotes: BTreeMap<ClientId, Remote>,
    /// The seats that have been left since the last tick, if any seat has changed hands.
    vacated: Option<Vec<Seat>>,
    /// All so far, for those who join later.
    level_edits: Vec<Item>,
    /// After the last step.
    awake: BTreeSet<EntityId>,
    /// Guests that are waiting for a seat, with their places in the rig.
    pub arrivals: Vec<(ClientId, usize)>,
    pub transmits: VecDeque<(ClientId, Packet)>,
    /// Those of our server's counts that apply.
    pub stats: ServerStats,
    /// Guests that are only there to be seen, and so are left out of the counts.
    pub extras: BTreeSet<ClientId>,
}

impl BaselineServer {
    pub fn new(design: &Design, settling: Settling, view_distance: f64) -> Self {
        Self {
            uplink: design.uplink,
            replicator: (design.replicator)(),
            settler: Settler::new(settling),
            view_distance,
            remotes: BTreeMap::new(),
            vacated: None,
            level_edits: Vec::new(),
            awake: BTreeSet::new(),
            arrivals: Vec::new(),
            transmits: VecDeque::new(),
            stats: ServerStats::default(),
            extras: BTreeSet::new(),
        }
    }

    /// Returns the ticks whose inputs the packet carries.
    pub fn handle(
        &mut self,
        server: &mut Server,
        client: ClientId,
        packet: &Packet,
        arrived: Duration,
    ) -> Option<RangeInclusive<u64>> {
        match wire::decode(packet) {
            None => {
                self.seat(client, None);
                self.remotes.remove(&client);
            }
            Some(Up::Hello(player)) => {
                self.remotes.insert(client, Remote::new(client));
                self.arrivals.push((client, player));
            }
            Some(Up::Ask(request)) => {
                let outcome = self.decide(server, client, request);
                self.remotes.get_mut(&client)?.answers.push(Item::Answer(outcome));
            }
            Some(Up::Drive { sequence, tick, inputs, claim }) => {
                let remote = self.remotes.get_mut(&client)?;
                remote.arrival = Some((sequence, arrived));
                let inputs = tamper::unpack_inputs(&inputs)?;
                self.replicator.hear(client, tick, claim);
                remote.inputs.extend((0..=tick).rev().zip(inputs.iter().copied()));
                return Some(tick.saturating_sub(inputs.len() as u64 - 1)..=tick);
            }
        }
        None
    }

    pub fn seat_of(&self, client: ClientId) -> Option<Seat> {
        self.remotes.get(&client)?.seat
    }

    pub fn seat(&mut self, client: ClientId, seat: Option<Seat>) {
        if let Some(remote) = self.remotes.get_mut(&client) {
            self.vacated.get_or_insert_default().extend(std::mem::replace(&mut remote.seat, seat));
            remote.needs_handover = true;
        }
    }

    fn decide(&mut self, server: &mut Server, client: ClientId, request: Request) -> Result<(), Refusal> {
        let outcome = match request {
            Request::Sit(seat) if self.remotes.values().any(|other| other.seat == Some(seat)) => {
                return Err(Refusal::Taken);
            }
            Request::Attach { holder, coupling, to } => server.attach(holder, coupling, to),
            Request::Detach { holder, coupling } => server.detach(holder, coupling),
            _ => {
                self.seat(client, if let Request::Sit(seat) = request { Some(seat) } else { None });
                Ok(())
            }
        };
        outcome.map_err(|error| match error {
            ServerError::World(fullcircle::sim::WorldError::Joint(error)) => error.into(),
            _ => Refusal::NoSuchEntity,
        })
    }

    /// Steps one tick if one is due, and says whether it did.
    pub fn tick(&mut self, server: &mut Server, now: Duration) -> bool {
        if !server.is_due(now) {
            return false;
        }
        server.remove_fallen();
        let is_gone = |seat: Seat| server.world().get(seat.entity).is_none();
        let fallen = self.remotes.values().filter(|remote| remote.seat.is_some_and(is_gone));
        for client in fallen.map(|remote| remote.client).collect::<Vec<_>>() {
            self.seat(client, None);
        }
        let (due, (edited, level)) = (server.next_tick_at(), server.pending_edits());
        let (edited, level): (Vec<_>, Vec<_>) = (edited.to_vec(), level.map(Item::Level).collect());
        let edits = self.gather_edits(server.world(), &edited, !level.is_empty());
        for remote in self.remotes.values_mut() {
            let own =
                remote.driven().filter(|own| edited.contains(own)).and_then(|own| server.world().get(own));
            remote.needs_handover |=
                own.is_some_and(|own| !is_pushed(server.world(), remote.last_own.as_ref(), own));
            self.replicator.before_step(server, remote, &edited);
        }
        let inputs = self.gather_inputs(server.world());
        let manned: BTreeSet<EntityId> =
            self.remotes.values().filter_map(|remote| Some(remote.seat?.entity)).collect();
        self.settler.before_step(server.world_mut(), &manned);
        server.step_alone(&inputs);
        let ticks = server.world().setting().ticks_in(SEND_INTERVAL);
        let interval =
            Some(server.world().tick()).filter(|tick| tick.is_multiple_of(ticks)).map(|tick| tick / ticks);
        let has_newcomer = self.remotes.values().any(|remote| remote.is_new);
        let words =
            self.settler.after_step(server.world_mut(), &manned, &edited, (interval.is_some(), has_newcomer));
        let round = Round {
            world: server.world(),
            inputs: &inputs,
            edits: &edits,
            words: &words,
            interval,
            view_distance: self.view_distance,
        };
        self.awake = round.world.awake().map(|entity| entity.id).collect();
        self.replicator.after_step(&round);
        self.publish(&round, &level, due);
        true
    }

    fn gather_edits(
        &self,
        world: &World,
        edited: &[EntityId],
        has_new_ground: bool,
    ) -> (Vec<Entity>, Vec<EntityId>) {
        let mut ids: BTreeSet<EntityId> = edited.iter().copied().collect();
        if has_new_ground || !ids.is_empty() {
            ids.extend(world.awake().map(|entity| entity.id).filter(|id| !self.awake.contains(id)));
        }
        let given = ids.iter().filter_map(|&id| world.get(id)).cloned().collect();
        (given, ids.into_iter().filter(|&id| world.get(id).is_none()).collect())
    }

    fn gather_inputs(&mut self, world: &World) -> Vec<(Seat, Input)> {
        let (tick, setting) = (world.tick() + 1, world.setting());
        let kind = |seat: Seat| setting.kind(world.get(seat.entity)?.kind);
        let left = self
            .vacated
            .iter()
            .flatten()
            .filter_map(|&seat| Some((seat, kind(seat)?.safe_input_at(seat.index))));
        let mut inputs: BTreeMap<Seat, Input> = left.collect();
        for remote in self.remotes.values_mut() {
            remote.inputs = remote
                .inputs
                .split_off(&tick.saturating_sub(setting.ticks_in(PATIENCE + 2.0 * SEND_INTERVAL)));
            let usable =
                if matches!(self.uplink, Uplink::Latest | Uplink::Sampled) { u64::MAX } else { tick };
            let newest = remote.inputs.range(..=usable).next_back();
            let Some((seat, kind)) = remote.seat.and_then(|seat| Some((seat, kind(seat)?))) else { continue };
            let is_missed = match self.uplink {
                Uplink::Ticked { .. } => newest.is_none_or(|(&then, _)| then != tick),
                _ => newest.is_none(),
            };
            self.stats.missed_inputs += u64::from(is_missed);
            let input = newest.map_or(kind.safe_input_at(seat.index), |(_, &input)| input);
            inputs.insert(seat, kind.schema().relevant(seat.index, input));
        }
        inputs.into_iter().collect()
    }

    fn publish(&mut self, round: &Round, level: &[Item], due: Duration) {
        let (tick, seats) = (round.world.tick(), self.remotes.values().filter_map(|remote| remote.seat));
        let seats = self.vacated.take().map(|_| seats.collect::<Vec<_>>());
        self.level_edits.extend_from_slice(level);
        for remote in self.remotes.values_mut() {
            let mut post = Post { reliable: std::mem::take(&mut remote.answers), ..Post::default() };
            post.reliable.extend(seats.clone().map(|seats| Item::Seats(remote.seat, seats)));
            post.reliable.extend_from_slice(if remote.is_new { &self.level_edits } else { level });
            if remote.is_new {
                post.reliable.extend(round.world.entities().map(|entity| Item::Exact(round.exact(entity))));
            }
            self.replicator.tell(round, remote, &mut post);
            if !self.extras.contains(&remote.client) {
                count(&mut self.stats, round, remote, &post);
            }
            let mut packets = Vec::new();
            if !post.reliable.is_empty() {
                packets.push(Packet::Message(wire::encode(&Update {
                    tick,
                    timing: None,
                    items: post.reliable,
                })));
            }
            if round.interval.is_some() || !post.unreliable.is_empty() {
                let early =
                    |arrived: Duration| ((due.as_secs_f64() - arrived.as_secs_f64()) * 1e3).round() as i16;
                let timing = remote.arrival.take().map(|(sequence, arrived)| (sequence, early(arrived)));
                packets.extend(wire::datagrams(tick, timing, post.unreliable));
            }
            self.transmits.extend(packets.into_iter().map(|packet| (remote.client, packet)));
            (remote.is_new, remote.needs_handover) = (false, false);
            remote.last_own = remote.driven().and_then(|own| round.world.get(own)).cloned();
        }
    }
}

/// Whether all that has changed is its velocity.
fn is_pushed(world: &World, before: Option<&Entity>, now: &Entity) -> bool {
    before.zip(world.setting().kind(now.kind)).is_some_and(|(before, kind)| {
        let (was, is) = (before.state.body(), now.state.body());
        was.position == is.position && posed(kind, &before.state, is) == posed(kind, &now.state, is)
    })
}

fn count(stats: &mut ServerStats, round: &Round, remote: &Remote, post: &Post) {
    for item in post.unreliable.iter().chain(&post.reliable) {
        let bits = 8 * wire::size(item) as u64;
        stats.state_bits += bits;
        match item {
            Item::Pose(id, _) | Item::FarPose(id, _) if remote.seat.is_none_or(|seat| seat.entity != *id) => {
                let is_driven = round.world.get(*id).is_some_and(|other| round.kind_of(other).is_driven());
                stats.watched_vehicle_bits += bits * u64::from(is_driven);
            }
            Item::Inputs(chunk) => {
                stats.predicted_vehicle_bits += 8 * chunk.bytes_besides(remote.seat) as u64
            }
            _ => {}
        }
    }
}

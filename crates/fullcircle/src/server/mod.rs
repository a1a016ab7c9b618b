//! The authority: it steps the world once a tick, and never waits.

mod absence;
mod allowance;
mod audience;
mod boarding;
mod budget;
mod catalogue;
mod config;
mod congestion;
mod corrections;
mod doubts;
mod download;
mod edits;
mod error;
mod events;
mod fallen;
mod following;
mod grid;
mod impacts;
mod inbox;
mod joining;
mod lag;
mod leaving;
#[cfg(feature = "tamper")]
mod lending;
mod local;
mod messages;
mod outbox;
mod past;
mod player;
mod publishing;
mod recording;
mod redefining;
mod relays;
mod requests;
mod saving;
mod schedule;
mod seats;
mod seen;
mod snapshots;
mod stats;
mod triggers;
mod watchlist;
mod word;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::{Entity, EntityId, Input, KindId, World, WorldError};

use absence::Absence;
pub(crate) use absence::Credentials;
pub use audience::Audience;
use audience::Audiences;
use boarding::Stowed;
use catalogue::Catalogue;
use config::LONGEST_REWIND;
pub use config::ServerConfig;
use download::Download;
pub use error::ServerError;
pub use events::{Rejection, ServerEvent};
use impacts::Impacts;
use joining::{Joining, NOT_UNDERSTOOD};
use past::Past;
use player::Player;
use relays::Relays;
use schedule::Schedule;
pub use seen::Seen;
pub use stats::ServerStats;
pub use triggers::TriggerId;
use triggers::Triggers;

use crate::kinds::kind_of;
use crate::recording::Recorder;
use crate::text::printable;
use crate::wire::message::{self, ToServer};
use crate::wire::sequence::MAX_START;
use crate::{ClientId, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet, Seat};

/// The one true world, and each client's share of it.
///
/// Call these in turn, and again by [`next_tick_at`](Self::next_tick_at):
/// 1. [`handle`](Self::handle), for each packet that has arrived;
/// 2. [`poll_event`](Self::poll_event), until it returns `None`;
/// 3. [`tick`](Self::tick), until it returns `false`, changing the world between calls as the game likes;
/// 4. [`poll_transmit`](Self::poll_transmit), until it returns `None`.
///
/// ```
/// use std::time::Duration;
///
/// use fullcircle::sim::{KindId, Setting, SettingDef, World};
/// use fullcircle::{ClientId, Packet, Server, ServerConfig, ServerEvent};
/// # use fullcircle_assets::{builtin_level, presets};
/// # let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
/// # let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
/// # let (arrived, send) = (Vec::<(ClientId, Packet, Duration)>::new(), |_: ClientId, _: Packet| {});
///
/// let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO)?;
/// // Each time round, with `arrived` and `send` from a transport:
/// # let now = server.next_tick_at();
/// for (client, packet, time) in arrived {
///     server.handle(client, packet, time);
/// }
/// while let Some(event) = server.poll_event() {
///     match event {
///         ServerEvent::Joined { client, .. } => {
///             let car = server.spawn(KindId(0), start)?;
///             server.seat(client, Some(car))?;
///         }
///         ServerEvent::Left { entity: Some(car), .. } => server.remove(car)?,
///         _ => {}
///     }
/// }
/// while server.tick(now) {}
/// while let Some((client, packet)) = server.poll_transmit() {
///     send(client, packet);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server {
    config: ServerConfig,
    world: World,
    schedule: Schedule,
    download: Download,
    joining: BTreeMap<ClientId, Joining>,
    players: BTreeMap<ClientId, Player>,
    absent: BTreeMap<ClientId, Absence>,
    next_away: ClientId,
    last_session: u16,
    inputs: Vec<(Seat, Input)>,
    /// Since the last tick, the game's inputs for seats, or `None` for one that has been left.
    orders: BTreeMap<Seat, Option<Input>>,
    /// Changes of seat that clients have yet to be told of.
    reseated: Vec<(ClientId, Option<Seat>)>,
    locked: BTreeSet<EntityId>,
    /// Entities that the game has changed since the last tick.
    changed: Vec<EntityId>,
    /// Those of them that cannot wait for the next beat.
    corrected: Vec<EntityId>,
    /// Those that have another audience.
    revealed: Vec<EntityId>,
    /// Those that it has put somewhere, so that they came by no path.
    placed: Vec<EntityId>,
    /// Those that are new since then.
    born: Vec<EntityId>,
    stowed: BTreeMap<EntityId, Stowed>,
    audiences: Audiences,
    triggers: Triggers,
    past: Past,
    /// The clients in this process, and the packets that wait for them.
    local: BTreeMap<ClientId, Vec<Packet>>,
    /// Every edit to the level, each with the first tick stepped on it, and how many have been sent.
    edits: Vec<(u64, LevelEdit)>,
    edits_sent: usize,
    /// The models that differ from those in the download, as sent, and how many changes there have been.
    redefined: BTreeMap<KindId, Vec<u8>>,
    redefinitions: u16,
    catalogue: Catalogue,
    relays: Relays,
    impacts: Impacts,
    recorder: Option<Recorder>,
    /// How many packets were left when datagrams were last dropped from `transmits`.
    undroppable: usize,
    transmits: VecDeque<(ClientId, Packet)>,
    events: VecDeque<ServerEvent>,
    stats: ServerStats,
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("world", &self.world()).finish_non_exhaustive()
    }
}

impl Server {
    /// Takes charge of a world. Its next tick is due one tick after `now`.
    pub fn new(world: World, config: ServerConfig, now: Duration) -> Result<Self, ServerError> {
        if world.tick() > MAX_START {
            return Err(ServerError::TickTooLarge);
        }
        if world.level().revision() > 0 {
            return Err(ServerError::LevelEdited);
        }
        Ok(Self {
            config,
            schedule: Schedule::new(world.setting().tick_rate(), world.tick(), now),
            download: Download::new(world.setting()).ok_or(ServerError::SettingTooLarge)?,
            joining: BTreeMap::new(),
            players: BTreeMap::new(),
            absent: BTreeMap::new(),
            next_away: ClientId::FIRST_AWAY,
            last_session: world.tick() as u16,
            catalogue: Catalogue::new(&world),
            world,
            corrected: Vec::new(),
            revealed: Vec::new(),
            relays: Relays::default(),
            undroppable: 0,
            inputs: Vec::new(),
            orders: BTreeMap::new(),
            reseated: Vec::new(),
            locked: BTreeSet::new(),
            changed: Vec::new(),
            placed: Vec::new(),
            born: Vec::new(),
            stowed: BTreeMap::new(),
            audiences: Audiences::new(),
            triggers: Triggers::default(),
            past: Past::default(),
            local: BTreeMap::new(),
            edits: Vec::new(),
            edits_sent: 0,
            redefined: BTreeMap::new(),
            redefinitions: 0,
            impacts: Impacts::default(),
            recorder: None,
            transmits: VecDeque::new(),
            events: crate::sim::check_platform()
                .err()
                .map(ServerEvent::PlatformDiffers)
                .into_iter()
                .collect(),
            stats: ServerStats::default(),
        })
    }

    /// Takes a packet, stamped with when it reached this machine rather than when it was read.
    /// A client's first message opens its connection.
    pub fn handle(&mut self, client: ClientId, packet: Packet, arrived: Duration) {
        match (packet, self.players.get_mut(&client)) {
            (_, None) if self.absent.contains_key(&client) => self.stats.bad_packets += 1,
            (Packet::Close(reason), _) => self.forget(client, printable(&reason), self.grace_from(arrived)),
            (Packet::Datagram(_), None) => self.stats.bad_packets += 1,
            (Packet::Datagram(bytes), Some(player)) => {
                if !player.allowance.takes_datagram(arrived) {
                    self.stats.excess_packets += 1;
                } else if bytes.len() > MAX_DATAGRAM_BYTES
                    || player.receive(&bytes, &self.world, arrived).is_err()
                {
                    self.stats.bad_packets += 1;
                }
            }
            (Packet::Message(bytes), _) if bytes.len() > MAX_MESSAGE_BYTES => {
                self.disconnect(client, "the client sent a message that is too long");
            }
            (Packet::Message(bytes), None) => self.admit(client, &bytes, arrived),
            (Packet::Message(bytes), Some(player)) => match message::decode(&bytes) {
                // These have limits of their own.
                Ok(ToServer::Fetch { blob, chunk }) => {
                    if !self.take_fetch(client, (blob, chunk), arrived) {
                        self.disconnect(client, NOT_UNDERSTOOD);
                    }
                }
                _ if !player.allowance.takes_message(bytes.len(), arrived) => {
                    self.disconnect(client, "the client sent too many messages");
                }
                Ok(ToServer::Request { id, tick, request }) => self.take_request(client, id, tick, request),
                Ok(ToServer::Game { tick, bytes }) => self.take_message(client, tick, bytes),
                _ => self.stats.bad_packets += 1,
            },
        }
    }

    /// Steps one tick if one is due, and says whether it did.
    ///
    /// After a stall it catches up a tick at a time. Past 2 s it gives up the lost time instead.
    pub fn tick(&mut self, now: Duration) -> bool {
        if !self.schedule.is_due(self.world.tick() + 1, now) {
            return false;
        }
        let shedding = self.schedule.judge_load(self.world.tick() + 1, now);
        self.events.extend(shedding.map(|shedding| ServerEvent::Overloaded { shedding }));
        self.remove_fallen();
        self.drop_the_silent(now);
        self.answer_fetches(now);
        self.decide_requests();
        self.gather_inputs();
        self.step();
        self.take_stock();
        self.publish();
        true
    }

    /// The next thing that the game should know.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        self.events.pop_front()
    }

    /// When the next tick is due.
    pub fn next_tick_at(&self) -> Duration {
        self.schedule.due(self.world.tick() + 1)
    }

    /// The world after the last tick.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Counts since the server started.
    pub fn stats(&self) -> ServerStats {
        self.stats
    }

    /// Every client that has joined, and the vehicle that it sits in.
    pub fn players(&self) -> impl Iterator<Item = (ClientId, Option<EntityId>)> {
        self.players.iter().map(|(&client, player)| (client, player.aboard()))
    }

    fn find(&self, id: EntityId) -> Result<&Entity, WorldError> {
        self.world.get(id).ok_or(WorldError::NoSuchEntity(id))
    }

    fn rewind_ticks(&self) -> u8 {
        let longest = self.config.longest_rewind.min(LONGEST_REWIND);
        (longest.as_secs_f64() * f64::from(self.world.setting().tick_rate())) as u8
    }

    fn gather_inputs(&mut self) {
        let world = &self.world;
        self.inputs.clear();
        self.inputs.extend(
            self.players
                .values_mut()
                .filter_map(|player| player.take_input(world, &self.catalogue, &mut self.stats)),
        );
        self.inputs.iter().for_each(|(manned, _)| _ = self.orders.remove(manned));
        for (seat, order) in std::mem::take(&mut self.orders) {
            let kind = kind_of(world, seat.entity);
            self.inputs.extend(kind.map(|kind| (seat, order.unwrap_or(kind.safe_input_at(seat.index)))));
        }
    }

    /// Tells the game what the step did, and clears up after whatever removed itself in it.
    fn take_stock(&mut self) {
        self.past.record(&self.world, usize::from(self.rewind_ticks()) + 2);
        self.events.extend(self.triggers.check(&self.world, &self.past, &self.placed));
        self.placed.clear();
        self.hand_over_messages();
        self.born.extend(self.world.made().iter().map(|made| made.id));
        for ended in self.world.ended().to_vec() {
            // It has to be there for a moment, for its passengers to get out of.
            if self.stowed.values().any(|stowed| stowed.seat.entity == ended.id) {
                let before = self.changed.len();
                _ = self.world.restore(ended.clone());
                _ = self.remove(ended.id);
                self.recorder.iter_mut().for_each(|recorder| recorder.note_edited(&self.changed[before..]));
            }
            self.clear_up_after(ended.id);
        }
    }
}

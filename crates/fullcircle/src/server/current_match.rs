//! All that belongs to one match, and the stages of its tick.

use std::time::Duration;

use fullcircle_sim::{DVec3, Entity, EntityId, World, WorldError};

use super::changes::Changes;
use super::connections::{Profile, SessionIds, Transmits};
use super::inputs::Inputs;
use super::lag_compensation::PoseHistory;
use super::level_edits::LevelEdits;
use super::level_props::LevelProps;
use super::properties::ReplicatedProperties;
use super::redefinitions::Redefinitions;
use super::replication::{Audience, ClientReplication, Replication, Stepped};
use super::required_models::RequiredModels;
use super::scheduled::ScheduledValues;
use super::seats::Seats;
use super::tick_clock::TickClock;
use super::triggers::Triggers;
use crate::recording::Recorder;
use crate::save::Reconciled;
use crate::timeline::input_delay_ticks;
use crate::wire::message::ToClient;
use crate::wire::sequence::MAX_START;
use crate::{ClientId, Seat, ServerConfig, ServerError, ServerEvent, ServerStats};

/// The lead is within these many seconds. One player's bad link should not delay everyone's rules for longer.
const LEAD: [f64; 2] = [0.25, 1.0];
/// Seconds for a transport to notice a loss, and for a client to reach its next frame.
const SLACK: f64 = 0.06;

pub struct Match {
    pub world: World,
    pub clock: TickClock,
    pub inputs: Inputs,
    pub scheduled: ScheduledValues,
    pub seats: Seats,
    pub changes: Changes,
    pub level_edits: LevelEdits,
    pub props: LevelProps,
    pub properties: ReplicatedProperties,
    pub redefinitions: Redefinitions,
    pub required_models: RequiredModels,
    pub triggers: Triggers,
    pub history: PoseHistory,
    pub replication: Replication,
    pub recorder: Option<Recorder>,
    /// What was done to the save that it came from.
    pub reconciled: Vec<Reconciled>,
}

/// What a player leaves behind in a match.
pub struct Departure {
    pub seat: Option<Seat>,
    pub place: Option<DVec3>,
    /// Those that the game has not been given yet.
    pub messages: Vec<ServerEvent>,
}

impl Match {
    /// Its first tick is due one tick after `now`.
    pub fn new(world: World, config: &ServerConfig, now: Duration) -> Result<Self, ServerError> {
        if world.tick() > MAX_START {
            return Err(ServerError::TickTooLarge);
        }
        if world.level().revision() > 0 {
            return Err(ServerError::LevelEdited);
        }
        let tick_rate = world.setting().tick_rate();
        Ok(Self {
            clock: TickClock::new(tick_rate, world.tick(), now),
            inputs: Inputs::default(),
            scheduled: ScheduledValues::default(),
            seats: Seats::default(),
            changes: Changes::default(),
            level_edits: LevelEdits::new(&world),
            props: LevelProps::new(&world),
            properties: ReplicatedProperties::default(),
            redefinitions: Redefinitions::default(),
            required_models: RequiredModels::of(world.setting()),
            triggers: Triggers::default(),
            history: PoseHistory::new(config.longest_rewind, tick_rate),
            replication: Replication::new(&world),
            recorder: None,
            reconciled: Vec::new(),
            world,
        })
    }

    /// Takes over from the match before it what a game may count on across the two.
    pub fn follow(&mut self, last: &mut Self) {
        self.properties = std::mem::take(&mut last.properties);
        self.properties.end_match();
        self.triggers.skip_ids_of(&last.triggers);
        self.clock.keep_shedding_of(&last.clock);
    }

    pub fn next_tick(&self) -> u64 {
        self.world.tick() + 1
    }

    pub fn find(&self, id: EntityId) -> Result<&Entity, WorldError> {
        self.world.get(id).ok_or(WorldError::NoSuchEntity(id))
    }

    /// Takes in a client that has the level, and sends it all that has happened since the match began.
    pub fn add_player(
        &mut self,
        (client, session): (ClientId, SessionIds),
        profile: &Profile,
        config: &ServerConfig,
        transmits: &mut Transmits,
    ) {
        let (tick, rewind_ticks) = (self.world.tick(), self.history.rewind_ticks());
        transmits.send(client, &ToClient::Start { session: session.current, tick, client, rewind_ticks });
        transmits.push_all(client, self.redefinitions.join_messages().chain(self.seats.join_messages()));
        transmits.push_all(client, self.scheduled.join_messages(&self.world));
        let session = (session, self.redefinitions.count());
        let mut replication =
            ClientReplication::new(client, session, profile.replay_budget, &self.world, config);
        replication.set_input_delay(input_delay_ticks(self.world.setting(), profile.input_delay));
        // The game may have placed or seated it while it was loading.
        replication.set_place(self.seats.take_place(client));
        if let Some(seat) = self.seats.seat_of(client) {
            replication.set_seat(Some(seat), tick + 1);
        }
        if self.seats.stowed_by(client).is_some() {
            transmits.send(client, &self.seats.stowed_message(client));
        }
        self.replication.add_client(client, replication);
        self.inputs.add_player(client);
        self.properties.add_client(client);
        self.recorder.iter_mut().for_each(|recorder| recorder.note_name(client, &profile.name));
    }

    /// Takes out a player who is here or away. A walker that they have stowed stays so.
    pub fn remove_player(&mut self, client: ClientId) -> Departure {
        let seat = self.seats.seat_of(client);
        self.reseat(client, None);
        let place = self.replication.remove_client(client).and_then(|replication| replication.place());
        Departure {
            seat,
            place: self.seats.take_place(client).or(place),
            messages: self.inputs.remove_player(client),
        }
    }

    /// Changes whose inputs are read. The vehicle that a player leaves comes to a stop.
    pub fn reseat(&mut self, client: ClientId, seat: Option<Seat>) {
        let (was, next_tick) = (self.seats.assign(client, seat), self.next_tick());
        was.into_iter().chain(seat).for_each(|seat| self.properties.reconsider(seat.entity, Some(client)));
        if let Some(replication) = self.replication.client_mut(client).filter(|_| was != seat) {
            was.inspect(|&left| self.inputs.order(left, None));
            replication.set_seat(seat, next_tick);
        }
    }

    /// See [`Server::schedule_lead`](crate::Server::schedule_lead).
    pub fn schedule_lead(&self) -> u64 {
        let (replication, setting) = (&self.replication, self.world.setting());
        let latencies =
            replication.clients().filter_map(|client| replication.client(client)).map(|it| it.latency());
        let ticks = latencies.map(|latency| 2.0 * latency.lead() - latency.ahead()).fold(0.0, f64::max);
        setting.ticks_in((ticks * setting.tick_seconds() + SLACK).clamp(LEAD[0], LEAD[1]))
    }

    /// Gives what names a player to the id that they now go by.
    pub fn renumber(&mut self, was: ClientId, client: ClientId) {
        self.seats.renumber(was, client);
        self.replication.audiences_mut().renumber(was, Some(client));
        self.properties.renumber(was, Some(client));
    }

    /// Drops what names a client, since the transport may give its id to a stranger.
    pub fn release_id(&mut self, client: ClientId) {
        self.replication.audiences_mut().renumber(client, None);
        self.properties.renumber(client, None);
    }

    /// Drops all that refers to an entity that has gone.
    pub fn clear_up_after(&mut self, id: EntityId) {
        self.seats.set_locked(id, false);
        self.properties.remove_owner(id.into());
        self.scheduled.forget(id);
        self.replication.audiences_mut().set(id, Audience::Everyone);
        self.replication.always_predicted_mut().clear_override(id);
        let aboard: Vec<_> = self.seats.seated().filter(|(_, seat)| seat.entity == id).collect();
        aboard.into_iter().for_each(|(client, _)| self.reseat(client, None));
    }

    /// Sums up what the game has done to properties since the last call, for clients and for the recording.
    pub fn commit_properties(&mut self) {
        let changes = self.properties.commit();
        if let Some(recorder) = &mut self.recorder {
            recorder.note_properties(changes);
        }
    }

    /// This comes before the step, so that a recording has them with the game's other edits.
    pub fn replicate_properties(&mut self, now: Duration, transmits: &mut Transmits) {
        self.commit_properties();
        self.properties.send(&self.seats, self.replication.audiences(), now, transmits);
    }

    /// Steps the physics with the inputs that have been gathered.
    pub fn step(&mut self) {
        let inputs = self.inputs.gathered();
        self.scheduled.apply(&mut self.world);
        if let Some(recorder) = &mut self.recorder {
            recorder.note_scheduled(
                *self.world.conditions(),
                self.scheduled.has_new_conditions(),
                self.scheduled.fed(),
            );
            recorder.note_edited(self.changes.changed());
            recorder.before_step(&self.world, inputs);
        }
        self.world.step_seats(inputs);
        self.recorder.iter_mut().for_each(|recorder| recorder.after_step(&self.world));
        self.history.record(&self.world);
        self.world.made().iter().for_each(|made| self.changes.note_made(made.id));
    }

    /// Checks each client's prediction against the step.
    pub fn validate(&mut self) {
        self.changes.sort();
        let (replication, stepped) = self.stepped();
        replication.validate(stepped);
    }

    /// Tells each client about the step. Edits to the level go to `subscribers`, some of whom are still joining.
    pub fn replicate(
        &mut self,
        subscribers: impl Iterator<Item = ClientId> + Clone,
        transmits: &mut Transmits,
        stats: &mut ServerStats,
    ) {
        self.level_edits.new_messages().for_each(|packet| transmits.broadcast(subscribers.clone(), &packet));
        for packet in self.seats.take_new_messages() {
            transmits.broadcast(self.replication.clients(), &packet);
        }
        let (replication, stepped) = self.stepped();
        replication.replicate(stepped, transmits, stats);
        self.level_edits.mark_sent(&self.world);
        self.scheduled.end_tick(self.world.tick());
        self.changes.end_tick();
    }

    /// Adds how the tick went for each player to the recording, if there is one.
    pub fn record(&mut self) {
        self.recorder.iter_mut().for_each(|recorder| recorder.end_tick(self.replication.reports()));
    }

    fn stepped(&mut self) -> (&mut Replication, Stepped<'_>) {
        let stepped = Stepped {
            world: &self.world,
            inputs: &self.inputs,
            changes: &self.changes,
            scheduled: &self.scheduled,
            has_new_ground: !self.level_edits.unsent().is_empty(),
            due: self.clock.due(self.world.tick()),
            shedding: self.clock.shedding(),
        };
        (&mut self.replication, stepped)
    }
}

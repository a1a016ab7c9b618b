//! Measuring the netcode from outside: what each client drew and predicted, against what the server did.

mod agreement;
mod contacts;
mod figures;
mod history;
mod input_delay;
mod picture;
mod predictions;
mod props;
mod rivals;
mod starvation;
mod traffic;
mod truth;
mod wait;

use std::time::Duration;

use fullcircle::sim::{DVec3, Entity, EntityId, Input, Kind, Quat, World};
use fullcircle::{CauseCounts, Packet, ServerStats, Tier};

pub(crate) use agreement::dissenter;
use contacts::{Contacts, Shift};
pub use figures::Figures;
pub use fullcircle_host::stats::Spread;
pub(crate) use fullcircle_host::stats::Tally;
pub(crate) use history::{History, TICKS_AN_ENTRY};
use input_delay::InputDelay;
use picture::Picture;
use predictions::Predictions;
use props::Props;
use rivals::Rivals;
use starvation::Starvation;
use traffic::Traffic;
use truth::Truth;
use wait::Wait;

use crate::{Player, Screen};

/// Nothing counts until this long after a client joins.
const WARM_UP: Duration = Duration::from_secs(3);
/// A tick is judged this many seconds after the server steps it, when even a late client has had its say.
const JUDGING_DELAY: f64 = 5.0;
/// The seconds after a touch that `contact_correction_m` covers.
const AFTER_CONTACT: f64 = 1.0;
/// Each player's waits are looked at in one tick of so many.
const WAITS_EVERY: u64 = 3;

/// Pooled over every client.
#[derive(Default)]
struct Samples {
    correction: Tally,
    contact_correction_m: Tally,
    contact_correction_deg: Tally,
    error_m: Tally,
    error_deg: Tally,
    remote_error: Tally,
    rival_error: Tally,
    prop_error: Tally,
    watched_error: Tally,
    jump: Tally,
    server_us: Tally,
    client_us: Tally,
    replay_steps: Tally,
    pull_back: Tally,
    /// Unless no own vehicle was ever drawn.
    penetration: Option<f32>,
    replay_penetration: f32,
    /// Whether any frame began with a prediction that a replay could have moved.
    could_correct: bool,
    /// And any just after a contact.
    could_correct_contact: bool,
    /// Whether any first prediction was compared with the server.
    has_compared: bool,
    causes: CauseCounts,
    history: History,
}

impl Samples {
    /// A replay has changed a client's own vehicle in its present tick.
    fn corrected(&mut self, client: &dyn Screen, was: &Entity, is: &Entity) -> Shift {
        let (before, body) = (was.state.body(), is.state.body());
        let moved = (body.position - before.position).as_vec3();
        let overlap = client
            .level()
            .zip(client.setting().and_then(|setting| setting.kind(is.kind)))
            .and_then(|(level, kind)| {
                level.deepest_overlap(kind.in_posture(&is.state), body.position, body.rotation)
            });
        self.replay_penetration = self.replay_penetration.max(overlap.map_or(0.0, |push| push.length()));
        self.correction.push(moved.length());
        self.pull_back.push((-moved).dot(before.velocity.normalize_or_zero()).max(0.0));
        [moved.length(), degrees_between(body.rotation, before.rotation)]
    }
}

#[derive(Default)]
pub(crate) struct PlayerMeter {
    pub disturbances: Vec<Duration>,
    pub traffic: Traffic,
    pub counts_from: Option<Duration>,
    /// How long it was measured for in earlier matches.
    counted_before: Duration,
    predictions: Predictions,
    contacts: Contacts,
    picture: Picture,
    props: Props,
    rivals: Rivals,
    starvation: Starvation,
    input_delay: InputDelay,
    wait: Wait,
    distance: f64,
    replayed_steps: u64,
}

impl PlayerMeter {
    fn time_counted(&self, now: Duration) -> Duration {
        self.counted_before + self.counts_from.map_or(Duration::ZERO, |from| now.saturating_sub(from))
    }

    /// The longest so far, if its inputs have been seen to do anything.
    pub fn input_delay(&self) -> Option<u64> {
        self.input_delay.ticks().or_else(|| self.wait.ticks())
    }

    /// The first tick of each run of wrong predictions.
    pub fn went_wrong_at(&self) -> &[u64] {
        &self.predictions.went_wrong_at
    }
}

/// The moment at which the run proper ended.
struct End {
    at: Duration,
    tick: u64,
    hash: u64,
}

pub(crate) struct Meter {
    pub players: Vec<PlayerMeter>,
    truth: Truth,
    samples: Samples,
    tick: u64,
    tick_seconds: f64,
    first_tick: u64,
    judging_delay: u64,
    after_contact: u64,
    /// On the server, as of its last tick.
    awake_props: Vec<EntityId>,
    awake_vehicles: Vec<(EntityId, DVec3)>,
    impacts: usize,
    max_datagram: usize,
    /// For other moving vehicles that are watched, and then predicted: the server's count of bits so
    /// far, and the bytes and vehicle-seconds that have been measured.
    vehicle_bits: [u64; 2],
    tier_costs: [(f64, f64); 2],
    /// The player-seconds over which they were.
    tier_seconds: f64,
    /// Whether any link so far has had outages, from which recoveries will have to be timed.
    pub has_outages: bool,
    /// Whether the netcode answers an input before the server has.
    pub predicts: bool,
    end: Option<End>,
}

impl Meter {
    pub fn new(world: &World) -> Self {
        let mut truth = Truth::default();
        truth.record(world, world.entities().map(|entity| entity.id), 1);
        Self {
            players: Vec::new(),
            truth,
            samples: Samples::default(),
            tick: world.tick(),
            tick_seconds: world.setting().tick_seconds(),
            first_tick: world.tick(),
            judging_delay: world.setting().ticks_in(JUDGING_DELAY),
            after_contact: world.setting().ticks_in(AFTER_CONTACT),
            awake_props: Vec::new(),
            awake_vehicles: Vec::new(),
            impacts: 0,
            max_datagram: 0,
            vehicle_bits: [0; 2],
            tier_costs: [(0.0, 0.0); 2],
            tier_seconds: 0.0,
            has_outages: false,
            predicts: true,
            end: None,
        }
    }

    pub fn add_player(&mut self) {
        self.players.push(PlayerMeter::default());
    }

    pub fn joined(&mut self, player: usize, now: Duration) {
        self.players[player].counts_from.get_or_insert(now + WARM_UP);
    }

    /// A player's client has been replaced. Its figures run on.
    pub fn rejoining(&mut self, player: usize) {
        self.players[player].replayed_steps = 0;
        self.players[player].traffic.wire_totals = [0; 2];
    }

    /// Judges what it can of a match that has ended. Each player counts again after joining the next and warming up.
    pub fn change_level(&mut self, now: Duration) {
        self.judge(self.tick);
        self.truth = Truth::default();
        for player in &mut self.players {
            (player.counted_before, player.counts_from) = (player.time_counted(now), None);
        }
    }

    pub fn counts(&self, player: usize, now: Duration) -> bool {
        self.end.is_none() && self.players[player].counts_from.is_some_and(|from| now >= from)
    }

    pub fn sent_up(&mut self, player: usize, packet: &Packet, now: Duration) {
        self.note_size(packet);
        if self.counts(player, now) {
            self.players[player].traffic.up += packet.size();
        }
    }

    pub fn sent_down(&mut self, player: usize, packet: &Packet, now: Duration) {
        self.note_size(packet);
        if self.counts(player, now) {
            self.players[player].traffic.sent_down(packet.size(), now);
        }
    }

    /// `totals` is all that the player's connection has put on the wire, up and then down.
    pub fn on_wire(&mut self, player: usize, totals: [u64; 2], now: Duration) {
        let counts = self.counts(player, now);
        self.players[player].traffic.on_wire(totals, counts);
    }

    fn note_size(&mut self, packet: &Packet) {
        if let Packet::Datagram(bytes) = packet {
            self.max_datagram = self.max_datagram.max(bytes.len());
        }
    }

    /// The own vehicle's present, to compare with what the frame's replay makes of it.
    pub fn before_frame(&self, client: &dyn Screen) -> Option<(u64, Entity)> {
        let tick = client.tick()?.checked_sub(client.input_delay_ticks())?;
        Some((tick, client.predicted_own(tick)?.clone()))
    }

    pub fn after_frame(
        &mut self,
        index: usize,
        observed: &Player,
        before: Option<(u64, Entity)>,
        inputs: &[(u64, Input)],
        took: Duration,
        now: Duration,
    ) {
        let (counts, client) = (self.counts(index, now), observed.screen());
        let (player, samples) = (&mut self.players[index], &mut self.samples);
        player.predictions.observe(client, now);
        match observed.guest.as_ref().filter(|_| !self.predicts) {
            None => player.input_delay.observe(client, inputs, counts),
            Some(guest) => player.wait.observe(guest, inputs, counts),
        }
        if counts && observed.guest.is_none() {
            player.input_delay.observe_picture(client);
        }
        let replayed =
            client.replayed_steps() - std::mem::replace(&mut player.replayed_steps, client.replayed_steps());
        if !counts {
            return;
        }
        player.picture.observe(observed, now, samples);
        samples.replay_steps.push(replayed as f32);
        samples.client_us.push(took.as_secs_f32() * 1e6);
        samples.could_correct |= before.is_some();
        if let Some((tick, was)) = before {
            let changed = client.predicted_own(tick).filter(|is| is.id == was.id && is.state != was.state);
            player.contacts.predicted(tick, changed.map(|is| samples.corrected(client, &was, is)));
        }
        if let Some(correction) = observed.client.correction() {
            samples.causes.add(correction.origin.cause);
        }
    }

    /// Call after each frame too. It needs the server's world, to know what may be moving unseen.
    pub fn observe_others(&mut self, index: usize, client: &dyn Screen, world: &World, now: Duration) {
        if self.counts(index, now) {
            self.players[index].props.observe(client, world, &self.awake_props);
            self.players[index].rivals.observe(client, &self.awake_vehicles);
        }
    }

    pub fn after_tick(
        &mut self,
        world: &World,
        stats: &ServerStats,
        players: &[Player],
        took: Duration,
        now: Duration,
    ) {
        self.tick = world.tick();
        self.truth.record(world, world.stepped(), 3 * self.judging_delay as usize);
        let is_running = self.end.is_none();
        if is_running {
            self.impacts += world.impacts().len();
        }
        if (0..players.len()).any(|player| self.counts(player, now)) {
            self.samples.server_us.push(took.as_secs_f32() * 1e6);
        }
        let bits = [stats.watched_vehicle_bits, stats.predicted_vehicle_bits];
        let measured = || players.iter().enumerate().filter(|(_, player)| !player.is_extra);
        if measured().all(|(index, _)| self.counts(index, now)) {
            for (tier, cost) in self.tier_costs.iter_mut().enumerate() {
                cost.0 += (bits[tier] - self.vehicle_bits[tier]) as f64 / 8.0;
            }
            for (_, player) in measured() {
                for (cost, count) in self.tier_costs.iter_mut().zip(moving_vehicles(player.screen())) {
                    cost.1 += count as f64 * self.tick_seconds;
                }
                self.tier_seconds += self.tick_seconds;
            }
        }
        self.vehicle_bits = bits;
        self.awake_props = props::awake_props(world).collect();
        let is_vehicle = |entity: &&Entity| world.setting().kind(entity.kind).is_some_and(Kind::is_vehicle);
        self.awake_vehicles =
            world.awake().filter(is_vehicle).map(|it| (it.id, it.state.position())).collect();
        let touching = contacts::touching(world);
        for (meter, player) in self.players.iter_mut().zip(players) {
            let Some(entity) = player.entity.filter(|_| player.disconnected.is_none()) else { continue };
            if let (Some(from), Some(to)) =
                (self.truth.at(entity, self.tick - 1), self.truth.at(entity, self.tick))
            {
                meter.distance += f64::from(is_running) * from.body.position.distance(to.body.position);
            }
            if touching.contains(&entity) {
                meter.contacts.touched(self.tick);
            }
            let own = world.get(entity).filter(|_| !self.predicts);
            if let Some((own, kind)) = own.and_then(|own| Some((own, world.setting().kind(own.kind)?))) {
                meter.wait.stepped(self.tick, kind.schema().input_at(&own.state, player.seat));
            }
            if meter.counts_from.is_some_and(|from| now >= from) {
                meter.predictions.expect(self.tick, entity);
                if is_running {
                    meter.traffic.stepped(self.tick, now);
                }
                if is_running
                    && player.guest.is_none()
                    && (self.tick + entity.0).is_multiple_of(WAITS_EVERY)
                    && let Some(own) = world.get(entity)
                {
                    meter.starvation.observe(&player.client, own, world, &self.truth);
                }
            }
        }
        self.judge(self.tick.saturating_sub(self.judging_delay));
    }

    fn judge(&mut self, until: u64) {
        let last_counted = self.end.as_ref().map_or(u64::MAX, |end| end.tick);
        for player in &mut self.players {
            player.predictions.times_recoveries = self.has_outages || !player.disturbances.is_empty();
            player.predictions.judge(&self.truth, until, last_counted, &mut self.samples);
            player.picture.judge(&self.truth, self.tick, &mut self.samples);
            player.props.judge(&self.truth, self.tick, &mut self.samples.prop_error);
            player.rivals.judge(&self.truth, self.tick, &mut self.samples.rival_error);
            player.contacts.judge(until, self.after_contact, &mut self.samples);
            player.traffic.judge(until);
        }
    }

    /// The mean number of other moving vehicles that a client watched, and that it predicted.
    pub fn mean_tiers(&self) -> [f64; 2] {
        self.tier_costs.map(|(_, seconds)| seconds / self.tier_seconds)
    }

    pub fn take_history(&mut self) -> History {
        std::mem::take(&mut self.samples.history)
    }

    pub fn stop(&mut self, world: &World, outage_ends: &[Duration], now: Duration) {
        self.end = Some(End { at: now, tick: world.tick(), hash: world.hash() });
        self.players.iter_mut().for_each(|player| player.disturbances.extend(outage_ends));
    }

    pub fn figures(&mut self, converged: bool, disconnects: usize, now: Duration) -> Figures {
        self.judge(self.tick);
        let (Some(end), players, samples) = (&self.end, &self.players, &mut self.samples) else {
            return Figures::default();
        };
        let total = |of: &dyn Fn(&PlayerMeter) -> f64| players.iter().map(of).sum::<f64>();
        let ratio = |amount: f64, of: f64| if of > 0.0 { amount / of } else { f64::NAN };
        let judged = total(&|player| player.predictions.judged as f64);
        let seconds = total(&|player| player.time_counted(end.at).as_secs_f64());
        let recoveries = players.iter().flat_map(|player| {
            let counted = player
                .disturbances
                .iter()
                .filter(|&&time| player.counts_from.is_some_and(|from| time >= from));
            counted.map(|&time| player.predictions.recovery(time, now))
        });
        let distance_m = ratio(total(&|player| player.distance), players.len() as f64);
        // A wrong prediction that no replay mended, as in an outage that outlasts prediction, is no true zero.
        let is_accounted_for =
            samples.correction.spread().is_measured() || !samples.error_m.spread().is_measured();
        let [could_correct, could_correct_contact] =
            [samples.could_correct, samples.could_correct_contact].map(|could| could && is_accounted_for);
        let longest_wait = players.iter().filter_map(|player| player.starvation.longest).max();
        Figures {
            input_delay_ticks: players.iter().filter_map(PlayerMeter::input_delay).max(),
            input_margin_ms: 1e3
                * ratio(
                    total(&|player| player.traffic.margin_seconds),
                    total(&|player| player.traffic.margins as f64),
                ),
            exact_share: ratio(total(&|player| player.predictions.exact as f64), judged),
            corrections_per_min: ratio(
                total(&|player| player.went_wrong_at().len() as f64),
                judged * self.tick_seconds / 60.0,
            ),
            correction_m: samples.correction.spread().or_zero_if(could_correct),
            contact_correction_m: samples.contact_correction_m.spread().or_zero_if(could_correct_contact),
            contact_correction_deg: samples.contact_correction_deg.spread().or_zero_if(could_correct_contact),
            pull_back_m: samples.pull_back.spread().or_zero_if(could_correct),
            correction_causes: samples.causes,
            prediction_error_m: samples.error_m.spread().or_zero_if(samples.has_compared),
            prediction_error_deg: samples.error_deg.spread().or_zero_if(samples.has_compared),
            settle_ms: recoveries.max().map_or(f64::NAN, |longest| longest.as_secs_f64() * 1e3),
            remote_error_m: samples.remote_error.spread(),
            rival_error_m: samples.rival_error.spread(),
            longest_wait_s: longest_wait.map_or(f64::NAN, |ticks| ticks as f64 * self.tick_seconds),
            prop_error_m: samples.prop_error.spread(),
            watched_error_m: samples.watched_error.spread(),
            jump_m: samples.jump.spread(),
            penetration_m: samples.penetration.map_or(f64::NAN, f64::from),
            replay_penetration_m: if samples.could_correct {
                samples.replay_penetration.into()
            } else {
                f64::NAN
            },
            converged,
            up_bytes_per_s: ratio(total(&|player| player.traffic.up as f64), seconds),
            down_bytes_per_s: ratio(total(&|player| player.traffic.down as f64), seconds),
            wire_up_bytes_per_s: ratio(total(&|player| player.traffic.wire[0] as f64), seconds),
            wire_down_bytes_per_s: ratio(total(&|player| player.traffic.wire[1] as f64), seconds),
            peak_down_bytes_per_s: players.iter().map(|player| player.traffic.peak_down).max().unwrap_or(0),
            watched_bytes_per_vehicle_s: ratio(self.tier_costs[0].0, self.tier_costs[0].1),
            predicted_bytes_per_vehicle_s: ratio(self.tier_costs[1].0, self.tier_costs[1].1),
            replay_steps: samples.replay_steps.spread(),
            max_datagram_bytes: self.max_datagram,
            disconnects,
            distance_m,
            mean_speed_m_s: ratio(distance_m, (end.tick - self.first_tick) as f64 * self.tick_seconds),
            impacts: self.impacts,
            server_tick_us: samples.server_us.spread(),
            client_tick_us: samples.client_us.spread(),
            state_hash: format!("{:016x}", end.hash),
        }
    }
}

fn degrees_between(one: Quat, other: Quat) -> f32 {
    (2.0 * (one * other.inverse()).xyz().length().min(1.0).asin()).to_degrees()
}

/// How many other moving vehicles a client watches, and how many it predicts.
fn moving_vehicles(client: &dyn Screen) -> [usize; 2] {
    let is_driven = |kind| client.setting().is_some_and(|setting| setting.is_driven(kind));
    let (own, mut counts) = (client.seat().map(|seat| seat.entity), [0; 2]);
    for drawn in client.view().moving().filter(|drawn| Some(drawn.id) != own && drawn.tier != Tier::Silent) {
        counts[usize::from(drawn.tier == Tier::Predicted)] +=
            usize::from(is_driven(drawn.kind) && !drawn.state.is_asleep());
    }
    counts
}

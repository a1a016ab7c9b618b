//! One place on a soaking server, and the players who take it in turn.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use fullcircle::sim::{Setting, def};
use fullcircle::{
    Cache, Cause, CauseCounts, Client, ClientConfig, ClientEvent, ClientId, Packet, SeatKey, Server,
};

use super::{History, connection_id};
use crate::{BadLink, Bot, Driver, Link};
use fullcircle_sandbox::Command;
use fullcircle_sandbox::is_on_offer;

/// In seconds: a stay, the gap before the next, a link's life, an outage, and the time between commands.
const STAY: Range<f64> = 30.0..600.0;
const GAP: Range<f64> = 1.0..10.0;
const LINK_LIFE: Range<f64> = 10.0..120.0;
const OUTAGE: Range<f64> = 0.3..15.0;
const BETWEEN_ERRANDS: Range<f64> = 20.0..300.0;
const MOST_FAULTS: usize = 4;

#[derive(Default)]
pub(super) struct Log {
    pub corrections: CauseCounts,
    pub link_changes: u64,
    pub metres: f64,
    pub states_checked: u64,
    pub states_wrong: u64,
    pub disconnects: BTreeMap<String, u64>,
    pub faults: Vec<String>,
}

pub(super) struct Visitor {
    pub log: Log,
    place: usize,
    setting: Arc<Setting>,
    cache: Cache,
    random: Rng,
    /// How long before each tick its frame comes.
    phase: Duration,
    /// Half the machines draw only every other tick.
    ticks_per_frame: u64,
    ticks: u64,
    /// Only a player who crashed, and will be back, leaves one.
    config: Option<ClientConfig>,
    playing: Option<(Client, Bot)>,
    connections: u64,
    lanes: BadLink,
    link: Link,
    /// When it next comes or goes, when its link changes, and when it asks for something.
    next_move: Duration,
    next_link: Duration,
    next_command: Duration,
}

impl Visitor {
    pub fn new(place: usize, setting: Arc<Setting>, cache: Cache, mut random: Rng) -> Self {
        Self {
            log: Log::default(),
            place,
            phase: Duration::from_secs_f64(random.f64() * 0.99 * setting.tick_seconds()),
            ticks_per_frame: 1 + place as u64 % 2,
            ticks: place as u64 / 2,
            setting,
            cache,
            config: None,
            playing: None,
            connections: 0,
            lanes: BadLink::new(0, place),
            link: Link::default(),
            next_move: Duration::from_secs_f64(random.f64() * GAP.end),
            next_link: Duration::ZERO,
            next_command: Duration::ZERO,
            random,
        }
    }

    pub fn deliver(&mut self, server: &mut Server, now: Duration) {
        while let Some((packet, arrived)) = self.lanes.receive_up(now) {
            server.handle(connection_id(self.place, self.connections), packet, arrived);
        }
    }

    pub fn send_down(&mut self, client: ClientId, packet: Packet, now: Duration) {
        if client == connection_id(self.place, self.connections) && self.playing.is_some() {
            self.lanes.send_down(&self.link, packet, now);
        }
    }

    pub fn frame(&mut self, tick_at: Duration, history: &History) {
        let now = tick_at - self.phase;
        self.ticks += 1;
        if !self.ticks.is_multiple_of(self.ticks_per_frame) {
            return;
        }
        if now >= self.next_link {
            self.change_link(now);
        }
        if now >= self.next_move {
            if self.playing.is_some() { self.go(now) } else { self.come(now) }
        }
        let command = (now >= self.next_command).then(|| self.command(now));
        let Some((client, bot)) = &mut self.playing else { return };
        while let Some((packet, arrived)) = self.lanes.receive_down(now) {
            client.handle(packet, arrived);
        }
        if let Some(command) = command {
            _ = client.send(&command.to_bytes());
        }
        bot.look(client, now);
        client.update_with(now, |tick| bot.input(tick));
        while let Some(packet) = client.poll_transmit() {
            self.lanes.send_up(&self.link, packet, now);
        }
        self.log.check(client, history, self.ticks_per_frame as f64 * self.setting.tick_seconds());
        let reason = std::iter::from_fn(|| client.poll_event()).find_map(|event| match event {
            ClientEvent::Disconnected { reason, .. } => Some(reason),
            _ => None,
        });
        if let Some(reason) = reason {
            *self.log.disconnects.entry(reason).or_default() += 1;
            (self.playing, self.config, self.next_move) = (None, None, self.after(now, GAP));
        }
    }

    fn come(&mut self, now: Duration) {
        let config = self.config.take().unwrap_or_else(|| {
            let mut config = ClientConfig::default();
            // Half take the server's own vehicle, and one in ten has nothing cached.
            config.vehicle = Some(self.any_vehicle()).filter(|_| self.random.bool());
            config.cache = Some(self.cache.clone()).filter(|_| self.random.u8(..10) > 0);
            config.models = self.setting.models().clone();
            config.seat_key = Some(SeatKey(self.random.u128(..).to_le_bytes()));
            config
        });
        self.playing = Some((Client::new(config.clone(), now), Bot::new(self.random.u64(..))));
        (self.connections, self.lanes) =
            (self.connections + 1, BadLink::new(self.random.u64(..), self.place));
        (self.config, self.next_move) = (Some(config), self.after(now, STAY));
    }

    /// One in three vanishes without a word, and comes back.
    fn go(&mut self, now: Duration) {
        if self.random.u8(..3) > 0 {
            self.config = None;
            self.lanes.send_up(&Link::default(), Packet::Close("goodbye".into()), now);
        }
        (self.playing, self.next_move) = (None, self.after(now, GAP));
    }

    fn change_link(&mut self, now: Duration) {
        let (outage_end, random) = (self.after(now, OUTAGE), &mut self.random);
        let mut sometimes = |most: f64| if random.bool() { most * random.f64() } else { 0.0 };
        self.link = def!(Link {
            burst: sometimes(4.0),
            duplication: sometimes(0.03),
            reordering: sometimes(0.03),
            ..Link::new(20.0 + sometimes(100.0) + sometimes(200.0), sometimes(30.0), sometimes(0.1))
        });
        self.link.rate_kbit_s = (random.u8(..10) == 0).then(|| 200.0 + 800.0 * random.f64());
        self.link.blackouts.extend((random.u8(..10) == 0).then_some(now..outage_end));
        self.next_link = self.after(self.link.blackouts.first().map_or(now, |outage| outage.end), LINK_LIFE);
        self.log.link_changes += 1;
    }

    fn command(&mut self, now: Duration) -> Command {
        self.next_command = self.after(now, BETWEEN_ERRANDS);
        match self.random.u8(..4) {
            0 => Command::Person,
            1 => Command::Reset,
            2 => Command::Trailer,
            _ => Command::Vehicle(self.any_vehicle()),
        }
    }

    fn any_vehicle(&mut self) -> String {
        let kinds = self.setting.kinds().iter().filter(|kind| is_on_offer(kind));
        self.random.choice(kinds.collect::<Vec<_>>()).map_or_else(String::new, |kind| kind.name().into())
    }

    fn after(&mut self, now: Duration, seconds: Range<f64>) -> Duration {
        now + Duration::from_secs_f64(seconds.start + self.random.f64() * (seconds.end - seconds.start))
    }
}

impl Log {
    fn check(&mut self, client: &Client, history: &History, seconds: f64) {
        if let Some(correction) = client.correction() {
            self.corrections.add(correction.origin.cause);
            if correction.origin.cause == Cause::Divergence {
                self.fault(client, correction);
            }
        }
        let Some(own) = client.view().own() else { return };
        self.metres += f64::from(own.body.velocity.length()) * seconds;
        let Some((tick, held)) = client.confirmed(own.id) else { return };
        let then = history.front().and_then(|newest| history.get(newest.0.checked_sub(tick)? as usize));
        if let Some(&hash) = then.and_then(|(_, hashes)| hashes.get(&own.id)) {
            self.states_checked += 1;
            if hash != held.state.hash() {
                self.states_wrong += 1;
                self.fault(
                    client,
                    format_args!("it confirmed a wrong state of entity {} at tick {tick}", own.id),
                );
            }
        }
    }

    fn fault(&mut self, client: &Client, what: impl std::fmt::Display) {
        let who = client.id().filter(|_| self.faults.len() < MOST_FAULTS);
        self.faults.extend(who.map(|who| format!("client {who}: {what}")));
    }
}

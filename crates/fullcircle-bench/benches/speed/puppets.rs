//! A real server, played by puppets over a link of 100 ms that loses 3% each way.
//!
//! A twin of its world runs ahead, as clients do. The puppets steer by it and take their hashes from it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use fastrand::Rng;
use fullcircle::tamper::Puppet;
use fullcircle::{ClientId, Packet, Server, ServerConfig};
use fullcircle_assets::{presets, props};
use fullcircle_lab::{Craft, Pilot};
use fullcircle_sim::{EntityId, Input, KindId, Setting, SettingDef, Threads, World};

use crate::ring_roads::{Lane, RingRoads};

/// In ticks: each way, and how early an input's first copy arrives.
const DELAY: usize = 3;
const MARGIN: usize = 3;
const LOSS: f64 = 0.03;
/// Long enough to be up to speed, and to have been told of every prop in view.
const WARM_UP_TICKS: usize = 1200;

struct Player {
    puppet: Puppet,
    pilot: Pilot,
    lane: Lane,
    car: EntityId,
    lost_in_a_row: usize,
}

pub struct Took {
    /// Of the calling thread alone, which is how the peer is timed.
    pub processor: Duration,
    pub clock: Duration,
}

pub struct Match {
    server: Server,
    twin: World,
    players: Vec<Player>,
    props: usize,
    random: Rng,
    /// Packets on their way, by the tick in which they left.
    up: VecDeque<Vec<(ClientId, Packet)>>,
    down: VecDeque<Vec<(ClientId, Packet)>>,
}

impl Match {
    /// One that is well under way.
    pub fn new(players: usize, prop_count: usize, threads: usize) -> Self {
        let roads = RingRoads::new(players);
        let definitions = presets().into_iter().chain(props()).collect();
        let setting = Setting::new(SettingDef::new(roads.level(), definitions)).expect("the level is sound");
        let world = || {
            let mut world = World::new(setting.clone());
            let crates = setting.kind_named("crate").expect("it is built in");
            let place =
                |kind: KindId, spawn| setting.level().stand(&setting.kinds()[usize::from(kind.0)], &spawn);
            let cars = roads.lanes().map(|lane| world.spawn(KindId(0), place(KindId(0), lane.spawn())));
            let cars: Vec<_> = cars.collect::<Result<_, _>>().expect("the places are sound");
            for spawn in roads.props(prop_count) {
                world.spawn_asleep(crates, place(crates, spawn)).expect("the place is sound");
            }
            (world, cars)
        };
        let ((mut world, cars), (twin, _)) = (world(), world());
        world.set_threads(Threads::new(threads).expect("there are threads"));
        let mut server =
            Server::new(world, ServerConfig::default(), Duration::ZERO).expect("the world is new");
        let join = |((id, lane), car)| {
            Puppet::greeting()
                .into_iter()
                .for_each(|packet| server.handle(ClientId(id), packet, Duration::ZERO));
            server.seat(ClientId(id), Some(car)).expect("it has joined");
            Player { puppet: Puppet::default(), pilot: Pilot::lively(id), lane, car, lost_in_a_row: 0 }
        };
        let mut players: Vec<Player> = (0..).zip(roads.lanes()).zip(cars).map(join).collect();
        while let Some((client, packet)) = server.poll_transmit() {
            players[client.0 as usize].puppet.handle(&packet);
        }
        let (up, down) = (VecDeque::new(), vec![Vec::new(); DELAY].into());
        let mut game = Self { server, twin, players, props: prop_count, random: Rng::with_seed(1), up, down };
        (0..MARGIN + DELAY).for_each(|_| game.play());
        for (client, packet) in game.up.drain(..MARGIN).flatten() {
            game.server.handle(client, packet, Duration::ZERO);
        }
        (0..WARM_UP_TICKS).for_each(|_| _ = game.tick());
        game
    }

    /// Returns the time that the server took.
    pub fn tick(&mut self) -> Took {
        self.play();
        let (arrivals, mut sent) = (self.up.pop_front(), self.down.pop_front().unwrap_or_default());
        sent.clear();
        let (now, started) = (self.server.next_tick_at(), (Instant::now(), ThreadTime::now()));
        arrivals.into_iter().flatten().for_each(|(client, packet)| self.server.handle(client, packet, now));
        while self.server.poll_event().is_some() {}
        assert!(self.server.tick(now));
        sent.extend(std::iter::from_fn(|| self.server.poll_transmit()));
        let took = Took { processor: started.1.elapsed(), clock: started.0.elapsed() };
        self.down.push_back(sent);
        for (client, packet) in &self.down[0] {
            if self.random.f64() >= LOSS {
                self.players[client.0 as usize].puppet.handle(packet);
            }
        }
        took
    }

    /// The clients' tick.
    fn play(&mut self) {
        let setting = self.twin.setting().clone();
        let (kind, seconds) = (&setting.kinds()[0], setting.tick_seconds());
        let steer = |player: &mut Player| {
            let state = &self.twin.get(player.car).expect("cars stay").state;
            let goal = player.lane.goal(&state.body(), self.twin.tick() as f64 * seconds);
            (player.car, player.pilot.steer(Craft::new(kind, state), goal, seconds))
        };
        let inputs: Vec<(EntityId, Input)> = self.players.iter_mut().map(steer).collect();
        self.twin.step(&inputs);
        let mut packets = Vec::with_capacity(inputs.len());
        for ((id, player), (car, input)) in (0..).zip(&mut self.players).zip(inputs) {
            let state = &self.twin.get(car).expect("cars stay").state;
            let packet = player.puppet.play(self.twin.tick(), input, state, MARGIN + 1);
            // An input's last copy always arrives, since the twin could not follow a miss. That spares one in a million.
            let is_lost = self.random.f64() < LOSS && player.lost_in_a_row < MARGIN;
            player.lost_in_a_row = if is_lost { player.lost_in_a_row + 1 } else { 0 };
            packets.extend((!is_lost).then_some((ClientId(id), packet)));
        }
        self.up.push_back(packets);
    }

    /// Panics unless the work was what the table says. Returns the hash of the server's world.
    pub fn check(&mut self) -> u64 {
        let predicted = self.twin.hash();
        (0..MARGIN + DELAY).for_each(|_| _ = self.tick());
        let (world, stats) = (self.server.world(), self.server.stats());
        assert_eq!(world.hash(), predicted, "the puppets' hashes were wrong");
        assert_eq!((stats.missed_inputs, stats.bad_packets), (0, 0));
        assert_eq!(self.server.players().count(), self.players.len(), "players were dropped");
        let driving = world.awake().filter(|car| car.state.body().velocity.length() > 10.0).count();
        assert!(100 * driving >= 99 * self.players.len(), "only {driving} cars are up to speed");
        let awake = world.awake().len().saturating_sub(self.players.len());
        assert!(awake <= self.props / 1000, "{awake} props are awake");
        assert!(stats.watched_vehicle_bits > 0 && stats.predicted_vehicle_bits > 0, "nobody saw anybody");
        predicted
    }
}

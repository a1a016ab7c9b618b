//! What a slipstream costs the clients of a race.

use std::f64::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use fullcircle::transport::{BadLink, Link};
use fullcircle::{Client, ClientConfig, ClientId, Server, ServerConfig, ServerEvent};
use fullcircle_assets::{load_level, preset};
use fullcircle_sandbox::{Driver, Racer, RacingLine, Slipstream};
use fullcircle_sim::{KindId, Setting, SettingDef, Tuning, World};

use crate::row::{Row, Target};

const CARS: usize = 20;
const WARM_UP_TICKS: u32 = 15 * 60;
const TICKS: u32 = 45 * 60;

struct Player {
    client: Client,
    driver: Racer,
    link: BadLink,
}

struct Race {
    server: Server,
    line: Arc<RacingLine>,
    players: Vec<Player>,
    slipstream: Option<Slipstream>,
    client_time: Duration,
    /// Counted once for each car in each tick.
    drafting: u32,
}

impl Race {
    fn new(setting: &Arc<Setting>, seed: u64, slipstream: Option<Slipstream>) -> Self {
        let line = Arc::new(RacingLine::of_level(setting, &setting.kinds()[0]).expect("it is a circuit"));
        let player = |index| Player {
            client: Client::new(ClientConfig::default(), Duration::ZERO),
            driver: Racer::new(0.8).along(line.clone()),
            link: BadLink::new(seed, index),
        };
        let server = Server::new(World::new(setting.clone()), ServerConfig::default(), Duration::ZERO);
        let (server, players) = (server.expect("the level is small"), (0..CARS).map(player).collect());
        Self { server, line, players, slipstream, client_time: Duration::ZERO, drafting: 0 }
    }

    fn tick(&mut self) {
        let (link, server) = (Link::new(150.0, 10.0, 0.03), &mut self.server);
        let (now, setting) = (server.next_tick_at(), server.world().setting().clone());
        for (id, Player { client, driver, link: wire }) in (0..).zip(&mut self.players) {
            driver.look(client, now);
            let start = ThreadTime::now();
            while let Some((packet, arrived)) = wire.receive_down(now) {
                client.handle(packet, arrived);
            }
            client.update_with(now, |tick| driver.input(tick));
            self.client_time += start.elapsed();
            while let Some(packet) = client.poll_transmit() {
                wire.send_up(&link, packet, now);
            }
            while let Some((packet, arrived)) = wire.receive_up(now) {
                server.handle(ClientId(id), packet, arrived);
            }
        }
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined { client, .. } = event {
                let place = self.line.grid(setting.level(), &setting.kinds()[0], client.0 as usize);
                let car = server.spawn(KindId(0), place).expect("the grid is on the level");
                server.seat(client, Some(car)).expect("the car is empty");
            }
        }
        server.tick(now);
        self.slipstream.iter_mut().for_each(|it| it.update(server).expect("its values are in range"));
        while let Some((ClientId(id), packet)) = server.poll_transmit() {
            self.players[id as usize].link.send_down(&link, packet, now);
        }
        let shares =
            server.world().entities().map(|car| setting.kinds()[0].value(&car.state, Tuning::SLIPSTREAM));
        self.drafting += shares.filter(|&share| share > Some(0.0)).count() as u32;
    }

    /// The bytes down, and the seconds of processor time, of all the clients so far.
    fn costs(&self) -> [f64; 2] {
        let bytes: u64 = self.players.iter().map(|player| player.client.stats().bytes_down).sum();
        [bytes as f64, self.client_time.as_secs_f64()]
    }
}

/// An oval of 2.6 km, 16 m wide.
fn oval() -> Arc<Setting> {
    let row = |step: u32| {
        let (sine, cosine) = (TAU * f64::from(step) / 360.0).sin_cos();
        format!("{},{},8,8\n", 520.0 * cosine, 300.0 * sine)
    };
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let file = folder.path().join("oval.csv");
    std::fs::write(&file, (0..360).map(row).collect::<String>()).expect("it can be written");
    let (level, car) =
        (load_level(&file).expect("it is a circuit").level, preset("gt3").expect("it is built in"));
    Setting::new(SettingDef::new(level, vec![car])).expect("both are sound")
}

pub fn rows() -> Vec<Row> {
    let seed = std::env::var("FULLCIRCLE_SEED").ok().and_then(|seed| seed.parse().ok()).unwrap_or(1);
    let setting = oval();
    let mut races =
        [Some(Slipstream::default()), None].map(|slipstream| Race::new(&setting, seed, slipstream));
    let mut run = |ticks| {
        (0..ticks).for_each(|_| races.iter_mut().for_each(Race::tick));
        (races.each_ref().map(Race::costs), races[0].drafting)
    };
    let ((before, drafted), (after, drafting)) = (run(WARM_UP_TICKS), run(TICKS));
    let count = CARS as f64 * f64::from(TICKS);
    let share = f64::from(drafting - drafted) / count;
    assert!(share > 0.3, "the cars draft for only {share} of the time");
    let [bytes, times] =
        [0, 1].map(|cost| [0, 1].map(|race| (after[race][cost] - before[race][cost]) / count));
    vec![
        Row {
            work: format!("Bytes to each of 20 cars, {:.0}% drafting; no slipstream", 100.0 * share),
            ours: 60.0 * bytes[0],
            peer: 60.0 * bytes[1],
            unit: |bytes| format!("{bytes:.0} B/s"),
            target: Target::TimesTheCost(1.3),
        },
        Row::timed("A client's tick in that race", times, Target::TimesTheCost(1.3)),
    ]
}

//! A race of two laps, by trigger volumes and game messages. `rules.rs` is the server's half.
//!
//! The three players are bots in this process, joined with no socket as in an offline game.

mod rules;

use std::error::Error;
use std::time::Duration;

use fullcircle::sim::{Setting, SettingDef, World};
use fullcircle::{Client, ClientConfig, ClientEvent, ClientId, Server, ServerConfig};
use fullcircle_assets::{builtin_level, presets};
use fullcircle_lab::{Bot, Driver, FRAME_TIME};
use rules::{LAPS, News, READY, Race};

/// Each player's name, and the metres a second that they dare.
const FIELD: [(&str, f64); 3] = [("Ada", 26.0), ("Bo", 23.0), ("Cy", 20.0)];

/// The client's half.
struct Player {
    name: &'static str,
    client: Client,
    bot: Bot,
    lap: usize,
    results: Vec<(String, f64)>,
}

impl Player {
    fn new((name, top_speed): (&'static str, f64)) -> Self {
        let config = ClientConfig::default().named(name);
        let (client, bot) = (Client::new(config, Duration::ZERO), Bot::new(0).at_most(top_speed));
        Self { name, client, bot, lap: 0, results: Vec::new() }
    }

    fn frame(&mut self, now: Duration) -> Result<(), Box<dyn Error>> {
        while let Some(event) = self.client.poll_event() {
            match event {
                ClientEvent::Joined => self.client.send(READY)?,
                ClientEvent::Message(bytes) => self.hear(postcard::from_bytes(&bytes)?),
                ClientEvent::Disconnected { reason, .. } => return Err(reason.into()),
                _ => {}
            }
        }
        self.bot.look(&mut self.client, now);
        self.client.update_with(now, |tick| self.bot.input(tick));
        Ok(())
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Go => println!("{} is away", self.name),
            News::Lap(lap) => {
                println!("{} is on lap {lap} of {LAPS}", self.name);
                self.lap = lap;
            }
            News::Finished { name, seconds } => self.results.push((name, seconds)),
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
    let distance = LAPS as f64 * setting.def().level.routes[0].length();
    let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO)?;
    let mut race = Race::new(&mut server, FIELD.len())?;
    let mut players = FIELD.map(Player::new);

    let mut now = Duration::ZERO;
    while players.iter().any(|player| player.results.len() < FIELD.len()) {
        now += FRAME_TIME;
        assert!(now.as_secs() < 300, "somebody did not finish");
        for (id, player) in (1..).map(ClientId).zip(&mut players) {
            player.frame(now)?;
            server.exchange(id, &mut player.client, now);
        }
        while server.tick(now) {}
        while let Some(event) = server.poll_event() {
            race.handle(&mut server, event)?;
        }
    }

    let results = &players[0].results;
    for (place, ((name, seconds), (expected, top_speed))) in (1..).zip(results.iter().zip(FIELD)) {
        println!("{place}. {name} in {seconds:.3} s");
        assert!(name == expected && *seconds > distance / top_speed);
    }
    assert!(players.iter().all(|player| player.lap == LAPS && player.results == *results));
    Ok(())
}

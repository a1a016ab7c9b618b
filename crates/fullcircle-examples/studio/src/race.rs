use std::collections::BTreeMap;

use fullcircle::sim::{EntityId, KindId, Quat, Shape, Volume};
use fullcircle::{ClientId, ServerEvent, TriggerId};
use fullcircle_host::{Match, NextLevel, Rules, RulesError, tracing};
use fullcircle_sandbox::{Line, start_near};
use serde::{Deserialize, Serialize};

/// The `[settings]` of the server's file.
#[derive(Deserialize)]
struct Settings {
    laps: Option<u16>,
}

/// The first to pass the gates in order, for so many laps, wins. All of this is kept in the save.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Race {
    gates: Vec<TriggerId>,
    to_pass: usize,
    is_won: bool,
    /// The gates that each kart has passed.
    passed: BTreeMap<EntityId, usize>,
    wins: BTreeMap<String, u32>,
}

impl Rules for Race {
    fn start(&mut self, game: &mut Match) -> Result<(), RulesError> {
        (self.gates, self.passed, self.is_won) = Default::default();
        let line = Line::of_level(game.world().setting()).ok_or("the level has no route to race on")?;
        self.to_pass = 4 * usize::from(game.config().settings::<Settings>()?.laps.unwrap_or(3));
        for quarter in 1..=4 {
            let place = line.point(line.length() * f64::from(quarter) / 4.0);
            let gate = Volume::new(&Shape::Sphere { radius_m: 15.0 }, place, Quat::IDENTITY)?;
            self.gates.push(game.add_trigger(gate)?);
        }
        Ok(())
    }

    fn handle(&mut self, game: &mut Match, event: ServerEvent) -> Result<(), RulesError> {
        match event {
            ServerEvent::Joined { client, .. } | ServerEvent::Unseated { client, .. } => enter(game, client)?,
            ServerEvent::Left { entity: Some(kart), .. }
                if game.players().all(|(_, other)| other != Some(kart)) =>
            {
                self.passed.remove(&kart);
                game.remove(kart)?;
            }
            ServerEvent::Entered { trigger, entity, .. } => self.pass(game, entity, trigger)?,
            _ => {}
        }
        Ok(())
    }

    fn tick(&mut self, game: &mut Match) -> Result<(), RulesError> {
        if self.is_won {
            game.change_level(NextLevel::Next);
        }
        Ok(())
    }
}

impl Race {
    fn pass(&mut self, game: &mut Match, kart: EntityId, gate: TriggerId) -> Result<(), RulesError> {
        let Some((driver, _)) = game.seated().find(|(_, seat)| seat.entity == kart) else { return Ok(()) };
        let passed = self.passed.entry(kart).or_default();
        *passed += usize::from(Some(&gate) == self.gates.get(*passed % 4));
        if *passed == self.to_pass && !self.is_won {
            let winner = game.account_of(driver).or(game.name_of(driver)).unwrap_or_default().to_owned();
            let wins = *self.wins.entry(winner.clone()).and_modify(|wins| *wins += 1).or_insert(1);
            self.is_won = true;
            tracing::info!(winner, wins, seconds = game.seconds(), "the race is won");
            game.broadcast(format!("{winner} wins").as_bytes())?;
        }
        Ok(())
    }
}

/// With no free place on the grid, a player watches.
fn enter(game: &mut Match, client: ClientId) -> Result<(), RulesError> {
    let place = start_near(game.world(), &game.world().setting().kinds()[0], None);
    let kart = game.spawn(KindId(0), place.ok_or("the grid is full")?)?;
    Ok(game.seat(client, Some(kart)).or_else(|_| game.remove(kart))?)
}

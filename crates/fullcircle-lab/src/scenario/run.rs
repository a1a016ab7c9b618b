//! A scenario that is under way.

use std::time::Duration;

use serde_json::Map;

use super::stage::Stage;
use super::{Report, Script, Started};
use crate::{LabError, Netcode, Rig};

/// [Step](Self::step) it until it is over, and then [finish](Self::finish) it.
pub struct Run {
    /// To look at between steps, or to record.
    pub rig: Rig,
    script: Box<dyn Script>,
    name: String,
    netcode: Netcode,
    seed: u64,
    players: usize,
    seconds: f64,
    stepped: u64,
}

impl Run {
    pub(super) fn new(
        name: &str,
        stage: Stage,
        start: impl FnOnce(Stage) -> Started,
    ) -> Result<Self, LabError> {
        let (netcode, seed, players, seconds) =
            (stage.options.netcode, stage.options.seed, stage.players, stage.seconds);
        if netcode != Netcode::Fullcircle && !stage.options.client.input_delay.is_zero() {
            return Err(LabError::Unsuitable("only our own netcode takes --input-delay".into()));
        }
        let (rig, script) = start(stage)?;
        Ok(Self { rig, script, name: name.into(), netcode, seed, players, seconds, stepped: 0 })
    }

    /// Runs one tick, and says whether there was one left.
    pub fn step(&mut self) -> Result<bool, LabError> {
        if self.share() >= 1.0 {
            return Ok(false);
        }
        self.rig.tick()?;
        self.stepped += 1;
        self.script.after_tick(&mut self.rig).map(|()| true)
    }

    /// The architecture that it runs on.
    pub fn netcode(&self) -> Netcode {
        self.netcode
    }

    /// Whether it has several matches. A recording then holds only the first, and it cannot be compared.
    pub fn changes_level(&self) -> bool {
        self.script.changes_level()
    }

    /// How much is done, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.stepped as f64 / self.rig.setting().ticks_in(self.seconds).max(1) as f64
    }

    /// Lets the link drain, and judges the run.
    pub fn finish(self) -> Result<Report, LabError> {
        let Self { mut rig, mut script, name, netcode, seed, players, seconds, .. } = self;
        let mut meters = rig.players.iter().zip(&rig.meter.players);
        let was_measured = meters
            .all(|(player, meter)| player.is_extra || meter.counts_from.unwrap_or(Duration::MAX) < rig.now());
        script.wind_up(&mut rig)?;
        let (figures, history) = (rig.finish()?, rig.meter.take_history());
        let (world, setting) = (rig.server.world(), rig.setting());
        let kinds =
            world.entities().filter_map(|entity| setting.kind(entity.kind)).filter(|kind| kind.is_driven());
        let vehicles = kinds.map(|kind| kind.name().to_owned()).collect();
        let (notes, failures, shortfalls) = (Map::new(), Vec::new(), Vec::new());
        let mut report = Report {
            scenario: name,
            netcode,
            seed,
            players,
            vehicles,
            seconds,
            figures,
            notes,
            failures,
            shortfalls,
            history,
        };
        report.require(
            was_measured,
            "a player was not in the game for over 3 s, so nothing of it was measured",
        );
        if !script.judges_convergence() {
            let failure = match report.figures.disconnects {
                0 => "it did not converge: a client's world never came to equal the server's".into(),
                out => format!(
                    "it did not converge: {out} of {} players ended out of the game",
                    rig.players.len()
                ),
            };
            report.expect(report.figures.converged, &failure);
        }
        script.judge(&rig, &mut report)?;
        Ok(report)
    }
}

//! Plain lapping.

use super::stage::{VEHICLE, next_spawn};
use super::{Report, Scenario, Script};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "solo",
    about: "One vehicle laps the level at speed",
    seconds: 120.0,
    players: (1, 1..=1000),
    props: (0, 0..=20_000),
    start: |mut stage| Ok((stage.open_with_bots(|bot| bot)?, Box::new(Solo))),
};

struct Solo;

impl Script for Solo {
    /// Whoever has fallen out of the level starts again, once a start is free.
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        for index in 0..rig.players.len() {
            if let Some(client) = rig.unseated(index)
                && let Ok(place) = next_spawn(rig)
            {
                let vehicle = rig.server.spawn(VEHICLE, place)?;
                rig.reseat(client, vehicle)?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.require(report.figures.mean_speed_m_s > 3.0, "the vehicle averaged under 3 m/s");
        Ok(())
    }
}

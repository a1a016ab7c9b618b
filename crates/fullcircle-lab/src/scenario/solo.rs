//! Plain lapping.

use super::open_ground::OpenGround;
use super::stage::{Stage, VEHICLE, next_spawn};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "solo",
    about: "One vehicle laps the level at speed",
    seconds: 120.0,
    players: (1, 1..=1000),
    props: (0, 0..=20_000),
    start,
};

/// Recorded drivers follow no road, so they have open ground.
struct Solo(Option<OpenGround>);

fn start(mut stage: Stage) -> Started {
    if stage.options.drivers.is_empty() {
        return Ok((stage.open_with_bots(|bot| bot)?, Box::new(Solo(None))));
    }
    let (rig, ground) = OpenGround::prepare(stage, false)?;
    Ok((rig, Box::new(Solo(Some(ground)))))
}

impl Script for Solo {
    /// Whoever has fallen out of the level starts again, once a start is free.
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        if let Some(ground) = &mut self.0 {
            return ground.poll(rig);
        }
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
        self.0.iter().for_each(|ground| ground.judge(report));
        report.require(report.figures.mean_speed_m_s > 3.0, "the vehicle averaged under 3 m/s");
        Ok(())
    }
}

//! Machines that stop for a while.

use std::time::Duration;

use super::{Report, Scenario, Script, Started, stage::Stage};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "stall",
    about: "The client freezes for 0.5 s and 5 s and runs at 5 fps; then the server freezes for 1 s",
    seconds: 60.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

#[derive(Clone, Copy)]
enum Trouble {
    ClientFreezes(f64),
    FrameRate(f64),
    ServerFreezes(f64),
}

/// Each with the second at which it starts, give or take.
const TROUBLES: [(f64, Trouble); 5] = [
    (6.0, Trouble::ClientFreezes(0.5)),
    (9.0, Trouble::ClientFreezes(5.0)),
    (17.0, Trouble::FrameRate(5.0)),
    (22.0, Trouble::FrameRate(60.0)),
    (26.0, Trouble::ServerFreezes(1.0)),
];

struct Stall {
    /// The latest first.
    to_come: Vec<(f64, Trouble)>,
}

fn start(mut stage: Stage) -> Started {
    let to_come =
        TROUBLES.iter().rev().map(|&(at, trouble)| (at + stage.between(0.0, 1.0), trouble)).collect();
    Ok((stage.open_with_bots(|bot| bot)?, Box::new(Stall { to_come })))
}

impl Script for Stall {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let now = rig.now();
        let Some((_, trouble)) = self.to_come.pop_if(|(at, _)| now.as_secs_f64() >= *at) else {
            return Ok(());
        };
        let (player, after) = (&mut rig.players[0], |seconds: f64| now + Duration::from_secs_f64(seconds));
        let over_at = match trouble {
            Trouble::ClientFreezes(seconds) => {
                player.next_frame = after(seconds);
                player.next_frame
            }
            Trouble::FrameRate(rate) => {
                player.frame_time = Duration::from_secs_f64(1.0 / rate);
                if rate < 60.0 {
                    return Ok(());
                }
                player.next_frame
            }
            Trouble::ServerFreezes(seconds) => {
                rig.server_frozen_until = after(seconds);
                rig.server_frozen_until
            }
        };
        rig.disturbed(0, over_at);
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("missed_inputs", rig.stats().missed_inputs);
        report
            .require(self.to_come.is_empty(), "the run ended before every stall had happened; give it 30 s");
        report.require(report.figures.exact_share < 1.0, "the freezes cost no input");
        Ok(())
    }
}

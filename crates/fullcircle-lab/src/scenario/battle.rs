//! Many players in a small place, across each other's paths.

use std::f64::consts::TAU;

use fullcircle::sim::DVec3;

use super::downs::Downs;
use super::fleet::{Circuit, Fleet};
use super::stage::{Stage, body_of};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "battle",
    about: "64 players in mixed vehicles within 300 m, with 500 props",
    seconds: 30.0,
    players: (64, 8..=128),
    props: (500, 0..=2000),
    start,
};

/// Of the arena, so that any two in it are within 300 m of each other.
const RADIUS: f64 = 150.0;

struct Battle {
    fleet: Fleet,
    /// Player-ticks inside the arena, and in all.
    ticks: [usize; 2],
}

/// Anywhere in a circle about the middle.
fn within(stage: &mut Stage, radius: f64) -> DVec3 {
    (DVec3::X * radius * stage.random.f64().sqrt()).rotate_y(stage.between(0.0, TAU))
}

fn start(mut stage: Stage) -> Started {
    let (mut downs, mut fleet) = (Downs::lay(&mut stage, [RADIUS; 2])?, Fleet::cast(&mut stage, false)?);
    let mut rig = stage.open()?;
    for _ in 0..stage.players {
        fleet.enter((&mut stage, &mut rig, &mut downs), 1, |stage| {
            let long = stage.between(50.0, RADIUS - 10.0);
            Circuit {
                middle: within(stage, RADIUS - 10.0 - long),
                radii: [long, long * stage.between(0.5, 0.9)],
                speed: stage.between(10.0, 20.0),
            }
        })?;
    }
    downs.strew(&mut stage, &mut rig, 5, |stage| within(stage, RADIUS - 5.0))?;
    Ok((rig, Box::new(Battle { fleet, ticks: [0; 2] })))
}

impl Script for Battle {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let middle = rig.setting().level().origin();
        let places = self.fleet.members.iter().map(|member| body_of(rig, member.vehicle).position);
        self.ticks[0] += places.filter(|&place| (place - middle).with_y(0.0).length() <= RADIUS).count();
        self.ticks[1] += self.fleet.members.len();
        self.fleet.observe(rig)
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let inside = self.ticks[0] as f64 / self.ticks[1] as f64;
        self.fleet.report(rig, report);
        report.note("in_arena_share", inside);
        report.require(inside >= 0.95, "the players did not stay within 300 m of each other");
        // The chance of meeting someone grows with their number. Of 64, a quarter must.
        let least = (report.players * report.players / 256).max(2);
        report.require(self.fleet.crashed.len() >= least, "too few players met; give it longer");
        Ok(())
    }
}

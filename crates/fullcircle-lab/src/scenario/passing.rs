//! Two players close together at 50 m/s.

use fullcircle::sim::DVec3;

use super::launch::{Launch, Pass};
use super::stage::{Stage, body_of};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const ABREAST: Scenario = Scenario {
    name: "abreast",
    about: "Two players race side by side at 50 m/s",
    seconds: 30.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start: |stage| start(stage, false),
};

pub(super) const ONCOMING: Scenario = Scenario {
    name: "oncoming",
    about: "Two players approach from 1 km at 50 m/s each, and pass a metre apart",
    seconds: 18.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start: |stage| start(stage, true),
};

const SPEED: f64 = 50.0;
/// Long enough that they are still over 1 km apart when measuring begins.
const SECONDS_TO_MEET: f64 = 13.5;

struct Passing {
    launch: Launch,
    is_oncoming: bool,
    half_width: f64,
    /// The least distance between them along the road, and the distance across it then.
    nearest: (f64, f64),
    seconds_level: f64,
}

fn start(mut stage: Stage, is_oncoming: bool) -> Started {
    let (half_width, middle) = (stage.vehicle_size()?.1, stage.lay_plain(SPEED * (stage.seconds + 60.0))?);
    let aside = DVec3::X * (half_width + if is_oncoming { 0.5 } else { 1.0 });
    let first = Pass {
        mark: middle + aside,
        direction: DVec3::NEG_Z,
        speed: SPEED,
        seconds: SECONDS_TO_MEET,
        flinches: false,
    };
    let second =
        Pass { mark: middle - aside, direction: if is_oncoming { DVec3::Z } else { DVec3::NEG_Z }, ..first };
    let mut rig = stage.open()?;
    let launch = Launch::prepare(stage, &mut rig, vec![first, second])?;
    Ok((
        rig,
        Box::new(Passing {
            launch,
            is_oncoming,
            half_width,
            nearest: (f64::INFINITY, 0.0),
            seconds_level: 0.0,
        }),
    ))
}

impl Script for Passing {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.launch.poll(rig)?;
        let [a, b] = [0, 1].map(|player| body_of(rig, self.launch.cars[player]));
        let apart = (a.position - b.position).abs();
        if f64::from(a.velocity.length().min(b.velocity.length())) > 0.95 * SPEED {
            self.seconds_level += f64::from(apart.z < 4.0 && apart.x < 8.0) * rig.setting().tick_seconds();
            if apart.z < self.nearest.0 {
                self.nearest = (apart.z, apart.x);
            }
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        if self.is_oncoming {
            let clearance = self.nearest.1 - 2.0 * self.half_width;
            report.note("clearance_m", clearance);
            report.require(
                self.nearest.0 < 4.0 && (0.0..2.5).contains(&clearance),
                "they did not pass closely at speed",
            );
        } else {
            report.note("seconds_level", self.seconds_level);
            report.require(
                self.seconds_level > (0.5 * report.seconds).max(3.0),
                "they were not side by side at speed for half of the run",
            );
        }
        Ok(())
    }
}

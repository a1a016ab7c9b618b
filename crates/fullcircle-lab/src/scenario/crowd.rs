//! A large match, with players as thick on the ground whatever their number.

use fullcircle::sim::DVec3;

use super::downs::Downs;
use super::fleet::{Circuit, Fleet};
use super::stage::{Stage, body_of};
use super::untouched::Untouched;
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "crowd",
    about: "--players mixed vehicles and --props, at 32 players per km², some in groups",
    seconds: 30.0,
    players: (128, 4..=1000),
    props: (2000, 0..=10_000),
    start,
};

const PLAYERS_PER_KM2: f64 = 32.0;
/// The sizes of parties, in turn. Of each 32 players, 13 are in groups.
const PARTIES: [usize; 22] = [4, 1, 1, 1, 1, 1, 1, 3, 1, 1, 1, 1, 1, 1, 6, 1, 1, 1, 1, 1, 1, 1];
/// Metres within which a player is with the one that it follows, and a trailer with its tower.
const TOGETHER: f64 = 80.0;
const HITCHED: f64 = 12.0;

struct Crowd {
    fleet: Fleet,
    untouched: Untouched,
    /// Half of the square's side.
    reach: f64,
    ticks: usize,
    /// Player-ticks in the square, following another, and towing.
    inside: usize,
    following: usize,
    towing: usize,
}

fn within(stage: &mut Stage, reach: f64) -> DVec3 {
    DVec3::new(stage.between(-reach, reach), 0.0, stage.between(-reach, reach))
}

fn start(mut stage: Stage) -> Started {
    let reach = 500.0 * (stage.players as f64 / PLAYERS_PER_KM2).sqrt();
    let (mut downs, mut fleet) = (Downs::lay(&mut stage, [reach; 2])?, Fleet::cast(&mut stage, true)?);
    let mut rig = stage.open()?;
    for size in PARTIES.into_iter().cycle() {
        let size = size.min(stage.players - fleet.members.len());
        if size == 0 {
            break;
        }
        fleet.enter((&mut stage, &mut rig, &mut downs), size, |stage| {
            let long = stage.between(100.0, (0.9 * reach).min(300.0));
            Circuit {
                middle: within(stage, reach - long - 10.0),
                radii: [long, long * stage.between(0.4, 0.9)],
                // A group keeps a pace that its slowest can.
                speed: if size > 1 { stage.between(11.0, 15.0) } else { stage.between(12.0, 30.0) },
            }
        })?;
    }
    let origin = stage.in_world(DVec3::ZERO);
    downs.strew(&mut stage, &mut rig, 10, |stage| {
        // A quarter stand where someone will drive.
        let line = &fleet.lines[stage.random.usize(..fleet.lines.len())];
        let on_line = line.point(stage.between(0.0, line.length())) - origin;
        if stage.random.u8(..4) == 0 { on_line } else { within(stage, reach) }
    })?;
    let untouched = Untouched::new(&fleet);
    Ok((rig, Box::new(Crowd { fleet, untouched, reach, ticks: 0, inside: 0, following: 0, towing: 0 })))
}

impl Script for Crowd {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (origin, members) = (rig.setting().level().origin(), &self.fleet.members);
        for member in members {
            let place = body_of(rig, member.vehicle).position;
            let is_near = |other, metres| body_of(rig, other).position.distance(place) < metres;
            self.inside += usize::from((place - origin).with_y(0.0).abs().max_element() <= self.reach);
            self.following +=
                usize::from(member.leader.is_some_and(|at| is_near(members[at].vehicle, TOGETHER)));
            self.towing += usize::from(member.trailer.is_some_and(|trailer| is_near(trailer, HITCHED)));
        }
        self.ticks += 1;
        self.fleet.observe(rig)?;
        self.untouched.observe(rig, &self.fleet);
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let [inside, following, towing] =
            [self.inside, self.following, self.towing].map(|count| count as f64 / self.ticks as f64);
        let (density, players) = (inside / (self.reach / 500.0).powi(2), report.players as f64);
        self.fleet.report(rig, report);
        self.untouched.report(rig, report);
        report.note("players_per_km2", density);
        report.note("players_following", following);
        report.note("players_towing", towing);
        report.require(density >= 0.95 * PLAYERS_PER_KM2, "the players spread out");
        report.require(following >= players / 8.0, "the groups broke up");
        report.require(towing >= players / 16.0, "the trailers came off");
        Ok(())
    }
}

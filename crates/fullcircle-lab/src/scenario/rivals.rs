//! Players who are as hard to guess as people, in pairs.

use fullcircle::sim::EntityId;

use super::open_ground::OpenGround;
use super::stage::{Stage, body_of};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "rivals",
    about: "Recorded drivers or keyboard bots in pairs, side by side and then touching",
    seconds: 60.0,
    players: (8, 2..=64),
    props: (0, 0..=0),
    start,
};

/// Two cars are side by side within so many metres along their way, with up to so many between their sides.
const LEVEL: (f32, f32) = (5.0, 8.0);
/// And at over this many metres a second.
const RACING: f32 = 10.0;
/// A touch is a new one after this many seconds apart.
const PARTED: f64 = 0.5;

#[derive(Clone, Default)]
struct Pair {
    ticks_level: u64,
    touches: u64,
    touched_at: Option<u64>,
}

struct Rivals {
    ground: OpenGround,
    pairs: Vec<Pair>,
    /// Those that were measured.
    ticks: u64,
}

fn start(stage: Stage) -> Started {
    if !stage.players.is_multiple_of(2) {
        return Err(LabError::Unsuitable("rivals takes an even number of --players".into()));
    }
    let pairs = vec![Pair::default(); stage.players / 2];
    let (rig, ground) = OpenGround::prepare(stage, true)?;
    Ok((rig, Box::new(Rivals { ground, pairs, ticks: 0 })))
}

impl Script for Rivals {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.ground.poll(rig)?;
        if !(0..rig.players.len()).all(|player| rig.meter.counts(player, rig.now())) {
            return Ok(());
        }
        self.ticks += 1;
        let world = rig.server.world();
        let touching: Vec<EntityId> = world.islands().filter(|island| island.len() > 1).flatten().collect();
        for (pair, cars) in self.pairs.iter_mut().zip(self.ground.cars.chunks(2)) {
            let [one, other] = [cars[0], cars[1]].map(|car| body_of(rig, car));
            let (way, apart) =
                ((one.velocity + other.velocity) / 2.0, (other.position - one.position).as_vec3());
            let is_level = way.length() > RACING
                && apart.project_onto(way).length() < LEVEL.0
                && apart.reject_from(way).length() < self.ground.width as f32 + LEVEL.1;
            pair.ticks_level += u64::from(is_level);
            if touching.contains(&cars[0]) {
                let last = pair.touched_at.replace(world.tick());
                pair.touches +=
                    u64::from(last.is_none_or(|last| world.tick() - last > world.setting().ticks_in(PARTED)));
            }
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        let shares = || self.pairs.iter().map(|pair| pair.ticks_level as f64 / self.ticks as f64);
        let level = shares().sum::<f64>() / self.pairs.len() as f64;
        report.note("side_by_side_share", level);
        report.note("touches", self.pairs.iter().map(|pair| pair.touches).sum::<u64>());
        report.require(
            level > 0.5 && shares().all(|share| share > 0.25),
            "the pairs were not side by side at speed for half of the run, and each for a quarter",
        );
        report.require(self.pairs.iter().all(|pair| pair.touches > 0), "a pair never touched");
        self.ground.judge(report);
        Ok(())
    }
}

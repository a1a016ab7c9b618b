//! One player's nose into another's side.

use std::collections::BTreeMap;

use fullcircle::sim::{DVec3, Kind, State};
use serde_json::json;

use super::launch::{Launch, Pass};
use super::stage::{Stage, body_of};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "tbone",
    about: "One player hits another's side at 20 m/s",
    seconds: 12.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start,
};

const SPEED: f64 = 20.0;
const CROSSING_SPEED: f64 = 6.0;

struct Tbone {
    launch: Launch,
    /// How fast they met, and the damage that the first blow left on each.
    first_blow: Option<(f32, [Vec<f64>; 2])>,
    /// By tick, the striker's speed along its road as it first predicted that.
    predicted: BTreeMap<u64, f32>,
    /// The most that this fell short of the server's, after the blow.
    rebound: Option<f32>,
}

fn start(mut stage: Stage) -> Started {
    let (middle, half_width) = (stage.lay_plain(2000.0)?, stage.vehicle_size()?.1);
    let (nose, seconds) = (stage.vehicle_nose()?, stage.between(5.0, 5.5));
    let striker = Pass {
        mark: middle + DVec3::Z * (nose + half_width),
        direction: DVec3::NEG_Z,
        speed: SPEED,
        seconds,
        flinches: true,
    };
    // It crosses from the striker's right, so it is hit on its left.
    let victim = Pass {
        mark: middle - DVec3::X * stage.between(0.2, 0.8),
        direction: DVec3::NEG_X,
        speed: CROSSING_SPEED,
        ..striker
    };
    let mut rig = stage.open()?;
    let launch = Launch::prepare(stage, &mut rig, vec![striker, victim])?;
    Ok((rig, Box::new(Tbone { launch, first_blow: None, predicted: BTreeMap::new(), rebound: None })))
}

/// Body, engine, and then each wheel.
fn damage(kind: &Kind, state: &State) -> Vec<f64> {
    ["body_damage", "engine_damage", "wheel_damage"]
        .into_iter()
        .flat_map(|zone| kind.schema().read(state, zone))
        .collect()
}

impl Tbone {
    fn on_server(&self, rig: &Rig) -> [Vec<f64>; 2] {
        let world = rig.server.world();
        [0, 1].map(|car| {
            world
                .get(self.launch.cars[car])
                .map_or(Vec::new(), |car| damage(&world.setting().kinds()[0], &car.state))
        })
    }
}

impl Script for Tbone {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        if let Some(impact) = rig.server.world().impacts().iter().find(|impact| impact.other.is_some()) {
            self.first_blow = self.first_blow.take().or(Some((impact.speed, self.on_server(rig))));
        }
        let screen = rig.players[0].screen();
        for (tick, own) in screen.fresh_ticks().filter_map(|tick| Some((tick, screen.predicted_own(tick)?))) {
            self.predicted.entry(tick).or_insert(-own.state.body().velocity.z);
        }
        if let Some(speed) =
            self.predicted.remove(&rig.server.world().tick()).filter(|_| self.first_blow.is_some())
        {
            let shortfall = -body_of(rig, self.launch.cars[0]).velocity.z - speed;
            self.rebound = Some(self.rebound.unwrap_or(0.0).max(shortfall));
        }
        self.launch.poll(rig)
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let (setting, truth) = (rig.setting(), self.on_server(rig));
        let is_equal = rig.players.iter().all(|player| {
            let shown =
                |car: &_| player.screen().view().get(*car).map(|car| damage(&setting.kinds()[0], &car.state));
            self.launch.cars.iter().map(shown).eq(truth.iter().cloned().map(Some))
        });
        let zones = |damage: &[f64]| json!({ "body": damage.first(), "engine": damage.get(1), "wheels": damage.get(2..) });
        report.note("striker_damage", zones(&truth[0]));
        report.note("victim_damage", zones(&truth[1]));
        report.note("damage_equal", is_equal);
        report.note("rebound_m_s", self.rebound);
        report.expect(is_equal, "a client shows other damage than the server's");
        let Some((speed, [striker, victim])) = &self.first_blow else {
            report.require(false, "the cars never met");
            return Ok(());
        };
        report.note("impact_speed_m_s", *speed);
        report.require(f64::from(*speed) > 0.7 * SPEED, "they met at under 14 m/s");
        let sum = |damage: &[f64], wheels: &dyn Fn(usize) -> bool| {
            damage
                .iter()
                .skip(2)
                .enumerate()
                .filter(|wheel| wheels(wheel.0))
                .map(|wheel| wheel.1)
                .sum::<f64>()
        };
        let is_in_place = sum(striker, &|wheel| wheel < 2) > sum(striker, &|wheel| wheel >= 2)
            && sum(victim, &|wheel| wheel % 2 == 0) > sum(victim, &|wheel| wheel % 2 == 1);
        report.note("damage_in_hit_zones", is_in_place);
        report.require(
            is_in_place || striker[0] == 0.0,
            "the damage is not on the striker's nose and the victim's left",
        );
        Ok(())
    }
}

//! A boat through waves and onto a beach, and then a car through a river.

use fullcircle::sim::level::{PieceId, WaterDef, WaveDef};
use fullcircle::sim::{DVec3, EntityId, KindId, ModelDef, def};
use fullcircle::{Request, Seat, Tier, ViewEntity};

use super::stage::{Stage, body_of, dial, kind_of, stand};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "water",
    about: "A boat crosses waves, grazes a rock and beaches; then the player fords a river in a car",
    seconds: 75.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

/// Along Z from the shore, which the boat reaches from +Z.
const START: f64 = 300.0;
const ROCK: f64 = 90.0;
const RIVER: f64 = -60.0;
const FORD_DEPTH: f64 = 0.35;

struct Water {
    middle: DVec3,
    boat: EntityId,
    car: (KindId, Option<EntityId>),
    rock: PieceId,
    /// The lowest and highest water under the boat.
    swell: [f64; 2],
    has_grazed: bool,
    deepest_wading: f64,
    has_crossed: bool,
}

fn start(mut stage: Stage) -> Started {
    let boat = stage.cast("boat", |model| matches!(model, ModelDef::Boat(_)))?;
    let car = stage.cast("hatchback", |model| matches!(model, ModelDef::Car(_)))?;
    let bank = |z: f64| ((z - RIVER).abs() / 10.0 - 0.8).max(0.0) - FORD_DEPTH;
    let local = stage.lay_ground(|_, z| (-z / 12.0).clamp(-4.0, 1.0).min(bank(z)))?;
    let waves = [(0.35, 13.0), (0.12, 5.0)].map(|(height_m, length_m)| {
        def!(WaveDef { height_m, length_m, heading_deg: stage.between(100.0, 260.0) as f32 })
    });
    let water = |from: f64, to: f64, current_m_s: [f32; 2], waves: &[WaveDef]| {
        def!(WaterDef {
            min_m: [local.x - 400.0, -10.0, from],
            max_m: [local.x + 400.0, 0.0, to],
            current_m_s,
            waves: waves.to_vec(),
        })
    };
    // A bar shelters the beach.
    let waters = [
        water(30.0, 400.0, [0.0; 2], &waves),
        water(-12.0, 30.0, [0.0; 2], &[]),
        water(RIVER - 20.0, RIVER + 20.0, [0.8, 0.0], &[]),
    ];
    stage.level().waters.extend(waters);
    let rock = stage.lay_block([2.0, 6.0, 26.0], local + DVec3::new(2.2, -1.5, ROCK), [0.0, 11.0, 0.0]);

    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let boat = stand(&mut rig, boat, middle + DVec3::Z * START, 0.0)?;
    let speed = stage.between(11.0, 14.0);
    let routine = stage
        .routine()
        .until(
            move |cue| cue.body.position.z < middle.z + ROCK + 45.0,
            move |cue| cue.go_north(middle.x, speed),
        )
        .until(move |cue| cue.body.position.z < middle.z + 3.0, move |cue| cue.go_north(middle.x, 7.0))
        .then(move |cue| {
            let has_tiers = cue.client.client().is_some();
            let is_car =
                |other: &&ViewEntity| other.id != boat && (other.tier == Tier::Predicted || !has_tiers);
            let car = cue.client.view().entities().find(is_car);
            car.map(|car| Seat::driver(car.id)).is_some_and(|seat| cue.ask(Request::Sit(seat)))
        })
        .until(
            move |cue| cue.body.position.z < middle.z + RIVER - 35.0,
            |cue| cue.go_north(cue.body.position.x, 5.0),
        )
        .finally(|cue| cue.park());
    rig.add_player(Some(boat), routine)?;
    let script = Water {
        middle,
        boat,
        car: (car, None),
        rock,
        swell: [0.0; 2],
        has_grazed: false,
        deepest_wading: 0.0,
        has_crossed: false,
    };
    Ok((rig, Box::new(script)))
}

impl Script for Water {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (setting, boat) = (rig.setting(), body_of(rig, self.boat));
        let (level, kind) = (setting.level(), kind_of(rig, &setting, self.boat));
        let water_at =
            |place: DVec3| level.water_at(place, rig.server.world().tick() as f64 * setting.tick_seconds());
        if let Some(water) = water_at(boat.position) {
            let height = water.height - self.middle.y;
            self.swell = [self.swell[0].min(height), self.swell[1].max(height)];
        }
        self.has_grazed |= level.pieces_touching(kind, boat.position, boat.rotation).contains(&self.rock);
        if let Some(car) = self.car.1 {
            let place = body_of(rig, car).position;
            let bed = level.ground_below(place, 5.0).filter(|_| place.z < self.middle.z + RIVER + 20.0);
            let depth = water_at(place).zip(bed).map_or(0.0, |(water, bed)| water.height - bed.position.y);
            self.deepest_wading = self.deepest_wading.max(depth);
            self.has_crossed |=
                place.z < self.middle.z + RIVER - 25.0 && dial(rig, car, "engine_running") > 0.0;
        } else if boat.position.z < self.middle.z + 8.0 && boat.velocity.length() < 0.05 {
            // The game brings a car down to wherever the boat has come to rest.
            let beside = boat.position + DVec3::X * (f64::from(kind.corners()[1].x) + 2.4);
            self.car.1 = Some(stand(rig, self.car.0, beside, 0.0)?);
        }
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("wave_height_m", self.swell[1] - self.swell[0]);
        report.note("wading_depth_m", self.deepest_wading);
        report.require(self.swell[1] - self.swell[0] > 0.25, "the boat met no waves");
        report.require(self.has_grazed, "the boat missed the rock");
        report.require(self.car.1.is_some(), "the boat did not beach");
        report.require(
            self.has_crossed && self.deepest_wading > 0.8 * FORD_DEPTH,
            "the car did not ford the river",
        );
        report.require_granted(rig);
        Ok(())
    }
}

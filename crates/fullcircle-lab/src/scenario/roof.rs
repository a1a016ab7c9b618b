//! A roll, and a long slide with the bodywork on rough ground.

use fullcircle::sim::level::{PieceDef, Spawn, Surface, SurfaceId, TerrainDef};
use fullcircle::sim::{DVec3, EntityId, Shape};

use super::stage::{Stage, body_of, enter};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Line, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "roof",
    about: "A car rolls over and slides on its roof down rough ground",
    seconds: 120.0,
    players: (1, 1..=1),
    start,
};

const CELL: f64 = 2.0;
const HALF_WIDTH: f64 = 40.0;
/// The car drives along -Z: over a plateau, down a hill, and out onto the flat.
const PLATEAU: f64 = 90.0;
const HILL: f64 = 600.0;
const RUN_OUT: f64 = 200.0;
/// A little steeper than the bodywork's friction holds.
const GRADE: f64 = 0.3;
const SPEED: f64 = 13.0;
const RAMP_SPACING: usize = 40;

fn slope_height(along: f64) -> f64 {
    let rounded = |past: f64| if past > 20.0 { past - 10.0 } else { past.max(0.0).powi(2) / 40.0 };
    -GRADE * (rounded(along - PLATEAU) - rounded(along - PLATEAU - HILL))
}

struct Roof {
    car: EntityId,
    seconds_on_roof: f64,
    slide_m: f64,
}

fn start(mut stage: Stage) -> Started {
    let top = stage.beyond_level();
    let scree = SurfaceId(stage.level().surfaces.len() as u8);
    let surface = Surface {
        name: "scree".into(),
        grip: 0.6,
        rolling_resistance: 0.02,
        roughness_m: 0.015,
        bump_spacing_m: 0.7,
    };
    stage.level().surfaces.push(surface);

    let length = PLATEAU + HILL + RUN_OUT;
    let samples = [2.0 * HALF_WIDTH, length + 20.0].map(|size| (size / CELL) as u32 + 1);
    let hillside = TerrainDef::sample([top.x - HALF_WIDTH, 0.0, -length], CELL as f32, samples, |x, z| {
        // A shallow trough, with a bank at its end, keeps the car on the hill.
        let banks =
            0.012 * ((x - top.x).abs() - 5.0).max(0.0).powi(2) + 0.02 * (-z - length + 40.0).max(0.0).powi(2);
        (slope_height(-z) + banks + stage.between(-0.04, 0.04), scree)
    });
    stage.level().terrains.push(hillside);
    // A ramp under one side rolls the car. If it lands on its wheels, there is always another.
    for along in (PLATEAU as usize - 10..(PLATEAU + HILL) as usize - 100).step_by(RAMP_SPACING) {
        let (along, side) = (along as f64, if stage.random.bool() { 1.0 } else { -1.0 });
        let (run, rise) = (stage.between(6.0, 7.0), stage.between(1.5, 1.9));
        let drop = slope_height(along + run) - slope_height(along);
        let corners = [(0.0, -0.1), (run, drop + rise), (run, drop - 0.3)];
        let points = corners
            .into_iter()
            .flat_map(|(ahead, up)| [0.2, 2.2].map(|out| [side * out, up, -ahead].map(|m| m as f32)));
        let (shape, at_m) =
            (Shape::Hull { points_m: points.collect() }, [top.x, slope_height(along), -along]);
        stage.level().pieces.push(PieceDef { shape, at_m, rotation_deg: [0.0; 3], surface: scree });
    }

    let mut rig = stage.open()?;
    let setting = rig.setting();
    let place = setting.level().stand(&setting.kinds()[0], &Spawn::facing(top, DVec3::NEG_Z));
    let path = (0..=(length - 60.0) as usize)
        .step_by(10)
        .map(|along| [top.x, slope_height(along as f64), -(along as f64)]);
    let line = Line::new(
        &fullcircle::sim::level::Route { points_m: path.collect(), closed: false },
        setting.level().origin(),
    );
    let car = enter(&mut rig, place, stage.bot().along(line).at_most(SPEED))?;
    Ok((rig, Box::new(Roof { car, seconds_on_roof: 0.0, slide_m: 0.0 })))
}

impl Script for Roof {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (body, seconds) = (body_of(rig, self.car), rig.setting().tick_seconds());
        if body.up().y < -0.7 {
            self.seconds_on_roof += seconds;
            self.slide_m += f64::from(body.velocity.length()) * seconds;
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("seconds_on_roof", self.seconds_on_roof);
        report.note("roof_slide_m", self.slide_m);
        report.require(self.slide_m > 20.0, "the car slid under 20 m on its roof");
        Ok(())
    }
}

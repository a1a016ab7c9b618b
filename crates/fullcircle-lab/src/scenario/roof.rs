//! A roll, and a long slide with the bodywork on rough ground.

use fullcircle::sim::level::{MeshDef, Route, Spawn, Surface, SurfaceId, TerrainDef};
use fullcircle::sim::{DVec3, EntityId, def};

use super::stage::{Stage, body_of, enter};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Line, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "roof",
    about: "A car rolls over and slides on its roof down rough ground",
    seconds: 120.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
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
const LEAST_SLIDE: f64 = 20.0;
const REHEARSALS: usize = 12;
const REHEARSAL_SECONDS: f64 = 25.0;
const RAMP_LENGTH: f64 = 10.0;
const RAMP_SPACING: usize = 50;

fn slope_height(along: f64) -> f64 {
    let rounded = |past: f64| if past > 20.0 { past - 10.0 } else { past.max(0.0).powi(2) / 40.0 };
    -GRADE * (rounded(along - PLATEAU + 20.0) - rounded(along - PLATEAU - HILL))
}

struct Roof {
    car: EntityId,
    seconds_on_roof: f64,
    slide_m: f64,
}

/// A roll is chaotic, and on some hills the car ends on its wheels or its side. So the run is rehearsed
/// until the slide begins, and if it never does, the seed draws another hill.
fn start(mut stage: Stage) -> Started {
    for _ in 0..REHEARSALS {
        let (mut rig, mut roof) = build(stage.clone())?;
        while roof.slide_m <= LEAST_SLIDE && rig.now().as_secs_f64() < REHEARSAL_SECONDS {
            rig.tick()?;
            roof.after_tick(&mut rig)?;
        }
        if roof.slide_m > LEAST_SLIDE {
            break;
        }
        stage.random = stage.random.fork();
    }
    let (rig, roof) = build(stage)?;
    Ok((rig, Box::new(roof)))
}

fn build(mut stage: Stage) -> Result<(Rig, Roof), LabError> {
    let top = stage.beyond_level();
    let surface = def!(Surface {
        name: "scree".into(),
        grip: 0.6,
        rolling_resistance: 0.02,
        roughness_m: 0.015,
        bump_spacing_m: 0.7,
    });
    let scree = stage.add_surface(surface)?;

    let length = PLATEAU + HILL + RUN_OUT;
    let samples = [2.0 * HALF_WIDTH, length + 20.0].map(|size| (size / CELL) as u32 + 1);
    let hillside = TerrainDef::sample([top.x - HALF_WIDTH, 0.0, -length], CELL as f32, samples, |x, z| {
        // A shallow trough, with a bank at its end, keeps the car on the hill.
        let banks =
            0.02 * ((x - top.x).abs() - 1.0).max(0.0).powi(2) + 0.02 * (-z - length + 40.0).max(0.0).powi(2);
        (slope_height(-z) + banks + stage.between(-0.04, 0.04), scree)
    });
    stage.level().terrains.push(hillside);
    // If the car lands on its wheels or its side, there is always another ramp.
    let later = (PLATEAU as usize + 80..(PLATEAU + HILL) as usize - 60)
        .step_by(RAMP_SPACING)
        .map(|along| along as f64);
    for along in [PLATEAU - RAMP_LENGTH].into_iter().chain(later) {
        let (side, bank) = (if stage.random.bool() { 1.0 } else { -1.0 }, stage.between(82.0, 90.0));
        stage.level().meshes.push(corkscrew(top.x, along, side, bank.to_radians(), scree));
    }

    let mut rig = stage.open()?;
    let setting = rig.setting();
    let place = setting.level().stand(&setting.kinds()[0], &Spawn::facing(top, DVec3::NEG_Z));
    let path = (0..=(length - 60.0) as usize)
        .step_by(10)
        .map(|along| [top.x, slope_height(along as f64), -(along as f64)]);
    let line = Line::new(&def!(Route { points_m: path.collect(), closed: false }), setting.level().origin());
    let car = enter(&mut rig, place, stage.bot().along(line).at_most(SPEED))?;
    Ok((rig, Roof { car, seconds_on_roof: 0.0, slide_m: 0.0 }))
}

/// A ramp that twists ever faster, lifting one side of the car until it leaves at `bank`.
fn corkscrew(x: f64, along: f64, side: f64, bank: f64, surface: SurfaceId) -> MeshDef {
    const SECTIONS: u32 = 16;
    let mut mesh = def!(MeshDef { at_m: [x, 0.0, -along], surface });
    for section in 0..=SECTIONS {
        let share = f64::from(section) / f64::from(SECTIONS);
        let (ahead, (sine, cosine)) = (share * RAMP_LENGTH, (bank * share * share).sin_cos());
        let corner =
            |out: f64| [side * (out * cosine - 1.7), slope_height(along + ahead) + out * sine, -ahead];
        mesh.vertices_m.extend([0.0, 1.0, 2.0, 3.0, 4.0].map(|out| corner(out).map(|metres| metres as f32)));
    }
    for corner in (0..5 * SECTIONS).filter(|corner| corner % 5 != 4) {
        mesh.triangles.extend([[corner, corner + 1, corner + 5], [corner + 5, corner + 1, corner + 6]]);
    }
    mesh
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
        report.require(self.slide_m > LEAST_SLIDE, "the car slid under 20 m on its roof");
        Ok(())
    }
}

//! Wheels with a shape. With `--nocapture` these print the figures in `docs/wheels.md`.

mod climbing;
mod custom;
mod energy;
mod kerbs;
mod shape;
mod sides;

use std::path::Path;

use fullcircle_assets::parse_vehicle;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::WheelSignals;
use fullcircle_sim::level::{LevelDef, MeshDef};
use fullcircle_sim::{Body, Definition, Kind, SettingDef, Vec3, def};

use crate::track::{Track, bare_level};

const RATES: [u32; 3] = [30, 60, 120];

fn vehicle(file: &str) -> Definition {
    parse_vehicle(Path::new("test.toml"), file.as_bytes()).unwrap()
}

/// A strip of mesh between two values of X. Each point is how far ahead it is, and how high.
fn strip([left, right]: [f32; 2], points: impl IntoIterator<Item = [f32; 2]>) -> MeshDef {
    let across = |[ahead, height]: [f32; 2]| [[left, height, -ahead], [right, height, -ahead]];
    let vertices_m: Vec<_> = points.into_iter().flat_map(across).collect();
    let quad = |at: u32| [[at, at + 1, at + 3], [at, at + 3, at + 2]];
    let triangles = (0..vertices_m.len() as u32 - 2).step_by(2).flat_map(quad).collect();
    def!(MeshDef { vertices_m, triangles, surface: ASPHALT })
}

/// A wide road with this profile, and level before and after it.
fn road(points: impl IntoIterator<Item = [f32; 2]>) -> LevelDef {
    let points: Vec<_> = points.into_iter().collect();
    let ends = [[-100.0, 0.0], [500.0, points.last().map_or(0.0, |last| last[1])]];
    let all = [ends[0]].into_iter().chain(points).chain([ends[1]]);
    let mut level = def!(LevelDef { meshes: vec![strip([-100.0, 100.0], all)], ..bare_level() });
    level.surfaces[usize::from(ASPHALT.0)].rolling_resistance = 0.0;
    level
}

fn stairs(ahead: f32, [rise, run]: [f32; 2], count: u8) -> LevelDef {
    let stair =
        |index: f32| [[ahead + run * index, rise * index], [ahead + run * index, rise * (index + 1.0)]];
    road((0..count).map(f32::from).flat_map(stair))
}

/// Gaps that are 1 m deep, with their middles so far ahead.
fn gaps(width: f32, middles: impl IntoIterator<Item = f32>) -> LevelDef {
    let gap = |middle: f32| {
        let [near, far] = [middle - width / 2.0, middle + width / 2.0];
        [[near, 0.0], [near, -1.0], [far, -1.0], [far, 0.0]]
    };
    road(middles.into_iter().flat_map(gap))
}

impl Track {
    fn at_rate(level: LevelDef, vehicle: &Definition, tick_rate: u32) -> Self {
        Self::in_setting(def!(SettingDef { tick_rate, ..SettingDef::new(level, vec![vehicle.clone()]) }))
    }

    fn kind(&self) -> &Kind {
        &self.world.setting().kinds()[0]
    }

    fn ahead(&self) -> f32 {
        -self.body().position.z as f32
    }

    /// In degrees.
    fn tilt(&self) -> f32 {
        (self.body().rotation * Vec3::Y).angle_between(Vec3::Y).to_degrees()
    }

    fn wheels(&self) -> Vec<WheelSignals> {
        let state = &self.world.get(self.car).unwrap().state;
        let probes = self.kind().probe_steered(&self.body(), state, self.world.level(), [].into_iter());
        WheelSignals::all(self.kind(), state, &probes)
    }

    /// Brings it to a speed where it stands, with its wheels turning to match.
    fn launch(&mut self, speed: f32, controls: fullcircle_sim::car::CarControls) {
        let start = Body { velocity: self.body().forward() * speed, ..self.body() };
        for _ in 0..self.world.setting().ticks_in(2.0) {
            self.place(start);
            self.step(controls);
        }
        self.place(start);
    }
}

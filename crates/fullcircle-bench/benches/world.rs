//! An 8 by 8 km world with 2 m cells and 500,000 instances: its memory, its step and its download.

use std::sync::Arc;
use std::time::Instant;

use fullcircle_assets::preset;
use fullcircle_lab::{Bot, Craft, Goal, Line, Link, Pilot, Rig, Transport, open_world};
use fullcircle_sim::level::{LevelDef, Spawn, TerrainDef};
use fullcircle_sim::{DVec3, EntityId, KindId, Setting, SettingDef, World, def};

const SIZE: f64 = 8000.0;
const INSTANCES: usize = 500_000;
/// The cells along a tile's side.
const TILE: usize = 128;
const ROUNDS: usize = 41;

fn setting(level: LevelDef) -> Arc<Setting> {
    Setting::new(SettingDef::new(level, vec![preset("hatchback").expect("it is built in")]))
        .expect("the level is sound")
}

/// The one square of the terrain around the first spawn, with the instances that stand on it.
fn one_tile(level: &LevelDef) -> LevelDef {
    let (land, start) = (&level.terrains[0], level.spawns[0].at_m);
    let cell = f64::from(land.cell_m);
    let first = [0, 2].map(|axis| ((start[axis] - land.corner_m[axis]) / cell) as usize / TILE * TILE);
    let corner = [land.corner_m[0] + first[0] as f64 * cell, 0.0, land.corner_m[2] + first[1] as f64 * cell];
    let samples = || {
        (0..=TILE).flat_map(|row| {
            (0..=TILE).map(move |column| (first[1] + row) * land.columns as usize + first[0] + column)
        })
    };
    let mut tile = def!(LevelDef {
        name: "tile".into(),
        surfaces: level.surfaces.clone(),
        instances: level.instances.clone()
    });
    tile.terrains.push(def!(TerrainDef {
        corner_m: corner,
        cell_m: land.cell_m,
        columns: TILE as u32 + 1,
        heights: samples().map(|at| land.heights[at]).collect(),
        surfaces: samples().map(|at| land.surfaces[at]).collect(),
    }));
    let is_inside = |at: [f64; 3]| {
        [0, 2].iter().all(|&axis| (0.0..TILE as f64 * cell).contains(&(at[axis] - corner[axis])))
    };
    tile.instances.iter_mut().for_each(|set| set.placements.retain(|placement| is_inside(placement.at_m)));
    tile
}

/// Microseconds for each step of a car that drives the same 60 m of the road, and where it ends.
fn drive(setting: &Arc<Setting>, start: &Spawn, line: &Line) -> (f64, DVec3) {
    let (mut world, mut pilot, kind) = (World::new(setting.clone()), Pilot::default(), &setting.kinds()[0]);
    let car: EntityId =
        world.spawn(KindId(0), setting.level().stand(kind, start)).expect("the spawn is sound");
    let (mut seconds, mut place) = (0.0, DVec3::ZERO);
    for _ in 0..600 {
        let Some(state) = world.get(car).map(|car| &car.state) else { break };
        place = state.position();
        let goal = Goal::new(line.point(line.locate(place, Some(0.0)) + 10.0), 6.0);
        let input = pilot.steer(Craft::new(kind, state), goal, setting.tick_seconds());
        let started = Instant::now();
        world.step(&[(car, input)]);
        seconds += started.elapsed().as_secs_f64();
    }
    (seconds * 1e6 / 600.0, place)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The most of this process that has been in memory, where the system says.
fn peak_resident_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}

fn main() {
    let (mut rig, started) = (None, Instant::now());
    let heap = allocation_counter::measure(|| {
        let world = World::new(setting(open_world(SIZE, INSTANCES, 1)));
        rig = Rig::new(world, Link::new(150.0, 0.0, 0.0), Transport::Virtual, 1).ok();
    });
    let mut rig = rig.expect("the server takes the level");
    let whole = rig.setting();
    println!(
        "Made, loaded and packed by a server in {:.1} s, as {} tiles",
        started.elapsed().as_secs_f64(),
        whole.level().tile_count()
    );
    println!(
        "Peak memory: {:.0} MiB of heap, {:.0} MiB resident",
        heap.bytes_max as f64 / 1048576.0,
        peak_resident_mib().unwrap_or(f64::NAN)
    );

    let (tile, start) = (setting(one_tile(&whole.def().level)), whole.def().level.spawns[0]);
    let line = Line::of_level(&whole).expect("it has a road");
    let rounds: Vec<_> =
        (0..ROUNDS).map(|_| [&whole, &tile].map(|setting| drive(setting, &start, &line))).collect();
    assert!(rounds[0][0].1.distance(rounds[0][1].1) < 0.01, "the two cars must drive the same path");
    let [large, small] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side].0).collect()));
    println!(
        "A car's step: {large:.2} µs, against {small:.2} µs in one tile alone: {:.2} times",
        median(rounds.iter().map(|[large, small]| large.0 / small.0).collect())
    );

    let car = rig
        .server
        .spawn(KindId(0), whole.level().stand(&whole.kinds()[0], &start))
        .expect("the spawn is sound");
    rig.add_player(Some(car), Bot::new(1)).expect("a virtual link opens");
    let report = |rig: &Rig, what: &str| {
        let megabytes = rig.players[0].client.stats().level_bytes as f64 / 1e6;
        println!(
            "With nothing installed, at 150 ms, {what} after {:.1} s and {megabytes:.2} MB",
            rig.now().as_secs_f64()
        );
    };
    while rig.players[0].client.approved_tick().is_none()
        || rig.server.world().get(car).is_some_and(|car| car.state.body().velocity.length() < 1.0)
    {
        rig.tick().expect("it runs");
    }
    report(&rig, "a client drives");
    while rig.players[0]
        .client
        .level()
        .is_some_and(|level| level.missing_tiles(start.at_m.into()).any(|(_, distance)| distance < 450.0))
    {
        rig.tick().expect("it runs");
    }
    report(&rig, "it has the ground within 450 m");
    rig.run(60.0).expect("it runs");
    report(&rig, "it is still driving");
    let figures = rig.finish().expect("it runs");
    println!("It drove {:.0} m with an exact_share of {}", figures.distance_m, figures.exact_share);
}

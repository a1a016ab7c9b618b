//! Steps, stairs, and tracks over gaps.

use fullcircle_assets::preset;
use fullcircle_sim::car::{CarControls, Differential};
use fullcircle_sim::{PlacedShape, Shape};

use super::*;
use crate::track::*;

const RADIUS: f32 = 0.47;
const WHEELBASE: f32 = 20.0;

/// Long and low, so that no load shifts between its axles, and with its bodywork out of the way.
fn climber(grip: f32, front_share: f32, drive: [f32; 2]) -> Definition {
    tuned("offroader", |car| {
        let roof =
            def!(PlacedShape { at_m: [0.0, 3.0, 0.0], ..Shape::Box { size_m: [2.0, 0.2, 20.0] }.into() });
        (car.body.shapes, car.body.inertia_kg_m2, car.body.centre_of_mass_height_m) = (vec![roof], None, 0.3);
        car.gearbox.final_drive *= 2.0;
        car.axles.iter_mut().for_each(|axle| axle.brake_nm = 5000.0);
        car.centre_differential = if drive == [1.0; 2] { Differential::Locked } else { Differential::Open };
        for ((axle, drive), ahead) in car.axles.iter_mut().zip(drive).zip([1.0 - front_share, -front_share]) {
            (axle.ahead_m, axle.drive, axle.differential) = (ahead * WHEELBASE, drive, Differential::Open);
            (axle.tyre.grip, axle.tyre.sliding_grip, axle.tyre.rolling_resistance) = ([grip; 2], 1.0, 0.0);
        }
    })
}

/// It starts at rest against the step and eases off its brakes, so speed is no help.
fn climbs(car: &Definition, height: f32) -> bool {
    let front = car.model.axles()[0].ahead_m;
    let below_hub = (RADIUS - height).max(0.0);
    let edge = front + (RADIUS * RADIUS - below_hub * below_hub).sqrt() + 0.001;
    let mut track = Track::new(stairs(edge, [height, 1.0], 1), car.clone());
    (0..600).any(|tick| {
        let (spin, time) =
            (track.read("wheel_spin").into_iter().fold(0.0, f64::max) as f32, tick as f32 / 60.0);
        let throttle = (time / 5.0).min(4.0 - spin).clamp(0.0, 1.0);
        track.step(CarControls { throttle, brake: (1.0 - time / 3.0).max(0.0), ..RELEASED });
        track.ahead() + front > edge
    })
}

#[test]
fn the_highest_step_is_what_grip_allows_a_rigid_wheel() {
    let mut worst = [1.0_f32; 2];
    for (grip, share) in
        [0.4_f32, 0.6, 0.8, 1.0].into_iter().flat_map(|grip| [0.4, 0.5, 0.6].map(|share| (grip, share)))
    {
        // The steepest contact that the climbing axle can pull itself up, and that the other can push it up.
        let (pulled, pushed) = (grip.atan(), (grip * (1.0 - share) / share).atan());
        for (drive, angle) in [([1.0, 0.0], pulled), ([0.0, 1.0], pushed), ([1.0, 1.0], pulled + pushed)] {
            let (car, expected) = (climber(grip, share, drive), RADIUS * (1.0 - angle.cos()).min(1.0));
            let mut span = [0.68, 1.32];
            for _ in 0..5 {
                let middle = f32::midpoint(span[0], span[1]);
                span[usize::from(!climbs(&car, expected * middle))] = middle;
            }
            println!(
                "grip {grip}, share {share}, drive {drive:?}: {:.2} to {:.2} of {expected:.3} m",
                span[0], span[1]
            );
            worst = [worst[0].min(span[0]), worst[1].max(span[1])];
        }
    }
    assert!(worst[0] >= 0.799 && worst[1] <= 1.201, "{worst:?}");
}

fn holding(track: &Track, speed: f32) -> CarControls {
    let lag = speed - track.speed();
    CarControls {
        throttle: (0.5 + 3.0 * lag).clamp(0.0, 1.0),
        brake: (-lag - 0.3).clamp(0.0, 1.0),
        ..RELEASED
    }
}

#[test]
fn the_offroader_climbs_stairs() {
    for rate in RATES {
        let mut track = Track::at_rate(stairs(10.0, [0.15, 0.4], 30), &preset("offroader").unwrap(), rate);
        let mut speeds = Vec::new();
        while track.ahead() < 25.0 {
            assert!(track.world.tick() < u64::from(30 * rate), "it stalled at {} m", track.ahead());
            track.step(holding(&track, 2.0));
            speeds.extend((8.0..24.0).contains(&track.ahead()).then(|| track.speed()));
        }
        let (mean, least) =
            (speeds.iter().sum::<f32>() / speeds.len() as f32, speeds.into_iter().fold(9.0, f32::min));
        println!("stairs at {rate} Hz: {mean:.2} m/s, and never under {least:.2}");
        assert!(mean > 1.6 && least > 1.0 && track.body().position.y > 5.0);
    }
}

#[test]
fn a_track_bridges_a_trench_and_climbs_a_step() {
    for (name, level) in
        [("apc", gaps(1.5, [8.0])), ("tank", gaps(2.2, [8.0])), ("apc", stairs(8.0, [0.55, 1.0], 1))]
    {
        let mut track = Track::new(level, preset(name).unwrap());
        while track.ahead() < 14.0 {
            assert!(
                track.world.tick() < 1200 && track.body().position.y > 0.6,
                "{name} at {} m",
                track.ahead()
            );
            track.step(holding(&track, 1.5));
        }
    }
}

#[test]
fn a_track_stands_on_rails_that_lie_between_its_wheels() {
    let rail = |ahead: f32| strip([-3.0, 3.0], [[ahead - 0.01, 0.0], [ahead + 0.01, 0.0]]);
    let level = def!(LevelDef { meshes: [-1.0, -0.333, 0.333, 1.0].map(rail).into(), ..bare_level() });
    let mut track = Track::new(level, preset("apc").unwrap());
    track.drive_until(PARKED, Track::is_asleep);
    assert_near(track.body().position.y, 0.93, 0.05);
}

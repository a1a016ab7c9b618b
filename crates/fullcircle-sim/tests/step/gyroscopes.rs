//! Bodies that spin.

use fastrand::Rng;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::LevelDef;
use fullcircle_sim::vehicle::InertiaDef;
use fullcircle_sim::{
    Body, DVec3, Definition, EntityId, GRAVITY, PlacedShape, PropDef, Quat, Shape, Vec3, def,
};

use crate::fleet::*;
use crate::track::*;
use crate::walker::RATES;

fn block(size_m: [f32; 3], rotation_deg: [f32; 3]) -> Definition {
    let mut def = PropDef::new(Shape::Box { size_m }, 2.0);
    def.shapes[0].rotation_deg = rotation_deg;
    // So that it need not fall.
    def.locks.along = [true; 3];
    Definition::prop("it", def)
}

fn spun(definition: Definition, rate: u32, body: Body) -> (Fleet, EntityId) {
    let level = def!(LevelDef { floor_m: Some(f64::NEG_INFINITY), ..ground(1.0, |_, _| (0.0, ASPHALT)) });
    let name = definition.name.clone();
    let mut fleet = Fleet::at_rate(level, [definition], rate);
    let id = fleet.0.spawn(fleet.0.setting().kind_named(&name).unwrap(), body).unwrap();
    (fleet, id)
}

fn aloft(angular_velocity: Vec3) -> Body {
    Body { angular_velocity, ..Body::at(DVec3::Y * 5000.0, Quat::IDENTITY) }
}

/// Its angular momentum and its energy, for moments about `axes` in the body.
fn momentum_and_energy(body: &Body, moments: Vec3, axes: Quat) -> (Vec3, f32) {
    let axes = body.rotation * axes;
    let momentum = axes * (moments * (axes.inverse() * body.angular_velocity));
    (momentum, momentum.dot(body.angular_velocity) / 2.0)
}

fn moments_of(size: [f32; 3]) -> Vec3 {
    let squares = Vec3::from(size).powf(2.0);
    squares.element_sum() - squares
}

#[test]
fn a_racket_flips_about_its_middle_axis_when_euler_says_and_about_no_other() {
    let size = [0.3, 0.04, 0.7];
    let [middle, most, least] = moments_of(size).to_array().map(f64::from);
    for (rate, spin) in RATES.into_iter().flat_map(|rate| [(rate, 1.5), (rate, 10.0), (rate, 40.0)]) {
        let flips_about = |axis: Vec3, nudge: Vec3| {
            let (mut fleet, id) = spun(block(size, [0.0; 3]), rate, aloft((axis + nudge * 0.1) * spin));
            let (mut flips, mut side) = (Vec::new(), 1.0);
            fleet.watch(60.0 / f64::from(spin), id, (), |fleet| {
                if (fleet.body(id).rotation * axis).dot(axis) * side < 0.0 {
                    flips.push(fleet.0.tick() as f64 / f64::from(rate));
                    side = -side;
                }
            });
            flips
        };
        assert!(flips_about(Vec3::Y, Vec3::X).is_empty() && flips_about(Vec3::Z, Vec3::X).is_empty());
        // Half of the period of Jacobi's elliptic functions, whose modulus is nearly 1 here.
        let (fast, nudge) = (f64::from(spin), 0.1 * f64::from(spin));
        let [along, off] = [middle * (most - middle) * fast * fast, least * (most - least) * nudge * nudge];
        let pace = ((middle - least) * (along + off) / (least * middle * most)).sqrt();
        let expected = 2.0 * (4.0 / (off / (along + off)).sqrt()).ln() / pace;
        let flips = flips_about(Vec3::X, Vec3::Z);
        println!(
            "{rate} Hz, {spin} rad/s: {:.3} s between flips against {expected:.3}",
            (flips[2] - flips[0]) / 2.0
        );
        assert_near((flips[2] - flips[0]) / 2.0, expected, 0.02 * expected + 0.5 / f64::from(rate));
    }
}

#[test]
fn a_tumbling_body_gains_no_energy_and_keeps_its_angular_momentum() {
    // A spin can grow as the body tumbles, and must stay under the state's limit.
    const SPINS: [f32; 4] = [0.5, 1.9, 8.0, 40.0];
    let count = std::env::var("FULLCIRCLE_TUMBLES").map_or(12, |count| count.parse().unwrap());
    let (mut random, mut worst) = (Rng::with_seed(7), [[0.0_f32; 4]; SPINS.len()]);
    for case in 0..count {
        let size = [(); 3].map(|()| 0.02 * 100.0_f32.powf(random.f32()));
        let (moments, tilt) = (moments_of(size), 360.0 * random.f32());
        let way = Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize();
        let (rate, spin, worst) = (RATES[case % 3], SPINS[case % 4], &mut worst[case % 4]);
        let (mut fleet, id) = spun(block(size, [tilt, 0.0, 0.0]), rate, aloft(way * spin));
        let measure = |fleet: &Fleet| {
            momentum_and_energy(&fleet.body(id), moments, Quat::from_rotation_x(tilt.to_radians()))
        };
        let (momentum, energy) = measure(&fleet);
        fleet.watch(20.0, id, (), |fleet| {
            // A small body that turns slowly counts as at rest.
            let now = if fleet.is_all_asleep() { (momentum, energy) } else { measure(fleet) };
            let errors = [
                now.1 / energy - 1.0,
                1.0 - now.1 / energy,
                (now.0.length() / momentum.length() - 1.0).abs(),
                now.0.normalize().distance(momentum.normalize()).to_degrees(),
            ];
            *worst = [0, 1, 2, 3].map(|at| worst[at].max(errors[at]));
        });
    }
    println!(
        "at {SPINS:?} rad/s, the energy gained and lost, and the momentum's change in size and in degrees: {worst:?}"
    );
    for (spin, [gained, lost, size, degrees]) in SPINS.into_iter().zip(worst) {
        // Rounding the spin to its grid in each tick moves the energy at random, and matters less the faster it is.
        let rounding = 0.0005 + 0.012 / spin;
        assert!(gained < rounding && lost.max(size) < rounding + 0.002 && degrees < 1.0, "at {spin} rad/s");
    }
}

#[test]
fn a_top_precesses_at_its_weights_torque_over_its_momentum_and_falls_if_it_does_not_spin() {
    let (radius, stem) = (0.5, 0.25);
    let disc = PlacedShape::from(Shape::Cylinder { radius_m: radius, length_m: 0.1 });
    let tip = def!(PlacedShape { at_m: [0.0, -stem, 0.0], ..Shape::Sphere { radius_m: 0.02 }.into() });
    let top = def!(PropDef {
        shapes: vec![disc, tip],
        friction: 0.0,
        restitution: 0.0,
        rolling_resistance: 0.0,
        ..PropDef::new(Shape::default(), 10.0)
    });
    let lean = Quat::from_rotation_z(0.25);
    let start = Body::at(DVec3::Y * f64::from(0.02 + stem * 0.25_f32.cos()), lean);
    for (rate, spin) in RATES.into_iter().flat_map(|rate| [(rate, 30.0), (rate, -55.0), (rate, 0.0)]) {
        let body = Body { angular_velocity: lean * Vec3::Y * spin, ..start };
        let (mut fleet, id) = spun(Definition::prop("it", top.clone()), rate, body);
        let (mut turned, mut last, mut lowest) = (0.0, start.up().with_y(0.0), 1.0_f32);
        fleet.watch(6.0, id, (), |fleet| {
            let now = fleet.body(id).up();
            turned += last.cross(now).y.atan2(last.dot(now));
            (last, lowest) = (now.with_y(0.0), lowest.min(now.y));
        });
        if spin == 0.0 {
            assert!(lowest < 0.4_f32.cos());
            continue;
        }
        let expected = GRAVITY * stem / (radius * radius / 2.0 * spin);
        println!("{rate} Hz, {spin} rad/s: it precesses at {:.3} rad/s against {expected:.3}", turned / 6.0);
        assert!(lowest > 0.29_f32.cos(), "it leant by {}", lowest.acos());
        assert_near(turned / 6.0, expected.into(), f64::from(0.05 * expected.abs()));
    }
}

#[test]
fn moments_of_inertia_that_no_body_could_have_add_no_energy() {
    for [roll, pitch, yaw] in [[30.0, 30.0, 3e6], [30.0, 3e6, 2e3], [2e6, 30.0, 3e6]] {
        let car = tuned("hatchback", |car| {
            (car.body.inertia_kg_m2, car.body.drag_area_m2) = (Some(InertiaDef { roll, pitch, yaw }), 0.0);
        });
        let (mut fleet, id) = spun(car, 30, aloft(Vec3::new(20.0, -30.0, 25.0)));
        let energy = |fleet: &Fleet| {
            momentum_and_energy(&fleet.body(id), Vec3::new(pitch, yaw, roll), Quat::IDENTITY).1
        };
        let before = energy(&fleet);
        fleet.watch(5.0, id, (), |fleet| assert!(energy(fleet) < 1.001 * before));
    }
}

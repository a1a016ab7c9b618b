//! Bodies against each other, held to closed forms.

use fastrand::Rng;
use fullcircle_assets::props;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::{Body, GRAVITY, Layers, Locks, ModelDef, PlacedShape, PropDef, Quat, Shape, Vec3, def};

use crate::track::*;
use crate::yard::*;

const G: f64 = GRAVITY as f64;

fn ball(restitution: f32) -> PropDef {
    def!(PropDef {
        restitution,
        rolling_resistance: 0.0,
        ..PropDef::new(Shape::Sphere { radius_m: 0.5 }, 10.0)
    })
}

fn every_shape() -> Vec<PropDef> {
    props()
        .into_iter()
        .filter_map(|def| if let ModelDef::Prop(prop) = def.model { Some(prop) } else { None })
        .collect()
}

#[test]
fn a_box_slides_as_far_as_friction_says_and_holds_below_its_angle() {
    let mut yard = Yard::new([cube(1.0, 50.0)]);
    let slider = yard.throw(0, at(0.0, 0.5, 0.0), Vec3::new(6.0, 0.0, 8.0));
    yard.settle();
    assert_near(yard.body(slider).position.with_y(0.0).length(), 100.0 / (2.0 * 0.6 * G), 0.1);

    for (grade, holds) in [(0.55_f64, true), (0.7, false)] {
        let (mut yard, angle) =
            (Yard::on(ground(10.0, |x, _| (grade * x, ASPHALT)), [cube(1.0, 50.0)], []), grade.atan());
        let id = yard.add(
            0,
            Body { rotation: Quat::from_rotation_z(angle as f32), ..at(0.0, 0.5 / angle.cos(), 0.0) },
        );
        yard.run(120);
        assert_near(
            yard.body(id).velocity.length(),
            if holds { 0.0 } else { 2.0 * G * (angle.sin() - 0.6 * angle.cos()) },
            0.03,
        );
    }
}

#[test]
fn a_ball_bounces_to_the_square_of_its_restitution() {
    for restitution in [0.0, 0.5, 0.8] {
        let mut yard = Yard::new([ball(restitution)]);
        let id = yard.add(0, at(0.0, 5.5, 0.0));
        yard.run(62);
        let heights = (0..100).map(|_| {
            yard.run(1);
            yard.body(id).position.y - 0.5
        });
        assert_near(heights.fold(0.0, f64::max), 5.0 * f64::from(restitution * restitution), 0.1);
    }
}

#[test]
fn a_ball_rolls_down_a_slope_at_five_sevenths_of_a_slide() {
    let mut yard = Yard::on(ground(1.0, |x, _| (0.25 * x, ASPHALT)), [ball(0.0)], []);
    let angle = 0.25_f64.atan();
    let id = yard.add(0, at(0.3, 0.075 + 0.5 / angle.cos(), 0.2));
    yard.run(180);
    assert_near(yard.body(id).velocity.length(), 3.0 * 5.0 / 7.0 * G * angle.sin(), 0.05);
}

#[test]
fn a_block_topples_past_its_balance_and_lands_with_the_energy_that_it_lost() {
    let (width, height) = (0.5_f64, 1.5_f64);
    let (balance, diagonal) = ((width / height).atan(), width.hypot(height));
    for (lean, falls) in [(balance - 0.02, false), (balance + 0.02, true)] {
        let block = PropDef::new(Shape::Box { size_m: [0.5, 1.5, 1.0] }, 50.0);
        let mut yard =
            Yard::new([def!(PropDef { friction: 2.0, restitution: 0.0, rolling_resistance: 0.0, ..block })]);
        let start = diagonal / 2.0 * (lean - balance).cos();
        let id = yard.add(0, Body { rotation: Quat::from_rotation_z(lean as f32), ..at(0.0, start, 0.0) });
        for _ in 0..120 {
            yard.run(1);
            let body = yard.body(id);
            if falls && body.position.y > 0.68 {
                let about_the_edge = diagonal * diagonal / 3.0;
                assert_near(
                    body.angular_velocity.z,
                    (2.0 * G * (start - body.position.y).max(0.0) / about_the_edge).sqrt(),
                    0.1,
                );
            }
        }
        yard.settle();
        assert_near(yard.body(id).position.y, if falls { 0.25 } else { 0.75 }, 0.002);
    }
}

#[test]
fn a_head_on_collision_keeps_momentum_and_its_restitution() {
    let mut yard = Yard::new([ball(0.5), def!(PropDef { mass_kg: 30.0, ..ball(0.0) })]);
    let (light, heavy) = (yard.throw(0, at(0.0, 50.0, 0.0), Vec3::X * 8.0), yard.add(1, at(2.0, 50.0, 0.0)));
    yard.run(30);
    assert_near(yard.body(light).velocity.x, -1.0, 0.02);
    assert_near(yard.body(heavy).velocity.x, 3.0, 0.02);
}

#[test]
fn no_two_shapes_tunnel_at_120_metres_a_second() {
    let (shapes, mut random) = (every_shape(), Rng::with_seed(1));
    let (count, mut yard) = (shapes.len() as u16, Yard::new(shapes));
    for (a, b) in (0..count).flat_map(|a| (0..count).flat_map(move |b| [(a, b); 4])) {
        yard.0.reset(0);
        let mut throw = |kind, side: f32| {
            let body = Body {
                rotation: any_rotation(&mut random),
                ..at(f64::from(side * (4.0 + random.f32())), 100.0, 0.0)
            };
            yard.throw(kind, body, Vec3::X * -side * 60.0)
        };
        let pair = [throw(a, -1.0), throw(b, 1.0)];
        let met = (0..8).any(|_| {
            yard.run(1);
            !yard.0.impacts().is_empty()
        });
        // A thin thing that is struck off its middle may spin past, but not at its full speed.
        let closing = yard.body(pair[0]).velocity.x - yard.body(pair[1]).velocity.x;
        assert!(met && closing < 118.0, "kinds {a} and {b} still close at {closing} m/s");
    }
}

#[test]
fn a_light_box_struck_against_a_thin_wall_stays_on_its_side() {
    let wall = piece(Shape::Box { size_m: [0.05, 6.0, 6.0] }, [0.0, 3.0, 0.0]);
    for phase in 0..10 {
        let level = with_piece(wall.clone());
        let mut yard = Yard::on(level, [cube(0.4, 30.0), cube(1.0, 300.0)], []);
        let struck = yard.add(0, at(-0.3, 0.2, 0.0));
        yard.throw(1, at(-3.0 - 0.07 * f64::from(phase), 0.5, 0.0), Vec3::X * 40.0);
        yard.run(60);
        assert!(yard.body(struck).position.x < 0.0, "phase {phase}");
    }
}

#[test]
fn ten_crates_stand_and_sleep() {
    for seed in 0..6 {
        let (mut yard, mut random) = (Yard::new([cube(1.0, 50.0)]), Rng::with_seed(seed));
        let mut stack = |level: u32| {
            let place = at(0.04 * random.f64(), 0.5 + 1.002 * f64::from(level), 0.04 * random.f64());
            yard.add(0, Body { rotation: Quat::from_rotation_y(0.2 * random.f32()), ..place })
        };
        let top = (0..10).map(&mut stack).last().unwrap();
        let (before, seconds) = (yard.body(top).position, yard.settle());
        let moved = yard.body(top).position - before;
        assert!(seconds < 5.0 && moved.length() < 0.06, "seed {seed}: {seconds} s, {moved}");
    }
}

#[test]
fn a_two_tonne_car_stands_and_sleeps_on_a_fifty_kilogram_crate() {
    let heavy = || tuned("hatchback", |car| (car.body.mass_kg, car.body.inertia_kg_m2) = (2000.0, None));
    // On its floor, and then on a crate under each wheel.
    for places in [&[(0.0, 0.0)][..], &[(-0.7, -0.92), (0.7, -0.92), (-0.71, 1.48), (0.71, 1.48)]] {
        let mut yard = Yard::on(flat(ASPHALT), [cube(1.0, 50.0)], [heavy()]);
        let crates: Vec<_> = places.iter().map(|&(x, z)| yard.add(0, at(x, 0.5, z))).collect();
        let height = if places.len() == 1 { 1.318 } else { 1.558 };
        let car = yard.add(1, at(0.0, height + 0.02, 0.0));
        let seconds = yard.settle();
        assert!(seconds < 5.0, "{seconds} s");
        assert_near(yard.body(car).position.distance([0.0, height, 0.0].into()), 0.0, 0.02);
        crates.into_iter().for_each(|id| assert_near(yard.body(id).position.y, 0.5, 0.01));
    }
}

#[test]
fn wheels_push_back_on_what_they_stand_on() {
    let raft = def!(PropDef {
        friction: 0.0,
        rolling_resistance: 0.0,
        ..PropDef::new(Shape::Box { size_m: [6.0, 0.4, 60.0] }, 2452.0)
    });
    let mut yard = Yard::on(flat(ASPHALT), [raft], [hatchback()]);
    let (raft, car) = (yard.add(0, at(0.0, 0.2, 0.0)), yard.add(1, at(0.0, 0.958, 0.0)));
    (0..180).for_each(|_| yard.0.step(&[(car, FULL_THROTTLE.into())]));
    assert!(yard.body(car).velocity.z < -4.0);
    assert_near(yard.body(raft).velocity.z / yard.body(car).velocity.z, -0.5, 0.01);
}

#[test]
fn no_collision_gains_energy() {
    let mut random = Rng::with_seed(2);
    for round in 0..150 {
        let (size, mass) = ([0.5_f32, 0.8, 1.1], [25.0_f32, 120.0, 1000.0]);
        let restitution = [0.0, 0.5, 1.0][round % 3];
        let mut yard =
            Yard::new((0..3).map(|kind| def!(PropDef { restitution, ..cube(size[kind], mass[kind]) })));
        for index in 0..6 {
            let place = Body {
                rotation: any_rotation(&mut random),
                ..at(2.2 * f64::from(index % 3), 1.2 + 2.2 * f64::from(index / 3), 0.0)
            };
            let inwards = (Vec3::new(2.2, 1.0, 0.0) - place.position.as_vec3()) * 6.0 * random.f32();
            yard.throw(
                random.u16(..3),
                Body { angular_velocity: Vec3::ONE * 4.0 * random.f32(), ..place },
                inwards,
            );
        }
        let energy = |yard: &Yard| -> f32 {
            let of = |kind: usize, body: Body| {
                let turning = size[kind] * size[kind] / 6.0 * body.angular_velocity.length_squared();
                mass[kind]
                    * (0.5 * (body.velocity.length_squared() + turning) + GRAVITY * body.position.y as f32)
            };
            yard.0.entities().map(|entity| of(entity.kind.0.into(), entity.state.body())).sum()
        };
        let mut least = energy(&yard);
        for tick in 0..180 {
            yard.run(1);
            assert!(
                energy(&yard) < least * 1.01,
                "round {round}, tick {tick}: from {least} J to {}",
                energy(&yard)
            );
            least = least.min(energy(&yard));
        }
    }
}

#[test]
fn bodies_spawned_inside_each_other_separate_gently() {
    let (shapes, mut random) = (every_shape(), Rng::with_seed(3));
    for kind in 0..shapes.len() as u16 {
        let mut yard = Yard::new(shapes.clone());
        let height = f64::from(yard.0.setting().kinds()[usize::from(kind)].standing_height());
        let ids = [0.0, 0.0, 0.1]
            .map(|spread| yard.add(kind, at(spread * random.f64(), height, spread * random.f64())));
        // After this they may be toppling off each other, as fast as gravity likes.
        for _ in 0..30 {
            yard.run(1);
            let sideways = ids
                .map(|id| yard.body(id).velocity)
                .map(|velocity| velocity.with_y(velocity.y.max(0.0)).length());
            assert!(sideways.iter().all(|&speed| speed < 3.0), "kind {kind}: {sideways:?}");
        }
        yard.settle();
        let thinnest = yard.0.setting().kinds()[usize::from(kind)].corners()[1].min_element();
        let apart = yard.body(ids[0]).position.distance(yard.body(ids[1]).position);
        assert!(apart > 0.5 * f64::from(thinnest), "kind {kind}: {apart} m apart");
        assert!(ids.iter().all(|&id| yard.body(id).position.length() < 4.0), "kind {kind} was thrown");
    }
}

#[test]
fn layers_decide_who_meets() {
    let ghost = def!(PropDef { layers: Layers { is_in: 2, meets: 2 }, ..cube(1.0, 50.0) });
    for (below, above, height) in [(0, 0, 1.5), (0, 1, 0.5), (1, 0, 0.5), (1, 1, 1.5)] {
        let mut yard = Yard::new([cube(1.0, 50.0), ghost.clone()]);
        yard.add(below, at(0.0, 0.5, 0.0));
        let dropped = yard.add(above, at(0.0, 2.0, 0.0));
        yard.settle();
        assert_near(yard.body(dropped).position.y, height, 0.005);
    }
}

#[test]
fn a_locked_body_only_falls_straight_down() {
    let mut yard = Yard::on(
        ground(2.0, |x, _| (x, ASPHALT)),
        [def!(PropDef { locks: Locks::FALL_ONLY, ..cube(1.0, 50.0) }), cube(1.0, 500.0)],
        [],
    );
    let locked = yard.throw(0, at(0.0, 4.0, 0.0), Vec3::X);
    yard.throw(1, at(0.3, 4.2, -3.0), Vec3::Z * 20.0);
    yard.run(240);
    let body = yard.body(locked);
    assert_eq!((body.position.x, body.position.z, body.rotation), (0.0, 0.0, Quat::IDENTITY));
    assert_near(body.position.y, 1.0, 0.01);
    assert!(yard.0.get(locked).unwrap().state.is_asleep());
}

#[test]
fn a_compound_balances_about_its_true_centre() {
    let mut hammer = PropDef::new(Shape::Box { size_m: [2.0, 0.2, 0.2] }, 20.0);
    hammer
        .shapes
        .push(def!(PlacedShape { at_m: [1.2, 0.0, 0.0], ..Shape::Box { size_m: [0.4, 0.2, 1.0] }.into() }));
    let [low, high] = Yard::new([hammer]).0.setting().kinds()[0].corners();
    assert_near(low.x, -1.6, 1e-5);
    assert_near(high.x, 0.8, 1e-5);
}

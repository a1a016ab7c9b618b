//! A car that stands at rest has the least potential energy that it can. So after a kick, its kinetic energy can never
//! be more than the kick gave it.

use fastrand::Rng;
use fullcircle_sim::car::{AlignmentDef, FastDampingDef, SolidAxleDef, StopDef};

use super::*;

fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(random.f32())
}

/// Half of the time, a value.
fn maybe<T>(random: &mut Rng, value: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    random.bool().then(|| value(random))
}

fn signed(random: &mut Rng, most: f32) -> f32 {
    maybe(random, |random| most * (2.0 * random.f32() - 1.0)).unwrap_or(0.0)
}

fn any_axle(axle: &mut AxleDef, is_damped: bool, random: &mut Rng) {
    let spring_n_m = between(random, 2e4, 2.5e6);
    let [bump_m, droop_m] = random.choice([[0.0, 0.0], [0.05, 0.0], [0.03, 0.02], [0.15, 0.15]]).unwrap();
    let stop = |random: &mut Rng, travel: f32| {
        let stop = |random: &mut Rng| {
            def!(StopDef { length_m: travel / 2.0, force_n: travel * between(random, 2e4, 1e6) })
        };
        maybe(random, stop).filter(|_| travel > 0.0)
    };
    let damping = f32::from(is_damped);
    axle.suspension = def!(SuspensionDef {
        spring_n_m,
        bump_m,
        droop_m,
        damping_ratio: Some(damping * between(random, 0.2, 1.5)),
        rebound_damping_ratio: maybe(random, |random| damping * between(random, 0.2, 2.0)),
        fast_damping: maybe(random, |random| def!(FastDampingDef { above_m_s: 0.1, share: random.f32() })),
        anti_roll_n_m: signed(random, spring_n_m / 2.0).abs(),
        bump_stop: stop(random, bump_m),
        droop_stop: stop(random, droop_m),
        unsprung_kg: maybe(random, |random| between(random, 5.0, 73.0)),
        roll_centre_m: signed(random, 0.45),
        anti_dive: signed(random, 1.4),
        anti_squat: axle.drive * signed(random, 2.0),
        solid: maybe(random, |random| def!(SolidAxleDef { spring_track_m: between(random, 0.9, 1.6) })),
    });
    axle.tyre.spring_n_m = axle.suspension.unsprung_kg.map(|_| between(random, 1e5, 5e6));
    axle.alignment = def!(AlignmentDef {
        camber_deg: signed(random, 6.0),
        camber_deg_m: if axle.suspension.solid.is_some() { 0.0 } else { signed(random, 60.0) },
        toe_deg: signed(random, 2.0),
        toe_deg_m: signed(random, 20.0),
        caster_deg: axle.steer * signed(random, 15.0),
        kingpin_deg: axle.steer * signed(random, 15.0),
        scrub_m: axle.steer * signed(random, 0.1),
    });
}

fn kinetic_energy(track: &Track, car: &CarDef) -> f64 {
    let body = track.body();
    let [velocity, spin] =
        [body.velocity, body.angular_velocity].map(|vector| body.rotation.inverse() * vector);
    let mut twice = 1000.0 * velocity.length_squared() + Vec3::new(1500.0, 1600.0, 400.0).dot(spin * spin);
    let (mut spins, mut rates) =
        (track.read("wheel_spin").into_iter(), track.read("wheel_travel_rate").into_iter());
    for (axle, side) in car.axles.iter().flat_map(|axle| [(axle, 0), (axle, 1)]) {
        twice += axle.tyre.inertia_kg_m2 * (spins.next().unwrap() as f32).powi(2);
        if let Some(mass) = axle.suspension.unsprung_kg {
            let carried = (velocity + spin.cross(Vec3::new(axle.wheel_offset(side), 0.0, -axle.ahead_m))).y;
            twice += mass * ((carried + rates.next().unwrap() as f32).powi(2) - carried * carried);
        }
    }
    f64::from(twice) / 2.0
}

/// A car of every seed, kicked from rest, and the controls that it is left with.
fn kicked(is_damped: bool) -> impl Iterator<Item = (u64, Track, CarDef, CarControls)> {
    let count = std::env::var("FULLCIRCLE_SUSPENSIONS").map_or(100, |count| count.parse().unwrap());
    (0..count).map(move |seed| {
        let random = &mut Rng::with_seed(seed);
        let vehicle = plain(|axle| any_axle(axle, is_damped, random));
        let car = car_of(&vehicle).clone();
        let mut track = on_asphalt(vehicle, random.choice([30, 50, 60, 120]).unwrap());
        let (controls, size) = (random.choice([PARKED, COASTING]).unwrap(), between(random, 0.1, 1.0));
        let [up, pitch, roll] = [0; 3].map(|_| size * (2.0 * random.f32() - 1.0));
        kick(&mut track, Vec3::Y * (up + size.copysign(up)) / 2.0, Vec3::new(pitch / 2.0, 0.0, roll));
        (seed, track, car, controls)
    })
}

#[test]
fn no_option_adds_energy_even_with_no_dampers() {
    let mut faults = Vec::new();
    for (seed, mut track, car, controls) in kicked(false) {
        let given = kinetic_energy(&track, &car);
        let [early, _, late] = [0; 3].map(|_| {
            (0..track.world.setting().ticks_in(2.0)).fold(0.0, |most: f64, _| {
                track.step(controls);
                most.max(kinetic_energy(&track, &car) / given)
            })
        });
        if early > 1.02 || late > 0.9 {
            faults.push((seed, early, late));
        }
    }
    assert_eq!(faults, []);
}

#[test]
fn with_dampers_every_suspension_falls_asleep() {
    let awake = kicked(true).filter_map(|(seed, mut track, car, _)| {
        track.drive(12.0, PARKED);
        (!track.is_asleep()).then(|| (seed, kinetic_energy(&track, &car)))
    });
    assert_eq!(awake.collect::<Vec<_>>(), []);
}

#[test]
fn no_option_drives_a_coasting_car_along() {
    for (seed, mut track, car, _) in kicked(true).take(40) {
        launch(&mut track, 10.0);
        let steering = CarControls { steer: (seed % 3) as f32 / 10.0, ..COASTING };
        let energies = [0; 5].map(|_| {
            track.drive(1.0, steering);
            kinetic_energy(&track, &car)
        });
        assert!(energies.is_sorted_by(|before, after| before > after), "{seed}: {energies:?}");
    }
}

#[test]
fn wheels_that_drop_in_the_air_leave_the_fall_as_it_was() {
    let mut track = on_asphalt(plain(|axle| axle.suspension.unsprung_kg = Some(50.0)), 60);
    track.place(Body { position: track.body().position + fullcircle_sim::DVec3::Y * 50.0, ..track.body() });
    for tick in 1..=60 {
        track.step(COASTING);
        let of_wheels: f64 = track.read("wheel_travel_rate").iter().map(|rate| 0.05 * rate).sum();
        assert_near(f64::from(track.body().velocity.y) + of_wheels, -G * f64::from(tick) / 60.0, 0.01);
    }
    // Each hangs where its spring is slack.
    track
        .read("wheel_travel")
        .into_iter()
        .for_each(|travel| assert_near(travel, -200.0 * G / 25_000.0, 1e-3));
}

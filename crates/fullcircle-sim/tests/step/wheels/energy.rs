//! Whatever lifts a wheel is paid for.

use fullcircle_assets::preset;
use fullcircle_sim::GRAVITY;

use super::*;
use crate::track::*;

/// In joules for each kilogram: of the body's height and motion, and the wheels' spin.
fn plain_energy(track: &Track) -> f32 {
    let (kind, body) = (track.kind(), track.body());
    let (axles, spin) = (kind.definition().model.axles(), body.rotation.inverse() * body.angular_velocity);
    let spins = track.read("wheel_spin").into_iter().enumerate();
    let wheels: f32 =
        spins.map(|(wheel, spin)| axles[wheel / 2].tyre.inertia_kg_m2 * (spin * spin) as f32).sum();
    let turning = (wheels + kind.inertia().dot(spin * spin)) / kind.mass();
    0.5 * (turning + body.velocity.length_squared()) + GRAVITY * body.position.y as f32
}

/// With that of plain springs, anti-roll bars and stops.
fn sprung_energy(track: &Track) -> f32 {
    let (kind, wheels) = (track.kind(), track.wheels());
    let axles = kind.definition().model.axles();
    let of_axle = |index: usize| {
        let (other, def) = (axles[1 - index].ahead_m, &axles[index].suspension);
        let preload = kind.mass() * GRAVITY / 2.0 * other / (other - axles[index].ahead_m);
        let travel = [0, 1]
            .map(|side| wheels[2 * index + side].travel.clamp(-preload / def.spring_n_m, def.bump_m + 0.05));
        let springs: f32 =
            travel.iter().map(|travel| travel * (preload + 0.5 * def.spring_n_m * travel)).sum();
        // The hard stop gives its load 101.25 m/s² at a depth of 5 cm.
        let stop =
            |travel: &f32| preload / GRAVITY * 2025.0 / 2.0 * (travel - def.bump_m).clamp(0.0, 0.05).powi(2);
        springs
            + travel.iter().map(stop).sum::<f32>()
            + 0.5 * def.anti_roll_n_m * (travel[0] - travel[1]).powi(2)
    };
    plain_energy(track) + (of_axle(0) + of_axle(1)) / kind.mass()
}

/// Coasts over a step up, a step down, stairs or gaps, at 0.5 to 30 m/s and at any angle. Gives the most that the energy
/// is above its first value for two ticks running, and above the least that it has been.
/// There is no drag and no rolling resistance, which would hide a gain.
fn most_gained(names: &[&str], runs: u64, energy: fn(&Track) -> f32) -> [f32; 2] {
    let runs = std::env::var("FULLCIRCLE_COASTING_RUNS").map_or(runs, |runs| runs.parse().unwrap());
    let mut most = [f32::MIN; 2];
    // In run 619 a wheel sinks into a gap at an angle, where it is hard to tell an edge from a wall. In 1348 one hits
    // a high step at 30 m/s, and its tyre has a hundred times its standing load.
    for seed in (0..runs).chain([619, 1348]) {
        let mut random = fastrand::Rng::with_seed(seed);
        let car = tuned(random.choice(names).unwrap(), |car| {
            car.body.drag_area_m2 = 0.0;
            car.axles.iter_mut().for_each(|axle| axle.tyre.rolling_resistance = 0.0);
        });
        let (speed, size) =
            (0.5 * 60.0_f32.powf(random.f32()), random.f32() * car.model.axles()[0].tyre.radius_m);
        let ahead = car.model.axles()[0].ahead_m + 1.0 + random.f32();
        let level = match seed % 4 {
            0 => stairs(ahead, [1.2 * size * random.f32(), 1.0], 1),
            1 => stairs(ahead, [-size, 1.0], 1),
            2 => stairs(ahead, [0.4 * size, 0.4], 6),
            _ => gaps(1.7 * size, (0..5).map(|gap| ahead + 0.9 * gap as f32)),
        };
        let mut track = Track::at_rate(level, &car, random.choice(RATES).unwrap());
        let heading = if random.bool() { 0.0 } else { 0.7 * random.f32() };
        track.place(Body { rotation: fullcircle_sim::Quat::from_rotation_y(heading), ..track.body() });
        track.launch(speed, COASTING);
        let mut energies = vec![energy(&track)];
        for _ in 0..track.world.setting().ticks_in(f64::from(1.5 + 3.0 / speed).min(4.0)) {
            track.step(COASTING);
            energies.push(energy(&track));
        }
        // A spring is paid for in the substep after it is squeezed, which may be in the next tick.
        let mut least = energies[0];
        for pair in energies[1..].windows(2) {
            let held = pair[0].min(pair[1]);
            most = [most[0].max(held - energies[0]), most[1].max(held - least)];
            least = least.min(pair[0].max(pair[1]));
        }
    }
    println!(
        "{names:?} coasting: at most {:.4} J/kg over the start, and {:.4} over the least before",
        most[0], most[1]
    );
    most
}

#[test]
fn a_coasting_car_never_gains_energy_over_steps_and_gaps() {
    // Enough to lift it by half a millimetre, and by 15. The second allows for what its treads store and give back.
    let [over_start, over_least] = most_gained(&["hatchback", "offroader", "roadster"], 120, sprung_energy);
    assert!(over_start < 0.005 && over_least < 0.15);
}

#[test]
fn nor_does_one_whose_wheels_have_mass_or_no_suspension() {
    // Its springs and tyres start with enough to lift it by a centimetre.
    assert!(most_gained(&["formula", "gt3", "kart"], 60, plain_energy)[0] < 0.1);
}

#[test]
fn a_truck_rises_no_higher_than_its_speed_pays_for() {
    let truck = preset("truck").unwrap();
    for (height, rate) in
        [0.15, 0.3, 0.4, 0.5].into_iter().flat_map(|height| RATES.map(|rate| (height, rate)))
    {
        let mut track = Track::at_rate(stairs(5.0, [height, 1.0], 1), &truck, rate);
        track.launch(2.0, COASTING);
        let start = track.body().position.y;
        for _ in 0..6 * rate {
            track.step(COASTING);
            assert!(track.body().position.y - start < 0.21, "{height} m at {rate} Hz");
        }
        assert!(track.ahead() > 0.5 || track.speed() < 0.0);
    }
}

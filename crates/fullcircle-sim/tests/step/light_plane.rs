//! The light plane against a Cessna 172P, as JSBSim 1.3.3's `c172p` flies it at 853 kg with its flaps up.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::{LevelDef, WindDef};
use fullcircle_sim::plane::PlaneControls;
use fullcircle_sim::{Body, DVec3, EntityId, ModelDef, Quat, Vec3, def};

use crate::fleet::*;
use crate::track::*;
use crate::walker::RATES;

/// It heads for -Z, high over the ground.
struct Flight {
    fleet: Fleet,
    plane: EntityId,
    /// Where the stick and the throttle have been found to hold its path.
    trim: PlaneControls,
}

impl Flight {
    const HEIGHT: f64 = 1000.0;

    fn level(altitude: f32, wind_m_s: f32) -> LevelDef {
        let wind = def!(WindDef { speed_m_s: wind_m_s, heading_deg: -90.0 });
        let mut level = def!(LevelDef { wind, ..flat(ASPHALT) });
        level.air.altitude_m = altitude - Self::HEIGHT as f32;
        level
    }

    /// The reference's engine has 165 kW or so, where a real one has 119. It could not reach the highest speed with less.
    fn fleet(altitude: f32, wind_m_s: f32, rate: u32) -> Fleet {
        let plane = changed("light_plane", |model| {
            let ModelDef::Plane(def) = model else { panic!("it is not a plane") };
            def.propeller.power_kw = 165.0;
        });
        Fleet::at_rate(Self::level(altitude, wind_m_s), [plane], rate)
    }

    /// In level flight through still air.
    fn trimmed(altitude: f32, speed: f32, rate: u32) -> Self {
        let mut fleet = Self::fleet(altitude, 0.0, rate);
        let plane = fleet.stand("light_plane", [0.0; 3]);
        let start = Body::at(DVec3::new(0.0, Self::HEIGHT, 9000.0), Quat::IDENTITY);
        fleet.0.set_body(plane, Body { velocity: Vec3::NEG_Z * speed, ..start }).unwrap();
        let mut flight = Self { fleet, plane, trim: PlaneControls { throttle: 0.7, ..Default::default() } };
        for _ in 0..60 * rate {
            let shortfall = speed - flight.body().velocity.length();
            flight.trim.throttle = (flight.trim.throttle + 0.03 * shortfall / rate as f32).clamp(0.0, 1.0);
            flight.hold_height(flight.trim.throttle + 0.15 * shortfall);
        }
        assert_near(flight.body().velocity.length(), speed.into(), 0.1);
        flight
    }

    /// The same flight from now on, in a wind towards +X that starts at once.
    fn in_wind(&self, altitude: f32, wind_m_s: f32) -> Self {
        let mut fleet = Self::fleet(altitude, wind_m_s, self.rate());
        fleet.0.restore(self.fleet.0.get(self.plane).unwrap().clone()).unwrap();
        Self { fleet, ..*self }
    }

    fn rate(&self) -> u32 {
        self.fleet.0.setting().tick_rate()
    }

    fn body(&self) -> Body {
        self.fleet.body(self.plane)
    }

    /// To the right of -Z, in radians.
    fn heading(&self) -> f32 {
        self.body().forward().x.atan2(-self.body().forward().z)
    }

    fn step_banked(&mut self, bank: f32, controls: PlaneControls) {
        let body = self.body();
        let spin = body.rotation.inverse() * body.angular_velocity;
        let roll = 2.0 * (bank + (body.rotation * Vec3::X).y) + 0.3 * spin.z;
        self.fleet.0.step(&[(self.plane, PlaneControls { roll, ..controls }.into())]);
    }

    fn hold_height(&mut self, throttle: f32) {
        let body = self.body();
        let rising = body.velocity.y + 0.2 * (body.position.y - Self::HEIGHT) as f32;
        self.trim.pitch = (self.trim.pitch + 0.08 * rising / self.rate() as f32).clamp(-1.0, 1.0);
        let pitch = self.trim.pitch + 0.08 * rising + 0.5 * body.angular_velocity.x;
        self.step_banked(0.0, PlaneControls { pitch, throttle, ..self.trim });
    }
}

#[test]
fn it_stalls_within_5_percent_of_the_references_speed() {
    for (rate, entry) in RATES.into_iter().zip([33.0, 36.0, 40.0]) {
        // It slows by half a metre a second in each second, and holds its height until it cannot.
        let (mut flight, mut wanted, mut slowest) = (Flight::trimmed(0.0, entry, rate), entry, entry);
        while flight.body().velocity.y > -1.0 {
            wanted -= 0.5 / rate as f32;
            assert!(wanted > 10.0, "it never stalled");
            slowest = slowest.min(flight.body().velocity.length());
            flight.hold_height((0.4 + 0.15 * (wanted - slowest)).min(0.5));
        }
        println!("{rate} Hz: it stalls at {slowest:.2} m/s");
        assert_near(slowest, 23.97, 0.05 * 23.97);
    }
}

#[test]
fn its_phugoid_is_within_10_percent_of_the_references_period_and_dies_away() {
    for (rate, (speed, expected)) in RATES
        .into_iter()
        .flat_map(|rate| [(41.67, 21.57), (53.55, 25.66), (65.42, 29.24)].map(|row| (rate, row)))
    {
        let mut calm = Flight::trimmed(1500.0, speed, rate);
        let mut pulsed = calm.in_wind(1500.0, 0.0);
        let gained: Vec<f32> = (0..100 * rate)
            .map(|tick| {
                let pitch = pulsed.trim.pitch - if tick < rate { 0.12 } else { 0.0 };
                pulsed.step_banked(0.0, PlaneControls { pitch, ..pulsed.trim });
                calm.step_banked(0.0, calm.trim);
                pulsed.body().velocity.length() - calm.body().velocity.length()
            })
            .skip(3 * rate as usize)
            .collect();
        let crossings: Vec<usize> =
            (1..gained.len()).filter(|&at| (gained[at - 1] < 0.0) != (gained[at] < 0.0)).collect();
        let period = (crossings[4] - crossings[0]) as f32 / (2 * rate) as f32;
        let peak = |half: usize| {
            gained[crossings[half]..crossings[half + 1]].iter().fold(0.0, |most, gain| gain.abs().max(most))
        };
        let damping = (peak(0) / peak(2)).ln() / std::f32::consts::TAU;
        println!(
            "{rate} Hz, {speed} m/s: a period of {period:.2} s against {expected}, damped by {damping:.3}"
        );
        assert_near(period, expected, 0.1 * expected);
        assert!(damping > 0.03);
    }
}

#[test]
fn on_a_steady_heading_it_drifts_with_a_crosswind() {
    for (rate, (wind, expected)) in
        RATES.into_iter().flat_map(|rate| [(5.0, 5.3343), (10.0, 10.578)].map(|row| (rate, row)))
    {
        let mut flight = Flight::trimmed(1500.0, 53.55, rate).in_wind(1500.0, wind);
        for _ in 0..60 * rate {
            flight.step_banked((-2.0 * flight.heading()).clamp(-0.1, 0.1), flight.trim);
        }
        let velocity = flight.body().velocity;
        let drift = (velocity.x.atan2(-velocity.z) - flight.heading()).to_degrees();
        println!("{rate} Hz, {wind} m/s: it drifts by {drift:.3} degrees against {expected}");
        assert_near(flight.heading().to_degrees(), 0.0, 0.2);
        assert_near(drift, expected, 0.3);
    }
}

#[test]
fn with_its_rudder_fixed_it_swings_into_a_sudden_crosswind() {
    for rate in RATES {
        let mut flight = Flight::trimmed(1500.0, 53.55, rate).in_wind(1500.0, 5.0);
        let headings: Vec<f32> = (0..30 * rate)
            .map(|_| {
                flight.step_banked(0.0, flight.trim);
                flight.heading().to_degrees()
            })
            .collect();
        let furthest = (0..headings.len()).min_by(|&a, &b| headings[a].total_cmp(&headings[b])).unwrap();
        let (after, settled) = (furthest as f32 / rate as f32, flight.heading().to_degrees());
        println!(
            "{rate} Hz: it swings to {:.2} degrees in {after:.2} s, and settles at {settled:.2}",
            headings[furthest]
        );
        assert_near(settled, -5.17, 0.3);
        assert_near(headings[furthest], -7.4, 1.0);
        assert_near(after, 1.45, 0.25);
    }
}

//! Many trailers in a row.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::joint::{CouplingDef, JointDef, JointEnd};
use fullcircle_sim::{EntityId, Vec3, def};

use crate::fleet::*;
use crate::track::*;
use crate::walker::RATES;

struct Train {
    fleet: Fleet,
    /// The truck first.
    units: Vec<EntityId>,
}

impl Train {
    fn new(trailers: u32, (mass_kg, slack): (f32, f64), tick_rate: u32) -> Self {
        let trailer = changed("trailer", |model| {
            let body = model.body_mut().unwrap();
            (body.mass_kg, body.inertia_kg_m2) = (mass_kg, body.inertia_kg_m2.filter(|_| mass_kg == 600.0));
            body.couplings = vec![def!(CouplingDef {
                name: "hitch".into(),
                at_m: [0.0, 0.5, 1.7],
                reach_m: 0.8,
                strength_n: 100_000.0,
                joint: JointDef::Hitch,
            })];
        });
        let truck = changed("truck", |model| {
            let couplings = &mut model.body_mut().unwrap().couplings;
            let side =
                def!(CouplingDef { name: "side".into(), at_m: [3.0, 0.5, 4.5], ..couplings[0].clone() });
            couplings.insert(0, side);
        });
        let mut fleet = Fleet::at_rate(flat(ASPHALT), [trailer, truck], tick_rate);
        let mut units = vec![fleet.stand("truck", [0.0; 3])];
        // With one more beside them, so that the train is a fork's second branch.
        if slack > 0.1 {
            let beside = fleet.stand("trailer", [3.0, 0.0, 7.2]);
            fleet.attach(units[0], "side", beside).unwrap();
        }
        for place in 0..trailers {
            let trailer = fleet.stand("trailer", [0.0, 0.0, 7.2 + slack + (4.4 + slack) * f64::from(place)]);
            fleet.attach(units[units.len() - 1], "hitch", trailer).unwrap();
            units.push(trailer);
        }
        Self { fleet, units }
    }

    /// Every hitch must stay shut, and every trailer upright.
    fn drive(&mut self, seconds: f64, controls: CarControls) {
        let units = &self.units;
        self.fleet.watch(seconds, units[0], controls, |fleet| {
            let context = (fleet.0.setting().tick_rate(), fleet.0.tick(), units.len() - 1);
            for pair in units.windows(2) {
                let joint = fleet
                    .kind(pair[0])
                    .joints(fleet.state(pair[0]))
                    .last()
                    .unwrap_or_else(|| panic!("it broke: {context:?}"));
                let JointEnd::Entity(_, arm) = joint.to else { panic!() };
                let point =
                    |id, arm: Vec3| fleet.body(id).position + (fleet.body(id).rotation * arm).as_dvec3();
                let gap = point(pair[0], joint.from).distance(point(pair[1], arm));
                assert!(gap < 0.01 && fleet.body(pair[1]).up().y > 0.97, "{gap} m: {context:?}");
            }
        });
    }

    fn last_speed(&self) -> f32 {
        self.fleet.speed(self.units[self.units.len() - 1])
    }
}

#[test]
fn a_train_parks_pulls_away_slaloms_and_stops_at_every_tick_rate() {
    let trains = [30, 50, 60, 90, 120].map(|rate| (12, 600.0, rate));
    for (trailers, mass_kg, rate) in trains.into_iter().chain([(24, 600.0, 120), (12, 1500.0, 60)]) {
        let mut train = Train::new(trailers, (mass_kg, 0.0), rate);
        train.drive(8.0, PARKED);
        assert!(train.fleet.is_all_asleep(), "{trailers} at {rate} Hz");
        while train.last_speed() < 7.0 {
            train.drive(0.5, FULL_THROTTLE);
            assert!(train.fleet.0.tick() < 30 * u64::from(rate));
        }
        let mut widest: f32 = 0.0;
        for step in 0..100 {
            let throttle = (8.0 - train.last_speed()).clamp(0.0, 1.0);
            train.drive(0.2, CarControls { steer: 0.25 * (0.2 * step as f32).cos(), throttle, ..RELEASED });
            widest = widest.max(train.fleet.body(train.units[trailers as usize]).forward().x.abs());
        }
        assert!(widest > 0.05 && train.last_speed() > 6.0, "{widest}");
        train.drive(12.0, CarControls { brake: 0.3, ..COASTING });
        assert!(train.fleet.is_all_asleep(), "{trailers} at {rate} Hz");
    }
}

#[test]
fn a_train_that_is_hitched_loosely_draws_itself_together() {
    for (slack, rate) in [0.05, 0.4, -0.15].into_iter().flat_map(|slack| RATES.map(|rate| (slack, rate))) {
        let mut train = Train::new(12, (600.0, slack), rate);
        train.fleet.drive(2.0, train.units[0], PARKED);
        // The first hitches may not pull hard enough to drag all the rest with their brakes on.
        train.fleet.drive(4.0, train.units[0], COASTING);
        train.drive(5.0, PARKED);
        assert!(train.fleet.is_all_asleep(), "{slack} m at {rate} Hz");
        train.drive(5.0, FULL_THROTTLE);
        assert!(train.last_speed() > 2.0);
    }
}

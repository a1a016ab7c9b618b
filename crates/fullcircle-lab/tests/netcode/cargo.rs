//! Passengers, cargo and trailers, as other players see them.

use fullcircle::sim::car::CarControls;
use fullcircle::sim::joint::Anchor;
use fullcircle::sim::level::PieceDef;
use fullcircle::sim::{Input, Shape, Vec3, def};
use fullcircle::{Tier, ViewEntity};
use fullcircle_lab::Link;

use crate::setup::*;

fn bends(tick: u64) -> Input {
    let steer = 0.45 * (tick as f32 / 70.0).sin() + 0.1 * (tick as f32 / 5.0).sin();
    CarControls { steer, throttle: if tick > 180 { 0.5 } else { 0.0 }, ..CarControls::default() }.into()
}

fn place_on(load: &ViewEntity, carrier: &ViewEntity) -> Vec3 {
    carrier.body.rotation.inverse() * (load.body.position - carrier.body.position).as_vec3()
}

#[test]
fn a_crate_on_another_players_truck_is_still_for_a_passenger_and_for_a_bystander() {
    let mut rig = yard(Link::new(200.0, 20.0, 0.05));
    let (truck, cargo) = (stand(&mut rig, "truck", [0.0; 3]), stand(&mut rig, "crate", [0.4, 0.95, 2.5]));
    let trailer = stand(&mut rig, "trailer", [0.0, 0.0, 7.2]);
    rig.server.attach(truck, 0, Anchor::Entity(trailer)).unwrap();
    board(&mut rig, truck, 0, bends);
    let passenger = board(&mut rig, truck, 1, on_the_brakes);
    let roadside = park(&mut rig, 25.0, -150.0);
    let bystander = board(&mut rig, roadside, 0, on_the_brakes);
    rig.run(3.0).unwrap();
    let (mut tiers, mut first) = (Vec::new(), [None; 2]);
    for _ in 0..2400 {
        rig.tick().unwrap();
        for (player, first) in [passenger, bystander].into_iter().zip(&mut first) {
            let [truck, cargo, trailer] =
                [truck, cargo, trailer].map(|id| rig.players[player].client.view().get(id).unwrap());
            let place = place_on(cargo, truck);
            assert!(
                first.get_or_insert(place).distance(place) < 0.01,
                "{place} for {player} at {:?}",
                rig.now()
            );
            let eye = place_on(trailer, truck)
                + truck.body.rotation.inverse() * trailer.body.rotation * Vec3::new(0.0, -0.1, -2.7);
            assert!(eye.distance(Vec3::new(0.0, -0.45, 4.5)) < 0.02);
            tiers.extend((player == bystander).then_some(truck.tier));
        }
        assert_eq!(rig.players[passenger].client.view().own().unwrap().id, truck);
    }
    tiers.dedup();
    assert!(tiers.ends_with(&[Tier::Watched, Tier::Predicted, Tier::Watched]), "{tiers:?}");
    let figures = rig.finish().unwrap();
    assert!(figures.converged && figures.jump_m.p99 < 0.02, "{figures:#?}");
}

#[test]
fn a_passenger_sees_no_damage_from_a_crash_that_it_only_predicted_while_the_server_stalled() {
    let mut def = car_park();
    let wall = Shape::Box { size_m: [400.0, 4.0, 2.0] };
    def.level.pieces.push(def!(PieceDef {
        shape: wall,
        at_m: [0.0, 0.0, -75.0],
        rotation_deg: [0.0; 3],
        surface: Default::default(),
    }));
    let mut rig = rig_in(def, Link::new(150.0, 10.0, 0.0), 1);
    let car = park(&mut rig, 0.0, 0.0);
    board(&mut rig, car, 0, |_| CarControls { throttle: 0.5, ..CarControls::default() }.into());
    let passenger = board(&mut rig, car, 1, on_the_brakes);
    while body(&rig, car).position.z > -55.0 {
        rig.tick().unwrap();
    }
    // The driver takes the bend in time, but the passenger cannot hear of that.
    rig.players[0].driver =
        Box::new(|_| Input::from(CarControls { steer: 1.0, brake: 0.6, ..CarControls::default() }));
    let setting = rig.setting();
    let damage = |state| setting.kinds()[0].schema().read(state, "body_damage").sum::<f64>();
    rig.server_frozen_until = rig.now() + std::time::Duration::from_millis(1100);
    let seen = std::rc::Rc::new(std::cell::Cell::new((0.0, 0.0)));
    rig.players[passenger].driver = Box::new(Witness(seen.clone()));
    rig.run(5.0).unwrap();
    assert!(seen.get().0 > 0.01 && seen.get().1 == 0.0, "{:?}", seen.get());
    assert_eq!(damage(&rig.server.world().get(car).unwrap().state), 0.0);
}

/// Notes, in every frame, the most damage that its client has predicted and has shown.
struct Witness(std::rc::Rc<std::cell::Cell<(f64, f64)>>);

impl fullcircle_lab::Driver for Witness {
    fn look(&mut self, client: &mut dyn fullcircle_lab::Screen, _: std::time::Duration) {
        let damage =
            |state| client.setting().unwrap().kinds()[0].schema().read(state, "body_damage").sum::<f64>();
        let predicted = damage(&client.predicted_own(client.tick().unwrap()).unwrap().state);
        let (most, shown) = self.0.get();
        self.0.set((most.max(predicted), shown.max(damage(&client.view().own().unwrap().state))));
    }

    fn input(&mut self, _: u64) -> Input {
        Input::default()
    }
}

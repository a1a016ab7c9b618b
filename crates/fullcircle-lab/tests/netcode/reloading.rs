//! Changing a vehicle's definition while people drive it.

use fullcircle::sim::{KindId, ModelDef};
use fullcircle_assets::preset;
use fullcircle_lab::Link;

use crate::setup::*;

fn hatchback_with(change: impl FnOnce(&mut fullcircle::sim::car::CarDef)) -> ModelDef {
    let mut model = preset("hatchback").unwrap().model;
    let ModelDef::Car(car) = &mut model else { panic!() };
    change(car);
    model
}

#[test]
fn everyone_drives_on_with_the_new_definition_even_if_it_has_another_axle() {
    let mut rig = yard(Link::new(150.0, 10.0, 0.05));
    let cars = [(); 3].map(|()| join(&mut rig, weave));
    let (parked, cargo) = (park(&mut rig, 150.0, 0.0), stand(&mut rig, "crate", [140.0, 0.0, 0.0]));
    rig.run(8.0).unwrap();
    let before = body(&rig, cars[0]);
    let longer = hatchback_with(|car| {
        car.axles.push(car.axles[1].clone());
        car.axles[1].ahead_m = -0.8;
    });
    rig.server.redefine(KindId(0), longer.clone()).unwrap();
    assert_eq!(body(&rig, cars[0]), before);
    rig.add_player(None, flat_out).unwrap();
    for _ in 0..180 {
        rig.tick().unwrap();
        for view in rig.players[..3].iter().map(|player| player.client.view()) {
            assert!([parked, cargo].iter().chain(&cars).all(|&id| view.get(id).is_some()));
        }
    }
    for client in rig.players.iter().map(|player| &player.client) {
        let kind = &client.setting().unwrap().kinds()[0];
        assert_eq!((&kind.definition().model, client.stats().bad_packets), (&longer, 0));
        assert_eq!(kind.schema().read(&client.view().get(cars[0]).unwrap().state, "wheel_spin").count(), 6);
    }
    assert!(is_exact(&rig) && body(&rig, cars[0]).velocity.length() > 0.8 * before.velocity.length());
    let figures = rig.finish().unwrap();
    assert!(figures.converged && figures.jump_m.max < 0.1, "{figures:#?}");
}

#[test]
fn a_definition_that_cannot_work_changes_nothing_and_a_lost_seat_is_given_up() {
    let mut rig = rig(Link::new(100.0, 0.0, 0.0));
    let car = join(&mut rig, weave);
    let passenger = board(&mut rig, car, 3, flat_out);
    rig.run(4.0).unwrap();
    let hash = rig.server.world().hash();
    let error = rig.server.redefine(KindId(0), hatchback_with(|car| car.body.mass_kg = 0.0)).unwrap_err();
    assert!(error.to_string().contains("body.mass_kg") && rig.server.world().hash() == hash);
    assert!(rig.server.redefine(KindId(999), hatchback_with(|_| {})).is_err());
    rig.run(1.0).unwrap();
    assert_eq!(rig.players[0].client.stats().corrections.total(), 0);

    // Twice in one round trip, and to another model altogether.
    rig.server.redefine(KindId(0), hatchback_with(|car| car.body.seats.truncate(2))).unwrap();
    rig.tick().unwrap();
    rig.server.redefine(KindId(0), preset("apc").unwrap().model).unwrap();
    rig.run(3.0).unwrap();
    assert!(rig.players[passenger].client.seat().is_none() && is_exact(&rig));
}

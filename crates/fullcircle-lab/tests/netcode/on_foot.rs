//! Getting into seats on foot, and out again.

use fullcircle::save::Save;
use fullcircle::sim::character::{CharacterControls, CharacterSignals};
use fullcircle::sim::level::{PieceDef, Surface, SurfaceId};
use fullcircle::sim::{EntityId, Input, Shape, Vec3, World, def};
use fullcircle::{Refusal, Request, Seat, Server, ServerConfig, ServerEvent};
use fullcircle_lab::{Link, Rig};
use fullcircle_sandbox::Command;

use crate::setup::*;

fn idle(_: u64) -> Input {
    Input::default()
}

/// A player on foot beside a car.
fn beside_car(mut rig: Rig) -> (Rig, EntityId, EntityId) {
    let (car, person) = (stand(&mut rig, "hatchback", [0.0; 3]), stand(&mut rig, "person", [-3.0, 0.0, 0.0]));
    board(&mut rig, person, 0, idle);
    rig.run(3.5).unwrap();
    (rig, car, person)
}

fn ask(rig: &mut Rig, request: Request) -> Result<(), Refusal> {
    rig.players[0].client.request(request).unwrap();
    rig.run(1.0).unwrap();
    rig.players[0].answers.pop().unwrap()
}

/// Runs for a second, and says in how many ticks the first player drew an entity.
fn frames_with(rig: &mut Rig, id: EntityId) -> usize {
    (0..60).filter(|_| rig.tick().is_ok() && rig.players[0].client.view().get(id).is_some()).count()
}

#[test]
fn getting_in_and_out_is_predicted_at_once_and_exactly() {
    let (mut rig, car, person) = beside_car(yard(Link::new(200.0, 0.0, 0.0)));
    rig.server.damage(person, 25.0).unwrap();
    rig.run(1.0).unwrap();
    for _ in 0..2 {
        rig.players[0].client.request(Request::Sit(Seat::driver(car))).unwrap();
        rig.players[0].driver = Box::new(weave);
        assert_eq!(frames_with(&mut rig, person), 0);
        assert!(
            rig.server.world().get(person).is_none()
                && rig.server.seat_of_walker(person) == Some(Seat::driver(car))
        );
        rig.players[0].driver = Box::new(on_the_brakes);
        rig.run(3.0).unwrap();

        rig.players[0].client.request(Request::Leave).unwrap();
        rig.players[0].driver = Box::new(idle);
        assert!(rig.players[0].client.is_on_foot());
        assert_eq!(frames_with(&mut rig, person), 60);
        let (setting, own) = (rig.setting(), rig.players[0].client.view().own().unwrap());
        let signals = CharacterSignals::new(setting.kind(own.kind).unwrap(), &own.state).unwrap();
        assert!(own.id == person && signals.is_grounded && signals.damage == 0.25);
        assert!(own.body.position.distance(body(&rig, car).position) < 2.0);
    }
    assert_eq!(rig.players[0].answers, [Ok(()); 4]);
    let figures = rig.finish().unwrap();
    assert!(
        figures.converged && figures.corrections_per_min < 5.0 && figures.correction_m.max == 0.0,
        "{figures:#?}"
    );
}

#[test]
fn getting_out_before_the_server_has_answered_getting_in_ends_on_foot() {
    for wait in [0, 1, 6, 12, 14] {
        let (mut rig, car, person) = beside_car(yard(Link::new(200.0, 20.0, 0.1)));
        rig.players[0].client.request(Request::Sit(Seat::driver(car))).unwrap();
        (0..wait).for_each(|_| rig.tick().unwrap());
        assert_eq!(ask(&mut rig, Request::Leave), Ok(()));
        assert!(rig.finish().unwrap().converged && rig.players[0].client.own() == Some(person), "{wait}");
    }
}

#[test]
fn a_refused_walker_is_left_standing() {
    let (mut rig, car, person) = beside_car(yard(Link::new(150.0, 0.0, 0.0)));
    let other = stand(&mut rig, "person", [3.0, 0.0, 0.0]);
    assert_eq!(ask(&mut rig, Request::Leave), Err(Refusal::NotAboard));
    assert_eq!(ask(&mut rig, Request::Sit(Seat::driver(other))), Err(Refusal::NoSuchSeat));
    rig.server.board(other, Seat::driver(car)).unwrap();
    assert_eq!(ask(&mut rig, Request::Sit(Seat::driver(car))), Err(Refusal::Taken));
    rig.server.damage(car, 100.0).unwrap();
    assert_eq!(ask(&mut rig, Request::Sit(Seat { entity: car, index: 1 })), Err(Refusal::Destroyed));
    assert!(rig.players[0].client.view().own().is_some_and(|own| own.id == person) && is_exact(&rig));
}

#[test]
fn nobody_gets_out_through_a_wall() {
    let mut def = car_park();
    def.definitions.push(Command::person());
    let walls = [([0.2, 4.0, 6.0], [1.1, 0.0]), ([2.4, 4.0, 0.2], [0.0, 2.4])].into_iter();
    def.level.pieces.extend(walls.flat_map(|(size_m, [x, z])| {
        [1.0, -1.0].map(|side| {
            def!(PieceDef {
                shape: Shape::Box { size_m },
                at_m: [x * side, 2.0, z * side],
                rotation_deg: [0.0; 3],
                surface: SurfaceId(0),
            })
        })
    }));
    let (mut rig, car, person) = beside_car(rig_in(def, Link::new(100.0, 0.0, 0.0), 1));
    rig.server.board(person, Seat::driver(car)).unwrap();
    rig.run(1.0).unwrap();
    if ask(&mut rig, Request::Leave).is_ok() {
        assert!(body(&rig, person).position.x.abs() < 1.0 && body(&rig, person).position.z.abs() < 2.3);
    }
    assert!(rig.finish().unwrap().converged);
}

#[test]
fn a_walker_is_put_out_when_its_vehicle_or_its_player_goes() {
    let (mut rig, car, person) = beside_car(yard(Link::new(100.0, 0.0, 0.0)));
    assert_eq!(ask(&mut rig, Request::Sit(Seat::driver(car))), Ok(()));
    assert_eq!(ask(&mut rig, Request::Sit(Seat { entity: car, index: 1 })), Ok(()));
    assert_eq!(rig.server.seat_of_walker(person), Some(Seat { entity: car, index: 1 }));
    rig.server.remove(car).unwrap();
    rig.run(1.0).unwrap();
    assert!(
        rig.players[0].client.own() == Some(person) && body(&rig, person).position.x > 0.5 && is_exact(&rig)
    );

    let car = stand(&mut rig, "hatchback", [4.0, 0.0, 0.0]);
    rig.server.board(person, Seat::driver(car)).unwrap();
    rig.players[0].client.disconnect("done");
    rig.run(1.0).unwrap();
    assert!(matches!(rig.events.back(), Some(ServerEvent::Left { entity, .. }) if *entity == Some(person)));
    assert!(rig.server.world().get(person).is_some() && rig.server.occupant(Seat::driver(car)).is_none());
}

#[test]
fn a_player_who_is_run_over_is_knocked_down_on_both_screens() {
    let mut rig = yard(Link::new(150.0, 10.0, 0.03));
    let (car, person) =
        (stand(&mut rig, "hatchback", [0.0; 3]), stand(&mut rig, "person", [0.0, 0.0, -60.0]));
    board(&mut rig, car, 0, flat_out);
    board(&mut rig, person, 0, |_| CharacterControls::towards(Vec3::Z).into());
    let (setting, mut seen_down) = (rig.setting(), [false; 2]);
    for _ in 0..500 {
        rig.tick().unwrap();
        for (player, seen) in rig.players.iter().zip(&mut seen_down) {
            let drawn = player.client.view().get(person);
            let signals =
                drawn.and_then(|drawn| CharacterSignals::new(setting.kind(drawn.kind)?, &drawn.state));
            *seen |= signals.is_some_and(|signals| signals.is_down && signals.damage > 0.0);
        }
    }
    assert!(seen_down == [true; 2] && rig.finish().unwrap().converged);
}

fn load(server: &Server, id: EntityId) -> f32 {
    let (entity, setting) = (server.world().get(id).unwrap(), server.world().setting());
    let kind = setting.kind(entity.kind).unwrap();
    kind.laden_mass(&entity.state) - kind.mass()
}

/// Makes a request, and checks each tick as it was first predicted, before the server could have said anything of it.
fn ask_exactly(rig: &mut Rig, request: Request) {
    rig.players[0].client.request(request).unwrap();
    assert_foreseen(rig, 60, |_| {});
    assert_eq!(rig.players[0].answers.pop(), Some(Ok(())));
}

fn assert_foreseen(rig: &mut Rig, ticks: u32, mut watch: impl FnMut(&Rig)) {
    let (mut foreseen, mut checked) = (std::collections::BTreeMap::new(), 0);
    for _ in 0..ticks {
        rig.tick().unwrap();
        watch(rig);
        let (world, client) = (rig.server.world(), &rig.players[0].client);
        for tick in
            (world.tick() + 1..world.tick() + 40).filter(|&tick| client.predicted(tick).next().is_some())
        {
            foreseen.entry(tick).or_insert_with(|| client.predicted(tick).cloned().collect::<Vec<_>>());
        }
        for entity in foreseen.remove(&world.tick()).iter().flatten() {
            assert_eq!(world.get(entity.id), Some(entity), "tick {}", world.tick());
            checked += 1;
        }
    }
    assert!(checked >= ticks - 1);
}

#[test]
fn a_walker_weighs_on_whatever_it_sits_in_and_that_is_predicted() {
    let (mut rig, car, person) = beside_car(yard(Link::new(150.0, 0.0, 0.0)));
    let (other, empty) = (stand(&mut rig, "person", [9.0, 0.0, 0.0]), body(&rig, car).position.y);
    let beside = stand(&mut rig, "hatchback", [2.1, 0.0, 0.0]);
    rig.server.board(other, Seat { entity: car, index: 1 }).unwrap();
    rig.run(1.0).unwrap();
    ask_exactly(&mut rig, Request::Sit(Seat::driver(car)));
    assert!(load(&rig.server, car) == 160.0 && body(&rig, car).position.y < empty - 0.005);

    let save = Save::read(rig.server.save().into_bytes().as_slice()).unwrap();
    let world = World::new(rig.setting());
    let opened = Server::from_save(world, save, ServerConfig::default(), std::time::Duration::ZERO).unwrap();
    let seated = [person, other].into_iter().filter(|&id| opened.seat_of_walker(id).is_some()).count();
    assert!(seated > 0 && load(&opened, car) == 80.0 * seated as f32);

    ask_exactly(&mut rig, Request::Sit(Seat::driver(beside)));
    assert_eq!([car, beside].map(|id| load(&rig.server, id)), [80.0; 2]);
    ask_exactly(&mut rig, Request::Leave);
    rig.server.remove(other).unwrap();
    assert_foreseen(&mut rig, 60, |_| {});
    assert_eq!([car, beside].map(|id| load(&rig.server, id)), [0.0; 2]);
}

#[test]
fn a_mass_that_has_been_announced_outlasts_a_save_and_adds_to_one_that_is_asked_for() {
    let (mut rig, car, _) = beside_car(yard(Link::new(150.0, 0.0, 0.0)));
    let other = stand(&mut rig, "person", [90.0, 0.0, 0.0]);
    rig.run(1.0).unwrap();
    rig.server.board(other, Seat { entity: car, index: 1 }).unwrap();
    let save = Save::read(rig.server.save().into_bytes().as_slice()).unwrap();
    let world = World::new(rig.setting());
    let mut opened =
        Server::from_save(world, save, ServerConfig::default(), std::time::Duration::ZERO).unwrap();
    assert_eq!([load(&rig.server, car), load(&opened, car)], [0.0; 2]);
    (0..60).for_each(|_| assert!(opened.tick(opened.next_tick_at())));
    rig.players[0].client.request(Request::Sit(Seat::driver(car))).unwrap();
    let mut loads = Vec::new();
    for _ in 0..60 {
        rig.tick().unwrap();
        loads.push(load(&rig.server, car));
    }
    loads.dedup();
    assert_eq!((loads, load(&opened, car)), (vec![0.0, 80.0, 160.0], 80.0));
}

#[test]
fn crouching_climbing_and_a_fatal_fall_are_predicted_exactly_and_shown_to_a_watcher() {
    let mut def = car_park();
    def.definitions.push(Command::person());
    let rungs = SurfaceId(def.level.surfaces.len() as u8);
    def.level.surfaces.push(def!(Surface { name: "rungs".into(), ladder: true }));
    // A low roof, a wall to mantle over, and a ladder up a tower from whose far side it falls.
    let course = [
        ([1.0, 0.2], [1.5, 1.4]),
        ([1.0, 1.2], [4.5, 0.6]),
        ([0.1, 14.0], [6.95, 7.0]),
        ([2.0, 14.0], [8.0, 7.0]),
    ];
    def.level.pieces.extend(course.map(|([length, height], [x, y])| {
        let surface = if length < 0.5 { rungs } else { SurfaceId(0) };
        def!(PieceDef { shape: Shape::Box { size_m: [length, height, 4.0] }, at_m: [x, y, 0.0], surface })
    }));
    let mut rig = rig_in(def, Link::new(150.0, 10.0, 0.03), 1);
    let (person, onlooker) =
        (stand(&mut rig, "person", [0.0; 3]), stand(&mut rig, "person", [0.0, 0.0, 60.0]));
    board(&mut rig, person, 0, idle);
    board(&mut rig, onlooker, 0, idle);
    rig.run(3.5).unwrap();
    let (start, setting, mut seen) = (rig.server.world().tick(), rig.setting(), [false; 4]);
    rig.players[0].driver = Box::new(move |tick| {
        CharacterControls { crouch: tick < start + 110, climb: true, ..CharacterControls::towards(Vec3::X) }
            .into()
    });
    assert_foreseen(&mut rig, 1400, |rig| {
        let drawn = rig.players[1].client.view().get(person).unwrap();
        let it = CharacterSignals::new(setting.kind(drawn.kind).unwrap(), &drawn.state).unwrap();
        let now = [it.is_crouching, it.is_mantling, it.is_on_ladder, it.is_fallen];
        seen = std::array::from_fn(|index| seen[index] || now[index]);
    });
    assert!(seen == [true; 4] && body(&rig, person).up().y.abs() < 0.01, "{seen:?} {:?}", body(&rig, person));
    rig.server.repair(person).unwrap();
    rig.run(1.0).unwrap();
    assert!(body(&rig, person).up().y > 0.999 && is_exact(&rig));
}

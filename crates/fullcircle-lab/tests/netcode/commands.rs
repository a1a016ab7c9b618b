//! What players ask of the stock rules.

use fullcircle::ServerEvent;
use fullcircle::sim::level::Spawn;
use fullcircle::sim::{EntityId, Input};
use fullcircle_lab::{Link, Rig};
use fullcircle_sandbox::{Command, Sandbox};

use crate::setup::*;

struct Game(Rig, Sandbox);

impl Game {
    fn new() -> Self {
        let mut def = car_park();
        def.level.spawns =
            (0..4).map(|row| Spawn { at_m: [30.0 * f64::from(row), 0.0, 0.0], heading_deg: 0.0 }).collect();
        def.definitions.push(Command::person());
        let mut game = Self(rig_in(def, Link::new(100.0, 0.0, 0.0), 1), Sandbox::default());
        game.0.add_player(None, |_| Input::default()).unwrap();
        game.0.run(1.0).unwrap();
        game.0.events.clear();
        let joined = ServerEvent::joined(game.0.players[0].id.unwrap(), "a", None);
        game.1.on_event(&mut game.0.server, joined).unwrap();
        game.run();
        game
    }

    fn run(&mut self) {
        (0..60).for_each(|_| self.tick());
    }

    fn tick(&mut self) {
        self.0.tick().unwrap();
        while let Some(event) = self.0.events.pop_front() {
            self.1.on_event(&mut self.0.server, event).unwrap();
        }
        self.1.on_tick(&mut self.0.server).unwrap();
    }

    /// Returns the server's complaint.
    fn ask(&mut self, command: Command) -> Option<String> {
        self.0.players[0].client.send(&command.to_bytes()).unwrap();
        self.run();
        self.0.players[0].messages.pop().map(|bytes| String::from_utf8(bytes).unwrap())
    }

    fn own(&self) -> EntityId {
        self.0.players[0].client.own().unwrap()
    }

    fn kinds(&self) -> Vec<&str> {
        let world = self.0.server.world();
        let mut names: Vec<_> =
            world.entities().map(|entity| world.setting().kind(entity.kind).unwrap().name()).collect();
        names.sort();
        names
    }
}

#[test]
fn asking_again_and_again_leaves_one_vehicle_and_one_trailer() {
    let mut game = Game::new();
    for _ in 0..3 {
        assert_eq!(game.ask(Command::Person), None);
        assert_eq!(game.ask(Command::Vehicle("offroader".into())), None);
        assert_eq!(game.ask(Command::Trailer), None);
        assert_eq!(game.ask(Command::Trailer).unwrap(), "the hitch is in use");
        let vehicles: Vec<_> = game.kinds().into_iter().filter(|name| *name != "person").collect();
        assert_eq!(vehicles, ["offroader", "trailer"]);
    }
    assert!(game.0.server.walker_of(game.0.players[0].id.unwrap()).is_some());
}

#[test]
fn a_fifth_wheel_gets_the_trailer_that_fits_it() {
    let mut game = Game::new();
    assert_eq!(game.ask(Command::Vehicle("semi".into())), None);
    assert_eq!(game.ask(Command::Trailer), None);
    game.run();
    assert_eq!(game.kinds(), ["semi", "semi_trailer"]);
    let world = game.0.server.world();
    let tractor = world.get(game.own()).unwrap();
    let joint = world.setting().kind(tractor.kind).unwrap().joints(&tractor.state).next();
    assert_eq!(joint.map(|joint| joint.length), Some(0.0));
    assert!(is_exact(&game.0));
}

#[test]
fn a_vehicle_that_the_server_lacks_is_refused_in_words_and_nothing_changes() {
    let mut game = Game::new();
    let own = game.own();
    for name in ["submarine", "trailer", "person"] {
        assert!(game.ask(Command::Vehicle(name.into())).unwrap().contains("choose one of: hatchback"));
    }
    assert_eq!((game.own(), game.kinds()), (own, vec!["hatchback"]));
}

#[test]
fn a_reset_mends_the_vehicle_and_puts_it_on_a_start() {
    let mut game = Game::new();
    let own = game.own();
    let place = body(&game.0, own);
    game.0.server.teleport(own, place.position.with_x(95.0).with_z(200.0), place.rotation).unwrap();
    game.0.server.damage(own, 40.0).unwrap();
    assert_eq!(game.ask(Command::Reset), None);
    let (world, reset) = (game.0.server.world(), body(&game.0, own));
    assert!(reset.position.distance(place.position.with_x(90.0)) < 0.1, "{reset:?}");
    assert_eq!(world.setting().kinds()[0].damage(&world.get(own).unwrap().state), Some(0.0));
}

#[test]
fn a_player_who_asks_for_a_person_as_they_join_is_not_corrected() {
    for rtt in [50.0, 300.0] {
        let mut def = car_park();
        def.level.spawns = vec![Spawn { at_m: [0.0; 3], heading_deg: 0.0 }];
        def.definitions.push(Command::person());
        let mut game = Game(rig_in(def, Link::new(rtt, 0.0, 0.0), 1), Sandbox::default());
        game.0.add_player(None, |_| Input::default()).unwrap();
        while game.0.players[0].client.view().own().is_none() {
            assert!(game.0.server.world().tick() < 600);
            game.tick();
        }
        assert_eq!(game.ask(Command::Person), None);
        (0..4).for_each(|_| game.run());
        let world = game.0.server.world();
        let car = world.get(game.own()).unwrap();
        assert_eq!(world.setting().kind(car.kind).unwrap().occupants_mass(&car.state), 80.0);
        let corrections = game.0.players[0].client.stats().corrections;
        assert!(corrections.total() == 0 && car.state.is_asleep(), "{rtt} ms: {corrections:?}");
    }
}

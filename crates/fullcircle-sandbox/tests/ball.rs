//! The ball game: its arena, its rules and its bots.

use std::collections::BTreeMap;
use std::time::Duration;

use fullcircle::save::Save;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Body, DVec3, EntityId, Quat, Setting, SettingDef, Vec3, World, def};
use fullcircle::{Client, ClientConfig, ClientId, Packet, SeatKey, Server, ServerConfig};
use fullcircle_sandbox::FRAME_TIME;
use fullcircle_sandbox::ball::{self, Ball, BallError, Phase, Scoreboard, Settings, Team};

fn chosen_seed() -> u64 {
    std::env::var("FULLCIRCLE_SEED").map_or(1, |seed| seed.parse().unwrap())
}

fn world_of(def: SettingDef) -> World {
    World::new(Setting::new(def).unwrap())
}

fn arena() -> World {
    let mut world = world_of(SettingDef::new(ball::arena(), ball::kinds()));
    world.place_props().unwrap();
    world
}

fn config() -> ServerConfig {
    let mut config = ServerConfig::default();
    config.reconnect_grace = Duration::from_secs(10);
    config
}

fn brisk(team_size: u8, match_s: f64) -> Settings {
    def!(Settings { team_size, match_s, countdown_s: 1.0, pause_s: 1.0, results_s: 1.0 })
}

/// A server under the rules, whose people sit still.
struct Stadium {
    server: Server,
    rules: Ball,
    clients: BTreeMap<u64, Client>,
    now: Duration,
}

impl Stadium {
    fn new(world: World, settings: Settings) -> Self {
        let mut server = Server::new(world, config(), Duration::ZERO).unwrap();
        let rules = Ball::start(&mut server, settings).unwrap();
        Self { server, rules, clients: BTreeMap::new(), now: Duration::ZERO }
    }

    fn frame(&mut self) {
        self.now += FRAME_TIME;
        for (&id, client) in &mut self.clients {
            client.update(self.now, CarControls { brake: 1.0, ..Default::default() }.into());
            self.server.exchange(ClientId(id), client, self.now);
        }
        while self.server.tick(self.now) {
            while let Some(event) = self.server.poll_event() {
                self.rules.on_event(&mut self.server, event).unwrap();
            }
            self.rules.on_tick(&mut self.server).unwrap();
        }
    }

    fn run(&mut self, seconds: f64) -> Scoreboard {
        (0..(seconds * 60.0) as u64).for_each(|_| self.frame());
        self.board()
    }

    fn board(&self) -> Scoreboard {
        Scoreboard::read(self.server.properties()).unwrap()
    }

    fn body(&self, id: EntityId) -> Body {
        self.server.world().get(id).unwrap().state.body()
    }

    fn join(&mut self, id: u64, key: u8) -> Option<EntityId> {
        let mut config = ClientConfig::default();
        (config.seat_key, config.name) = (Some(SeatKey([key; 16])), format!("person {key}"));
        self.clients.insert(id, Client::new(config, self.now));
        self.run(0.5);
        self.clients[&id].own()
    }

    fn throw(&mut self, id: EntityId, at: [f64; 3], velocity: [f32; 3]) {
        let body = Body { velocity: velocity.into(), ..Body::at(at.into(), Quat::IDENTITY) };
        self.server.set_body(id, body).unwrap();
    }
}

#[test]
fn the_ball_neither_leaves_the_arena_nor_rests_against_a_wall() {
    let (mut world, mut random) = (arena(), fastrand::Rng::with_seed(chosen_seed()));
    let kind = world.setting().kind_named(ball::BALL).unwrap();
    let id = world.spawn(kind, Body::at(DVec3::Y, Quat::IDENTITY)).unwrap();
    let play = |world: &mut World, at: DVec3, velocity: Vec3, ticks: u32| {
        world.set_body(id, Body { velocity, ..Body::at(at, Quat::IDENTITY) }).unwrap();
        for _ in 0..ticks {
            world.step(&[]);
            let now = world.get(id).unwrap().state.position();
            assert!(
                now.abs().cmplt(DVec3::new(25.5, 15.5, 46.5)).all() && now.y > 0.5,
                "{now} by {velocity}"
            );
        }
        world.get(id).unwrap().state.position()
    };
    for _ in 0..100 {
        let way = Vec3::new(random.f32() - 0.5, 0.4 * random.f32(), random.f32() - 0.5).normalize();
        play(&mut world, DVec3::Y * 2.0, way * 90.0, 90);
    }
    for at in
        [[24.9, 2.0, 0.0], [-24.9, 2.0, 31.4], [21.2, 2.0, -35.2], [17.5, 2.0, 38.9], [-14.5, 2.0, -38.9]]
    {
        let end = play(&mut world, at.into(), Vec3::ZERO, 240).abs();
        assert!(end.x < 23.5 && end.z < 37.5 && end.x + end.z < 54.5, "from {at:?} to {end}");
    }
}

#[test]
fn a_match_has_kick_offs_goals_a_clock_overtime_and_a_result() {
    let mut stadium = Stadium::new(arena(), brisk(1, 4.0));
    let [blue, orange] = [1, 2].map(|id| stadium.join(id, id as u8).unwrap());
    let ball = stadium.run(0.2).ball;
    // Most of the ball is not enough.
    stadium.throw(ball, [0.0, 1.0, -40.9], [0.0; 3]);
    assert_eq!((stadium.run(0.3).score, stadium.board().phase), ([0, 0], Phase::Play));
    // Off blue's roof.
    stadium.throw(blue, [0.0, 0.45, -38.0], [0.0; 3]);
    stadium.throw(ball, [0.0, 2.6, -38.0], [0.0, -6.0, -9.0]);
    let board = stadium.run(0.7);
    let goal = board.last_goal.as_ref().unwrap();
    assert_eq!((board.score, board.phase, board.player(blue).unwrap().goals), ([1, 0], Phase::Goal, 1));
    assert_eq!((goal.team, goal.scorer.as_str(), goal.is_own_goal), (Team::Blue, "person 1", false));

    let countdown = stadium.run(1.0);
    assert_eq!((countdown.phase, countdown.clock_s), (Phase::KickOff, board.clock_s));
    assert!(
        stadium.server.world().conditions().is_held && stadium.body(ball).position.distance(DVec3::Y) < 0.05
    );
    let client = &stadium.clients[&1];
    assert_eq!(countdown.countdown_s(client), client.coming().next().map(|(seconds, _)| seconds));
    assert_eq!(stadium.run(1.0).phase, Phase::Play);
    stadium.throw(blue, [0.0, 0.45, 38.0], [0.0; 3]);
    stadium.throw(ball, [0.0, 2.6, 38.0], [0.0, -6.0, 9.0]);
    let board = stadium.run(0.7);
    assert!(board.score == [1, 1] && board.last_goal.as_ref().unwrap().is_own_goal, "{board:#?}");
    assert_eq!([blue, orange].map(|car| board.player(car).unwrap().goals), [1, 0]);

    let board = stadium.run(7.0);
    assert!(board.is_overtime && board.phase == Phase::Play && board.winner().is_none(), "{board:#?}");
    stadium.throw(ball, [0.0, 1.0, 41.2], [0.0; 3]);
    let board = stadium.run(0.3);
    assert_eq!(board.winner(), Some(Team::Orange));
    assert_eq!(Scoreboard::read(stadium.clients[&2].properties()), Some(board));
    let next = stadium.run(1.0);
    assert_eq!((next.phase, next.score, next.clock_s, next.is_overtime), (Phase::KickOff, [0, 0], 4, false));
}

#[test]
fn people_take_bots_cars_and_keep_them_through_a_drop_and_a_restart() {
    let mut stadium = Stadium::new(arena(), brisk(1, 60.0));
    let cars = [1, 2, 3].map(|id| stadium.join(id, id as u8));
    let [first, second] = [0, 1].map(|index| cars[index].unwrap());
    let board = stadium.board();
    assert!(cars[2].is_none() && stadium.clients[&3].view().get(board.ball).is_some());
    assert_eq!([first, second].map(|car| board.player(car).unwrap().team), Team::BOTH);
    stadium.throw(board.ball, [0.0, 1.0, 41.2], [0.0; 3]);

    stadium.clients.remove(&1);
    stadium.server.handle(ClientId(1), Packet::Close("the connection was lost".into()), stadium.now);
    assert!(stadium.run(3.0).player(first).unwrap().is_bot && stadium.body(first).velocity.length() > 3.0);
    assert_eq!((stadium.join(4, 1), stadium.clients[&3].own()), (Some(first), None));

    let (before, mut rules) = (stadium.board(), Vec::new());
    ciborium::into_writer(&stadium.rules, &mut rules).unwrap();
    let save = Save::read(stadium.server.save().into_bytes().as_slice()).unwrap();
    stadium.server = Server::from_save(arena(), save, config(), stadium.now).unwrap();
    (stadium.rules, stadium.clients) = (ciborium::from_reader(&rules[..]).unwrap(), BTreeMap::new());
    assert_eq!(
        [(5, 3), (6, 2), (7, 1)].map(|(id, key)| stadium.join(id, key)),
        [None, Some(second), Some(first)]
    );
    let after = stadium.board();
    assert!(after.score == [0, 1] && after.players == before.players && after.clock_s < before.clock_s);

    stadium.server.disconnect(ClientId(6), "time to go");
    assert_eq!(stadium.run(0.5).player(second).unwrap().name, "person 3");
    assert_eq!(stadium.clients[&5].own(), Some(second));
}

#[test]
fn what_cannot_be_played_is_refused_and_changes_nothing() {
    let refusal = |def: SettingDef, settings: Settings| {
        let mut server = Server::new(world_of(def), config(), Duration::ZERO).unwrap();
        let error = Ball::start(&mut server, settings).err().unwrap();
        assert!(server.world().entities().len() == 0 && server.properties().is_empty());
        error
    };
    let fit = || SettingDef::new(ball::arena(), ball::kinds());
    assert!(refusal(fit(), brisk(4, 60.0)).to_string().contains("team_size is 4, and must be from 1 to 3"));
    assert!(refusal(fit(), brisk(3, f64::NAN)).to_string().contains("match_s"));
    let mut def = fit();
    def.level.zones.remove(0);
    assert_eq!(refusal(def, brisk(3, 60.0)), BallError::NoGoal(Team::Blue));
    let mut def = fit();
    def.level.zones.iter_mut().for_each(|goal| goal.at_m[1] = 0.0);
    assert_eq!(refusal(def, brisk(3, 60.0)), BallError::NoGround);
    let mut def = fit();
    def.definitions.remove(1);
    assert_eq!(refusal(def, brisk(3, 60.0)), BallError::NoKind(ball::BALL));
}

#[test]
fn a_bot_gets_behind_the_ball_and_scores_at_the_right_end() {
    // The last begins with its nose against the wall.
    let cases = [([0.0, -20.0], [0.0, -32.0]), ([12.0, -15.0], [-10.0, 0.0]), ([-8.0, 20.0], [-14.0, -38.0])];
    for (ball, car) in cases {
        let mut stadium = Stadium::new(arena(), brisk(1, 60.0));
        stadium.join(1, 1);
        let board = stadium.run(0.6);
        // The person is blue, and is parked out of the way. The bot attacks towards +Z.
        stadium.throw(board.players[0].car, [-20.0, 0.45, -5.0], [0.0; 3]);
        stadium.throw(board.players[1].car, [car[0], 1.2, car[1]], [0.0; 3]);
        stadium.throw(board.ball, [ball[0], 1.0, ball[1]], [0.0; 3]);
        let score = (0..30).map(|_| stadium.run(1.0).score).find(|&score| score != [0, 0]);
        assert_eq!(score, Some([0, 1]), "ball at {ball:?}");
    }
}

#[test]
fn six_bots_play_a_lively_match() {
    let mut def = SettingDef::new(ball::arena(), ball::kinds());
    def.seed = chosen_seed();
    let mut world = world_of(def);
    world.place_props().unwrap();
    let mut stadium = Stadium::new(world, brisk(3, 3600.0));
    let (mut counts, mut phase) = (BTreeMap::<&str, u32>::new(), Phase::KickOff);
    let mut count = |name, happened: bool| *counts.entry(name).or_default() += u32::from(happened);
    for _ in 0..180 * 60 {
        stadium.frame();
        let (board, world) = (stadium.board(), stadium.server.world());
        world.events().iter().for_each(|event| count(event.name, true));
        let goal = board.last_goal.as_ref().filter(|_| (phase, board.phase) == (Phase::Play, Phase::Goal));
        goal.inspect(|goal| count(if goal.is_own_goal { "own goals" } else { "goals" }, true));
        count("dead balls", (phase, board.phase) == (Phase::Play, Phase::KickOff));
        phase = board.phase;
        count("ticks", true);
        for (team, end) in [(Team::Blue, 1.0), (Team::Orange, -1.0)] {
            let mut cars = board.players.iter().filter(|player| player.team == team);
            count("one back", cars.any(|player| stadium.body(player.car).position.z * end > 15.0));
        }
        for player in &board.players {
            let car = world.get(player.car).unwrap();
            count("boosting", world.setting().kinds()[0].value(&car.state, "boost.burning") == Some(1.0));
        }
    }
    println!("{counts:?}");
    let of = |name| counts.get(name).copied().unwrap_or(0);
    assert!(of("goals") >= 3 && of("own goals") < of("goals") && of("dead balls") == 0, "{counts:?}");
    assert!(of("jumped") > 0 && of("taken") > 5 && of("boosting") > 600, "{counts:?}");
    assert!(f64::from(of("one back")) > 0.8 * 2.0 * f64::from(of("ticks")), "{counts:?}");
}

#[test]
fn the_next_match_has_all_the_levels_pickups() {
    let mut stadium = Stadium::new(arena(), brisk(1, 1.0));
    let refills = |stadium: &Stadium| {
        stadium.server.world().entities().filter_map(|it| stadium.server.prop_index(it.id)).count()
    };
    stadium.server.remove(EntityId(1)).unwrap();
    let ball = stadium.run(1.2).ball;
    stadium.throw(ball, [0.0, 2.0, -38.0], [0.0, 0.0, -20.0]);
    assert!((0..50).any(|_| stadium.run(0.1).phase == Phase::Results));
    assert_eq!(refills(&stadium), 5);
    assert_eq!((stadium.run(1.2).phase, refills(&stadium)), (Phase::KickOff, 6));
}

#[test]
fn a_spectator_has_the_countdown() {
    let mut stadium = Stadium::new(arena(), def!(Settings { countdown_s: 5.0, ..brisk(1, 60.0) }));
    let cars = [1, 2, 3].map(|id| stadium.join(id, id as u8));
    assert!(cars[1].is_some() && cars[2].is_none());
    let [player, spectator] = [1, 3].map(|id| stadium.board().countdown_s(&stadium.clients[&id]).unwrap());
    assert!(player > 3.0 && (player - spectator).abs() < 0.2, "{player} {spectator}");
}

//! A race, a ball game, a recording, and a character's postures.

use std::f64::consts::TAU;
use std::time::Duration;

use bevy::prelude::*;
use fullcircle::sim::character::CharacterSignals;
use fullcircle::sim::parts::BoostState;
use fullcircle::sim::{self, Body, DVec3, EntityId, Setting, SettingDef};
use fullcircle::{Scheduled, Server, ServerConfig};
use fullcircle_bevy::{Chase, Drawn, GamePlayback, GhostRun, Networked, Own, Signals, Zone};
use fullcircle_host::{Host, HostConfig};
use fullcircle_sandbox::ball::{self, Ball, Scoreboard, Team};
use fullcircle_sandbox::race::{Phase, Standings};

use crate::joining::{says, wait_for};
use crate::stage::{FRAME, Stage, folder, play};

/// Few frames, with several ticks in each.
fn hurry(stage: &Stage) {
    stage.set_frame_time(6 * FRAME);
}

fn is_held(stage: &Stage) -> bool {
    stage.client(|client| client.conditions().is_none_or(|conditions| conditions.is_held))
}

/// How many of the start lights are red, and how many green.
fn lights(stage: &Stage) -> [usize; 2] {
    stage.with(|world| {
        let mut nodes = world.query::<(&BackgroundColor, &Node, &InheritedVisibility)>();
        let lamps = nodes.iter(world).filter(|(_, node, shown)| node.width == px(46) && shown.get());
        let colours: Vec<_> = lamps.map(|(colour, ..)| colour.0.to_srgba()).collect();
        [colours.iter().filter(|it| it.red > 0.9).count(), colours.iter().filter(|it| it.green > 0.9).count()]
    })
}

fn charge(stage: &Stage) -> f32 {
    stage.read::<Signals<BoostState>, With<Own>>().unwrap().charge
}

fn put(stage: &Stage, id: EntityId, body: Body) {
    stage.server(move |server| server.set_body(id, body).unwrap());
}

pub fn race() {
    play(&["--mode", "race"], |stage| {
        hurry(stage);
        stage.until(100, says("Get ready"));
        stage.press("w");
        stage.until(100, |stage| lights(stage) == [3, 0]);
        assert!(says("Pos 8/8\n")(stage) && says("Lap 1/3\n")(stage), "{}", stage.words());
        stage.until(20, |stage| !is_held(stage));
        assert!(lights(stage) == [0, 3] && stage.body().velocity.length() < 1.0);
        stage.frames(12);
        stage.press("shift");
        stage.frames(5);
        stage.set_frame_time(FRAME);
        stage.frames(8);
        assert!((0.5..0.9).contains(&charge(stage)) && says("boost ")(stage) && lights(stage) == [0, 0]);
        assert!(stage.read::<Zone, With<Children>>().is_some());
        stage.screenshot("race");
        stage.release("shift");
        stage.release("w");

        assert!(stage.body().velocity.length() > 5.0);
        stage.tap("r");
        hurry(stage);
        stage.until(40, |stage| {
            stage.read::<Drawn, With<Own>>().is_some_and(|own| own.body.velocity.length() < 1.0)
        });
    });
}

/// The car is carried round a ring, since only its progress counts.
pub fn best_lap() {
    const RADIUS: f64 = 50.0;
    let ring = folder().join("ring.csv");
    let points = (0..60).map(|step| (TAU * f64::from(step) / 60.0).sin_cos());
    let rows: String = points.map(|(y, x)| format!("{},{},6,6\n", RADIUS * x, RADIUS * y)).collect();
    std::fs::write(&ring, rows).unwrap();
    play(&["--mode", "race", "--bots", "0", "--laps", "2", "--level", ring.to_str().unwrap()], |stage| {
        hurry(stage);
        stage.until(200, |stage| lights(stage) == [0, 3]);
        let car = stage.own();
        let carry = |stage: &Stage, radians: f32| {
            let (turn, mut body) = (
                sim::Quat::from_rotation_y(radians),
                stage.server(move |it| it.world().get(car).unwrap().state.body()),
            );
            let outwards = (turn * body.position.as_vec3()).as_dvec3().with_y(0.0).normalize();
            body.position = outwards * RADIUS + DVec3::Y * body.position.y;
            body.rotation = sim::Quat::from_rotation_y((-outwards.z).atan2(outwards.x) as f32);
            put(stage, car, Body::at(body.position, body.rotation));
        };
        stage.set_frame_time(2 * FRAME);
        stage.until(100, |stage| (carry(stage, 0.1), says("Lap 2/2")(stage)).1);
        // The first lap began on the grid, behind the line, so at the same pace the ghost trails the car.
        stage.until(40, |stage| (carry(stage, 0.1), stage.body().position.x < 0.0).1);
        let ghost = stage.read::<Drawn, (With<GhostRun>, With<Children>)>().unwrap().body.position;
        assert!((ghost.length() - RADIUS).abs() < 3.0 && ghost.z < 0.0 && stage.shows("best lap"), "{ghost}");
        stage.until(100, |stage| (carry(stage, 0.1), says("player wins")(stage)).1);
        assert!(
            says("Results")(stage) && !says("-:--")(stage) && !stage.shows("best lap"),
            "{}",
            stage.words()
        );
    });
}

/// The player comes too late to another server's race.
pub fn spectator() {
    let mut config = HostConfig::default();
    (config.listen, config.identity) = (Some("127.0.0.1:0".into()), Some(folder().join("identity.pem")));
    let settings = r#"{"places": 2, "min_players": 0, "late_start": false, "wait_s": 0, "countdown_s": 1}"#;
    (config.mode, config.settings) = (Some("race".into()), serde_json::from_str(settings).unwrap());
    let mut host = Host::open(config, &fullcircle_sandbox::game()).unwrap();
    let mut turn = move || {
        std::thread::sleep(Duration::from_millis(4));
        host.turn();
        (Standings::read(host.server().properties()).map(|race| race.phase), host.join_address().to_string())
    };
    let (_, address) =
        std::iter::repeat_with(&mut turn).find(|(phase, _)| *phase == Some(Phase::Racing)).unwrap();
    std::thread::spawn(move || {
        loop {
            turn();
        }
    });
    play(&[&address], |stage| {
        let followed = |stage: &Stage| stage.read::<Chase, ()>().unwrap().followed();
        wait_for(stage, |stage| {
            says("Standings")(stage) && says("Lap 1/3")(stage) && !says("Connecting")(stage)
        });
        wait_for(stage, |stage| lights(stage) == [0, 0] && !says("0:00.00")(stage));
        let first = followed(stage);
        assert!(first.is_some() && stage.read::<Own, ()>().is_none());
        wait_for(stage, |stage| (stage.tap("v"), followed(stage) != first).1);
    });
}

fn board(stage: &Stage) -> Scoreboard {
    stage.client(|client| Scoreboard::read(client.properties()).unwrap())
}

pub fn ball() {
    play(&["--mode", "ball"], |stage| {
        hurry(stage);
        stage.until(100, |stage| says("Kick-off")(stage) && stage.kind() == ball::CAR);
        assert!(
            says("Blue 0\n")(stage) && says("5:00\n")(stage) && stage.shows("pitch"),
            "{}",
            stage.words()
        );
        stage.until(40, |stage| !is_held(stage));
        stage.tap("b");
        stage.press("w");
        stage.frames(6);
        stage.press("shift");
        stage.frames(4);
        stage.set_frame_time(FRAME);
        stage.frames(8);
        assert!(charge(stage) < 0.95 && !says("Kick-off")(stage));
        stage.screenshot("ball");
        stage.release("shift");
        stage.release("w");

        // The ball is dropped into the goal behind the car, and the camera turns to it.
        let (id, team) = (board(stage).ball, board(stage).player(stage.own()).unwrap().team);
        let goal = DVec3::new(0.0, 2.0, if team == Team::Blue { 44.0 } else { -44.0 });
        put(stage, id, Body::at(goal, sim::Quat::IDENTITY));
        hurry(stage);
        stage.frames(8);
        let camera = stage.read::<Transform, With<Chase>>().unwrap();
        let way = Vec3::from(goal.as_vec3().to_array()) - camera.translation;
        assert!(camera.forward().angle_between(way) < 0.35, "{camera:?}");
        assert!(says(["1 Orange\n", "Blue 1\n"][team as usize])(stage), "{}", stage.words());
        assert!(says("Goal!")(stage) || says("Own goal")(stage));
    });
}

/// Seven seconds of bots playing ball, with rain from the sixth.
fn record() -> String {
    let mut world = sim::World::new(Setting::new(SettingDef::new(ball::arena(), ball::kinds())).unwrap());
    world.place_props().unwrap();
    let mut server = Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap();
    let mut rules = Ball::start(&mut server, default()).unwrap();
    server.start_recording(Duration::from_secs(1));
    server.schedule(300, Scheduled::Wetness(0.8)).unwrap();
    for _ in 0..420 {
        server.tick(server.next_tick_at());
        rules.on_tick(&mut server).unwrap();
    }
    let file = folder().join("match.fcr");
    std::fs::write(&file, server.stop_recording()).unwrap();
    file.to_str().unwrap().into()
}

pub fn replay() {
    play(&["--replay", &record()], |stage| {
        let position = |stage: &Stage| stage.with(|world| world.resource::<GamePlayback>().position());
        let followed = |stage: &Stage| stage.read::<Networked, With<Own>>().map(|own| own.id);
        stage.until(10, |stage| says("Kick-off")(stage) && followed(stage).is_some());
        assert!(says("0:00 of 0:07   speed 1")(stage) && !says("round trip")(stage) && !stage.shows("rain"));
        stage.tap("w");
        let (before, first) = (position(stage), followed(stage));
        stage.frames(5);
        assert!((position(stage) - before - 10.0).abs() < 0.01);
        stage.tap("space");
        stage.tap("d");
        stage.tap("v");
        let paused = position(stage);
        stage.frames(5);
        assert!(position(stage) == paused && says("0:05 of 0:07   paused")(stage), "{}", stage.words());
        assert!(followed(stage) > first && stage.shows("rain") && !says("Kick-off")(stage));
        stage.screenshot("replay");
        stage.tap("r");
        assert!(says("0:00 of")(stage) && says("Kick-off")(stage) && !stage.shows("rain"));
    });
}

/// How far above its feet the top of the own model is drawn.
fn height(stage: &Stage) -> f32 {
    stage.with(|world| {
        let (own, feet) = world
            .query_filtered::<(Entity, &Transform), With<Own>>()
            .single(world)
            .map(|(own, at)| (own, at.translation.y))
            .unwrap();
        let (mut open, mut top) = (vec![own], f32::MIN);
        while let Some(part) = open.pop().map(|part| world.entity(part)) {
            open.extend(part.get::<Children>().into_iter().flatten());
            let mesh = part.get::<Mesh3d>().filter(|_| part.get::<InheritedVisibility>().unwrap().get());
            let Some(mesh) = mesh.and_then(|mesh| world.resource::<Assets<Mesh>>().get(mesh)) else {
                continue;
            };
            let corners = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
            let pose = part.get::<GlobalTransform>().unwrap();
            top = corners.iter().map(|&corner| pose.transform_point(corner.into()).y).fold(top, f32::max);
        }
        top - feet
    })
}

pub fn postures() {
    play(&["--bots", "0", "--props", "0"], |stage| {
        hurry(stage);
        stage.until(100, |stage| stage.kind() == "hatchback");
        stage.frames(3);
        stage.tap("f");
        stage.until(30, |stage| {
            stage.read::<Signals<CharacterSignals>, (With<Own>, With<Children>)>().is_some()
        });
        stage.frames(5);
        let (person, standing) = (stage.own(), height(stage));
        stage.press("q");
        stage.frames(3);
        assert!((1.7..1.9).contains(&standing) && (1.1..1.35).contains(&height(stage)), "{}", height(stage));
        stage.release("q");

        // It faces the car, and pulls itself on to that.
        let car = stage.server(move |server| {
            let place = server.world().get(person).unwrap().state.position();
            let others = server.world().entities().filter(|other| other.id != person);
            others.map(|other| other.state.position() - place).min_by_key(|way| way.length() as u64).unwrap()
        });
        stage.with(move |world| {
            world.query::<&mut Chase>().single_mut(world).unwrap().yaw = (-car.x).atan2(-car.z) as f32;
        });
        stage.press("w");
        stage.press("e");
        stage.until(30, |stage| stage.read::<Signals<CharacterSignals>, With<Own>>().unwrap().is_mantling);
        assert!(height(stage) > standing + 0.05, "its arms are up");
        stage.release("e");
        stage.release("w");

        let mut body = stage.body();
        (body.position, body.velocity) = (body.position + DVec3::new(4.0, 3.0, 0.0), sim::Vec3::NEG_Y * 30.0);
        put(stage, person, body);
        stage.until(30, |stage| stage.read::<Signals<CharacterSignals>, With<Own>>().unwrap().is_fallen);
        stage.until(20, |stage| stage.body().up().y.abs() < 0.2);
        assert!((0.0..0.8).contains(&height(stage)), "{}", height(stage));
    });
}

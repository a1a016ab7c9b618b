//! Among bots, over a bad link.

use bevy::prelude::*;
use fullcircle::sim::car::CarSignals;
use fullcircle::sim::{Body, EntityId};
use fullcircle_bevy::{Chase, Drawn, Networked, Own, Signals, Wheels};
use fullcircle_play::Voice;

use crate::stage::{FRAME, Stage, play};

fn dials(stage: &Stage) -> CarSignals {
    stage.read::<Signals<CarSignals>, With<Own>>().unwrap().0
}

fn first_bot(stage: &Stage) -> EntityId {
    let own = stage.own();
    stage.server(move |server| {
        server.players().filter_map(|(_, vehicle)| vehicle).find(|&id| id != own).unwrap()
    })
}

pub fn crash() {
    play(&["--rtt", "300", "--bots", "3"], |stage| {
        assert!(stage.words().contains("Connecting to"));
        stage.until(600, |stage| stage.kind() == "hatchback");
        stage.frames(300);
        let (idle, link) = (dials(stage), stage.client(|client| client.link()));
        assert!((290..340).contains(&link.round_trip.as_millis()), "{link:?}");
        assert_eq!((idle.throttle, idle.wheels[0].steering, stage.body().velocity.length()), (0.0, 0.0, 0.0));

        // One frame after each key, the car as it is drawn has answered. The server will not know for another nine.
        stage.press("w");
        stage.frames(1);
        assert!(dials(stage).throttle == 1.0 && dials(stage).engine_rpm > idle.engine_rpm);
        stage.press("d");
        stage.frames(1);
        assert!(stage.read::<Wheels, With<Own>>().unwrap()[0].steering > 0.0);
        let own = stage.own();
        assert!(stage.server(move |server| server.world().get(own).unwrap().state.is_asleep()));
        stage.release("d");
        stage.frames(150);
        assert!(stage.body().velocity.length() > 5.0 && stage.words().contains("gear "));
        let engine = stage
            .with(|world| world.query::<&Voice>().iter(world).map(|voice| voice.gain).fold(0.0, f32::max));
        assert!(engine > 0.3, "{engine}");
        stage.tap("F3");
        stage.screenshot("driving");
        assert!(stage.shows("ghost"));
        stage.tap("F3");
        assert!(stage.words().contains("corrections     0"));

        // A bot is put across the road, and sets off from rest into the player's path.
        let (bot, ahead) = (first_bot(stage), stage.body());
        let place =
            ahead.position + (ahead.rotation * fullcircle::sim::Vec3::new(2.0, 0.0, -16.0)).as_dvec3();
        stage.server(move |server| {
            let ground =
                server.world().level().ground_below(place.with_y(place.y + 5.0), 10.0).unwrap().position;
            server
                .set_body(
                    bot,
                    Body::at(
                        ground.with_y(ground.y + 0.6),
                        ahead.rotation * fullcircle::sim::Quat::from_rotation_y(1.6),
                    ),
                )
                .unwrap();
        });
        let is_hit = move |event: &fullcircle::ViewEvent| matches!(event, fullcircle::ViewEvent::Impact(_, impact) if [own, bot].iter().all(|&id| impact.entity == id || impact.other == Some(id)));
        stage.until(300, |stage| stage.client(move |client| client.view().events().iter().any(is_hit)));
        stage.release("w");
        stage.frames(8);
        assert!(stage.shows("particles"));
        stage.hold("Right", 25);
        stage.screenshot("crash");
        stage.until(120, |stage| dials(stage).body_damage > 0.0);
        assert!(stage.server(move |server| {
            let crashed = server.world().get(bot).unwrap();
            server.world().setting().kind(crashed.kind).unwrap().damage(&crashed.state) > Some(0.0)
        }));

        ["2", "2", "4", "F4"].into_iter().for_each(|key| stage.tap(key));
        stage.frames(200);
        assert!(["(400 added)", "(2 added)", "silent"].iter().all(|words| stage.words().contains(words)));
        assert!(!stage.words().contains("corrections     0"));
        assert!((390..440).contains(&stage.client(|client| client.link().round_trip.as_millis())));
        stage.screenshot("tiers");
        stage.tap("r");
        stage.until(90, |stage| dials(stage).body_damage == 0.0);
    });
}

/// A bot steers as a lively player does, all the way round a winding circuit.
pub fn watching() {
    play(&["--rtt", "400", "--jitter", "50", "--bots", "1", "--props", "0"], |stage| {
        stage.until(900, |stage| stage.kind() == "hatchback");
        stage.frames(400);
        stage.tap("v");
        stage.frames(120);
        let look = |world: &mut World| {
            let (chase, camera) = world.query::<(&Chase, &GlobalTransform)>().single(world).unwrap();
            let (subject, camera) = (chase.followed().unwrap(), camera.translation());
            let drawn = world.get::<GlobalTransform>(subject).unwrap().translation();
            let mut voices = world.query::<(&Voice, &ChildOf, &GlobalTransform)>();
            let voices: Vec<_> =
                voices.iter(world).filter(|(_, parent, _)| parent.parent() == subject).collect();
            assert!(voices.len() == 5 && voices.iter().all(|(.., place)| place.translation() == drawn));
            assert!(
                voices.iter().any(|(voice, ..)| voice.gain > 0.1)
                    && world.get::<Drawn>(subject).unwrap().body.velocity.length() > 5.0
            );
            let (engine, ..) = voices.iter().find(|(voice, ..)| voice.part == 0).unwrap();
            (world.get::<Networked>(subject).unwrap().id, camera, drawn, engine.speed)
        };
        let frames: Vec<_> = (0..900).map(|_| (stage.frames(1), stage.with(look)).1).collect();
        let bot = first_bot(stage);
        assert!(frames.iter().all(|&(id, camera, drawn, _)| id == bot && camera.distance(drawn) < 9.0));
        let lurch = frames
            .windows(3)
            .map(|three| (three[0].1 + three[2].1 - 2.0 * three[1].1).length())
            .fold(0.0, f32::max);
        let slide = frames.windows(2).map(|pair| (pair[1].3 / pair[0].3 - 1.0).abs()).fold(0.0, f32::max);
        println!(
            "between frames of {FRAME:.1?}, the camera's step changed by {lurch:.4} m at most, and the pitch by {:.1}%",
            100.0 * slide
        );
        assert!(lurch < 0.02 && slide > 0.0 && slide < 0.1);
    });
}

//! Rays against the world as a client saw it.

use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::character::CharacterControls;
use fullcircle::sim::{Body, DVec3, EntityId, Input, Quat, Ray, Shape, Volume};
use fullcircle::{ServerConfig, ServerEvent, Tier};
use fullcircle_lab::{Link, Rig, Transport};
use fullcircle_sandbox::Command;

use crate::setup::*;

/// The first player sits still, and the second drives past at `range`.
fn range_at(link: Link, range: f64, seed: u64) -> (Rig, EntityId) {
    range_with_delay(link, range, seed, Duration::ZERO)
}

fn range_with_delay(link: Link, range: f64, seed: u64, input_delay: Duration) -> (Rig, EntityId) {
    let (world, config) = (world_of(car_park()), ServerConfig::default().with_rewind());
    let mut rig = Rig::configured(world, config, link, Transport::Virtual, seed).unwrap();
    rig.client_config.input_delay = input_delay;
    let (own, target) = (park(&mut rig, 0.0, 0.0), park(&mut rig, range, 400.0));
    board(&mut rig, own, 0, on_the_brakes);
    board(&mut rig, target, 0, |tick| {
        CarControls { throttle: 1.0, steer: 0.02 * (tick as f32 / 20.0).cos(), ..Default::default() }.into()
    });
    (rig, target)
}

const EYE: DVec3 = DVec3::new(0.0, 3.0, 0.0);

/// Shoots at the middle of the target as drawn. Returns whether that hit with the rewind and without, and how
/// far the rewound car was from where it was drawn.
fn shoot(rig: &mut Rig, target: EntityId) -> (bool, bool, f64) {
    let client = &mut rig.players[0].client;
    let drawn = client.view().get(target).unwrap().body.position;
    client.send(b"bang").unwrap();
    rig.events.clear();
    while !rig.events.iter().any(|event| matches!(event, ServerEvent::Message { .. })) {
        rig.tick().unwrap();
    }
    let (ray, seen) = (
        Ray::new(EYE, (drawn - EYE).as_vec3(), 2000.0).unwrap(),
        rig.server.as_seen_by(rig.players[0].id.unwrap()).unwrap(),
    );
    let [rewound, present] = [seen.cast_ray(&ray, |_| true), rig.server.world().cast_ray(&ray, |_| true)]
        .map(|hit| hit.is_some_and(|hit| hit.entity == Some(target)));
    let ball = Volume::new(&Shape::Sphere { radius_m: 0.1 }, drawn, Quat::IDENTITY).unwrap();
    assert!(!rewound || seen.overlapping(&ball) == [target]);
    (rewound, present, seen.body(target).unwrap().position.distance(drawn))
}

#[test]
fn a_rewound_ray_hits_the_moving_car_that_the_client_aimed_at() {
    let seed = chosen_seed();
    for (rtt, range) in [(200.0, 100.0), (200.0, 160.0), (200.0, 300.0), (50.0, 100.0), (200.0, 10.0)] {
        let (mut rig, target) = range_at(Link::new(rtt, 0.0, 0.0), range, seed);
        rig.run(14.0).unwrap();
        let (mut shots, mut was_predicted) = (Vec::new(), false);
        while body(&rig, target).position.z > -150.0 {
            was_predicted |= rig.players[0].client.view().get(target).unwrap().tier == Tier::Predicted;
            shots.push(shoot(&mut rig, target));
        }
        let (worst, unaided) =
            (shots.iter().map(|shot| shot.2).fold(0.0, f64::max), shots.iter().filter(|shot| shot.1).count());
        println!(
            "{rtt} ms, {range} m: {} shots, {unaided} would hit with no rewind, worst error {worst:.2} m",
            shots.len()
        );
        assert!(
            shots.len() > 20 && shots.iter().all(|shot| shot.0) && was_predicted == (range < 30.0),
            "{shots:?}"
        );
        assert!(range < 200.0 || unaided < shots.len() / 2);
        assert!(worst < 1.0, "{worst}");
    }
}

#[test]
fn a_rewound_ray_allows_for_an_input_delay() {
    for (rtt, delay, range) in [(200.0, 100, 10.0), (200.0, 50, 100.0), (20.0, 100, 100.0), (20.0, 200, 10.0)]
    {
        let (mut rig, target) =
            range_with_delay(Link::new(rtt, 0.0, 0.0), range, 1, Duration::from_millis(delay));
        rig.run(14.0).unwrap();
        let mut shots = Vec::new();
        while body(&rig, target).position.z > -150.0 {
            shots.push(shoot(&mut rig, target));
        }
        assert!(
            shots.len() > 20 && shots.iter().all(|shot| shot.0),
            "{rtt} ms, {delay} ms, {range} m: {shots:?}"
        );
    }
}

#[test]
fn an_input_delay_widens_the_rewind_only_up_to_its_limit() {
    let (mut rig, _) = range_with_delay(Link::new(30.0, 0.0, 0.0), 100.0, 2, Duration::MAX);
    rig.run(5.0).unwrap();
    let (player, tick) = (&rig.players[0], 1.0 / 60.0);
    let own = rig.server.as_seen_by(player.id.unwrap()).unwrap().rewind(player.entity.unwrap()).unwrap();
    assert!((0.2..0.2 + tick).contains(&own.as_secs_f64()), "{own:?}");
}

#[test]
fn a_client_cannot_widen_the_rewind() {
    let rewind = |rig: &Rig, target| {
        rig.server.as_seen_by(rig.players[0].id.unwrap()).unwrap().rewind(target).unwrap()
    };
    let (mut rig, _) = range_at(Link::new(30.0, 0.0, 0.0), 100.0, 2);
    // A vehicle this near is drawn in the present, so it would not be rewound at all.
    let trailer = rig.setting().kind_named("trailer").unwrap();
    let target = rig.server.spawn(trailer, Body::at(DVec3::new(50.0, 1.0, 0.0), Quat::IDENTITY)).unwrap();
    rig.run(18.0).unwrap();
    let honest = rewind(&rig, target);
    assert!(honest < Duration::from_millis(190), "{honest:?}");
    // It holds its packets back for three seconds, and says that it is far in the future.
    rig.set_link(Link::new(900.0, 0.0, 0.0));
    for _ in 0..180 {
        let (now, tick) = (rig.now(), rig.server.world().tick());
        rig.players[0].client.forge_inputs(now, tick + 300, &[Input::default()]);
        rig.tick().unwrap();
        assert!(rewind(&rig, target) <= honest + Duration::from_millis(2));
    }
    // A link that stays slow is believed, up to the limit.
    rig.run(12.0).unwrap();
    assert_eq!(rewind(&rig, target), Duration::from_millis(250));
}

#[test]
fn a_rewound_ray_meets_a_character_in_the_posture_that_it_had() {
    let mut def = car_park();
    def.definitions.push(Command::person());
    let (config, link) = (ServerConfig::default().with_rewind(), Link::new(150.0, 0.0, 0.0));
    let mut rig = Rig::configured(world_of(def), config, link, Transport::Virtual, 1).unwrap();
    let (own, person) = (park(&mut rig, 0.0, 0.0), stand(&mut rig, "person", [100.0, 0.0, 0.0]));
    board(&mut rig, own, 0, on_the_brakes);
    let head = body(&rig, person).position.with_y(1.6);
    let ray = Ray::new(head - DVec3::X * 5.0, DVec3::X.as_vec3(), 10.0).unwrap();
    let ball = Volume::new(&Shape::Sphere { radius_m: 0.05 }, head, Quat::IDENTITY).unwrap();
    for crouch in [true, false] {
        rig.run(4.0).unwrap();
        rig.server.drive(person, CharacterControls { crouch, ..Default::default() }.into()).unwrap();
        for (seconds, is_standing) in [(0.1, crouch), (0.4, !crouch)] {
            rig.run(seconds).unwrap();
            let seen = rig.server.as_seen_by(rig.players[0].id.unwrap()).unwrap();
            assert_eq!(rig.server.world().cast_ray(&ray, |_| true).is_some(), !crouch);
            assert_eq!(seen.cast_ray(&ray, |_| true).is_some(), is_standing, "{crouch} {seconds}");
            assert_eq!(seen.overlapping(&ball).contains(&person), is_standing);
        }
    }
}

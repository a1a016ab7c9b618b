//! How evenly things are drawn. Run with `--nocapture` for the figures, and with `SEED` set for other links.

use bevy::prelude::*;
use fullcircle::Tier;
use fullcircle::sim::car::CarControls;
use fullcircle::transport::Link;
use fullcircle_bevy::*;

use crate::setup::*;

/// The usual one makes the client widen its margin suddenly.
fn seed() -> u64 {
    std::env::var("SEED").map_or(9803, |seed| seed.parse().unwrap())
}

fn cruising(frames_a_second: u32, link: Link) -> Game {
    let mut game = Game::new(frames_a_second, link, seed());
    game.hold(CarControls { throttle: 0.6, ..default() });
    game.run(20.0);
    assert!(game.get::<Drawn, Own>().body.velocity.length() > 10.0);
    game
}

fn most(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(0.0, f32::max)
}

#[test]
fn a_steady_cars_drawn_speed_varies_by_under_one_percent_between_frames() {
    for (rate, link) in [30, 60, 144]
        .into_iter()
        .flat_map(|rate| [Link::default(), Link::new(150.0, 10.0, 0.03)].map(|link| (rate, link)))
    {
        let places = cruising(rate, link.clone()).record(15.0, Game::place::<Own>);
        let steps: Vec<f32> = places.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
        let change = most(steps.windows(2).map(|pair| (pair[1] / pair[0] - 1.0).abs()));
        println!("{rate} frames a second, {} ms: {:.2}%", link.rtt_ms, 100.0 * change);
        assert!(change < 0.01 && steps.iter().all(|&step| step > 0.0));
    }
}

#[test]
fn a_correction_of_two_metres_hardly_moves_the_camera_and_is_over_in_a_second() {
    for shift in [Vec3::X, Vec3::Z, Vec3::NEG_Z].map(|way| 2.0 * way) {
        // The twin is told of a change too, so that both links have the same fate.
        let [moved, twin] = [shift, Vec3::ZERO].map(|shift| {
            let mut game = cruising(60, Link::new(150.0, 10.0, 0.0));
            game.displace(shift);
            game.record(2.0, |game| (game.place::<Chase>(), game.client().stats().corrections.total()))
        });
        let gaps: Vec<Vec3> = moved.iter().zip(&twin).map(|(moved, twin)| moved.0 - twin.0).collect();
        let start = moved.iter().position(|frame| frame.1 > moved[0].1).unwrap();
        let extra = most(gaps.windows(2).map(|pair| pair[0].distance(pair[1])));
        let left = most(gaps[start + 60..].iter().map(|gap| gap.distance(shift)));
        println!("{shift}: {extra:.3} m extra in a frame, and {left:.3} m from its place after 1 s");
        assert!(extra < 0.1 && left < 0.05);
    }
}

#[test]
fn the_camera_follows_a_weaving_driver_smoothly_through_heavy_jitter() {
    for (distance, tier) in [(15.0, Tier::Predicted), (120.0, Tier::Watched)] {
        let mut game = Game::new(60, Link::new(400.0, 50.0, 0.0), seed());
        let weaver = stand(&mut game.server(), "saloon", [distance, 0.0]);
        let mut weave = |seconds: f64| {
            game.record(seconds, |game| {
                let steer = 0.85 + 0.15 * (4.0 * game.now().as_secs_f32()).sin().signum();
                game.server()
                    .drive(weaver, CarControls { steer, throttle: 0.3, ..default() }.into())
                    .unwrap();
                let subject = game.client().entity(weaver);
                game.0.world_mut().query::<&mut Chase>().single_mut(game.0.world_mut()).unwrap().subject =
                    subject;
                let drawn = subject.map(|subject| {
                    (
                        game.0.world().get::<Transform>(subject).unwrap().translation,
                        game.0.world().get::<Drawn>(subject).unwrap().tier,
                    )
                });
                (game.place::<Chase>(), drawn)
            })
        };
        weave(6.0);
        let frames = weave(15.0);
        assert!(frames.iter().all(|(camera, drawn)| {
            drawn.is_some_and(|drawn| drawn.1 == tier && camera.distance(drawn.0) < 9.0)
        }));
        let lurch =
            most(frames.windows(3).map(|three| (three[0].0 + three[2].0 - 2.0 * three[1].0).length()));
        let travel: f32 = frames.windows(2).map(|pair| pair[0].0.distance(pair[1].0)).sum();
        println!("{tier:?}: the camera's step changed by {lurch:.4} m at most, over {travel:.0} m");
        assert!(lurch < 0.02 && travel > 60.0);
    }
}

//! Inputs arrive on time, whatever the clocks and the link do.

use std::time::Duration;

use fullcircle::sim::{Body, Setting, SettingDef, Vec3, World, def};
use fullcircle_lab::{Link, Rig, Transport};

use crate::setup::*;

/// How far the first player's present is ahead of the server's, in milliseconds.
fn lead_ms(rig: &Rig) -> f64 {
    (rig.players[0].client.tick().unwrap() - rig.server.world().tick()) as f64
        * rig.setting().tick_seconds()
        * 1e3
}

#[test]
fn with_no_delay_no_input_misses_at_any_rate_or_phase() {
    for (tick_rate, phase) in
        [30, 60, 120].into_iter().flat_map(|rate| (0..34).map(move |phase| (rate, phase)))
    {
        let mut rig = rig_in(def!(SettingDef { tick_rate, ..car_park() }), Link::default(), phase);
        join(&mut rig, weave);
        rig.players[0].next_frame = Duration::from_millis(phase);
        rig.run(0.5).unwrap();
        assert_eq!(misses_in(&mut rig, 5.0), 0, "{tick_rate} Hz, phase {phase} ms");
        assert!(is_exact(&rig));
    }
}

#[test]
fn no_input_misses_at_any_frame_rate() {
    for frame_rate in [5.0, 10.0, 29.0, 59.94, 144.0, 1000.0] {
        let mut rig = rig(Link::new(80.0, 5.0, 0.0));
        join(&mut rig, weave);
        rig.players[0].frame_time = Duration::from_secs_f64(1.0 / frame_rate);
        rig.run(4.0).unwrap();
        assert_eq!(misses_in(&mut rig, 20.0), 0, "{frame_rate} frames a second");
    }
}

#[test]
fn a_clock_that_is_off_and_a_delay_that_steps_are_followed_within_two_seconds() {
    for clock_rate in [0.99, 1.0, 1.01] {
        let mut rig = rig(Link::new(50.0, 0.0, 0.0));
        join(&mut rig, weave);
        rig.players[0].clock_rate = clock_rate;
        rig.run(2.0).unwrap();
        assert_eq!(misses_in(&mut rig, 30.0), 0);
        let usual_lead = lead_ms(&rig);

        rig.set_link(Link::new(250.0, 0.0, 0.0));
        assert!(misses_in(&mut rig, 2.0) > 0);
        assert_eq!(misses_in(&mut rig, 15.0), 0);
        assert!(
            (lead_ms(&rig) - usual_lead - 100.0).abs() < 20.0,
            "{} ms against {usual_lead}",
            lead_ms(&rig)
        );

        rig.set_link(Link::new(50.0, 0.0, 0.0));
        assert_eq!(misses_in(&mut rig, 6.0), 0);
        assert!((lead_ms(&rig) - usual_lead).abs() < 20.0, "{} ms against {usual_lead}", lead_ms(&rig));
    }
}

#[test]
fn counters_wrap_unnoticed_and_a_push_arrives_after_half_their_range() {
    // Both sides number their packets from the tick, so this puts every counter just below its wrap.
    let world = World::at_tick(Setting::new(car_park()).unwrap(), (1 << 32) - 40);
    let mut rig = Rig::new(world, Link::new(100.0, 0.0, 0.0), Transport::Virtual, 1).unwrap();
    let own = join(&mut rig, |_| Default::default());
    let other = park(&mut rig, 60.0, 0.0);
    rig.run(3.0).unwrap();
    assert_eq!(misses_in(&mut rig, 40_000.0 / 60.0), 0);

    for id in [own, other] {
        rig.server.set_body(id, Body { velocity: Vec3::X * 3.0, ..body(&rig, id) }).unwrap();
    }
    rig.run(5.0).unwrap();
    for (id, start) in [(own, 0.0), (other, 60.0)] {
        let drawn = rig.players[0].client.view().get(id).unwrap().body.position;
        assert!(drawn.x > start + 0.2 && drawn.distance(body(&rig, id).position) < 0.01, "{drawn}");
    }
    let figures = rig.finish().unwrap();
    assert!(figures.converged && figures.jump_m.max < 0.1 && figures.exact_share > 0.999, "{figures:#?}");
}

#[test]
fn a_frozen_client_is_stopped_safely_and_catches_up_in_bounded_work() {
    for seconds in [0.5, 5.0, 60.0] {
        let mut rig = rig(Link::new(100.0, 0.0, 0.0));
        let car = join(&mut rig, flat_out);
        rig.run(8.0).unwrap();
        let speed = body(&rig, car).velocity.length();
        rig.players[0].next_frame = rig.now() + Duration::from_secs_f64(seconds);
        rig.run(seconds - 0.02).unwrap();
        let stopped = body(&rig, car);
        assert!(
            stopped.velocity.length() < speed + 1.0
                && stopped.position.x.abs() < 0.1
                && stopped.up().y > 0.99
        );
        assert!(
            seconds < 5.0 || stopped.velocity.length() < 2.0,
            "{speed} m/s fell only to {}",
            stopped.velocity
        );

        let replayed = rig.players[0].client.stats().replayed_steps;
        for _ in 0..30 {
            rig.tick().unwrap();
            assert!(rig.players[0].client.fresh_ticks().count() < 40);
        }
        assert!(rig.players[0].client.stats().replayed_steps - replayed < 150);
        assert!(is_exact(&rig) && misses_in(&mut rig, 2.0) == 0, "after {seconds} s");
    }
}

#[test]
fn a_server_that_gives_up_lost_time_is_followed() {
    let mut rig = rig(Link::new(100.0, 0.0, 0.0));
    join(&mut rig, weave);
    rig.run(4.0).unwrap();
    let (usual_lead, tick) = (lead_ms(&rig), rig.server.world().tick());
    rig.server_frozen_until = rig.now() + Duration::from_secs(10);
    rig.run(10.5).unwrap();
    assert!(rig.server.world().tick() - tick < 40);
    rig.run(25.0).unwrap();
    assert!(misses_in(&mut rig, 5.0) == 0 && is_exact(&rig));
    assert!(lead_ms(&rig) < usual_lead + 40.0, "{}", lead_ms(&rig));
}

#[test]
fn an_outage_does_not_leave_the_clock_ahead() {
    for seconds in [1, 5, 15] {
        let outage = Duration::from_secs(5)..Duration::from_secs(5 + seconds);
        let mut rig = rig(def!(Link { blackouts: vec![outage], ..Link::new(100.0, 0.0, 0.0) }));
        join(&mut rig, weave);
        rig.run(6.0 + seconds as f64).unwrap();
        assert!(is_exact(&rig) && lead_ms(&rig) < 120.0, "{} ms ahead after {seconds} s", lead_ms(&rig));
        assert!(rig.finish().unwrap().settle_ms < 500.0);
    }
}

#[test]
fn a_rig_refuses_a_length_that_is_no_time_and_gets_past_frames_that_take_none() {
    let mut rig = rig(Link::default());
    for seconds in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(rig.run(seconds).is_err(), "{seconds}");
    }
    rig.frame_time = Duration::ZERO;
    join(&mut rig, weave);
    rig.run(0.1).unwrap();
    assert!(rig.server.world().tick() > 0);
}

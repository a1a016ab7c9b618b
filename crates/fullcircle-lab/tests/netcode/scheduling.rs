//! Scheduled values: predicted exactly, sent only where they are needed, and kept in saves and recordings.

use std::time::Duration;

use fullcircle::recording::Replay;
use fullcircle::save::Save;
use fullcircle::sim::level::{LevelDef, Spawn, Surface, SurfaceId, TerrainDef, WindDef};
use fullcircle::sim::model::PartDef;
use fullcircle::sim::parts::{Fuel, FuelDef};
use fullcircle::sim::{Body, Condition, EntityId, KindId, Setting, SettingDef, Tuning, Vec3, World, def};
use fullcircle::transport::Link;
use fullcircle::{Cause, ClientId, Scheduled, Server, ServerError};
use fullcircle_assets::preset;
use fullcircle_sandbox::Slipstream;

use crate::venue::Venue;

fn plain() -> World {
    let ground = TerrainDef::sample([-2e3, 0.0, -2e3], 500.0, [9, 9], |_, _| (0.0, SurfaceId(0)));
    let level =
        def!(LevelDef { name: "plain".into(), surfaces: vec![Surface::asphalt()], terrains: vec![ground] });
    World::new(Setting::new(SettingDef::new(level, vec![preset("saloon").unwrap()])).unwrap())
}

fn venue(players: u8) -> Venue {
    let mut venue = Venue::new(plain());
    venue.link = Link::new(150.0, 0.0, 0.0);
    (0..players).for_each(|key| venue.connect(key.into(), key));
    venue.run(4.0);
    venue
}

fn car(venue: &Venue, id: u64) -> EntityId {
    venue.server.seat_of(ClientId(id)).unwrap().entity
}

fn one_of_each(car: EntityId) -> [Scheduled; 9] {
    [
        Scheduled::Hold(true),
        Scheduled::Hold(false),
        Scheduled::Wetness(0.8),
        Scheduled::Wind(def!(WindDef { speed_m_s: 20.0, heading_deg: 90.0, gust_m_s: 5.0 })),
        Scheduled::Tuning(car, def!(Tuning { power: 1.5, ballast_kg: 200.0 })),
        Scheduled::Slipstream(car, 0.5),
        Scheduled::HoldEntity(car, true),
        Scheduled::HoldEntity(car, false),
        Scheduled::Field(car, "wheel_damage[0]".into(), 0.5),
    ]
}

/// Schedules them a quarter of a second apart, from so many ticks ahead.
fn schedule_each(server: &mut Server, car: EntityId, lead: u64) {
    let first = server.world().tick() + lead;
    (0..)
        .zip(one_of_each(car))
        .for_each(|(index, value)| server.schedule(first + 15 * index, value).unwrap());
}

#[test]
fn what_is_scheduled_a_lead_ahead_is_never_corrected_and_what_is_late_is_blamed_on_the_server() {
    for is_in_time in [true, false] {
        let mut venue = venue(1);
        let (car, before) = (car(&venue, 0), venue.client(0).stats().corrections);
        for value in one_of_each(car) {
            let lead = if is_in_time { venue.server.schedule_lead() } else { 1 };
            venue.server.schedule(venue.server.world().tick() + lead, value).unwrap();
            venue.run(0.6);
        }
        venue.assert_drives(0);
        let after = venue.client(0).stats().corrections;
        let (all, edits) =
            (after.total() - before.total(), after.of(Cause::ServerEdit) - before.of(Cause::ServerEdit));
        assert!(all == edits && if is_in_time { all == 0 } else { all >= 7 }, "{after:?}");
        assert_eq!(venue.server.stats().corrections.of(Cause::Divergence), 0);
        assert_eq!(venue.client(0).conditions().as_ref(), Some(venue.server.world().conditions()));
    }
}

#[test]
fn a_late_joiner_has_the_conditions_and_what_is_pending_for_the_car_that_it_is_given() {
    let mut venue = venue(0);
    let now = venue.server.world().tick();
    let place = venue.server.world().level().stand(
        &venue.server.world().setting().kinds()[0],
        &Spawn { at_m: [500.0, 0.0, 0.0], heading_deg: 0.0 },
    );
    let spare = venue.server.spawn(KindId(0), place).unwrap();
    venue.server.schedule(now + 1, Scheduled::Value(2, 5.0)).unwrap();
    schedule_each(&mut venue.server, spare, 300);
    venue.run(0.5);
    venue.connect(0, 0);
    venue.run(2.0);
    venue.server.seat(ClientId(0), Some(spare)).unwrap();
    venue.run(1.5);
    let client = venue.client(0);
    let (before, (seconds, first)) = (client.stats().corrections.total(), client.coming().next().unwrap());
    assert_eq!(
        (first, (seconds * 60.0).round() as u64),
        (Condition::Hold(true), now + 300 - client.tick().unwrap())
    );
    assert_eq!(client.conditions().unwrap().values[2], 5.0);
    venue.run(4.0);
    venue.assert_drives(0);
    assert_eq!(venue.client(0).stats().corrections.total(), before);
}

#[test]
fn an_entitys_values_go_only_to_those_who_predict_it() {
    let bytes = |schedules: bool| {
        let mut venue = venue(2);
        let far = car(&venue, 1);
        venue.server.teleport(far, [1900.0, 1.0, 0.0].into(), Default::default()).unwrap();
        venue.run(1.0);
        for ahead in (1000..1100).filter(|_| schedules) {
            venue
                .server
                .schedule(venue.server.world().tick() + ahead, Scheduled::Slipstream(far, 0.5))
                .unwrap();
        }
        venue.run(1.0);
        [0, 1].map(|id| venue.client(id).stats().bytes_down)
    };
    let (without, with) = (bytes(false), bytes(true));
    assert!(with[0] == without[0] && (300..700).contains(&(with[1] - without[1])), "{without:?} {with:?}");
}

#[test]
fn pending_values_outlast_a_new_definition_a_save_and_a_recording() {
    let mut venue = venue(1);
    let car = car(&venue, 0);
    venue.server.schedule(venue.server.world().tick() + 1, Scheduled::Value(0, 1.0)).unwrap();
    venue.run(0.1);
    venue.server.start_recording(Duration::from_secs(100));
    schedule_each(&mut venue.server, car, 90);
    let mut model = preset("saloon").unwrap().model;
    // Its fields come before the tuning's.
    model
        .body_mut()
        .unwrap()
        .parts
        .push(PartDef::new::<Fuel>("tank", &def!(FuelDef { lasts_s: 600.0 })).unwrap());
    venue.server.redefine(KindId(0), model).unwrap();
    venue.run(1.2);
    let before = venue.client(0).stats().corrections.total();
    venue.run(0.9);
    let save = Save::read(venue.server.save().into_bytes().as_slice()).unwrap();
    venue.run(2.0);
    assert_eq!(venue.client(0).stats().corrections.total(), before);

    let mut restarted = Server::from_save(plain(), save, Venue::config(), Duration::ZERO).unwrap();
    (0..120).for_each(|_| assert!(restarted.tick(restarted.next_tick_at())));
    let file = venue.server.stop_recording();
    let mut replay = Replay::open(file.as_slice(), Default::default()).unwrap();
    while replay.step().unwrap() {}
    assert!(replay.is_verified() && replay.hashes_verified() > 3);
    for world in [venue.server.world(), restarted.world(), replay.world()] {
        let (conditions, state) = (world.conditions(), &world.get(car).unwrap().state);
        assert_eq!((conditions.wetness, conditions.wind.speed_m_s, conditions.values[0]), (0.8, 20.0, 1.0));
        assert_eq!(
            world.setting().kinds()[0].tuning(state),
            Some(def!(Tuning { power: 1.5, ballast_kg: 200.0 }))
        );
    }
}

#[test]
fn misuse_is_a_clear_error_and_changes_nothing() {
    let mut venue = venue(1);
    let (car, now) = (car(&venue, 0), venue.server.world().tick());
    let server = &mut venue.server;
    let before = server.save().into_bytes();
    assert_eq!(
        server.schedule(now, Scheduled::Hold(true)),
        Err(ServerError::TooLate { tick: now, next: now + 1 })
    );
    assert_eq!(server.schedule(u64::MAX, Scheduled::Hold(true)), Err(ServerError::TooEarly(u64::MAX)));
    for (value, words) in [
        (Scheduled::Wetness(f32::NAN), "wetness: NaN is out of range; use 0 to 1"),
        (Scheduled::Value(16, 0.0), "index: 16 is out of range; use 0 to 15"),
        (
            Scheduled::Tuning(car, def!(Tuning { power: 2.0, grip: 9.0 })),
            "tuning.grip must be from 0.015625 to 4",
        ),
        (Scheduled::Slipstream(EntityId(99), 0.5), "there is no entity 99"),
        (Scheduled::Field(car, "position[0]".into(), 0.0), "there is no field \"position[0]\" to set"),
    ] {
        assert_eq!(server.schedule(now + 30, value).unwrap_err().to_string(), words);
    }
    assert_eq!(server.save().into_bytes(), before);
    let mut fill = |value: Scheduled| {
        (1..).take_while(|ahead| server.schedule(now + ahead, value.clone()).is_ok()).count()
    };
    assert_eq!([fill(Scheduled::Slipstream(car, 0.5)), fill(Scheduled::Wetness(0.5))], [128, 4096]);
    venue.run(1.0);
    venue.assert_drives(0);
}

#[test]
fn a_car_that_follows_another_closes_on_it_and_one_alongside_does_not() {
    let mut server = Server::new(plain(), Venue::config(), Duration::ZERO).unwrap();
    let cars = [[0.0, 0.0], [0.0, 20.0], [8.0, 20.0]].map(|[x, z]| {
        let spawn = Spawn { at_m: [x, 0.0, z], heading_deg: 0.0 };
        let place = server.world().level().stand(&server.world().setting().kinds()[0], &spawn);
        server.spawn(KindId(0), Body { velocity: Vec3::NEG_Z * 60.0, ..place }).unwrap()
    });
    let mut slipstream = Slipstream::default();
    for _ in 0..240 {
        assert!(server.tick(server.next_tick_at()));
        slipstream.update(&mut server).unwrap();
        assert!(server.world().islands().all(|island| island.len() == 1));
    }
    let [leader, follower, alongside] = cars.map(|car| server.world().get(car).unwrap().state.position().z);
    assert!(
        (alongside - leader - 20.0).abs() < 0.05 && follower < alongside - 1.0,
        "{leader} {follower} {alongside}"
    );
}

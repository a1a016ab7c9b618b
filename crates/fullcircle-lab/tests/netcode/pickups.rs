//! Pickups and zones, as players are shown them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{ZoneDef, ZoneId, ZoneJump};
use fullcircle::sim::pickup::{GiftDef, PickupDef, PickupSignals};
use fullcircle::sim::{
    Body, DVec3, Definition, Emitted, EntityId, Input, KindId, ModelDef, Quat, Shape, Vec3, def,
};
use fullcircle::{EventId, ViewEvent};
use fullcircle_lab::{Driver, Link, Rig, Screen};

use crate::setup::*;

/// The events that one player has been shown.
#[derive(Debug, Default)]
struct Shown {
    standing: BTreeMap<EventId, Emitted>,
    withdrawn: Vec<Emitted>,
}

struct Watching<F>(Rc<RefCell<Shown>>, F);

impl<F: FnMut(u64) -> Input> Driver for Watching<F> {
    fn look(&mut self, client: &mut dyn Screen, _: Duration) {
        let shown = &mut *self.0.borrow_mut();
        for event in client.view().events() {
            match event {
                ViewEvent::Emitted(id, emitted) => _ = shown.standing.insert(*id, *emitted),
                ViewEvent::Withdrawn(id) => shown.withdrawn.extend(shown.standing.remove(id)),
                _ => {}
            }
        }
    }

    fn input(&mut self, tick: u64) -> Input {
        self.1(tick)
    }
}

fn enter(
    rig: &mut Rig,
    [x, z]: [f64; 2],
    driver: impl FnMut(u64) -> Input + 'static,
) -> (EntityId, Rc<RefCell<Shown>>) {
    let (car, shown) = (park(rig, x, z), Rc::<RefCell<Shown>>::default());
    rig.add_player(Some(car), Watching(shown.clone(), driver)).unwrap();
    (car, shown)
}

fn field(zones: Vec<ZoneDef>, link: Link, seed: u64) -> Rig {
    let (mut def, gives) = (car_park(), vec![GiftDef::add("tuning.power", 0.5)]);
    let pickup = def!(PickupDef { gives, respawn_s: Some(60.0) });
    def.definitions.truncate(1);
    def.definitions.push(Definition::new("upgrade", ModelDef::Pickup(pickup.into())));
    def.level.zones = zones;
    rig_in(def, link, seed)
}

fn place(rig: &mut Rig, at: DVec3) -> EntityId {
    rig.server.spawn_asleep(KindId(1), Body::at(at, Quat::IDENTITY)).unwrap()
}

fn power(rig: &Rig, car: EntityId) -> f64 {
    rig.setting().kinds()[0].value(&rig.server.world().get(car).unwrap().state, "tuning.power").unwrap()
}

/// Stands on the brakes, and from a tick on works other controls.
fn from(start: u64, controls: CarControls) -> impl FnMut(u64) -> Input {
    move |tick| if tick < start { on_the_brakes(tick) } else { controls.into() }
}

#[test]
fn of_two_who_reach_a_pickup_together_one_gets_it_and_the_others_event_is_withdrawn() {
    const MEETING: u64 = 290;
    for seed in chosen_seed()..chosen_seed() + 4 {
        let mut rig = field(Vec::new(), Link::new(300.0, 20.0, 0.05), seed);
        let [low, high] = rig.setting().kinds()[0].corners();
        let coasting = CarControls { clutch: 1.0, ..CarControls::default() };
        let slowing = Input::from(CarControls { brake: 0.3, ..coasting });
        // The winner is 1 cm behind, and lets off its brakes too late for the other to hear.
        let side = (f64::from(high.x) + 0.2) * if seed % 2 == 0 { 1.0 } else { -1.0 };
        let loser = &enter(&mut rig, [-side, 0.0], move |_| slowing);
        let lunge = move |tick| if tick < MEETING - 11 { slowing } else { coasting.into() };
        let winner = &enter(&mut rig, [side, 0.01], lunge);
        let (_, far) = enter(&mut rig, [150.0, 0.0], on_the_brakes);
        rig.run(3.0).unwrap();
        for car in [loser.0, winner.0] {
            let thrown = Body { velocity: Vec3::NEG_Z * 25.0, ..body(&rig, car) };
            rig.server.set_body(car, thrown).unwrap();
        }
        let mut rehearsal = rig.server.world().clone();
        (rehearsal.tick()..MEETING).for_each(|_| rehearsal.step(&[]));
        let nose = rehearsal.get(loser.0).unwrap().state.position().z + f64::from(low.z);
        let pickup = place(&mut rig, DVec3::new(0.0, 0.5, nose - 1.0));
        rig.run(3.5).unwrap();

        assert_eq!([winner, loser].map(|player| power(&rig, player.0)), [1.5, 1.0], "seed {seed}");
        let taken_by = |car| def!(Emitted { entity: pickup, name: "taken", other: Some(car) });
        for shown in [&winner.1, &loser.1, &far] {
            assert!(shown.borrow().standing.values().eq([&taken_by(winner.0)]), "seed {seed}: {shown:?}");
        }
        assert_eq!(loser.1.borrow().withdrawn, [taken_by(loser.0)], "seed {seed}");
        assert!(winner.1.borrow().withdrawn.is_empty() && far.borrow().withdrawn.is_empty(), "seed {seed}");
        for player in &rig.players {
            let drawn = player.client.view().get(pickup).unwrap();
            assert!(!PickupSignals::new(&rig.setting().kinds()[1], &drawn.state).unwrap().is_there);
        }
    }
}

#[test]
fn a_player_who_is_flung_aside_into_a_pickup_has_predicted_it_and_the_pad() {
    let jump = Some(def!(ZoneJump { velocity_m_s: [50.0, 3.0, 0.0], exact: true }));
    let pad = def!(ZoneDef {
        name: "pad".into(),
        shape: Shape::Box { size_m: [4.0, 1.0, 1.0] },
        at_m: [0.0, 0.0, -6.0],
        jump
    });
    let unused = def!(ZoneDef { at_m: [0.0, 0.0, 99.0], ..pad.clone() });
    let mut rig = field(vec![unused, pad], Link::new(300.0, 0.0, 0.0), 1);
    let pickup = place(&mut rig, DVec3::new(12.0, 1.0, -4.0));
    let (car, shown) =
        enter(&mut rig, [0.0; 2], from(240, CarControls { throttle: 1.0, ..CarControls::default() }));
    let (_, far) = enter(&mut rig, [-150.0, 0.0], on_the_brakes);
    rig.run(8.0).unwrap();
    let figures = rig.finish().unwrap();
    assert!(figures.exact_share == 1.0 && power(&rig, car) == 1.5, "{figures:#?}");
    for shown in [shown, far] {
        let events: Vec<_> =
            shown.borrow().standing.values().map(|it| (it.entity, it.other, it.zone)).collect();
        assert!(
            events.contains(&(car, None, Some(ZoneId(1)))) && events.contains(&(pickup, Some(car), None)),
            "{events:?}"
        );
        assert!(events.len() == 2 && shown.borrow().withdrawn.is_empty(), "{shown:?}");
    }
}

#[test]
fn pads_is_exact_across_the_start_the_pads_the_pickups_and_the_rain() {
    let mut options = options(Link::new(150.0, 0.0, 0.0), chosen_seed());
    options.seconds = Some(30.0);
    let report = sound_run("pads", &options);
    assert!(report.figures.exact_share == 1.0 && report.figures.corrections_per_min == 0.0, "{report:#?}");
    assert!(
        ["pads_crossed", "pickups_taken"].iter().all(|&key| report.notes[key].as_u64() >= Some(2)),
        "{report:#?}"
    );
}

#[test]
fn pads_fails_if_it_meets_no_pad_or_pickup() {
    let mut options = options(Link::default(), 1);
    options.seconds = Some(4.0);
    let failures =
        fullcircle_lab::Scenario::named("pads").unwrap().run(&options, |_, _| {}).unwrap().failures;
    assert!(
        ["no pad", "no pickup"].iter().all(|words| failures.iter().any(|it| it.contains(words))),
        "{failures:?}"
    );
}

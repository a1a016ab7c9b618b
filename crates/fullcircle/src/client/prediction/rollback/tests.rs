//! A replay of only what a difference reaches equals a replay of everything.

use fastrand::Rng;
use fullcircle_assets::{builtin_level, presets, props};
use fullcircle_sim::level::{LevelEdit, TerrainChange};
use fullcircle_sim::{Body, DVec3, Input, Quat, SettingDef, Vec3, World};

use super::*;
use crate::client::level_history::LevelHistory;
use crate::client::prediction::own_inputs::OwnInputs;
use crate::client::prediction::remote_inputs::RemoteInputs;
use crate::client::prediction::requests::Requests;
use crate::client::prediction::scheduled::ScheduledValues;
use crate::correction::set_checksum;
use crate::sim::Conditions;

const CRATE: KindId = KindId(0);
const CAR: KindId = KindId(7);

fn setting() -> Arc<Setting> {
    Setting::new(SettingDef::new(builtin_level(), [props(), presets()].concat())).unwrap()
}

fn snapshot<'a>(tick: u64, entities: impl Iterator<Item = &'a Entity>) -> Snapshot {
    let entities: Vec<Entity> = entities.cloned().collect();
    Snapshot { tick, ids: entities.iter().map(|entity| entity.id).collect(), entities, ..Snapshot::default() }
}

fn at(x: f64, y: f64, z: f64) -> Body {
    Body::at(DVec3::new(x, y, z), Quat::IDENTITY)
}

struct Bench {
    prediction: RollbackBuffer,
    remote: RemoteInputs,
    scheduled: ScheduledValues,
    level: LevelHistory,
}

impl Bench {
    /// Predicts `ticks` ticks on from a snapshot.
    fn new(setting: &Arc<Setting>, start: &Snapshot, ticks: u64) -> Self {
        let level = LevelHistory::new(setting.level().clone());
        let mut bench = Self {
            prediction: RollbackBuffer::new(setting.clone()),
            remote: RemoteInputs::default(),
            scheduled: ScheduledValues::new(Conditions::of(setting.level())),
            level,
        };
        bench.learn(&Changes { snapshot: Some(start), ..Changes::default() });
        (0..ticks).for_each(|_| bench.advance());
        bench
    }

    fn advance(&mut self) {
        self.prediction.advance(&StepInputs {
            requests: &Requests::default(),
            own: &OwnInputs::default(),
            remote: &self.remote,
            scheduled: &self.scheduled,
            level: &self.level,
        });
    }

    /// Returns the entity steps that the replay took.
    fn learn(&mut self, changes: &Changes) -> u64 {
        self.prediction.roll_back(changes);
        self.replay(usize::MAX)
    }

    /// One update's share of a replay. Returns the entity steps that it took.
    fn replay(&mut self, budget: usize) -> u64 {
        let before = self.prediction.stepper.steps;
        self.prediction.replay(
            budget,
            0,
            &StepInputs {
                requests: &Requests::default(),
                own: &OwnInputs::default(),
                remote: &self.remote,
                scheduled: &self.scheduled,
                level: &self.level,
            },
        );
        self.prediction.stepper.steps - before
    }

    #[track_caller]
    fn assert_is_at(&self, world: &World) {
        let frame = self.prediction.frame(world.tick()).unwrap();
        assert!(frame.entities().eq(world.entities()), "tick {} differs", world.tick());
        assert_eq!(frame.impacts.len(), world.impacts().len());
    }
}

#[test]
fn when_only_the_middle_of_a_chain_is_corrected_only_the_chain_is_replayed() {
    let setting = setting();
    let mut world = World::new(setting.clone());
    let speeds = [6.0, 0.0, 0.0];
    let chain = [0, 1, 2].map(|link| {
        world
            .spawn(CRATE, Body { velocity: Vec3::X * speeds[link], ..at(0.95 * link as f64, 0.4, 0.0) })
            .unwrap()
    });
    (0..20).for_each(|other| _ = world.spawn(CRATE, at(2.0 * f64::from(other), 3.0, 9.0)));
    let mut bench = Bench::new(&setting, &snapshot(0, world.entities()), 30);
    let believed = bench.prediction.present().unwrap().get(chain[2]).cloned();

    world.set_body(chain[1], at(0.9, 0.4, 0.3)).unwrap();
    let steps =
        bench.learn(&Changes { snapshot: Some(&snapshot(0, world.entities())), ..Changes::default() });
    for _ in 0..30 {
        world.step(&[]);
        bench.assert_is_at(&world);
    }
    assert!(believed.as_ref() != world.get(chain[2]) && (60..=90).contains(&steps), "{steps} steps");
    assert_eq!(
        bench.learn(&Changes { snapshot: Some(&snapshot(30, world.entities())), ..Changes::default() }),
        0
    );
}

#[test]
fn a_replay_that_is_over_the_budget_is_spread_out_and_ends_exact() {
    let setting = setting();
    let mut world = World::new(setting.clone());
    let row: Vec<_> =
        (0..12).map(|link| world.spawn(CRATE, at(0.81 * f64::from(link), 3.0, 0.0)).unwrap()).collect();
    let mut bench = Bench::new(&setting, &snapshot(0, world.entities()), 30);
    world.set_body(row[0], Body { velocity: Vec3::X * 5.0, ..at(0.0, 3.0, 0.0) }).unwrap();
    bench
        .prediction
        .roll_back(&Changes { snapshot: Some(&snapshot(0, world.entities())), ..Changes::default() });
    let mut updates = 0;
    while bench.prediction.replayed_through().is_some() {
        assert!(bench.replay(50) <= 50 && updates < 15);
        bench.advance();
        bench.prediction.forget_before(bench.prediction.replayed_through().map_or(0, |_| u64::MAX));
        updates += 1;
    }
    assert!(updates > 3, "{updates} updates");
    (0..30 + updates).for_each(|_| world.step(&[]));
    bench.assert_is_at(&world);
}

#[test]
fn any_mix_of_changes_replays_to_what_a_full_replay_gives() {
    let setting = setting();
    for seed in 0..150 {
        let (mut world, mut random) = (World::new(setting.clone()), Rng::with_seed(seed));
        let toss = |world: &mut World, random: &mut Rng| {
            let place = at(7.0 * random.f64(), 0.5 + random.f64(), 7.0 * random.f64());
            let velocity = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 16.0;
            let kind = KindId(random.u16(..=CAR.0));
            if random.u8(..3) == 0 {
                world.spawn_asleep(kind, place)
            } else {
                world.spawn(kind, Body { velocity, ..place })
            }
            .unwrap()
        };
        let ids: Vec<EntityId> = (0..14).map(|_| toss(&mut world, &mut random)).collect();
        let car = world.spawn(CAR, at(-4.0, 0.56, 3.0)).unwrap();
        let mut bench = Bench::new(&setting, &snapshot(0, world.entities()), 24);

        (0..4).for_each(|_| world.step(&[]));
        match seed % 4 {
            0 => world.set_body(ids[3], at(3.0, 1.0, 3.0)).unwrap(),
            1 => drop(world.remove(ids[5]).unwrap()),
            2 => drop(toss(&mut world, &mut random)),
            _ => {}
        }
        let confirmed = snapshot(4, world.entities());
        let (input, input_tick) =
            (Input { axes: [random.u8(..), 0, 0, 0, 0, 0, 0, 0], buttons: 0 }, random.u64(5..20));
        bench.remote.add(crate::Seat::driver(car), input_tick, &[input]);
        let dig =
            LevelEdit::Terrain { centre_m: [3.0, 3.0], radius_m: 3.0, change: TerrainChange::Lower(1.0) };
        let edit = (seed % 3 == 0).then(|| random.u64(5..20));
        edit.inspect(|&tick| bench.level.add(tick, dig).unwrap());
        bench.learn(&Changes { snapshot: Some(&confirmed), input: Some(input_tick), edit });

        for tick in 5..=24 {
            (edit == Some(tick)).then(|| world.edit_level(dig).unwrap());
            world.step(&[(car, input)][..usize::from(tick == input_tick)]);
            bench.assert_is_at(&world);
        }
    }
}

#[test]
fn an_input_from_before_a_patch_replays_through_it() {
    let setting = setting();
    let mut world = World::new(setting.clone());
    let car = world.spawn(CAR, at(-4.0, 0.56, 3.0)).unwrap();
    let leaver = world.spawn(CRATE, at(30.0, 0.4, 0.0)).unwrap();
    let mut bench = Bench::new(&setting, &snapshot(0, world.entities()), 24);
    let input = Input { axes: [90, 255, 0, 0, 0, 0, 0, 0], buttons: 0 };
    (1..=8).for_each(|tick| world.step(&[(car, input)][..usize::from(tick == 3)]));
    world.remove(leaver).unwrap();
    let newcomer = world.spawn(CRATE, at(-4.0, 2.5, 3.0)).unwrap();
    let patch = Snapshot { ids: vec![car, newcomer], ..snapshot(8, world.get(newcomer).into_iter()) };
    bench.learn(&Changes { snapshot: Some(&patch), ..Changes::default() });
    let hash = set_checksum(world.entities().map(|entity| (entity.id, entity.state.hash())));
    assert!(!bench.prediction.verify(8, hash as u16));

    bench.remote.add(crate::Seat::driver(car), 3, &[input]);
    bench.learn(&Changes { input: Some(3), ..Changes::default() });
    assert!(bench.prediction.verify(8, hash as u16));
    for _ in 9..=24 {
        world.step(&[]);
        bench.assert_is_at(&world);
    }
}

#[test]
fn a_thousand_piles_replay_from_the_wire_in_every_bit() {
    let setting = setting();
    let is_equal = |&seed: &u64| {
        let (mut world, mut random) = (World::new(setting.clone()), Rng::with_seed(seed));
        // Two piles on the rough ground, made by turns so that their ids interleave.
        for index in 0..24 {
            let (x, z) = (-140.0 + 30.0 * f64::from(index % 2) + random.f64(), 1.5 * random.f64());
            let ground = setting.level().ground_below(DVec3::new(x, 20.0, z), 40.0).unwrap().position;
            let rotation = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
            let place = Body::at(ground + DVec3::Y * (0.5 + 0.12 * f64::from(index)), rotation);
            world.spawn(KindId(random.u16(..=CAR.0)), Body { velocity: Vec3::NEG_Y * 3.0, ..place }).unwrap();
        }
        (0..random.u32(1..20)).for_each(|_| world.step(&[]));
        let is_followed = |entity: &&Entity| entity.id.0 % 2 == 1;
        let bytes = snapshot(world.tick(), world.entities().filter(is_followed)).encode(&setting, None);
        let mut received = Snapshot::decode(&bytes, &setting, world.tick(), |_| None).unwrap().entities;
        random.shuffle(&mut received);
        let mut peer = World::at_tick(setting.clone(), world.tick());
        received.into_iter().for_each(|entity| peer.restore(entity).unwrap());
        (0..12).for_each(|_| [&mut world, &mut peer].into_iter().for_each(|world| world.step(&[])));
        peer.entities().len() == 12 && peer.entities().eq(world.entities().filter(is_followed))
    };
    let equal: usize = std::thread::scope(|scope| {
        let halves = [0..500, 500..1000].map(|seeds| scope.spawn(|| seeds.filter(is_equal).count()));
        halves.into_iter().map(|half| half.join().unwrap()).sum()
    });
    assert_eq!(equal, 1000);
}

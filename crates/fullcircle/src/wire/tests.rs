//! Seeded properties of the wire format.

use std::sync::Arc;

use fastrand::Rng;
use fullcircle_assets::{builtin_level, presets};
use fullcircle_sim::level::{LevelDef, Manifest, Spawn, SurfaceId, TerrainDef, Tile, Tiling};
use fullcircle_sim::{
    Body, DVec3, Entity, EntityId, Impact, Input, KindId, Seat, Setting, SettingDef, Vec3, World, def,
};

use super::bits::{Reader, Writer};
use super::blob::{self, Blob, Index};
use super::coarse::{Baseline, Codec, Quantisation};
use super::entity_update::{Encoding, EntityUpdate, Known, RunWriter, Timing, USUAL, write_coarse};
use super::inputs::{ACK_BITS, InputPacket, MAX_RUN};
use super::message::{self, Hello, ToClient, ToServer, Versions};
use super::sequence::{Received, expand};
use super::server_packet::{
    Arrival, Header, Item, RelayWriter, read_items, start_entity_updates, write_check, write_end,
    write_fragment, write_impact,
};
use super::snapshot::Snapshot;
use crate::kinds::schema_of;
use crate::timeline::SEND_INTERVAL;

fn impact() -> Impact {
    def!(Impact {
        entity: EntityId(4),
        other: Some(EntityId(70_000)),
        piece: None,
        point: DVec3::new(-25_000.03, 4.5, 10.0),
        normal: Vec3::new(0.6, 0.0, -0.8),
        speed: 19.3,
        impulse: 12_345.0,
    })
}

fn small_setting() -> Arc<Setting> {
    let level = builtin_level();
    let level = def!(LevelDef {
        terrains: Vec::new(),
        meshes: Vec::new(),
        routes: Vec::new(),
        spawns: Vec::new(),
        ..level
    });
    Setting::new(SettingDef::new(level, presets())).unwrap()
}

/// Fields at their limits, at rest and anywhere between.
fn any_entity(setting: &Setting, id: u64, random: &mut Rng) -> Entity {
    let kind = KindId((id % setting.kinds().len() as u64) as u16);
    let schema = schema_of(setting, kind);
    let values = schema.fields().iter().map(|field| match random.u8(..4) {
        0 => *field.range().start(),
        1 => *field.range().end(),
        2 => field.steps(0.0),
        _ => random.i64(field.range()),
    });
    Entity { id: EntityId(id), kind, state: schema.state(&values.collect::<Vec<_>>()).unwrap() }
}

fn any_snapshot(setting: &Setting, tick: u64, random: &mut Rng) -> Snapshot {
    let ids: Vec<u64> = [0, 1, 2, 4, 77, 1 << 40, 1 << 59 | 7 << 24 | 3, u64::MAX]
        .into_iter()
        .filter(|_| random.bool())
        .collect();
    let entities =
        ids.iter().map(|&id| (any_entity(setting, id, random), random.u8(..4))).filter(|(_, lot)| *lot > 0);
    let entities: Vec<Entity> = entities.map(|(entity, _)| entity).collect();
    let origins = entities.iter().filter_map(|entity| {
        let cause = *crate::Cause::ALL.get(random.usize(..8))?;
        Some((
            entity.id,
            crate::Origin::new(cause, tick - random.u64(..=tick.min(1)), EntityId(random.u64(..2))),
        ))
    });
    let origins = origins.collect();
    Snapshot {
        tick,
        own: random.bool().then(|| crate::Seat { entity: EntityId(random.u64(..)), index: random.u8(..) }),
        is_partial: random.bool(),
        ids: ids.into_iter().map(EntityId).collect(),
        entities,
        origins,
    }
}

fn any_inputs(random: &mut Rng) -> InputPacket {
    let (mut input, liveliness) = (Input::default(), random.u8(..));
    let next = |_| {
        input.axes[random.usize(..Input::AXES)] ^= random.u8(..=liveliness);
        input.buttons ^= random.u16(..) * u16::from(random.u8(..8) == 0);
        input
    };
    InputPacket {
        inputs: (0..MAX_RUN.min(1 + usize::from(liveliness) % 70)).map(next).collect(),
        session: random.u16(..),
        sequence: random.u64(..4096),
        ack: random.bool().then(|| {
            (
                random.u64(..65536),
                (random.u64(..) | u64::from(random.bool()).wrapping_neg() | 1) % (1 << ACK_BITS),
            )
        }),
        tick: random.u64(..65536),
        hash: random.bool().then(|| random.u32(..)),
        repair: random.bool().then(|| random.u64(..65536)),
    }
}

fn any_update(setting: &Setting, random: &mut Rng) -> Vec<u8> {
    let mut out = Writer::default();
    Header { tick: 100, arrivals: vec![Arrival { sequence: 7, early_ms: -3 }], ..Header::default() }
        .write(&mut out);
    write_fragment(&mut out, 0, 1, &any_snapshot(setting, 100, random).encode(setting, None));
    let (mut run, [asleep, moving]) =
        (RunWriter::new(setting.ticks_in(SEND_INTERVAL)), [5, 6].map(|id| any_entity(setting, id, random)));
    start_entity_updates(&mut out);
    run.exact(&mut out, setting, asleep.id, asleep.kind, &asleep.state);
    let encoding = (Quantisation(random.u8(..4)), true);
    run.coarse(&mut out, moving.id, encoding, (0, Timing::Ago(1)));
    write_coarse(&mut out, &Codec::new(setting), (moving.kind, &moving.state), encoding, None);
    run.gone(&mut out, EntityId(9));
    RunWriter::end(&mut out);
    RelayWriter::start(&mut out).add(&mut out, Seat::driver(EntityId(3)), 2, &any_inputs(random).inputs);
    RelayWriter::end(&mut out);
    write_check(&mut out, 77, true);
    write_impact(&mut out, 2, &impact());
    write_end(&mut out);
    out.finish()
}

#[test]
fn numbers_survive() {
    let mut random = Rng::with_seed(1);
    for _ in 0..5000 {
        let (low, unsigned) =
            (random.u32(..8), [u64::MAX, random.u64(..) >> random.u32(..64)][random.usize(..2)]);
        let mut out = Writer::default();
        out.number(unsigned, low);
        out.signed(unsigned as i64, low);
        let bytes = out.finish();
        let mut from = Reader::new(&bytes);
        assert_eq!(
            (from.number(low), from.signed(low), from.finish()),
            (Ok(unsigned), Ok(unsigned as i64), Ok(()))
        );
    }
}

#[test]
fn counters_expand_across_their_wrap_and_repeats_are_noticed() {
    for near in [40_000_u64, 65_535, 65_536, (1 << 32) - 1, 1 << 40] {
        for counter in [near - 32_000, near - 1, near, near + 1, near + 32_000] {
            assert_eq!(expand(counter & 0xffff, 16, near), counter);
        }
    }
    let mut received = Received::after(1000);
    [1002, 1001, 1060].into_iter().for_each(|sequence| received.insert(sequence));
    assert_eq!(
        [996, 1001, 1003, 1060, 1061].map(|sequence| received.is_new(sequence)),
        [false, false, true, false, true]
    );
}

#[test]
fn inputs_survive() {
    let mut random = Rng::with_seed(2);
    for packet in (0..2000).map(|_| any_inputs(&mut random)) {
        assert!(packet.encode().len() <= crate::MAX_DATAGRAM_BYTES);
        assert_eq!(InputPacket::decode(&packet.encode()), Ok(packet));
    }
}

#[test]
fn any_state_survives_unchanged_against_any_baseline() {
    let (setting, mut random) = (small_setting(), Rng::with_seed(3));
    for _ in 0..1000 {
        let old = any_snapshot(&setting, random.u64(..100_000), &mut random);
        let mut new = any_snapshot(&setting, old.tick + random.u64(1..100_000), &mut random);
        for entity in new.entities.iter_mut().filter(|_| random.bool()) {
            *entity = old.get(entity.id).unwrap_or(entity).clone();
        }
        for baseline in [None, Some(&old)] {
            let find = |tick| baseline.filter(|baseline| baseline.tick == tick);
            assert_eq!(
                Snapshot::decode(&new.encode(&setting, baseline), &setting, new.tick, find).as_ref(),
                Ok(&new)
            );
        }
    }
}

#[test]
fn an_update_reads_alike_against_any_baseline_of_any_quantisation() {
    let (setting, mut random) = (small_setting(), Rng::with_seed(4));
    let codec = Codec::new(&setting);
    // The writer has the exact baseline, and the reader has what it read of it.
    let pass = |entity: &Entity, quantisation: Quantisation, baseline: Option<(Baseline, &Entity)>| {
        let mut out = Writer::default();
        start_entity_updates(&mut out);
        let written = baseline.map(|both| both.0);
        RunWriter::new(setting.ticks_in(SEND_INTERVAL)).coarse(
            &mut out,
            entity.id,
            (quantisation, true),
            (written.map_or(0, |old| old.age), Timing::Ago(0)),
        );
        write_coarse(&mut out, &codec, (entity.kind, &entity.state), (quantisation, true), written);
        RunWriter::end(&mut out);
        write_end(&mut out);
        let known = |_, _| {
            baseline.map(|(_, read)| Known { kind: read.kind, then: &read.state, newest: &read.state })
        };
        let items = read_items(Reader::new(&out.finish()), (&setting, &codec), 1000, known).unwrap();
        let [Item::EntityUpdates(run)] = &items[..] else { panic!("{items:?}") };
        let [EntityUpdate::State(read, _)] = &run[..] else { panic!("{run:?}") };
        (**read).clone()
    };
    for id in 0..4000 {
        let [(old, then), (new, now)] =
            [(); 2].map(|()| (any_entity(&setting, id, &mut random), Quantisation(random.u8(..4))));
        let (read, baseline) = (
            pass(&new, now, None),
            Baseline { age: random.u64(1..1000), state: &old.state, quantisation: Some(then) },
        );
        assert_eq!(pass(&new, now, Some((baseline, &pass(&old, then, None)))), read);
        let most = [0.002, 0.014, 0.028, 0.11][usize::from(now.0)];
        assert!(read.state.position().distance(new.state.position()) < most);
        let fields = schema_of(&setting, new.kind).diff(&read.state, &new.state);
        assert!(
            fields.into_iter().all(|(field, ..)| field.watched_shift() != Some(0)),
            "a count or an id was changed"
        );
    }
}

#[test]
fn a_run_keeps_its_ids_and_encodings_in_any_mixture() {
    let (setting, mut random) = (small_setting(), Rng::with_seed(10));
    let (codec, entity) = (Codec::new(&setting), any_entity(&setting, 1, &mut random));
    let Entity { kind, state, .. } = &entity;
    for _ in 0..500 {
        let (mut out, mut run) = (Writer::default(), RunWriter::new(setting.ticks_in(SEND_INTERVAL)));
        let (mut id, mut encoding, mut written) = (EntityId(0), Encoding::Gone, Vec::new());
        start_entity_updates(&mut out);
        for _ in 0..random.usize(1..8) {
            id.0 += 1 << random.u8(..20);
            let (quantisation, age) = (Quantisation(random.u8(..4)), random.u64(..40));
            let has_signals = quantisation != USUAL || age == 0 || random.bool();
            let timings = [Timing::Ago(random.u64(..3)), Timing::Own, Timing::Leader(id)];
            let timing = timings[if age > 0 && age % 3 == 0 { random.usize(..3) } else { 0 }];
            let coarse = Encoding::Coarse { quantisation, age, has_signals, timing };
            encoding = [Encoding::Gone, Encoding::Exact, encoding, coarse, coarse][random.usize(..5)];
            match encoding {
                Encoding::Gone => run.gone(&mut out, id),
                Encoding::Exact => run.exact(&mut out, &setting, id, *kind, state),
                Encoding::Coarse { quantisation, age, has_signals, timing } => {
                    let baseline = (age > 0).then_some(Baseline { age, state, quantisation: None });
                    run.coarse(&mut out, id, (quantisation, has_signals), (age, timing));
                    write_coarse(&mut out, &codec, (*kind, state), (quantisation, has_signals), baseline);
                }
            }
            written.push((id, encoding));
        }
        RunWriter::end(&mut out);
        write_end(&mut out);
        let known = |_, _| Some(Known { kind: *kind, then: state, newest: state });
        let items = read_items(Reader::new(&out.finish()), (&setting, &codec), 1000, known).unwrap();
        let [Item::EntityUpdates(run)] = &items[..] else { panic!("{items:?}") };
        let read = run.iter().map(|update| match update {
            EntityUpdate::Gone(id) => (*id, Encoding::Gone),
            EntityUpdate::State(entity, encoding) => (entity.id, *encoding),
        });
        assert_eq!(read.collect::<Vec<_>>(), written);
    }
}

#[test]
fn bits_can_be_taken_back_and_small_numbers_survive() {
    let mut random = Rng::with_seed(9);
    for _ in 0..2000 {
        let (mut out, values) = (Writer::default(), [(); 9].map(|()| (random.u8(..), random.u32(..7))));
        for (value, low) in values {
            out.small(value, low);
            let length = out.bit_len();
            out.bits(u64::MAX, random.u32(..=64));
            out.truncate(length);
        }
        let bytes = out.finish();
        let mut from = Reader::new(&bytes);
        assert!(values.into_iter().all(|(value, low)| from.small(low) == Ok(value)) && from.finish().is_ok());
    }
}

#[test]
fn a_world_rebuilt_from_the_wire_at_any_tick_in_any_order_runs_on_to_the_same_hash() {
    let def = SettingDef::new(builtin_level(), presets());
    let blobs = Blob::of_level(&def.level).unwrap();
    let (index, _): (Index, _) = blob::open(&blobs[0].packed, &blobs[0].hash).unwrap();
    let received = Setting::from_manifest(
        message::decode(&message::encode(&def)).unwrap(),
        &index.manifest,
        Default::default(),
    )
    .unwrap();
    let mut level = received.level().clone();
    for (number, (blob, hash)) in blobs[1..].iter().zip(&index.tiles).enumerate().rev() {
        level.load_tile(number, blob::open(&blob.packed, hash).unwrap().0).unwrap();
    }
    let received = received.with_level(level).unwrap();
    let (mut world, mut random) = (World::new(Setting::new(def).unwrap()), Rng::with_seed(5));
    for index in 0..8 {
        let spawn =
            Spawn { at_m: [-135.0 + 5.0 * f64::from(index), 0.0, 0.0], heading_deg: 360.0 * random.f32() };
        let place = world.level().stand(&world.setting().kinds()[0], &spawn);
        let velocity = Vec3::new(14.0 - 4.0 * index as f32, 3.0, 0.0);
        world.spawn(KindId(0), Body { velocity, angular_velocity: Vec3::Z * 3.0, ..place }).unwrap();
    }
    let mut copies: Vec<World> = Vec::new();
    for _ in 0..400 {
        if random.u8(..20) == 0 {
            let sent = Snapshot {
                tick: world.tick(),
                ids: world.entities().map(|entity| entity.id).collect(),
                entities: world.entities().cloned().collect(),
                ..Snapshot::default()
            };
            let mut read =
                Snapshot::decode(&sent.encode(world.setting(), None), &received, sent.tick, |_| None)
                    .unwrap();
            random.shuffle(&mut read.entities);
            let mut copy = World::at_tick(received.clone(), read.tick);
            read.entities.into_iter().for_each(|entity| copy.restore(entity).unwrap());
            copies.push(copy);
        }
        let input = |id| (EntityId(id), Input { axes: [random.u8(..), 200, 0, 0, 0, 0, 0, 0], buttons: 0 });
        let inputs: Vec<_> = (1..=8).map(input).collect();
        copies.iter_mut().chain([&mut world]).for_each(|world| world.step(&inputs));
    }
    assert!(copies.len() > 10 && copies.iter().all(|copy| copy.hash() == world.hash()));
}

#[test]
fn an_impact_survives_closely() {
    let mut out = Writer::default();
    super::impact::write(&mut out, &impact());
    let read = super::impact::read(&mut Reader::new(&out.finish())).unwrap();
    assert_eq!((read.entity, read.other, read.piece), (impact().entity, impact().other, None));
    assert!(read.point.distance(impact().point) < 0.06 && read.normal.distance(impact().normal) < 0.06);
    assert!(
        (read.speed / impact().speed - 1.0).abs() < 0.032
            && (read.impulse / impact().impulse - 1.0).abs() < 0.032
    );
}

fn damage(mut bytes: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len().max(1));
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 => bytes.iter_mut().skip(at).take(12).for_each(|byte| *byte = 0),
            2 => bytes.iter_mut().skip(at).take(9).for_each(|byte| *byte = 0xff),
            3 => random.fill(&mut bytes[at..]),
            _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
        }
    }
    bytes
}

#[test]
fn no_bytes_make_a_decoder_panic_or_allocate_without_bound() {
    let (setting, mut random) = (small_setting(), Rng::with_seed(6));
    let codec = Codec::new(&setting);
    let (known, mut accepted) = (any_snapshot(&setting, 50, &mut random), 0);
    let watched = any_entity(&setting, 5, &mut random);
    for round in 0..30_000 {
        let sound = match round % 5 {
            0 => any_inputs(&mut random).encode(),
            1 => any_update(&setting, &mut random),
            2 => any_snapshot(&setting, 100, &mut random).encode(&setting, Some(&known)),
            3 => Versions::OURS.before(&Hello { name: "someone".into(), ..Hello::default() }),
            _ => message::encode(&ToClient::Chunk(3, vec![7; 40])),
        };
        let bytes = damage(sound, &mut random);
        let allocated = allocation_counter::measure(|| {
            let mut from = Reader::new(&bytes);
            let header = Header::read(&mut from, 0, 100);
            let outcomes = [
                header
                    .and_then(|header| {
                        let known = |_, _| {
                            Some(Known { kind: watched.kind, then: &watched.state, newest: &watched.state })
                        };
                        read_items(from, (&setting, &codec), header.tick, known)
                    })
                    .is_ok(),
                InputPacket::decode(&bytes).is_ok(),
                Snapshot::decode(&bytes, &setting, 100, |_| Some(&known)).is_ok(),
                Versions::split(&bytes).and_then(|(_, rest)| message::decode::<Hello>(rest)).is_ok(),
                message::decode::<ToClient>(&bytes).is_ok(),
                message::decode::<ToServer>(&bytes).is_ok(),
            ];
            accepted += usize::from(outcomes.contains(&true));
        });
        assert!(allocated.bytes_max < 1 << 20, "{} bytes for {bytes:?}", allocated.bytes_max);
    }
    assert!((1000..25_000).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn a_damaged_setting_is_refused_or_steps_soundly() {
    let (mut def, mut random) = (small_setting().def().clone(), Rng::with_seed(7));
    def.level.pieces.truncate(12);
    def.level
        .terrains
        .push(TerrainDef::sample([-50.0, 0.0, 30.0], 4.0, [6, 6], |x, _| (x / 100.0, SurfaceId(0))));
    def.level.meshes = builtin_level().meshes[..2].to_vec();
    def.definitions.truncate(1);
    let (level, mut stepped) = (std::mem::take(&mut def.level), 0);
    let tiling = Tiling::new(&level).unwrap();
    let sound = message::encode(&(&def, tiling.manifest(), tiling.tiles().collect::<Vec<_>>()));
    let open = |bytes: &[u8]| {
        let (def, manifest, tiles): (SettingDef, Manifest, Vec<Tile>) = message::decode(bytes).ok()?;
        let setting = Setting::from_manifest(def, &manifest, Default::default()).ok()?;
        let mut level = setting.level().clone();
        tiles.into_iter().enumerate().try_for_each(|(number, tile)| level.load_tile(number, tile)).ok()?;
        setting.with_level(level).ok()
    };
    for _ in 0..6000 {
        let Some(setting) = open(&damage(sound.clone(), &mut random)) else { continue };
        let mut world = World::new(setting.clone());
        let place =
            setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [-42.0, 1.3, 40.0], heading_deg: 0.0 });
        let car = world.spawn(KindId(0), place).unwrap();
        (0..20).for_each(|_| world.step(&[(car, Input { axes: [90, 255, 0, 0, 0, 0, 0, 0], buttons: 0 })]));
        stepped += 1;
    }
    assert!(stepped > 100, "{stepped}");
}

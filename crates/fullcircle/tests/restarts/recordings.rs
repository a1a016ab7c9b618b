//! A match that is recorded as several files.

use std::time::Duration;

use fullcircle::recording::{RecordingError, Replay, Verdict};
use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{LevelEdit, TerrainChange};
use fullcircle::sim::model::{CustomModel, Field, Fields, Model, Models, PartDef, Setup, TickContext};
use fullcircle::sim::{DefError, EntityId, KindId, Setting, World, controls};
use fullcircle::{ClientConfig, ClientId, Server, ServerConfig};

use crate::setup::*;

#[test]
fn each_file_verifies_by_itself_and_names_its_players() {
    let (mut server, id, gap) = (start(yard()), ClientId(1), Duration::from_secs(1));
    let car = park(&mut server, 0.0, 30.0);
    let mut client = join(&mut server, id, ClientConfig::default().named("Ada"));
    server.seat(id, Some(car)).unwrap();
    let mut play = |server: &mut Server, round: u32| {
        let input = CarControls { throttle: 0.5, ..Default::default() }.into();
        (0..70).for_each(|_| frame(server, id, &mut client, input));
        // These fall between the last tick of one file and the first of the next.
        let change = TerrainChange::Raise(0.2);
        server.edit_level(LevelEdit::Terrain { centre_m: [0.0, 24.0], radius_m: 9.0, change }).unwrap();
        server.redefine(KindId(0), saloon(&format!("body.mass_kg = {}", 1000 + 100 * round))).unwrap();
        server.spawn(KindId(1), at(9.0, 3.0, f64::from(round))).unwrap();
        server.remove(EntityId(round.into())).unwrap();
    };
    play(&mut server, 1);
    for round in 2..=3 {
        let (first, mut file) = (server.world().hash(), Vec::new());
        let opening = match round {
            2 => Some(server.start_recording_unpacked(gap)),
            _ => {
                server.start_recording(gap);
                None
            }
        };
        play(&mut server, round);
        file.extend(opening.into_iter().flat_map(|opening| opening.into_bytes()));
        file.extend([server.take_recording(), server.stop_recording()].concat());

        let (mut replay, mut right) = (Replay::open(file.as_slice(), Models::default()).unwrap(), 0);
        assert_eq!(replay.world().hash(), first);
        while replay.step().unwrap() {
            right += replay.players().iter().filter(|player| player.verdict == Verdict::Right).count();
        }
        assert!(
            replay.is_complete() && replay.is_verified() && right > 50,
            "{right} {:?}",
            replay.mismatch()
        );
        assert_eq!((replay.world().hash(), replay.name_of(id)), (server.world().hash(), Some("Ada")));
    }
}

controls! {
    struct NoControls {}
    buttons {}
}

/// A part that counts the ticks for which its vehicle is awake.
struct Meter;

impl Model for Meter {
    type State = i32;
    type Tick = ();
    type Controls = NoControls;

    fn initial(&self) -> i32 {
        0
    }

    fn fields(&self, ticks: &mut i32, fields: &mut impl Fields) {
        fields.whole(Field::whole("ticks", "", 0, 1000), ticks);
    }

    fn begin(&self, ticks: &mut i32, _: NoControls, _: &TickContext) {
        *ticks += 1;
    }

    fn is_settled(&self, _: &i32, _: &()) -> bool {
        true
    }
}

impl CustomModel for Meter {
    const NAME: &str = "meter";
    const VERSION: u32 = 1;
    type Settings = ();

    fn new((): (), _: &mut Setup) -> Result<Self, DefError> {
        Ok(Self)
    }
}

#[test]
fn a_match_with_a_custom_part_plays_with_the_games_models_and_not_without() {
    let (mut def, models) = (yard(), Models::default().with::<Meter>());
    def.definitions[0].model.body_mut().unwrap().parts.push(PartDef::new::<Meter>("meter", &()).unwrap());
    let world = World::new(Setting::with_models(def, models.clone()).unwrap());
    let mut server = Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap();
    server.start_recording(Duration::from_secs(1));
    let car = server.spawn(KindId(0), at(0.0, 9.0, 0.0)).unwrap();
    run(&mut server, 20);
    let file = server.stop_recording();

    assert!(matches!(Replay::open(file.as_slice(), Models::default()), Err(RecordingError::Setting(_))));
    let mut replay = Replay::open(file.as_slice(), models).unwrap();
    while replay.step().unwrap() {}
    let (world, kind) = (replay.world(), &replay.world().setting().kinds()[0]);
    assert!(replay.is_verified() && kind.value(&world.get(car).unwrap().state, "meter.ticks") == Some(20.0));
}

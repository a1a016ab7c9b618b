//! A short match in which everything that a recording holds happens, and what the server had at each tick.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fullcircle::recording::Playback;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{LevelDef, LevelEdit, Spawn, Surface, SurfaceId, TerrainChange, TerrainDef};
use fullcircle::sim::model::{CustomModel, Event, Field, Fields, Model, Models, PartDef, Setup, TickContext};
use fullcircle::sim::{
    Body, DVec3, DefError, Definition, EntityId, Input, KindId, PropDef, Quat, Setting, SettingDef, Shape,
    World, controls, def,
};
use fullcircle::{Client, ClientConfig, ClientId, Owner, Properties, Scheduled, Seat, Server, ServerConfig};
use fullcircle_assets::{parse_vehicle, preset};

pub const ADA: ClientId = ClientId(1);
pub const CAR: EntityId = EntityId(1);
pub const CRATE: KindId = KindId(1);
pub const ADDED: KindId = KindId(2);
pub const KEYFRAME_TICKS: u64 = 90;

controls! {
    pub struct NoControls {}
    buttons {}
}

/// A part that emits an event every 50 ticks.
pub struct Beeper;

impl Model for Beeper {
    type State = (i32, Event);
    type Tick = ();
    type Controls = NoControls;

    fn initial(&self) -> Self::State {
        Default::default()
    }

    fn fields(&self, (ticks, beep): &mut Self::State, fields: &mut impl Fields) {
        fields.whole(Field::whole("ticks", "", 0, 50), ticks);
        fields.event("beep", beep);
    }

    fn begin(&self, (ticks, beep): &mut Self::State, _: NoControls, _: &TickContext) {
        *ticks = (*ticks + 1) % 50;
        if *ticks == 0 {
            beep.emit();
        }
    }

    fn is_settled(&self, _: &Self::State, _: &()) -> bool {
        true
    }
}

impl CustomModel for Beeper {
    const NAME: &str = "beeper";
    const VERSION: u32 = 1;
    type Settings = ();

    fn new(_: (), _: &mut Setup) -> Result<Self, DefError> {
        Ok(Self)
    }
}

pub fn models() -> Models {
    Models::default().with::<Beeper>()
}

pub const TURBO: &str = "engine.turbo = { boost_bar = 1.0, full_rpm = 2500, lag_s = 1.0 }";

/// A saloon with a beeper, which is changed by some lines of a vehicle's file.
pub fn saloon(lines: &str) -> Definition {
    let file = format!("extends = \"saloon\"\n{lines}");
    let mut model = parse_vehicle("saloon.toml".as_ref(), file.as_bytes()).unwrap().model;
    model.body_mut().unwrap().parts.push(PartDef::new::<Beeper>("beeper", &()).unwrap());
    let mut definition = preset("saloon").unwrap();
    definition.model = model;
    definition
}

pub fn yard(definitions: Vec<Definition>) -> Arc<Setting> {
    let ground = TerrainDef::sample([-80.0, 0.0, -80.0], 8.0, [21, 21], |_, _| (0.0, SurfaceId(0)));
    let level =
        def!(LevelDef { name: "yard".into(), surfaces: vec![Surface::asphalt()], terrains: vec![ground] });
    Setting::with_models(SettingDef::new(level, definitions), models()).unwrap()
}

pub fn definitions() -> Vec<Definition> {
    vec![saloon(""), Definition::prop("crate", PropDef::new(Shape::Box { size_m: [1.0; 3] }, 20.0))]
}

pub fn at(x: f64, y: f64, z: f64) -> Body {
    Body::at(DVec3::new(x, y, z), Quat::IDENTITY)
}

pub fn empty_server() -> Server {
    Server::new(World::new(yard(definitions())), ServerConfig::default(), Duration::ZERO).unwrap()
}

/// Ada sits in the car, and has begun to drive.
pub fn start() -> (Server, Client) {
    let mut server = empty_server();
    let setting = server.world().setting().clone();
    let place = setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [0.0; 3], heading_deg: 0.0 });
    assert_eq!(server.spawn(KindId(0), place).unwrap(), CAR);
    let mut config = ClientConfig::default().named("Ada");
    config.models = models();
    let mut client = Client::new(config, Duration::ZERO);
    (0..15).for_each(|_| frame(&mut server, &mut client));
    server.seat(ADA, Some(CAR)).unwrap();
    (0..70).for_each(|_| frame(&mut server, &mut client));
    (server, client)
}

pub fn frame(server: &mut Server, client: &mut Client) {
    let now = server.next_tick_at();
    let steer = (server.world().tick() as f32 / 20.0).sin() / 4.0;
    client.update(now, Input::from(CarControls { throttle: 0.8, steer, ..Default::default() }));
    server.exchange(ADA, client, now);
    assert!(server.tick(now));
    while server.poll_event().is_some() {}
}

pub struct Moment {
    pub world: World,
    pub seated: Vec<(ClientId, Seat)>,
    pub emitted: usize,
    pub properties: Properties,
}

impl Moment {
    fn of(server: &Server) -> Self {
        let world = server.world();
        Self {
            world: world.clone(),
            seated: server.seated().collect(),
            emitted: world.events().len(),
            properties: server.properties().clone(),
        }
    }
}

pub struct Match {
    pub file: Vec<u8>,
    pub moments: BTreeMap<u64, Moment>,
    pub first: u64,
    pub last: u64,
}

impl Match {
    pub fn open(&self) -> Playback {
        Playback::from_bytes(self.file.clone(), models()).unwrap()
    }

    pub fn body(&self, id: EntityId, tick: u64) -> Body {
        self.moments[&tick].world.get(id).unwrap().state.body()
    }
}

pub fn raise(server: &mut Server, x: f64, z: f64) {
    let change = TerrainChange::Raise(0.05);
    server.edit_level(LevelEdit::Terrain { centre_m: [x, z], radius_m: 20.0, change }).unwrap();
}

/// The game's edits just after so many ticks of the recording. Some are next to a keyframe.
fn edit(server: &mut Server, ticks: u64) {
    let soon = server.world().tick() + 12;
    match ticks {
        70 => server.schedule(soon, Scheduled::Wetness(0.8)).unwrap(),
        85 => server.schedule(soon, Scheduled::Slipstream(CAR, 0.5)).unwrap(),
        168 => server.schedule(soon, Scheduled::Value(3, 7.0)).unwrap(),
        5 => _ = server.spawn(CRATE, at(40.0, 1.5, 40.0)).unwrap(),
        20 => _ = server.spawn_asleep(CRATE, at(-50.0, 0.5, 50.0)).unwrap(),
        60 | 90 | 200 => raise(server, 0.0, 0.0),
        89 => server.redefine(KindId(0), saloon(TURBO).model).unwrap(),
        130 => server.teleport(EntityId(2), DVec3::new(60.0, 1.5, 40.0), Quat::IDENTITY).unwrap(),
        180 => server.remove(EntityId(3)).unwrap(),
        230 => server.redefine(KindId(0), saloon("").model).unwrap(),
        30 | 91 | 179 | 269 => server.set_property(ADA, "lap", ticks as i64).unwrap(),
        40 => server.set_property(EntityId(3), "holds", "apples").unwrap(),
        210 => _ = server.remove_property(Owner::Match, "phase").unwrap(),
        140 => {
            let carton = Definition::prop("carton", PropDef::new(Shape::Box { size_m: [1.0; 3] }, 2.0));
            assert_eq!(server.add_kind(carton).unwrap(), ADDED);
        }
        160 => server.change_kind(EntityId(3), ADDED).unwrap(),
        250 => server.seat(ADA, None).unwrap(),
        _ => {}
    }
}

/// It is 300 ticks long, and begins in mid-match.
pub static MATCH: LazyLock<Match> = LazyLock::new(|| {
    let (mut server, mut client) = start();
    server.set_property(Owner::Match, "phase", "racing").unwrap();
    server.start_recording(Duration::from_millis(1500));
    let first = server.world().tick();
    let mut moments = BTreeMap::from([(first, Moment::of(&server))]);
    for ticks in 0..300 {
        edit(&mut server, ticks);
        frame(&mut server, &mut client);
        moments.insert(server.world().tick(), Moment::of(&server));
    }
    // What the game does before it stops the recording belongs to the last tick.
    server.spawn_asleep(CRATE, at(-60.0, 0.5, 50.0)).unwrap();
    server.set_property(Owner::Match, "winner", "Ada").unwrap();
    moments.insert(first + 300, Moment::of(&server));
    Match { file: server.stop_recording(), moments, first, last: first + 300 }
});

/// The time of a frame, at 60 a second.
pub fn time(frame: u64) -> Duration {
    Duration::from_secs_f64(frame as f64 / 60.0)
}

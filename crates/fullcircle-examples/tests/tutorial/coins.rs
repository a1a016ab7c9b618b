use std::f64::consts::TAU;
use std::time::Duration;

use fullcircle::recording::Playback;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{BoostAlong, LevelDef, PropPlace, Route, Spawn, TerrainDef, ZoneBoost, ZoneDef};
use fullcircle::sim::model::{CustomModel, Fields, Model, ModelState, Models, PartDef, Setup, TickContext};
use fullcircle::sim::pickup::{GiftDef, PickupDef};
use fullcircle::sim::{DVec3, DefError, Definition, KindId, ModelDef, Quat, Scales, Setting, SettingDef};
use fullcircle::sim::{Shape, Volume, World, def};
use fullcircle::{Client, ClientConfig, ClientEvent, ClientId, Owner, Scheduled, Server, ServerConfig};
use fullcircle::{ServerEvent, TriggerId, Value, ViewSource};
use fullcircle_assets::{preset, surfaces};
use fullcircle_sandbox::{Bot, Driver};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Default, ModelState)]
struct NitroState {
    #[field(unit = "s", bits = 12, range = 0.0..=4.0)]
    fuel: f32,
}

struct Nitro;

impl Model for Nitro {
    type State = NitroState;
    type Tick = ();
    type Controls = CarControls;

    fn initial(&self) -> NitroState {
        NitroState::default()
    }

    fn fields(&self, state: &mut NitroState, fields: &mut impl Fields) {
        state.fields(fields);
    }

    fn scales(&self, state: &NitroState, _: CarControls) -> Scales {
        def!(Scales { power: if state.fuel > 0.0 { 2.0 } else { 1.0 } })
    }

    fn begin(&self, state: &mut NitroState, controls: CarControls, context: &TickContext) {
        state.fuel = (state.fuel - controls.throttle * context.seconds()).max(0.0);
    }

    fn is_settled(&self, _: &NitroState, _: &()) -> bool {
        true
    }
}

impl CustomModel for Nitro {
    const NAME: &str = "nitro";
    const VERSION: u32 = 1;
    type Settings = ();

    fn new((): (), setup: &mut Setup) -> Result<Self, DefError> {
        // It reads the driver's pedals, and has no button of its own.
        setup.share_controls()?;
        Ok(Self)
    }
}

fn models() -> Models {
    Models::default().with::<Nitro>()
}

/// A point on the ring, by the share of a lap.
fn ring(share: f64) -> [f64; 3] {
    [40.0 * (share * TAU).cos(), 0.0, 40.0 * (share * TAU).sin()]
}

fn level() -> LevelDef {
    let ground = TerrainDef::sample([-100.0, 0.0, -100.0], 50.0, [5, 5], |_, _| (0.0, surfaces::ASPHALT));
    let points_m = (0..64).map(|step| ring(f64::from(step) / 64.0)).collect();
    let boost = def!(ZoneBoost { acceleration_m_s2: 10.0, speed_m_s: 20.0, along: BoostAlong::Vehicle });
    let shape = Shape::Cylinder { radius_m: 4.0, length_m: 2.0 };
    let coin = |share| def!(PropPlace { kind: "coin".into(), at_m: ring(share) });
    def!(LevelDef {
        name: "ring".into(),
        surfaces: surfaces::all(),
        terrains: vec![ground],
        routes: vec![def!(Route { points_m, closed: true })],
        zones: vec![def!(ZoneDef { name: "pad".into(), shape, at_m: ring(0.1), boost: Some(boost) })],
        props: [0.3, 0.6, 0.9].map(coin).into(),
    })
}

fn world() -> Outcome<World> {
    let mut kart = preset("roadster").ok_or("there is no such preset")?;
    kart.model.body_mut().ok_or("it has no body")?.parts.push(PartDef::new::<Nitro>("nitro", &())?);
    let (shape, gives) = (Shape::Sphere { radius_m: 3.0 }, vec![GiftDef::add("nitro.fuel", 1.0)]);
    let coin = def!(PickupDef { shape, gives, respawn_s: Some(5.0) });
    let kinds = vec![kart, Definition::new("coin", ModelDef::Pickup(coin.into()))];
    let mut world = World::new(Setting::with_models(SettingDef::new(level(), kinds), models())?);
    world.place_props()?;
    Ok(world)
}

fn line_up(server: &mut Server, player: ClientId) -> Outcome<()> {
    let (now, setting) = (server.world().tick(), server.world().setting().clone());
    let start = Spawn::facing(ring(0.02).into(), DVec3::Z);
    let kart = server.spawn(KindId(0), setting.level().stand(&setting.kinds()[0], &start))?;
    server.seat(player, Some(kart))?;
    server.schedule(now + 1, Scheduled::Hold(true))?;
    server.schedule(now + setting.ticks_in(3.0), Scheduled::Hold(false))?;
    Ok(())
}

struct Rules {
    /// Halfway round, and the finish.
    gates: [TriggerId; 2],
}

impl Rules {
    fn new(server: &mut Server) -> Outcome<Self> {
        let shape = Shape::Box { size_m: [20.0, 10.0, 0.1] };
        let mut gate = |share| -> Outcome<_> {
            Ok(server.add_trigger(Volume::new(&shape, ring(share).into(), Quat::IDENTITY)?)?)
        };
        Ok(Self { gates: [gate(0.5)?, gate(1.0)?] })
    }

    fn after_tick(&self, server: &mut Server) -> Outcome<()> {
        let taken = server.world().events().iter().filter(|event| event.name == "taken");
        for kart in taken.filter_map(|event| event.other).collect::<Vec<_>>() {
            add_one(server, kart.into(), "coins")?;
        }
        while let Some(event) = server.poll_event() {
            match event {
                ServerEvent::Joined { client, .. } => line_up(server, client)?,
                ServerEvent::Entered { trigger, entity, .. } => {
                    let passed = server.property(entity, "gates").and_then(Value::as_int).unwrap_or(0);
                    if trigger == self.gates[passed as usize % 2] {
                        add_one(server, entity.into(), "gates")?;
                        server.set_property(entity, "laps", (passed + 1) / 2)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn add_one(server: &mut Server, owner: Owner, name: &str) -> Outcome<()> {
    let count = server.property(owner, name).and_then(Value::as_int).unwrap_or(0);
    Ok(server.set_property(owner, name, count + 1)?)
}

/// A number on the HUD. A client and a replay are both a `ViewSource`.
fn shown(source: &dyn ViewSource, name: &str) -> Option<i64> {
    source.properties().get(source.view().own()?.id, name)?.as_int()
}

fn play() -> Outcome<(Client, Vec<u8>)> {
    let mut server = Server::new(world()?, ServerConfig::default(), Duration::ZERO)?;
    let rules = Rules::new(&mut server)?;
    server.start_recording(Duration::from_secs(2));
    let mut client = Client::new(ClientConfig::default().with_models(models()), Duration::ZERO);
    let mut bot = Bot::new(0);

    for frame in 0..3600 {
        let now = Duration::from_secs(frame) / 60;
        // The bot waits for the signal, or it would think that it was stuck.
        if client.conditions().is_some_and(|conditions| !conditions.is_held) {
            bot.look(&mut client, now);
        }
        client.update_with(now, |tick| bot.input(tick));
        server.exchange(ClientId::LOCAL, &mut client, now);
        while server.tick(now) {
            rules.after_tick(&mut server)?;
        }
        while let Some(event) = client.poll_event() {
            if let ClientEvent::PropertyChanged { name, value: Some(value), .. } = event {
                println!("{now:.1?}: {name} = {value:?}");
            }
        }
        if shown(&client, "laps") == Some(1) {
            return Ok((client, server.stop_recording()));
        }
    }
    Err("the kart did not finish in a minute".into())
}

fn watch(recording: Vec<u8>) -> Outcome<Playback> {
    let mut playback = Playback::from_bytes(recording, models())?;
    let end = *playback.ticks().end();
    for tick in [end / 2, end] {
        playback.seek(tick)?;
        let kart = playback.seated().next().map(|(_, seat)| seat.entity);
        playback.follow(kart);
        playback.update(Duration::ZERO)?;
        println!("Replay at tick {tick}: {} coins", shown(&playback, "coins").unwrap_or(0));
    }
    Ok(playback)
}

fn main() -> Outcome<()> {
    let (client, recording) = play()?;
    println!("The client was corrected {} times", client.stats().corrections.total());
    watch(recording)?;
    Ok(())
}

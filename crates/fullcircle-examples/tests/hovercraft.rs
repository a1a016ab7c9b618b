//! What a game should test of a model of its own.

#[path = "../examples/hovercraft/model.rs"]
mod model;

use std::path::Path;

use fullcircle::sim::level::Spawn;
use fullcircle::sim::model::{CustomModel, Fields, Model, Models, Setup, TickContext};
use fullcircle::sim::{DefError, EntityId, Input, KindId, Setting, SettingDef, World, self_check};
use fullcircle_assets::{builtin_level, parse_vehicle_with};
use fullcircle_lab::{Link, Rig, Transport};
use model::{Hovercraft, HovercraftControls};

fn models() -> Models {
    Models::default().with::<Hovercraft>()
}

/// One hovercraft at the top of the slipway, facing the lake.
fn launch() -> (World, EntityId) {
    let file = include_bytes!("../examples/hovercraft/hovercraft.toml");
    let vehicle = parse_vehicle_with(Path::new("hovercraft.toml"), file, &models()).unwrap();
    let setting = Setting::with_models(SettingDef::new(builtin_level(), vec![vehicle]), models()).unwrap();
    let slipway = Spawn { at_m: [170.0, 0.0, 505.0], heading_deg: 180.0 };
    let mut world = World::new(setting.clone());
    let craft = world.spawn(KindId(0), setting.level().stand(&setting.kinds()[0], &slipway)).unwrap();
    (world, craft)
}

fn is_over_water(world: &World, craft: EntityId) -> bool {
    world.setting().kinds()[0].read::<Hovercraft>(&world.get(craft).unwrap().state).unwrap().is_over_water
}

/// It changes on almost every tick.
fn weave(tick: u64) -> Input {
    let phase = tick as f32 / 15.0;
    HovercraftControls { steer: phase.sin(), throttle: 0.6 + 0.4 * (phase / 3.0).cos(), ..Default::default() }
        .into()
}

fn rig(models: Models) -> (Rig, EntityId) {
    let (world, craft) = launch();
    let mut rig = Rig::new(world, Link::new(150.0, 0.0, 0.0), Transport::Virtual, 1).unwrap();
    rig.client_config.models = models;
    rig.add_player(Some(craft), weave).unwrap();
    (rig, craft)
}

#[test]
fn it_is_a_function_of_its_state_on_land_and_over_water() {
    let (mut world, craft) = launch();
    self_check(&mut world, 120, 1).unwrap();
    (0..480).for_each(|tick| world.step(&[(craft, weave(tick))]));
    assert!(is_over_water(&world, craft));
    self_check(&mut world, 300, 2).unwrap();
}

#[test]
fn it_is_predicted_exactly_at_150_ms() {
    let (mut rig, craft) = rig(models());
    let position = |rig: &Rig| rig.server.world().get(craft).unwrap().state.position();
    let start = position(&rig);
    rig.run(18.0).unwrap();
    let distance = position(&rig).distance(start);
    assert!(distance > 100.0 && is_over_water(rig.server.world(), craft), "{distance} m");
    let figures = rig.finish().unwrap();
    assert!(figures.exact_share == 1.0 && figures.converged, "{figures:#?}");
}

/// The hovercraft of a later release of the game.
struct Successor;

impl CustomModel for Successor {
    const NAME: &str = Hovercraft::NAME;
    const VERSION: u32 = Hovercraft::VERSION + 1;
    type Settings = serde::de::IgnoredAny;

    fn new(_: Self::Settings, _: &mut Setup) -> Result<Self, DefError> {
        Ok(Self)
    }
}

impl Model for Successor {
    type State = ();
    type Tick = ();
    type Controls = ();

    fn initial(&self) {}
    fn fields(&self, (): &mut (), _: &mut impl Fields) {}
    fn begin(&self, (): &mut (), (): (), _: &TickContext) {}
    fn is_settled(&self, (): &(), (): &()) -> bool {
        true
    }
}

#[test]
fn a_client_without_it_or_with_another_version_is_refused_with_its_name() {
    for models in [Models::default(), Models::default().with::<Successor>()] {
        let (mut rig, _) = rig(models);
        rig.run(3.0).unwrap();
        let (player, reason) = (&rig.players[0], rig.players[0].disconnected.as_deref().unwrap_or(""));
        assert!(player.id.is_none() && reason.contains("hovercraft"), "{reason:?}");
    }
}

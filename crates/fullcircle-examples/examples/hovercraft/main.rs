//! A vehicle of the game's own. `model.rs` is its behaviour, and `hovercraft.toml` its body and settings.
//!
//! Here it runs down the built-in level's slipway and out on to the lake.

mod model;

use std::error::Error;
use std::path::Path;

use fullcircle::sim::level::Spawn;
use fullcircle::sim::model::Models;
use fullcircle::sim::{KindId, Setting, SettingDef, World};
use fullcircle_assets::{builtin_level, parse_vehicle_with};
use model::{Hovercraft, HovercraftControls};

const LAKE_SURFACE: f64 = -1.0;

fn main() -> Result<(), Box<dyn Error>> {
    // Code does not travel, so each client needs the same models, in its `ClientConfig`.
    let models = Models::default().with::<Hovercraft>();
    let vehicle =
        parse_vehicle_with(Path::new("hovercraft.toml"), include_bytes!("hovercraft.toml"), &models)?;
    let setting = Setting::with_models(SettingDef::new(builtin_level(), vec![vehicle]), models)?;

    let (mut world, kind) = (World::new(setting.clone()), &setting.kinds()[0]);
    let slipway = Spawn { at_m: [170.0, 0.0, 505.0], heading_deg: 180.0 };
    let craft = world.spawn(KindId(0), setting.level().stand(kind, &slipway))?;

    let mut splashes = 0;
    for tick in 1..=600 {
        world.step(&[(craft, HovercraftControls { throttle: 0.6, ..Default::default() }.into())]);
        for event in world.events() {
            println!("tick {tick}: {}", event.name);
            splashes += 1;
        }
    }

    let state = &world.get(craft).ok_or("the hovercraft is gone")?.state;
    let signals = kind.read::<Hovercraft>(state).ok_or("it is not a hovercraft")?;
    let (speed, height) = (state.body().velocity.length(), state.position().y - LAKE_SURFACE);
    println!("{speed:.1} m/s with the fan at {:.2}, its centre {height:.2} m above the lake", signals.fan);
    // Afloat, with no cushion, its centre would be under 0.2 m up.
    assert!(splashes == 1 && signals.is_over_water && speed > 10.0 && (0.45..0.85).contains(&height));
    Ok(())
}

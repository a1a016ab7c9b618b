//! The built-in models use only the public API, and the step knows none of them.
//!
//! The sources of `models` are compiled a second time here, where `crate::` reaches only what is public. If this file
//! does not compile, a model has used something that a game's own could not: make that public, or do without it.

use std::fs;
use std::path::Path;

use fullcircle_assets::builtin_level;
use fullcircle_sim::*;

#[allow(dead_code, unused_imports, reason = "few of the copies are run")]
#[path = "../src/models/mod.rs"]
mod models;

// The models' helpers are compiled from outside as well, so they are no way in.
#[allow(dead_code, reason = "the rest of the crate uses the rest")]
#[path = "../src/check.rs"]
mod check;
#[allow(dead_code, reason = "the rest of the crate uses the rest")]
#[path = "../src/numeric/mod.rs"]
mod numeric;

use model::{CustomDef, Models, Settings};
use vehicle::BodyDef;

/// A world whose first kind is `model`, and whose second is a crate.
fn world(model: ModelDef) -> World {
    let copies = Models::default()
        .with_builder("mover", 1, |def, setup| models::mover::Mover::new(&def.read()?, setup))
        .with_builder("projectile", 1, |def, setup| models::projectile::Projectile::new(&def.read()?, setup));
    let kinds =
        vec![Definition::new("it", model), Definition::prop("crate", PropDef::new(Shape::default(), 50.0))];
    World::new(Setting::with_models(SettingDef::new(builtin_level(), kinds), copies).unwrap())
}

fn custom(behaviour: &str, settings: Settings) -> ModelDef {
    let cube = def!(PlacedShape { at_m: [0.0, 0.5, 0.0], ..Shape::default().into() });
    let body = BodyDef::new(20.0, 0.5, vec![cube]);
    ModelDef::Custom(def!(CustomDef { behaviour: behaviour.into(), settings, body }).into())
}

fn aloft(x: f64) -> Body {
    Body::at(DVec3::new(x, 500.0, 0.0), Quat::IDENTITY)
}

/// Steps both for two seconds, and returns how many impacts they agreed on.
fn assert_alike([built_in, custom]: &mut [World; 2]) -> usize {
    let bodies = |world: &World| world.entities().map(|entity| entity.state.body()).collect::<Vec<_>>();
    let step = |tick| {
        built_in.step(&[]);
        custom.step(&[]);
        assert_eq!((bodies(built_in), built_in.impacts()), (bodies(custom), custom.impacts()), "tick {tick}");
        built_in.impacts().len()
    };
    (0..120).map(step).sum()
}

#[test]
fn the_mover_works_as_a_custom_model() {
    let def = def!(mover::MoverDef {
        turn_deg_s: 30.0,
        ..mover::MoverDef::new(Shape::default(), vec![[0.0, 9.0, 0.0]])
    });
    let mut worlds = [custom("mover", Settings::of(&def).unwrap()), ModelDef::Mover(def.into())].map(world);
    let [id, _] = worlds.each_mut().map(|world| world.spawn(KindId(0), aloft(0.0)).unwrap());
    assert_alike(&mut worlds);
    // A second to reach 2 m/s, and a second at that.
    assert!((worlds[0].get(id).unwrap().state.position().y - 503.0).abs() < 0.05);
}

#[test]
fn the_projectile_works_as_a_custom_model() {
    let blast = Some(def!(BlastDef { radius_m: 10.0, impulse_n_s_m2: 500.0 }));
    let def = def!(projectile::ProjectileDef { mass_kg: 20.0, blast });
    let mut worlds =
        [custom("projectile", Settings::of(&def).unwrap()), ModelDef::Projectile(def)].map(world);
    let [[struck, bystander], _] = worlds.each_mut().map(|world| {
        world.spawn(KindId(0), Body { velocity: Vec3::X * 200.0, ..aloft(0.0) }).unwrap();
        let beside = Body { position: DVec3::new(20.0, 500.0, 4.0), ..aloft(0.0) };
        [aloft(20.0), beside].map(|body| world.spawn_asleep(KindId(1), body).unwrap())
    });
    assert_eq!(assert_alike(&mut worlds), 1);
    let velocity = |id| worlds[0].get(id).unwrap().state.body().velocity;
    assert!(velocity(struck).x > 30.0 && velocity(bystander).z > 3.0);
}

const MODELS: [&str; 10] =
    ["models", "boat", "car", "character", "helicopter", "mover", "parts", "pickup", "plane", "projectile"];

/// Whether source names a built-in model or a variant of `ModelDef`, outside its comments and its tests.
fn names_a_model(source: &str) -> bool {
    let code =
        source.lines().take_while(|line| *line != "#[cfg(test)]").filter_map(|line| line.split("//").next());
    let code = code.collect::<Vec<_>>().join(" ");
    let is_in_path = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == ':';
    let mut paths = code.split(|letter| !is_in_path(letter)).filter(|path| path.contains("::"));
    paths.any(|path| {
        let mut segments = path.trim_start_matches("crate::").split("::");
        path.contains("ModelDef::") || segments.next().is_some_and(|first| MODELS.contains(&first))
    })
}

fn assert_names_no_model(path: &Path) {
    match path.is_dir() {
        true => fs::read_dir(path).unwrap().for_each(|entry| assert_names_no_model(&entry.unwrap().path())),
        false => {
            assert!(!names_a_model(&fs::read_to_string(path).unwrap()), "{} names a model", path.display())
        }
    }
}

#[test]
fn the_step_and_what_it_rests_on_name_no_model() {
    for folder in ["chassis", "collision", "dynamics", "kind", "model", "numeric", "state", "world"] {
        assert_names_no_model(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder));
    }
}

#[test]
fn a_model_is_found_however_it_is_named() {
    for source in [
        "use crate::models::car::Car;",
        "use crate::projectile::ProjectileDef;",
        "use crate::{Vec3,\n    boat::BoatDef};",
        "matches!(model, crate::ModelDef::Boat(_))",
    ] {
        assert!(names_a_model(source), "{source}");
    }
    assert!(!names_a_model("use crate::model::Model; // Unlike crate::car::Car."));
}

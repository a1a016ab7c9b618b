//! `fullcircle check`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fullcircle::save::SaveError;
use fullcircle::sim::car::{EngineDef, GearboxDef};
use fullcircle::sim::level::{Level, LevelDef, Route, Surface, TerrainDef};
use fullcircle::sim::model::PartDef;
use fullcircle::sim::vehicle::PropellerDef;
use fullcircle::sim::{Definition, ModelDef, Setting, SettingDef, def};
use fullcircle_assets::{
    BareMesh, FileError, FileSort, LevelFile, LevelSort, MeshFacts, Reach, load_level_within,
    load_vehicle_within,
};
use fullcircle_host::{Game, Host, HostConfig, load_bans, read_save};
use serde_json::{Map, Value, json};

use crate::Failure;
use crate::args::ReachArgs;
use crate::output::print_object;

#[derive(clap::Args)]
pub struct Check {
    /// A vehicle, level, scenario, server's file or list of bans (.toml), a save, a mesh (.gltf, .glb), a heightmap (.png, .raw, .r16, .r32) or a circuit (.csv)
    file: PathBuf,
    /// Print one JSON object, also for a bad file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reach: ReachArgs,
}

impl Check {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        let mut facts = Map::new();
        let described = self.describe(game, &mut facts);
        if let (true, Err(Failure::File(error))) = (self.json, &described) {
            let describe = |error: &FileError| json!({ "error": error.to_string(), "line": error.line(), "help": error.mend() });
            add(&mut facts, describe(error));
            add(&mut facts, json!({ "errors": error.all().map(describe).collect::<Vec<_>>() }));
            print_object(&facts, true)?;
        }
        described?;
        print_object(&facts, self.json)
    }

    /// What has been found stays in `facts`, even if the file is then refused.
    fn describe(&self, game: &Game, facts: &mut Map<String, Value>) -> Result<(), Failure> {
        let (path, reach) = (self.file.as_path(), self.reach.around(&self.file, game));
        if let Some(found) = save(path) {
            return found.map(|found| add(facts, found));
        }
        match FileSort::of(path)? {
            FileSort::Bans => add(facts, json!({ "kind": "bans", "bans": load_bans(path)?.len() })),
            FileSort::Server => {
                let mut config = HostConfig::load(path)?;
                config.allow_folders.extend(self.reach.files().allow_folders);
                add(facts, Host::check(&config, game)?);
            }
            FileSort::Scenario => {
                scenario(path, &reach, game)?.into_iter().for_each(|found| add(facts, found))
            }
            FileSort::Vehicle => {
                let definition = load_vehicle_within(path, &reach)?.definition;
                add_vehicle(facts, &definition);
                add(facts, gift_warnings(&[definition], game));
            }
            FileSort::Level(sort) => {
                let file = if sort == LevelSort::Mesh {
                    let bare = BareMesh::read(path, &reach)?;
                    add(facts, mesh(bare.facts()));
                    bare.into_level()?
                } else {
                    load_level_within(path, &reach)?
                };
                Level::new(&file.level)?;
                add(facts, level(&file, sort));
                add(facts, gift_warnings(&file.definitions, game));
            }
        }
        Ok(())
    }
}

/// A gift that nobody can get is no error, since a server may be given another vehicle that has the field.
fn gift_warnings(own: &[Definition], game: &Game) -> Value {
    if !own.iter().any(|definition| matches!(definition.model, ModelDef::Pickup(_))) {
        return Value::Null;
    }
    let (mut all, mut names) = ([own, &game.vehicles(), game.kinds()].concat(), BTreeSet::new());
    all.retain(|definition| names.insert(definition.name.clone()));
    let level = def!(LevelDef { name: "none".into(), surfaces: vec![Surface::asphalt()] });
    let setting = Setting::with_models(SettingDef::new(level, all), game.models().clone());
    let strays = setting.iter().flat_map(|setting| setting.stray_gifts());
    let warnings: Vec<_> = strays.map(|stray| stray.problem).collect();
    if warnings.is_empty() { Value::Null } else { json!({ "warnings": warnings }) }
}

/// What is already known is kept.
fn add(facts: &mut Map<String, Value>, object: Value) {
    for (key, value) in object.as_object().into_iter().flatten() {
        facts.entry(key).or_insert_with(|| value.clone());
    }
}

/// `None` if the file is no save.
fn save(path: &Path) -> Option<Result<Value, Failure>> {
    // What is read from a pipe could not be read again as something else.
    match read_save(Some(path).filter(|path| path.is_file())?) {
        Ok(save) => Some(Ok(
            json!({ "kind": "save", "level": save.level_name(), "tick": save.tick(), "entities": save.entity_count() }),
        )),
        Err(SaveError::NotASave | SaveError::Read(_)) => None,
        Err(error) => Some(Err(Failure::Usage(format!("{}: {error}", path.display())))),
    }
}

#[cfg(not(feature = "lab"))]
fn scenario(path: &Path, _: &Reach, _: &Game) -> Result<[Value; 2], Failure> {
    Err(Failure::Usage(format!(
        "{} is a scenario, and this program was built without the lab",
        path.display()
    )))
}

#[cfg(feature = "lab")]
fn scenario(path: &Path, reach: &Reach, game: &Game) -> Result<[Value; 2], Failure> {
    use fullcircle_assets::Role;
    let usual = crate::lab::with_presets(game).vehicles().swap_remove(0);
    let file = fullcircle_lab::CustomScenario::load(path, reach, &usual)?.file;
    let of_level = file.level.iter().flat_map(|level| &level.definitions);
    let warnings = gift_warnings(&file.definitions.iter().chain(of_level).cloned().collect::<Vec<_>>(), game);
    let facts = json!({
        "kind": "scenario",
        "name": file.name,
        "seconds": file.seconds,
        "level": file.level.as_ref().map(|file| &file.level.name),
        "vehicles": file.actors.iter().map(|actor| &file.definitions[actor.definition].name).collect::<Vec<_>>(),
        "players": file.actors.iter().filter(|actor| !matches!(actor.role, Role::Nobody)).count(),
        "joints": file.joints.len(),
        "limits": file.limits.iter().chain(file.actors.iter().flat_map(|actor| &actor.limits)).map(|limit| &limit.figure).collect::<Vec<_>>(),
    });
    Ok([facts, warnings])
}

fn mesh(mesh: MeshFacts) -> Value {
    let [min, max] = [0, 1].map(|corner| mesh.bounds_m.map(|bounds| bounds[corner]));
    json!({ "kind": "mesh", "triangles": mesh.triangles, "min": min, "max": max, "area": mesh.area_m2 })
}

fn level(LevelFile { level, definitions, .. }: &LevelFile, sort: LevelSort) -> Value {
    let route = level.routes.first();
    let (name, length_m, spawns) = (&level.name, route.map(Route::length), level.spawns.len());
    if sort == LevelSort::Circuit {
        let points = route.map(|route| route.points_m.len());
        let heights = || route.into_iter().flat_map(|route| &route.points_m).map(|point| point[1]);
        return json!({
            "kind": "circuit",
            "name": name,
            "length_m": length_m,
            "height_m": [heights().reduce(f64::min), heights().reduce(f64::max)],
            "points": points,
            "spawns": spawns,
        });
    }
    let terrains = level.terrains.iter().map(|terrain| {
        let (columns, step) = (terrain.columns as usize, TerrainDef::HEIGHT_STEP);
        let samples = [columns, terrain.heights.len() / columns];
        let heights = [terrain.heights.iter().min(), terrain.heights.iter().max()];
        json!({
            "samples": samples,
            "size_m": samples.map(|side| ((side - 1) as f64 * f64::from(terrain.cell_m) * 100.0).round() / 100.0),
            "height_m": heights.map(|height| height.map(|&height| terrain.corner_m[1] + f64::from(height) * step)),
        })
    });
    json!({
        "kind": if sort == LevelSort::Heightmap { "heightmap" } else { "level" },
        "name": name,
        "triangles": level.meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>(),
        "terrains": terrains.collect::<Vec<_>>(),
        "instances": level.instances.iter().map(|set| set.placements.len()).sum::<usize>(),
        "props": level.props.len(),
        "prop_kinds": definitions.iter().map(|definition| &definition.name).collect::<Vec<_>>(),
        "zones": level.zones.len(),
        "waters": level.waters.len(),
        "spawns": spawns,
        "berths": level.berths.len(),
        "helipads": level.helipads.len(),
        "runways": level.runways.len(),
        "routes": level.routes.len(),
        "length_m": length_m,
    })
}

fn add_vehicle(facts: &mut Map<String, Value>, definition: &Definition) {
    let rounded = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
    let drive = |engine: &EngineDef, gearbox: &GearboxDef| {
        let curve = || engine.torque_curve_rpm_nm.iter();
        let peak_power =
            curve().map(|[rpm, torque]| rpm * torque * std::f32::consts::TAU / 60e3).fold(0.0, f32::max);
        json!({
            "peak_torque_nm": rounded(curve().map(|point| point[1]).fold(0.0, f32::max)),
            "peak_power_kw": rounded(if peak_power < 10.0 { peak_power } else { peak_power.round() }),
            "gears": gearbox.ratios.len(),
            "gearbox": match gearbox.cvt {
                Some(_) => "cvt",
                None if gearbox.is_manual(engine) => "manual",
                None => "automatic",
            },
        })
    };
    let propelled = |propeller: &PropellerDef| json!({ "peak_power_kw": rounded(propeller.power_kw * if propeller.mirrored { 2.0 } else { 1.0 }) });
    let (model, mut found) = (&definition.model, Vec::new());
    let kind = if model.body().is_some() { "vehicle" } else { model.name() };
    let fitted = |parts: &[PartDef]| {
        let describe =
            |part: &PartDef| json!({ "name": part.name, "behaviour": part.behaviour, "seat": part.seat });
        parts.iter().map(describe).collect::<Vec<_>>()
    };
    found.push(json!({ "kind": kind, "name": definition.name, "model": model.name() }));
    found.extend(model.body().map(|body| {
        json!({
            "mass_kg": rounded(body.mass_kg),
            "seats": body.seats.iter().map(|seat| &seat.name).collect::<Vec<_>>(),
            "couplings": body.couplings.iter().map(|coupling| &coupling.name).collect::<Vec<_>>(),
            "parts": fitted(&body.parts),
        })
    }));
    match model {
        ModelDef::Car(car) => found.extend([
            json!({
                "wheels": model.wheels().len(),
                "driven_wheels": model.wheels().iter().filter(|wheel| car.axles[wheel.axle].drive > 0.0).count(),
                "wheelbase_m": rounded(car.wheelbase()),
            }),
            drive(&car.engine, &car.gearbox),
        ]),
        ModelDef::Trailer(_) => found.push(json!({ "wheels": model.wheels().len() })),
        ModelDef::Tracked(def) => found
            .extend([json!({ "wheels": 2 * def.tracks.wheels_m.len() }), drive(&def.engine, &def.gearbox)]),
        ModelDef::Helicopter(def) => found.push(json!({ "peak_power_kw": rounded(def.engine.power_kw) })),
        ModelDef::Plane(plane) => found.push(propelled(&plane.propeller)),
        ModelDef::Boat(boat) => found.push(propelled(&boat.propeller)),
        ModelDef::Custom(def) => found.push(json!({ "behaviour": def.behaviour })),
        ModelDef::Character(def) => found.push(
            json!({ "mass_kg": rounded(def.mass_kg), "height_m": rounded(def.height_m), "parts": fitted(&def.parts) }),
        ),
        ModelDef::Mover(def) => found.push(json!({ "travel": def.travel, "points": def.path_m.len() })),
        ModelDef::Projectile(def) => found.push(json!({
            "mass_kg": rounded(def.mass_kg),
            "damage": rounded(def.damage),
            "blast_radius_m": def.blast.map(|blast| rounded(blast.radius_m)),
        })),
        ModelDef::Prop(def) => found.push(json!({
            "mass_kg": rounded(def.mass_kg),
            "parts": fitted(&def.parts),
            "always_predicted": def.always_predicted,
        })),
        ModelDef::Pickup(def) => {
            let fields: Vec<_> = def.gives.iter().map(|gift| &gift.field).collect();
            found.push(json!({ "gives": fields, "respawn_s": def.respawn_s.map(rounded) }));
        }
        ModelDef::Proxy(def) => found.push(json!({ "mass_kg": rounded(def.mass_kg) })),
        _ => {}
    }
    found.into_iter().for_each(|object| add(facts, object));
}

//! `fullcircle check`.

use std::path::PathBuf;

use fullcircle::sim::car::{EngineDef, GearboxDef};
use fullcircle::sim::level::{Level, LevelDef, Route};
use fullcircle::sim::vehicle::PropellerDef;
use fullcircle::sim::{Definition, ModelDef};
use fullcircle_assets::{is_level, load_level, load_vehicle};
use serde_json::{Value, json};

use crate::Failure;
use crate::output::print_object;

#[derive(clap::Args)]
pub struct Check {
    /// A vehicle (.toml) or a circuit (.csv, .tsv or .txt)
    file: PathBuf,
    /// Print one JSON object, also for a bad file
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> Result<(), Failure> {
        let described = self.describe();
        if let (true, Err(Failure::File(error))) = (self.json, &described) {
            print_object(
                &json!({ "error": error.to_string(), "line": error.line(), "help": error.mend() }),
                true,
            )?;
        }
        print_object(&described?, self.json)
    }

    fn describe(&self) -> Result<Value, Failure> {
        if is_level(&self.file) {
            let level = load_level(&self.file)?;
            Level::new(&level)?;
            Ok(circuit(&level))
        } else {
            Ok(vehicle(&load_vehicle(&self.file)?))
        }
    }
}

fn circuit(level: &LevelDef) -> Value {
    let route = level.routes.first();
    json!({
        "kind": "circuit",
        "name": level.name,
        "length_m": route.map(Route::length),
        "points": route.map(|route| route.points_m.len()),
        "spawns": level.spawns.len(),
    })
}

fn vehicle(definition: &Definition) -> Value {
    let rounded = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
    let drive = |engine: &EngineDef, gearbox: &GearboxDef| {
        let curve = || engine.torque_curve_rpm_nm.iter();
        let peak_power =
            curve().map(|[rpm, torque]| rpm * torque * std::f32::consts::TAU / 60e3).fold(0.0, f32::max);
        json!({
            "peak_torque_nm": rounded(curve().map(|point| point[1]).fold(0.0, f32::max)),
            "peak_power_kw": rounded(peak_power.round()),
            "gears": gearbox.ratios.len(),
            "gearbox": if gearbox.automatic.is_some() { "automatic" } else { "manual" },
        })
    };
    let propelled = |propeller: &PropellerDef| json!({ "peak_power_kw": rounded(propeller.power_kw * if propeller.mirrored { 2.0 } else { 1.0 }) });
    let (model, mut parts) = (&definition.model, Vec::new());
    parts.push(json!({ "kind": "vehicle", "name": definition.name, "model": model.name() }));
    parts.extend(model.body().map(|body| {
        json!({
            "mass_kg": rounded(body.mass_kg),
            "seats": body.seats.iter().map(|seat| &seat.name).collect::<Vec<_>>(),
            "couplings": body.couplings.iter().map(|coupling| &coupling.name).collect::<Vec<_>>(),
        })
    }));
    match model {
        ModelDef::Car(car) => parts.extend([
            json!({
                "wheels": 2 * car.axles.len(),
                "driven_wheels": 2 * car.axles.iter().filter(|axle| axle.drive > 0.0).count(),
                "wheelbase_m": rounded(car.wheelbase()),
            }),
            drive(&car.engine, &car.gearbox),
        ]),
        ModelDef::Trailer(trailer) => parts.push(json!({ "wheels": 2 * trailer.axles.len() })),
        ModelDef::Tracked(def) => parts
            .extend([json!({ "wheels": 2 * def.tracks.wheels_m.len() }), drive(&def.engine, &def.gearbox)]),
        ModelDef::Helicopter(def) => parts.push(json!({ "peak_power_kw": rounded(def.engine.power_kw) })),
        ModelDef::Plane(plane) => parts.push(propelled(&plane.propeller)),
        ModelDef::Boat(boat) => parts.push(propelled(&boat.propeller)),
        _ => {}
    }
    parts
        .iter()
        .filter_map(Value::as_object)
        .flatten()
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

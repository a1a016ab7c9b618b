//! `fullcircle check`.

use std::path::PathBuf;

use fullcircle::sim::level::{Level, LevelDef, Route};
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
    let ModelDef::Car(car) = &definition.model else {
        return json!({ "kind": "vehicle", "name": definition.name });
    };
    let curve = || car.engine.torque_curve_rpm_nm.iter();
    let peak_power =
        curve().map(|[rpm, torque]| rpm * torque * std::f32::consts::TAU / 60e3).fold(0.0, f32::max);
    let rounded = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
    json!({
        "kind": "vehicle",
        "name": definition.name,
        "mass_kg": rounded(car.body.mass_kg),
        "wheels": 2 * car.axles.len(),
        "driven_wheels": 2 * car.axles.iter().filter(|axle| axle.drive > 0.0).count(),
        "wheelbase_m": rounded(car.wheelbase()),
        "peak_torque_nm": rounded(curve().map(|point| point[1]).fold(0.0, f32::max)),
        "peak_power_kw": rounded(peak_power.round()),
        "gears": car.gearbox.ratios.len(),
        "gearbox": if car.gearbox.automatic.is_some() { "automatic" } else { "manual" },
    })
}

//! JSON Schemas of users' files, for completion in editors.
//!
//! A test generates them from the types that files are read into. They are kept as files, since the code that
//! generates them is slow to compile.

use serde_json::Value;

/// The JSON Schema of a vehicle's file. No key is required, since a file may extend another.
pub fn vehicle_schema() -> Value {
    parse(include_str!("../schemas/vehicle.json"))
}

/// The JSON Schema of a level's TOML file.
pub fn level_schema() -> Value {
    parse(include_str!("../schemas/level.json"))
}

/// The JSON Schema of a scenario's file.
pub fn scenario_schema() -> Value {
    parse(include_str!("../schemas/scenario.json"))
}

fn parse(schema: &str) -> Value {
    serde_json::from_str(schema).expect("the schemas are checked by a test")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{level, scenario, vehicle};

    #[test]
    fn each_schema_is_that_of_its_types() {
        let schemas = [
            ("vehicle", vehicle_schema(), vehicle::schema::generate()),
            ("level", level_schema(), schemars::schema_for!(level::file::Level).to_value()),
            ("scenario", scenario_schema(), schemars::schema_for!(scenario::file::Scenario).to_value()),
        ];
        for (name, kept, generated) in schemas {
            let (file, generated) = (format!("schemas/{name}.json"), format!("{generated:#}\n"));
            if std::env::var_os("FULLCIRCLE_REGENERATE").is_some() {
                std::fs::write(format!("{}/{file}", env!("CARGO_MANIFEST_DIR")), generated).unwrap();
            } else {
                // Both are parsed, because a number may not come back from JSON with the same bits.
                let is_current = kept == parse(&generated);
                assert!(is_current, "{file} is out of date; run the tests with FULLCIRCLE_REGENERATE=1");
            }
        }
    }
}

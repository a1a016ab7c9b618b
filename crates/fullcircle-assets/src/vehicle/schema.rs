//! Generating the JSON Schema of vehicle files.

use fullcircle_sim::PropDef;
use fullcircle_sim::boat::BoatDef;
use fullcircle_sim::car::{CarDef, TrackedDef, TrailerDef};
use fullcircle_sim::character::CharacterDef;
use fullcircle_sim::helicopter::HelicopterDef;
use fullcircle_sim::model::CustomDef;
use fullcircle_sim::mover::MoverDef;
use fullcircle_sim::pickup::PickupDef;
use fullcircle_sim::plane::PlaneDef;
use fullcircle_sim::projectile::ProjectileDef;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::header::Header;
use super::motor::{self, Motor};

/// Every key of every model, with its meaning. No key is required, since a file may extend another.
pub fn generate() -> Value {
    let generator = &mut SchemaSettings::draft07().into_generator();
    let mut header = Header::json_schema(generator).to_value();
    type Describe = fn(&mut SchemaGenerator) -> schemars::Schema;
    let models: [(&str, Describe); 13] = [
        ("car", CarDef::json_schema),
        ("trailer", TrailerDef::json_schema),
        ("tracked", TrackedDef::json_schema),
        ("helicopter", HelicopterDef::json_schema),
        ("plane", PlaneDef::json_schema),
        ("boat", BoatDef::json_schema),
        ("custom", CustomDef::json_schema),
        ("character", CharacterDef::json_schema),
        ("mover", MoverDef::json_schema),
        ("projectile", ProjectileDef::json_schema),
        ("pickup", PickupDef::json_schema),
        ("proxy", PropDef::json_schema),
        ("prop", PropDef::json_schema),
    ];
    let choices = models.map(|(name, describe)| {
        let mut schema = describe(generator).to_value();
        header["properties"]["model"] =
            json!({ "const": name, "description": "Which sort of vehicle it is." });
        for key in Header::KEYS {
            schema["properties"][key] = header["properties"][key].clone();
        }
        if name == "car" {
            schema["properties"][motor::KEY] = generator.subschema_for::<Motor>().to_value();
        }
        schema
    });
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Fullcircle vehicle",
        "anyOf": choices,
        "definitions": generator.take_definitions(true),
    });
    schema["definitions"]["TyreDef"]["properties"][super::tyres::FILE_KEY] = json!({
        "type": "string",
        "description": "A Magic Formula tyre file (.tir), from this file's folder. It fills in `formula`.",
    });
    loosen(&mut schema);
    schema
}

/// Allows what a file that extends another may do: leave keys out, and change items of a list by number.
fn loosen(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(loosen),
        Value::Object(keys) => {
            keys.values_mut().for_each(loosen);
            keys.remove("required");
            // With nothing required, an empty table suits every sort.
            if let Some(choices) = keys.remove("oneOf") {
                keys.insert("anyOf".into(), choices);
            }
            if let Some(item) = keys.get("items").filter(|item| item.get("$ref").is_some()).cloned() {
                keys.insert("type".into(), json!(["array", "object"]));
                keys.insert("patternProperties".into(), json!({ "^([0-9]+|all)$": item }));
                keys.insert("additionalProperties".into(), false.into());
            }
        }
        _ => {}
    }
}

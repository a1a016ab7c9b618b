//! Fields and inputs as a person reads them: a control in percent or degrees, and not in the steps of its byte.

use fullcircle::Difference;
use fullcircle::sim::model::{Axis, Control};
use fullcircle::sim::{Input, Kind, Quat, State, Vec3};
use serde::Serialize;
use serde_json::{Value, json};

/// The fields whose three parts are the world's axes.
const VECTORS: [&str; 3] = ["position", "velocity", "angular_velocity"];

/// One quantity that a client had wrong.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Reading {
    name: String,
    /// A button's is `"button"`, and its values are 0 and 1.
    unit: &'static str,
    /// What the client had and what it should have had, unless only their difference is known.
    values: Option<[f64; 2]>,
    difference: f64,
}

impl Reading {
    fn new(name: String, unit: &'static str, values: [f64; 2]) -> Self {
        let difference = values[1] - values[0];
        let difference =
            if unit == "°" { (difference + 180.0).rem_euclid(360.0) - 180.0 } else { difference };
        Self { name, unit, values: Some(values), difference }
    }
}

/// A field's place in the state, what the client had, and what it should have had.
type Pair = (usize, [f64; 2]);

/// All that differs between two states.
pub(super) fn between(kind: &Kind, predicted: &State, actual: &State) -> Vec<Reading> {
    let (fields, mut all) = (kind.schema().fields(), Difference::between(kind.schema(), predicted, actual));
    all.extend(Difference::unchanged_parts(kind.schema(), actual, &all));
    let place = |one: &Difference| fields.iter().position(|field| *field == one.field);
    read(kind, all.iter().filter_map(|one| Some((place(one)?, [one.predicted, one.actual]))).collect())
}

/// Fields by their paths, and by their `places` where those are known. One that the kind lacks stays as it is given.
pub(super) fn by_path(kind: Option<&Kind>, given: &[(String, f64, f64)], places: &[usize]) -> Vec<Reading> {
    let paths: Vec<String> = kind
        .map(|kind| kind.schema().fields().iter().map(|field| kind.path_of(field)).collect())
        .unwrap_or_default();
    let (mut known, mut unknown) = (Vec::new(), Vec::new());
    for (index, (path, predicted, actual)) in given.iter().enumerate() {
        let mut namesakes = (0..paths.len()).filter(|&place| paths[place] == *path);
        let only = namesakes.next().filter(|_| namesakes.next().is_none());
        match places.get(index).copied().filter(|&place| paths.get(place) == Some(path)).or(only) {
            Some(place) => known.push((place, [*predicted, *actual])),
            None if predicted != actual => {
                unknown.push(Reading::new(path.clone(), "", [*predicted, *actual]))
            }
            None => {}
        }
    }
    [kind.map(|kind| read(kind, known)).unwrap_or_default(), unknown].concat()
}

/// Inputs come first, since the rest may only follow from them.
fn read(kind: &Kind, mut pairs: Vec<Pair>) -> Vec<Reading> {
    let fields = kind.schema().fields();
    let mut readings = inputs(kind, &pairs);
    pairs.retain(|(place, _)| !kind.schema().input_fields().contains(place));
    pairs.sort_by_key(|(place, _)| *place);
    for group in pairs.chunk_by(|a, b| fields[a.0].name() == fields[b.0].name()) {
        match <&[Pair; 4]>::try_from(group) {
            Ok(parts) if kind.path_of(&fields[parts[0].0]) == "rotation[0]" => {
                readings.extend(rotation(parts))
            }
            _ => readings.extend(group.iter().map(|&(place, values)| {
                let (field, path) = (&fields[place], kind.path_of(&fields[place]));
                let axis = field.part().and_then(|part| ["x", "y", "z"].get(part));
                let name = match axis.filter(|_| VECTORS.contains(&field.name()) && path == field.to_string())
                {
                    Some(axis) => format!("{} {axis}", field.name()),
                    None => path,
                };
                Reading::new(name, field.unit(), values)
            })),
        }
    }
    readings.retain(|reading| reading.difference != 0.0);
    readings
}

fn inputs(kind: &Kind, pairs: &[Pair]) -> Vec<Reading> {
    let (schema, mut start) = (kind.schema(), kind.schema().input_fields().start);
    // Each seat has its axes' bytes, and then its buttons.
    let seats = schema.fields()[schema.input_fields()].split_inclusive(|field| field.name() == "buttons");
    let mut readings = Vec::new();
    for (seat, fields) in schema.stations().zip(seats) {
        let input = |side: usize, filler: u8| {
            let mut input = Input::default();
            input.axes.fill(filler);
            for (place, values) in pairs.iter().filter(|pair| (start..start + fields.len()).contains(&pair.0))
            {
                match input.axes.get_mut(place - start).filter(|_| place - start + 1 < fields.len()) {
                    Some(byte) => *byte = values[side] as i64 as u8,
                    None => input.buttons = values[side] as u16,
                }
            }
            input
        };
        readings.extend(kind.controls(seat).map(|control| {
            let (unit, scale) = unit_of(&control);
            let values = |filler| [0, 1].map(|side| f64::from(control.get(input(side, filler))) * scale);
            let reading = Reading::new(control.to_string(), unit, values(0));
            // A value that depends on the filler is of an angle that lacks one of its two bytes.
            Reading { values: reading.values.filter(|&whole| whole == values(1)), ..reading }
        }));
        start += fields.len();
    }
    readings
}

/// A control's unit, and how many of them its own value of 1 is.
fn unit_of(control: &Control) -> (&'static str, f64) {
    match control.axis() {
        None => ("button", 1.0),
        Some(Axis::Angle) => ("°", 1.0_f64.to_degrees()),
        Some(_) => ("%", 100.0),
    }
}

/// Yaw is to the left of -Z, pitch lifts the nose, and roll lifts the right side.
fn rotation(parts: &[Pair; 4]) -> [Reading; 3] {
    let angles = [0, 1].map(|side| {
        let turn = Quat::from_array(parts.map(|(_, values)| values[side] as f32));
        let [right, up, forward] = [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|axis| (turn * axis).as_dvec3());
        [(-forward.x).atan2(-forward.z), forward.y.atan2(forward.x.hypot(forward.z)), right.y.atan2(up.y)]
    });
    let reading = |(index, name): (usize, &str)| {
        Reading::new(format!("rotation: {name}"), "°", angles.map(|side| side[index].to_degrees()))
    };
    [(0, "yaw"), (1, "pitch"), (2, "roll")].map(reading)
}

/// For each seat that has controls, their names and sorts, and where a page finds each: its first byte, or its bit.
pub(super) fn controls(kind: &Kind) -> Value {
    let describe = |control: Control| {
        let mut probe = Input::default();
        control.set(&mut probe, 1.0);
        let byte = probe.axes.iter().position(|&byte| byte != 0);
        let sort = control.axis().map_or("button".into(), |axis| format!("{axis:?}").to_lowercase());
        let at = byte.unwrap_or(probe.buttons.trailing_zeros() as usize);
        let mut described = json!({ "name": control.to_string(), "sort": sort, "at": at });
        if let Some(low) = packed_low_bits(&control) {
            described["low"] = json!(low);
        }
        described
    };
    let seats = kind.schema().stations();
    Value::Object(seats.map(|seat| (seat.to_string(), kind.controls(seat).map(describe).collect())).collect())
}

/// For an angle that keeps only 12 bits, the byte that has its last four, and their shift in it.
fn packed_low_bits(control: &Control) -> Option<[usize; 2]> {
    let mut probe = Input::default();
    control.set(&mut probe, f32::from(0xf7_u8) * std::f32::consts::TAU / 65536.0);
    let byte = probe.axes.iter().position(|byte| [0xf0, 0x0f].contains(byte));
    byte.filter(|_| control.axis() == Some(Axis::Angle))
        .map(|byte| [byte, probe.axes[byte].trailing_zeros() as usize])
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use fullcircle::sim::{Body, DVec3, KindId, Seat, Setting, SettingDef, World};
    use fullcircle_assets::{builtin_level, preset};

    use super::*;

    /// Two tanks after a tick in which one seat's controls had these two values.
    fn tanks(seat: u8, names: &[&str], values: [f32; 2]) -> (Arc<Setting>, [State; 2]) {
        let setting = Setting::new(SettingDef::new(builtin_level(), vec![preset("tank").unwrap()])).unwrap();
        let kind = &setting.kinds()[0];
        let states = values.map(|value| {
            let (mut world, mut input) = (World::new(setting.clone()), Input::default());
            let entity = world.spawn(KindId(0), Body::at(DVec3::Y * 500.0, Quat::IDENTITY)).unwrap();
            let is_named = |control: &Control| names.contains(&control.name());
            kind.controls(seat).filter(is_named).for_each(|control| control.set(&mut input, value));
            world.step_seats(&[(Seat { entity, index: seat }, input)]);
            world.get(entity).unwrap().state.clone()
        });
        (setting, states)
    }

    fn assert_reads(reading: &Reading, name: &str, unit: &str, values: [f64; 2], within: f64) {
        let is_close = reading.values.unwrap().iter().zip(values).all(|(a, b)| (a - b).abs() <= within);
        assert!(reading.name.ends_with(name) && reading.unit == unit && is_close, "{reading:?}");
    }

    #[test]
    fn controls_are_in_percent_and_degrees_and_buttons_have_names() {
        let (setting, [a, b]) = tanks(0, &["steer"], [-0.5, 0.52]);
        assert_reads(&between(&setting.kinds()[0], &a, &b)[0], "steer", "%", [-50.0, 52.0], 0.5);
        // These differ only in their low bytes.
        let (setting, [a, b]) = tanks(1, &["heading"], [1.0, 1.002]);
        assert_reads(&between(&setting.kinds()[0], &a, &b)[0], "heading", "°", [57.296, 57.410], 0.01);
        let (setting, [a, b]) = tanks(1, &["heading"], [3.1, -3.1]);
        assert!((between(&setting.kinds()[0], &a, &b)[0].difference - 4.766).abs() < 0.01);
        let (setting, [a, b]) = tanks(1, &["fire"], [0.0, 1.0]);
        assert_reads(&between(&setting.kinds()[0], &a, &b)[0], "fire", "button", [0.0, 1.0], 0.0);
    }

    #[test]
    fn half_an_angle_gives_only_its_difference() {
        let (setting, [a, b]) = tanks(1, &["heading"], [1.0, 1.002]);
        let kind = &setting.kinds()[0];
        let one = Difference::between(kind.schema(), &a, &b)[0];
        let given = [(kind.path_of(&one.field), one.predicted, one.actual), ("gone".into(), 1.0, 3.0)];
        let [half, unknown] = &by_path(Some(&setting.kinds()[0]), &given, &[])[..] else { panic!() };
        assert!(half.values.is_none() && (half.difference - 0.115).abs() < 0.01, "{half:?}");
        assert_reads(unknown, "gone", "", [1.0, 3.0], 0.0);
    }

    #[test]
    fn a_pose_is_in_metres_and_degrees() {
        let (setting, _) = tanks(0, &[], [0.0; 2]);
        let kind = &setting.kinds()[0];
        let [a, b] = [(0.0, 0.1), (0.25, 0.3)]
            .map(|(z, yaw)| kind.state_at(Body::at(DVec3::Z * z, Quat::from_rotation_y(yaw))).unwrap());
        let [along, yaw] = &between(&setting.kinds()[0], &a, &b)[..] else { panic!() };
        assert_reads(along, "position z", "m", [0.0, 0.25], 0.0);
        assert_reads(yaw, "yaw", "°", [5.730, 17.189], 0.01);
    }
}

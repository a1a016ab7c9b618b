//! Tyres that a vehicle file takes from a `.tir` file, or from the game.

use fullcircle_sim::car::{MagicFormula, TyreDef};
use toml::{Table, Value};

use super::merge::{for_all, get, get_mut};
use crate::reading::recovery::{join, split};
use crate::reading::toml_file::{self, SETTINGS};
use crate::tir::Tir;

/// The key that names a file. No definition has it, since the file's contents take its place.
pub(super) const FILE_KEY: &str = "tir";

/// The field of each tyre that a vehicle has.
pub(super) fn all(table: &Table) -> Vec<String> {
    let count = table.get("axles").and_then(Value::as_array).map_or(0, Vec::len);
    let fields = (0..count).map(|axle| format!("axles.{axle}.tyre")).chain(["tracks.tread".into()]);
    fields.filter(|field| get(table, field).is_some_and(Value::is_table)).collect()
}

/// A tyre's key as a file writes it, if it does: for this axle, or for all.
pub(super) fn as_written(own: &Table, tyre: &str, key: &str) -> Option<String> {
    let field = format!("{tyre}.{key}");
    [field.clone(), for_all(&field)].into_iter().find(|field| get(own, field).is_some())
}

/// Whether a field is one of those that say which sort a tyre is.
pub(super) fn is_sort(field: &str) -> bool {
    let (holder, key) = split(field);
    ["formula", "behaviour"].contains(&key) && ["tyre", "tread"].contains(&split(holder).1)
}

fn keys_mut<'a>(table: &'a mut Table, tyre: &str) -> Option<&'a mut Table> {
    get_mut(table, tyre)?.as_table_mut()
}

/// Where a file gives another sort of tyre than what it extends, the keys of the old sort go.
pub(super) fn forget_replaced(base: &mut Table, own: &Table) {
    for tyre in all(base) {
        let gives = |key: &str| as_written(own, &tyre, key).is_some();
        let Some(keys) = keys_mut(base, &tyre) else { continue };
        let old: &[&str] = if gives(FILE_KEY) || gives("formula") && !keys.contains_key("formula") {
            &["formula", "behaviour", SETTINGS, "grip", "stiffness", "relaxation_m"]
        } else if gives("behaviour") {
            &["formula"]
        } else {
            continue;
        };
        keys.retain(|key, _| !old.contains(&key) && !TyreDef::SIMPLE_KEYS.contains(&key));
    }
}

/// Puts a file's contents in the place of its name. Keys that the vehicle's own file gives are left alone, and so are
/// the wheel's sizes, which its gearing and its body were made for.
pub(super) fn fit(table: &mut Table, own: &Table, tyre: &str, tir: &Tir) {
    let is_sprung = get(table, &join(split(tyre).0, "suspension.unsprung_kg")).is_some();
    let Some(keys) = keys_mut(table, tyre) else { return };
    keys.remove(FILE_KEY);
    if let Some(formula) = keys.entry("formula").or_insert(Table::new().into()).as_table_mut() {
        for (name, &value) in &tir.formula.0 {
            formula.entry(name).or_insert(value.into());
        }
    }
    let sizes = [("radius_m", tir.radius), ("width_m", tir.width)];
    for (key, size) in sizes.into_iter().filter_map(|(key, size)| Some((key, size?))) {
        keys.entry(key).or_insert(size.into());
    }
    let measured = [
        ("rolling_resistance", tir.rolling_resistance.map(Value::from)),
        ("relaxation_m", tir.relaxation.map(|lengths| lengths.to_vec().into())),
        ("spring_n_m", tir.spring.filter(|_| is_sprung).map(Value::from)),
    ];
    let wanted = measured.into_iter().filter(|(key, _)| as_written(own, tyre, key).is_none());
    keys.extend(wanted.filter_map(|(key, value)| Some((key.to_owned(), value?))));
}

/// Gives each formula's own grip and stiffness to a tyre that has none. This comes last, since any file may change a
/// coefficient.
pub(super) fn complete(table: &mut Table) {
    for tyre in all(table) {
        let Some(keys) = keys_mut(table, &tyre) else { continue };
        let Some(coefficients) = keys.get("formula").and_then(Value::as_table) else { continue };
        // A bad formula is refused by its own key, whatever stands in here.
        let formula =
            toml_file::read_table::<MagicFormula>(coefficients).ok().filter(|it| it.check().is_ok());
        let own = formula.map_or([[1.0; 2]; 2], |formula| [formula.grip(), formula.stiffness()]);
        for (key, pair) in ["grip", "stiffness"].into_iter().zip(own) {
            keys.entry(key).or_insert(pair.to_vec().into());
        }
    }
}

//! Parts and their settings, as files write them.

use toml::{Table, Value};

use super::merge::get;
use crate::reading::toml_file::SETTINGS;

/// A vehicle's parts, and a character's or a prop's.
pub(super) const LISTS: [&str; 2] = ["body.parts", "parts"];

pub(super) fn name(part: &Value) -> Option<&str> {
    part.get("name")?.as_str()
}

/// What one file calls a field of the merged whole, or `None` if it lists parts but not that one. Parts
/// merge by name, so their numbers differ from file to file.
pub(super) fn as_written(field: &str, merged: &Table, own: &Table) -> Option<String> {
    let listed = LISTS.into_iter().find_map(|list| {
        let rest = field.strip_prefix(list)?.strip_prefix('.')?;
        let (index, rest) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
        let up_to = get(merged, list)?.as_array()?.get(..=index.parse().ok()?)?;
        Some((list, up_to.split_last()?, get(own, list)?.as_array()?, rest))
    });
    let Some((list, (part, earlier), written, rest)) = listed else { return Some(field.into()) };
    let is_namesake = |other: &&Value| name(other) == name(part);
    let mut namesakes = written.iter().enumerate().filter(|(_, other)| is_namesake(other));
    let (index, _) = namesakes.nth(earlier.iter().filter(is_namesake).count())?;
    Some(format!("{list}.{index}{rest}"))
}

/// The first setting that JSON cannot carry. Unchecked, `nan` would read as a setting that was left out.
pub(super) fn unusable_setting(file: &Table) -> Option<String> {
    fn search(key: &str, value: &Value, is_setting: bool) -> Option<String> {
        let is_setting = is_setting || key == SETTINGS;
        let inner = match value {
            Value::Table(table) => table.iter().find_map(|(key, value)| search(key, value, is_setting)),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .find_map(|(index, item)| search(&index.to_string(), item, is_setting)),
            Value::Float(number) if number.is_finite() => None,
            Value::Float(_) | Value::Datetime(_) => return is_setting.then(|| key.into()),
            _ => None,
        };
        inner.map(|inner| format!("{key}.{inner}"))
    }
    file.iter().find_map(|(key, value)| search(key, value, false))
}

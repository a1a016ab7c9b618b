//! Laying one file's keys over another's. A field is named by its path, such as `axles.1.track_m`.

use toml::{Table, Value};

use super::{parts, springs};
use crate::reading::toml_file::SETTINGS;

/// The keys whose value is one of several sorts, so that another sort replaces it whole.
const CHOICES: [&str; 7] =
    ["shape", "joint", "differential", "centre_differential", "model", "forward", "travel"];

/// Lets the names of those sorts be written in any letter case.
pub(super) fn lower_variants(table: &mut Table) {
    for (key, value) in table {
        match value {
            _ if key == SETTINGS => {}
            Value::String(name) if CHOICES.contains(&key.as_str()) => *name = name.to_lowercase(),
            Value::Table(inner) => lower_variants(inner),
            Value::Array(items) => items.iter_mut().filter_map(Value::as_table_mut).for_each(lower_variants),
            _ => {}
        }
    }
}

/// Tables merge. A table over a list changes the items that it numbers, after `all` has changed every one.
/// Parts merge by name. Anything else replaces. An error is a field, and what is wrong there.
pub(super) fn overlay(base: &mut Table, own: Table, path: &str) -> Result<(), (String, String)> {
    if own.get("behaviour").is_some_and(|behaviour| base.get("behaviour") != Some(behaviour)) {
        base.remove(SETTINGS);
    }
    if path.ends_with(".suspension") {
        springs::drop_replaced(base, &own);
    }
    for (key, value) in own {
        let field = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        if key == "all" || key.parse::<usize>().is_ok() {
            return Err((field, "there is no such list to change; give the whole list, or `extends`".into()));
        }
        if value.is_table() {
            base.entry(&key).or_insert(Table::new().into());
        }
        match base.get_mut(&key) {
            Some(below) if key == SETTINGS => overlay_settings(below, value),
            Some(below) => overlay_value(below, value, CHOICES.contains(&key.as_str()), field)?,
            None => _ = base.insert(key, value),
        }
    }
    Ok(())
}

/// No key has a meaning here: tables merge, and anything else replaces.
fn overlay_settings(base: &mut Value, own: Value) {
    match (base, own) {
        (Value::Table(base), Value::Table(own)) => {
            for (key, value) in own {
                overlay_settings(base.entry(key).or_insert(false.into()), value);
            }
        }
        (base, own) => *base = own,
    }
}

fn overlay_value(
    base: &mut Value,
    own: Value,
    is_choice: bool,
    field: String,
) -> Result<(), (String, String)> {
    match (base, own) {
        (Value::Table(base), Value::Table(own)) if !is_choice || base.keys().eq(own.keys()) => {
            overlay(base, own, &field)?
        }
        (Value::Array(items), Value::Array(own)) if parts::LISTS.contains(&&*field) && !own.is_empty() => {
            let mut unchanged: Vec<usize> = (0..items.len()).collect();
            for (index, part) in own.into_iter().enumerate() {
                match unchanged.iter().position(|&at| parts::name(&items[at]) == parts::name(&part)) {
                    Some(at) => overlay_value(
                        &mut items[unchanged.remove(at)],
                        part,
                        false,
                        format!("{field}.{index}"),
                    )?,
                    None => items.push(part),
                }
            }
        }
        (Value::Array(items), Value::Table(mut own)) => {
            if let Some(all) = own.remove("all") {
                items
                    .iter_mut()
                    .try_for_each(|item| overlay_value(item, all.clone(), false, format!("{field}.all")))?;
            }
            for (key, value) in own {
                let (field, count) = (format!("{field}.{key}"), items.len());
                match key.parse::<usize>().ok().and_then(|index| items.get_mut(index)) {
                    Some(item) => overlay_value(item, value, false, field)?,
                    None => {
                        return Err((
                            field,
                            format!(
                                "the list has {count} items; name one from 0, or `all`, or give the whole list"
                            ),
                        ));
                    }
                }
            }
        }
        (base, own) => *base = own,
    }
    Ok(())
}

pub(super) fn get<'a>(table: &'a Table, field: &str) -> Option<&'a Value> {
    let mut steps = field.split('.');
    let first = table.get(steps.next()?)?;
    steps.try_fold(first, |value, step| value.get(step).or_else(|| value.get(step.parse::<usize>().ok()?)))
}

pub(super) fn get_mut<'a>(table: &'a mut Table, field: &str) -> Option<&'a mut Value> {
    let mut steps = field.split('.');
    let first = table.get_mut(steps.next()?)?;
    steps.try_fold(first, |value, step| {
        if value.is_array() { value.get_mut(step.parse::<usize>().ok()?) } else { value.get_mut(step) }
    })
}

/// Items have the numbers that they had before any was removed. An error is a field that is not there.
pub(super) fn remove_all<'a>(table: &mut Table, fields: &'a [String]) -> Result<(), &'a str> {
    let mut fields: Vec<&str> = fields.iter().map(String::as_str).collect();
    let step = |step: &str| (step.parse::<usize>().ok(), step.to_lowercase());
    fields.sort_by_cached_key(|field| field.split('.').map(step).collect::<Vec<_>>());
    fields.dedup();
    fields.into_iter().rev().try_for_each(|field| remove(table, field).map(drop).ok_or(field))
}

pub(super) fn remove(table: &mut Table, field: &str) -> Option<Value> {
    let ours = field.to_ascii_lowercase().find(SETTINGS).map_or(field.len(), |at| at + SETTINGS.len());
    let field = field[..ours].to_lowercase() + &field[ours..];
    let Some((parent, key)) = field.rsplit_once('.') else { return table.remove(&field) };
    match get_mut(table, parent)? {
        Value::Table(parent) => parent.remove(key),
        Value::Array(items) => {
            key.parse().ok().filter(|&index: &usize| index < items.len()).map(|index| items.remove(index))
        }
        _ => None,
    }
}

/// The same field of every item of its lists.
pub(super) fn for_all(field: &str) -> String {
    field
        .split('.')
        .map(|step| if step.parse::<usize>().is_ok() { "all" } else { step })
        .collect::<Vec<_>>()
        .join(".")
}

//! What every TOML file shares: keys in any letter case, and errors that have a line and a suggestion.

mod deserializer;

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use deserializer::{ExtraItems, Mismatch, deserialize};
use serde::de::DeserializeOwned;
use toml_spanner::{Arena, Array, Item, Key, Span, Table, ValueMut};

use super::error::Errors;
use super::recovery::{self, as_written};
use super::text::Text;
use crate::FileError;

/// The table whose keys belong to a custom model, so that none of our rules about keys hold inside it.
pub(crate) const SETTINGS: &str = "settings";
/// Tables and lists inside one another.
const MAX_DEPTH: usize = 128;

/// Reads a file in this `format` as the type that describes it. `help` is for errors that have no suggestion.
pub(crate) fn read<T: DeserializeOwned>(text: &Text, format: i64, help: &str) -> Result<T, FileError> {
    read_if(text, format, help, |_| Ok(()))
}

/// As [`read`], if the file's keys pass `check`.
pub(crate) fn read_if<T: DeserializeOwned>(
    text: &Text,
    format: i64,
    help: &str,
    check: impl FnOnce(&Item) -> Result<(), FileError>,
) -> Result<T, FileError> {
    let arena = Arena::new();
    let root = &parse(text, &arena, help)?;
    check_format(text, root, format)?;
    check(root)?;
    deserialize(root, &text.content, ExtraItems::Ignored).map_err(|mismatch| explain(text, &mismatch, help))
}

/// Reads keys that no one file has, such as those of a vehicle and all that it extends.
pub(crate) fn read_table<T: DeserializeOwned>(table: &toml::Table) -> Result<T, Mismatch> {
    let arena = Arena::new();
    deserialize(&tree_of(table, &arena), "", ExtraItems::Refused)
}

fn tree_of<'a>(table: &'a toml::Table, arena: &'a Arena) -> Item<'a> {
    fn item_of<'a>(value: &'a toml::Value, arena: &'a Arena) -> Item<'a> {
        match value {
            toml::Value::String(text) => text.as_str().into(),
            &toml::Value::Integer(number) => number.into(),
            &toml::Value::Float(number) => number.into(),
            &toml::Value::Boolean(value) => value.into(),
            toml::Value::Datetime(date) => arena.alloc_str(&date.to_string()).into(),
            toml::Value::Table(table) => tree_of(table, arena),
            toml::Value::Array(values) => {
                let mut items = Array::try_with_capacity(values.len(), arena).unwrap_or_default();
                values.iter().for_each(|value| items.push(item_of(value, arena), arena));
                items.into_item()
            }
        }
    }
    let mut tree = Table::try_with_capacity(table.len(), arena).unwrap_or_default();
    table.iter().for_each(|(key, value)| tree.insert_unique(Key::new(key), item_of(value, arena), arena));
    tree.into_item()
}

/// Gives an error its line, and a suggestion or else `help`.
fn explain(text: &Text, Mismatch { field, problem, span }: &Mismatch, help: &str) -> FileError {
    let help = suggestion(problem).map_or(help.into(), |known| format!("did you mean `{known}`?"));
    let error = text.error_at(span.map_or(0..0, Span::range), problem);
    error.help(help).about(&text.path, &subject(field, problem))
}

/// The file's table, with every key of ours in lower case.
pub(crate) fn parse<'a>(text: &'a Text, arena: &'a Arena, help: &str) -> Result<Item<'a>, FileError> {
    let mut root = parse_as_written(text, arena, help)?;
    recovery::apply(&text.repairs, &mut root, arena);
    Ok(root)
}

fn parse_as_written<'a>(text: &'a Text, arena: &'a Arena, help: &str) -> Result<Item<'a>, FileError> {
    let document = toml_spanner::parse_recoverable(&text.content, arena);
    let (mut errors, mut lines) = (Errors::default(), Vec::new());
    for mistake in document.errors() {
        let span = mistake.span().range();
        let letters = text.content.floor_char_boundary(span.start)..text.content.ceil_char_boundary(span.end);
        let error = text.check_encoding(text.content.get(letters).unwrap_or(""), span.clone()).err();
        let error = error.unwrap_or_else(|| text.error_at(span, mistake.message(&text.content)).help(help));
        // The rest of a line's errors are the parser finding its feet.
        if !lines.contains(&error.line()) {
            lines.push(error.line());
            errors.push(error);
        }
    }
    errors.finish()?;
    let mut root = document.into_item();
    normalise(text, &mut root, arena, true, 0)?;
    Ok(root)
}

/// Puts keys in lower case where they `are_ours`, and refuses text that could not be decoded.
fn normalise<'a>(
    text: &Text,
    item: &mut Item<'a>,
    arena: &'a Arena,
    are_ours: bool,
    depth: usize,
) -> Result<(), FileError> {
    let span = item.span().range();
    if depth > MAX_DEPTH {
        return Err(text.error_at(span, format_args!("this lies inside over {MAX_DEPTH} tables and lists")));
    }
    match item.value_mut() {
        ValueMut::String(string) => text.check_encoding(string, span),
        ValueMut::Array(items) => {
            items.into_iter().try_for_each(|item| normalise(text, item, arena, are_ours, depth + 1))
        }
        ValueMut::Table(table) => {
            let entries = table.entries_mut();
            for (key, item) in &mut *entries {
                text.check_encoding(key.name, key.span.range())?;
                if are_ours && key.name.contains(char::is_uppercase) {
                    key.name = arena.alloc_str(&key.name.to_lowercase());
                }
                normalise(text, item, arena, are_ours && key.name != SETTINGS, depth + 1)?;
            }
            entries.sort_unstable_by_key(|(key, _)| (key.name, key.span.start));
            match entries.windows(2).find(|pair| pair[0].0.name == pair[1].0.name) {
                None => Ok(()),
                Some(pair) => Err(text
                    .error_at(pair[1].0.span.range(), "this key is given twice, in different letter case")
                    .help("keep one of them")),
            }
        }
        _ => Ok(()),
    }
}

/// How many items one of the file's own lists has.
pub(crate) fn count(root: &Item, list: &str) -> usize {
    root[list].as_array().map_or(0, |items| items.len())
}

/// The field that an error of serde's speaks of. For a missing one, its path is only that of the table.
pub(crate) fn subject(field: &str, message: &str) -> String {
    let missing = message.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
    missing.map_or(field.into(), |key| recovery::join(field, key))
}

/// This comes first, because a newer file's keys would otherwise be reported as mistakes.
fn check_format(text: &Text, root: &Item, ours: i64) -> Result<(), FileError> {
    let Some(format) = root["format"].item() else { return Ok(()) };
    let refuse = |problem: &str| text.error_at(format.span().range(), problem);
    match format.as_i64() {
        Some(number) if number == ours => Ok(()),
        Some(newer) if newer > ours => Err(refuse(&format!(
            "it is in format {newer}, which is newer than this Fullcircle's format {ours}"
        ))
        .help("update Fullcircle")),
        _ => Err(refuse("this is not a format's number").help(format_args!("write `format = {ours}`"))),
    }
}

/// The known name nearest to an unknown one. serde gives both only as words between backticks.
pub(crate) fn suggestion(message: &str) -> Option<&str> {
    let mut names = message.strip_prefix("unknown ")?.split('`').skip(1).step_by(2);
    nearest(names.next()?, names)
}

/// The one of `names` that was most likely meant.
pub(crate) fn nearest<'a>(unknown: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let unknown = Some(unknown).filter(|name| name.len() < 100)?.to_lowercase();
    let scored = names.map(|known| (strsim::jaro_winkler(&unknown, &known.to_lowercase()), known));
    scored.filter(|&(likeness, _)| likeness > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}

/// Makes an error point at a field, or else at the top of the file.
pub(crate) fn point(text: &Text, field: &str, error: FileError) -> FileError {
    let span = locate(text, &as_written(&text.repairs, field));
    error.at(&text.content, span.map_or(0, |span| span.start)).about(&text.path, field)
}

/// An error that points at a field such as `vehicles.0.at_m`.
pub(crate) fn error_in(text: &Text, place: &str, problem: impl Display) -> FileError {
    let written = as_written(&text.repairs, place);
    let error = text.error(format_args!("{written}: {problem}")).about(&text.path, place);
    match locate(text, &written) {
        Some(span) => error.at(&text.content, span.start),
        None => error,
    }
}

pub(crate) fn within<T: PartialOrd + Display>(
    text: &Text,
    place: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, FileError> {
    match range.contains(&value) {
        true => Ok(value),
        false => Err(error_in(
            text,
            place,
            format_args!("{value} is not from {} to {}", range.start(), range.end()),
        )),
    }
}

/// TOML tells `1` from `1.0`, and our files do not.
pub(crate) fn number(value: &toml::Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// Where a field such as `axles.1.track_m` is written, or else the nearest table that would hold it.
pub(crate) fn locate(text: &Text, field: &str) -> Option<Range<usize>> {
    let arena = Arena::new();
    let root = parse_as_written(text, &arena, "").ok()?;
    let (mut item, mut span) = (&root, None);
    for step in field.split('.') {
        let inner = item[step].item().or_else(|| item[step.parse::<usize>().ok()?].item());
        let Some(inner) = inner else { break };
        (item, span) = (inner, Some(inner.span().range()));
    }
    span
}

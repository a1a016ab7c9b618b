//! What every TOML file shares: keys in any letter case, and errors that have a line and a suggestion.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::FileError;
use crate::reading::error::{Errors, MAX_ERRORS};
use crate::reading::recovery::{self, as_written};
use crate::reading::text::Text;

/// The table whose keys belong to a custom model, so that none of our rules about keys hold inside it.
pub(crate) const SETTINGS: &str = "settings";

/// The file's table, with every key of ours in lower case. `help` is for errors that have no suggestion.
pub(crate) fn parse<'a>(text: &'a Text, help: &str) -> Result<Spanned<DeTable<'a>>, FileError> {
    let (mut table, mistakes) = DeTable::parse_recoverable(&text.content);
    let (mut errors, mut lines) = (Errors::default(), Vec::new());
    for error in mistakes.iter().take(4 * MAX_ERRORS).map(|mistake| explain(text, mistake, help)) {
        // The rest of a line's errors are the parser finding its feet.
        if !lines.contains(&error.line()) {
            lines.push(error.line());
            errors.push(error);
        }
    }
    errors.finish()?;
    lower_keys(table.get_mut()).map_err(|span| {
        text.error_at(span, "this key is given twice, in different letter case").help("keep one of them")
    })?;
    recovery::apply(&text.repairs, table.get_mut());
    Ok(table)
}

/// What [`parse`] gave, as the type that describes the file.
pub(crate) fn deserialize<T: DeserializeOwned>(
    text: &Text,
    table: Spanned<DeTable>,
    help: &str,
) -> Result<T, FileError> {
    serde_path_to_error::deserialize(Deserializer::from(table)).map_err(|error| {
        let field = subject(&field_of(error.path()), error.inner().message());
        explain(text, error.inner(), help).about(&text.path, &field)
    })
}

/// As in `axles.1.track_m`, or nothing for the file's own table.
pub(crate) fn field_of(path: &serde_path_to_error::Path) -> String {
    path.to_string().replace('[', ".").replace(']', "").trim_start_matches('.').into()
}

/// The field that an error of serde's speaks of. For a missing one, its path is only that of the table.
pub(crate) fn subject(field: &str, message: &str) -> String {
    let missing = message.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
    missing.map_or(field.into(), |key| recovery::join(field, key))
}

/// Call it first, because a newer file's keys would otherwise be reported as mistakes.
pub(crate) fn check_format(text: &Text, table: &DeTable, ours: i64) -> Result<(), FileError> {
    let Some(format) = table.get("format") else { return Ok(()) };
    let refuse = |problem: &str| text.error_at(format.span(), problem);
    match format.get_ref().as_integer().and_then(|number| number.as_str().parse::<i64>().ok()) {
        Some(number) if number == ours => Ok(()),
        Some(newer) if newer > ours => Err(refuse(&format!(
            "it is in format {newer}, which is newer than this Fullcircle's format {ours}"
        ))
        .help("update Fullcircle")),
        _ => Err(refuse("this is not a format's number").help(format_args!("write `format = {ours}`"))),
    }
}

/// An error is the place of a key that another one repeats. The parser has bounded the depth.
fn lower_keys(table: &mut DeTable) -> Result<(), Range<usize>> {
    fn within(value: &mut DeValue) -> Result<(), Range<usize>> {
        match value {
            DeValue::Table(table) => lower_keys(table),
            DeValue::Array(items) => items.iter_mut().try_for_each(|item| within(item.get_mut())),
            _ => Ok(()),
        }
    }
    for (mut key, mut value) in std::mem::take(table) {
        if key.get_ref().contains(char::is_uppercase) {
            *key.get_mut() = key.get_ref().to_lowercase().into();
        }
        if key.get_ref() != SETTINGS {
            within(value.get_mut())?;
        }
        let span = key.span();
        if table.insert(key, value).is_some() {
            return Err(span);
        }
    }
    Ok(())
}

/// Gives an error its line, and a suggestion or else `help`.
fn explain(text: &Text, error: &toml::de::Error, help: &str) -> FileError {
    let message = error.message().trim();
    let located = error.span().map_or_else(|| text.error(message), |span| text.error_at(span, message));
    match suggestion(message) {
        Some(known) => located.help(format_args!("did you mean `{known}`?")),
        None => located.help(help),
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
    let span = locate(&text.content, &as_written(&text.repairs, field));
    error.at(&text.content, span.map_or(0, |span| span.start)).about(&text.path, field)
}

/// An error that points at a field such as `vehicles.0.at_m`.
pub(crate) fn error_in(text: &Text, place: &str, problem: impl Display) -> FileError {
    let written = as_written(&text.repairs, place);
    let error = text.error(format_args!("{written}: {problem}")).about(&text.path, place);
    match locate(&text.content, &written) {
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
pub(crate) fn locate(source: &str, field: &str) -> Option<Range<usize>> {
    let mut table = DeTable::parse(source).ok()?.into_inner();
    lower_keys(&mut table).ok()?;
    let root = DeValue::Table(table);
    let (mut value, mut span) = (&root, None);
    for step in field.split('.') {
        let inner = value.get(step).or_else(|| value.get(step.parse::<usize>().ok()?));
        let Some(inner) = inner else { break };
        (value, span) = (inner.get_ref(), Some(inner.span()));
    }
    span
}

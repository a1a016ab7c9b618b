//! Bounds on a run's figures.

use serde_json::Value as Json;
use toml::{Table, Value};

use super::Checker;
use crate::FileError;
use crate::reading::toml_file::number;

/// What one figure must stay within. A yes or no counts as 1 or 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limit {
    /// Such as `correction_m.p99`.
    pub figure: String,
    /// The least that passes.
    pub min: f64,
    /// The most.
    pub max: f64,
}

/// `figures` has the shape of what `table` puts limits on, and `path` leads to both. `root` is the place in the file
/// where that starts.
pub(super) fn read(
    checker: &Checker,
    root: &str,
    path: &str,
    table: &Table,
    figures: &Json,
) -> Result<Vec<Limit>, FileError> {
    let mut limits = Vec::new();
    for (key, value) in table {
        let (figure, place) = (format!("{path}{key}"), format!("{root}.{path}{key}"));
        let Some(known) = figures.pointer(&format!("/{}", key.replace('.', "/"))) else {
            let names = figures.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
            return Err(checker.unknown(&place, "figure", key, names.collect()));
        };
        let exactly = |value: f64| Limit { figure: figure.clone(), min: value, max: value };
        match (known, value) {
            (Json::Object(_), Value::Table(inner)) => {
                limits.extend(read(checker, root, &format!("{figure}."), inner, known)?)
            }
            (Json::Bool(_), &Value::Boolean(wanted)) => limits.push(exactly(wanted.into())),
            (Json::Number(_) | Json::Null, Value::Table(bounds)) => {
                limits.push(bounded(checker, &place, figure, bounds)?)
            }
            // `correction_m = { max = 1 }` means the same, whichever `max` it is taken for.
            (Json::Number(_), _) if key == "max" || key == "min" => limits.push(bounded(
                checker,
                &place,
                figure,
                &[(key.clone(), value.clone())].into_iter().collect(),
            )?),
            (Json::Bool(_), _) => return Err(checker.error(&place, "this figure is true or false")),
            (Json::String(_), _) => {
                return Err(checker.error(&place, "this figure is text, and takes no limit"));
            }
            _ => {
                let part = known.as_object().and_then(|parts| parts.keys().find(|part| *part != "count"));
                let part = part
                    .filter(|part| !["min", "max"].contains(&part.as_str()))
                    .map(|part| format!(".{part}"));
                let example =
                    format!("write `{figure}{} = {{ max = 1 }}`, or `min`", part.unwrap_or_default());
                return Err(checker
                    .error(&place, "this does not say whether it is the least or the most")
                    .help(example));
            }
        }
    }
    Ok(limits)
}

fn bounded(checker: &Checker, place: &str, figure: String, bounds: &Table) -> Result<Limit, FileError> {
    let mut limit = Limit { figure, min: f64::NEG_INFINITY, max: f64::INFINITY };
    for (key, value) in bounds {
        let bound = match key.as_str() {
            "min" => &mut limit.min,
            "max" => &mut limit.max,
            _ => return Err(checker.unknown(&format!("{place}.{key}"), "bound", key, vec!["min", "max"])),
        };
        *bound = number(value)
            .filter(|number| number.is_finite())
            .ok_or_else(|| checker.error(place, "a bound must be a number"))?;
    }
    match limit.min <= limit.max && !bounds.is_empty() {
        true => Ok(limit),
        false => {
            Err(checker.error(place, "a limit needs a min, a max, or a min that is no more than its max"))
        }
    }
}

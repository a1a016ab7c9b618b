//! The figures of several runs, side by side.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::Netcode;

/// Each row's figure, and what it means.
const FIGURES: &[(&str, &str)] = &[
    ("input_delay_ticks", "From an input to its first effect on the player's own vehicle"),
    ("exact_share", "Ticks in which the first prediction was the server's state in every bit"),
    ("prediction_error_m.p99", "How far a wrong prediction was from the server"),
    ("correction_m.p99", "How far a correction moved the player's own vehicle"),
    ("rebound_m_s", "How much harder the striker's own screen stopped it than the server did"),
    ("remote_error_m.p95", "How far a vehicle within 30 m was drawn from where it was at that moment"),
    ("jump_m.p99", "Drawn movement in one frame that velocity does not explain"),
    ("penetration_m", "The deepest that the player's own chassis was drawn inside the level"),
    ("replay_penetration_m", "The deepest that a correction left it there, before any easing"),
    ("cheat_worked", "Whether a lying client changed the server's world"),
    ("converged", "Whether every client came to equal the server in every bit"),
    ("up_bytes_per_s", "For each player"),
    ("down_bytes_per_s", "For each player"),
    ("server_tick_us.p50", "Processing time"),
    ("client_tick_us.p50", "Processing time for a frame"),
    ("client_tick_us.p99", "The same in the worst frames"),
];
const MORE_IS_BETTER: [&str; 2] = ["exact_share", "converged"];
const OF_PREDICTIONS: [&str; 5] =
    ["exact_share", "replay_penetration_m", "prediction_error_m.p99", "correction_m.p99", "rebound_m_s"];

/// One figure of a [`Comparison`](crate::Comparison).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Its key.
    pub figure: &'static str,
    /// What it means.
    pub about: &'static str,
    /// For each netcode: its value as text, and whether no other is better and some other is worse.
    pub cells: Vec<(String, bool)>,
}

pub(super) fn rows(columns: &[(Netcode, Value)]) -> Vec<Row> {
    let row = |&(figure, about): &(&'static str, &'static str)| {
        let path = format!("/{}", figure.replace('.', "/"));
        // A spread that was not measured is null, and has no parts.
        columns.first()?.1.get(figure.split('.').next()?)?;
        let cells = columns.iter().map(|(netcode, figures)| {
            match figures.pointer(&path).filter(|_| netcode.predicts() || !OF_PREDICTIONS.contains(&figure)) {
                Some(&Value::Bool(is_so)) => {
                    (if is_so { "yes" } else { "no" }.to_owned(), Some(f64::from(is_so)))
                }
                // Values that read the same are a tie.
                value => value
                    .and_then(Value::as_f64)
                    .map(text)
                    .map_or(("-".into(), None), |text| (text.clone(), text.parse().ok())),
            }
        });
        let (cells, sign): (Vec<_>, f64) =
            (cells.collect(), if MORE_IS_BETTER.contains(&figure) { -1.0 } else { 1.0 });
        let costs = || cells.iter().filter_map(|cell| Some(sign * cell.1?));
        let best = costs().reduce(f64::min).filter(|&best| costs().any(|cost| cost > best));
        let mark = |(text, value): &(String, Option<f64>)| {
            (text.clone(), best.is_some() && value.map(|value| sign * value) == best)
        };
        Some(Row { figure, about, cells: cells.iter().map(mark).collect() })
    };
    FIGURES.iter().filter_map(row).collect()
}

/// Three digits, and at most four after the point.
fn text(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// Reports of several seeds as one. A number is their mean, a yes holds for all, and a list has what any had.
pub(super) fn mean(values: &[&Value]) -> Value {
    let first = values.iter().find(|value| !value.is_null()).map_or(&Value::Null, |first| first);
    match first {
        _ if values.iter().all(|value| *value == first) => first.clone(),
        Value::Number(_) => {
            let numbers: Vec<f64> = values.iter().filter_map(|value| value.as_f64()).collect();
            (numbers.iter().sum::<f64>() / numbers.len() as f64).into()
        }
        Value::Bool(_) => false.into(),
        Value::Array(items) if items.first().is_some_and(Value::is_number) => (0..items.len())
            .map(|index| mean(&values.iter().map(|value| &value[index]).collect::<Vec<_>>()))
            .collect(),
        Value::Array(_) => {
            let mut all: Vec<Value> = Vec::new();
            for item in values.iter().filter_map(|value| value.as_array()).flatten() {
                if !all.contains(item) {
                    all.push(item.clone());
                }
            }
            all.into()
        }
        Value::Object(parts) => {
            let part = |key: &String| {
                (key.clone(), mean(&values.iter().map(|value| &value[key]).collect::<Vec<_>>()))
            };
            parts.keys().map(part).collect::<Map<_, _>>().into()
        }
        _ => first.clone(),
    }
}

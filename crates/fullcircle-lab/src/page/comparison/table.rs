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
    ("contact_correction_m.p99", "The same, only in the second after it touched another moving thing"),
    ("contact_correction_deg.p99", "How far those corrections turned it"),
    ("rebound_m_s", "How much harder the striker's own screen stopped it than the server did"),
    ("remote_error_m.p95", "How far a vehicle within 30 m was drawn from where it was at that moment"),
    ("prop_error_m.p95", "The same for moving loose objects"),
    ("rival_error_m.p99", "The same for vehicles within 100 m"),
    ("jump_m.p99", "Drawn movement in one frame that velocity does not explain"),
    ("penetration_m", "The deepest that the player's own chassis was drawn inside the level"),
    ("replay_penetration_m", "The deepest that a correction left it there, before any easing"),
    ("cheat_worked", "Whether a lying client changed the server's world"),
    ("converged", "Whether every client came to equal the server in every bit"),
    ("up_bytes_per_s", "What each player sent, with no headers"),
    ("down_bytes_per_s", "What each player was sent, with no headers"),
    ("wire_up_bytes_per_s", "What each player sent, with QUIC, UDP and IP. A virtual link models those"),
    ("wire_down_bytes_per_s", "What each player was sent, with the same"),
    ("server_tick_us.p50", "Processing time for a tick, on the machine that made this report"),
    ("client_tick_us.p50", "Processing time for a frame"),
    ("client_tick_us.p99", "The same in the worst frames"),
];
const MORE_IS_BETTER: [&str; 2] = ["exact_share", "converged"];
/// A netcode that predicts nothing does not have these.
const OF_PREDICTIONS: [&str; 7] = [
    "exact_share",
    "replay_penetration_m",
    "prediction_error_m",
    "correction_m",
    "contact_correction_m",
    "contact_correction_deg",
    "rebound_m_s",
];

/// One figure of a [`Comparison`](crate::Comparison).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Its key.
    pub figure: &'static str,
    /// What it means.
    pub about: &'static str,
    /// For each netcode: its value as text, and whether no other is better and some other is worse. Only those that
    /// are [ranked](crate::Comparison::unranked) are compared.
    pub cells: Vec<(String, bool)>,
    /// For each netcode: how many samples a run had, if the value is a percentile.
    pub samples: Vec<Option<u64>>,
}

/// One netcode.
pub(super) struct Column {
    pub netcode: Netcode,
    pub figures: Value,
    /// The seconds in which every player was measured.
    pub measured: f64,
    /// Why it is not ranked, if it is not.
    pub caveat: Option<String>,
}

impl Column {
    /// Null if it was not measured, or the netcode has no such thing.
    fn figure(&self, key: &str) -> &Value {
        let has_it = self.measured > 0.0 && (self.netcode.predicts() || !OF_PREDICTIONS.contains(&key));
        if has_it { &self.figures[key] } else { &Value::Null }
    }
}

pub(super) fn rows(columns: &[Column]) -> Vec<Row> {
    let row = |&(figure, about): &(&'static str, &'static str)| {
        let (key, part) = figure.split_once('.').map_or((figure, None), |(key, part)| (key, Some(part)));
        columns.first()?.figures.get(key)?;
        let sign = if MORE_IS_BETTER.contains(&figure) { -1.0 } else { 1.0 };
        let cell = |column: &Column| {
            let (text, value) = read(part.map_or(column.figure(key), |part| &column.figure(key)[part]));
            (text, value.filter(|_| column.caveat.is_none()).map(|value| sign * value))
        };
        let cells: Vec<_> = columns.iter().map(cell).collect();
        let costs = || cells.iter().filter_map(|cell| cell.1);
        let best = costs().reduce(f64::min).filter(|&best| costs().any(|cost| cost > best));
        let count = |column: &Column| Some(column.figure(key)["count"].as_f64()?.round() as u64);
        Some(Row {
            figure,
            about,
            cells: cells.iter().map(|(text, cost)| (text.clone(), best.is_some() && *cost == best)).collect(),
            samples: columns.iter().map(count).collect(),
        })
    };
    FIGURES.iter().filter_map(row).collect()
}

/// A value as text, and as the number that this reads as, so that values which read the same are a tie.
fn read(value: &Value) -> (String, Option<f64>) {
    match (value.as_bool(), value.as_f64().map(text)) {
        (Some(is_so), _) => (if is_so { "yes" } else { "no" }.into(), Some(f64::from(is_so))),
        (_, Some(text)) => (text.clone(), text.parse().ok()),
        _ => ("-".into(), None),
    }
}

/// Three digits, and at most four after the point.
pub(super) fn text(value: f64) -> String {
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

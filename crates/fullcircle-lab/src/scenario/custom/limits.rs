//! Holding a run's figures against a scenario file's limits.

use fullcircle_assets::Limit;
use serde_json::Value;

/// Says how each limit that fails did so. One on a figure that was not measured fails.
pub(super) fn failures(limits: &[Limit], figures: &Value) -> Vec<String> {
    let failure = |Limit { figure, min, max, .. }: &Limit| {
        let found = figures.pointer(&format!("/{}", figure.replace('.', "/"))).unwrap_or(&Value::Null);
        match (found.as_f64(), found.as_bool()) {
            (Some(value), _) if value < *min => {
                Some(format!("{figure} is {value}, under its limit of {min}"))
            }
            (Some(value), _) if value > *max => Some(format!("{figure} is {value}, over its limit of {max}")),
            (_, Some(value)) if f64::from(value) != *min => Some(format!("{figure} is {value}")),
            (None, None) => Some(format!("{figure} could not be measured")),
            _ => None,
        }
    };
    limits.iter().filter_map(failure).collect()
}

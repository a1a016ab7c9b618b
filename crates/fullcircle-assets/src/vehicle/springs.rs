//! The two ways to give a spring or a damper: as a rate, or as a frequency or a ratio.

use toml::{Table, Value};

use super::faults::Fault;
use super::merge::get;

/// Keys of a suspension that say the same thing. It needs one of each of the first two pairs.
const RIVALS: [[&str; 2]; 3] = [
    ["spring_n_m", "frequency_hz"],
    ["damper_n_s_m", "damping_ratio"],
    ["rebound_n_s_m", "rebound_damping_ratio"],
];

/// Drops each inherited key of a suspension that `own` gives in the other way.
pub(super) fn drop_replaced(base: &mut Table, own: &Table) {
    for [rate, ratio] in RIVALS {
        if own.contains_key(rate) || own.contains_key(ratio) {
            base.retain(|key, _| key != rate && key != ratio);
        }
    }
}

/// Refuses a suspension whose spring or damper is given in neither way.
pub(super) fn check_given(vehicle: &Table) -> Result<(), Fault> {
    let axles = vehicle.get("axles").and_then(Value::as_array).map_or(0, Vec::len);
    for field in (0..axles).map(|axle| format!("axles.{axle}.suspension")).chain(["tracks.suspension".into()])
    {
        let Some(keys) = get(vehicle, &field) else { continue };
        if let Some([rate, ratio]) =
            RIVALS[..2].iter().find(|pair| pair.iter().all(|key| keys.get(key).is_none()))
        {
            let problem = format!("missing field `{rate}`, or {ratio} in its place");
            return Err(Fault { field, problem, is_misspelt: true });
        }
    }
    Ok(())
}

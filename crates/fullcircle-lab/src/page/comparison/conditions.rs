//! What a comparison was run under, in words.

use super::table::text;
use crate::{Link, Rig};

/// The delay and the loss, and whatever else is not as on a perfect link.
pub(super) fn of_link(link: &Link) -> String {
    // In full, so that a new property of links cannot be left out.
    let Link {
        rtt_ms, jitter_ms, loss, burst, duplication, reordering, rate_kbit_s, traces, blackouts, ..
    } = link;
    let percent = |share: &f64| text(share * 100.0);
    let outages = blackouts.iter().map(|it| (it.start.as_secs_f64(), it.end.as_secs_f64()));
    let parts = [
        Some(format!(
            "{rtt_ms} ms round trip{}",
            if traces.is_some() { " on top of a recorded link" } else { "" }
        )),
        Some(format!("{jitter_ms} ms jitter")),
        Some(format!("{}% loss", percent(loss))),
        (*burst > 1.0).then(|| format!("lost in bursts of {burst}")),
        (*duplication > 0.0).then(|| format!("{}% duplicated", percent(duplication))),
        (*reordering > 0.0).then(|| format!("{}% reordered", percent(reordering))),
        rate_kbit_s.map(|rate| format!("limited to {rate} kbit/s")),
    ];
    let outages = outages.map(|(from, to)| format!("a blackout from {from} to {to} s"));
    parts.into_iter().flatten().chain(outages).collect::<Vec<_>>().join(", ")
}

/// The rates, and the clients' budget.
pub(super) fn of_machines(rig: &Rig) -> String {
    let delay = Some(rig.client_config.input_delay).filter(|delay| !delay.is_zero());
    format!(
        "{} ticks and {} frames a second, a replay budget of {} steps{}",
        rig.setting().tick_rate(),
        text(1.0 / rig.frame_time.as_secs_f64()),
        rig.client_config.replay_budget,
        delay.map_or(String::new(), |delay| format!(", an input delay of {delay:?}")),
    )
}

//! When a link lets nothing through. The meter allows time to recover from that.

use std::time::Duration;

use super::Link;

/// A longer gap than this, either way, is an outage.
const OUTAGE: Duration = Duration::from_millis(250);
/// Outages closer together than this count as one.
const SAME_OUTAGE: Duration = Duration::from_millis(1500);

pub(crate) fn may_have_outages(link: &Link) -> bool {
    link.traces.is_some() || !link.blackouts.is_empty()
}

/// When each outage that is over by `until` ends. It is read from the link, not from what was sent.
pub(crate) fn outage_ends(link: &Link, until: Duration) -> Vec<Duration> {
    let horizon = until + SAME_OUTAGE;
    let recorded = link.traces.iter().flatten().flat_map(|trace| trace.as_ref().gaps(OUTAGE, horizon));
    let mut gaps: Vec<_> = recorded.chain(link.blackouts.iter().cloned()).collect();
    gaps.sort_by_key(|gap| gap.start);
    let mut ends: Vec<Duration> = Vec::new();
    for gap in gaps {
        match ends.last_mut() {
            Some(end) if gap.start < end.saturating_add(SAME_OUTAGE) => *end = gap.end.max(*end),
            _ => ends.push(gap.end),
        }
    }
    ends.retain(|&end| end <= until);
    ends
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blackout_that_lasts_for_ever_has_no_end() {
        let (mut link, minute) = (Link::default(), Duration::from_secs(60));
        link.blackouts = vec![Duration::ZERO..Duration::MAX, minute..Duration::MAX];
        assert!(outage_ends(&link, minute).is_empty());
    }
}

//! Each way to settle loose objects shows its weakness, and ours has none of them.

use fullcircle_lab::{Link, Scenario, Settled, Settling};

use crate::setup::*;

fn settled(name: &str, method: Settling) -> Settled {
    settled_with(name, method, 1)
}

fn settled_with(name: &str, method: Settling, seed: u64) -> Settled {
    let mut options = options(Link::new(100.0, 10.0, 0.03), seed);
    match name {
        "collapse" => options.players = Some(2),
        "parked" => options.props = Some(300),
        _ => {}
    }
    Scenario::named(name).unwrap().settle(&options, method, |_| {}).unwrap()
}

#[test]
fn always_costs_bytes_and_jitters_at_rest() {
    let found = settled("crater", Settling::Always);
    assert!(found.rest_bytes_per_s > 1000.0 && found.jitter_m > 0.0, "{found:#?}");
}

#[test]
fn a_heartbeat_drifts_from_what_clients_have() {
    let found = settled("collapse", Settling::Heartbeat);
    assert!(found.final_error_m > 0.005, "{found:#?}");
}

#[test]
fn resting_contacts_keep_waking_each_other() {
    // It shows only where some have come to rest against each other.
    let found = [1, 2, 3].map(|seed| settled_with("crater", Settling::WakeOnCollision, seed));
    assert!(found.iter().any(|found| found.awake > 0 && found.rest_bytes_per_s > 100.0), "{found:#?}");
}

#[test]
fn on_and_off_floats_when_a_support_leaves_but_not_when_the_ground_does() {
    assert!(settled("collapse", Settling::OnAndOff).floating > 20);
    assert_eq!(settled("crater", Settling::OnAndOff).floating, 0);
}

#[test]
fn position_delta_pays_for_every_centimetre_of_a_fall() {
    let [theirs, ours] = [Settling::PositionDelta, Settling::Ours].map(|method| settled("collapse", method));
    assert!(2 * theirs.bytes > 3 * ours.bytes && theirs.final_error_m > 0.0, "{theirs:#?} against {ours:#?}");
    assert_is_at_rest(&ours);
}

#[test]
fn ours_has_no_bytes_at_rest_no_jitter_no_error_and_nothing_floating() {
    ["parked", "crater"].iter().for_each(|name| assert_is_at_rest(&settled(name, Settling::Ours)));
}

fn assert_is_at_rest(found: &Settled) {
    let figures = (found.rest_bytes_per_s, found.jitter_m, found.final_error_m, found.floating, found.awake);
    assert!(found.bytes > 0 && figures == (0.0, 0.0, 0.0, 0, 0), "{found:#?}");
}

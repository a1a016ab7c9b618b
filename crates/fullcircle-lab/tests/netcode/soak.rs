//! A short stretch of what `fullcircle lab soak` does for hours.

use fullcircle_assets::props;
use fullcircle_lab::{Link, Soak};
use fullcircle_sandbox::Command;

use crate::setup::*;

#[test]
fn players_come_go_and_return_over_changing_links_with_no_divergence() {
    let mut def = options(Link::default(), 1).setting;
    def.definitions.extend(props().into_iter().chain([Command::person()]));
    let mut soak = Soak::new(world_of(def), 5, 10, 480.0, 2).unwrap();
    while soak.step().unwrap() {}
    let found = soak.findings();
    assert!(found.failures.is_empty() && found.disconnects.is_empty(), "{found:#?}");
    assert!(found.joins > 5 && found.returns > 0 && found.states_checked > 50_000, "{found:#?}");
}

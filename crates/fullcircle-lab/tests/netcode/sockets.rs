//! The circle over real QUIC on loopback. This runs in real time.

use std::time::Duration;

use fullcircle::sim::def;
use fullcircle_lab::{Link, Rig, Transport};

use crate::setup::*;

#[test]
fn an_outage_of_five_seconds_leaves_no_queue_behind() {
    let outage = Duration::from_secs(5)..Duration::from_secs(10);
    let link = def!(Link { blackouts: vec![outage], ..Link::new(60.0, 0.0, 0.0) });
    let mut rig = Rig::new(world_of(car_park()), link, Transport::Quic, 1).unwrap();
    join(&mut rig, weave);
    rig.run(9.9).unwrap();
    assert!(!is_exact(&rig));
    rig.run(2.0).unwrap();
    // A queue of stale packets would show as a server whose newest word is old.
    let unheard = rig.server.world().tick() - rig.players[0].client.approved_tick().unwrap();
    let figures = rig.finish().unwrap();
    assert!(
        unheard < 60 && figures.settle_ms > 0.0 && figures.settle_ms < 1000.0,
        "{unheard} ticks, {figures:#?}"
    );
    assert_eq!(figures.disconnects, 0);
}

/// Run with `--nocapture` for the figures.
#[test]
fn the_model_of_the_wire_agrees_with_quics_own_counters() {
    let [modelled, counted] = [Transport::Virtual, Transport::Quic].map(|transport| {
        let mut rig = Rig::new(world_of(car_park()), Link::new(120.0, 10.0, 0.1), transport, 1).unwrap();
        join(&mut rig, weave);
        rig.run(14.0).unwrap();
        let figures = rig.finish().unwrap();
        assert!(figures.wire_down_bytes_per_s <= 2500.0, "{figures:#?}");
        // What the wire adds, since a busy machine changes how many inputs are repeated.
        [
            figures.wire_up_bytes_per_s - figures.up_bytes_per_s,
            figures.wire_down_bytes_per_s - figures.down_bytes_per_s,
        ]
    });
    println!("Bytes a second added up and down: modelled {modelled:.0?}, and counted {counted:.0?}");
    assert!(
        (0..2).all(|way| (modelled[way] / counted[way] - 1.0).abs() < 0.2),
        "{modelled:?} and {counted:?}"
    );
}

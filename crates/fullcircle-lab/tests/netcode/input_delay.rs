//! Clients that draw behind their own inputs.

use std::time::Duration;

use fullcircle_lab::{Link, Netcode, Options, Scenario};

use crate::setup::*;

fn delayed(link: Link, milliseconds: u64) -> Options {
    let mut options = options(link, 1);
    options.client.input_delay = Duration::from_millis(milliseconds);
    options
}

#[test]
fn the_delay_is_measured_and_every_prediction_stays_exact() {
    for (rtt, delay, ticks) in [(150.0, 0, 0), (150.0, 50, 3), (0.0, 100, 6), (300.0, 60_000, 12)] {
        let mut options = delayed(Link::new(rtt, 0.0, 0.0), delay);
        options.seconds = Some(8.0);
        let figures = sound_run("solo", &options).figures;
        assert_eq!(
            (figures.input_delay_ticks, figures.exact_share),
            (Some(ticks), 1.0),
            "{rtt} ms, {delay} ms"
        );
        assert!(figures.jump_m.max < 0.01, "{figures:#?}");
    }
}

#[test]
fn the_server_still_approves_each_tick() {
    let mut rig = rig(Link::new(100.0, 0.0, 0.0));
    rig.client_config.input_delay = Duration::from_millis(100);
    join(&mut rig, weave);
    rig.run(4.0).unwrap();
    let snapshots = rig.server.stats().snapshots;
    rig.run(3.0).unwrap();
    assert_eq!(rig.server.stats().snapshots, snapshots);
    assert!(rig.players[0].client.approved_tick().unwrap() + 10 > rig.server.world().tick());
}

#[test]
fn requests_are_still_predicted() {
    for name in ["trailer", "swap"] {
        let [usual, delayed] =
            [0, 100].map(|delay| sound_run(name, &delayed(Link::new(150.0, 0.0, 0.0), delay)).figures);
        assert!(delayed.correction_m.max <= usual.correction_m.max + 0.01, "{name}: {delayed:#?}");
    }
}

#[test]
fn other_netcode_refuses_it() {
    let mut options = delayed(Link::default(), 50);
    options.netcode = Netcode::OwnReplay;
    assert!(Scenario::named("solo").unwrap().start(&options).is_err());
}

//! A client's tick in the thick of it: packets in, replays, prediction and the view.

use fullcircle_assets::{builtin_level, presets};
use fullcircle_lab::{Link, Options, Scenario};
use fullcircle_sim::SettingDef;

use crate::rapier;
use crate::rounds::by_turns;
use crate::row::{Row, Target};

pub fn rows() -> Vec<Row> {
    let mut options = Options::new(SettingDef::new(builtin_level(), presets()));
    options.link = Link::new(150.0, 10.0, 0.03);
    let battle = Scenario::named("battle").expect("it is built in");
    let report = battle.run(&options, |_, _| {}).expect("the options suit it");
    assert!(report.failures.is_empty(), "{:?}", report.failures);
    let mut peer = rapier::Fleet::driving(64);
    let [peer] = by_turns(20, 30, [&mut || peer.step()]);
    let times = [report.figures.client_tick_us.p99 / 1e6, peer];
    vec![Row::timed("Client tick in battle, p99; Rapier's step of 64 cars", times, Target::TimesTheCost(8.0))]
}

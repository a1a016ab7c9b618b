use std::time::Duration;

use fullcircle::CauseCounts;
use fullcircle::sim::SettingDef;
use fullcircle_assets::{builtin_level, presets};

use super::corrections::{Correction, Source};
use super::*;
use crate::{Link, Options, Report, Scenario};

fn record(scenario: &str, seconds: f64) -> (Vec<u8>, Report) {
    let mut options = Options::new(SettingDef::new(builtin_level(), presets()));
    (options.link, options.seconds) = (Link::new(150.0, 0.0, 0.03), Some(seconds));
    let mut run = Scenario::named(scenario).unwrap().start(&options).unwrap();
    run.rig.server.start_recording(Duration::from_secs(5));
    while run.step().unwrap() {}
    (run.rig.server.stop_recording(), run.finish().unwrap())
}

/// `edit` changes each tick's testimonies. A dedicated server's recording has none.
fn inspect(
    bytes: &[u8],
    from: u64,
    mut edit: impl FnMut(&mut Vec<Testimony>),
) -> (Inspection, Replay<&[u8]>) {
    let mut replay = Replay::open(bytes, Default::default()).unwrap();
    let mut inspection = Inspection::new(from..=u64::MAX);
    loop {
        let mut testimonies = replay.testimonies().to_vec();
        edit(&mut testimonies);
        inspection.take_in(&replay, &testimonies);
        if !replay.step().unwrap() {
            return (inspection, replay);
        }
    }
}

fn players(bytes: &[u8], from: u64, edit: impl FnMut(&mut Vec<Testimony>)) -> Vec<Player> {
    let (mut inspection, replay) = inspect(bytes, from, edit);
    inspection.conclude(replay.world()).0
}

#[test]
fn what_clients_report_has_the_counts_and_the_largest_size_of_the_run() {
    for (scenario, seconds) in [("shove", 17.0), ("gunner", 10.0), ("swap", 30.0)] {
        let (bytes, report) = record(scenario, seconds);
        let (players, mut counts) = (players(&bytes, 0, |_| {}), CauseCounts::default());
        let counted = || players.iter().flat_map(|it| &it.corrections.reported).filter(|it| it.is_counted);
        counted().for_each(|it| counts.add(it.cause.unwrap()));
        assert!(counts == report.figures.correction_causes && counts.total() > 0, "{scenario}: {counts:?}");
        let largest = counted().map(|it| it.metres.unwrap()).fold(0.0, f32::max);
        assert!((f64::from(largest) - report.figures.correction_m.max).abs() < 1e-4, "{scenario}: {largest}");
    }
}

#[test]
fn hashes_alone_give_nearly_the_size_that_the_client_reports() {
    let (bytes, _) = record("shove", 32.0);
    let is_push = |it: &&Correction| it.cause == Some(Cause::ServerEdit) && it.tick >= 300;
    let (with, without) = (players(&bytes, 0, |_| {}), players(&bytes, 0, Vec::clear));
    let [reported, estimated] =
        [&with, &without].map(|all| all[0].corrections.listed().iter().filter(is_push).collect::<Vec<_>>());
    assert_eq!([reported.len(), estimated.len()], [6; 2]);
    for (reported, estimated) in reported.into_iter().zip(estimated) {
        let ratio = estimated.metres.unwrap() / reported.metres.unwrap();
        assert!(
            (0.85..1.15).contains(&ratio) && estimated.source == Source::Proved,
            "{ratio}: {estimated:?}"
        );
    }
}

#[test]
fn a_long_run_of_wrong_hashes_has_each_of_its_causes_and_is_not_lost_to_a_later_start() {
    let (bytes, _) = record("gunner", 12.0);
    let whole = players(&bytes, 0, Vec::clear);
    let driver = whole.iter().map(|it| &it.corrections.judged).max_by_key(|judged| judged.len()).unwrap();
    let ticks = |cause: Option<Cause>| -> u64 {
        let chosen = driver.iter().filter(|it| cause.is_none() || it.cause == cause);
        chosen.map(|it| it.ticks[1] + 1 - it.ticks[0]).sum()
    };
    assert!(ticks(None) > 400 && ticks(Some(Cause::WrongGuess)) > ticks(None) * 3 / 4, "{driver:#?}");
    assert!(driver.iter().all(|it| it.ticks[1] - it.ticks[0] < 120), "{driver:#?}");

    let under_way = driver.iter().rfind(|it| it.ticks[1] > it.ticks[0] + 5).unwrap();
    let later = players(&bytes, under_way.tick + 2, Vec::clear);
    let firsts = later.iter().filter_map(|it| it.corrections.judged.first());
    assert!(
        firsts
            .filter(|it| it.ticks[1] == under_way.ticks[1])
            .any(|it| it.cause == under_way.cause && !it.is_counted)
    );
}

#[test]
fn a_testimony_about_the_far_future_is_not_kept() {
    let (bytes, mut soon) = (record("shove", 6.0).0, 0);
    let (mut inspection, replay) = inspect(&bytes, 0, |testimonies| {
        let push =
            testimonies.pop().filter(|it| it.origin.cause == Cause::ServerEdit && it.origin.tick >= 300);
        testimonies.clear();
        let Some(push) = push else { return };
        soon = push.origin.tick + 500;
        for (tick, has_size) in
            [soon, soon + 1000, u64::MAX].into_iter().flat_map(|it| [(it, true), (it, false)])
        {
            let mut forged = push.clone();
            (forged.compared.1, forged.replayed) = (tick, has_size.then_some(tick..=tick));
            testimonies.push(forged);
        }
    });
    assert_eq!(inspection.waiting.iter().map(|it| it.compared.1).collect::<Vec<_>>(), [soon]);
    let players = inspection.conclude(replay.world()).0;
    assert_eq!(players[0].corrections.reported.iter().map(|it| it.ticks[1]).collect::<Vec<_>>(), [soon]);
}

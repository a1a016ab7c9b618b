//! Racing against players who are hard to guess.

use std::time::Duration;

use fullcircle::sim::Input;
use fullcircle::sim::car::CarControls;
use fullcircle_assets::{RecordedDriver, load_drivers};
use fullcircle_lab::{Bot, Link, Options, Scenario};

use crate::recorded::data;
use crate::setup::*;

fn racing(rtt: f64, delay: u64, seed: u64) -> Options {
    let mut options = options(Link::new(rtt, 10.0, 0.03), seed);
    options.client.input_delay = Duration::from_millis(delay);
    options
}

fn one_pair() -> Options {
    let mut options = racing(200.0, 0, 1);
    (options.players, options.seconds) = (Some(2), Some(24.0));
    options
}

fn recording(rows: &str) -> Vec<RecordedDriver> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("drivers.csv"), format!("time_s,steer,throttle\n{rows}")).unwrap();
    load_drivers(&folder.path().join("drivers.csv")).unwrap()
}

#[test]
fn an_input_delay_draws_a_keyboard_rival_closer_to_the_truth() {
    let [usual, delayed] = [0, 50].map(|delay| {
        let mut options = racing(200.0, delay, 1);
        options.seconds = Some(36.0);
        sound_run("rivals", &options).figures.remote_error_m.p95
    });
    assert!((0.03..0.1).contains(&usual) && delayed < 0.8 * usual, "{usual}, {delayed}");
}

#[test]
fn guesses_never_fail_a_check() {
    let mut options = one_pair();
    options.link = Link::new(150.0, 0.0, 0.0);
    let (mut repairs, mut guessed, mut oldest) = (0, 0, 0);
    let note = |rig: &fullcircle_lab::Rig, share: f64| {
        let (client, rival) = (&rig.players[0].client, rig.players[1].entity.unwrap());
        let Some((confirmed, _)) = client.confirmed(rival).filter(|_| share > 0.2) else { return };
        let car = client.predicted(client.tick().unwrap()).find(|car| car.id == rival).unwrap();
        // A keyboard gives only whole keys.
        let steer = CarControls::from(rig.setting().kinds()[0].schema().input(&car.state)).steer;
        guessed += u32::from(steer.fract() != 0.0);
        (repairs, oldest) = (client.stats().repairs, oldest.max(rig.server.world().tick() - confirmed));
    };
    Scenario::named("rivals").unwrap().run(&options, note).unwrap();
    assert!(repairs == 0 && oldest < 12 && guessed > 100, "{repairs}, {oldest}, {guessed}");
}

#[test]
fn a_recording_reaches_the_server_unsmoothed() {
    let mut options = options(Link::default(), 1);
    (options.drivers, options.seconds) = (recording("0,-0.2,1\n0.5,0.252,1\n1,0,1"), Some(8.0));
    let mut steering = Vec::new();
    let note = |rig: &fullcircle_lab::Rig, _| {
        let car = rig.server.world().entities().next().unwrap();
        steering.push(rig.setting().kinds()[0].schema().input(&car.state).axes[0] as i8);
    };
    let report = Scenario::named("solo").unwrap().run(&options, note).unwrap();
    let holds: Vec<_> = steering[120..].chunk_by(|a, b| a == b).map(|hold| (hold[0], hold.len())).collect();
    assert!(report.failures.is_empty() && report.figures.mean_speed_m_s > 18.0, "{report:#?}");
    assert!(
        holds[1..holds.len() - 1].iter().all(|hold| matches!(hold, (-25 | 32, 30))) && holds.len() > 10,
        "{holds:?}"
    );
}

#[test]
fn rivals_fails_if_the_pair_is_kept_apart() {
    let mut run = Scenario::named("rivals").unwrap().start(&one_pair()).unwrap();
    while run.step().unwrap() {
        run.rig.players[0].driver = Box::new(on_the_brakes);
        run.rig.players[1].driver = Box::new(flat_out);
    }
    let failures = run.finish().unwrap().failures.join("; ");
    assert!(failures.contains("not side by side") && failures.contains("never touched"), "{failures}");
}

#[test]
fn a_scenario_with_a_course_refuses_recorded_drivers() {
    let mut options = options(Link::default(), 1);
    options.drivers = recording("0,0,1\n1,0,1");
    let error = Scenario::named("tbone").unwrap().start(&options).err().unwrap();
    assert!(error.to_string().contains("only rivals and solo"), "{error}");
}

#[test]
fn a_sharp_change_reaches_a_rival_without_waiting_for_the_send_interval() {
    /// It changes at every phase of the interval.
    fn tapping(tick: u64) -> Input {
        CarControls { handbrake: (tick / 20 % 2) as f32, brake: 1.0, ..CarControls::default() }.into()
    }
    let waits_at = |metres: f64| {
        let mut rig = rig(Link::new(100.0, 0.0, 0.0));
        let (own, rival) = (park(&mut rig, 0.0, 0.0), park(&mut rig, metres, 0.0));
        board(&mut rig, own, 0, on_the_brakes);
        board(&mut rig, rival, 0, tapping);
        rig.run(5.0).unwrap();
        let (setting, mut waits) = (rig.setting(), [0; 7]);
        let first = rig.players[0].client.tick().unwrap() / 20;
        while let Some(wait) = waits.get_mut((rig.players[0].client.tick().unwrap() / 20 - first) as usize) {
            let (client, tick) = (&rig.players[0].client, rig.players[0].client.tick().unwrap());
            let guessed = client.predicted(tick).find(|entity| entity.id == rival).unwrap();
            *wait += u32::from(setting.kinds()[0].schema().input(&guessed.state) != tapping(tick));
            rig.tick().unwrap();
        }
        [waits[1..].iter().copied().min().unwrap(), waits[1..].iter().copied().max().unwrap()]
    };
    let ([least, most], far) = (waits_at(5.0), waits_at(25.0));
    assert!(least == most && far[1] >= far[0] + 2, "{least}, {most}, {far:?}");
}

#[test]
fn a_bot_on_a_keyboard_laps_with_only_whole_keys() {
    let mut run = Scenario::named("solo").unwrap().start(&options(Link::default(), 1)).unwrap();
    run.rig.players[0].driver = Box::new(Bot::new(1).on_keyboard(1));
    let (setting, mut steering) = (run.rig.setting(), Vec::new());
    for _ in 0..2400 {
        run.step().unwrap();
        let car = run.rig.server.world().entities().next().unwrap();
        steering.push(CarControls::from(setting.kinds()[0].schema().input(&car.state)).steer);
    }
    let changes = steering.chunk_by(|a, b| a == b).count();
    assert!(steering.iter().all(|steer| steer.fract() == 0.0) && (40..160).contains(&changes), "{changes}");
    let figures = run.finish().unwrap().figures;
    assert!(figures.mean_speed_m_s > 12.0 && figures.impacts == 0, "{figures:#?}");
}

#[test]
#[ignore = "needs FULLCIRCLE_TEST_DATA"]
fn recorded_rivals_are_drawn_close_and_touch_gently() {
    let run = |rtt, delay| {
        let mut options = racing(rtt, delay, chosen_seed());
        options.drivers = load_drivers(&data("drivers/rocket-league.csv")).unwrap();
        sound_run("rivals", &options).figures
    };
    let (usual, delayed, touching) = (run(200.0, 0), run(200.0, 50), run(150.0, 0));
    assert!(usual.remote_error_m.p95 <= 0.08 && usual.mean_speed_m_s > 15.0, "{usual:#?}");
    assert!(delayed.remote_error_m.p95 <= 0.05, "{delayed:#?}");
    assert!(
        touching.contact_correction_m.p99 <= 0.1 && touching.contact_correction_deg.p99 <= 2.0,
        "{touching:#?}"
    );
}

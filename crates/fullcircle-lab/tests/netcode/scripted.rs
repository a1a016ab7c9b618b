//! Scenarios that users write.

use fullcircle::Cause;
use fullcircle::sim::Input;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::helicopter::HelicopterControls;
use fullcircle_assets::{Reach, Role, preset};
use fullcircle_lab::{CustomScenario, Report};

use crate::setup::*;

fn load(text: &str) -> Result<CustomScenario, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, text).unwrap();
    let loaded = CustomScenario::load(&path, &Reach::around(&path), &preset("hatchback").unwrap());
    loaded.map_err(|error| format!("{error} {error:?}"))
}

fn run(text: &str) -> Report {
    let scenario = load(text).unwrap();
    let mut run = scenario.start(&options(scenario.link.clone(), scenario.file.seed)).unwrap();
    while run.step().unwrap() {}
    run.finish().unwrap()
}

fn first_input(vehicle: &str, controls: &str) -> Input {
    let text = format!("[[vehicles]]\nvehicle = {vehicle:?}\ninputs = [{{ at_s = 0, {controls} }}]");
    let Role::Script(inputs) = load(&text).unwrap().file.actors.remove(0).role else { panic!() };
    inputs[0].1
}

const PUSHED: &str = "
seconds = 10
link.rtt_ms = 150
[[vehicles]]
inputs = [{ at_s = 1, throttle = 0.5 }, { at_s = 5, throttle = 0, brake = 1 }]
pushes = [{ at_s = 4.5, velocity_m_s = [0, 2, 0] }]
[limits]
";

#[test]
fn a_script_drives_a_push_is_corrected_and_limits_that_hold_pass() {
    let report = run(&format!("{PUSHED}converged = true\ncorrection_m.max = {{ min = 0.05, max = 1 }}"));
    assert!(report.failures.is_empty() && report.notes["limits_checked"] == 2, "{report:#?}");
    assert!((5.0..40.0).contains(&report.figures.distance_m), "{report:#?}");
    assert_eq!(report.figures.correction_causes.of(Cause::ServerEdit), 1);
    assert_eq!(report.figures.input_delay_ticks, Some(0));
}

#[test]
fn each_limit_that_fails_is_named() {
    let limits =
        "exact_share.min = 1\ncorrection_causes.server_edit.max = 0\nconverged = false\nimpacts.max = 9";
    let failures = run(&format!("{PUSHED}{limits}")).failures;
    assert_eq!(failures.len(), 3, "{failures:?}");
    for words in ["under its limit of 1", "server_edit is 1, over its limit of 0", "converged is true"] {
        assert!(failures.iter().any(|failure| failure.contains(words)), "{failures:?}");
    }
}

#[test]
fn controls_by_name_are_the_models_own() {
    let car = CarControls::default;
    let cars = [
        ("steer = -0.5, throttle = 1", CarControls { steer: -0.5, throttle: 1.0, ..car() }),
        ("shift_up = true", CarControls { shift_up: true, ..car() }),
        ("shift_down = true", CarControls { shift_down: true, ..car() }),
        ("reverse = true", CarControls { reverse: true, ..car() }),
        ("start_engine = true", CarControls { start_engine: true, ..car() }),
        ("stop_engine = true", CarControls { stop_engine: true, ..car() }),
    ];
    cars.into_iter()
        .for_each(|(text, typed)| assert_eq!(first_input("saloon", text), typed.into(), "{text}"));
    let helicopter = HelicopterControls::default;
    let helicopters = [
        ("start_engine = true", HelicopterControls { start_engine: true, ..helicopter() }),
        ("stop_engine = true", HelicopterControls { stop_engine: true, ..helicopter() }),
        ("unassisted = true", HelicopterControls { unassisted: true, ..helicopter() }),
        ("land = true", HelicopterControls { land: true, ..helicopter() }),
    ];
    for (text, typed) in helicopters {
        assert_eq!(first_input("helicopter", text), typed.into(), "{text}");
    }
}

#[test]
fn mistakes_are_explained() {
    let cases = [
        ("seconds = 5", "no [[vehicles]]"),
        ("format = 2\n[[vehicles]]", "format"),
        ("secnds = 5\n[[vehicles]]", "did you mean `seconds`?"),
        ("seconds = nan\n[[vehicles]]", "not from 4 to 3600"),
        ("link.loss_percent = 101\n[[vehicles]]", "not from 0 to 100"),
        ("link.blackouts_s = [[5, 4]]\n[[vehicles]]", "4 is not from 5"),
        ("level = \"../elsewhere.csv\"\n[[vehicles]]", "folder"),
        ("[[vehicles]]\nvehicle = \"roadstr\"", "did you mean `roadster`?"),
        ("[[vehicles]]\nvehicle = \"crate\"", "nobody drives"),
        ("[[vehicles]]\nvehicle = \"crate\"\ndriver = \"bot\"", "it has no seat"),
        ("[[vehicles]]\ninputs = [{ at_s = 1, throtle = 1 }]", "did you mean `throttle`?"),
        ("[[vehicles]]\ninputs = [{ at_s = 1, throttle = 2 }]", "from 0 to 1"),
        ("[[vehicles]]\ninputs = [{ at_s = 2 }, { at_s = 1 }]", "earlier than the one before"),
        ("[[vehicles]]\n[limits]\nexact_shar.min = 1", "did you mean `exact_share`?"),
        ("[[vehicles]]\n[limits]\nexact_share = 1", "the least or the most"),
        ("[[vehicles]]\n[limits]\nimpacts = { min = 2, max = 1 }", "no more than its max"),
        ("[[vehicles]]\n[limits]\nstate_hash.max = 1", "takes no limit"),
    ];
    for (text, words) in cases {
        let message = load(text).err().unwrap_or_default();
        assert!(message.contains(words), "{text}: {message}");
    }
}

//! Scenarios that users write.

use fullcircle::Cause;
use fullcircle::sim::Input;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::helicopter::HelicopterControls;
use fullcircle_assets::{Reach, Role, preset};
use fullcircle_lab::{CustomScenario, Link, Report};

use crate::setup::*;

/// A trailer that can tow another.
const WAGON: &str = r#"
extends = "trailer"
body.couplings = [{ name = "hitch", at_m = [0, 0.5, 1.7], reach_m = 1, strength_n = 200000, joint = "hitch" }]
"#;

fn load(text: &str) -> Result<CustomScenario, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, text).unwrap();
    std::fs::write(folder.path().join("wagon.toml"), WAGON).unwrap();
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
        ("[[vehicles]]\n[limits]\nheight_m = 1", "write `height_m = { max = 1 }`"),
        ("[[vehicles]]\n[limits]\njump_m = 1", "write `jump_m.p50 = { max = 1 }`"),
        ("[[vehicles]]\nlimits.impacts.max = 1", "choose from: height_m, tilt_deg"),
        ("vehicles = [{ name = 'a' }, { name = 'a' }]", "another vehicle has this name"),
        ("vehicles = [{ name = '' }]", "1 to 128 bytes"),
        ("vehicles = [{}]\njoints = [{ holder = 'a', to = 'b' }]", "a `name`"),
    ];
    for (text, words) in cases {
        let message = load(text).err().unwrap_or_default();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn a_limit_on_what_was_not_measured_fails() {
    let figures = [
        "remote_error_m.max",
        "prop_error_m.p50",
        "watched_bytes_per_vehicle_s",
        "hitch_gap_m",
        "joints_broken",
    ];
    let limits: String = figures.iter().map(|figure| format!("{figure} = {{ max = 9 }}\n")).collect();
    let mut failures = run(&format!("{PUSHED}{limits}jump_m.count.min = 100")).failures;
    let mut wanted = figures.map(|figure| format!("{figure} could not be measured"));
    failures.sort();
    wanted.sort();
    assert_eq!(failures, wanted);
}

#[test]
fn a_file_must_converge_unless_it_says_that_it_will_not() {
    let cut_off = "seconds = 100\nlink.blackouts_s = [[6, 600]]\n[[vehicles]]\n[limits]\n";
    let failures =
        ["", "converged = true", "converged = false"].map(|limit| run(&format!("{cut_off}{limit}")).failures);
    assert!(
        failures[0][0].contains("did not converge") && failures[1] == ["converged is false"],
        "{failures:?}"
    );
    assert!(failures[2].is_empty(), "{failures:?}");
}

#[test]
fn height_and_tilt_are_limited_for_all_vehicles_and_for_each() {
    let text = |all: &str, thrown: &str, still: &str| {
        format!(
            r#"seconds = 8
            limits = {{ {all} }}
            [[vehicles]]
            name = "thrown 1.5/ü"
            at_m = [0, 0, 0]
            inputs = [{{ at_s = 0, brake = 1 }}]
            pushes = [{{ at_s = 4, velocity_m_s = [0, 7, 0] }}]
            limits = {{ {thrown} }}
            [[vehicles]]
            vehicle = "ball"
            at_m = [10, 0, 0]
            pushes = [{{ at_s = 4, velocity_m_s = [3, 0, 0] }}]
            limits = {{ {still} }}"#
        )
    };
    let report = run(&text("height_m = { min = 0, max = 4 }", "tilt_deg.max = 20", "height_m.max = 1.5"));
    assert!(report.failures.is_empty() && report.notes["limits_checked"] == 4, "{report:#?}");
    let height = |end: &str| report.notes["by_vehicle"]["thrown 1.5/ü"]["height_m"][end].as_f64().unwrap();
    // 7 m/s is worth 2.5 m, and it lands on its springs.
    assert!((2.4..2.9).contains(&(height("max") - height("min"))), "{report:#?}");

    let failures =
        run(&text("height_m.min = 1, tilt_deg.max = 20", "height_m.max = 2", "tilt_deg.max = 45")).failures;
    let starts = [
        "height_m.min is",
        "tilt_deg.max is",
        "thrown 1.5/ü: height_m.max is",
        "vehicles.1: tilt_deg.max is",
    ];
    assert!(
        failures.len() == 4 && failures.iter().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{failures:?}"
    );
}

/// On the car park.
fn start(text: &str) -> Result<fullcircle_lab::Run, String> {
    let mut options = options(Link::default(), 1);
    options.setting = car_park();
    load(text)?.start(&options).map_err(|error| error.to_string())
}

fn finish(mut run: fullcircle_lab::Run) -> Report {
    while run.step().unwrap() {}
    run.finish().unwrap()
}

#[test]
fn twelve_trailers_start_in_line_and_hitched_at_any_heading() {
    let wagons: String = (1..=12).map(|n| format!("{{ name = '{n}', vehicle = 'wagon.toml' }},")).collect();
    let joints: String =
        (1..=12).map(|n| format!("{{ holder = '{}', coupling = 'hitch', to = '{n}' }},", n - 1)).collect();
    for heading in [0.0_f32, 125.0, -90.0] {
        let truck = format!("{{ name = '0', vehicle = 'truck', at_m = [5, 0, 7], heading_deg = {heading} }}");
        let run = start(&format!("vehicles = [{truck}, {wagons}]\njoints = [{joints}]")).unwrap();
        let world = run.rig.server.world();
        let train: Vec<_> = world.entities().collect();
        assert_eq!(train.len(), 13);
        for (pair, apart) in train.windows(2).zip([7.2].into_iter().chain([4.4; 11])) {
            let joint = world.setting().kind(pair[0].kind).unwrap().joints(&pair[0].state).next().unwrap();
            let [front, back] = [0, 1].map(|end| pair[end].state.body());
            let offset = (front.position - back.position).as_vec3().with_y(0.0);
            assert!(joint.held() == Some(pair[1].id) && joint.length < 0.02, "{joint:?}");
            assert!(offset.distance(back.forward() * apart) < 0.01, "{heading}: {offset}");
        }
    }
}

#[test]
fn a_hitch_a_lashing_and_a_rope_take_their_loads_along_until_they_are_released() {
    let mut run = start(
        r#"seconds = 14
        vehicles = [
            { name = "truck", vehicle = "truck", at_m = [0, 0, 0], inputs = [{ at_s = 2, throttle = 0.4 }] },
            { name = "trailer", vehicle = "trailer" },
            { name = "load", vehicle = "crate", limits.height_m.min = 0.8 },
            { name = "car", at_m = [20, 0, 0], inputs = [{ at_s = 2, throttle = 0.3 }] },
            { name = "towed", vehicle = "crate", at_m = [20, 0, 8] },
        ]
        joints = [
            { holder = "truck", coupling = "hitch", to = "trailer" },
            { holder = "trailer", to = "load", aboard_m = [0, 0.6, 0.5] },
            { holder = "car", to = "towed", at_s = 1, until_s = 7 },
        ]
        limits = { joints_broken.max = 0, drawn_hitch_gap_m.max = 0.02, cargo_motion_m.max = 0.02, rope_stretch_share.max = 0.02 }"#,
    )
    .unwrap();
    while run.step().unwrap() {}
    let z: Vec<f64> = run.rig.server.world().entities().map(|entity| entity.state.position().z).collect();
    assert!(z[0] < -30.0 && (z[1] - z[0] - 7.2).abs() < 0.1 && (z[2] - z[1] - 0.5).abs() < 0.1, "{z:?}");
    assert!(z[4] < 5.0 && z[4] - z[3] > 20.0, "{z:?}");
    assert_eq!(run.finish().unwrap().failures, [""; 0]);
}

#[test]
fn a_joint_that_breaks_or_cannot_be_made_is_reported() {
    let pair = "seconds = 6\nvehicles = [{ name = 'car', at_m = [0, 0, 0], inputs = [{ at_s = 0, brake = 1 }], \
        pushes = [{ at_s = 4, velocity_m_s = [0, 0, -60] }] }, { name = 'far', vehicle = 'crate', at_m = [50, 0, 0] }]\n";
    let with = |joint: &str| {
        start(&format!("{pair}joints = [{{ holder = 'car', {joint} }}]\nlimits.joints_broken.max = 0"))
    };
    assert!(with("to = 'far'").err().unwrap().contains("joints.0 could not be made at 0 s: "));
    for (joint, failure) in [
        ("to_m = [0, 0, 6]", "joints_broken is 1"),
        ("to = 'far', at_s = 2", "out of the coupling's reach"),
        ("to = 'far', at_s = 60", "the run ended before joints.0 was made"),
    ] {
        let failures = finish(with(joint).unwrap()).failures;
        assert!(failures.len() == 1 && failures[0].contains(failure), "{joint}: {failures:?}");
    }
}

#[test]
fn mistakes_in_joints_are_explained() {
    let vehicles = "vehicles = [{ name = 'early', vehicle = 'trailer' }, { name = 'truck', vehicle = 'truck' }, \
        { name = 'saloon', vehicle = 'saloon' }, { name = 'trailer', vehicle = 'trailer' }, { name = 'box', vehicle = 'crate' }]";
    let cases = [
        ("holder = 'truk', to = 'trailer'", "did you mean `truck`?"),
        ("holder = 'saloon', to = 'trailor'", "did you mean `trailer`?"),
        ("holder = 'truck', to = 'trailer'", "one of: hitch, winch"),
        ("holder = 'truck', coupling = 'hich', to = 'trailer'", "did you mean `hitch`?"),
        ("holder = 'box', to = 'trailer'", "has no coupling"),
        ("holder = 'saloon'", "either `to`"),
        ("holder = 'saloon', to = 'trailer', to_m = [0, 0, 0]", "either `to`"),
        ("holder = 'saloon', to = 'saloon'", "cannot hold itself"),
        ("holder = 'saloon', to = 'box'", "no body.drawbar_m"),
        ("holder = 'saloon', to_m = [0, 0, 0]", "only a rope"),
        ("holder = 'truck', coupling = 'winch', to_m = [nan, 0, 0]", "NaN is not from"),
        ("holder = 'saloon', to = 'early'", "list it after its holder"),
        ("holder = 'saloon', to = 'trailer', aboard_m = [0, 1, 0]", "only for a load"),
        ("holder = 'saloon', to = 'trailer', at_s = 5, until_s = 4", "4 is not from 5"),
        ("holder = 'saloon', to = 'trailer', at_s = 5, until_s = 5", "later than it is made"),
        (
            "holder = 'saloon', to = 'trailer', until_s = 5 }, { holder = 'saloon', to = 'early', at_s = 4",
            "already holds",
        ),
    ];
    for (joint, words) in cases {
        let message = load(&format!("{vehicles}\njoints = [{{ {joint} }}]")).err().unwrap_or_default();
        assert!(message.contains(words), "{joint}: {message}");
    }
    let in_turn =
        "{ holder = 'saloon', to = 'trailer', until_s = 5 }, { holder = 'saloon', to = 'early', at_s = 5 }";
    assert!(load(&format!("{vehicles}\njoints = [{in_turn}]")).is_ok());
}

#[test]
fn a_scenario_adds_zones_to_its_level() {
    let text = r#"
        seconds = 6
        link.rtt_ms = 150
        vehicles = [{ inputs = [{ at_s = 0, clutch = 1, brake = 0, handbrake = 0 }] }]
        [[zones]]
        name = "everywhere"
        shape.sphere.radius_m = 1000
        at_m = [0, 0, 0]
        boost = { acceleration_m_s2 = 20, speed_m_s = 10, along = "vehicle" }
    "#;
    let figures = run(text).figures;
    assert!(figures.exact_share == 1.0 && figures.mean_speed_m_s > 8.0, "{figures:#?}");
    assert!(load(&text.replace("= 20", "= 0")).err().unwrap().contains("zones.0.boost.acceleration_m_s2"));
}

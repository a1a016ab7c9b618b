//! The presets against published figures and a reference model, and the effects that they should show.

use std::collections::BTreeMap;

use fullcircle::sim::ModelDef;
use fullcircle::sim::car::CarDef;
use fullcircle_assets::{preset, presets};
use fullcircle_lab::dyno::{self, Options, Sheet};

fn sheet_at(name: &str, tick_rate: u32) -> Sheet {
    let mut options = Options::default();
    options.tick_rate = tick_rate;
    dyno::run(&preset(name).unwrap(), options).unwrap()
}

fn figures<const N: usize>(name: &str, keys: [&str; N]) -> [f64; N] {
    let sheet = sheet_at(name, 60);
    keys.map(|key| sheet.figure(key).unwrap_or_else(|| panic!("{name} has no {key}")))
}

fn car(name: &str) -> CarDef {
    let ModelDef::Car(car) = preset(name).unwrap().model else { panic!("{name} is not a car") };
    *car
}

#[track_caller]
fn assert_within(value: impl Into<f64>, expected: f64, share: f64) {
    let value = value.into();
    assert!(
        (value - expected).abs() <= share * expected.abs(),
        "{value} is not within {share} of {expected}"
    );
}

/// Where sources differ, the figure must suit each.
#[test]
fn the_presets_do_what_is_published_of_them() {
    let published: [(&str, &str, &[f64], f64); 8] = [
        ("roadster", "top_speed_kmh", &[214.0], 0.1),
        ("roadster", "zero_to_100_s", &[7.3], 0.1),
        ("offroader", "top_speed_kmh", &[105.0, 112.0], 0.1),
        ("apc", "top_speed_kmh", &[64.0, 66.0], 0.1),
        ("helicopter", "top_speed_kmh", &[204.0, 222.0], 0.1),
        ("helicopter", "climb_m_s", &[8.1, 8.9], 0.2),
        ("light_plane", "stall_speed_kmh", &[86.3], 0.05),
        ("boat", "top_speed_kmh", &[64.0], 0.1),
    ];
    for (name, key, values, share) in published {
        let [figure] = figures(name, [key]);
        values.iter().for_each(|&value| assert_within(figure, value, share));
    }
    for name in ["offroader", "apc", "tank"] {
        assert!(dyno::climbs(&preset(name).unwrap().model, 60.0, 60).unwrap(), "{name}");
    }
    assert!(!dyno::climbs(&preset("hatchback").unwrap().model, 70.0, 60).unwrap());
}

/// The grade at which the driven tyres' peak grip just holds the weight, with the load that the slope moves onto them.
#[test]
fn traction_control_lets_the_truck_climb_what_its_tyres_can_hold() {
    let (truck, model) = (car("truck"), preset("truck").unwrap().model);
    let [front, middle, rear] = &truck.axles[..] else { panic!("it has three axles") };
    let (wheelbase, grip) = (front.ahead_m - (middle.ahead_m + rear.ahead_m) / 2.0, rear.tyre.grip[0]);
    let pull = grip * front.ahead_m / wheelbase - rear.tyre.rolling_resistance;
    let limit = 100.0 * pull / (1.0 - grip * truck.body.centre_of_mass_height_m / wheelbase);
    let climbs = |share: f32| dyno::climbs(&model, share * limit, 60).unwrap();
    assert!(climbs(0.99) && !climbs(1.04), "{limit}");
}

#[test]
fn top_speeds_come_from_forces_so_less_drag_raises_each() {
    for name in ["roadster", "offroader", "apc", "helicopter", "boat", "plane"] {
        let mut sleek = preset(name).unwrap();
        sleek.model.body_mut().unwrap().drag_area_m2 *= 0.6;
        let faster = dyno::run(&sleek, Options::default()).unwrap().figure("top_speed_kmh").unwrap();
        assert!(faster > 1.005 * figures(name, ["top_speed_kmh"])[0], "{name}");
    }
}

#[test]
fn hovering_takes_less_power_near_the_ground_and_flying_less_than_hovering() {
    let [near, hover, flying] =
        figures("helicopter", ["hover_near_ground_kw", "hover_kw", "power_at_30_m_s_kw"]);
    assert!(near < 0.92 * hover && flying < 0.7 * hover, "{near}, {hover}, {flying}");
}

#[test]
fn a_runabout_rises_onto_the_plane_and_a_ferry_does_not() {
    let [draft, rise, planing] = figures("boat", ["draft_m", "rise_m", "planing_speed_kmh"]);
    assert!(rise > draft / 2.0 && (12.0..25.0).contains(&planing), "{draft}, {rise}, {planing}");
    assert_eq!(sheet_at("ferry", 60).figure("planing_speed_kmh"), None);
}

#[test]
fn a_wing_stalls_near_the_speed_that_its_area_and_lift_give() {
    let expected = |mass: f64| 3.6 * (2.0 * mass * 9.81 / (1.225 * 85.0 * 1.5)).sqrt();
    let [clean, flaps] = figures("plane", ["stall_speed_kmh", "stall_speed_flaps_kmh"]);
    assert_within(clean, expected(14_000.0), 0.05);
    assert!(flaps < 0.9 * clean);
    let mut laden = preset("plane").unwrap();
    laden.model.body_mut().unwrap().mass_kg = 20_000.0;
    assert_within(
        dyno::run(&laden, Options::default()).unwrap().figure("stall_speed_kmh").unwrap(),
        expected(20_000.0),
        0.05,
    );
}

#[test]
fn every_figure_of_every_preset_is_the_same_at_30_60_and_120_ticks_a_second() {
    // Figures that are small differences are held to an amount instead.
    let slack = BTreeMap::from([
        ("yaw_overshoot_percent", 1.0),
        ("sideslip_deg", 0.03),
        ("trim_deg", 0.05),
        ("yaw_rise_s", 0.01),
    ]);
    for name in presets().iter().map(|preset| &preset.name) {
        let [slow, usual, fast] = [30, 60, 120].map(|rate| sheet_at(name, rate));
        for (key, other) in usual.keys().flat_map(|key| [(key, &slow), (key, &fast)]) {
            let (value, expected) = (other.figure(key), usual.figure(key));
            // A rider acts once in each tick, so at 30 Hz it swings a motorcycle in a little more gently.
            let share = if (&**name, key) == ("motorcycle", "yaw_overshoot_percent") { 0.1 } else { 0.05 };
            let allowed =
                |expected: f64| (share * expected.abs()).max(slack.get(key).copied().unwrap_or(0.0));
            let is_close = value
                .zip(expected)
                .is_some_and(|(value, expected)| (value - expected).abs() <= allowed(expected));
            assert!(is_close || value == expected, "{name} {key}: {value:?} against {expected:?}");
        }
    }
}

#[test]
fn a_steady_turn_does_not_oscillate_at_any_tick_rate() {
    for (name, tick_rate) in ["hatchback", "offroader", "truck"]
        .into_iter()
        .flat_map(|name| [30, 60, 120].map(|rate| (name, rate)))
    {
        let step = dyno::step_steer(&car(name), 60.0, 2.0, tick_rate).unwrap().unwrap();
        for (_, now) in step.samples.iter().filter(|sample| sample.0 > 2.0) {
            assert_within(now.yaw_rate_deg_s, step.steady.yaw_rate_deg_s.into(), 0.02);
        }
    }
}

const CARS: [(&str, &str); 2] = [("ford_escort", "hatchback"), ("bmw_320i", "saloon")];

/// The rows of one of the reference's tables, each by its columns' names.
fn table(file: &str) -> Vec<BTreeMap<String, String>> {
    let folder =
        std::env::var("FULLCIRCLE_TEST_DATA").expect("set FULLCIRCLE_TEST_DATA to the data's folder");
    let text = std::fs::read_to_string(format!("{folder}/vehicles/{file}")).unwrap();
    let cells = |line: &str| line.split(',').map(String::from).collect::<Vec<_>>();
    let header = cells(text.lines().next().unwrap());
    text.lines().skip(1).map(|line| header.iter().cloned().zip(cells(line)).collect()).collect()
}

fn rows_of(file: &str) -> impl Iterator<Item = (CarDef, impl Fn(&str) -> f64)> {
    table(file).into_iter().map(|row| {
        let name = CARS.iter().find(|car| car.0 == row["car"]).unwrap().1;
        (car(name), move |column: &str| row[column].parse().unwrap())
    })
}

#[test]
#[ignore = "reads the reference vehicles"]
fn both_cars_follow_from_the_reference_parameters_by_the_same_sums() {
    let (parameters, tyre) = (table("parameters.csv"), table("tyre_pacejka.csv"));
    let tyre = |name: &str| {
        tyre.iter().find(|row| row["coefficient"] == name).unwrap()["value"].parse::<f64>().unwrap().abs()
    };
    for (column, name) in CARS {
        let given = |name: &str| {
            parameters.iter().find(|row| row["name"] == name).unwrap()[column].parse::<f64>().unwrap()
        };
        let (car, same) = (car(name), |value: f32, expected: f64| assert_within(value, expected, 0.002));
        let inertia = car.body.inertia_kg_m2.unwrap();
        same(car.body.mass_kg, given("m"));
        same(car.body.centre_of_mass_height_m, given("h_cg"));
        same(inertia.roll, given("I_Phi_s") + given("I_uf") + given("I_ur"));
        same(inertia.pitch, given("I_y_s"));
        same(inertia.yaw, given("I_z"));
        same(car.axles[0].brake_nm / (car.axles[0].brake_nm + car.axles[1].brake_nm), given("T_sb"));
        same(car.axles[0].drive, given("T_se"));
        for (axle, (end, ahead, other)) in
            car.axles.iter().zip([("f", given("a"), given("b")), ("r", -given("b"), given("a"))])
        {
            let of_axle = |name: &str| given(&format!("{name}{end}"));
            let on_tyre = |rate: f64| 1.0 / (1.0 / rate + 1.0 / given("K_zt"));
            let (spring, track) = (on_tyre(of_axle("K_s")), of_axle("T_"));
            let share = other / given("wheelbase");
            let load = (given("m_s") * share + of_axle("m_u")) / (given("m") * share);
            same(axle.ahead_m, ahead);
            same(axle.track_m, track);
            same(axle.suspension.spring_n_m, spring);
            same(axle.suspension.damper_n_s_m, of_axle("K_sd") * (spring / of_axle("K_s")).powi(2));
            same(
                axle.suspension.anti_roll_n_m,
                (on_tyre(of_axle("K_s") - 2.0 * of_axle("K_ts") / (track * track)) - spring) / 2.0,
            );
            same(axle.tyre.radius_m, given("R_w"));
            same(axle.tyre.inertia_kg_m2, given("I_y_w"));
            // The outer tyres' greater rolling resistance turns a car out of a bend, and the reference has none.
            // Driving the rear wheels offsets that, so only the car that drives its front ones is corrected.
            let shift =
                f64::from(axle.tyre.rolling_resistance) * given("h_cg") * ahead.signum() * given("T_se");
            for (way, (letter, load)) in
                [("x", load), ("y", load * (1.0 + shift / other))].into_iter().enumerate()
            {
                same(axle.tyre.grip[way], load * tyre(&format!("p_d{letter}1")));
                same(axle.tyre.stiffness[way], load * tyre(&format!("p_k{letter}1")));
            }
        }
    }
}

#[test]
#[ignore = "reads the reference vehicles"]
fn both_cars_corner_as_the_reference_does() {
    let (mut worst, mut count) = ([0.0_f64; 3], 0);
    for ((car, row), tick_rate) in
        [30, 60, 120].into_iter().flat_map(|rate| rows_of("steady_state.csv").zip([rate; 32]))
    {
        let turn =
            dyno::corner(&car, row("speed_kmh") as f32, row("steer_deg") as f32, tick_rate).unwrap().unwrap();
        let errors = [
            f64::from(turn.yaw_rate_deg_s) / row("yaw_rate_deg_s") - 1.0,
            f64::from(turn.roll_deg) / row("roll_deg") - 1.0,
            f64::from(turn.sideslip_deg) - row("sideslip_deg"),
        ];
        worst = [0, 1, 2].map(|figure| worst[figure].max(errors[figure].abs()));
        count += 1;
    }
    println!("worst errors in yaw rate, roll and sideslip: {worst:.4?}");
    assert!(count == 96 && worst[0] <= 0.02 && worst[1] <= 0.15 && worst[2] <= 0.3);
    for (car, row) in rows_of("step_steer_summary.csv") {
        let rise = dyno::step_steer(&car, row("speed_kmh") as f32, row("steer_deg") as f32, 60)
            .unwrap()
            .unwrap()
            .yaw_rise_s
            .unwrap();
        println!("yaw rise {rise:.3} s against {}", row("yaw_t90_s"));
        assert!((f64::from(rise) - row("yaw_t90_s")).abs() <= 0.06);
    }
}

/// The reference has no drag, no rolling resistance and no ABS, so here the cars have none.
#[test]
#[ignore = "reads the reference vehicles"]
fn both_cars_brake_as_the_reference_does() {
    let mut count = 0;
    for (mut car, row) in
        rows_of("braking.csv").filter(|(_, row)| row("front_locked") + row("rear_locked") == 0.0)
    {
        let torque: f32 = car.axles.iter().map(|axle| 2.0 * axle.brake_nm).sum();
        let pedal = car.body.mass_kg * car.axles[0].tyre.radius_m * row("demand_m_s2") as f32 / torque;
        (car.body.drag_area_m2, car.aids.abs) = (0.0, false);
        car.axles.iter_mut().for_each(|axle| axle.tyre.rolling_resistance = 0.0);
        let distance = dyno::braking_distance(&ModelDef::Car(car.into()), 100.0, pedal, 60).unwrap().unwrap();
        println!("braking {distance:.2} m against {}", row("distance_m"));
        assert_within(distance, row("distance_m"), 0.03);
        count += 1;
    }
    assert_eq!(count, 6);
}

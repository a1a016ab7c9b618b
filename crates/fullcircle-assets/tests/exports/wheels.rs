//! Vehicles from models whose wheels are anywhere, or nowhere.

use fullcircle_assets::{FileError, VehicleFile, WheelModel, preset, surfaces};
use fullcircle_sim::car::{CarControls, CarDef};
use fullcircle_sim::level::{LevelDef, Spawn, TerrainDef};
use fullcircle_sim::plane::PlaneControls;
use fullcircle_sim::{
    Body, Definition, Input, KindId, ModelDef, Setting, SettingDef, Shape, Vec3, World, def,
};
use serde_json::json;

use crate::model::{Model, Point, cuboid, matrix};
use crate::{assert_says, vehicle};

type Part = (&'static str, Vec<Point>);

/// Models face +Z, so +X is their left.
const CORNERS: [(&str, f32, f32); 4] =
    [("wheel_fl", 0.8, 1.3), ("wheel_fr", -0.8, 1.3), ("wheel_rl", 0.8, -1.3), ("wheel_rr", -0.8, -1.3)];

fn body() -> Part {
    ("Body", cuboid([0.0, 0.85, 0.0], [1.4, 1.1, 4.0]))
}

fn wheel(name: &'static str, x: f32, z: f32, radius: f32) -> Part {
    (name, cuboid([x, radius, z], [0.2, 2.0 * radius, 2.0 * radius]))
}

fn four_wheels([front, rear]: [f32; 2]) -> Vec<Part> {
    CORNERS.map(|(name, x, z)| wheel(name, x, z, if z > 0.0 { front } else { rear })).into()
}

fn car_with(more: &[Part]) -> Model {
    Model::of(&[&[body()][..], &four_wheels([0.35; 2]), more].concat())
}

fn load(base: &str, keys: &str, models: &[&Model]) -> Result<VehicleFile, FileError> {
    let text = format!("extends = '{base}'\ngltf.file = 'a.gltf'\n{keys}");
    let bytes: Vec<_> = models.iter().map(|model| model.bytes()).collect();
    let models = ["a.gltf", "b.gltf"].into_iter().zip(bytes.iter().map(Vec::as_slice));
    vehicle(&[("a.toml", text.as_bytes())].into_iter().chain(models).collect::<Vec<_>>())
}

fn car(definition: &Definition) -> CarDef {
    let ModelDef::Car(car) = &definition.model else { panic!("it is not a car") };
    (**car).clone()
}

fn fitted(keys: &str, models: &[&Model]) -> CarDef {
    car(&load("hatchback", keys, models).unwrap().definition)
}

/// Of the box around its shapes.
fn size(definition: &Definition) -> Vec3 {
    let points = definition.model.body().unwrap().shapes.iter().flat_map(|placed| match &placed.shape {
        Shape::Hull { points_m } => points_m.iter().copied().map(Vec3::from),
        other => panic!("{other:?}"),
    });
    points.clone().fold(Vec3::MIN, Vec3::max) - points.fold(Vec3::MAX, Vec3::min)
}

/// Stands for two seconds on flat asphalt and then has each input for some, without a scrape or a lean of 12 degrees.
#[track_caller]
fn drive(vehicle: &Definition, script: &[(u32, Input)]) -> Body {
    let flat = TerrainDef::sample([-2000.0, 0.0, -2000.0], 500.0, [9, 9], |_, _| (0.0, surfaces::ASPHALT));
    let level = def!(LevelDef { name: "flat".into(), surfaces: surfaces::all(), terrains: vec![flat] });
    let setting = Setting::new(SettingDef::new(level, vec![vehicle.clone()])).unwrap();
    let start = setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [0.0; 3], heading_deg: 0.0 });
    let mut world = World::new(setting);
    let id = world.spawn(KindId(0), start).unwrap();
    (0..120).for_each(|_| world.step(&[]));
    let moved = world.get(id).unwrap().state.position().distance(start.position);
    assert!(moved < 0.02, "it moved {moved} m as it stood");
    for &(seconds, input) in script {
        for _ in 0..60 * seconds {
            world.step(&[(id, input)]);
            let body = world.get(id).unwrap().state.body();
            assert!(
                world.impacts().is_empty() && (body.rotation * Vec3::Y).y > 0.978,
                "{:?} of {}: {body:?}",
                input,
                vehicle.model.body().unwrap().mass_kg
            );
        }
    }
    world.get(id).unwrap().state.body()
}

fn controls(throttle: f32, steer: f32) -> Input {
    CarControls { throttle, steer, start_engine: true, ..CarControls::default() }.into()
}

#[test]
fn the_final_drive_follows_the_driven_wheels() {
    let model = Model::of(&[&[body()][..], &four_wheels([0.3, 0.5])].concat());
    for (base, driven_radius) in [("hatchback", 0.3), ("saloon", 0.5), ("offroader", 0.4)] {
        let (old, new) = (car(&preset(base).unwrap()), car(&load(base, "", &[&model]).unwrap().definition));
        let right = old.gearbox.final_drive * driven_radius / old.axles[0].tyre.radius_m;
        assert!((new.gearbox.final_drive - right).abs() < 1e-3, "{base}: {}", new.gearbox.final_drive);
    }
    let rear_driven = fitted("axles.0.drive = 0\naxles.1.drive = 1", &[&model]);
    assert!((rear_driven.gearbox.final_drive - 4.38 * 0.5 / 0.344).abs() < 1e-3);
}

#[test]
fn a_three_wheeler_keeps_its_size_and_corners_upright() {
    for single in [1.3, -1.3] {
        let wheels = [
            wheel("wheel", 0.0, single, 0.3),
            wheel("wheel_l", 0.8, -single, 0.3),
            wheel("wheel_r", -0.8, -single, 0.3),
        ];
        let mut model = Model::of(&[&[body()][..], &wheels].concat());
        model.add("nodes", json!({ "name": "ThreeWheeler", "children": [0, 1, 2, 3] }));
        for base in ["hatchback", "saloon", "offroader"] {
            let trike = load(base, "", &[&model]).unwrap().definition;
            assert!(
                (car(&trike).wheelbase() - 2.6).abs() < 1e-3
                    && size(&trike).abs_diff_eq([1.4, 1.1, 4.0].into(), 1e-3)
            );
            let CarDef { axles, body, .. } = car(&trike);
            assert_eq!([axles[0].single, axles[1].single], [single > 0.0, single < 0.0]);
            assert_eq!(body.look.unwrap().wheels.len(), 3);
            let straight = drive(&trike, &[(8, controls(1.0, 0.0))]);
            assert!(straight.velocity.z < -12.0 && straight.position.x.abs() < 0.5, "{base}: {straight:?}");
            let turning =
                drive(&trike, &[(6, controls(1.0, 0.0)), (2, controls(0.3, -1.0)), (3, controls(0.3, 1.0))]);
            assert!(turning.angular_velocity.y < -0.2, "{base}: {turning:?}");
            let braking = CarControls { brake: 1.0, steer: 1.0, ..CarControls::default() }.into();
            let stopped = drive(&trike, &[(6, controls(1.0, 0.0)), (1, controls(0.0, 1.0)), (6, braking)]);
            assert!(stopped.velocity.length() < 0.1, "{base}: {stopped:?}");
        }
    }
}

fn motorcycle(more: &[Part]) -> Model {
    let frame = ("Frame", cuboid([0.0, 0.65, 0.0], [0.6, 0.8, 1.9]));
    Model::of(&[&[frame, wheel("wheel_f", 0.0, 0.8, 0.33), wheel("wheel_r", 0.0, -0.8, 0.33)], more].concat())
}

#[test]
fn a_motorcycle_keeps_its_rider_who_leans_no_further_than_the_bodywork_allows() {
    let bike = load("motorcycle", "", &[&motorcycle(&[])]).unwrap().definition;
    let def = car(&bike);
    assert!(
        (def.wheelbase() - 1.6).abs() < 1e-3 && (def.rider.unwrap().lean_deg - 31.8).abs() < 0.1,
        "{def:?}"
    );
    assert_eq!(def.body.look.unwrap().wheels, ["wheel_f", "wheel_r"]);
    let turning = drive(&bike, &[(3, controls(0.6, 0.0)), (3, controls(0.1, 0.2))]);
    assert!(turning.angular_velocity.y < -0.03 && (turning.rotation * Vec3::X).y < -0.05, "{turning:?}");

    let bare = Model::of(&[("Frame", cuboid([0.0, 0.65, 0.0], [0.4, 0.8, 2.1]))]);
    let bare = load("motorcycle", "", &[&bare]).unwrap().definition;
    assert!(drive(&bare, &[(5, controls(0.6, 0.0))]).velocity.z < -8.0);
}

#[test]
fn a_wheel_to_one_side_is_a_sidecar() {
    let chair = [("Chair", cuboid([-0.7, 0.55, -0.2], [0.6, 0.5, 1.5])), wheel("wheel_s", -1.2, -0.5, 0.33)];
    for base in ["motorcycle", "saloon"] {
        let outfit = load(base, "", &[&motorcycle(&chair)]).unwrap().definition;
        let CarDef { axles, fork, .. } = car(&outfit);
        assert!(fork.is_none() && axles.iter().all(|axle| axle.single) && axles[1].drive == 0.0);
        assert!((axles[1].right_m - axles[0].right_m - 1.2).abs() < 1e-3, "{axles:?}");
        assert!(drive(&outfit, &[(4, controls(0.3, 0.0))]).velocity.length() > 2.0, "{base}");
    }
}

#[test]
fn a_plane_has_a_nose_wheel_or_a_tail_wheel() {
    for (single, mains) in [(7.0, -1.0), (-8.0, 2.0)] {
        let model = Model::of(&[
            ("Hull", cuboid([0.0, 2.3, 0.0], [3.0, 3.0, 20.0])),
            ("Wing", cuboid([0.0, 3.6, 0.0], [28.0, 0.4, 3.0])),
            wheel("wheel", 0.0, single, 0.4),
            wheel("wheel_l", 2.2, mains, 0.55),
            wheel("wheel_r", -2.2, mains, 0.55),
        ]);
        let plane = load("plane", "", &[&model]).unwrap().definition;
        let ModelDef::Plane(def) = &plane.model else { panic!("it is not a plane") };
        let main = def.axles.iter().find(|axle| axle.track_m == 4.4).unwrap();
        assert!(main.ahead_m.abs() < 1.5 && main.brake_nm > 0.0 && main.steer == 0.0, "{main:?}");
        let rolling =
            drive(&plane, &[(6, PlaneControls { throttle: 0.5, ..PlaneControls::default() }.into())]);
        assert!(rolling.velocity.z < -3.0, "{rolling:?}");
    }
}

#[test]
fn a_body_by_itself_stands_on_the_axles_of_what_it_extends() {
    let given =
        "axles.0 = { ahead_m = 1.4, track_m = 1.6 }\naxles.1.ahead_m = -1.4\naxles.all.tyre.radius_m = 0.4";
    for height in [0.85, 0.0, 40.0] {
        let model = Model::of(&[("Body", cuboid([3.0, height, 1.0], [1.8, 1.1, 4.6]))]);
        for (base, keys) in [("hatchback", ""), ("offroader", given), ("apc", "")] {
            let file = load(base, keys, &[&model]).unwrap();
            assert!(
                file.wheels == WheelModel::Missing
                    && size(&file.definition).abs_diff_eq([1.8, 1.1, 4.6].into(), 1e-3)
            );
            assert!(drive(&file.definition, &[(5, controls(1.0, 0.0))]).velocity.z < -4.0, "{base}");
        }
        assert!((fitted("", &[&model]).wheelbase() - 2.3927 * 4.6 / 4.2).abs() < 1e-3);
        let CarDef { axles, .. } = fitted(given, &[&model]);
        assert_eq!(
            (axles[0].ahead_m, axles[0].track_m, axles[1].ahead_m, axles[1].tyre.radius_m),
            (1.4, 1.6, -1.4, 0.4)
        );
    }
}

#[test]
fn wheels_in_a_second_file_give_the_same_car() {
    let (whole, second) = (fitted("", &[&car_with(&[])]), "gltf.wheels_file = 'b.gltf'");
    let (mut bare, set) = (Model::of(&[body()]), Model::of(&four_wheels([0.35; 2])));
    assert_eq!(fitted(second, &[&bare, &set]), whole);
    assert!(matches!(load("hatchback", second, &[&bare, &set]).unwrap().wheels, WheelModel::Set(_)));

    // One wheel, lying flat and away from its origin.
    let one = Model::of(&[("Cylinder", cuboid([5.0, 1.0, 0.0], [0.7, 0.2, 0.7]))]);
    assert_eq!(fitted(second, &[&bare, &one]).axles[1].tyre.radius_m, 0.35);
    for (name, x, z) in CORNERS {
        bare.add("nodes", json!({ "name": name, "translation": [x, 0.35, z] }));
    }
    let file = load("hatchback", second, &[&bare, &one]).unwrap();
    let places =
        |car: CarDef| car.axles.into_iter().map(|axle| [axle.ahead_m, axle.track_m, axle.tyre.radius_m]);
    assert!(places(car(&file.definition)).eq(places(whole)) && file.sources.len() == 3);
    let WheelModel::One { transforms, .. } = file.wheels else { panic!("{:?}", file.wheels) };
    let face =
        transforms.map(|side| glamx::Mat4::from_cols_array(&side).transform_point3([5.0, 1.1, 0.0].into()));
    assert!((face[0].x.abs() - 0.1).abs() < 1e-5 && (face[0] + face[1]).length() < 1e-5, "{face:?}");

    assert_says(load("hatchback", second, &[&bare, &Model::of(&[body()])]), &["not one round wheel"]);
    assert_says(load("hatchback", second, &[&car_with(&[]), &one]), &["wheels of its own"]);
}

#[test]
fn wheels_that_are_bones_give_the_same_car() {
    let parts = [&[body()][..], &four_wheels([0.35; 2])].concat();
    let mut model = Model::of(&[("Car", parts.iter().flat_map(|part| part.1.clone()).collect())]);
    let hubs =
        CORNERS.map(|(name, x, z)| model.add("nodes", json!({ "name": name, "translation": [x, 0.5, z] })));
    let root = model.add("nodes", json!({ "name": "Root", "children": hubs }));
    let binds =
        [vec![matrix(1.0, [0.0; 3])], CORNERS.map(|(_, x, z)| matrix(1.0, [-x, -0.5, -z])).into()].concat();
    let influences: Vec<_> =
        (0..5).flat_map(|joint| [([0, joint, 0, 0], [0.1, 0.9, 0.0, 0.0]); 36]).collect();
    model.skin(&[&[root][..], &hubs].concat(), &binds, &influences);
    assert_eq!(fitted("", &[&model]), fitted("", &[&car_with(&[])]));
}

#[test]
fn twin_tyres_are_one_wheel_and_a_spare_is_none() {
    let mut twins = car_with(&[wheel("wheel_rl2", 0.55, -1.3, 0.35), wheel("wheel_rr2", -0.55, -1.3, 0.35)]);
    twins.add("nodes", json!({ "name": "wheel_marker" }));
    let tracks: Vec<_> = fitted("", &[&twins]).axles.iter().map(|axle| axle.track_m).collect();
    assert_eq!(tracks, [1.6, 1.35]);
    let with_spare = car_with(&[("wheel-back", cuboid([0.0, 0.9, -1.9], [0.7, 0.7, 0.2]))]);
    assert_eq!(fitted("", &[&with_spare]), fitted("", &[&car_with(&[])]));
}

#[test]
fn collision_marks_count_in_a_vehicle() {
    let (plain, beam) =
        (fitted("gltf.length_m = 4", &[&car_with(&[])]), cuboid([0.0, 1.0, 8.0], [4.0, 2.0, 12.0]));
    for name in ["Beam-nocol", "Beam_noimp", "wheel_old$noimp", "UCX_wheel_fl"] {
        assert_eq!(fitted("gltf.length_m = 4", &[&car_with(&[(name, beam.clone())])]), plain, "{name}");
    }
    let mut by_extra = car_with(&[("Beam", beam)]);
    by_extra.json["nodes"][5]["extras"] = json!({ "fc_collision": false });
    by_extra.json["nodes"][1]["name"] = "wheel_fl-nocol".into();
    assert_eq!(fitted("gltf.length_m = 4", &[&by_extra]).axles, plain.axles);

    let shapes = |name, size_m| {
        size(
            &load("hatchback", "", &[&car_with(&[(name, cuboid([0.0, 1.2, 0.0], size_m))])])
                .unwrap()
                .definition,
        )
    };
    for name in ["UCX_Body_00", "Hull-convcolonly"] {
        assert!(shapes(name, [1.0, 0.6, 3.0]).abs_diff_eq([1.0, 0.6, 3.0].into(), 1e-3), "{name}");
    }
    assert!(shapes("Spoiler-col", [2.0, 0.05, 0.3]).abs_diff_eq([2.0, 1.1, 4.0].into(), 1e-3));
}

#[test]
fn a_model_in_other_units_is_told_of_length_m() {
    for (base, unit) in [
        ("hatchback", 100.0),
        ("hatchback", 39.37),
        ("truck", 1000.0),
        ("boat", 100.0),
        ("helicopter", 100.0),
        ("saloon", 0.01),
        ("saloon", 12.0),
    ] {
        let mut model = car_with(&[]);
        model.add("nodes", json!({ "children": [0, 1, 2, 3, 4], "scale": [unit, unit, unit] }));
        assert_says(load(base, "", &[&model]), &["length_m"]);
        assert!((fitted("gltf.length_m = 4", &[&model]).wheelbase() - 2.6).abs() < 1e-3);
    }
}

#[test]
fn an_error_about_wheels_lists_the_nodes() {
    let renamed = |names: &[&str]| {
        let mut model = car_with(&[]);
        names.iter().zip(1..).for_each(|(&name, node)| model.json["nodes"][node]["name"] = name.into());
        model
    };
    let german = renamed(&["Rad_VL", "Rad_VR", "Rad_HL", "Rad_HR"]);
    assert_says(
        load("hatchback", "", &[&german]),
        &["gltf.wheels", "\"Body\", \"Rad_VL\", \"Rad_VR\", \"Rad_HL\", \"Rad_HR\""],
    );
    assert_eq!(
        fitted("gltf.wheels = ['rad_vl', 'rad_vr', 'rad_hl', 'rad_hr']", &[&german]).axles,
        fitted("", &[&car_with(&[])]).axles
    );
    assert_says(load("hatchback", "gltf.wheels = ['x']", &[&german]), &["no node \"x\"", "\"Rad_HR\""]);
    assert_says(
        load("hatchback", "", &[&renamed(&["whel_fl"])]),
        &["\"wheel_fr\" has no wheel beside it", "\"whel_fl\""],
    );
    assert_says(
        load("hatchback", "gltf.forward = '+x'", &[&car_with(&[])]),
        &["gltf.forward", "\"wheel_rr\""],
    );
    let bike = Model::of(&[body(), wheel("wheel_f", 0.0, 1.0, 0.3), wheel("wheel_r", 0.0, -1.0, 0.3)]);
    assert_says(load("hatchback", "", &[&bike]), &["two wheels side by side", "\"wheel_f\", \"wheel_r\""]);
}

#[test]
fn two_wheels_in_one_mesh_are_an_axle() {
    let both = |name, z| (name, [wheel("", 0.8, z, 0.35).1, wheel("", -0.8, z, 0.35).1].concat());
    let front = &four_wheels([0.35; 2])[..2];
    let right = fitted("", &[&car_with(&[])]);
    for wheels in [
        [front, &[both("Wheel_Rear", -1.3)]].concat(),
        [front, &[both("Car_BackWheels", -1.3)]].concat(),
        vec![both("FrontWheels", 1.3), both("BackWheels", -1.3)],
    ] {
        let car = fitted("", &[&Model::of(&[&[body()][..], &wheels].concat())]);
        assert_eq!(car.axles.len(), 2);
        for (axle, right) in car.axles.iter().zip(&right.axles) {
            assert!((axle.track_m - 1.6).abs() < 0.02, "{axle:?}");
            assert_eq!((axle.ahead_m, axle.tyre.radius_m), (right.ahead_m, 0.35));
        }
    }
    let unnamed = Model::of(&[&[body(), both("Hinten", -1.3)][..], front].concat());
    assert_says(load("hatchback", "", &[&unnamed]), &["only wheels found are \"wheel_fl\"", "\"Hinten\""]);
}

#[test]
fn a_vehicle_that_is_named_after_its_wheels_is_not_one() {
    let cab = [("Cab", cuboid([0.0, 1.7, 0.5], [1.2, 0.6, 1.0]))];
    let right = fitted("", &[&car_with(&cab)]);
    for (name, children) in [
        ("SixWheelTruck", json!([0, 1, 2, 3, 4, 5])),
        ("Wheel_Loader", json!([0, 1, 2, 3, 4, 5])),
        ("WheelGroup", json!([1, 2, 3, 4])),
        ("Wheel_Rear", json!([3, 4])),
    ] {
        let mut model = car_with(&cab);
        model.add("nodes", json!({ "name": name, "children": children }));
        assert_eq!(fitted("", &[&model]), right, "{name}");
    }
    let mut model = car_with(&cab);
    model.json["nodes"][0]["name"] = "4_Wheel_Drive_Body".into();
    assert_eq!(fitted("", &[&model]), right);
    model.json["nodes"][0]["children"] = json!([1, 2, 3, 4]);
    assert_eq!(fitted("", &[&model]), right);

    let mut model = car_with(&cab);
    for node in model.json["nodes"].as_array_mut().unwrap() {
        node["name"] = format!("Wheel_Loader_{}", node["name"].as_str().unwrap()).into();
    }
    let loader = fitted("", &[&model]);
    assert_eq!((loader.axles, loader.body.shapes), (right.axles, right.body.shapes));
}

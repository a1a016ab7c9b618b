//! Downforce, wind, and air that thins with height.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_assets::{preset, presets};
use fullcircle_sim::boat::BoatControls;
use fullcircle_sim::car::{CarDef, DownforceDef};
use fullcircle_sim::level::{AIR_DENSITY, Air, AirDef, Level, LevelDef, Tiling, WindDef};
use fullcircle_sim::model::{Fields, Model, Models, TickContext};
use fullcircle_sim::plane::PlaneControls;
use fullcircle_sim::projectile::ProjectileDef;
use fullcircle_sim::vehicle::WingDef;
use fullcircle_sim::{Body, DVec3, Definition, Field, ModelDef, Setting, SettingDef, Vec3, def};

use crate::custom_models::sled;
use crate::fleet::*;
use crate::track::*;
use crate::walker::RATES;
use crate::weapons::shell;

/// Towards +X.
fn crosswind(speed_m_s: f32, gust_m_s: f32) -> WindDef {
    def!(WindDef { speed_m_s, gust_m_s, heading_deg: -90.0 })
}

fn windy(wind: WindDef) -> LevelDef {
    def!(LevelDef { wind, ..flat(ASPHALT) })
}

fn at_altitude(altitude_m: f32) -> LevelDef {
    def!(LevelDef { air: def!(AirDef { altitude_m, uniform: true }), ..flat(ASPHALT) })
}

fn rear_wing() -> WingDef {
    def!(WingDef {
        at_m: [0.35, 1.2, 2.0],
        mirrored: true,
        area_m2: 0.25,
        aspect_ratio: 5.0,
        max_lift: 2.5,
        incidence_deg: -25.0
    })
}

/// The force and the torque that the air puts on a car which is thrown through it.
fn air_load(car: Definition, level: LevelDef, velocity: Vec3) -> [Vec3; 2] {
    let mut fleet = Fleet::at_rate(level, [car], 120);
    let id = fleet.stand("hatchback", [0.0; 3]);
    fleet.throw(id, 20.0, velocity);
    fleet.0.step(&[]);
    let (body, kind) = (fleet.body(id), fleet.kind(id));
    let force = ((body.velocity - velocity) * 120.0 + Vec3::Y * fullcircle_sim::GRAVITY) * kind.mass();
    [force, body.angular_velocity * 120.0 * kind.inertia()]
}

#[test]
fn downforce_and_wings_load_each_axle_as_their_areas_say() {
    let fitted: [fn(&mut CarDef); 3] = [
        |car| car.downforce = Some(def!(DownforceDef { front_m2: 1.0, rear_m2: 2.0 })),
        |car| car.downforce = Some(def!(DownforceDef { front_m2: -0.4 })),
        |car| car.wings = vec![rear_wing()],
    ];
    // The wing's lift is its slope by Helmbold's formula, times its angle and area. It levers the nose up.
    for (fit, total) in fitted.into_iter().zip([3.0, -0.4, 4.254 * 25_f64.to_radians() * 0.5]) {
        let car = tuned("hatchback", fit);
        let ModelDef::Car(def) = car.model.clone() else { panic!() };
        let (areas, pressure) = (def.aero_areas(), 0.5 * Air::standard(2000.0).density * 80.0 * 80.0);
        let [force, torque] =
            air_load(car, at_altitude(2000.0), Vec3::NEG_Z * 80.0).map(|part| part / pressure);
        assert_near(-force.y, total, 0.03);
        assert_near(areas.front_m2 + areas.rear_m2, total, 0.01);
        assert_near(force.z, areas.drag_m2.into(), 0.02);
        let wings_drag = (areas.drag_m2 - def.body.drag_area_m2) * def.body.centre_of_mass_height_m;
        let pitching = areas.front_m2 * def.axles[0].ahead_m + areas.rear_m2 * def.axles[1].ahead_m;
        assert_near(-torque.x, (pitching + wings_drag).into(), 0.03);
    }
}

#[test]
fn downforce_shortens_a_stop_from_speed_and_does_nothing_backwards() {
    let pressed = |area: f32| {
        tuned("hatchback", |car| {
            car.downforce = Some(def!(DownforceDef { front_m2: area, rear_m2: area }));
            car.axles.iter_mut().for_each(|axle| axle.brake_nm *= 3.0);
        })
    };
    let [plain, winged] = [0.0, 2.0].map(|area| {
        let mut track = Track::on_asphalt(pressed(area)).at_speed(40.0);
        let start = track.body().position;
        track.drive_until(fullcircle_sim::car::CarControls { brake: 1.0, ..COASTING }, |track| {
            track.speed() < 1.0
        });
        track.body().position.distance(start)
    });
    assert!(winged < 0.9 * plain, "{winged} m against {plain}");
    assert_near(air_load(pressed(2.0), flat(ASPHALT), Vec3::Z * 40.0)[0].y, 0.0, 40.0);
}

#[test]
fn bad_values_are_refused_by_their_keys() {
    type Fault<T> = (&'static str, fn(&mut T));
    let cars: [Fault<CarDef>; 4] = [
        ("downforce.rear_m2", |car| car.downforce = Some(def!(DownforceDef { rear_m2: f32::NAN }))),
        ("wings.0.flap", |car| car.wings = vec![def!(WingDef { flap: 0.5, ..rear_wing() })]),
        ("wings.0.area_m2", |car| car.wings = vec![def!(WingDef { area_m2: 0.0, ..rear_wing() })]),
        ("body.side_area_m2", |car| car.body.side_area_m2 = Some(-1.0)),
    ];
    for (key, change) in cars {
        let error =
            Setting::new(SettingDef::new(bare_level(), vec![tuned("hatchback", change)])).unwrap_err();
        assert_eq!(error.field, format!("definitions.0.{key}"));
    }
    let levels: [Fault<LevelDef>; 5] = [
        ("air.altitude_m", |level| level.air.altitude_m = 1e6),
        ("wind.speed_m_s", |level| level.wind.speed_m_s = -1.0),
        ("wind.heading_deg", |level| level.wind.heading_deg = f32::NAN),
        ("wind.gust_m_s", |level| level.wind.gust_m_s = f32::INFINITY),
        ("wind.gust_length_m", |level| level.wind.gust_length_m = 0.0),
    ];
    for (key, change) in levels {
        let mut level = bare_level();
        change(&mut level);
        assert_eq!(Level::new(&level).err().unwrap().field, key);
    }
}

#[test]
fn density_is_the_standard_atmospheres_from_the_levels_altitude() {
    // The U.S. Standard Atmosphere of 1976, by geopotential altitude.
    for (altitude, density) in
        [(-1000.0, 1.3470), (0.0, 1.225), (3000.0, 0.90912), (11e3, 0.36392), (20e3, 0.088035)]
    {
        assert_near(Air::standard(altitude).density, density, 0.0005 * density);
    }
    for (uniform, expected) in [(false, 3000.0), (true, 1000.0)] {
        let air = def!(AirDef { altitude_m: 1000.0, uniform });
        let level = def!(LevelDef { air, origin_m: [0, 700, 0], ..bare_level() });
        assert_eq!(Fleet::on(level, []).0.air_at(DVec3::Y * 2700.0), Air::standard(expected));
    }
}

#[test]
fn thin_air_takes_from_drag_lift_and_power() {
    let ratio = f64::from(Air::standard(3000.0).density / AIR_DENSITY);
    let over_sea_level =
        |figure: &dyn Fn(LevelDef) -> f64| figure(at_altitude(3000.0)) / figure(at_altitude(0.0));
    let drag = |level| air_load(hatchback(), level, Vec3::NEG_Z * 150.0)[0].z.into();
    assert_near(over_sea_level(&drag), ratio, 0.01);

    let pull = |level| {
        let mut track = Track::new(level, hatchback()).at_speed(7.0);
        1.0 / track.drive_until(FULL_THROTTLE, |track| track.speed() > 11.0)
    };
    assert_near(over_sea_level(&pull), 0.69, 0.04);

    let hover_kw = |level| {
        let mut fleet = Fleet::on(level, []);
        let id = fleet.stand("helicopter", [0.0; 3]);
        fleet.drive(35.0, id, lever(1.0));
        fleet.drive(15.0, id, lever(0.0));
        assert!(fleet.body(id).position.y > 20.0 && fleet.speed(id) < 0.1);
        fleet.read(id, "engine_torque")
    };
    assert!((1.02..1.0 / ratio.sqrt()).contains(&over_sea_level(&hover_kw)));

    // At rest a propeller's thrust goes with the cube root of the density and of the square of the power.
    for (full_power_to_m, power) in [(0.0, 0.708), (3000.0, 1.0)] {
        let thrust = |level| {
            let plane = changed("plane", |model| {
                let ModelDef::Plane(def) = model else { panic!() };
                def.propeller.full_power_to_m = full_power_to_m;
            });
            let mut fleet = Fleet::on(level, [plane]);
            let (id, full) =
                (fleet.stand("plane", [0.0; 3]), PlaneControls { throttle: 1.0, ..Default::default() });
            fleet.drive(3.0, id, full);
            fleet.throw(id, 100.0, Vec3::ZERO);
            fleet.drive(0.05, id, full);
            -f64::from(fleet.body(id).velocity.z)
        };
        assert_near(over_sea_level(&thrust), (ratio * power * power).cbrt(), 0.01);
    }
}

#[test]
fn flying_in_a_steady_wind_is_flying_in_still_air_that_moves() {
    let wind = def!(WindDef { speed_m_s: 15.0, heading_deg: 50.0 });
    let bullet = shell(def!(ProjectileDef { drag_per_m: 0.002 }));
    for name in ["hatchback", "trailer", "apc", "boat", "plane", "light_plane", "helicopter", "sled", "shell"]
    {
        let [still, blown, unmoved] =
            [(WindDef::default(), 0.0), (wind, 1.0), (wind, 0.0)].map(|(wind, carried)| {
                let mut vane = sled("vane");
                vane.model.body_mut().unwrap().drag_area_m2 = 1.0;
                let models = Models::default().with_builder("vane", 1, |_, _| Ok(Vane));
                let mut fleet = Fleet::with(models, windy(wind), vec![vane, bullet.clone()]);
                let carried = fleet.0.air_at(DVec3::ZERO).wind * carried;
                let start = Body {
                    velocity: Vec3::new(5.0, 0.0, -50.0) + carried,
                    ..crate::yard::at(0.0, 500.0, 0.0)
                };
                let id = fleet.0.spawn(fleet.0.setting().kind_named(name).unwrap(), start).unwrap();
                match name {
                    "helicopter" => {
                        fleet.0.set_field(id, "rotor_speed", 34.0).unwrap();
                        fleet.drive(
                            2.0,
                            id,
                            fullcircle_sim::helicopter::HelicopterControls { unassisted: true, ..lever(0.0) },
                        );
                    }
                    "plane" | "light_plane" => {
                        fleet.drive(2.0, id, PlaneControls { throttle: 1.0, ..Default::default() })
                    }
                    _ => fleet.wait(2.0),
                }
                fleet.body(id).velocity - carried
            });
        assert!(
            still.distance(blown) < 0.02 && still.distance(unmoved) > 0.2,
            "{name}: {still} {blown} {unmoved}"
        );
    }
}

/// It notes the air that it is told of.
struct Vane;

impl Model for Vane {
    type State = [f32; 2];
    type Tick = ();
    type Controls = ();

    fn initial(&self) -> [f32; 2] {
        [0.0; 2]
    }

    fn fields(&self, [wind, density]: &mut [f32; 2], fields: &mut impl Fields) {
        fields.real(Field::real("wind", "m/s", 16, -200.0, 200.0), wind);
        fields.real(Field::real("density", "kg/m^3", 16, 0.0, 2.0), density);
    }

    fn begin(&self, state: &mut [f32; 2], (): (), context: &TickContext) {
        *state = [context.air().wind.x, context.air_at(Vec3::Y * 1000.0).density];
    }

    fn is_settled(&self, _: &[f32; 2], (): &()) -> bool {
        false
    }
}

#[test]
fn a_model_feels_the_air_that_the_world_tells_of() {
    let models = Models::default().with_builder("vane", 1, |_, _| Ok(Vane));
    let level = def!(LevelDef { origin_m: [5000, 300, -70], ..windy(crosswind(6.0, 4.0)) });
    let mut fleet = Fleet::with(models, level, vec![sled("vane")]);
    let id = fleet.stand("sled", [0.0; 3]);
    for _ in 0..120 {
        let place = fleet.body(id).position;
        let (here, above) = (fleet.0.air_at(place), fleet.0.air_at(place + DVec3::Y * 1000.0));
        fleet.0.step(&[]);
        assert_near(fleet.read(id, "wind"), here.wind.x.into(), 1e-4);
        assert_near(fleet.read(id, "density"), above.density.into(), 1e-4);
    }
}

#[test]
fn gusts_follow_from_the_seed_the_time_and_the_place_and_a_client_with_no_tiles_has_the_same() {
    let def =
        |seed| def!(SettingDef { seed, ..SettingDef::new(windy(crosswind(8.0, 4.0)), vec![hatchback()]) });
    let [setting, other] = [1, 2].map(|seed| Setting::new(def(seed)).unwrap());
    let streamed =
        Setting::from_manifest(def(1), Tiling::new(&def(1).level).unwrap().manifest(), Models::default());
    let record = |setting: &Setting, place: DVec3| -> Vec<Vec3> {
        (0..20_000).map(|step| setting.air_at(place, f64::from(step) / 10.0).wind).collect()
    };
    let here = record(&setting, DVec3::ZERO);
    assert!(here == record(&streamed.unwrap(), DVec3::ZERO));
    assert!(here != record(&other, DVec3::ZERO) && here != record(&setting, DVec3::Z * 30.0));
    let mean = here.iter().sum::<Vec3>() / 20_000.0;
    let strongest = here.iter().map(|wind| (wind.x - 8.0).abs()).fold(0.0, f32::max);
    assert!(mean.distance(Vec3::X * 8.0) < 0.3 && (3.0..=4.0).contains(&strongest), "{mean}, {strongest}");
    assert!(here.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.4));
    // The same gust is 80 m downwind 10 s later.
    assert!(setting.air_at(DVec3::X * 80.0, 10.0).wind.distance(here[0]) < 1e-3);
    assert!(setting.air_at(DVec3::splat(f64::NAN), f64::INFINITY).wind.is_finite());
}

#[test]
fn a_crosswind_pushes_a_car_by_its_side_and_turns_it_away() {
    let [force, torque] = air_load(hatchback(), windy(crosswind(10.0, 0.0)), Vec3::NEG_Z * 30.0);
    // Wind tunnels give a car a side force coefficient of about 2 for each radian, on its frontal area of 1.9 m².
    let coefficient = force.x / (0.5 * AIR_DENSITY * 1000.0 * 1.9) / (1.0_f32 / 3.0).atan();
    assert!((1.5..2.8).contains(&coefficient) && torque.y < 0.0, "{coefficient}, {torque}");

    let [blown, slim] = [None, Some(0.0)].map(|side_area_m2| {
        let mut track = Track::new(
            windy(crosswind(10.0, 0.0)),
            tuned("hatchback", |car| car.body.side_area_m2 = side_area_m2),
        );
        track.drive(15.0, FULL_THROTTLE);
        track.body().position.x
    });
    assert!(blown > 2.0 && blown > 3.0 * slim.abs(), "{blown} m against {slim}");
}

#[test]
fn a_boat_drifts_downwind_and_in_still_air_turns_as_if_it_had_no_side() {
    let mut fleet = Fleet::on(def!(LevelDef { wind: crosswind(10.0, 0.0), ..lake(20.0, &[]) }), []);
    let id = fleet.stand("boat", [0.0; 3]);
    fleet.wait(30.0);
    // Small boats make a leeway of a few percent of the wind.
    let leeway = fleet.body(id).velocity.x / 10.0;
    assert!((0.01..0.15).contains(&leeway), "{leeway}");

    let [radius, without] = [None, Some(0.0)].map(|side_area_m2| {
        let boat = changed("boat", |model| model.body_mut().unwrap().side_area_m2 = side_area_m2);
        let mut fleet = Fleet::on(lake(20.0, &[]), [boat]);
        let id = fleet.stand("boat", [0.0; 3]);
        fleet.drive(15.0, id, BoatControls { throttle: 1.0, ..Default::default() });
        fleet.drive(20.0, id, BoatControls { throttle: 0.6, steer: 1.0, ..Default::default() });
        f64::from(fleet.speed(id) / -fleet.body(id).angular_velocity.y)
    });
    println!("a boat's leeway is {leeway:.3}, and it turns in {radius:.2} m, or {without:.2} with no side");
    assert_near(radius, without, 0.03 * without);
}

#[test]
fn whatever_is_parked_sleeps_in_a_gusty_gale() {
    for (rate, heading_deg) in RATES.into_iter().zip([0.0, 90.0, 215.0]) {
        let mut fleet =
            Fleet::at_rate(windy(def!(WindDef { heading_deg, ..crosswind(12.0, 6.0) })), [], rate);
        let parked: Vec<_> = (0..)
            .zip(presets())
            .map(|(index, preset)| {
                let id = fleet.stand(&preset.name, [f64::from(index) * 70.0, 0.0, 0.0]);
                (id, fleet.body(id).position, preset.name)
            })
            .collect();
        fleet.wait(10.0);
        for (id, start, name) in parked {
            let moved = (fleet.body(id).position - start).with_y(0.0).length();
            let is_afloat = matches!(preset(&name).unwrap().model, ModelDef::Boat(_));
            assert!(
                is_afloat || fleet.state(id).is_asleep() && moved < 0.2,
                "{name} at {rate} Hz moved {moved} m"
            );
        }
    }
}

#[test]
fn an_assisted_helicopter_hovers_over_one_place_in_a_wind() {
    let mut fleet = Fleet::on(windy(crosswind(12.0, 3.0)), []);
    let id = fleet.stand("helicopter", [0.0; 3]);
    fleet.drive(25.0, id, lever(1.0));
    fleet.drive(10.0, id, lever(0.0));
    let start = fleet.body(id).position;
    fleet.drive(30.0, id, lever(0.0));
    let moved = fleet.body(id).position.distance(start);
    assert!(start.y > 20.0 && moved < 5.0, "it moved {moved} m");
}

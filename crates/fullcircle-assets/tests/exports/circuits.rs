//! Circuits with heights and banking.

use std::f64::consts::TAU;

use fullcircle_assets::surfaces;
use fullcircle_sim::DVec3;
use fullcircle_sim::level::{Level, LevelDef};

use crate::{assert_says, level};

const RADIUS: f64 = 150.0;

/// A left-hand circle 12 m wide, with more cells from the angle round it.
fn circle(header: &str, more: impl Fn(f64) -> String) -> Vec<u8> {
    let row = |step: u8| {
        let angle = TAU * f64::from(step) / 180.0;
        format!("{},{},6,6,{}\n", RADIUS * angle.cos(), RADIUS * angle.sin(), more(angle))
    };
    format!("x_m,y_m,w_tr_right_m,w_tr_left_m,{header}\n{}", (0..180).map(row).collect::<String>())
        .into_bytes()
}

/// Sees that the road is on top all the way round, at the height that `right` gives for an angle and an offset.
#[track_caller]
fn assert_road(level: &LevelDef, right: impl Fn(f64, f64) -> f64, most_drop: f64) {
    let built = Level::new(level).unwrap();
    for angle in (0..500).map(|step| TAU * f64::from(step) / 500.0) {
        let ground = |out: f64| {
            let place = DVec3::new(angle.cos(), 0.0, -angle.sin()) * (RADIUS + out);
            built.ground_below(place.with_y(right(angle, out) + 200.0), 400.0).unwrap()
        };
        for out in [-5.0, 0.0, 2.0, 5.0] {
            let found = ground(out);
            assert!(
                found.surface == surfaces::ASPHALT && (found.position.y - right(angle, out)).abs() < 0.06,
                "{found:?}"
            );
        }
        for out in [-6.3, 6.3] {
            let drop = right(angle, out) - ground(out).position.y;
            assert!(drop < most_drop, "the verge is {drop} m down at {angle}");
        }
    }
}

#[test]
fn the_road_has_its_heights_and_its_banking_and_the_grass_meets_it() {
    let (height, bank) =
        (|angle: f64| 400.0 + 20.0 * angle.sin(), |angle: f64| 4.0 + 14.0 * (2.0 * angle).cos());
    let right = |angle: f64, out: f64| height(angle) + out * bank(angle).to_radians().tan();
    for (header, unit) in
        [("z_m,bank_deg", 1.0), ("Elevation (m),Banking", 1.0), ("z,banking_rad", TAU / 360.0)]
    {
        let file = circle(header, |angle| format!("{},{}", height(angle), unit * bank(angle)));
        let level = level(&[("a.csv", &file)]).unwrap().level;
        assert_road(&level, right, 0.2);
        let off = |at: [f64; 3]| (at[1] - height((-at[2]).atan2(at[0]))).abs();
        assert!(level.spawns.len() > 16 && level.spawns.iter().all(|spawn| off(spawn.at_m) < 0.05));
    }
}

#[test]
fn a_levels_terrain_is_cut_away_where_it_would_bury_the_road() {
    let on_plateau = |file: &[u8]| {
        let toml = b"circuit = 'a.csv'\nterrains = [{ file = 'a.r8', size_m = 400, at_m = [0, 10, 0] }]";
        level(&[("a.toml", toml), ("a.csv", file), ("a.r8", &[0; 101 * 101])]).unwrap().level
    };
    assert_road(
        &on_plateau(&circle("z", |angle| (10.0 + 5.0 * angle.sin()).to_string())),
        |angle, _| 10.0 + 5.0 * angle.sin(),
        5.1,
    );
    assert_road(&on_plateau(&circle("bank_deg", |_| "-10".into())), |_, out| 10.0 - out * 0.1763, 1.2);
    assert_eq!(
        on_plateau(&circle("z,bank_deg", |_| "0,0".into())),
        on_plateau(&circle("note", |_| "a".into()))
    );
}

#[test]
fn heights_and_banking_that_are_unclear_are_refused() {
    for (header, cell, words) in [
        ("bank", "0.3", "degrees or radians"),
        ("bank_rad", "18", "use -60 to 60"),
        ("z", "1e6", "use -10000"),
    ] {
        assert_says(level(&[("a.csv", &circle(header, |_| cell.into()))]), &[words]);
    }
    assert_says(
        level(&[("a.csv", &circle("z", |angle| if angle > 3.0 { "" } else { "5" }.into()))]),
        &["no z_m"],
    );
    let y_up = b"x,y,z,right,left\n0,0,0,5,5\n300,2,0,5,5\n300,4,400,5,5\n0,1,400,5,5";
    assert_says(level(&[("a.csv", y_up)]), &["z is up"]);
}

//! Where a wheel is drawn, against a search over its whole tyre.

use fastrand::Rng;
use fullcircle_sim::{DVec3, Quat, Shape};

use super::*;
use crate::track::*;

const RADIUS: f32 = 0.344;

fn with_width(width: f32) -> Definition {
    tuned("hatchback", |car| car.axles.iter_mut().for_each(|axle| axle.tyre.width_m = Some(width)))
}

/// From a point to the tyre of an upright wheel at the origin.
fn distance(point: Vec3, width: f32) -> f32 {
    let outside = (point.with_x(0.0).length() - (RADIUS - width / 2.0)).max(0.0);
    outside.hypot(point.x) - width / 2.0
}

#[test]
fn a_leaning_tyre_touches_the_road_with_its_profile() {
    for (width, lean) in
        [0.004, 0.19].into_iter().flat_map(|width| [0.0_f32, 20.0, 45.0, 60.0].map(|lean| (width, lean)))
    {
        let mut track = Track::on_asphalt(with_width(width));
        let (rotation, hub) = (Quat::from_rotation_z(-lean.to_radians()), track.wheels()[1].hub);
        let height = (RADIUS - width / 2.0) * lean.to_radians().cos() + width / 2.0;
        track.place(Body::at(DVec3::Y * f64::from(height - (rotation * (hub + Vec3::Y * 0.05)).y), rotation));
        assert_near(track.wheels()[1].travel, 0.05, 0.001);
    }
}

#[test]
fn a_wheel_just_touches_an_edge_at_any_angle_or_its_end() {
    let (mut random, mut touched) = (Rng::with_seed(1), 0);
    for _ in 0..300 {
        let width = 0.02 + 0.4 * random.f32();
        let mut spread = |half: [f32; 3]| Vec3::from(half.map(|half| half * (2.0 * random.f32() - 1.0)));
        let middle = Vec3::new(0.695, 0.05, -0.8839) + spread([width / 2.0, 0.03, 0.15]);
        let (half, thickness) = (spread([0.3, 0.03, 0.3]), 0.01 + spread([0.01; 3]).x.abs());
        let rotation = Quat::from_rotation_arc(Vec3::Y, half.normalize()).to_euler(Default::default());
        let rod = def!(fullcircle_sim::level::PieceDef {
            rotation_deg: [rotation.1, rotation.0, rotation.2].map(f32::to_degrees),
            ..piece(
                Shape::Capsule { radius_m: thickness, length_m: 2.0 * half.length() },
                middle.as_dvec3().into()
            )
        });
        let mut track = Track::new(def!(LevelDef { pieces: vec![rod], ..bare_level() }), with_width(width));
        track.place(Body::at(DVec3::Y * 0.5578, Quat::IDENTITY));
        let wheel = track.wheels()[1];
        let point = |step: i16| middle + half * (f32::from(step) / 1000.0) - wheel.hub - Vec3::Y * 0.5578;
        let gap = (-1000..=1000).map(|step| distance(point(step), width)).fold(9.0, f32::min) - thickness;
        if wheel.is_grounded {
            touched += 1;
            assert_near(gap, 0.0, 0.0003);
        }
    }
    assert!(touched > 280, "{touched}");
}

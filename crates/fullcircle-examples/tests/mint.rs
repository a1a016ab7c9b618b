//! A game with a maths library of its own.

use fullcircle::sim::{DVec3, Quat, Vec3};

#[test]
fn vectors_and_rotations_pass_through_mint() {
    let (point, arm) = (mint::Point3 { x: 1e6, y: 2.0, z: 3.0 }, mint::Vector3 { x: 1.0, y: 2.0, z: 3.0 });
    assert_eq!((DVec3::from(point), Vec3::from(arm)), (DVec3::new(1e6, 2.0, 3.0), Vec3::new(1.0, 2.0, 3.0)));
    let turn: mint::Quaternion<f32> = Quat::from_xyzw(0.0, 0.6, 0.0, 0.8).into();
    assert_eq!((turn.v.y, turn.s), (0.6, 0.8));
}

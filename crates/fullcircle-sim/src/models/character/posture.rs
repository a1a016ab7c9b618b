//! The shapes that a character takes.

use super::CharacterDef;
use crate::check::Checked;
use crate::model::{Loose, Posture, Setup};
use crate::numeric::float::Limit;
use crate::{PlacedShape, Shape, def};

// In the order in which they are added.
pub(super) const STANDING: i32 = 0;
pub(super) const CROUCHING: i32 = 1;
pub(super) const ON_LADDER: i32 = 2;
pub(super) const MANTLING: i32 = 3;
pub(super) const LYING: i32 = 4;
/// It died crouching, perhaps with no room for its whole length.
pub(super) const CURLED: i32 = 5;

/// A fallen body's width and depth, in radii. Its corners lie within the capsule, so it starts clear of walls.
const FALLEN: [f32; 2] = [1.6, 1.0];
/// With more, its head could jam against a wall on the way down.
const FRICTION: f32 = 0.6;
/// The cubic metres of water that each kilogram can displace, so that it floats low.
const BUOYANCY: f32 = 0.0013;

pub(super) fn add_postures(def: &CharacterDef, setup: &mut Setup) -> Checked {
    let (radius_m, crouched) = (def.radius_m, def.crouched_height());
    let at = |height: f32, shape: Shape| def!(PlacedShape { at_m: [0.0, height, 0.0], ..shape.into() });
    let capsule = |bottom: f32| {
        let length_m = (crouched - bottom - 2.0 * radius_m).at_least(0.02);
        at(bottom.midpoint(crouched), Shape::Capsule { radius_m, length_m })
    };
    let fallen = |length: f32| {
        let [width, depth] = FALLEN.map(|radii| radii * radius_m);
        let watertight = (BUOYANCY * def.mass_kg / (width * length * depth)).at_most(1.0);
        let shapes = vec![at(length / 2.0, Shape::Box { size_m: [width, length, depth] })];
        def!(Posture { shapes, loose: Some(def!(Loose { friction: FRICTION, watertight })) })
    };
    // Whatever is over its head must be stepped with it, and so must whatever it climbs on to.
    let crouching =
        def!(Posture { shapes: vec![capsule(def.step_m)], outline: Some(capsule(0.0)), reach: def.height_m });
    let mantling = def!(Posture { reach: def.climb_m + 3.0 * radius_m });
    [crouching, Posture::default(), mantling, fallen(def.height_m), fallen(crouched)]
        .into_iter()
        .try_for_each(|posture| setup.posture(posture).map(drop))
}

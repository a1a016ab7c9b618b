//! Between the world's axes and a body's own.

use fullcircle::sim::{Body, DVec3, Vec3};

/// Where a place in the world lies from a body's centre of mass, in that body's axes.
pub fn offset_from(body: &Body, place: DVec3) -> Vec3 {
    body.rotation.inverse() * (place - body.position).as_vec3()
}

/// Where in the world such an offset lies.
pub fn point_on(body: &Body, offset: Vec3) -> DVec3 {
    body.position + (body.rotation * offset).as_dvec3()
}

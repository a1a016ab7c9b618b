//! What a posture changes in a chassis.

use parry3d::math::Mat3;

use super::{BodyType, Chassis, Locks};
use crate::Vec3;
use crate::collision::shape::Collider;
use crate::numeric::float::Limit;

/// A checked posture.
pub(crate) struct Reshaping {
    /// With none, the shapes stay as they are.
    pub colliders: Vec<Collider>,
    pub silhouette: Option<Collider>,
    pub reach: f32,
    /// Its friction and its watertight share, if it tumbles.
    pub loose: Option<(f32, f32)>,
}

impl Chassis {
    /// Takes one of its postures for good.
    pub fn reshape(&mut self, index: usize) {
        let posture = std::mem::take(&mut self.postures).into_iter().nth(index);
        let Some(Reshaping { colliders, silhouette, reach, loose }) = posture else { return };
        if !colliders.is_empty() {
            (self.colliders, self.silhouette) = (colliders, None);
        }
        self.silhouette = silhouette.or(self.silhouette.take());
        self.sensor_radius = self.sensor_radius.at_least(reach);
        if let Some((friction, watertight)) = loose {
            let size = Collider::extent(&self.colliders).extents();
            self.gyration = Mat3::from_diagonal((size.length_squared() - size * size) / 12.0);
            (self.body_type, self.locks) = (BodyType::Dynamic, Locks::default());
            (self.friction, self.watertight) = (friction, watertight);
        }
    }

    /// Measures its shapes and probes from another centre of mass.
    pub fn recentre(&mut self, centre: Vec3) {
        for collider in self.colliders.iter_mut().chain(&mut self.silhouette) {
            collider.pose.translation -= centre;
        }
        self.probes.iter_mut().for_each(|probe| probe.origin -= centre);
    }
}

//! Casting a body's probes at other bodies.

use super::SweptCollider;
use crate::Vec3;
use crate::level::cast_at_solid;

/// A wheel passes over a body that has less than this share of its vehicle's mass. The load would
/// shoot so light a body through the ground.
const LEAST_SUPPORT: f32 = 1.0 / 64.0;

/// A probe that meets another body.
#[derive(Clone, Copy)]
pub(crate) struct ProbeHit {
    pub probe: usize,
    pub distance: f32,
    pub normal: Vec3,
    /// From the other body's centre of mass.
    pub arm: Vec3,
}

impl SweptCollider<'_> {
    pub(super) fn can_stand_on(&self, below: &SweptCollider) -> bool {
        below.kind.mass() >= self.kind.mass() * LEAST_SUPPORT
            && self.collides_with(below)
            && !below.kind.is_character()
    }
}

/// `offset` leads from the rider's centre to that of the body below.
pub(crate) fn probe_hits(
    rider: &SweptCollider,
    below: &SweptCollider,
    offset: Vec3,
) -> impl Iterator<Item = ProbeHit> {
    let can_bear = rider.can_stand_on(below);
    let probes = rider.kind.chassis.probes.iter().enumerate().filter(move |_| can_bear);
    probes.flat_map(move |(index, probe)| {
        let (origin, down) = (rider.rotation * probe.origin, rider.rotation * Vec3::NEG_Y);
        below.solids(offset).filter_map(move |solid| {
            let (distance, normal) = cast_at_solid(solid.shape, &solid.pose, origin, down, probe.length)?;
            Some(ProbeHit { probe: index, distance, normal, arm: origin + down * distance - offset })
        })
    })
}

//! What an explosion does to each body near it.

use serde::{Deserialize, Serialize};

use crate::check::in_range;
use crate::level::Level;
use crate::numeric::float::Limit;
use crate::{DVec3, DefError, Kind, Quat, Vec3};

/// No blast throws a body faster than this, in metres a second, however light it is.
const FASTEST_THROW: f32 = 30.0;
/// What lies within so many metres of the centre, and of the body, does not shield it.
const CLEARANCE: [f32; 2] = [0.005, 0.05];

/// An explosion. Its effects fade evenly to nothing at its radius. The level shields from it, and bodies do not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BlastDef {
    /// Up to 50, measured to the box around each body.
    pub radius_m: f32,
    /// At its centre, for each square metre that a body turns to it. 1,500 throws a car at about 5 m/s.
    pub impulse_n_s_m2: f32,
    /// The hit points that it takes, at its centre.
    pub damage: f32,
}

/// What one body takes from a blast or a projectile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shock {
    /// Newton-seconds, in world axes.
    pub impulse: Vec3,
    /// Where it acts, from the body's centre of mass in world axes.
    pub offset: Vec3,
    /// The hit points that it takes.
    pub points: f32,
}

impl BlastDef {
    /// Finds the first field that cannot work.
    pub fn check(&self) -> Result<(), DefError> {
        in_range("radius_m", self.radius_m, 0.1..=50.0)?;
        in_range("impulse_n_s_m2", self.impulse_n_s_m2, 0.0..=1e7)?;
        in_range("damage", self.damage, 0.0..=1e9)
    }

    /// `centre` is in the level's own coordinates, and `offset` leads from there to the body's centre of mass.
    pub(crate) fn shock(
        &self,
        level: &Level,
        centre: DVec3,
        kind: &Kind,
        rotation: Quat,
        offset: Vec3,
    ) -> Option<Shock> {
        let (nearest, middle) = (kind.nearest(rotation, -offset), rotation * kind.extent.center());
        let strength = 1.0 - (offset + nearest).length() / self.radius_m;
        let is_exposed = |arm: Vec3| {
            let (way, length) = (offset + arm).normalize_and_length();
            let (near, far) = (CLEARANCE[0], length - CLEARANCE[1]);
            // Both ways, since a ray from the face of a wall starts inside it, and passes out.
            [(near, way), (far, -way)].into_iter().all(|(start, along)| {
                level.cast_far(centre + (way * start).as_dvec3(), along, far - near).is_none()
            })
        };
        if strength <= 0.0 || !(is_exposed(middle) || is_exposed(nearest)) {
            return None;
        }
        let (way, size) = ((offset + middle).normalize_or(Vec3::Y), kind.extent.extents());
        let area = (rotation.inverse() * way).abs().dot(Vec3::new(
            size.y * size.z,
            size.x * size.z,
            size.x * size.y,
        ));
        let impulse = (self.impulse_n_s_m2 * area * strength).at_most(FASTEST_THROW * kind.mass());
        // Pressure acts on a whole side, so it turns a body less than a hit on the nearest corner would.
        Some(Shock {
            impulse: way * impulse,
            offset: middle.lerp(nearest, 0.25),
            points: self.damage * strength,
        })
    }
}

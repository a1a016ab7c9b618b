//! A plate on a hinge, which the driver raises and lowers.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::shape::Cuboid;
use serde::{Deserialize, Serialize};

use super::BodyDef;
use crate::check::{Checked, in_range};
use crate::numeric::float::{Limit, mix};
use crate::state::{Equipment, Field};
use crate::{Quat, Vec3};

/// In metres, and at most the second share of its length.
const THICKNESS: [f32; 2] = [0.08, 0.1];

/// A ramp's settings. Its angles are upward from level, and it starts shut.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RampDef {
    /// The middle of the edge that it turns on. Ahead of the centre of mass it opens forwards.
    pub hinge_m: [f32; 3],
    /// Across.
    pub width_m: f32,
    /// From the hinge to the lip.
    pub length_m: f32,
    /// Fully raised.
    pub shut_deg: f32,
    /// Fully lowered. Below level is negative.
    pub open_deg: f32,
    /// From one to the other.
    pub travel_s: f32,
}

pub(crate) struct Ramp {
    pub shape: Cuboid,
    hinge: Vec3,
    def: RampDef,
}

impl Ramp {
    /// From 0, shut, to 1.
    pub const FIELD: Field = Field::real("ramp", "", 14, 0.0, 1.0).watched(6);

    pub fn new(def: &RampDef, body: &BodyDef) -> Checked<Self> {
        in_range("width_m", def.width_m, 0.02..=50.0)?;
        in_range("length_m", def.length_m, 0.02..=50.0)?;
        in_range("shut_deg", def.shut_deg, -90.0..=180.0)?;
        in_range("open_deg", def.open_deg, -90.0..=def.shut_deg)?;
        in_range("travel_s", def.travel_s, 1.0..=120.0)?;
        let thickness = THICKNESS[0].at_most(THICKNESS[1] * def.length_m);
        let shape = Cuboid::new(Vec3::new(def.width_m, thickness, def.length_m) / 2.0);
        Ok(Self { shape, hinge: body.arm("hinge_m", def.hinge_m)?, def: def.clone() })
    }

    /// Of the plate's centre, from the centre of mass. Its top passes through the hinge.
    pub fn pose(&self, open: f32) -> Pose {
        let outward = 1.0_f32.copysign(self.hinge.z);
        let angle = mix(self.def.shut_deg, self.def.open_deg, open).to_radians();
        let (sine, cosine) = libm::sincosf(-outward * angle / 2.0);
        let rotation = Quat::from_xyzw(sine, 0.0, 0.0, cosine);
        let centre = Vec3::new(0.0, -2.0 * self.shape.half_extents.y, outward * self.def.length_m) / 2.0;
        Pose::from_parts(self.hinge + rotation * centre, rotation)
    }

    /// Around the plate at every angle.
    pub fn sweep(&self) -> Aabb {
        let poses = (0..=32).map(|step| self.shape.aabb(&self.pose(step as f32 / 32.0)));
        let around = Aabb::from_points(poses.flat_map(|part| [part.mins, part.maxs]));
        // What the lip's arc can bulge by between two of those.
        let bulge = Vec3::splat(0.003 * self.def.length_m);
        Aabb::new(around.mins - bulge, around.maxs + bulge)
    }

    pub fn moved(&self, open: f32, equipment: Equipment, seconds: f32) -> f32 {
        let way = f32::from(equipment.lower_ramp) - f32::from(equipment.raise_ramp);
        (open + way * seconds / self.def.travel_s).within(0.0, 1.0)
    }
}

//! Putting a trailer on a vehicle's hitch.

use fullcircle::sim::joint::{Anchor, JointDef};
use fullcircle::sim::{EntityId, KindId, ModelDef, Quat, Vec3};

use super::stage::{body_of, coupling_where, kind_of, stand};
use crate::{LabError, Rig};

pub(super) fn hitch_of(model: &ModelDef) -> Option<usize> {
    coupling_where(model, |joint| *joint == JointDef::Hitch).filter(|_| matches!(model, ModelDef::Car(_)))
}

/// A trailer behind a vehicle.
#[derive(Clone, Copy)]
pub(super) struct Train {
    pub trailer: EntityId,
    pub hitch: usize,
    /// Each from its own centre of mass.
    pub ball: Vec3,
    pub eye: Vec3,
}

impl Train {
    /// `tower` is turned so many degrees to the left of -Z.
    pub fn couple(rig: &mut Rig, tower: EntityId, kind: KindId, heading_deg: f32) -> Result<Self, LabError> {
        let setting = rig.setting();
        let (front, back) = (
            &kind_of(rig, &setting, tower).definition().model,
            &setting.kinds()[usize::from(kind.0)].definition().model,
        );
        let parts =
            hitch_of(front).zip(front.body()).zip(back.body().and_then(|body| Some((body, body.drawbar_m?))));
        let ((hitch, front), (back, drawbar)) =
            parts.ok_or_else(|| LabError::Unsuitable("this needs a hitch and a drawbar".into()))?;
        let ball = Vec3::from(front.couplings[hitch].at_m) - Vec3::Y * front.centre_of_mass_height_m;
        let eye = Vec3::from(drawbar) - Vec3::Y * back.centre_of_mass_height_m;
        let place = body_of(rig, tower).position
            + (Quat::from_rotation_y(heading_deg.to_radians()) * (ball - eye)).as_dvec3();
        let trailer = stand(rig, kind, place, heading_deg)?;
        rig.server.attach(tower, hitch, Anchor::Entity(trailer))?;
        Ok(Self { trailer, hitch, ball, eye })
    }
}

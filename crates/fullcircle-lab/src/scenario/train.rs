//! Putting a trailer on a vehicle's hitch.

use fullcircle::sim::joint::Anchor;
use fullcircle::sim::{EntityId, KindId, ModelDef, Quat, Vec3};

use super::stage::{body_of, coupling_where, kind_of, stand};
use crate::{LabError, Rig};

pub(super) fn hitch_of(model: &ModelDef) -> Option<usize> {
    coupling_where(model, |joint| joint.is_hitch()).filter(|_| matches!(model, ModelDef::Car(_)))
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
        let hitch =
            hitch_of(&kind_of(rig, &rig.setting(), tower).definition().model).ok_or_else(unsuitable)?;
        let train = Self::line_up(rig, tower, hitch, kind, heading_deg)?;
        rig.server.attach(tower, hitch, Anchor::Entity(train.trailer))?;
        Ok(train)
    }

    /// Stands a trailer with its drawbar on one of the tower's couplings, and leaves it loose.
    pub fn line_up(
        rig: &mut Rig,
        tower: EntityId,
        hitch: usize,
        kind: KindId,
        heading_deg: f32,
    ) -> Result<Self, LabError> {
        let setting = rig.setting();
        let [front, back] = [kind_of(rig, &setting, tower), &setting.kinds()[usize::from(kind.0)]]
            .map(|kind| kind.definition().model.body().ok_or_else(unsuitable));
        let (front, back) = (front?, back?);
        let ball = Vec3::from(front.couplings[hitch].at_m) - Vec3::Y * front.centre_of_mass_height_m;
        let eye = Vec3::from(back.drawbar_m.ok_or_else(unsuitable)?) - Vec3::Y * back.centre_of_mass_height_m;
        let to_ground = ball - eye - Vec3::Y * back.centre_of_mass_height_m;
        let place = body_of(rig, tower).position
            + (Quat::from_rotation_y(heading_deg.to_radians()) * to_ground).as_dvec3();
        Ok(Self { trailer: stand(rig, kind, place, heading_deg)?, hitch, ball, eye })
    }
}

fn unsuitable() -> LabError {
    LabError::Unsuitable("this needs a hitch and a drawbar".into())
}

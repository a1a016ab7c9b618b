//! Telling real contacts from ghost ones: those with an edge or a face that lies buried in a flush joint.
//!
//! It asks the level as it is now, so it holds across meshes, pieces and terrain, and after any is removed.

use super::Contact;
use crate::Vec3;
use crate::level::{Level, Nearby};
use crate::numeric::float::Limit;

/// Surfaces are flush if they differ by less than this, in metres.
pub(super) const FLUSH: f32 = 0.004;
/// A narrower crack between them is a joint.
const CRACK: f32 = 0.01;
/// The cosine of 10°. A joint may bend by this much, as a mesh's own seams may.
pub(super) const GENTLE: f32 = 0.985;
/// The cosine of 0.15°. A contact this close to a plane's normal does as the plane would.
pub(super) const ALIGNED: f32 = 0.999_997;
/// The sine of 6°. A contact may lean this far past the surface beside its edge.
const SHELTER: f32 = 0.1;
/// How far along a very gentle ramp it is looked for, in metres.
const FARTHEST: f32 = 10.0;

/// A surface that a shape may be resting or landing on.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub point: Vec3,
    /// Towards the shape.
    pub normal: Vec3,
}

impl Plane {
    pub fn of(contact: &Contact) -> Self {
        Self { point: contact.arm_b, normal: contact.normal }
    }

    pub fn holds(&self, contact: &Contact) -> bool {
        self.normal.dot(contact.normal) > ALIGNED && self.height_of(contact.arm_b).abs() < FLUSH
    }

    fn height_of(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }

    /// Whether the contact is under this plane, which the level fills in front of it, and nothing stands
    /// proud of the plane there.
    pub fn buries(&self, contact: &Contact, level: &Level, nearby: &Nearby) -> bool {
        let (height, cosine) = (self.height_of(contact.arm_b), contact.normal.dot(self.normal));
        // A gentle slope under the plane does no harm, and a bumpy mesh has many.
        if height > FLUSH || cosine.abs() > ALIGNED || ((contact.on_face || contact.on_seam) && cosine > 0.9)
        {
            return false;
        }
        let sine = (1.0 - cosine * cosine).sqrt();
        let (foot, out) =
            (contact.arm_b - self.normal * height, (contact.normal - self.normal * cosine) / sine);
        let ground = nearby.cast(level, foot + out * CRACK + self.normal * FLUSH, -self.normal, 2.0 * FLUSH);
        if ground.is_none_or(|ground| ground.normal.dot(self.normal) < GENTLE) {
            return false;
        }
        // Where a real wall or ramp with the contact's normal would have risen clear of the plane.
        let uphill = (self.normal - contact.normal * cosine) / sine;
        let risen = contact.arm_b + uphill * ((2.0 * FLUSH - height) / sine).at_most(FARTHEST);
        nearby.cast(level, risen + contact.normal * FLUSH, -contact.normal, 2.0 * FLUSH).is_none()
    }
}

/// Whether a contact with the edge of a face leans further out than the surface that carries on below that edge. That
/// surface is then in the way, as the slope before a crest is, and the edge cannot be met from there.
pub(super) fn is_sheltered(contact: &Contact, face_normal: Vec3, level: &Level, nearby: &Nearby) -> bool {
    let cosine = contact.normal.dot(face_normal);
    if cosine > GENTLE {
        return false;
    }
    let out = (contact.normal - face_normal * cosine).normalize_or_zero();
    let below = nearby.cast(
        level,
        contact.arm_b + out * CRACK + face_normal * FLUSH,
        -face_normal,
        FLUSH + 2.0 * CRACK,
    );
    below.is_some_and(|below| {
        let downhill = out * below.normal.dot(face_normal) - face_normal * below.normal.dot(out);
        below.normal.dot(out) > 0.0 && contact.normal.dot(downhill) > SHELTER
    })
}

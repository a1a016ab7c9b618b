//! Where a tyre touches a plane, and how the force along its strut becomes a force on that plane.
//!
//! A tyre is a thin disc with a half circle for its profile. All vectors are in the body's axes, so a strut runs along Y.

use crate::numeric::lanes::{Lanes, Vec3Lanes, larger, smaller, splat};

/// Between these cosines of the angle from its strut to the ground's normal, a tyre's grip comes to act along the strut.
/// At smaller angles that depends on the linkage, and is the suspension's business.
const TILTED: [f32; 2] = [0.99, 0.94];

/// Four tyres' shapes.
#[derive(Clone, Copy)]
pub(super) struct Profiles {
    /// The radius of the disc, and that of the profile. Together they are the tyre's.
    pub core: Lanes,
    pub crown: Lanes,
}

/// Four tyres against their planes.
pub(super) struct WheelContacts {
    pub normal: Vec3Lanes,
    /// Of unit length and in the plane: where each wheel rolls, and to its right.
    pub along: Vec3Lanes,
    pub across: Vec3Lanes,
    /// From the hub to the point that touches.
    pub reach: Vec3Lanes,
    /// The cosine of the wheel's lean.
    pub upright: Lanes,
    /// The wheel's travel for each metre that the plane rises along its normal.
    pub leverage: Lanes,
    /// The share of the grip that acts along the strut, or `None` if that is zero for all.
    pub tilt: Option<Lanes>,
}

impl Profiles {
    #[inline(always)]
    pub fn touch(&self, axis: Vec3Lanes, normal: Vec3Lanes) -> WheelContacts {
        let lean = axis.dot(normal);
        let across = axis - normal * lean;
        let upright = larger(across.dot(across).sqrt(), splat(0.1));
        let scale = Lanes::ONE / upright;
        let tilt = (splat(TILTED[0]) - normal.y) * splat(1.0 / (TILTED[0] - TILTED[1]));
        WheelContacts {
            normal,
            along: normal.cross(axis) * scale,
            across: across * scale,
            reach: (axis * lean - normal) * (self.core * scale) - normal * self.crown,
            upright,
            leverage: Lanes::ONE / larger(normal.y, splat(0.1)),
            tilt: tilt.simd_gt(Lanes::ZERO).any().then(|| smaller(larger(tilt, Lanes::ZERO), Lanes::ONE)),
        }
    }

    /// From the axis to the point that touches. A leaning tyre rolls on a smaller circle.
    #[inline(always)]
    pub fn rolling_radius(&self, contacts: &WheelContacts) -> Lanes {
        self.core + self.crown * contacts.upright
    }

    /// How much higher each wheel stands than one whose lowest point touched the plane.
    #[inline(always)]
    pub fn rise(&self, contacts: &WheelContacts) -> Lanes {
        (self.core * contacts.upright + self.crown) * contacts.leverage - (self.core + self.crown)
    }
}

impl WheelContacts {
    /// The force along the normal that, with the tyre's grip, balances one newton along the strut. `grip` is along the
    /// wheel and across it, for each newton of load.
    #[inline]
    pub fn load_ratio(&self, tilt: Lanes, [drive, corner]: [Lanes; 2]) -> Lanes {
        let along_strut = self.normal.y + (self.along.y * drive + self.across.y * corner) * tilt;
        // Grip that pulls the wheel down would otherwise jam the strut, with a force that has no limit.
        Lanes::ONE / larger(along_strut, splat(0.5) / self.leverage)
    }

    /// The tyre's forces, held to those that would stop its slip in one substep and a `steady` force either way. The load
    /// makes up what they then lack along the strut.
    #[inline]
    pub fn without_overshoot(
        &self,
        tilt: Lanes,
        (load, grip): (Lanes, [Lanes; 2]),
        stopping: [Lanes; 2],
        steady: Lanes,
    ) -> (Lanes, [Lanes; 2]) {
        let (zero, wanted) = (Lanes::ZERO, grip.map(|grip| grip * load));
        let held = [0, 1].map(|way| {
            smaller(
                larger(wanted[way], smaller(stopping[way], zero) - steady),
                larger(stopping[way], zero) + steady,
            )
        });
        let lacking = self.along.y * (wanted[0] - held[0]) + self.across.y * (wanted[1] - held[1]);
        (larger(load + lacking * tilt * self.leverage, zero), held)
    }
}

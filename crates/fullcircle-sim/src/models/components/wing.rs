//! Lifting surfaces that stall: wings, tails, fins and rudders, in air or in water.

use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use crate::Vec3;
use crate::check::{Checked, Under, count_in_range, in_range};
use crate::model::{Frame, Setup};
use crate::numeric::float::{Limit, mix, ramp};

/// The drag coefficient at no lift.
const PROFILE_DRAG: f32 = 0.01;
/// How near the lift is to being spread as an ellipse.
const SPAN_EFFICIENCY: f32 = 0.8;
/// The force coefficient of a plate square to the flow.
const PLATE: f32 = 1.2;
/// The flow has wholly let go this far past the stall, in radians.
const STALL_WIDTH: f32 = 0.1;

/// A lifting surface. Each control's figure is the lift coefficient that it adds at full travel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WingDef {
    /// Where its lift acts.
    pub at_m: [f32; 3],
    /// Whether it has a twin on the other side.
    #[serde(default)]
    pub mirrored: bool,
    /// Of this one, without its twin.
    pub area_m2: f32,
    /// Span over chord, with its twin.
    pub aspect_ratio: f32,
    /// The lift coefficient at which it stalls.
    pub max_lift: f32,
    /// Its angle of attack when the flow runs along the vehicle, from the angle at which it has no lift. A negative one
    /// presses down.
    #[serde(default)]
    pub incidence_deg: f32,
    /// How far its right tip is raised. A fin has 90.
    #[serde(default)]
    pub dihedral_deg: f32,
    /// For pitch. This and the next two work whichever way turns the vehicle as asked.
    #[serde(default)]
    pub elevator: f32,
    /// For roll.
    #[serde(default)]
    pub aileron: f32,
    /// For yaw.
    #[serde(default)]
    pub rudder: f32,
    /// More lift, and more drag.
    #[serde(default)]
    pub flap: f32,
}

impl WingDef {
    fn check(&self, most_area: f32) -> Checked {
        in_range("area_m2", self.area_m2, 0.001..=most_area)?;
        in_range("aspect_ratio", self.aspect_ratio, 0.3..=40.0)?;
        in_range("max_lift", self.max_lift, 0.1..=3.0)?;
        in_range("incidence_deg", self.incidence_deg, -45.0..=45.0)?;
        in_range("dihedral_deg", self.dihedral_deg, -90.0..=90.0)?;
        self.controls().into_iter().try_for_each(|(field, lift)| in_range(field, lift, 0.0..=2.0))
    }

    pub(crate) fn controls(&self) -> [(&'static str, f32); 4] {
        [("elevator", self.elevator), ("aileron", self.aileron), ("rudder", self.rudder), ("flap", self.flap)]
    }

    /// Its upward lift and its drag with its twin's, each as a coefficient times an area, in a flow along the vehicle.
    pub(crate) fn level_areas(&self) -> [f32; 2] {
        let density = 2.0 * if self.mirrored { 2.0 } else { 1.0 };
        let force = Wing::new(self, Vec3::ZERO, 1.0, density).force(Vec3::NEG_Z, Deflection::default());
        [force.y, force.z]
    }
}

/// Where the control surfaces are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Deflection {
    /// Nose down, nose right and right side down, each from -1 to 1.
    pub turn: Vec3,
    pub flaps: f32,
}

struct Wing {
    arm: Vec3,
    normal: Vec3,
    /// Half of the area times the fluid's density.
    bulk: f32,
    slope: f32,
    incidence: f32,
    max_lift: f32,
    induced_drag: f32,
    /// The lift coefficient for each part of a deflection's turn.
    control: Vec3,
    flap: f32,
}

impl Wing {
    fn new(def: &WingDef, arm: Vec3, side: f32, density: f32) -> Self {
        let (sine, cosine) = libm::sincosf(def.dihedral_deg.to_radians());
        let (arm, normal) = (arm.with_x(arm.x * side), Vec3::new(-sine * side, cosine, 0.0));
        let (aspect, lever) = (def.aspect_ratio, arm.cross(normal));
        Self {
            arm,
            normal,
            bulk: 0.5 * density * def.area_m2,
            // Helmbold's formula, which holds for short wings too.
            slope: 2.0 * PI * aspect / (2.0 + (aspect * aspect + 4.0).sqrt()),
            incidence: def.incidence_deg.to_radians(),
            max_lift: def.max_lift,
            induced_drag: 1.0 / (PI * SPAN_EFFICIENCY * aspect),
            control: Vec3::new(def.elevator, def.rudder, def.aileron)
                * lever.map(|part| f32::from(part < 0.0) - f32::from(part > 0.0)),
            flap: def.flap,
        }
    }

    /// `velocity` is its own through the fluid.
    #[inline]
    fn force(&self, velocity: Vec3, deflection: Deflection) -> Vec3 {
        let (ahead, sinking) = (-velocity.z, -velocity.dot(self.normal));
        let speed = (ahead * ahead + sinking * sinking).sqrt().at_least(1e-3);
        let (sine, cosine) = (sinking / speed, ahead / speed);
        let attached = self.slope * (sine + self.incidence);
        let past_stall = (attached.abs() - self.max_lift) / self.slope;
        let stalled = if ahead > 0.0 { ramp(past_stall, 0.0, STALL_WIDTH) } else { 1.0 };
        let added = (self.control.dot(deflection.turn) + self.flap * deflection.flaps) * cosine.at_least(0.0);
        let lift = attached.within(-self.max_lift, self.max_lift) + added;
        let drag = mix(self.induced_drag * lift * lift, PLATE * sine * sine, stalled)
            + PROFILE_DRAG
            + 0.05 * self.flap * deflection.flaps;
        let lift = mix(lift, PLATE * sine * cosine + 0.4 * added, stalled);
        let (across, along) =
            (self.normal * cosine + Vec3::NEG_Z * sine, self.normal * sine + Vec3::Z * cosine);
        (across * lift + along * drag) * (self.bulk * speed * speed)
    }
}

/// All of a vehicle's surfaces in one fluid.
pub(crate) struct Wings(Vec<Wing>);

impl Wings {
    pub const MOST: usize = 16;

    pub fn new(list: &str, defs: &[WingDef], setup: &Setup, density: f32) -> Checked<Self> {
        count_in_range(list, defs.len(), 0..=Self::MOST / 2)?;
        let mut wings = Vec::new();
        for (index, def) in defs.iter().enumerate() {
            // A larger one would turn the vehicle faster than a substep can follow.
            let most_area = setup.mass() / density / 2.0;
            let arm = def.check(most_area).and(setup.arm("at_m", def.at_m)).under_item(list, index)?;
            let sides = [1.0, -1.0].into_iter().take(1 + usize::from(def.mirrored));
            wings.extend(sides.map(|side| Wing::new(def, arm, side, density)));
        }
        Ok(Self(wings))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn arms(&self) -> impl Iterator<Item = Vec3> {
        self.0.iter().map(|wing| wing.arm)
    }

    /// Force and torque in the body's axes. `fluid` gives, for each surface, the share of it that is
    /// in the fluid, and the fluid's velocity there.
    #[inline]
    pub fn load(
        &self,
        frame: &Frame,
        deflection: Deflection,
        fluid: impl Fn(usize) -> (f32, Vec3),
    ) -> [Vec3; 2] {
        self.0.iter().enumerate().fold([Vec3::ZERO; 2], |[force, torque], (index, wing)| {
            let (share, flow) = fluid(index);
            let own = wing.force(frame.velocity_at(wing.arm) - flow, deflection) * share;
            [force + own, torque + wing.arm.cross(own)]
        })
    }

    /// In air at sea level. `flow` has the body's velocity through it.
    #[inline]
    pub fn load_in_air(&self, flow: &Frame, deflection: Deflection) -> [Vec3; 2] {
        self.load(flow, deflection, |_| (1.0, Vec3::ZERO))
    }
}

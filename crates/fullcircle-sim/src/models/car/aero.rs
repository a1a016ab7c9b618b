//! The air's forces on whatever rolls: drag, side force, downforce and wings.

use serde::{Deserialize, Serialize};

use super::{CarDef, Layout};
use crate::Vec3;
use crate::check::{Checked, Under, in_range, require};
use crate::level::{AIR_DENSITY, Air};
use crate::model::{BodyId, Forces, Frame, Setup, TickContext};
use crate::models::components::{Deflection, Drag, Wings};
use crate::numeric::float::Limit;
use crate::numeric::lanes::Lanes;
use crate::numeric::packed::{packed, unpacked};

/// While the air takes under this share of a motion in a tick, its load is found once for the whole tick.
const GENTLE: f32 = 0.05;

/// What the body and floor press on the road with. Each figure is a lift coefficient times its area, as a wind tunnel
/// gives it, and a negative one lifts. The drag that goes with it belongs in the body's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DownforceDef {
    /// At the first axle.
    pub front_m2: f32,
    /// At the last axle.
    pub rear_m2: f32,
}

/// All that the air does to a car that runs straight and level. Each force is half the air's density, times the
/// square of the airspeed, times one of these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AeroAreas {
    /// Backwards.
    pub drag_m2: f32,
    /// Down on the first axle.
    pub front_m2: f32,
    /// Down on the last axle.
    pub rear_m2: f32,
}

impl CarDef {
    /// Its body's drag, its downforce and its wings, added up.
    pub fn aero_areas(&self) -> AeroAreas {
        let DownforceDef { front_m2, rear_m2 } = self.downforce.unwrap_or_default();
        let mut areas = AeroAreas { drag_m2: self.body.drag_area_m2, front_m2, rear_m2 };
        let rear = self.axles.last().map_or(0.0, |axle| axle.ahead_m);
        for wing in &self.wings {
            let ([lift, drag], [_, up, back]) = (wing.level_areas(), wing.at_m);
            let on_front = (lift * (back + rear) - drag * up) / self.wheelbase().at_least(1e-3);
            areas.drag_m2 += drag;
            areas.front_m2 += on_front;
            areas.rear_m2 -= lift + on_front;
        }
        areas
    }
}

pub(super) struct Aero {
    drag: Drag,
    /// Of the centre of mass, above the ground.
    height: f32,
    /// Where it acts, and its newtons at 1 m/s at sea level.
    downforce: Vec<(Vec3, f32)>,
    wings: Wings,
    /// At most, the share of its motion that it loses in each metre through the air.
    damping_per_m: f32,
}

#[derive(Clone, Copy)]
pub(super) struct AeroTick {
    air: Air,
    /// How far below the centre of mass the drag acts.
    drag_below: f32,
    /// How many times its drag has grown with damage and scales, and the share of its downforce that it has.
    drag_scale: f32,
    exposure: f32,
    /// The linear and angular impulse of each substep, in world axes, if one serves for them all.
    steady: Option<[Lanes; 2]>,
}

impl Aero {
    pub fn new(layout: &Layout, setup: &Setup) -> Checked<Self> {
        let (body, height) = (&layout.body, layout.body.centre_of_mass_height_m);
        let mut downforce = Vec::new();
        if let Some(def) = layout.downforce {
            let most = body.mass_kg / 20.0;
            let ends = [
                ("front_m2", def.front_m2, layout.axles.first()),
                ("rear_m2", def.rear_m2, layout.axles.last()),
            ];
            for (key, area, axle) in ends {
                in_range(key, area, -most..=most).under("downforce")?;
                downforce.extend(axle.map(|axle| (Vec3::NEG_Z * axle.ahead_m, 0.5 * AIR_DENSITY * area)));
            }
        }
        let wings = Wings::new("wings", &layout.wings, setup, AIR_DENSITY)?;
        for (index, wing) in layout.wings.iter().enumerate() {
            for (key, lift) in wing.controls() {
                require(lift == 0.0, key, "a car has no such control; leave it out")
                    .under_item("wings", index)?;
            }
        }
        let drag = Drag::with_side(body, setup);
        let lifts =
            downforce.iter().map(|&(arm, lift)| lift.abs() * setup.inverse_effective_mass(arm, Vec3::Y));
        let damping_per_m = drag.damping_per_m(setup) + lifts.sum::<f32>();
        Ok(Self { drag, height, downforce, wings, damping_per_m })
    }

    /// `ground` is the velocity of what it stands on, and `drag_scale` how many times its drag has grown.
    #[inline(always)]
    pub fn begin(&self, ground: Vec3, drag_scale: f32, context: &TickContext) -> AeroTick {
        let (mut air, standing) = (context.air(), context.probes().iter().flatten().next());
        // Cargo is sheltered, so its air moves with what it stands on.
        if standing.is_some_and(|hit| hit.body() != BodyId::LEVEL) {
            air.wind = ground;
        }
        // On the ground, drag shifts no load between the axles, as for a body with no pitching moment.
        let drag_below = if standing.is_some() { self.height } else { 0.0 };
        let exposure = 1.0 - context.slipstream();
        let (tick, frame) =
            (AeroTick { air, drag_below, drag_scale, exposure, steady: None }, context.frame());
        let travel = (context.body().velocity - air.wind).length() * context.seconds();
        let is_gentle = self.wings.is_empty()
            && self.damping_per_m * context.scales().drag.at_least(1.0) * travel < GENTLE;
        AeroTick {
            steady: is_gentle.then(|| self.impulses(&tick, &frame, context.substep_seconds())),
            ..tick
        }
    }

    #[inline(always)]
    pub fn push(&self, tick: &AeroTick, forces: &mut Forces) {
        let [linear, angular] = match tick.steady {
            Some(steady) => steady,
            None => self.unsteady_impulses(tick, forces),
        };
        forces.apply_impulse(forces.own(), unpacked(linear), unpacked(angular));
    }

    #[inline(never)]
    fn unsteady_impulses(&self, tick: &AeroTick, forces: &Forces) -> [Lanes; 2] {
        self.impulses(tick, &forces.frame(), forces.seconds())
    }

    /// Linear and angular, in world axes.
    #[inline(never)]
    fn impulses(&self, tick: &AeroTick, frame: &Frame, seconds: f32) -> [Lanes; 2] {
        let flow = frame.through(tick.air.wind);
        let [mut force, mut torque] = self.drag.load(&flow, tick.drag_below, tick.drag_scale);
        for &(arm, strength) in &self.downforce {
            // Square to the flow, so that it does no work.
            let velocity = flow.velocity_at(arm);
            let own = Vec3::new(0.0, velocity.z, -velocity.y)
                * (strength * tick.exposure * (-velocity.z).at_least(0.0));
            (force, torque) = (force + own, torque + arm.cross(own));
        }
        if !self.wings.is_empty() {
            let [lift, moment] = self.wings.load_in_air(&flow, Deflection::default());
            (force, torque) = (force + lift * tick.exposure, torque + moment * tick.exposure);
        }
        [force, torque].map(|part| packed(frame.to_world(part * (tick.air.density_ratio() * seconds))))
    }
}

impl AeroTick {
    pub fn density(&self) -> f32 {
        self.air.density
    }
}

//! The water's push on whatever is in it: its weight on each wet facet, and its inertia and friction.
//!
//! Nothing here knows what a boat is. A hull planes because its bottom meets the water at an angle,
//! and its transom runs dry when the suction behind it passes the water's weight.

use std::ops::Range;

use super::{Frame, SolverBody};
use crate::chassis::buoyancy_mesh::area;
use crate::level::{Sea, WATER_DENSITY};
use crate::numeric::float::Limit;
use crate::{GRAVITY, Kind, Quat, Vec3};

/// Pressure over dynamic pressure, for each radian by which a facet meets the flow. It is about what
/// Savitsky found for planing hulls twice as long as they are wide.
const RAM: f32 = 0.6;
const SUCTION: f32 = 0.3;
const SKIN_FRICTION: f32 = 0.003;
/// Adds to every speed, in metres a second. It stands for the waves that slow bobbing makes.
const RADIATION: f32 = 1.0;

/// Water pushes a body with at most this many times its weight. Its own inertia would hold a lighter one back.
const MOST_LIFT: f32 = 40.0;

/// What floats always loses this much speed and spin in a second. Drag alone would fall below what the
/// state's grid can show, and a ship would drift for ever.
const STILLING: [f32; 2] = [0.02, 0.005];

/// The wet part of a facet, in the body's axes.
struct Panel {
    arm: Vec3,
    normal: Vec3,
    /// Half of its area times the density.
    bulk: f32,
    /// The suction at which it runs dry.
    most_suction: f32,
    flow: Vec3,
    inverse_mass: f32,
}

struct Floater {
    body: usize,
    /// From the water's weight, in world axes.
    force: Vec3,
    torque: Vec3,
    /// Of the water at its centre, if it is afloat.
    flow: Option<Vec3>,
    panels: Range<usize>,
}

#[derive(Default)]
pub(super) struct Buoyancy {
    floaters: Vec<Floater>,
    panels: Vec<Panel>,
    /// Depth and flow at each corner of one buoyancy mesh.
    depths: Vec<(f32, Vec3)>,
}

impl Buoyancy {
    pub fn clear(&mut self) {
        self.floaters.clear();
        self.panels.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.floaters.is_empty()
    }

    /// Finds what of a body is wet halfway through the tick. Says whether the water bears most of its weight.
    pub fn add(&mut self, index: usize, body: &SolverBody, kind: &Kind, sea: &Sea, seconds: f32) -> bool {
        let Self { floaters, panels, depths } = self;
        let rotation =
            (Quat::from_vec4((body.spin * (seconds / 4.0)).extend(1.0)) * body.rotation).normalize();
        let (displacement, mesh) = (body.velocity * (seconds / 2.0), kind.buoyancy_mesh());
        depths.clear();
        depths.extend(mesh.corners.iter().map(|&corner| sea.at(displacement + rotation * corner)));

        let (first, up) = (panels.len(), rotation.inverse() * Vec3::Y);
        let (mut force, mut torque, mut waterplane) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        mesh.visit_wet(
            |corner| depths[corner].0,
            |[a, b, c], facet| {
                let (area, normal) = (area([a.0, b.0, c.0]), facet.normal);
                let (arm, depth) = ((a.0 + b.0 + c.0) / 3.0, (a.1 + b.1 + c.1) / 3.0);
                // The exact first moment of a pressure that is linear over a triangle.
                let moment = (a.0 * a.1 + b.0 * b.1 + c.0 * c.1 + arm * (9.0 * depth)) * (area / 12.0);
                force -= normal * (area * depth);
                torque -= moment.cross(normal);
                waterplane -= area * normal.dot(up);
                let flow = facet.corners.iter().map(|&corner| depths[corner as usize].1).sum::<Vec3>() / 3.0;
                let lever = arm.cross(normal);
                panels.push(Panel {
                    arm,
                    normal,
                    bulk: 0.5 * WATER_DENSITY * area,
                    most_suction: WATER_DENSITY * GRAVITY * depth * area,
                    flow: rotation.inverse() * flow,
                    inverse_mass: 1.0 / kind.mass() + lever.dot(kind.inverse_inertia * lever),
                });
            },
        );
        // Something as light as a balloon would bob faster than a tick can follow, so it floats a little low.
        let weight = WATER_DENSITY * GRAVITY * kind.chassis.watertight;
        let weight = weight.at_most(0.5 * kind.mass() / (waterplane.at_least(1e-9) * seconds * seconds));
        let weight = weight.at_most(MOST_LIFT * kind.mass() * GRAVITY / force.length().at_least(1e-9));
        let [force, torque] = [force, torque].map(|load| rotation * load * weight);
        let is_afloat = force.y > 0.5 * kind.mass() * GRAVITY;
        let flow = is_afloat.then(|| sea.at(displacement).1);
        floaters.push(Floater { body: index, force, torque, flow, panels: first..panels.len() });
        is_afloat
    }

    #[inline]
    pub fn substep(&self, bodies: &mut [SolverBody], seconds: f32) {
        for floater in &self.floaters {
            let body = &mut bodies[floater.body];
            if let Some(flow) = floater.flow {
                body.velocity -= (body.velocity - flow).with_y(0.0).clamp_length_max(STILLING[0] * seconds)
                    * body.inverse_mass.map(|free| f32::from(free > 0.0));
                body.spin -= body.spin.clamp_length_max(STILLING[1] * seconds);
            }
            body.apply(floater.force * seconds, floater.torque * seconds);
            // After the lift, so that drag can hold back a light body that is deep under.
            let frame = Frame::moving(body, [body.velocity + Vec3::NEG_Y * (GRAVITY * seconds), body.spin]);
            let (mut force, mut torque, mut quickness) = (Vec3::ZERO, Vec3::ZERO, 0.0);
            for panel in &self.panels[floater.panels.clone()] {
                let velocity = frame.velocity_at(panel.arm) - panel.flow;
                let (speed, advance) = (velocity.length(), velocity.dot(panel.normal));
                let damper =
                    panel.bulk * (RADIATION + if advance > 0.0 { RAM * speed } else { -SUCTION * advance });
                let friction = panel.bulk * SKIN_FRICTION * (RADIATION + speed);
                let own =
                    panel.normal * -(damper * advance).at_least(-panel.most_suction) - velocity * friction;
                force += own;
                torque += panel.arm.cross(own);
                quickness += (damper + friction) * panel.inverse_mass;
            }
            // Drag can stop a body in a substep, but never turn it round.
            frame.push(body, [force, torque], seconds.at_most(1.0 / quickness.at_least(1e-6)));
        }
    }
}

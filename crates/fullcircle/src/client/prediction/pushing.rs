//! Letting what was cut from a heap give way to the own vehicle. As a kinematic proxy it would be a wall.

use fullcircle_sim::{Entity, ModelDef, Setting};

use super::frame::{Frame, FrameEntity};

/// An own entity that is slower than this, in metres a second, is only leaning on what it touches.
const PUSHING: f32 = 1.0;
/// A stand-in that something closes on faster than this would have been knocked away by now.
const KNOCKING: f32 = 2.0;

/// How a watched entity stands in for itself in one tick.
pub(super) enum StandIn {
    Kinematic,
    /// With its real mass.
    Dynamic,
    /// It is put back in its place in each tick, so it would take the same blow again and again.
    Absent,
}

/// The own entity while it moves, and all that it may be pushing.
#[derive(Default)]
pub(super) struct Pushing<'a> {
    own_mass: f32,
    bodies: Vec<&'a FrameEntity>,
}

impl<'a> Pushing<'a> {
    pub fn of(setting: &Setting, frame: &'a Frame, own: &Entity) -> Self {
        let Some(kind) = setting.kind(own.kind).filter(|_| own.state.body().velocity.length() > PUSHING)
        else {
            return Self::default();
        };
        let linked = frame.held.iter().zip(frame.reach(|held| held.entity.id == own.id, Vec::new()));
        let bodies = linked.filter_map(|(held, is_linked)| is_linked.then_some(&**held)).collect();
        Self { own_mass: kind.mass(), bodies }
    }

    pub fn stand_in(&self, setting: &Setting, entity: &Entity) -> StandIn {
        let is_light = setting.kind(entity.kind).is_some_and(|kind| {
            matches!(kind.definition().model, ModelDef::Prop(_)) && kind.mass() <= self.own_mass
        });
        if !is_light {
            return StandIn::Kinematic;
        }
        let (bounds, body) = (entity.bounds(setting), entity.state.body());
        // Only across the ground, since it must still catch what falls on it.
        let closing = self.bodies.iter().filter(|held| held.bounds.overlaps(&bounds)).map(|held| {
            let other = held.entity.state.body();
            let towards = (body.position - other.position).as_vec3().normalize_or_zero();
            (other.velocity - body.velocity).with_y(0.0).dot(towards)
        });
        match closing.reduce(f32::max) {
            None => StandIn::Kinematic,
            Some(speed) if speed > KNOCKING => StandIn::Absent,
            Some(_) => StandIn::Dynamic,
        }
    }
}

//! Ladders, and mantling on to ledges. Both move a character by forces, so it never passes through anything.

use super::footing::{Footing, SOLID};
use super::posture::{MANTLING, ON_LADDER, STANDING};
use super::{Character, CharacterControls, CharacterState};
use crate::model::{Forces, Hit, TickContext};
use crate::numeric::angle::{angles, direction};
use crate::numeric::float::Limit;
use crate::{GRAVITY, Vec3};

/// In radii from its axis: where it feels for a ledge, and how far for a ladder that it walks into, or holds.
const LEDGE_AT: [f32; 3] = [1.25, 2.0, 2.75];
const TOUCHING: f32 = 1.5;
const HOLDING: f32 = 2.5;
/// Its hands are at this share of its height.
const HANDS: f32 = 0.75;
/// Its grip closes an error of speed, and one of place, at these rates a second.
const FIRMNESS: f32 = 60.0;
const CLOSING: f32 = 10.0;
/// The hardest that it pulls, in m/s².
const PULL: f32 = 40.0;
/// It jumps off a ladder at this speed, in metres a second.
const PUSH_OFF: f32 = 2.5;
/// A mantle that takes this many seconds longer than it should is blocked.
const PATIENCE: f32 = 0.75;
/// In metres: a ledge of just the set height counts, whatever the rounding.
const PLAY: f32 = 0.02;

/// What a climber holds in this tick.
pub(super) struct Grip {
    hold: Hit,
    /// It is heavy enough to pull on.
    is_solid: bool,
    /// The velocity that it wants, over what it holds.
    wanted: Vec3,
}

impl Grip {
    pub fn pull(&self, forces: &mut Forces, mass: f32) {
        let error = self.wanted + forces.velocity_of(&self.hold) - forces.velocity();
        let force = ((error * FIRMNESS).clamp_length_max(PULL) + Vec3::Y * GRAVITY) * mass;
        forces.push(force);
        if self.is_solid {
            forces.push_on(&self.hold, -force);
        }
    }

    /// Its own velocity over what it holds.
    pub fn slip(&self, context: &TickContext) -> Vec3 {
        context.body().velocity - context.solver_body(self.hold.body()).velocity_at(self.hold.offset())
    }
}

impl Character {
    /// Gets on, climbs, or gets off. `way` is where its player steers.
    pub(super) fn climb(
        &self,
        state: &mut CharacterState,
        (controls, way): (CharacterControls, Vec3),
        ground: Option<Footing>,
        context: &TickContext,
    ) -> Option<Grip> {
        if state.posture == STANDING {
            let ahead = way.try_normalize().unwrap_or_else(|| context.body().forward());
            if !controls.jump {
                self.mount_ladder(state, way, ground, context);
            }
            if state.posture == STANDING && controls.climb {
                self.start_mantle(state, ahead, [self.def.step_m + PLAY, self.def.climb_m], context);
            }
        }
        let grip = match state.posture {
            ON_LADDER if controls.jump => None,
            ON_LADDER => self.hold_ladder(state, way, ground, context),
            MANTLING => self.mantle(state, context),
            _ => return None,
        };
        if grip.is_none() {
            // Its legs take over from a mantle at once, with no landing.
            state.is_grounded = state.posture == MANTLING && ground.is_some();
            state.stand();
        }
        grip
    }

    /// The velocity that a jump from its ladder adds.
    pub(super) fn push_off(state: &CharacterState) -> Vec3 {
        direction(state.towards, 0.0) * -PUSH_OFF
    }

    /// The face of a ladder at a height above its feet, within so many radii.
    fn ladder(&self, height: f32, ahead: Vec3, radii: f32, context: &TickContext) -> Option<Hit> {
        let hit = context.cast_ray_in_island(Vec3::Y * height, ahead, radii * self.def.radius_m)?;
        (context.surface_at(&hit)?.ladder && hit.normal.y.abs() < 0.6).then_some(hit)
    }

    /// The height of the middle of its capsule's lower end.
    fn hips(&self) -> f32 {
        self.def.step_m + self.def.radius_m
    }

    fn mount_ladder(
        &self,
        state: &mut CharacterState,
        way: Vec3,
        ground: Option<Footing>,
        context: &TickContext,
    ) {
        let Some(ahead) = way.try_normalize() else { return };
        if !context.surfaces().iter().any(|surface| surface.ladder) {
            return;
        }
        let is_met = |hit: &Hit| {
            hit.normal.dot(ahead) < -0.6 && hit.normal.dot(context.body().velocity) < PUSH_OFF / 5.0
        };
        let facing = |height: f32| self.ladder(height, ahead, TOUCHING, context).filter(is_met);
        // One who has just walked over an edge feels for a ladder behind their heels.
        let has_left_edge = state.is_grounded && ground.is_none();
        let behind = || self.ladder(-self.def.step_m / 2.0, -ahead, 2.0 * HOLDING, context);
        let found = facing(HANDS * self.def.height_m).or_else(|| has_left_edge.then(behind).flatten());
        if let Some(hit) = found {
            (state.posture, state.towards) = (ON_LADDER, angles(-hit.normal).0);
        }
    }

    fn hold_ladder(
        &self,
        state: &mut CharacterState,
        way: Vec3,
        ground: Option<Footing>,
        context: &TickContext,
    ) -> Option<Grip> {
        let (def, ahead) = (&self.def, direction(state.towards, 0.0));
        // One who came on at a run swings out before they are drawn back.
        let at = |height: f32| Some((height, self.ladder(height, ahead, 2.0 * HOLDING, context)?));
        let (hands, mut effort) = (at(HANDS * def.height_m), way.dot(ahead));
        let (height, hold) = at(self.hips()).or(hands).or_else(|| at(-def.step_m / 2.0))?;
        if effort < 0.0 {
            let is_below = |ground: Footing| ground.gap < PLAY && height > 0.0;
            if ground.is_some_and(is_below) || state.is_swimming {
                return None;
            }
        } else if effort > 0.0 && hands.is_none() {
            self.start_mantle(state, ahead, [-def.step_m, HANDS * def.height_m], context);
            if state.posture == MANTLING {
                return self.mantle(state, context);
            }
            effort = if height < 0.0 { 0.0 } else { effort };
        }
        let from_face = Vec3::Y * (self.hips() - height) - ahead * hold.distance;
        let gap = from_face.dot(hold.normal) - def.radius_m - PLAY / 2.0;
        let up = Vec3::Y.reject_from_normalized(hold.normal).normalize_or_zero();
        let wanted = up * (effort * def.climb_m_s) - hold.normal * (gap * CLOSING).within(-2.0, 2.0);
        Some(Grip { hold, is_solid: true, wanted })
    }

    /// The places ahead that it could stand on, between two heights above its feet, each with the way to it.
    fn ledges(
        &self,
        ahead: Vec3,
        [low, high]: [f32; 2],
        context: &TickContext,
    ) -> impl Iterator<Item = (Hit, Vec3)> {
        LEDGE_AT.into_iter().filter_map(move |radii| {
            let above = ahead * (radii * self.def.radius_m) + Vec3::Y * (high + PLAY);
            let hit = context.cast_ray_in_island(above, Vec3::NEG_Y, high + PLAY - low)?;
            self.legs.can_stand_on(&hit).then_some((hit, above - Vec3::Y * hit.distance))
        })
    }

    fn start_mantle(
        &self,
        state: &mut CharacterState,
        ahead: Vec3,
        heights: [f32; 2],
        context: &TickContext,
    ) {
        let is_free = |&(hold, to): &(Hit, Vec3)| {
            let up = Vec3::Y * to.y;
            !context.is_character(hold.body())
                && context.cast_ray_in_island(up + Vec3::Y * self.hips(), ahead, to.dot(ahead)).is_none()
                && [up, to].into_iter().all(|place| context.has_room(STANDING, place))
        };
        if let Some((_, to)) = self.ledges(ahead, heights, context).find(is_free) {
            (state.posture, state.towards, state.ledge) = (MANTLING, angles(ahead).0, to.y);
            state.time_left = (to.y.abs() + to.dot(ahead)) / self.def.climb_m_s + PATIENCE;
        }
    }

    /// The ledge is found afresh in each tick, since it may be on something that moves.
    fn mantle(&self, state: &mut CharacterState, context: &TickContext) -> Option<Grip> {
        let (def, ahead) = (&self.def, direction(state.towards, 0.0));
        let margin = def.step_m / 2.0 + (def.climb_m_s + context.body().velocity.y.abs()) * context.seconds();
        let (hold, to) = self.ledges(ahead, [state.ledge - margin, state.ledge + margin], context).next()?;
        (state.ledge, state.time_left) = (to.y, state.time_left - context.seconds());
        let is_level = to.y < def.step_m;
        if state.time_left <= 0.0 || (is_level && self.legs.is_over_ground(def, context)) {
            return None;
        }
        let is_beside = to.dot(ahead) < LEDGE_AT[0].midpoint(LEDGE_AT[1]) * def.radius_m;
        let onward = if is_level || !is_beside { def.climb_m_s } else { 0.0 };
        let wanted = ahead * onward + Vec3::Y * (to.y * CLOSING).within(-def.climb_m_s, def.climb_m_s);
        let is_solid = context.neighbour(hold.body()).is_none_or(|other| other.mass >= SOLID * def.mass_kg);
        Some(Grip { hold, is_solid, wanted })
    }
}

//! All that a model may know about a tick.

use super::{BodyId, Frame, Hit, ProbeId, Probes, SolverBody};
use crate::dynamics::{Member, Visit};
use crate::level::{Air, Atmosphere, Level, Sea};
use crate::numeric::float::Limit;
use crate::numeric::random::{fold, unit};
use crate::{Body, Conditions, DVec3, Input, Scales, Setting, State, Vec3};

/// The share of its power that keeps an engine running, however low its scale.
const LEAST_POWER: f32 = 1.0 / 1024.0;

/// All that a model may know about a tick, as it begins.
///
/// An arm is a place in the entity: right, up and back from its centre of mass, in its own axes.
#[derive(Clone, Copy)]
pub struct TickContext<'a> {
    pub(crate) setting: &'a Setting,
    pub(crate) level: &'a Level,
    pub(crate) atmosphere: &'a Atmosphere,
    /// Of the match as the tick begins, in seconds.
    pub(crate) time: f64,
    /// The centre of mass, in the level's own coordinates.
    pub(crate) place: DVec3,
    /// The same for every tick and entity: for randomness that belongs to the ground.
    pub(crate) world_seed: u64,
    /// A hash of the seed, the tick and the entity.
    pub(crate) seed: u64,
    pub(crate) seconds: f32,
    pub(crate) substep_seconds: f32,
    pub(crate) input: Input,
    pub(crate) last_input: Input,
    /// For each seat that has controls, this tick's input and the last one's.
    pub(crate) stations: &'a [[Input; 2]],
    /// One for each probe.
    pub(crate) hits: &'a [Option<Hit>],
    pub(crate) probed: &'a Probes,
    pub(crate) bodies: &'a [SolverBody],
    /// The tick's members, and the places there of those in this island.
    pub(crate) island: (&'a [Member], &'a [usize]),
    /// The island's states as the tick began, if any of its members reads states.
    pub(crate) states: &'a [State],
    pub(crate) tick: u64,
    /// This entity's place among the solver bodies.
    pub(crate) own: usize,
    /// Of the whole island, to the level's zones.
    pub(crate) visits: &'a [Visit],
    /// The water around the centre of mass, if any is near.
    pub(crate) sea: Option<&'a Sea>,
    /// Whether the engine's intake is under water.
    pub(crate) is_drowned: bool,
    pub(crate) is_touching: bool,
    pub(crate) is_wreck: bool,
    pub(crate) wants_telemetry: bool,
    pub(crate) conditions: &'a Conditions,
    pub(crate) scales: Scales,
    pub(crate) slipstream: f32,
    pub(crate) is_held: bool,
    /// What the parts leave of the engine's power.
    pub(crate) engine_share: f32,
    pub(crate) effort: f32,
    /// What the altimeter found.
    pub(crate) altitude: Option<f32>,
    /// On a hitch, how hard the vehicle that tows it is braking.
    pub(crate) towed_braking: Option<f32>,
}

impl TickContext<'_> {
    /// The number of the tick that is being stepped. Time passing wakes nothing, so a model that waits for a tick must not
    /// be [settled](super::Model::is_settled).
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The length of the tick.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The entity's pose and velocity. Use the position for what belongs to a place, and arms for the rest.
    pub fn body(&self) -> &Body {
        &self.member(self.own).body
    }

    /// The length of each of its substeps.
    pub fn substep_seconds(&self) -> f32 {
        self.substep_seconds
    }

    /// The centre of mass in the level's own coordinates, which stay the same if the level's origin is moved.
    pub fn place(&self) -> DVec3 {
        self.place
    }

    /// The entity's axes, and its velocities along them.
    #[inline]
    pub fn frame(&self) -> Frame {
        Frame::of(&self.bodies[self.own])
    }

    /// The entity's own body.
    pub fn own(&self) -> BodyId {
        BodyId::at(self.own)
    }

    /// How a body moves, and how it answers a push.
    #[inline]
    pub fn solver_body(&self, body: BodyId) -> &SolverBody {
        self.bodies.get(body.index()).unwrap_or(&SolverBody::FIXED)
    }

    /// The controls of the tick before, to tell a press from a button that is held.
    pub fn last_controls<C: From<Input>>(&self) -> C {
        self.last_input.into()
    }

    /// A number from 0 to 1 that follows from the world's seed, the tick, the entity, the part and `index`.
    pub fn random(&self, index: u64) -> f32 {
        unit(fold(self.seed, index))
    }

    /// A hash of the world's seed, the tick, the entity and the part, for a generator of the model's own.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The setting's seed, for randomness that belongs to a place and is the same in every tick.
    pub fn world_seed(&self) -> u64 {
        self.world_seed
    }

    /// Whether its shapes rest on the level or on another body.
    pub fn is_touching(&self) -> bool {
        self.is_touching
    }

    /// Whether it has been destroyed. A wreck gets its safe controls, whatever players do.
    pub fn is_wreck(&self) -> bool {
        self.is_wreck
    }

    /// The share of its power that the engine has after damage, water, its [scales](Self::scales) and parts such as a
    /// fuel tank.
    pub fn engine_share(&self) -> f32 {
        if self.is_drowned || self.is_wreck { 0.0 } else { self.engine_share_from_parts() }
    }

    /// The product of its [tuning](crate::Tuning), its [parts'](super::Model::scales) and the zones that it is in. The
    /// drag has its slipstream in it. The power is already in [`engine_share`](Self::engine_share).
    #[inline]
    pub fn scales(&self) -> Scales {
        self.scales
    }

    /// From 0 to 1: the share of its drag and downforce that it is spared.
    #[inline]
    pub fn slipstream(&self) -> f32 {
        self.slipstream
    }

    /// Whether it waits for a start signal. It then gets its [held controls](super::Model::held_controls).
    pub fn is_held(&self) -> bool {
        self.is_held
    }

    /// One of the game's own [values](Conditions::values), or 0 if there is none with that number. A change wakes nothing,
    /// so a model that waits for one must not be [settled](super::Model::is_settled).
    pub fn value(&self, index: usize) -> f32 {
        self.conditions.values.get(index).copied().unwrap_or(0.0)
    }

    /// The share of its power that parts, bodywork and scales leave the engine, before water or being a wreck stops it.
    pub fn engine_share_from_parts(&self) -> f32 {
        self.engine_share * self.scales.power.at_least(LEAST_POWER)
    }

    /// Whether anybody has asked for the entity's [`Telemetry`](super::Telemetry). Use it only to save the work of
    /// measuring: it differs between machines, so the state must not depend on it.
    pub fn wants_telemetry(&self) -> bool {
        self.wants_telemetry
    }

    /// Whether the engine's intake is under water.
    pub fn is_drowned(&self) -> bool {
        self.is_drowned
    }

    /// On a hitch, how hard the vehicle at the head of the train [brakes](super::Model::braking), from 0 to 1.
    pub fn towed_braking(&self) -> Option<f32> {
        self.towed_braking
    }

    /// For a part, from 0 to 1: how hard the vehicle's engine works in this tick.
    pub fn effort(&self) -> f32 {
        self.effort.at_least(0.0)
    }

    /// For a part, from 0 to 1: the share of its power that the vehicle's motor gives back as it brakes.
    pub fn regeneration(&self) -> f32 {
        (-self.effort).at_least(0.0)
    }

    /// What one of its probes met.
    pub fn probe(&self, probe: ProbeId) -> Option<Hit> {
        self.hits.get(probe.0).copied().flatten()
    }

    /// What each of its probes met, in the order in which they were added.
    pub fn probes(&self) -> &[Option<Hit>] {
        self.hits
    }

    /// How far the centre of mass is above the ground or still water, if that is within the range of its
    /// [altimeter](super::Setup::altimeter).
    pub fn altitude(&self) -> Option<f32> {
        self.altitude
    }

    /// The air at the centre of mass: its density, and the wind with its gusts.
    #[inline]
    pub fn air(&self) -> Air {
        self.atmosphere.at(self.place, self.time, self.world_seed)
    }

    /// As [`air`](Self::air), at a point that is given from the centre of mass in world axes.
    pub fn air_at(&self, offset: Vec3) -> Air {
        let offset = if offset.is_finite() { offset.as_dvec3() } else { DVec3::ZERO };
        self.atmosphere.at(self.place + offset, self.time, self.world_seed)
    }

    /// How deep under water an arm is, or how far above it if negative, and how the water moves there.
    /// `None` if no water is within the entity's radius.
    pub fn water(&self, arm: Vec3) -> Option<(f32, Vec3)> {
        self.water_at(self.body().rotation * arm)
    }

    /// As [`water`](Self::water), at a point that is given from the centre of mass in world axes.
    pub fn water_at(&self, offset: Vec3) -> Option<(f32, Vec3)> {
        self.sea.filter(|_| offset.is_finite()).map(|sea| sea.at(offset))
    }

    /// Whether there is water within the entity's radius, and it has waves.
    pub fn has_waves(&self) -> bool {
        self.sea.is_some_and(|sea| !sea.is_calm())
    }
}

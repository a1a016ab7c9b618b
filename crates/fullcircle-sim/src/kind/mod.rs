//! The kinds of entity that are built from definitions.

mod build;
mod condition;
mod parts;
mod postures;
mod probes;
mod reads;
mod tuning;
mod zones;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parry3d::bounding_volume::Aabb;
use parry3d::math::Mat3;
use serde::{Deserialize, Serialize};
pub use tuning::FieldChange;

use crate::chassis::buoyancy_mesh::BuoyancyMesh;
use crate::chassis::{BodyType, Chassis};
use crate::collision::{Skeleton, Struts};
use crate::dynamics::Gyroscope;
use crate::level::WATER_DENSITY;
use crate::model::{Module, ProductDef};
use crate::{Body, Definition, Input, Quat, Schema, State, Vec3, WorldError, world};

/// A kind's place among a setting's definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KindId(pub u16);

/// A checked definition, ready to step.
pub struct Kind {
    definition: Definition,
    schema: Schema,
    /// For each seat that has controls.
    pub(crate) safe_inputs: Vec<Input>,
    pub(crate) chassis: Chassis,
    pub(crate) inverse_inertia: Mat3,
    pub(crate) gyroscope: Option<Gyroscope>,
    pub(crate) skeleton: Skeleton,
    postures: Option<postures::Postures>,
    /// Around the colliders, in the body's axes.
    pub(crate) extent: Aabb,
    /// Around the colliders, the probes and wherever the ramp can be.
    pub(crate) reach: Aabb,
    radius: f32,
    /// The radius of its smallest wheel, and where its state holds the angle that steers them.
    pub(crate) smallest_wheel: Option<f32>,
    steering: Option<usize>,
    pub(crate) struts: Vec<Option<Struts>>,
    /// Built when it first meets water.
    buoyancy_mesh: OnceLock<BuoyancyMesh>,
    /// The names of the custom tyres that it rolls on.
    tyres: Vec<&'static str>,
    /// Its own model first. A custom vehicle's bodywork comes next, and then any parts.
    pub(crate) modules: Arc<[Module]>,
    /// The kinds that its models make. The setting finds their ids.
    pub(crate) wanted: Vec<ProductDef>,
    pub(crate) products: Vec<KindId>,
    /// Where its state holds its body's damage, and the hit points that wreck it.
    health: Option<(usize, f32)>,
    /// Where each field is in its state, by path. Built when it is first needed.
    paths: OnceLock<BTreeMap<String, usize>>,
    /// The places of the fields that its models read.
    pub(crate) fields_read: Vec<usize>,
    /// Where its state counts events, and what it has made.
    counters: Vec<usize>,
    /// Where its tuning begins, if it is a vehicle or a character.
    tuning_at: Option<usize>,
    /// Where its state remembers zones, if the level has any and they act on it.
    pub(crate) zones_at: Option<usize>,
    /// Only its contacts, probes and joints can link it to another.
    pub(crate) is_plain: bool,
}

impl std::fmt::Debug for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Kind").field("name", &self.name()).finish_non_exhaustive()
    }
}

impl Kind {
    /// What this kind was built from.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The definition's name.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The fields of its state.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Whether it takes input: a vehicle of any sort, a character or a mover.
    pub fn is_driven(&self) -> bool {
        self.schema.is_driven()
    }

    /// Whether it is a vehicle of any sort, be it a trailer or one of the game's own.
    pub fn is_vehicle(&self) -> bool {
        self.definition().model.body().is_some() && !self.is_walker() && self.is_solid()
    }

    /// Whether it is a character that the step walks.
    pub fn is_character(&self) -> bool {
        self.chassis.body_type == BodyType::Character
    }

    /// Whether it stands for a body in another physics engine.
    pub fn is_proxy(&self) -> bool {
        self.chassis.body_type == BodyType::Proxy
    }

    /// Whether it can get into a seat: a character or a proxy.
    pub fn is_walker(&self) -> bool {
        self.is_character() || self.is_proxy()
    }

    /// Whether it is a projectile.
    pub fn is_projectile(&self) -> bool {
        self.chassis.body_type == BodyType::Projectile
    }

    /// Whether its definition asks that every player predicts its entities, at any distance.
    pub fn is_always_predicted(&self) -> bool {
        self.definition.model.is_always_predicted()
    }

    /// Whether it only senses what overlaps it, as a pickup does.
    pub fn is_sensor(&self) -> bool {
        self.chassis.body_type == BodyType::Sensor
    }

    /// Whether anything can hit it: all but projectiles and sensors.
    pub fn is_solid(&self) -> bool {
        !(self.is_projectile() || self.is_sensor())
    }

    /// Whether the level stops it. Movers and proxies pass through, and a projectile is only a point.
    pub fn meets_level(&self) -> bool {
        self.chassis.body_type.meets_level()
    }

    /// Whether the two can touch. A projectile or a sensor meets others, and nothing meets it.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let types = [self, other].map(|kind| kind.chassis.body_type);
        other.is_solid()
            && !matches!(
                types,
                [BodyType::Proxy, BodyType::Proxy] | [BodyType::Kinematic { .. }, BodyType::Kinematic { .. }]
            )
            && self.chassis.layers.collides_with(other.chassis.layers)
    }

    /// Where each seat is, from the centre of mass in its own axes. The driver has the first.
    pub fn seats(&self) -> &[Vec3] {
        &self.chassis.fittings.seats
    }

    /// How far open its ramp is, from 0 to 1, if it has one.
    pub fn ramp_open(&self, state: &State) -> Option<f32> {
        self.chassis.fittings.ramp_open(state)
    }

    /// The middle of its ramp from the centre of mass, and the ramp's rotation, both in its own axes.
    pub fn ramp_pose(&self, state: &State) -> Option<(Vec3, Quat)> {
        let pose = self.chassis.fittings.ramp.as_ref()?.pose(self.ramp_open(state)?);
        Some((pose.translation, pose.rotation))
    }

    /// The input that brings it to a stop, and keeps it there.
    pub fn safe_input(&self) -> Input {
        self.safe_input_at(0)
    }

    /// What a seat asks for while nobody is in it.
    pub fn safe_input_at(&self, seat: u8) -> Input {
        self.schema
            .stations()
            .position(|other| other == seat)
            .map_or(Input::default(), |at| self.safe_inputs[at])
    }

    pub(crate) fn release_controls(&self, state: &mut State) {
        self.schema.stations().for_each(|seat| self.schema.set_input(state, seat, self.safe_input_at(seat)));
    }

    /// The state of a new entity of this kind: undamaged, and holding the safe input.
    pub fn state_at(&self, body: Body) -> Result<State, WorldError> {
        world::check(&body)?;
        let mut state = self.schema.initial().clone();
        state.set_body(&body);
        self.release_controls(&mut state);
        Ok(state)
    }

    /// Kilograms.
    pub fn mass(&self) -> f32 {
        self.chassis.mass
    }

    /// Its moments of inertia about its own X, Y and Z, in kg m².
    pub fn inertia(&self) -> Vec3 {
        self.chassis.inertia()
    }

    /// The farthest that any part of it reaches from its centre of mass, in metres.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The lowest and the highest corner of a box around its colliders, in its own axes.
    pub fn corners(&self) -> [Vec3; 2] {
        [self.extent.mins, self.extent.maxs]
    }

    /// How high its centre of mass is when it stands on flat ground, in metres.
    pub fn standing_height(&self) -> f32 {
        match self.definition.model.body() {
            Some(body) if !self.chassis.probes.is_empty() => body.centre_of_mass_height_m,
            _ if self.is_character() => 0.0,
            _ => -self.extent.mins.y,
        }
    }

    /// How far above still water its centre of mass is when it floats upright, or `None` if it sinks.
    pub fn floating_height(&self) -> Option<f32> {
        let floats = |surface: f32| {
            self.buoyancy_mesh().volume_below(surface) * self.chassis.watertight * WATER_DENSITY
                >= self.mass()
        };
        let (mut low, mut high) = (self.extent.mins.y, self.extent.maxs.y);
        floats(high).then(|| {
            for _ in 0..20 {
                let middle = (low + high) / 2.0;
                *if floats(middle) { &mut high } else { &mut low } = middle;
            }
            -high
        })
    }

    pub(crate) fn buoyancy_mesh(&self) -> &BuoyancyMesh {
        self.buoyancy_mesh.get_or_init(|| BuoyancyMesh::new(&self.chassis.colliders))
    }
}

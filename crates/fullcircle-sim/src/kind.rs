//! The kinds of entity that are built from definitions.

use std::sync::OnceLock;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Mat3;

use crate::boat::Boat;
use crate::car::{Car, Layout, MAX_AXLES, TrackedDef};
use crate::check::{self, Checked, require};
use crate::contact::{Mover, probe_hits};
use crate::float::Limit;
use crate::helicopter::Helicopter;
use crate::hull::Hull;
use crate::level::{Level, Nearby, WATER_DENSITY};
use crate::model::{Chassis, MakeRunner, Model, runners_of};
use crate::plane::Plane;
use crate::prop::Prop;
use crate::shape::Collider;
use crate::{Body, Definition, Input, ModelDef, Quat, Schema, State, Vec3, WorldError, world};

/// A kind's place among a setting's definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindId(pub u16);

/// A checked definition, ready to step.
pub struct Kind {
    definition: Definition,
    schema: Schema,
    safe_input: Input,
    pub(crate) chassis: Chassis,
    pub(crate) inverse_inertia: Mat3,
    /// Around the colliders, in the body's axes.
    pub(crate) extent: Aabb,
    /// Around the colliders, the probes and wherever the ramp can be.
    pub(crate) reach: Aabb,
    radius: f32,
    /// Built when it first meets water.
    hull: OnceLock<Hull>,
    pub(crate) braking: fn(Input) -> f32,
    pub(crate) make_runner: MakeRunner,
}

impl Kind {
    pub(crate) fn new(definition: Definition) -> Checked<Self> {
        check::name("name", &definition.name)?;
        match &definition.model {
            ModelDef::Car(def) => Self::on_wheels(def.layout(), definition),
            ModelDef::Trailer(def) => {
                require(
                    def.body.drawbar_m.is_some(),
                    "body.drawbar_m",
                    "a trailer needs one to be towed by",
                )?;
                Self::on_wheels(def.layout(), definition)
            }
            ModelDef::Tracked(def) => Self::on_wheels(def.layout()?, definition).map_err(TrackedDef::reword),
            ModelDef::Helicopter(def) => Ok(Self::of_model(Helicopter::new(def)?, definition)),
            ModelDef::Plane(def) => Ok(Self::of_model(Plane::new(def)?, definition)),
            ModelDef::Boat(def) => {
                let kind = Self::of_model(Boat::new(def)?, definition);
                let most =
                    kind.hull().volume_below(kind.extent.maxs.y) * kind.chassis.watertight * WATER_DENSITY;
                let sinks = format_args!(
                    "it would sink; use under {most:.0}, or larger shapes, or raise body.watertight towards 1"
                );
                require(kind.mass() < most, "body.mass_kg", sinks).map(|()| kind)
            }
            ModelDef::Prop(def) => Ok(Self::of_model((Prop, def.chassis()?), definition)),
        }
    }

    fn on_wheels(layout: Layout, definition: Definition) -> Checked<Self> {
        Ok(match layout.axles.len() {
            1..=2 => Self::of_model(Car::<1>::new(layout)?, definition),
            3..=4 => Self::of_model(Car::<2>::new(layout)?, definition),
            _ => Self::of_model(Car::<{ MAX_AXLES / 2 }>::new(layout)?, definition),
        })
    }

    fn of_model<M: Model>((model, mut chassis): (M, Chassis), definition: Definition) -> Self {
        let mut fields = Vec::new();
        model.fields(&mut model.initial(), &mut fields);
        fields.extend(chassis.fittings.declare().into_iter().map(|field| (field, 0)));
        let extent = Collider::extent(&chassis.colliders);
        let mut reach = chassis.fittings.ramp.as_ref().map_or(extent, |ramp| extent.merged(&ramp.sweep()));
        for probe in &chassis.probes {
            reach.take_point(probe.origin);
            reach.take_point(probe.origin - Vec3::Y * probe.length);
        }
        Self {
            definition,
            schema: Schema::new(M::CONTROLS, fields),
            safe_input: model.safe_input(),
            inverse_inertia: chassis.inverse_inertia(),
            chassis,
            extent,
            reach,
            radius: (reach.center().abs() + reach.half_extents()).length(),
            hull: OnceLock::new(),
            braking: M::braking,
            make_runner: runners_of(model),
        }
    }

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

    /// Whether it is a vehicle of any sort, and so takes input.
    pub fn is_vehicle(&self) -> bool {
        self.schema.is_driven()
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
        self.safe_input
    }

    /// The state of a new entity of this kind: undamaged, and holding the safe input.
    pub fn state_at(&self, body: Body) -> Result<State, WorldError> {
        world::check(&body)?;
        let mut state = self.schema.initial().clone();
        state.set_body(&body);
        self.schema.set_input(&mut state, self.safe_input);
        Ok(state)
    }

    /// Kilograms.
    pub fn mass(&self) -> f32 {
        self.chassis.mass
    }

    /// The farthest that any part of it reaches from its centre of mass, in metres.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The lowest and the highest corner of a box around its colliders, in its own axes.
    pub fn corners(&self) -> [Vec3; 2] {
        [self.extent.mins, self.extent.maxs]
    }

    /// For each of its probes, such as a wheel's ray, the distance to the level or to one of `others`.
    pub fn probe<'a>(
        &self,
        body: &Body,
        level: &Level,
        others: impl Iterator<Item = (&'a Self, Body, &'a State)>,
    ) -> Vec<Option<f32>> {
        let (mover, mut nearby) = (Mover::still(self, body.rotation), Nearby::default());
        nearby.gather(level, body.position - level.origin(), &mover.swept(&self.reach));
        let mut found: Vec<_> = mover.probe_level(level, &nearby).map(|hit| Some(hit?.distance)).collect();
        for (kind, other, state) in others {
            let below = Mover { ramp: kind.ramp_open(state), ..Mover::still(kind, other.rotation) };
            let offset = (other.position - body.position).as_vec3();
            for hit in probe_hits(&mover, &below, offset) {
                found[hit.probe] =
                    Some(found[hit.probe].map_or(hit.distance, |known| known.at_most(hit.distance)));
            }
        }
        found
    }

    /// How high its centre of mass is when it stands on flat ground, in metres.
    pub fn standing_height(&self) -> f32 {
        match self.definition.model.body() {
            Some(body) if !self.chassis.probes.is_empty() => body.centre_of_mass_height_m,
            _ => -self.extent.mins.y,
        }
    }

    /// How far above still water its centre of mass is when it floats upright, or `None` if it sinks.
    pub fn floating_height(&self) -> Option<f32> {
        let floats = |surface: f32| {
            self.hull().volume_below(surface) * self.chassis.watertight * WATER_DENSITY >= self.mass()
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

    pub(crate) fn hull(&self) -> &Hull {
        self.hull.get_or_init(|| Hull::new(&self.chassis.colliders))
    }
}

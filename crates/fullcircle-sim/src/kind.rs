//! Definitions, and the kinds of entity that are built from them.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Mat3;
use serde::{Deserialize, Serialize};

use crate::car::{Car, CarDef};
use crate::check::{self, Checked};
use crate::contact::{Mover, probe_hits};
use crate::float::Limit;
use crate::level::{Level, Nearby};
use crate::model::{Chassis, MakeRunner, Model, runners_of};
use crate::prop::Prop;
use crate::shape::Collider;
use crate::{Body, DefError, Input, PropDef, Schema, State, Vec3, WorldError, world};

/// A named kind of entity, as data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// What players and the game call it.
    pub name: String,
    /// How it is built.
    pub model: ModelDef,
}

/// The settings of one of the models.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ModelDef {
    /// A wheeled vehicle.
    Car(Box<CarDef>),
    /// A loose object.
    Prop(PropDef),
}

impl Definition {
    /// A loose object.
    pub fn prop(name: &str, def: PropDef) -> Self {
        Self { name: name.to_owned(), model: ModelDef::Prop(def) }
    }

    /// Finds the first field that cannot work.
    pub fn check(&self) -> Result<(), DefError> {
        Kind::new(self.clone()).map(drop)
    }
}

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
    /// Around the colliders and the probes.
    pub(crate) reach: Aabb,
    radius: f32,
    pub(crate) make_runner: MakeRunner,
}

impl Kind {
    pub(crate) fn new(definition: Definition) -> Checked<Self> {
        check::name("name", &definition.name)?;
        match &definition.model {
            ModelDef::Car(def) => {
                let (car, chassis) = Car::new(def)?;
                Ok(Self::of_model(definition, car, chassis))
            }
            ModelDef::Prop(def) => def.chassis().map(|chassis| Self::of_model(definition, Prop, chassis)),
        }
    }

    fn of_model<M: Model>(definition: Definition, model: M, chassis: Chassis) -> Self {
        let mut fields = Vec::new();
        model.fields(&mut model.initial(), &mut fields);
        let extent = Collider::extent(&chassis.colliders);
        let mut reach = extent;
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
        others: impl Iterator<Item = (&'a Self, Body)>,
    ) -> Vec<Option<f32>> {
        let (mover, mut nearby) = (Mover::still(self, body.rotation), Nearby::default());
        nearby.gather(level, body.position - level.origin(), &mover.swept(&self.reach));
        let mut found: Vec<_> = mover.probe_level(level, &nearby).map(|hit| Some(hit?.distance)).collect();
        for (kind, other) in others {
            let offset = (other.position - body.position).as_vec3();
            for hit in probe_hits(&mover, &Mover::still(kind, other.rotation), offset) {
                found[hit.probe] =
                    Some(found[hit.probe].map_or(hit.distance, |known| known.at_most(hit.distance)));
            }
        }
        found
    }

    /// How high its centre of mass is when it stands on flat ground, in metres.
    pub fn standing_height(&self) -> f32 {
        match &self.definition.model {
            ModelDef::Car(car) => car.body.centre_of_mass_height_m,
            ModelDef::Prop(_) => -self.extent.mins.y,
        }
    }
}

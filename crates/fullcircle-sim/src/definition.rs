//! Kinds of entity as data.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::boat::BoatDef;
use crate::car::{AxleDef, CarDef, TrackedDef, TrailerDef};
use crate::helicopter::HelicopterDef;
use crate::plane::PlaneDef;
use crate::vehicle::BodyDef;
use crate::{DefError, Kind, PropDef};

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
    /// A wheeled vehicle with no engine.
    Trailer(Box<TrailerDef>),
    /// A tracked vehicle.
    Tracked(Box<TrackedDef>),
    /// A helicopter.
    Helicopter(Box<HelicopterDef>),
    /// A fixed-wing aircraft.
    Plane(Box<PlaneDef>),
    /// A boat.
    Boat(Box<BoatDef>),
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

impl ModelDef {
    /// What the model is called in files.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Car(_) => "car",
            Self::Prop(_) => "prop",
            Self::Trailer(_) => "trailer",
            Self::Tracked(_) => "tracked",
            Self::Helicopter(_) => "helicopter",
            Self::Plane(_) => "plane",
            Self::Boat(_) => "boat",
        }
    }

    /// The body of a vehicle.
    pub fn body(&self) -> Option<&BodyDef> {
        match self {
            Self::Car(def) => Some(&def.body),
            Self::Prop(_) => None,
            Self::Trailer(def) => Some(&def.body),
            Self::Tracked(def) => Some(&def.body),
            Self::Helicopter(def) => Some(&def.body),
            Self::Plane(def) => Some(&def.body),
            Self::Boat(def) => Some(&def.body),
        }
    }

    /// The body of a vehicle, to change.
    pub fn body_mut(&mut self) -> Option<&mut BodyDef> {
        match self {
            Self::Car(def) => Some(&mut def.body),
            Self::Prop(_) => None,
            Self::Trailer(def) => Some(&mut def.body),
            Self::Tracked(def) => Some(&mut def.body),
            Self::Helicopter(def) => Some(&mut def.body),
            Self::Plane(def) => Some(&mut def.body),
            Self::Boat(def) => Some(&mut def.body),
        }
    }

    pub(crate) fn axles(&self) -> Cow<'_, [AxleDef]> {
        match self {
            Self::Car(def) => def.axles.as_slice().into(),
            Self::Trailer(def) => def.axles.as_slice().into(),
            Self::Tracked(def) => def.axles().into(),
            Self::Plane(def) => def.axles.as_slice().into(),
            Self::Prop(_) | Self::Helicopter(_) | Self::Boat(_) => Cow::Borrowed(&[]),
        }
    }
}

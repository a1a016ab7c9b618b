//! Kinds of entity as data.

mod built_in;
mod def_macro;
mod error;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use error::DefError;

use crate::boat::BoatDef;
use crate::car::{AxleDef, CarDef, TrackedDef, TrailerDef, WheelPlace};
use crate::character::CharacterDef;
use crate::helicopter::HelicopterDef;
use crate::joint::CouplingDef;
use crate::model::{CustomDef, Models, PartDef};
use crate::mover::MoverDef;
use crate::pickup::PickupDef;
use crate::plane::PlaneDef;
use crate::projectile::ProjectileDef;
use crate::vehicle::{BodyDef, DamageDef};
use crate::{Kind, PropDef};

/// A named kind of entity, as data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// A vehicle with a model of the game's own.
    Custom(Box<CustomDef>),
    /// Someone on foot.
    Character(Box<CharacterDef>),
    /// A shell, an arrow or a bullet.
    Projectile(ProjectileDef),
    /// A lift, a turntable or a door, which keeps to its course whatever is in the way.
    Mover(Box<MoverDef>),
    /// A body that another physics engine moves. It has mass, but no weight, and it meets neither the level
    /// nor other proxies. It has one seat, for a player whose character it stands for.
    Proxy(PropDef),
    /// Something that the first to reach it takes.
    Pickup(Box<PickupDef>),
}

impl Definition {
    /// A kind with this name.
    pub fn new(name: &str, model: ModelDef) -> Self {
        Self { name: name.to_owned(), model }
    }

    /// A loose object.
    pub fn prop(name: &str, def: PropDef) -> Self {
        Self::new(name, ModelDef::Prop(def))
    }

    /// Finds the first field that cannot work.
    pub fn check(&self) -> Result<(), DefError> {
        self.check_with(&Models::default())
    }

    /// As [`check`](Self::check), for a definition that names custom models.
    pub fn check_with(&self, models: &Models) -> Result<(), DefError> {
        Kind::new(self, models, false).map(drop)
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
            Self::Custom(_) => "custom",
            Self::Character(_) => "character",
            Self::Projectile(_) => "projectile",
            Self::Mover(_) => "mover",
            Self::Proxy(_) => "proxy",
            Self::Pickup(_) => "pickup",
        }
    }

    /// The body of a vehicle.
    pub fn body(&self) -> Option<&BodyDef> {
        match self {
            Self::Car(def) => Some(&def.body),
            Self::Prop(_)
            | Self::Character(_)
            | Self::Projectile(_)
            | Self::Mover(_)
            | Self::Proxy(_)
            | Self::Pickup(_) => None,
            Self::Trailer(def) => Some(&def.body),
            Self::Tracked(def) => Some(&def.body),
            Self::Helicopter(def) => Some(&def.body),
            Self::Plane(def) => Some(&def.body),
            Self::Boat(def) => Some(&def.body),
            Self::Custom(def) => Some(&def.body),
        }
    }

    /// The body of a vehicle, to change.
    pub fn body_mut(&mut self) -> Option<&mut BodyDef> {
        match self {
            Self::Car(def) => Some(&mut def.body),
            Self::Prop(_)
            | Self::Character(_)
            | Self::Projectile(_)
            | Self::Mover(_)
            | Self::Proxy(_)
            | Self::Pickup(_) => None,
            Self::Trailer(def) => Some(&mut def.body),
            Self::Tracked(def) => Some(&mut def.body),
            Self::Helicopter(def) => Some(&mut def.body),
            Self::Plane(def) => Some(&mut def.body),
            Self::Boat(def) => Some(&mut def.body),
            Self::Custom(def) => Some(&mut def.body),
        }
    }

    /// Its turrets, guns and other parts.
    pub fn parts(&self) -> &[PartDef] {
        match self {
            Self::Character(def) => &def.parts,
            Self::Prop(def) => &def.parts,
            _ => self.body().map_or(&[], |body| &body.parts),
        }
    }

    /// Its hitches, winches and whatever else can hold something.
    pub fn couplings(&self) -> &[CouplingDef] {
        match self {
            Self::Prop(def) | Self::Proxy(def) => &def.couplings,
            _ => self.body().map_or(&[], |body| &body.couplings),
        }
    }

    /// The settings of a vehicle whose model is the game's own.
    pub(crate) fn custom(&self) -> Option<&CustomDef> {
        if let Self::Custom(def) = self { Some(def) } else { None }
    }

    pub(crate) fn is_prop(&self) -> bool {
        matches!(self, Self::Prop(_))
    }

    pub(crate) fn is_always_predicted(&self) -> bool {
        match self {
            Self::Prop(def) | Self::Proxy(def) => def.always_predicted,
            _ => self.body().is_some_and(|body| body.always_predicted),
        }
    }

    pub(crate) fn damage(&self) -> Option<DamageDef> {
        match self {
            Self::Car(def) => def.damage,
            Self::Trailer(def) => def.damage,
            Self::Tracked(def) => def.damage,
            Self::Helicopter(def) => def.damage,
            Self::Plane(def) => def.damage,
            Self::Boat(def) => def.damage,
            Self::Custom(def) => def.damage,
            Self::Character(def) => def.damage,
            Self::Prop(_) | Self::Projectile(_) | Self::Mover(_) | Self::Proxy(_) | Self::Pickup(_) => None,
        }
    }

    /// Each of its wheels, in the order of their numbers.
    pub fn wheels(&self) -> Vec<WheelPlace> {
        WheelPlace::all(&self.axles())
    }

    /// Its axles, from front to back. A tracked vehicle has an axle for each pair of road wheels.
    pub fn axles(&self) -> Cow<'_, [AxleDef]> {
        match self {
            Self::Car(def) => def.axles.as_slice().into(),
            Self::Trailer(def) => def.axles.as_slice().into(),
            Self::Tracked(def) => def.axles().into(),
            Self::Plane(def) => def.axles.as_slice().into(),
            _ => Cow::Borrowed(&[]),
        }
    }
}

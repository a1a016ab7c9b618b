//! What a custom model declares when its kind is built.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::chassis::{Chassis, Probe};
use crate::check::{self, Under, count_in_range, in_range};
use crate::float::Limit;
use crate::projectile::ProjectileDef;
use crate::{DefError, Definition, ModelDef, Vec3};

/// Names one of a model's probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeId(pub(crate) usize);

/// A kind of entity that a model can [`make`](super::Effects::make).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Product(pub(crate) usize);

/// A kind that a setting must have, or be given.
pub(crate) enum Wanted {
    Named(String),
    Inline(Definition),
}

impl Wanted {
    pub fn name(&self) -> &str {
        match self {
            Self::Named(name) | Self::Inline(Definition { name, .. }) => name,
        }
    }
}

/// The body that a custom model is being fitted to.
pub struct Setup<'a> {
    pub(crate) chassis: &'a mut Chassis,
    pub(crate) products: &'a mut Vec<Wanted>,
    /// The height of the centre of mass above where places are measured from.
    pub(crate) height: f32,
    pub(crate) first_probe: usize,
    /// The kind's name, and then the part's.
    pub(crate) path: String,
}

impl Setup<'_> {
    /// Of the whole entity, in kilograms.
    pub fn mass(&self) -> f32 {
        self.chassis.mass
    }

    /// Its moments of inertia about its own X, Y and Z, in kg m².
    pub fn inertia(&self) -> Vec3 {
        self.chassis.inertia()
    }

    /// Passes a setting that is within a range, and refuses any other by name.
    pub fn within<T: PartialOrd + Display + Copy>(
        &self,
        setting: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<T, DefError> {
        in_range(setting, value, range).map(|()| value)
    }

    /// A place as files give it, from the ground below the centre of mass, as an arm from that centre.
    pub fn arm(&self, setting: &str, place: [f32; 3]) -> Result<Vec3, DefError> {
        Ok(check::place(setting, place)? - Vec3::Y * self.height)
    }

    /// Adds a ray that the step casts from an arm towards the entity's floor in every tick, as it does a
    /// wheel's. The entity rides on what it meets. A model has up to 64, of up to 100 m.
    pub fn probe(&mut self, arm: Vec3, length: f32) -> Result<ProbeId, DefError> {
        let index = self.chassis.probes.len() - self.first_probe;
        count_in_range("probes", index + 1, 0..=64)?;
        check::place("probes.arm", arm.into())?;
        in_range("probes.length", length, 0.01..=100.0)?;
        self.chassis.probes.push(Probe { origin: arm, length });
        Ok(ProbeId(index))
    }

    /// Lets the model [`cast_ray`](super::TickContext::cast_ray) within so many metres of the centre of
    /// mass, up to 50. All that comes so near is woken, stepped and predicted with it, so ask for little.
    pub fn reach(&mut self, metres: f32) -> Result<(), DefError> {
        in_range("reach", metres, 0.0..=50.0)?;
        self.chassis.sight = self.chassis.sight.at_least(metres);
        Ok(())
    }

    /// Lets the model make entities of the kind with this name, which the setting must have.
    pub fn product(&mut self, kind: &str) -> Result<Product, DefError> {
        self.want(Wanted::Named(kind.into()))
    }

    /// Lets the model fire a projectile of its own. The setting gains a kind for it, called
    /// `vehicle/part/setting`, or `vehicle/setting` if the model is not a part. That takes the place of any projectile
    /// with the same name.
    pub fn projectile(&mut self, setting: &str, def: ProjectileDef) -> Result<Product, DefError> {
        def.check().under(setting)?;
        let name = format!("{}/{setting}", self.path);
        self.want(Wanted::Inline(Definition { name, model: ModelDef::Projectile(def) }))
    }

    fn want(&mut self, kind: Wanted) -> Result<Product, DefError> {
        count_in_range("products", self.products.len() + 1, 0..=64)?;
        self.products.push(kind);
        Ok(Product(self.products.len() - 1))
    }
}

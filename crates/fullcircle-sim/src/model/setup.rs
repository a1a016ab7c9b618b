//! What a model declares when its kind is built.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{FieldId, Models, Settings, Tyre};
use crate::chassis::{BodyType, Chassis, Probe};
use crate::check::{self, all_in_range, count_in_range, in_range, require};
use crate::collision::shape::Collider;
use crate::dynamics::SolverBody;
use crate::numeric::float::Limit;
use crate::numeric::packed::Matrix;
use crate::{Body, DefError, Definition, Vec3};

/// Names one of a model's probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeId(pub(crate) usize);

/// A kind of entity that a model can [`make`](super::Effects::make).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Product(pub(crate) usize);

/// A kind that a setting must have, or be given.
pub(crate) enum ProductDef {
    Named(String),
    Inline(Definition),
}

impl ProductDef {
    pub fn name(&self) -> &str {
        match self {
            Self::Named(name) | Self::Inline(Definition { name, .. }) => name,
        }
    }
}

/// What a kind's models have asked to read of their entity.
#[derive(Default)]
pub(crate) struct Reads {
    /// The paths of fields, each with the part that asked, if a part did.
    pub fields: Vec<(String, Option<u8>)>,
    /// Whether the model that is being built takes its vehicle's controls.
    pub shares_controls: bool,
}

/// The body that a model is being fitted to. Its definition gave it mass, shapes and fittings.
pub struct Setup<'a> {
    pub(crate) chassis: &'a mut Chassis,
    pub(crate) products: &'a mut Vec<ProductDef>,
    pub(crate) models: &'a Models,
    /// The names of the custom tyres that have been asked for.
    pub(crate) tyres: &'a mut BTreeSet<&'static str>,
    /// The height of the centre of mass above where places are measured from.
    pub(crate) height: f32,
    pub(crate) first_probe: usize,
    /// The kind's name, and then the part's.
    pub(crate) path: String,
    /// Its place among the kind's parts, if it is one.
    pub(crate) part: Option<u8>,
    pub(crate) reads: &'a mut Reads,
}

impl Setup<'_> {
    pub(crate) const FARTHEST_REACH: f32 = 50.0;

    /// Of the whole entity, in kilograms.
    pub fn mass(&self) -> f32 {
        self.chassis.mass
    }

    /// Its moments of inertia about its own X, Y and Z, in kg m².
    pub fn inertia(&self) -> Vec3 {
        self.chassis.inertia()
    }

    /// The width, height and length of a box around its shapes, in metres.
    pub fn size(&self) -> Vec3 {
        Collider::extent(&self.chassis.colliders).extents()
    }

    /// The area that its shapes show from the side, in square metres, and the arm of that area's middle. Each shape
    /// counts as the box around it, and only what is `above` a height from the centre of mass counts at all.
    pub fn side_view(&self, above: f32) -> (f32, Vec3) {
        const CELLS: u16 = 32;
        let colliders = &self.chassis.colliders;
        let boxes: Vec<_> = colliders.chunks(1).map(Collider::extent).collect();
        let whole = Collider::extent(colliders);
        let cell = whole.extents().with_x(0.0) / f32::from(CELLS);
        let (mut count, mut sum) = (0.0, Vec3::ZERO);
        for index in 0..CELLS * CELLS {
            let steps = Vec3::new(0.0, (index / CELLS).into(), (index % CELLS).into()) + 0.5;
            let point = whole.mins.with_x(0.0) + cell * steps;
            if point.y > above
                && boxes.iter().any(|part| part.contains_local_point(point.with_x(part.mins.x)))
            {
                (count, sum) = (count + 1.0, sum + point);
            }
        }
        (count * cell.y * cell.z, sum / count.at_least(1.0))
    }

    /// As [`SolverBody::inverse_effective_mass`], in the entity's own axes and for a body that is free to move.
    pub fn inverse_effective_mass(&self, arm: Vec3, direction: Vec3) -> f32 {
        let (inverse_mass, inverse_inertia) =
            (Vec3::splat(1.0 / self.mass()), Matrix::of(&self.chassis.inverse_inertia()));
        SolverBody { inverse_mass, inverse_inertia, ..SolverBody::FIXED }
            .inverse_effective_mass(arm, direction)
    }

    /// Chooses how the body takes part in the step. Without this it is dynamic. A part cannot choose, and a character
    /// or a proxy needs a seat for its player.
    pub fn body_type(&mut self, body_type: BodyType) -> Result<(), DefError> {
        require(
            self.part.is_none(),
            "body_type",
            "only an entity's own model can choose it, and this is a part",
        )?;
        match body_type {
            BodyType::Character | BodyType::Proxy => {
                require(!self.chassis.fittings.seats.is_empty(), "body_type", "it needs a body with a seat")?;
            }
            BodyType::Kinematic { spin } => {
                all_in_range("body_type.spin", &spin.to_array(), -Body::MAX_SPIN..=Body::MAX_SPIN)?;
            }
            BodyType::Dynamic | BodyType::Projectile | BodyType::Sensor => {}
        }
        if body_type == BodyType::Character {
            self.chassis.locks.about = [true; 3];
        }
        self.chassis.body_type = body_type;
        Ok(())
    }

    /// Makes it a watercraft. Its definition is refused if it would sink, and those who get out may stand anywhere
    /// on it.
    pub fn must_float(&mut self) {
        self.chassis.must_float = true;
    }

    /// Has the step measure the [`altitude`](super::TickContext::altitude) in every tick, within so many metres: up to
    /// 100. It sees the level's ground and water, and no entity.
    pub fn altimeter(&mut self, range: f32) -> Result<(), DefError> {
        in_range("altimeter", range, 0.0..=100.0)?;
        self.chassis.altimeter = self.chassis.altimeter.at_least(range);
        Ok(())
    }

    /// Passes a setting that is within a range, and refuses any other by name.
    pub fn within<T: PartialOrd + Display + Copy>(
        &self,
        setting: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<T, DefError> {
        DefError::unless_within(setting, value, range)
    }

    /// A place as files give it, from the ground below the centre of mass, as an arm from that centre.
    pub fn arm(&self, setting: &str, place: [f32; 3]) -> Result<Vec3, DefError> {
        Ok(check::place(setting, place)? - Vec3::Y * self.height)
    }

    /// Adds a ray that the step casts from an arm towards the entity's floor in every tick.
    /// The entity rides on what it meets. A model has up to 64, of up to 100 m.
    pub fn probe(&mut self, arm: Vec3, length: f32) -> Result<ProbeId, DefError> {
        let index = self.chassis.probes.len() - self.first_probe;
        count_in_range("probes", index + 1, 0..=64)?;
        check::place("probes.arm", arm.into())?;
        in_range("probes.length", length, 0.01..=100.0)?;
        self.chassis.probes.push(Probe { origin: arm, length, wheel: None });
        Ok(ProbeId(index))
    }

    /// Lets the model [read](super::TickContext::field) any field of its entity by its [path](crate::Kind::path_of), such
    /// as `gear` or `tank.level`. The kind is refused if it turns out to have no such field. Its models can read 256.
    pub fn field(&mut self, path: &str) -> Result<FieldId, DefError> {
        count_in_range("fields", self.reads.fields.len() + 1, 0..=256)?;
        self.reads.fields.push((path.into(), self.part));
        Ok(FieldId(self.reads.fields.len() - 1))
    }

    /// Gives a part its vehicle's own controls, so that it takes no room in the seat's input. Its
    /// [`Controls`](super::Model::Controls) are then the vehicle's type, such as `CarControls`, and it is refused on a
    /// vehicle that has others.
    pub fn share_controls(&mut self) -> Result<(), DefError> {
        require(self.part.is_some(), "share_controls", "only a part can share its vehicle's controls")?;
        self.reads.shares_controls = true;
        Ok(())
    }

    /// Lets the model [`cast_ray`](super::TickContext::cast_ray) and see what is [`nearby`](super::TickContext::nearby)
    /// within so many metres of the centre of mass, up to 50. All that comes so near is woken, stepped and predicted with it, so ask for little.
    pub fn reach(&mut self, metres: f32) -> Result<(), DefError> {
        in_range("reach", metres, 0.0..=Self::FARTHEST_REACH)?;
        self.chassis.sensor_radius = self.chassis.sensor_radius.at_least(metres);
        Ok(())
    }

    /// Builds one of the program's [custom tyres](super::CustomTyre), which every client must then have.
    pub fn tyre(&mut self, name: &str, settings: &Settings) -> Result<Arc<dyn Tyre>, DefError> {
        self.tyres.extend(self.models.versions().map(|(known, _)| known).find(|&known| known == name));
        self.models.tyre(name, settings)
    }

    /// Lets the model make entities of the kind with this name, which the setting must have.
    pub fn product(&mut self, kind: &str) -> Result<Product, DefError> {
        self.want(ProductDef::Named(kind.into()))
    }

    pub(crate) fn want(&mut self, kind: ProductDef) -> Result<Product, DefError> {
        count_in_range("products", self.products.len() + 1, 0..=64)?;
        self.products.push(kind);
        Ok(Product(self.products.len() - 1))
    }
}

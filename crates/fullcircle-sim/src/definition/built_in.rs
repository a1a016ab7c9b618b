//! From a definition to its body and its model. Nothing else in the crate builds a model by name.

use std::sync::Arc;

use parry3d::math::Pose;

use crate::chassis::Chassis;
use crate::check::{Checked, Under, require};
use crate::collision::shape::Collider;
use crate::model::{AnyModel, BodyType, Models, Product, ProductDef, Setup};
use crate::models::boat::Boat;
use crate::models::car::{Car, Layout, MAX_AXLES, TrackedDef};
use crate::models::character::Character;
use crate::models::components::Bodywork;
use crate::models::helicopter::Helicopter;
use crate::models::mover::Mover;
use crate::models::parts::{Boost, Fuel, Turret};
use crate::models::pickup::Pickup;
use crate::models::plane::Plane;
use crate::models::projectile::{Projectile, ProjectileDef};
use crate::models::prop::{Prop, PropWithDrag};
use crate::vehicle::BodyDef;
use crate::{DefError, Definition, ModelDef};

/// So heavy that whatever stands on a mover is its cargo.
const MOVER_MASS: f32 = 1e8;

impl ModelDef {
    pub(crate) fn chassis(&self) -> Checked<Chassis> {
        let vehicle = |body: &BodyDef| body.chassis().under("body");
        match self {
            Self::Car(def) => vehicle(&def.body),
            Self::Trailer(def) => {
                let has_drawbar = def.body.drawbar_m.is_some();
                require(has_drawbar, "body.drawbar_m", "a trailer needs one to be towed by")?;
                vehicle(&def.body)
            }
            Self::Tracked(def) => vehicle(&def.body),
            Self::Helicopter(def) => vehicle(&def.body),
            Self::Plane(def) => vehicle(&def.body),
            Self::Boat(def) => vehicle(&def.body),
            Self::Custom(def) => vehicle(&def.body),
            Self::Prop(def) => def.chassis(),
            Self::Proxy(def) => def.proxy_chassis(),
            Self::Projectile(def) => Ok(Chassis { layers: def.layers, ..Chassis::point(def.mass_kg) }),
            Self::Character(def) => {
                def.check()?;
                let capsule = Chassis::capsule(def.mass_kg, def.height_m, def.radius_m, def.step_m);
                Ok(Chassis { layers: def.layers, ..capsule })
            }
            Self::Pickup(def) => {
                let shape = Collider::new(def.shape.build().under("shape")?, Pose::IDENTITY);
                Ok(Chassis { layers: def.layers, ..Chassis::plain(1.0, vec![shape]) })
            }
            Self::Mover(def) => {
                let shapes = Chassis::plain(MOVER_MASS, Collider::build_all(&def.shapes)?);
                Ok(Chassis { friction: def.friction, layers: def.layers, ..shapes })
            }
        }
    }

    /// For a custom vehicle it is the bodywork, which runs beside the game's own model.
    pub(crate) fn built_in_model(&self, setup: &mut Setup) -> Checked<Arc<dyn AnyModel>> {
        Ok(match self {
            Self::Car(def) => on_wheels(def.layout(), setup)?,
            Self::Trailer(def) => on_wheels(def.layout(), setup)?,
            Self::Tracked(def) => on_wheels(def.layout()?, setup).map_err(TrackedDef::reword)?,
            Self::Helicopter(def) => Arc::new(Helicopter::new(def, setup)?),
            Self::Plane(def) => Arc::new(Plane::new(def, setup)?),
            Self::Boat(def) => Arc::new(Boat::new(def, setup)?),
            Self::Custom(def) => Arc::new(Bodywork::new(&def.body, def.damage, setup)?),
            Self::Prop(def) if def.drag_area_m2 > 0.0 => {
                Arc::new(PropWithDrag { area: def.drag_area_m2, mass: def.mass_kg })
            }
            Self::Prop(_) => Arc::new(Prop),
            Self::Proxy(_) => setup.body_type(BodyType::Proxy).map(|()| Arc::new(Prop))?,
            Self::Projectile(def) => Arc::new(Projectile::new(def, setup)?),
            Self::Character(def) => Arc::new(Character::new(def, setup)?),
            Self::Mover(def) => Arc::new(Mover::new(def, setup)?),
            Self::Pickup(def) => Arc::new(Pickup::new(def, setup)?),
        })
    }
}

fn on_wheels(layout: Layout, setup: &mut Setup) -> Checked<Arc<dyn AnyModel>> {
    // Each size checks it too, but would give its own limit as the most that there can be.
    layout.check(MAX_AXLES)?;
    Ok(match layout.axles.len() {
        1..=2 => Arc::new(Car::<1>::new(layout, setup)?),
        3..=4 => Arc::new(Car::<2>::new(layout, setup)?),
        _ => Arc::new(Car::<{ MAX_AXLES / 2 }>::new(layout, setup)?),
    })
}

impl Default for Models {
    fn default() -> Self {
        Self::NONE.with::<Boost>().with::<Fuel>().with::<Turret>()
    }
}

impl Setup<'_> {
    /// Lets the model fire a projectile of its own. The setting gains a kind for it, called
    /// `vehicle/part/setting`, or `vehicle/setting` if the model is not a part. That takes the place of any projectile
    /// with the same name.
    pub fn projectile(&mut self, setting: &str, def: ProjectileDef) -> Result<Product, DefError> {
        def.check().under(setting)?;
        let name = format!("{}/{setting}", self.path);
        self.want(ProductDef::Inline(Definition { name, model: ModelDef::Projectile(def) }))
    }
}

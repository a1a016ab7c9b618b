//! A body with no wheels: its drag, and the damage that it takes.

use super::{AIR_DENSITY, Damage, DamageModel};
use crate::Vec3;
use crate::check::Checked;
use crate::model::{Fields, Forces, Model, Setup, Strike, TickContext};
use crate::vehicle::{BodyDef, DamageDef};

/// Boats and helicopters hold one. A custom vehicle has one as a model beside its own.
pub(crate) struct Bodywork {
    drag_area: f32,
    pub damage_model: DamageModel,
}

impl Bodywork {
    pub fn new(body: &BodyDef, damage: Option<DamageDef>, setup: &Setup) -> Checked<Self> {
        let damage_model = DamageModel::new(damage, setup.mass(), setup.size().x)?;
        Ok(Self { drag_area: body.drag_area_m2, damage_model })
    }

    #[inline]
    pub fn drag(&self, velocity: Vec3, damage: &Damage) -> Vec3 {
        air_drag(self.drag_area, velocity) * damage.drag()
    }
}

/// The force on a body that moves through the air. `area` is its frontal area times its drag coefficient.
#[inline]
pub(crate) fn air_drag(area: f32, velocity: Vec3) -> Vec3 {
    velocity * (-0.5 * AIR_DENSITY * area * velocity.length())
}

impl Model for Bodywork {
    type State = Damage;
    type Tick = ();
    type Controls = ();

    fn initial(&self) -> Damage {
        Damage::default()
    }

    fn fields(&self, damage: &mut Damage, fields: &mut impl Fields) {
        damage.fields(fields);
    }

    fn begin(&self, damage: &mut Damage, (): (), context: &TickContext) {
        damage.engine_power(&self.damage_model, context.effort() > 0.0, context);
    }

    fn substep(&self, damage: &mut Damage, (): &mut (), forces: &mut Forces) {
        forces.push(self.drag(forces.velocity(), damage));
    }

    fn strike(&self, damage: &mut Damage, strike: Strike) {
        damage.take(&self.damage_model, strike);
    }

    fn is_settled(&self, _: &Damage, (): &()) -> bool {
        true
    }

    fn engine_share(&self, damage: &Damage) -> f32 {
        damage.engine_health()
    }
}

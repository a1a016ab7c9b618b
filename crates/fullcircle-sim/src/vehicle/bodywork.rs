//! A body with no wheels: its drag, and the damage that it takes.

use super::{BodyDef, Damage, DamageDef, Frailty};
use crate::Vec3;
use crate::chassis::Chassis;
use crate::check::{Checked, Under};
use crate::model::{Forces, Model, Strike, TickContext};
use crate::state::Fields;

/// Boats and helicopters hold one. A custom vehicle has one as a model beside its own.
pub(crate) struct Bodywork {
    pub def: BodyDef,
    pub frailty: Frailty,
}

impl Bodywork {
    pub fn new(def: &BodyDef, damage: Option<DamageDef>) -> Checked<(Self, Chassis)> {
        let chassis = def.check().and_then(|()| def.chassis(Vec::new())).under("body")?;
        let frailty = Frailty::new(damage, def.mass_kg, chassis.width())?;
        Ok((Self { def: def.clone(), frailty }, chassis))
    }

    #[inline]
    pub fn drag(&self, velocity: Vec3, damage: &Damage) -> Vec3 {
        self.def.drag(velocity) * damage.drag()
    }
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
        damage.engine_power(&self.frailty, context.effort > 0.0, context);
    }

    fn substep(&self, damage: &mut Damage, (): &mut (), forces: &mut Forces) {
        forces.push(self.drag(forces.velocity(), damage));
    }

    fn strike(&self, damage: &mut Damage, strike: Strike) {
        damage.take(&self.frailty, strike);
    }

    fn is_settled(&self, _: &Damage, (): &()) -> bool {
        true
    }

    fn engine_share(&self, damage: &Damage) -> f32 {
        damage.engine_health()
    }
}

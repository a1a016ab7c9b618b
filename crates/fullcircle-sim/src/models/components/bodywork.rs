//! A body with no wheels: its drag, and the damage that it takes.

use super::{Damage, DamageModel, Drag};
use crate::Vec3;
use crate::check::Checked;
use crate::level::Air;
use crate::model::{Fields, Forces, Frame, Model, Setup, Strike, TickContext};
use crate::vehicle::{BodyDef, DamageDef};

/// Boats and helicopters hold one. A custom vehicle has one as a model beside its own.
pub(crate) struct Bodywork {
    drag: Drag,
    pub damage_model: DamageModel,
}

impl Bodywork {
    pub fn new(body: &BodyDef, damage: Option<DamageDef>, setup: &Setup) -> Checked<Self> {
        let damage_model = DamageModel::new(damage, setup.mass(), setup.size().x)?;
        Ok(Self { drag: Drag::as_given(body, setup), damage_model })
    }

    /// With the side that a boat shows to the wind.
    pub fn afloat(self, body: &BodyDef, setup: &Setup) -> Self {
        Self { drag: Drag::afloat(body, setup), ..self }
    }

    /// Force and torque in the body's axes, at sea level. `flow` has its velocity through the air.
    #[inline]
    pub fn drag(&self, flow: &Frame, damage: &Damage) -> [Vec3; 2] {
        self.drag.load(flow, 0.0, damage.drag())
    }

    /// The air as its drag feels it, with the entity's scales.
    pub fn air(mut air: Air, context: &TickContext) -> Air {
        air.density *= context.scales().drag;
        air
    }

    #[inline]
    pub fn drag_in(&self, air: &Air, frame: &Frame, damage: &Damage) -> [Vec3; 2] {
        self.drag(&frame.through(air.wind), damage).map(|part| part * air.density_ratio())
    }
}

impl Model for Bodywork {
    type State = Damage;
    type Tick = Air;
    type Controls = ();

    fn initial(&self) -> Damage {
        Damage::default()
    }

    fn fields(&self, damage: &mut Damage, fields: &mut impl Fields) {
        damage.fields(fields);
    }

    fn begin(&self, damage: &mut Damage, (): (), context: &TickContext) -> Air {
        damage.engine_power(&self.damage_model, context.effort() > 0.0, context);
        Self::air(context.air(), context)
    }

    fn substep(&self, damage: &mut Damage, air: &mut Air, forces: &mut Forces) {
        let frame = forces.frame();
        let [force, torque] = self.drag_in(air, &frame, damage);
        forces.push_in(&frame, force, torque);
    }

    fn strike(&self, damage: &mut Damage, strike: Strike) {
        damage.take(&self.damage_model, strike);
    }

    fn is_settled(&self, _: &Damage, _: &Air) -> bool {
        true
    }

    fn engine_share(&self, damage: &Damage) -> f32 {
        damage.engine_health()
    }
}

//! Models with their types hidden, so that the step can hold any.

use std::any::Any;
use std::sync::Arc;

use super::{AxisDef, Effects, Forces, Model, Strike, Telemetry, TickContext};
use crate::state::{Declare, Field, GuardedStore, Load, Store};
use crate::{Input, Scales, Vec3};

pub(crate) trait AnyModel: Any + Send + Sync {
    /// Its fields, each with its first value.
    fn declare(&self) -> Vec<(Field, i64)>;

    fn controls(&self) -> (&[AxisDef], &[&'static str]);

    fn safe_input(&self) -> Input;

    fn braking(&self, input: Input) -> f32;

    /// These two take the model's own values out of a state.
    fn travel(&self, values: &[i64], velocity: Vec3, seconds: f32) -> Option<Vec3>;
    fn blast_radius(&self, values: &[i64]) -> f32;
    fn runner(self: Arc<Self>) -> Box<dyn Runner>;
}

impl<M: Model> AnyModel for M {
    fn declare(&self) -> Vec<(Field, i64)> {
        let mut fields = Declare(Vec::new());
        self.fields(&mut self.initial(), &mut fields);
        fields.0
    }

    fn controls(&self) -> (&[AxisDef], &[&'static str]) {
        Model::controls(self)
    }

    fn safe_input(&self) -> Input {
        self.safe_controls().into()
    }

    fn braking(&self, input: Input) -> f32 {
        Model::braking(self, input.into())
    }

    fn travel(&self, values: &[i64], velocity: Vec3, seconds: f32) -> Option<Vec3> {
        let mut state = self.initial();
        load(self, &mut state, values);
        Model::travel(self, &state, velocity, seconds)
    }

    fn blast_radius(&self, values: &[i64]) -> f32 {
        let mut state = self.initial();
        load(self, &mut state, values);
        Model::blast_radius(self, &state)
    }

    fn runner(self: Arc<Self>) -> Box<dyn Runner> {
        Box::new(ModelRunner { state: self.initial(), model: self, tick: None })
    }
}

/// Never inlined, so that a model's long walk of its fields is compiled once for all that load it.
#[inline(never)]
fn load<M: Model>(model: &M, state: &mut M::State, values: &[i64]) {
    model.fields(state, &mut Load(values.iter()));
}

/// Room to step one entity. The step reuses these, and calls their functions in this order.
pub(crate) trait Runner: Send {
    fn load(&mut self, values: &[i64]);

    fn engine_share(&self) -> f32;

    /// Only a part has any.
    fn scales(&self, _input: Input, _is_held: bool) -> Scales {
        Scales::ONE
    }

    /// Returns the engine's effort.
    fn begin(&mut self, context: &TickContext) -> f32;

    fn substep(&mut self, forces: &mut Forces);

    fn strike(&mut self, strike: Strike);

    fn end(&mut self, effects: &mut Effects);

    fn telemetry(&self, telemetry: &mut Telemetry);

    /// Rounds the model's fields into `values`, and says whether it is settled. With `declared`, the model
    /// is not trusted to keep to its declaration.
    fn finish(&mut self, values: &mut [i64], declared: Option<&[Field]>) -> bool;
}

struct ModelRunner<M: Model> {
    model: Arc<M>,
    state: M::State,
    tick: Option<M::Tick>,
}

impl<M: Model> ModelRunner<M> {
    #[inline]
    fn controls(&self, input: Input, is_held: bool) -> M::Controls {
        if is_held { self.model.held_controls(input.into()) } else { input.into() }
    }
}

impl<M: Model> Runner for ModelRunner<M> {
    fn load(&mut self, values: &[i64]) {
        self.state = self.model.initial();
        load(&*self.model, &mut self.state, values);
    }

    fn engine_share(&self) -> f32 {
        self.model.engine_share(&self.state)
    }

    fn scales(&self, input: Input, is_held: bool) -> Scales {
        self.model.scales(&self.state, self.controls(input, is_held))
    }

    fn begin(&mut self, context: &TickContext) -> f32 {
        let controls = self.controls(context.input, context.is_held);
        self.tick = Some(self.model.begin(&mut self.state, controls, context));
        self.model.effort(&self.state, controls)
    }

    fn substep(&mut self, forces: &mut Forces) {
        if let Some(tick) = &mut self.tick {
            self.model.substep(&mut self.state, tick, forces);
        }
    }

    fn strike(&mut self, strike: Strike) {
        self.model.strike(&mut self.state, strike);
    }

    fn end(&mut self, effects: &mut Effects) {
        if let Some(tick) = &mut self.tick {
            self.model.end(&mut self.state, tick, effects);
        }
    }

    fn telemetry(&self, telemetry: &mut Telemetry) {
        if let Some(tick) = &self.tick {
            self.model.telemetry(&self.state, tick, telemetry);
        }
    }

    fn finish(&mut self, values: &mut [i64], declared: Option<&[Field]>) -> bool {
        match declared {
            Some(fields) => self.model.fields(&mut self.state, &mut GuardedStore(fields.iter().zip(values))),
            None => self.model.fields(&mut self.state, &mut Store(values.iter_mut())),
        }
        self.tick.as_ref().is_none_or(|tick| self.model.is_settled(&self.state, tick))
    }
}

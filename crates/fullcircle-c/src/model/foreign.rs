//! A model in C, as the step sees any model.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use fullcircle::sim::model::{
    AxisDef, BodyId, Effects, Event, FieldId, Fields, Forces, Hit, Model, ProbeId, Product, Settings, Setup,
    Strike, TickContext,
};
use fullcircle::sim::{DefError, EntityId, Input, Scales};

use super::declaration::{
    Callback, Declaration, DeclaredField, FC_FIELD_EVENT, FC_FIELD_FLAG, FC_FIELD_WHOLE, FC_MAX_CONTROLS,
    FC_MAX_FIELDS,
};
use super::setup::SetupCallback;
use super::stage::{FcStep, Stage};
use crate::conditions::FcScales;
use crate::maths::{FcBody, FcVec3};
use crate::memory::FcFlag;

/// The room that a model has for its constants, and again for its scratch.
pub const FC_MODEL_BYTES: usize = 1024;

#[repr(align(16))]
#[derive(Clone)]
pub struct AlignedBytes(pub [u8; FC_MODEL_BYTES]);

/// What a kind's `setup` left for its ticks.
pub struct SetupOutput {
    pub constants: AlignedBytes,
    pub probes: Vec<ProbeId>,
    pub products: Vec<Product>,
    pub fields: Vec<FieldId>,
}

/// What `begin` has found, for the rest of its tick to name.
#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    pub neighbours: Vec<(EntityId, BodyId)>,
}

/// All that a model is told in a tick. An arm is right, up and back from the centre of mass, in the entity's axes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcModelCall {
    pub size: u32,
    /// The length of the substep in `substep`, and otherwise of the tick.
    pub seconds: f32,
    /// For the `fc_step` functions.
    pub step: FcStep,
    pub user_data: *mut c_void,
    /// What `setup` wrote.
    pub constants: *const c_void,
    /// `FC_MODEL_BYTES` that are zero as each tick begins, and last to its end.
    pub scratch: *mut c_void,
    /// One for each field. Change them freely.
    pub state: *mut f64,
    /// One for each control.
    pub controls: *const f32,
    /// Those of the tick before, to tell a press from a button that is held.
    pub last_controls: *const f32,
    /// As the tick began. `substep` has the rotation and the velocities as it begins, and `end` the last rotation.
    pub body: FcBody,
    /// The share of its power that the engine has after damage, water and parts.
    pub engine_share: f32,
    /// How hard the engine works, from 0 to 1. A whole vehicle sets it in `begin`, and its parts read it.
    pub effort: f32,
    /// In `strike`, the arm of the impact.
    pub strike_arm: FcVec3,
    /// In `strike`, its share of what the impact took, in joules.
    pub strike_energy: f32,
    pub strike_impulse: f32,
    /// Its shapes rest on the level or on another body.
    pub is_touching: bool,
    pub is_wreck: bool,
    /// False as each tick begins. Set it if nothing is going on that should keep the body awake.
    pub is_settled: FcFlag,
    /// It waits for a start signal.
    pub is_held: bool,
    /// The tick's number.
    pub tick: u64,
    /// The product of its tuning, its parts' scales and its zones'. The power is already in `engine_share`, and the drag
    /// has the slipstream in it.
    pub scales: FcScales,
    /// From 0 to 1: the share of its drag and downforce that it is spared.
    pub slipstream: f32,
}

/// All that a part's `scale` is told. It can call no `fc_step` function.
#[repr(C)]
pub struct FcScalesCall {
    pub size: u32,
    /// Each is 1 until you change it.
    pub scales: FcScales,
    pub user_data: *mut c_void,
    /// What `setup` wrote.
    pub constants: *const c_void,
    /// One for each field, as the tick begins.
    pub state: *const f64,
    /// One for each control.
    pub controls: *const f32,
}

/// All that a model's `hold` is told. It can call no `fc_step` function.
#[repr(C)]
pub struct FcHoldCall {
    pub size: u32,
    pub user_data: *mut c_void,
    /// What `setup` wrote.
    pub constants: *const c_void,
    /// One for each control: what the player asks for.
    pub asked: *const f32,
    /// The safe ones, until you change them. They must keep it where it is.
    pub controls: *mut f32,
}

/// The step makes this anew for each tick, and loads only the fields into it.
pub struct TickState {
    values: [f64; FC_MAX_FIELDS],
    events: [Event; FC_MAX_FIELDS],
    controls: [[f32; FC_MAX_CONTROLS]; 2],
    scratch: AlignedBytes,
    found: Found,
    arguments: Arguments,
}

/// A call with no pointers in it.
#[derive(Clone, Copy, Default)]
struct Arguments(FcModelCall);

// SAFETY: its pointers are always null.
unsafe impl Send for Arguments {}

pub struct Foreign {
    declared: Arc<Declaration>,
    setup_output: SetupOutput,
}

impl Foreign {
    pub fn new(declared: Arc<Declaration>, settings: &Settings, setup: &mut Setup) -> Result<Self, DefError> {
        let callback =
            SetupCallback { name: declared.name, user_data: declared.user_data, callback: declared.setup };
        super::setup::run(callback, settings, Some(setup)).map(|setup_output| Self { declared, setup_output })
    }

    /// `arguments` has all of the call but its pointers.
    fn call<'a, 'step: 'a>(
        &self,
        callback: Callback,
        working: &'a mut TickState,
        arguments: FcModelCall,
        stage: impl FnOnce(&'a mut Found) -> Stage<'a, 'step>,
    ) {
        let Some(callback) = callback else { return };
        let TickState { values, controls, scratch, found, arguments: Arguments(lasting), .. } = working;
        stage(found).expose(|step| {
            let mut call = FcModelCall {
                size: size_of::<FcModelCall>() as u32,
                step,
                user_data: ptr::with_exposed_provenance_mut(self.declared.user_data),
                constants: self.setup_output.constants.0.as_ptr().cast(),
                scratch: scratch.0.as_mut_ptr().cast(),
                state: values.as_mut_ptr(),
                controls: controls[0].as_ptr(),
                last_controls: controls[1].as_ptr(),
                ..arguments
            };
            // SAFETY: the caller vouched for the callback, and each pointer outlives it.
            unsafe { callback(&raw mut call) };
            (lasting.effort, lasting.is_settled) = (call.effort, call.is_settled);
        });
    }
}

impl Model for Foreign {
    type State = TickState;
    type Tick = ();
    type Controls = Input;

    fn controls(&self) -> (&[AxisDef], &[&'static str]) {
        (&self.declared.axes, &self.declared.buttons)
    }

    fn initial(&self) -> TickState {
        let mut values = [0.0; FC_MAX_FIELDS];
        values.iter_mut().zip(&self.declared.fields).for_each(|(value, field)| *value = field.initial);
        TickState {
            values,
            events: [Event::default(); FC_MAX_FIELDS],
            controls: Default::default(),
            scratch: AlignedBytes([0; FC_MODEL_BYTES]),
            found: Found::default(),
            arguments: Arguments::default(),
        }
    }

    fn fields(&self, TickState { values, events, .. }: &mut TickState, fields: &mut impl Fields) {
        for ((&DeclaredField { field, sort, .. }, value), event) in
            self.declared.fields.iter().zip(values).zip(events)
        {
            let (mut is_set, mut whole, mut real) = (*value != 0.0, value.round() as i32, *value as f32);
            *value = match sort {
                FC_FIELD_EVENT => {
                    if is_set {
                        event.emit();
                    }
                    fields.event(field.name(), event);
                    0.0
                }
                FC_FIELD_FLAG => {
                    fields.flag(field.name(), &mut is_set);
                    is_set.into()
                }
                FC_FIELD_WHOLE => {
                    fields.whole(field, &mut whole);
                    whole.into()
                }
                _ => {
                    fields.real(field, &mut real);
                    real.into()
                }
            };
        }
    }

    fn begin(&self, working: &mut TickState, input: Input, context: &TickContext) {
        working.controls = [input, context.last_controls()].map(|input| self.declared.read(input));
        let arguments = FcModelCall {
            seconds: context.seconds(),
            body: (*context.body()).into(),
            engine_share: context.engine_share(),
            effort: context.effort(),
            is_touching: context.is_touching(),
            is_wreck: context.is_wreck(),
            is_held: context.is_held(),
            tick: context.tick(),
            scales: context.scales().into(),
            slipstream: context.slipstream(),
            ..FcModelCall::default()
        };
        working.arguments = Arguments(arguments);
        self.call(self.declared.begin, working, arguments, |found| {
            Stage::Begin(context, &self.setup_output, found)
        });
    }

    fn substep(&self, working: &mut TickState, (): &mut (), forces: &mut Forces) {
        let Arguments(mut arguments) = working.arguments;
        (arguments.seconds, arguments.body.rotation) = (forces.seconds(), forces.rotation().into());
        (arguments.body.velocity, arguments.body.angular_velocity) =
            (forces.velocity().into(), forces.angular_velocity().into());
        self.call(self.declared.substep, working, arguments, |found| Stage::Substep(forces, &found.hits));
    }

    fn strike(&self, working: &mut TickState, Strike { point, energy, impulse, .. }: Strike) {
        let arguments = FcModelCall {
            strike_arm: point.into(),
            strike_energy: energy,
            strike_impulse: impulse,
            ..working.arguments.0
        };
        self.call(self.declared.strike, working, arguments, |_| Stage::Strike);
    }

    fn end(&self, working: &mut TickState, (): &mut (), effects: &mut Effects) {
        let Arguments(mut arguments) = working.arguments;
        arguments.body.rotation = effects.rotation().into();
        self.call(self.declared.end, working, arguments, |found| {
            Stage::End(effects, &self.setup_output, found)
        });
    }

    fn is_settled(&self, working: &TickState, (): &()) -> bool {
        working.arguments.0.is_settled != 0
    }

    fn safe_controls(&self) -> Input {
        self.declared.safe_input
    }

    fn held_controls(&self, asked: Input) -> Input {
        let (declared, mut held) = (&self.declared, self.declared.safe_input);
        let Some(callback) = declared.hold else { return held };
        let (asked, mut controls) = (declared.read(asked), declared.read(held));
        let mut call = FcHoldCall {
            size: size_of::<FcHoldCall>() as u32,
            user_data: ptr::with_exposed_provenance_mut(declared.user_data),
            constants: self.setup_output.constants.0.as_ptr().cast(),
            asked: asked.as_ptr(),
            controls: controls.as_mut_ptr(),
        };
        // SAFETY: the caller vouched for the callback, and each pointer outlives it.
        unsafe { callback(&raw mut call) };
        declared.controls.iter().zip(controls).for_each(|(control, value)| control.set(&mut held, value));
        held
    }

    fn scales(&self, working: &TickState, input: Input) -> Scales {
        let Some(callback) = self.declared.scale else { return Scales::ONE };
        let controls = self.declared.read(input);
        let mut call = FcScalesCall {
            size: size_of::<FcScalesCall>() as u32,
            scales: Scales::ONE.into(),
            user_data: ptr::with_exposed_provenance_mut(self.declared.user_data),
            constants: self.setup_output.constants.0.as_ptr().cast(),
            state: working.values.as_ptr(),
            controls: controls.as_ptr(),
        };
        // SAFETY: as above.
        unsafe { callback(&raw mut call) };
        call.scales.into()
    }

    fn braking(&self, input: Input) -> f32 {
        self.declared.brake.map_or(0.0, |brake| self.declared.controls[brake].get(input))
    }

    fn effort(&self, working: &TickState, _: Input) -> f32 {
        working.arguments.0.effort
    }

    fn engine_share(&self, working: &TickState) -> f32 {
        self.declared.engine_share.map_or(1.0, |field| working.values[field] as f32)
    }
}

//! What a model in C says of itself: its fields, its controls and its callbacks.

use std::collections::BTreeSet;
use std::ffi::{c_char, c_void};
use std::sync::{Mutex, PoisonError};

use fullcircle::sim::Input;
use fullcircle::sim::model::{Axis, AxisDef, Control, Field};

use super::foreign::{FcHoldCall, FcModelCall, FcScalesCall};
use super::setup::FcSetupCall;
use crate::error::{Failure, Outcome};
use crate::input::{FC_CONTROL_ANGLE, FC_CONTROL_BUTTON, FC_CONTROL_LEVER, FC_CONTROL_STICK};
use crate::memory::{FcFlag, Tagged, optional_text, tagged_array, text};
use crate::numbers::finite;

/// The most fields that a kind's custom models have between them.
pub const FC_MAX_FIELDS: usize = 96;
/// The most axes and buttons that a model has.
pub const FC_MAX_CONTROLS: usize = 20;

/// A number from `min` to `max`, on a grid of 2 to the minus `fraction_bits`. It has the precision of a float.
pub const FC_FIELD_REAL: u32 = 0;
/// A whole number from `min` to `max`, within 32 bits.
pub const FC_FIELD_WHOLE: u32 = 1;
/// 0 or 1. Watchers get it.
pub const FC_FIELD_FLAG: u32 = 2;
/// It is 0 as each tick begins. Set it to 1, and every player sees the event once.
pub const FC_FIELD_EVENT: u32 = 3;
/// From 0 to 1. Players see only the server's value, and a repair makes it 0.
pub const FC_FIELD_DAMAGE: u32 = 4;

/// One number of a model's state. It is clamped and rounded as each tick ends.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcFieldDef {
    pub size: u32,
    /// One of the `FC_FIELD` sorts, which says which other members count.
    pub sort: u32,
    pub name: *const c_char,
    /// It may be null.
    pub unit: *const c_char,
    pub min: f64,
    pub max: f64,
    /// What a new entity has.
    pub initial: f64,
    /// Up to 30.
    pub fraction_bits: u8,
    /// Those who only watch get it too, without its lowest `watched_shift` bits.
    pub is_watched: FcFlag,
    pub watched_shift: u8,
    /// For a part: the share of its power that the vehicle's engine has, from 0 to 2.
    pub is_engine_share: FcFlag,
}

impl Tagged for FcFieldDef {}

/// One axis or button of a model. A seat has 8 axes and 12 buttons, which a vehicle shares with its parts.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcControlDef {
    pub size: u32,
    /// One of the `FC_CONTROL` sorts.
    pub sort: u32,
    pub name: *const c_char,
    /// What it is with nobody at the controls, and in a wreck.
    pub safe: f32,
    /// For an axis: those who only watch get it too, without its lowest `watched_shift` bits.
    pub is_watched: FcFlag,
    pub watched_shift: u8,
    /// For a whole vehicle: it also works a trailer's brakes.
    pub is_brake: FcFlag,
}

impl Tagged for FcControlDef {}

/// A behaviour that a vehicle file can name, for a part or for a whole vehicle.
///
/// A model must be a function of what its callbacks are handed. It keeps nothing of its own between ticks, reads no
/// clock, uses `fc_sin` and its like, and is compiled without fast maths or contraction (`-ffp-contract=off`).
/// Callbacks may be null. They must not throw or jump out, and a server with threads calls them from several at once.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcModel {
    pub size: u32,
    /// Raise it whenever the results change. A client with another version is refused.
    pub version: u32,
    /// Up to 64 bytes, as is each other name here.
    pub name: *const c_char,
    pub fields: *const FcFieldDef,
    pub field_count: usize,
    pub controls: *const FcControlDef,
    pub control_count: usize,
    /// This is kept, and handed to each callback.
    pub user_data: *mut c_void,
    /// When a kind is built: reads the settings, and declares what it needs.
    pub setup: Option<unsafe extern "C" fn(call: *mut FcSetupCall)>,
    /// Once in each tick that the entity is awake: reads the controls, probes and rays.
    pub begin: Option<unsafe extern "C" fn(call: *mut FcModelCall)>,
    /// At least 240 times a second: applies forces.
    pub substep: Option<unsafe extern "C" fn(call: *mut FcModelCall)>,
    /// For each impact of the tick.
    pub strike: Option<unsafe extern "C" fn(call: *mut FcModelCall)>,
    /// Ends a tick: fires, does harm, or removes the entity.
    pub end: Option<unsafe extern "C" fn(call: *mut FcModelCall)>,
    /// For a part, before any model's `begin`: multiplies its vehicle's power, grip and so on for this tick.
    pub scale: Option<unsafe extern "C" fn(call: *mut FcScalesCall)>,
    /// While it waits for a start signal: chooses the controls that it gets. Without this, it gets the safe ones.
    pub hold: Option<unsafe extern "C" fn(call: *mut FcHoldCall)>,
}

impl Tagged for FcModel {}

pub type Callback = Option<unsafe extern "C" fn(*mut FcModelCall)>;

pub struct DeclaredField {
    pub field: Field,
    pub sort: u32,
    pub initial: f64,
}

/// A checked copy of an [`FcModel`].
pub struct Declaration {
    pub name: &'static str,
    pub version: u32,
    pub fields: Vec<DeclaredField>,
    pub axes: Vec<AxisDef>,
    pub buttons: Vec<&'static str>,
    /// In the caller's order.
    pub controls: Vec<Control<'static>>,
    pub safe_input: Input,
    pub brake: Option<usize>,
    pub engine_share: Option<usize>,
    /// An address, which only the caller follows.
    pub user_data: usize,
    pub setup: Option<unsafe extern "C" fn(*mut FcSetupCall)>,
    pub begin: Callback,
    pub substep: Callback,
    pub strike: Callback,
    pub end: Callback,
    pub scale: Option<unsafe extern "C" fn(*mut FcScalesCall)>,
    pub hold: Option<unsafe extern "C" fn(*mut FcHoldCall)>,
}

/// The physics holds names for ever, so each is kept once.
pub fn intern(name: &str) -> Outcome<&'static str> {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    if name.len() > 64 || name.contains(char::is_control) {
        return Err(Failure::argument(format_args!(
            "the name {name:?} is over 64 bytes, or has a control character"
        )));
    }
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    if !names.contains(name) {
        names.insert(String::from(name).leak());
    }
    Ok(names.get(name).copied().unwrap_or_default())
}

pub unsafe fn name_at(pointer: *const c_char, member: &str) -> Outcome<&'static str> {
    match text(pointer, member)? {
        "" => Err(Failure::argument(format_args!("`{member}` is empty"))),
        name => intern(name),
    }
}

impl DeclaredField {
    unsafe fn new(def: &FcFieldDef) -> Outcome<Self> {
        let name = name_at(def.name, "fields.name")?;
        let unit = intern(optional_text(def.unit, "unit")?.unwrap_or_default())?;
        for value in [def.min, def.max, def.initial] {
            finite(value as f32, name)?;
        }
        let field = match def.sort {
            FC_FIELD_REAL => Field::real(name, unit, def.fraction_bits, def.min, def.max),
            FC_FIELD_WHOLE => Field::whole(name, unit, def.min as i32, def.max as i32),
            FC_FIELD_FLAG | FC_FIELD_EVENT => Field::whole(name, unit, 0, 1),
            FC_FIELD_DAMAGE => Field::damage(name),
            sort => return Err(Failure::choice(sort, "FC_FIELD")),
        };
        let [min, max] = [field.range().start(), field.range().end()].map(|&steps| field.value(steps));
        if min > max || !(min - field.step()..=max + field.step()).contains(&def.initial) {
            return Err(Failure::argument(format_args!(
                "the field {name:?} cannot start at {} in {min} to {max}",
                def.initial
            )));
        }
        Ok(Self {
            field: if def.is_watched != 0 { field.watched(def.watched_shift) } else { field },
            sort: def.sort,
            initial: if def.sort == FC_FIELD_EVENT { 0.0 } else { def.initial },
        })
    }
}

impl Declaration {
    /// Each control's value, in the caller's order.
    pub fn read(&self, input: Input) -> [f32; FC_MAX_CONTROLS] {
        std::array::from_fn(|at| self.controls.get(at).map_or(0.0, |control| control.get(input)))
    }

    pub unsafe fn new(model: &FcModel) -> Outcome<Self> {
        let fields = tagged_array(model.fields, model.field_count, FC_MAX_FIELDS, "fields")?;
        let defs = tagged_array(model.controls, model.control_count, FC_MAX_CONTROLS, "controls")?;
        let (mut axes, mut buttons, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for def in defs {
            let name = *names.push_mut(name_at(def.name, "controls.name")?);
            let axis = match def.sort {
                FC_CONTROL_BUTTON => {
                    buttons.push(name);
                    continue;
                }
                FC_CONTROL_STICK => AxisDef::new(name, Axis::Stick),
                FC_CONTROL_LEVER => AxisDef::new(name, Axis::Lever),
                FC_CONTROL_ANGLE => AxisDef::new(name, Axis::Angle),
                sort => return Err(Failure::choice(sort, "FC_CONTROL")),
            };
            axes.push(if def.is_watched != 0 { axis.watched(def.watched_shift) } else { axis });
        }
        let (mut controls, mut safe_input) = (Vec::new(), Input::default());
        for (name, def) in names.into_iter().zip(defs) {
            let named: Vec<_> = Control::of_model(&axes, &buttons).filter(|it| it.name() == name).collect();
            let [control] = named[..] else {
                return Err(Failure::argument(format_args!("two controls are called {name:?}")));
            };
            controls.push_mut(control).set(&mut safe_input, def.safe);
        }
        Ok(Self {
            name: name_at(model.name, "name")?,
            version: model.version,
            engine_share: fields.iter().position(|def| def.is_engine_share != 0),
            fields: fields.iter().map(|def| DeclaredField::new(def)).collect::<Outcome<_>>()?,
            brake: defs.iter().position(|def| def.is_brake != 0),
            axes,
            buttons,
            controls,
            safe_input,
            user_data: model.user_data.expose_provenance(),
            setup: model.setup,
            begin: model.begin,
            substep: model.substep,
            strike: model.strike,
            end: model.end,
            scale: model.scale,
            hold: model.hold,
        })
    }
}

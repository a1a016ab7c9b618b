//! What a model in C can do while its kind is built.

use std::ffi::{c_char, c_void};
use std::ptr;

use fullcircle::sim::DefError;
use fullcircle::sim::model::{FieldId, ProbeId, Product, Settings, Setup};
use serde_json::{Map, Value};

use super::foreign::{AlignedBytes, FC_MODEL_BYTES, SetupOutput};
use super::stage::{FcStep, Stage, only_in};
use crate::error::{Failure, FcResult, Outcome};
use crate::maths::FcVec3;
use crate::memory::{Out, OutBuffer, text};

/// All that a model is told when its kind is built. If an `fc_setup` function finds a setting wrong, so that it gives
/// `FC_ERROR_DEFINITION`, the kind is refused with that message. So is one with a setting that nothing reads.
#[repr(C)]
pub struct FcSetupCall {
    pub size: u32,
    /// Of the whole entity.
    pub mass: f32,
    /// For the `fc_setup` functions.
    pub step: FcStep,
    pub user_data: *mut c_void,
    /// `FC_MODEL_BYTES` of zeros, aligned to 16, for whatever its ticks need to know.
    pub constants: *mut c_void,
    /// About its own X, Y and Z.
    pub inertia: FcVec3,
}

#[derive(Default)]
pub struct SetupState {
    settings: Map<String, Value>,
    unread: Vec<String>,
    texts: OutBuffer,
    probes: Vec<ProbeId>,
    products: Vec<Product>,
    fields: Vec<FieldId>,
    error: Option<DefError>,
}

impl SetupState {
    /// `path` is a setting's name, with dots to go into tables and lists.
    fn find(&self, path: &str) -> Option<&Value> {
        let (first, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
        self.settings.get(first)?.pointer(&rest.replace('.', "/"))
    }

    fn read<T>(&mut self, path: &str, parse: fn(Value) -> serde_json::Result<T>) -> Result<T, DefError> {
        self.unread.retain(|leaf| {
            !leaf.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        let found = self.find(path).ok_or_else(|| DefError::new(path, "it is missing"))?;
        parse(found.clone()).map_err(|error| DefError::new(path, error))
    }
}

fn leaves(path: String, value: &Value) -> Vec<String> {
    match value {
        Value::Object(table) => {
            table.iter().flat_map(|(key, it)| leaves(format!("{path}.{key}"), it)).collect()
        }
        Value::Array(list) => {
            (0..).zip(list).flat_map(|(index, it)| leaves(format!("{path}.{index}"), it)).collect()
        }
        _ => vec![path],
    }
}

/// The `setup` of a model or a tyre.
pub struct SetupCallback {
    pub name: &'static str,
    /// An address, which only the caller follows.
    pub user_data: usize,
    pub callback: Option<unsafe extern "C" fn(*mut FcSetupCall)>,
}

pub fn run(
    declared: SetupCallback,
    settings: &Settings,
    setup: Option<&mut Setup>,
) -> Result<SetupOutput, DefError> {
    let settings: Map<_, _> = settings.read().map_err(|error| DefError::new("table", error.problem))?;
    let (mass, inertia) =
        setup.as_ref().map(|setup| (setup.mass(), setup.inertia().into())).unwrap_or_default();
    let mut constants = AlignedBytes([0; FC_MODEL_BYTES]);
    let mut state = SetupState {
        unread: settings.iter().flat_map(|(key, it)| leaves(key.clone(), it)).collect(),
        settings,
        ..SetupState::default()
    };
    if let Some(callback) = declared.callback {
        Stage::Setup(&mut state, setup).expose(|step| {
            let mut call = FcSetupCall {
                size: size_of::<FcSetupCall>() as u32,
                mass,
                step,
                user_data: ptr::with_exposed_provenance_mut(declared.user_data),
                constants: constants.0.as_mut_ptr().cast(),
                inertia,
            };
            // SAFETY: the caller vouched for the callback, and each pointer outlives it.
            unsafe { callback(&raw mut call) };
        });
    }
    let SetupState { unread, probes, products, fields, error, .. } = state;
    let unknown =
        unread.first().map(|name| DefError::new(name, format_args!("{} has no such setting", declared.name)));
    error.or(unknown).map_or(Ok(SetupOutput { constants, probes, products, fields }), Err)
}

impl FcStep {
    /// The outer error is the caller's own mistake, and the inner one is the definition's.
    fn in_setup(
        self,
        act: impl FnOnce(&mut SetupState, Outcome<&mut Setup>) -> Outcome<Result<(), DefError>>,
    ) -> FcResult {
        self.call(|stage| {
            let Stage::Setup(state, setup) = stage else { return Err(only_in("setup")) };
            let no_body =
                || Failure::new(FcResult::FcErrorRefused, "a tyre's `setup` can only read settings");
            act(state, setup.as_deref_mut().ok_or_else(no_body))?
                .map_err(|error| state.error.get_or_insert(error).clone().into())
        })
    }

    unsafe fn in_setup_into<T: Copy>(
        self,
        value: *mut T,
        act: impl FnOnce(&mut SetupState, Outcome<&mut Setup>) -> Outcome<Result<T, DefError>>,
    ) -> FcResult {
        self.in_setup(|state, setup| {
            let out = Out::new(value, "value")?;
            match act(state, setup)? {
                Ok(found) => out.put(found).map(Ok),
                Err(error) => Ok(Err(error)),
            }
        })
    }
}

/// Whether a setting is given, for one that may be left out or for the end of a list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_has(step: FcStep, name: *const c_char, value: *mut bool) -> FcResult {
    step.in_setup_into(value, |state, _| Ok(Ok(state.find(text(name, "name")?).is_some())))
}

/// Reads a setting that must be true or false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_flag(step: FcStep, name: *const c_char, value: *mut bool) -> FcResult {
    step.in_setup_into(value, |state, _| Ok(state.read(text(name, "name")?, serde_json::from_value)))
}

/// Reads a setting that must be text. It lasts to the end of `setup`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_text(
    step: FcStep,
    name: *const c_char,
    value: *mut *const c_char,
) -> FcResult {
    step.in_setup_into(value, |state, _| {
        let found = state.read(text(name, "name")?, serde_json::from_value::<String>);
        Ok(found.map(|found| state.texts.text(&*found)))
    })
}

/// Reads a setting that must be a number from `min` to `max`. Dots in a name go into tables and lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_number(
    step: FcStep,
    name: *const c_char,
    min: f32,
    max: f32,
    value: *mut f32,
) -> FcResult {
    step.in_setup_into(value, |state, _| {
        let name = text(name, "name")?;
        Ok(state
            .read(name, serde_json::from_value)
            .and_then(|found| DefError::unless_within(name, found, min..=max)))
    })
}

/// Reads a setting that must be a place as vehicle files give it, from the ground, and gives it as an arm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_arm(step: FcStep, name: *const c_char, value: *mut FcVec3) -> FcResult {
    step.in_setup_into(value, |state, setup| {
        let (name, setup) = (text(name, "name")?, setup?);
        Ok(state.read(name, serde_json::from_value).and_then(|place| setup.arm(name, place)).map(Into::into))
    })
}

/// All the settings as JSON, for a parser of your own. It lasts to the end of `setup`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_json(step: FcStep, value: *mut *const c_char) -> FcResult {
    step.in_setup_into(value, |state, _| {
        state.unread.clear();
        Ok(Ok(state.texts.text(&*Value::from(state.settings.clone()).to_string())))
    })
}

/// Refuses the kind, for a problem with one of its settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_refuse(
    step: FcStep,
    name: *const c_char,
    problem: *const c_char,
) -> FcResult {
    step.in_setup(|_, _| Ok(Err(DefError::new(text(name, "name")?, text(problem, "problem")?))))
}

/// Adds a ray that is cast from an arm towards the entity's floor in every tick, as a wheel's is, and gives its
/// number. A model has up to 64, of up to 100 m.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_probe(step: FcStep, arm: FcVec3, length: f32, value: *mut u32) -> FcResult {
    step.in_setup_into(value, |state, setup| {
        Ok(setup?.probe(arm.into(), length).map(|probe| numbered(&mut state.probes, probe)))
    })
}

/// Lets the model cast rays and list its neighbours within so many metres, up to 50. All that comes so near is stepped with it.
#[unsafe(no_mangle)]
pub extern "C" fn fc_setup_reach(step: FcStep, metres: f32) -> FcResult {
    step.in_setup(|_, setup| Ok(setup?.reach(metres)))
}

/// Lets the model read any field of its entity, such as `gear` or `tank.level`, and gives the number to read it by. The
/// kind is refused if it turns out to have no such field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_field(step: FcStep, name: *const c_char, value: *mut u32) -> FcResult {
    step.in_setup_into(value, |state, setup| {
        Ok(setup?.field(text(name, "name")?).map(|field| numbered(&mut state.fields, field)))
    })
}

/// Gives a part the driver's own controls, so that it takes no room in the seat's input. It must declare the vehicle's
/// axes and buttons by name and in order, as `fc_kind_controls` lists them, but may stop after the last that it reads.
#[unsafe(no_mangle)]
pub extern "C" fn fc_setup_share_controls(step: FcStep) -> FcResult {
    step.in_setup(|_, setup| Ok(setup?.share_controls()))
}

/// Lets the model make entities of the kind with this name, and gives the number to make them by.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_product(step: FcStep, kind: *const c_char, value: *mut u32) -> FcResult {
    step.in_setup_into(value, |state, setup| {
        Ok(setup?.product(text(kind, "kind")?).map(|product| numbered(&mut state.products, product)))
    })
}

/// The same, for a projectile that the setting with this name defines, as a turret's `shell` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setup_projectile(step: FcStep, name: *const c_char, value: *mut u32) -> FcResult {
    step.in_setup_into(value, |state, setup| {
        let (name, setup) = (text(name, "name")?, setup?);
        let product = state.read(name, serde_json::from_value).and_then(|def| setup.projectile(name, def));
        Ok(product.map(|product| numbered(&mut state.products, product)))
    })
}

fn numbered<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

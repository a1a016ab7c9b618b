//! A tyre whose forces are written in C.

use std::ffi::{c_char, c_void};
use std::ptr;

use fullcircle::sim::model::{Tyre, TyreContact, TyreForce};

use super::declaration::name_at;
use super::foreign::AlignedBytes;
use super::setup::{self, FcSetupCall, SetupCallback};
use super::{FcModels, within_limit};
use crate::error::{FcResult, guard};
use crate::forces::surface_or_none;
use crate::memory::{Tagged, read_tagged};

/// A tyre that a vehicle file can name as its `behaviour`. It keeps the rules that an `FcModel` does.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcTyre {
    pub size: u32,
    /// Raise it whenever the results change. A client with another version is refused.
    pub version: u32,
    /// Up to 64 bytes. Models and tyres share one set of names.
    pub name: *const c_char,
    /// This is kept, and handed to each callback.
    pub user_data: *mut c_void,
    /// When a kind is built: reads the tyre's settings. It is told of no body, so `mass` and `inertia` are zero.
    pub setup: Option<unsafe extern "C" fn(call: *mut FcSetupCall)>,
    /// For each loaded wheel in each substep: gives the forces of a left tyre that rolls steadily forwards.
    pub force: Option<unsafe extern "C" fn(call: *mut FcTyreCall)>,
}

impl Tagged for FcTyre {}

/// How a tyre meets the ground. Each pair is along the wheel, then across it to the right.
#[repr(C)]
pub struct FcTyreCall {
    pub size: u32,
    /// Its place among the level's surfaces, or `FC_NO_SURFACE` on an entity.
    pub surface: u32,
    pub user_data: *mut c_void,
    /// What `setup` left.
    pub constants: *const c_void,
    /// In newtons, and over zero.
    pub load: f32,
    /// The slip ratio, and the tangent of the slip angle. Each has the sign of the force that it should cause.
    pub slip: [f32; 2],
    /// Radians that the wheel leans to the right on the ground.
    pub camber: f32,
    /// Of the hub along the wheel.
    pub speed: f32,
    /// The file's `grip`, times all that the surface, wetness, wear and damage leave of it.
    pub grip: [f32; 2],
    /// The file's `stiffness`.
    pub stiffness: [f32; 2],
    pub wetness: f32,
    pub wear: f32,
    /// Set this to the ground's force on the tyre, in newtons. A value that is not finite counts as 0.
    pub force: [f32; 2],
    /// Set this to the aligning torque, in newton-metres. Positive turns the wheel to the left.
    pub aligning: f32,
}

struct ForeignTyre {
    force: Option<unsafe extern "C" fn(*mut FcTyreCall)>,
    /// An address, which only the caller follows.
    user_data: usize,
    constants: AlignedBytes,
}

impl Tyre for ForeignTyre {
    fn force(&self, contact: &TyreContact) -> TyreForce {
        let TyreContact { load, slip, camber, speed, grip, stiffness, wetness, wear, surface, .. } = *contact;
        let mut call = FcTyreCall {
            size: size_of::<FcTyreCall>() as u32,
            surface: surface_or_none(surface),
            user_data: ptr::with_exposed_provenance_mut(self.user_data),
            constants: self.constants.0.as_ptr().cast(),
            load,
            slip,
            camber,
            speed,
            grip,
            stiffness,
            wetness,
            wear,
            force: [0.0; 2],
            aligning: 0.0,
        };
        if let Some(callback) = self.force {
            // SAFETY: the caller vouched for the callback, and each pointer outlives it.
            unsafe { callback(&raw mut call) };
        }
        TyreForce { along: call.force[0], across: call.force[1], aligning: call.aligning }
    }
}

/// Adds a tyre, in the place of any tyre or model that has its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_models_add_tyre(models: FcModels, tyre: *const FcTyre) -> FcResult {
    guard(|| {
        models.change(|models| {
            let FcTyre { version, name, user_data, setup, force, .. } = read_tagged(tyre, "tyre")?;
            let (name, user_data) = (name_at(name, "name")?, user_data.expose_provenance());
            *models = within_limit(models.clone().with_tyre_builder(name, version, move |settings| {
                let output = setup::run(SetupCallback { name, user_data, callback: setup }, settings, None)?;
                Ok(ForeignTyre { force, user_data, constants: output.constants })
            }))?;
            Ok(())
        })
    })
}

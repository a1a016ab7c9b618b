//! Parts and whole vehicles whose behaviour is written in C.

mod declaration;
mod foreign;
mod sensing;
mod setup;
mod stage;
mod step;
mod tyre;

use std::sync::{Arc, Mutex, PoisonError};

pub use declaration::intern;
use declaration::{Declaration, FcModel};
use foreign::Foreign;
use fullcircle::sim::model::Models;

use crate::error::{Failure, FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::memory::{Out, read_tagged};

static MODELS: Registry<Mutex<Models>> = Registry::new("set of models");

/// The custom models that a program has. Code does not travel, so a server and its clients each need the same set.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcModels {
    pub id: u64,
}

impl FcModels {
    pub fn or_built_in(self) -> Outcome<Models> {
        if self.id == 0 { Ok(Models::default()) } else { self.change(|models| Ok(models.clone())) }
    }

    /// This can wait its turn, since nothing calls back while it holds the lock.
    fn change<R>(self, change: impl FnOnce(&mut Models) -> Outcome<R>) -> Outcome<R> {
        change(&mut MODELS.get(self.id)?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A set that has the built-in parts: `turret`, `boost` and `fuel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_models_create(models: *mut FcModels) -> FcResult {
    guard(|| Out::new(models, "models")?.put(FcModels { id: MODELS.add(Mutex::default()) }))
}

/// Ends a handle. Whatever was made with the set still calls its models.
#[unsafe(no_mangle)]
pub extern "C" fn fc_models_destroy(models: FcModels) -> FcResult {
    guard(|| MODELS.remove(models.id))
}

/// Adds a model, in the place of any that has its name. A set has up to 128.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_models_add(models: FcModels, model: *const FcModel) -> FcResult {
    guard(|| {
        models.change(|models| {
            let declared = Arc::new(Declaration::new(&read_tagged(model, "model")?)?);
            let more =
                models.clone().with_builder(declared.name, declared.version, move |settings, setup| {
                    Foreign::new(declared.clone(), settings, setup)
                });
            *models = within_limit(more)?;
            Ok(())
        })
    })
}

fn within_limit(models: Models) -> Outcome<Models> {
    match models.versions().count() <= Models::MOST {
        true => Ok(models),
        false => Err(Failure::argument(format_args!("a set has up to {} models", Models::MOST))),
    }
}

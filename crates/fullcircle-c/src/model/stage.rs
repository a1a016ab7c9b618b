//! Exposing the step's own objects to a callback, for as long as it runs.

use std::cell::Cell;
use std::ptr;

use fullcircle::sim::model::{Effects, Forces, Hit, Setup, TickContext};

use super::foreign::{Found, SetupOutput};
use super::setup::SetupState;
use crate::error::{Failure, FcResult, Outcome, guard};

/// Names one call of a model's callback. It works only within that call, and on its thread.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcStep {
    pub id: u64,
}

/// What the callback that is running can reach.
pub enum Stage<'a, 'step> {
    /// A tyre has no body to be fitted to.
    Setup(&'a mut SetupState, Option<&'a mut Setup<'step>>),
    Begin(&'a TickContext<'step>, &'a SetupOutput, &'a mut Found),
    Substep(&'a mut Forces<'step>, &'a [Hit]),
    Strike,
    End(&'a mut Effects<'step>, &'a SetupOutput, &'a Found),
}

thread_local! {
    static CALLS: Cell<u64> = const { Cell::new(0) };
    static RUNNING: Cell<(u64, *mut ())> = const { Cell::new((0, ptr::null_mut())) };
}

impl Stage<'_, '_> {
    /// `callback` must not unwind.
    pub fn expose(&mut self, callback: impl FnOnce(FcStep)) {
        let id = CALLS.get() + 1;
        CALLS.set(id);
        let outer = RUNNING.replace((id, ptr::from_mut(self).cast()));
        callback(FcStep { id });
        RUNNING.set(outer);
    }
}

impl FcStep {
    pub fn call(self, act: impl FnOnce(&mut Stage) -> Outcome) -> FcResult {
        guard(|| {
            let (id, stage) = RUNNING.get();
            if id != self.id || stage.is_null() {
                return Err(Failure::new(
                    FcResult::FcErrorHandle,
                    "that step is not the callback that is running",
                ));
            }
            // SAFETY: `expose` is further up this thread's stack, and `act` calls no callback, so none comes here twice.
            act(unsafe { &mut *stage.cast::<Stage>() })
        })
    }
}

pub fn only_in(callback: &str) -> Failure {
    Failure::new(FcResult::FcErrorRefused, format_args!("only a model's `{callback}` can call this"))
}

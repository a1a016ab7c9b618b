//! Whether this library and this machine will do.

use std::ffi::c_char;

use fullcircle::sim::check_platform;

use crate::error::{Failure, FcResult, guard};
use crate::float_mode;
use crate::memory::{Out, Tagged};

/// This library, and the thread that called it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcPlatform {
    pub size: u32,
    /// Peers must agree on this.
    pub protocol_version: u16,
    /// And on this.
    pub physics_version: u16,
    /// The release, such as `0.1.0`. It lasts for ever.
    pub version: *const c_char,
    /// The thread flushes tiny numbers to zero, rounds otherwise or traps. That does no harm: each call sets the
    /// standard mode, also for models' callbacks, and puts yours back.
    pub has_other_float_mode: bool,
}

impl Tagged for FcPlatform {}

/// Fills in `platform`, and runs a little physics against a pinned hash. `FC_ERROR_INEXACT` means that this machine
/// computes differently: a client there can still play, but is corrected often.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_check_platform(platform: *mut FcPlatform) -> FcResult {
    let has_other_float_mode = !float_mode::is_standard();
    guard(|| {
        Out::tagged(platform, "platform")?.put(FcPlatform {
            size: 0,
            protocol_version: fullcircle::PROTOCOL_VERSION,
            physics_version: fullcircle::sim::PHYSICS_VERSION,
            version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
            has_other_float_mode,
        })?;
        check_platform().map_err(|error| Failure::new(FcResult::FcErrorInexact, error))
    })
}

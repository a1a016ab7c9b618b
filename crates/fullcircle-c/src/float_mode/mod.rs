//! The processor's floating-point mode. Engines and audio libraries often change it, and the physics needs the standard one.

#[cfg(test)]
mod tests;

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// In MXCSR: flushing, rounding and the masks of exceptions.
    pub(super) const CONTROLS: u64 = 0xffc0;
    pub(super) const STANDARD: u64 = 0x1f80;

    pub fn get() -> u64 {
        let mut bits = 0_u32;
        // SAFETY: this only writes `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack)) };
        bits.into()
    }

    pub unsafe fn set(bits: u64) {
        asm!("ldmxcsr [{}]", in(reg) &(bits as u32), options(nostack));
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// All of FPCR.
    pub(super) const CONTROLS: u64 = u64::MAX;
    pub(super) const STANDARD: u64 = 0;

    pub fn get() -> u64 {
        let bits;
        // SAFETY: this only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack)) };
        bits
    }

    pub unsafe fn set(bits: u64) {
        asm!("msr fpcr, {}", in(reg) bits, options(nostack));
    }
}

/// Elsewhere the mode is left alone, and the platform check finds a wrong one.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub(super) const CONTROLS: u64 = 0;
    pub(super) const STANDARD: u64 = 0;

    pub fn get() -> u64 {
        0
    }

    pub unsafe fn set(_: u64) {}
}

pub fn is_standard() -> bool {
    register::get() & register::CONTROLS == register::STANDARD
}

/// Threads that `work` starts inherit the standard mode too.
pub fn in_standard<R>(work: impl FnOnce() -> R) -> R {
    // SAFETY: this is the mode that Rust assumes.
    let _hosts = (!is_standard()).then(|| unsafe { Former::replace_with(register::STANDARD) });
    apart(work)
}

/// The compiler does not know that arithmetic depends on the mode, so a call keeps the two in order.
#[inline(never)]
fn apart<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Puts a mode back when it is dropped.
struct Former(u64);

impl Former {
    unsafe fn replace_with(bits: u64) -> Self {
        let former = Self(register::get());
        register::set(bits);
        former
    }
}

impl Drop for Former {
    fn drop(&mut self) {
        // SAFETY: the thread had this mode.
        unsafe { register::set(self.0) };
    }
}

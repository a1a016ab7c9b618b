//! See [`traces`].

#![no_main]

use fullcircle_fuzz::files::{trace_seeds, traces};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("traces", traces, trace_seeds()), |data: &[u8]| {
    traces(data);
});

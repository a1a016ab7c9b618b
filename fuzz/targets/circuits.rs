//! See [`circuits`].

#![no_main]

use fullcircle_fuzz::files::{circuit_seeds, circuits};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("circuits", circuits, circuit_seeds()), |data: &[u8]| {
    circuits(data);
});

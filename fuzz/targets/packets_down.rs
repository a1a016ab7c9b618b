//! See [`packets_down`].

#![no_main]

use fullcircle_fuzz::traffic::{packets_down, seeds_down};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("packets_down", packets_down, seeds_down()), |data: &[u8]| {
    packets_down(data);
});

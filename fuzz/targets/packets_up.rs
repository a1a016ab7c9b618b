//! See [`packets_up`].

#![no_main]

use fullcircle_fuzz::traffic::{packets_up, seeds_up};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("packets_up", packets_up, seeds_up()), |data: &[u8]| {
    packets_up(data);
});

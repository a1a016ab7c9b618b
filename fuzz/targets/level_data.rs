//! See [`level_data`].

#![no_main]

use fullcircle_fuzz::traffic::{level_data, level_seeds};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("level_data", level_data, level_seeds()), |data: &[u8]| {
    level_data(data);
});

//! See [`saves`].

#![no_main]

use fullcircle_fuzz::stored::{save_seeds, saves};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("saves", saves, save_seeds()), |data: &[u8]| {
    saves(data);
});

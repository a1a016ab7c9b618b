//! See [`recordings`].

#![no_main]

use fullcircle_fuzz::stored::{recording_seeds, recordings};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("recordings", recordings, recording_seeds()), |data: &[u8]| {
    recordings(data);
});

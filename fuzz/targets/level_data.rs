//! See [`fullcircle_fuzz::level_data`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = fullcircle_fuzz::level_data(data));

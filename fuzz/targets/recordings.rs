//! See [`fullcircle_fuzz::recordings`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = fullcircle_fuzz::recordings(data));

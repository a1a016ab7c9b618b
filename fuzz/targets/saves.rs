//! See [`fullcircle_fuzz::saves`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = fullcircle_fuzz::saves(data));

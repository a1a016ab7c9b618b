//! See [`fullcircle_fuzz::traces`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = fullcircle_fuzz::traces(data));

//! See [`fullcircle_fuzz::circuits`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = fullcircle_fuzz::circuits(data));

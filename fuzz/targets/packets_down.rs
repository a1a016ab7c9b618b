//! See [`fullcircle_fuzz::packets_down`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = fullcircle_fuzz::packets_down(data));

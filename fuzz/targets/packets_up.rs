//! See [`fullcircle_fuzz::packets_up`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = fullcircle_fuzz::packets_up(data));

//! See [`vehicles`].

#![no_main]

use fullcircle_fuzz::assets::{vehicle_seeds, vehicles};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("vehicles", vehicles, vehicle_seeds()), |data: &[u8]| {
    vehicles(data);
});

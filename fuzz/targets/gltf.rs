//! See [`gltf`].

#![no_main]

use fullcircle_fuzz::assets::{gltf, gltf_seeds};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("gltf", gltf, gltf_seeds()), |data: &[u8]| {
    gltf(data);
});

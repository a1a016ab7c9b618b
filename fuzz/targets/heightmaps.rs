//! See [`heightmaps`].

#![no_main]

use fullcircle_fuzz::assets::{heightmap_seeds, heightmaps};

libfuzzer_sys::fuzz_target!(init: fullcircle_fuzz::sow("heightmaps", heightmaps, heightmap_seeds()), |data: &[u8]| {
    heightmaps(data);
});

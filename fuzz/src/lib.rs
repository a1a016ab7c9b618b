//! What each fuzz target does with its bytes, and sound bytes for it to start from.
//!
//! A target goes on past the decoder, and uses what was decoded. It undoes checksums and hashes, which a fuzzer would
//! never get past. Each returns whether its bytes were taken as sound.

pub mod assets;
pub mod files;
mod frames;
mod stage;
pub mod stored;
pub mod traffic;

use std::fs;
use std::path::Path;

/// Puts a target's seeds in its corpus. It must take them, or the fuzzer would start outside the decoder and find
/// nothing for that reason.
pub fn sow(name: &str, target: fn(&[u8]) -> bool, seeds: Vec<Vec<u8>>) {
    assert!(!target(&[1; 40]), "{name} takes noise as sound");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    for (number, seed) in seeds.iter().enumerate() {
        assert!(target(seed), "{name} refuses seed {number}");
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(format!("seed-{number}")), seed))
            .expect("the corpus can be written");
    }
}

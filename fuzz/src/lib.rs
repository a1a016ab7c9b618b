//! What each fuzz target does with its bytes, and sound bytes for it to start from.
//!
//! A target goes on past the decoder, and uses what was decoded. It undoes checksums and hashes, which a fuzzer would
//! never get past. Each returns whether its bytes were taken as sound.

mod files;
mod frames;
mod stage;
mod stored;
mod traffic;

pub use files::{circuits, traces};
pub use stored::{recordings, saves};
pub use traffic::{level_data, packets_down, packets_up};

/// One way to feed a decoder.
pub struct Target {
    /// As `cargo fuzz` knows it.
    pub name: &'static str,
    /// What it does.
    pub run: fn(&[u8]) -> bool,
    /// Sound inputs.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every one.
pub const TARGETS: [Target; 7] = [
    Target { name: "packets_up", run: packets_up, seeds: traffic::seeds_up },
    Target { name: "packets_down", run: packets_down, seeds: traffic::seeds_down },
    Target { name: "level_data", run: level_data, seeds: traffic::level_seeds },
    Target { name: "saves", run: saves, seeds: stored::save_seeds },
    Target { name: "recordings", run: recordings, seeds: stored::recording_seeds },
    Target { name: "circuits", run: circuits, seeds: files::circuit_seeds },
    Target { name: "traces", run: traces, seeds: files::trace_seeds },
];

#[cfg(test)]
mod tests {
    use super::*;

    /// Or a fuzzer would start outside its decoder, and find nothing for that reason.
    #[test]
    fn every_target_takes_its_seeds_and_refuses_noise() {
        for Target { name, run, seeds } in TARGETS {
            let seeds = seeds();
            assert!(!seeds.is_empty() && seeds.iter().all(|seed| run(seed)), "{name}");
            assert!(!run(&frames::join([[1; 40].as_slice()])), "{name}");
        }
    }
}

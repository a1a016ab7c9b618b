//! How hard the solver works on one island. It follows from that island's state alone.

use crate::dynamics::{LEVEL, SolverBody};

/// The least number of substeps a second. Springs and tyres are stable at this rate.
const SUBSTEP_RATE: u32 = 240;
/// A stack this many bodies tall needs more work to stand, since no impulse is kept from the last tick.
const TALL: u32 = 4;
/// Above this speed, in metres a second, an island is tumbling, and standing still is not the question.
const TUMBLING: f32 = 1.0;

pub(super) struct Substepping {
    pub substeps: u32,
    /// Passes in the first substep, which has no earlier impulses to start from.
    pub first_passes: u32,
    /// It is a calm stack, of `TALL` bodies or more.
    pub is_tall: bool,
}

impl Substepping {
    /// `depths` is a buffer.
    pub fn choose(
        tick_rate: u32,
        pairs: impl Iterator<Item = [usize; 2]> + Clone,
        bodies: &[SolverBody],
        depths: &mut Vec<u32>,
    ) -> Self {
        let is_calm = || bodies.iter().all(|body| body.velocity.length_squared() < TUMBLING * TUMBLING);
        let is_tall =
            bodies.len() > TALL as usize && is_calm() && height(pairs.clone(), bodies.len(), depths) >= TALL;
        let (times, first_passes) = match bodies.len() - 1 {
            _ if pairs.clone().next().is_none() => (1, 0),
            1 => (2, 4),
            _ if is_tall => (4, 32),
            _ => (2, 12),
        };
        Self { substeps: (times * SUBSTEP_RATE).div_ceil(tick_rate), first_passes, is_tall }
    }
}

/// The most contacts between the level and any body that it holds up, counted as far as `TALL`.
fn height(pairs: impl Iterator<Item = [usize; 2]> + Clone, count: usize, depths: &mut Vec<u32>) -> u32 {
    depths.clear();
    depths.resize(count, u32::MAX);
    depths[LEVEL] = 0;
    let reaches = |depth: &u32| {
        let mut has_grown = false;
        for [near, far] in pairs.clone().flat_map(|[a, b]| [[a, b], [b, a]]) {
            if depths[near] == depth - 1 && depths[far] == u32::MAX {
                (depths[far], has_grown) = (*depth, true);
            }
        }
        has_grown
    };
    (1..=TALL).take_while(reaches).count() as u32
}

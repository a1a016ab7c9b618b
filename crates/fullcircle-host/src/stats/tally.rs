//! Any number of samples in a fixed amount of memory.

use super::Spread;

/// So many samples are kept as they are.
const KEPT: usize = 1 << 20;
/// Past that, each is rounded up by dropping this many low bits, which adds under 0.05%.
const DROPPED_BITS: u32 = 12;

/// Samples that are not negative. Past a million, the percentiles are rounded up by under 0.05%.
#[derive(Default)]
pub struct Tally {
    samples: Vec<f32>,
    /// How many samples round to each value. The bits of floats that are not negative sort as they do.
    counts: Vec<u64>,
    max: f32,
}

impl Tally {
    /// Adds one.
    pub fn push(&mut self, sample: f32) {
        self.max = std::cmp::max_by(self.max, sample.abs(), f32::total_cmp);
        if !self.counts.is_empty() {
            self.counts[sample.abs().to_bits().div_ceil(1 << DROPPED_BITS) as usize] += 1;
            return;
        }
        self.samples.push(sample);
        if self.samples.len() == KEPT {
            self.counts = vec![0; (1 << (31 - DROPPED_BITS)) + 1];
            std::mem::take(&mut self.samples).into_iter().for_each(|sample| self.push(sample));
        }
    }

    /// Of the samples so far.
    pub fn spread(&mut self) -> Spread {
        if self.counts.is_empty() {
            return Spread::of(&mut self.samples);
        }
        Spread::by_rank(self.counts.iter().sum(), |rank| {
            let mut seen = 0;
            let value = self.counts.iter().position(|count| {
                seen += count;
                seen >= rank
            })?;
            Some(f32::from_bits((value as u32) << DROPPED_BITS).min(self.max))
        })
    }
}

impl Extend<f32> for Tally {
    fn extend<I: IntoIterator<Item = f32>>(&mut self, samples: I) {
        samples.into_iter().for_each(|sample| self.push(sample));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_its_limit_it_keeps_no_samples_and_never_flatters() {
        let mut samples: Vec<f32> = (0..3 * KEPT / 2).map(|n| n.saturating_sub(KEPT) as f32 * 0.37).collect();
        let mut tally = Tally::default();
        tally.extend(samples.iter().copied());
        let (exact, rounded) = (Spread::of(&mut samples), tally.spread());
        assert_eq!((tally.samples.capacity(), rounded.p50, rounded.max), (0, 0.0, exact.max));
        for ratio in [rounded.p95 / exact.p95, rounded.p99 / exact.p99] {
            assert!((1.0..1.0005).contains(&ratio), "{ratio}");
        }
    }
}

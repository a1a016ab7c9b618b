//! Percentiles of a set of samples.

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// How a quantity was spread.
///
/// If nothing could be sampled, it is `null` in JSON and its percentiles are NaN, so that no comparison with
/// a limit holds. The default is a true zero: the quantity was watched for, and never occurred.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Spread {
    /// How many samples there were.
    pub count: u64,
    /// The median.
    pub p50: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The largest.
    pub max: f64,
}

impl Spread {
    /// By nearest rank, so each figure is one of the samples. With none, it is not [measured](Self::is_measured).
    pub fn of(samples: &mut [f32]) -> Self {
        samples.sort_unstable_by(f32::total_cmp);
        Self::by_rank(samples.len() as u64, |rank| samples.get((rank as usize).wrapping_sub(1)).copied())
    }

    /// Whether its percentiles are numbers.
    pub fn is_measured(&self) -> bool {
        self.count > 0 || !self.max.is_nan()
    }

    /// `nth` gives the sample with a rank from 1 to `count`.
    pub(super) fn by_rank(count: u64, nth: impl Fn(u64) -> Option<f32>) -> Self {
        let at = |percent: u64| {
            // Through text, so that 0.1 does not print as 0.10000000149.
            nth((count * percent).div_ceil(100))
                .and_then(|sample| sample.to_string().parse().ok())
                .unwrap_or(f64::NAN)
        };
        Self { count, p50: at(50), p95: at(95), p99: at(99), max: at(100) }
    }

    /// For errors, which are sampled only when they occur: none is a true zero if there was a chance of one.
    pub fn or_zero_if(self, was_possible: bool) -> Self {
        if was_possible && self.count == 0 { Self::default() } else { self }
    }

    fn percentiles(&self) -> [(&'static str, f64); 4] {
        [("p50", self.p50), ("p95", self.p95), ("p99", self.p99), ("max", self.max)]
    }
}

/// Two that were not measured are equal.
impl PartialEq for Spread {
    fn eq(&self, other: &Self) -> bool {
        let key = |spread: &Self| spread.is_measured().then(|| (spread.count, spread.percentiles()));
        key(self) == key(other)
    }
}

impl Serialize for Spread {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !self.is_measured() {
            return serializer.serialize_none();
        }
        let mut fields = serializer.serialize_struct("Spread", 5)?;
        fields.serialize_field("count", &self.count)?;
        self.percentiles().iter().try_for_each(|(key, value)| fields.serialize_field(key, value))?;
        fields.end()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_counts_its_samples_and_takes_nearest_ranks() {
        let mut samples: Vec<f32> = (1..=200).rev().map(|sample| sample as f32).collect();
        assert_eq!(
            json!(Spread::of(&mut samples)),
            json!({ "count": 200, "p50": 100.0, "p95": 190.0, "p99": 198.0, "max": 200.0 })
        );
    }

    #[test]
    fn with_no_samples_it_is_null_and_within_no_limit() {
        let empty = Spread::of(&mut []);
        assert!(json!(empty).is_null() && empty.percentiles().iter().all(|(_, value)| value.is_nan()));
        assert!(empty == empty.or_zero_if(false) && empty != Spread::default());
        assert_eq!(
            json!(empty.or_zero_if(true)),
            json!({ "count": 0, "p50": 0.0, "p95": 0.0, "p99": 0.0, "max": 0.0 })
        );
    }
}

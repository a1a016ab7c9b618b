//! The unsteadiness of a thumb on a stick.

use std::f64::consts::TAU;

use fastrand::Rng;

/// Its standard deviation, as a share of full scale.
const SIZE: f64 = 0.1;
/// Its time constant, in seconds.
const MEMORY: f64 = 0.3;

/// An Ornstein-Uhlenbeck process.
#[derive(Clone)]
pub(crate) struct Wander {
    random: Rng,
    value: f64,
}

impl Wander {
    pub fn new(random: Rng) -> Self {
        Self { random, value: 0.0 }
    }

    pub fn after(&mut self, seconds: f64) -> f32 {
        let kept = (-seconds / MEMORY).exp();
        let normal = (-2.0 * (1.0 - self.random.f64()).ln()).sqrt() * (TAU * self.random.f64()).cos();
        self.value = self.value * kept + SIZE * (1.0 - kept * kept).sqrt() * normal;
        self.value as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_size_and_memory_that_the_scenarios_promise() {
        let mut wander = Wander::new(Rng::with_seed(1));
        let values: Vec<f32> = (0..200_000).map(|_| wander.after(1.0 / 60.0)).collect();
        let covariance =
            |lag: usize| values.iter().zip(&values[lag..]).map(|(a, b)| a * b).sum::<f32>() / 200_000.0;
        assert!((covariance(0).sqrt() - 0.1).abs() < 0.005);
        assert!((covariance(18) / covariance(0) - (-1.0_f32).exp()).abs() < 0.03);
    }
}

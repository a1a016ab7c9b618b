//! Every sound, made from nothing.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use bevy::audio::{ChannelCount, SampleRate, Source};
use bevy::prelude::*;
use fastrand::Rng;

const RATE: u32 = 22_050;
/// The firings a second of the low and the high engine loops. Each loop is one second, so both join up.
pub const FIRING_HZ: [f32; 2] = [48.0, 160.0];

#[derive(Asset, TypePath, Clone)]
pub struct Samples {
    all: Arc<[f32]>,
    played: usize,
}

impl Samples {
    /// As loud as it can be.
    fn new(samples: Vec<f32>) -> Self {
        let mean = samples.iter().sum::<f32>() / samples.len() as f32;
        let peak = samples.iter().fold(1e-6, |peak: f32, sample| peak.max((sample - mean).abs()));
        Self { all: samples.into_iter().map(|sample| (sample - mean) / peak).collect(), played: 0 }
    }
}

impl Iterator for Samples {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        self.played += 1;
        self.all.get(self.played - 1).copied()
    }
}

impl Source for Samples {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        ChannelCount::MIN
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        Some(Duration::from_secs(self.all.len() as u64) / RATE)
    }
}

impl Decodable for Samples {
    type Decoder = Self;

    fn decoder(&self) -> Self {
        self.clone()
    }
}

fn times(seconds: f32) -> impl Iterator<Item = f32> {
    (0..(seconds * RATE as f32) as u32).map(|index| index as f32 / RATE as f32)
}

/// Noise with nothing much above a frequency.
fn rumble(seed: u64, hz: f32) -> impl FnMut() -> f32 {
    let (mut random, mut level, share) = (Rng::with_seed(seed), 0.0, 1.0 - (-TAU * hz / RATE as f32).exp());
    move || {
        level += (2.0 * random.f32() - 1.0 - level) * share;
        level / share.sqrt()
    }
}

/// Four cylinders, none quite like another, each of which rings the exhaust. Under load the ring is brighter and rougher.
pub fn engine(firing_hz: f32, is_pulling: bool) -> Samples {
    const CYLINDERS: [f32; 4] = [1.0, 0.72, 0.9, 0.62];
    let (brightness, mut breath) = (if is_pulling { 1.0 } else { 0.15 }, rumble(1, 1200.0));
    let sample = |time: f32| {
        let (firing, mut sum) = (time * firing_hz, 0.0);
        for back in 0..4 {
            let age = (firing.fract() + back as f32) / firing_hz;
            let ring = |hz: f32, decay: f32| (TAU * hz * age).sin() * (-age * decay).exp();
            // These rise with the revs, or at high revs they would be lost in the main note.
            let rasp = ring(200.0 + 4.5 * firing_hz, 260.0) + ring(600.0 + 11.5 * firing_hz, 600.0);
            let pulse = ring(1.9 * firing_hz, 1.4 * firing_hz) + 0.6 * brightness * rasp;
            sum += CYLINDERS[(firing as usize + 4 - back) % 4] * pulse;
        }
        ((1.0 + brightness) * (sum + 0.25 * brightness * breath() * (-3.0 * firing.fract()).exp())).tanh()
    };
    Samples::new(times(1.0).map(sample).collect())
}

pub fn screech() -> Samples {
    let mut hiss = rumble(2, 3000.0);
    let sample = |time: f32| {
        let tone = |hz: f32, wobble_hz: f32| {
            (TAU * hz * time + 5.0 * (TAU * wobble_hz * time).sin() + 2.0 * (TAU * 31.0 * time).sin()).sin()
        };
        tone(880.0, 7.0) + 0.6 * tone(1210.0, 11.0) + 0.3 * tone(1790.0, 5.0) + 0.5 * hiss()
    };
    Samples::new(times(1.0).map(sample).collect())
}

/// A thud, and panels that ring.
pub fn crash() -> Samples {
    let mut crunch = rumble(3, 2500.0);
    let sample = |time: f32| {
        let ring = |hz: f32, decay: f32| (TAU * hz * time).sin() * (-time * decay).exp();
        1.6 * ring(62.0, 16.0)
            + 0.4 * ring(317.0, 14.0)
            + 0.25 * ring(743.0, 12.0)
            + crunch() * (-time * 15.0).exp()
    };
    Samples::new(times(0.6).map(sample).collect())
}

pub fn boom() -> Samples {
    let (mut crack, mut roll) = (rumble(4, 3000.0), rumble(5, 120.0));
    Samples::new(
        times(1.8)
            .map(|time| (crack() * (-time * 25.0).exp() + 2.0 * roll() * (-time * 3.5).exp()).tanh())
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loops_join_without_a_click_and_are_brighter_under_load() {
        let steps = |samples: &Samples| {
            samples.all.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect::<Vec<_>>()
        };
        for hz in FIRING_HZ {
            let [coasting, pulling] = [false, true].map(|is_pulling| engine(hz, is_pulling));
            assert!(steps(&pulling).iter().sum::<f32>() > 1.5 * steps(&coasting).iter().sum::<f32>());
            for samples in [coasting, pulling, screech()] {
                let seam = (samples.all[0] - samples.all[samples.all.len() - 1]).abs();
                assert!(steps(&samples).iter().filter(|&&step| step >= seam).count() > 10, "{seam}");
            }
        }
    }
}

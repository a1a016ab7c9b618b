//! Driving with four keys, each of which is either down or up.

use std::ops::Range;

use fastrand::Rng;
use fullcircle::sim::car::CarControls;

/// How long the fingers stay as they are after a change, in seconds, for the steering and for the pedals. Recorded
/// players on keyboards change the one about twice a second, and the other about once.
const HOLDS: [Range<f32>; 2] = [0.12..0.3, 0.3..0.8];
/// What the keys have given too much or too little is made up over about this many of the longest holds.
const PATIENCE: f32 = 1.0;

/// Turns smooth controls into taps and holds that come to the same on average, as a player on a keyboard does.
///
/// ```
/// use fullcircle::sim::car::CarControls;
/// use fullcircle_sandbox::Keyboard;
///
/// let (mut keyboard, wanted) = (Keyboard::new(1), CarControls { steer: 0.3, ..Default::default() });
/// let steering: Vec<f32> = (0..600).map(|_| keyboard.press(wanted, 1.0 / 60.0).steer).collect();
/// assert!(steering.iter().all(|&steer| steer == 0.0 || steer == 1.0));
/// assert!((steering.iter().sum::<f32>() / 600.0 - 0.3).abs() < 0.05);
/// ```
#[derive(Clone, Debug)]
pub struct Keyboard {
    random: Rng,
    pairs: [KeyPair; 2],
}

/// Two keys that work one axis.
#[derive(Clone, Copy, Debug, Default)]
struct KeyPair {
    /// -1, 0 or 1.
    value: f32,
    /// The seconds until it can change.
    hold: f32,
    /// What has been wanted and not given, in seconds at full scale.
    owed: f32,
}

impl Keyboard {
    /// The seed varies the length of each tap.
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), pairs: Default::default() }
    }

    /// The keys for what is `wanted`, `seconds` after the last call. It changes only the steering, throttle and brake.
    pub fn press(&mut self, wanted: CarControls, seconds: f64) -> CarControls {
        let axes = [wanted.steer, if wanted.brake > 0.0 { -wanted.brake } else { wanted.throttle.max(0.0) }];
        for ((pair, wanted), holds) in self.pairs.iter_mut().zip(axes).zip(HOLDS) {
            let (wanted, span) = (wanted.clamp(-1.0, 1.0), PATIENCE * holds.end);
            pair.owed = (pair.owed + (wanted - pair.value) * seconds as f32).clamp(-span, span);
            pair.hold -= seconds as f32;
            // Too much one way is made up for by letting go, and never with the opposite key.
            let key = (wanted + pair.owed / span).round().clamp(wanted.floor(), wanted.ceil());
            if pair.hold <= 0.0 && key != pair.value {
                (pair.value, pair.hold) = (key, holds.start + (holds.end - holds.start) * self.random.f32());
            }
        }
        let [steer, pedal] = self.pairs.map(|pair| pair.value);
        CarControls { steer, steer_fine: 0.0, throttle: pedal.max(0.0), brake: (-pedal).max(0.0), ..wanted }
    }
}

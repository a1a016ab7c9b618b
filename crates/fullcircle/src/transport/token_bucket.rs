//! A rate limit, with room for a burst.

use std::time::Duration;

/// A token bucket, for rate limits in a transport or a game. It starts full, so it allows a burst and then its rate.
///
/// ```
/// use std::time::Duration;
///
/// let mut chat = fullcircle::Bucket::new(1.0, 3.0);
/// assert_eq!((0..10).filter(|_| chat.take(1.0, Duration::ZERO)).count(), 3);
/// assert!(chat.take(1.0, Duration::from_secs(1)));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Bucket {
    per_second: f64,
    size: f64,
    level: f64,
    filled_at: Duration,
}

impl Bucket {
    /// It fills at this rate, and holds so many seconds of it.
    pub fn new(per_second: f64, seconds: f64) -> Self {
        let size = per_second * seconds;
        Self { per_second, size, level: size, filled_at: Duration::ZERO }
    }

    /// Takes an amount if it has that much, and says whether it had.
    pub fn take(&mut self, amount: f64, now: Duration) -> bool {
        let has_enough = self.level(now) >= amount;
        self.level -= if has_enough { amount } else { 0.0 };
        has_enough
    }

    /// Takes an amount even if that leaves it in debt, and returns how long the debt will last.
    pub fn borrow(&mut self, amount: f64, now: Duration) -> Duration {
        self.level = self.level(now) - amount;
        Duration::try_from_secs_f64(-self.level.min(-0.0) / self.per_second).unwrap_or(Duration::MAX)
    }

    /// Whether it is as good as new.
    pub fn is_full(&mut self, now: Duration) -> bool {
        self.level(now) >= self.size
    }

    fn level(&mut self, now: Duration) -> f64 {
        let elapsed = now.saturating_sub(self.filled_at);
        self.level = (self.level + self.per_second * elapsed.as_secs_f64()).min(self.size);
        self.filled_at += elapsed;
        self.level
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_a_burst_and_then_its_rate() {
        let (mut bucket, at) = (Bucket::new(10.0, 2.0), Duration::from_secs);
        let mut taken = |now| (0..100).filter(|_| bucket.take(1.0, now)).count();
        assert_eq!([at(50), at(51), at(40), at(99)].map(&mut taken), [20, 10, 0, 20]);
        assert_eq!([5.0, 35.0].map(|amount| bucket.borrow(amount, at(200))), [at(0), at(2)]);
        assert_eq!([203, 204].map(|now| bucket.is_full(at(now))), [false, true]);
    }
}

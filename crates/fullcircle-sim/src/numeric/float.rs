//! Bounds on floats that give the same bits on every platform.

/// Plain comparisons, because std's `min` and `max` treat signed zeros differently by platform.
pub(crate) trait Limit: PartialOrd + Copy {
    #[inline]
    fn at_least(self, floor: Self) -> Self {
        if self > floor { self } else { floor }
    }

    #[inline]
    fn at_most(self, ceiling: Self) -> Self {
        if self < ceiling { self } else { ceiling }
    }

    /// Unlike `clamp`, this never panics.
    #[inline]
    fn within(self, floor: Self, ceiling: Self) -> Self {
        self.at_least(floor).at_most(ceiling)
    }
}

impl Limit for f32 {}
impl Limit for f64 {}

/// 0 at `from`, 1 at `to`, and flat beyond both.
#[inline]
pub(crate) fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).within(0.0, 1.0)
}

#[inline]
pub(crate) fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

#[inline]
pub(crate) fn move_towards(value: f32, target: f32, most: f32) -> f32 {
    value + (target - value).within(-most, most)
}

/// Rounds half away from zero, without the library call that `round` costs on plain x86-64.
#[inline]
pub(crate) fn nearest(value: f64) -> i64 {
    (value + 0.5_f64.copysign(value)) as i64
}

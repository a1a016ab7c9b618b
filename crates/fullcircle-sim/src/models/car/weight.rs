//! The share of a vehicle's weight that each wheel carries at rest, which its spring is preloaded for.

use super::{AxleDef, Layout, WheelPlace};
use crate::DefError;
use crate::check::{Checked, require};

/// A wheel that would carry less than this share of the weight is in the wrong place.
const LEAST_SHARE: f64 = 0.005;
/// Wheels that stray from one line by less than this, in metres, stand on that line.
const IN_LINE: f64 = 1e-3;

/// One for each wheel. A raised wheel has the share that it is sprung for.
pub(super) fn shares(layout: &Layout, places: &[WheelPlace]) -> Checked<Vec<f32>> {
    let axles = &layout.axles;
    let is_before = |front: &AxleDef, back: &AxleDef| {
        let is_beside = front.single && back.single && front.right_m != back.right_m;
        front.ahead_m >= back.ahead_m + if is_beside { 0.0 } else { 0.01 }
    };
    let order = "list them from front to back, with ahead_m falling by 0.01 or more each time";
    require(axles.is_sorted_by(is_before), "axles", order)?;
    let standing = axles.iter().filter(|axle| axle.lift_m == 0.0).count();
    require(standing > 0, "axles", "they are all raised; one must have a lift_m of 0")?;

    let footing = Footing::new(layout, places);
    let falls_over = layout.power.is_some() && layout.fork.is_none() && footing.plane(0.0).1.is_some();
    require(
        !falls_over,
        "axles",
        "its wheels are in one line, so it needs a fork and a rider, as the motorcycle preset has",
    )?;
    let shares = match (footing.balanced(0.0), layout.hitch_ahead()) {
        (Ok(shares), _) if layout.legs.is_none() => shares,
        (_, Some(hitch)) => footing.leaning_on(hitch.into())?,
        (shares, None) => shares?,
    };
    let share = |(place, share): (&WheelPlace, f64)| match &axles[place.axle] {
        axle if axle.lift_m > 0.0 => 1.0 / (standing * axle.wheel_count()) as f32,
        _ => share as f32,
    };
    Ok(places.iter().zip(shares).map(share).collect())
}

/// How far ahead of the centre of mass the wheels' springs push, if all are pressed alike.
pub(super) fn spring_centre(layout: &Layout) -> f32 {
    let footing = Footing::new(layout, &WheelPlace::all(&layout.axles));
    footing.mean(&footing.ahead) as f32
}

/// The wheels, as springs under a rigid body.
struct Footing {
    /// Each one's share of the stiffness. A raised wheel has none.
    springs: Vec<f64>,
    ahead: Vec<f64>,
    right: Vec<f64>,
}

impl Footing {
    fn new(layout: &Layout, places: &[WheelPlace]) -> Self {
        // A spring that is given by its frequency counts as if every wheel carried the same.
        let (axles, mass) = (&layout.axles, layout.body.mass_kg / places.len() as f32);
        let each = |value: &dyn Fn(&AxleDef, &WheelPlace) -> f32| -> Vec<f64> {
            places.iter().map(|place| value(&axles[place.axle], place).into()).collect()
        };
        let springs = each(&|axle, _| if axle.lift_m > 0.0 { 0.0 } else { axle.suspension.spring(mass) });
        let total: f64 = springs.iter().sum();
        Self {
            springs: springs.iter().map(|spring| spring / total).collect(),
            ahead: each(&|axle, _| axle.ahead_m),
            right: each(&|_, place| place.right_m),
        }
    }

    fn mean(&self, values: &[f64]) -> f64 {
        self.springs.iter().zip(values).map(|(spring, value)| spring * value).sum()
    }

    fn covariance(&self, first: &[f64], second: &[f64]) -> f64 {
        let products: Vec<f64> = first.iter().zip(second).map(|(first, second)| first * second).collect();
        self.mean(&products) - self.mean(first) * self.mean(second)
    }

    /// How far each spring sinks, on average by 1, under a weight that is so far `ahead` on the centre line. If the
    /// wheels are in one line, it also gives how far the weight is to the right of that.
    fn plane(&self, ahead: f64) -> (Vec<f64>, Option<f64>) {
        let mut sinks = vec![1.0; self.springs.len()];
        let mut tilt = |places: &[f64], weight: f64| {
            let (middle, spread) = (self.mean(places), self.covariance(places, places));
            if spread < IN_LINE * IN_LINE {
                return Some(weight - middle);
            }
            for (sink, place) in sinks.iter_mut().zip(places) {
                *sink += (weight - middle) * (place - middle) / spread;
            }
            None
        };
        // Measured from the line that best fits the wheels, roll is independent of pitch.
        let skew = match tilt(&self.ahead, ahead) {
            None => self.covariance(&self.ahead, &self.right) / self.covariance(&self.ahead, &self.ahead),
            Some(_) => 0.0,
        };
        let aside: Vec<f64> = self.right.iter().zip(&self.ahead).map(|(x, z)| x - skew * z).collect();
        let unheld = tilt(&aside, -skew * ahead);
        (sinks, unheld)
    }

    /// With the whole weight on the wheels, and stiffer ones taking more.
    fn balanced(&self, ahead: f64) -> Checked<Vec<f64>> {
        let (sinks, unheld) = self.plane(ahead);
        let is_centred = unheld.is_none_or(|aside| aside.abs() < IN_LINE);
        require(is_centred, "axles", "wheels that are in one line must be under the centre of mass")?;
        let shares: Vec<f64> = self.springs.iter().zip(sinks).map(|(spring, sink)| spring * sink).collect();
        if self.springs.iter().zip(&shares).any(|(&spring, &share)| spring > 0.0 && share <= LEAST_SHARE) {
            let problem = "an axle would carry no weight; ahead_m must put axles on both sides of 0, and so must \
                           right_m if it is given";
            return Err(DefError::new("axles", problem));
        }
        Ok(shares)
    }

    /// With the springs all pressed alike, and the rest of the weight on a hitch that is so far ahead.
    fn leaning_on(&self, hitch: f64) -> Checked<Vec<f64>> {
        let centre = self.mean(&self.ahead);
        let share = hitch / (hitch - centre);
        let problem =
            "put it well ahead of the centre of mass and of the axles, since it carries part of the weight";
        require(hitch > 0.0 && (0.05..=2.0).contains(&share), "body.drawbar_m", problem)?;
        Ok(self.balanced(centre)?.iter().map(|each| each * share).collect())
    }
}

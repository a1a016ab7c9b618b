//! Fitting a vehicle's axles or tracks to its model.

use fullcircle_sim::DVec3;
use toml::{Table, Value};

use super::singles::{PER_WHEEL, sidecar_centre};
use super::{Fitter, tidy};
use crate::aabb::Aabb;
use crate::reading::toml_file::number;
use crate::vehicle::header::Model;
use crate::vehicle::measurements::Measurements;
use crate::vehicle::merge::get;
use crate::vehicle::wheels::{Axle, LEAST_TRACK};

/// The gap under a body that has no wheels, in tyre radii: what is believed of its model, and what is used otherwise.
const LIKELY_CLEARANCE: std::ops::RangeInclusive<f64> = 0.25..=2.0;
const USUAL_CLEARANCE: f64 = 0.75;
/// A three-wheeler also tips towards its single wheel as it brakes or pulls away in a bend, so it counts as narrower.
const THREE_WHEEL_MARGIN: f64 = 0.7;

/// Gives it as many axles as the model has. The first and the last keep their parts, and any more are like the last.
pub(in crate::vehicle) fn count_axles(table: &mut Table, measured: &Measurements) {
    let Some(axles) = table.get_mut("axles").and_then(Value::as_array_mut) else { return };
    if let Some((last, others)) = axles.last().cloned().zip(measured.axles.len().checked_sub(1)) {
        axles.resize(others, last.clone());
        axles.push(last);
    }
    // A nose wheel's parts are the ones that suit a tail wheel.
    let tracks =
        [0, 1].map(|axle| axles.get(axle).map(|axle| axle.get("track_m").and_then(number).unwrap_or(0.0)));
    if single_end(&measured.axles).is_some_and(|single| is_narrow(tracks[1 - single], tracks[single])) {
        axles.reverse();
        for (_, value) in axles
            .iter_mut()
            .filter_map(Value::as_table_mut)
            .flatten()
            .filter(|(key, _)| ["ahead_m", "steer"].contains(&key.as_str()))
        {
            *value = number(value).map_or(value.clone(), |number| (-number).into());
        }
    }
}

/// Which of a three-wheeler's two axles is the single wheel.
fn single_end(axles: &[Axle]) -> Option<usize> {
    let [front, rear] = axles else { return None };
    (front.is_single != rear.is_single).then_some(usize::from(rear.is_single))
}

fn is_narrow(track: Option<f64>, other: Option<f64>) -> bool {
    track.zip(other).is_some_and(|(track, other)| track < other / 2.0)
}

impl Fitter<'_> {
    fn of_axle(&self, axle: usize, key: &str) -> Option<f64> {
        self.number(&format!("axles.{axle}.{key}"))
    }

    /// Axles for a body that has no wheels: those that the vehicle has, stretched as its `old` body is.
    pub(super) fn axles_under(&self, measured: &Measurements, old: Option<Aabb>, model: Model) -> Vec<Axle> {
        let [low, high] = measured.whole;
        let stretch = old.map_or(DVec3::ONE, |[from, to]| (high - low) / (to - from));
        // A plane's width is that of its wings.
        let widening = if model == Model::Plane { stretch.z } else { stretch.x };
        let stretched =
            |field: &str, by: f64| Some(self.number(field)? * if self.is_given(field) { 1.0 } else { by });
        // Each is how far ahead it is, its lift, its track and its radius.
        let axle = |index: usize| match model {
            Model::Tracked => Some([
                stretched(&format!("tracks.wheels_m.{index}.0"), stretch.z)?,
                self.number(&format!("tracks.wheels_m.{index}.1"))?,
                stretched("tracks.gauge_m", widening)?,
                self.number("tracks.tread.radius_m")?,
            ]),
            _ => {
                let radius = format!("axles.{index}.tyre.radius_m");
                Some([
                    stretched(&format!("axles.{index}.ahead_m"), stretch.z)?,
                    0.0,
                    stretched(&format!("axles.{index}.track_m"), widening).unwrap_or(0.0),
                    measured.wheel_radius.filter(|_| !self.is_given(&radius)).or(self.number(&radius))?,
                ])
            }
        };
        let axles: Vec<[f64; 4]> = (0..).map_while(axle).collect();
        let Some((&[front, _, _, radius], &[back, ..])) = axles.first().zip(axles.last()) else {
            return Vec::new();
        };
        // A body is usually modelled where it rides, with the origin on the ground.
        let ground =
            if LIKELY_CLEARANCE.contains(&(low.y / radius)) { 0.0 } else { low.y - USUAL_CLEARANCE * radius };
        let balance = match (model, old) {
            (Model::Plane | Model::Trailer, Some([from, _])) => low.z - from.z * stretch.z,
            _ => low.z.midpoint(high.z) + front.midpoint(back),
        };
        let right = |index| widening * self.of_axle(index, "right_m").unwrap_or(0.0);
        let place = |(index, [ahead, lift, track, radius]): (usize, [f64; 4])| Axle {
            nodes: None,
            width: None,
            middle: DVec3::new(
                low.x.midpoint(high.x) + right(index),
                ground + radius + lift,
                balance - ahead,
            ),
            track: track.max(LEAST_TRACK.min(radius)),
            radius,
            is_single: self.is_single(index),
        };
        axles.into_iter().enumerate().map(place).collect()
    }

    /// Makes a four-wheeler's keys those of a three-wheeler, which would otherwise tip over in the first bend. Each
    /// wheel carries a third of the weight, and the pair resists roll as both axles did.
    pub(super) fn share_among_three(&mut self, axles: &[Axle]) {
        let Some(single) = single_end(axles) else { return };
        let pair = 1 - single;
        let Some((front, back)) = self.of_axle(0, "ahead_m").zip(self.of_axle(1, "ahead_m")) else { return };
        let is_placed = self.is_given("axles.0.ahead_m") || self.is_given("axles.1.ahead_m");
        let had_three =
            is_narrow(self.of_axle(single, "track_m").or(Some(0.0)), self.of_axle(pair, "track_m"));
        if is_placed
            || had_three && !self.is_given(&format!("axles.{single}.track_m"))
            || front <= 0.0
            || back >= 0.0
        {
            return;
        }
        let spring = |fitter: &Self, axle| fitter.of_axle(axle, "suspension.spring_n_m").unwrap_or(0.0);
        let bar = |axle| self.of_axle(axle, "suspension.anti_roll_n_m").unwrap_or(0.0);
        let against_roll: f64 = [0, 1].map(|axle| spring(self, axle) + 2.0 * bar(axle)).iter().sum();
        let old = [-back, front].map(|arm| arm / (front - back));
        let new = [0, 1].map(|axle| if axle == single { 1.0 / 3.0 } else { 2.0 / 3.0 });
        for axle in 0..2 {
            for key in PER_WHEEL {
                self.scale(&format!("axles.{axle}.{key}"), new[axle] / old[axle]);
            }
        }
        self.set("axles.0.ahead_m", new[1]);
        self.set("axles.1.ahead_m", -new[0]);
        self.set(&format!("axles.{single}.suspension.anti_roll_n_m"), 0.0);
        let bar = ((against_roll - spring(self, pair)) / 2.0).max(0.0);
        self.set(&format!("axles.{pair}.suspension.anti_roll_n_m"), tidy(bar));
    }

    /// Where the centre of mass is along the model, keeping the share of the weight that each end has.
    pub(super) fn balance(&self, axles: &[Axle]) -> Option<f64> {
        let (front, back) = (axles.first()?.middle.z, axles.last()?.middle.z);
        let ahead = [0, self.count("axles").saturating_sub(1)].map(|axle| self.of_axle(axle, "ahead_m"));
        Some(match ahead {
            [Some(first), Some(last)] if first > 0.0 && last < 0.0 => {
                front + (back - front) * first / (first - last)
            }
            // A trailer leans on its hitch.
            [Some(first), Some(last)] if first <= 0.0 && last < first => {
                front.midpoint(back) + first.midpoint(last)
            }
            [Some(only), _] if axles.len() == 1 => front + only,
            _ => (front + back) / 2.0,
        })
    }

    /// It goes and stops as it did on the old wheels.
    pub(super) fn fit_axles(&mut self, axles: &[Axle], datum: DVec3) {
        let before = self.driven_radius();
        for (index, axle) in axles.iter().enumerate() {
            let field = |key: &str| format!("axles.{index}.{key}");
            self.set(&field("ahead_m"), tidy(datum.z - axle.middle.z));
            self.fit_track(index, axle, datum);
            if !self.is_given(&field("tyre.radius_m")) {
                let old = self.of_axle(index, "tyre.radius_m").filter(|&old| old > 0.0);
                let growth = old.map_or(1.0, |old| axle.radius / old);
                self.set(&field("tyre.radius_m"), tidy(axle.radius));
                match axle.width {
                    Some(width) => self.set(&field("tyre.width_m"), tidy(width)),
                    None => self.scale(&field("tyre.width_m"), growth),
                }
                self.scale(&field("tyre.inertia_kg_m2"), growth * growth);
                ["brake_nm", "handbrake_nm"].into_iter().for_each(|brake| self.scale(&field(brake), growth));
            }
        }
        if before > 0.0 {
            for gearing in ["gearbox.final_drive", "motor.ratio"] {
                self.scale(gearing, self.driven_radius() / before);
            }
        }
    }

    /// The tyres' radii, each times its axle's share of the drive.
    fn driven_radius(&self) -> f64 {
        let weighted = |axle| Some(self.of_axle(axle, "drive")? * self.of_axle(axle, "tyre.radius_m")?);
        (0..self.count("axles")).filter_map(weighted).sum()
    }

    pub(super) fn fit_tracks(&mut self, axles: &[Axle], datum: DVec3) {
        let Some(first) = axles.first() else { return };
        let wheel = |axle: &Axle| {
            let lift = axle.middle.y - axle.radius - datum.y;
            Value::from(vec![
                tidy(datum.z - axle.middle.z),
                if lift < axle.radius / 4.0 { 0.0 } else { tidy(lift) },
            ])
        };
        self.set("tracks.wheels_m", axles.iter().map(wheel).collect::<Vec<_>>());
        self.set("tracks.gauge_m", tidy(first.track));
    }
}

/// The width that keeps it from tipping over: the widest track, or for a three-wheeler that of the triangle of its
/// wheels where the centre of mass is.
pub(super) fn stance(axles: &[Axle], datum: DVec3) -> Option<f64> {
    if let Some(centre) = sidecar_centre(axles) {
        return Some(2.0 * (centre.x - axles[0].middle.x).abs());
    }
    let Some(single) = single_end(axles) else { return axles.iter().map(|axle| axle.track).reduce(f64::max) };
    let (apex, pair) = (axles[single].middle.z, &axles[1 - single]);
    Some(THREE_WHEEL_MARGIN * pair.track * ((datum.z - apex) / (pair.middle.z - apex)).clamp(0.25, 1.0))
}

/// The radius of the tyres that a vehicle has before it is fitted.
pub(in crate::vehicle) fn tyre_radius(table: &Table) -> Option<f64> {
    let fields = ["axles.0.tyre.radius_m", "axles.all.tyre.radius_m", "tracks.tread.radius_m"];
    fields
        .into_iter()
        .find_map(|field| number(get(table, field)?))
        .filter(|radius| (0.01..10.0).contains(radius))
}

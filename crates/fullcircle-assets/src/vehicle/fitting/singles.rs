//! Fitting wheels that stand alone: a three-wheeler's, a sidecar outfit's and a motorcycle's.

use fullcircle_sim::DVec3;
use fullcircle_sim::car::RiderDef;

use super::{Fitter, place, tidy};
use crate::vehicle::measurements::Measurements;
use crate::vehicle::merge::{get, remove};
use crate::vehicle::wheels::Axle;

/// The keys that hold for each wheel, so that one wheel needs what two had between them.
pub(super) const PER_WHEEL: [&str; 5] = [
    "suspension.spring_n_m",
    "suspension.damper_n_s_m",
    "suspension.rebound_n_s_m",
    "brake_nm",
    "handbrake_nm",
];
/// A file that gives one of these means a pair of wheels, however close together.
const OF_A_PAIR: [&str; 4] = ["track_m", "differential", "suspension.anti_roll_n_m", "suspension.solid"];
/// These need an inside and an outside.
const SIDED: [&str; 6] = ["camber_deg", "camber_deg_m", "toe_deg", "toe_deg_m", "kingpin_deg", "scrub_m"];
/// The shares of an outfit's weight on its front wheel, its sidecar and its rear wheel.
const SIDECAR_SHARES: [f64; 3] = [0.32, 0.28, 0.4];
/// A rider keeps the bodywork this many degrees of lean off the ground, for the springs to give.
const LEAN_MARGIN: f64 = 8.0;

/// Where the centre of mass is over the ground, if these are the wheels of a motorcycle and sidecar.
pub(super) fn sidecar_centre(axles: &[Axle]) -> Option<DVec3> {
    let is_outfit = axles.len() == 3 && axles.iter().all(|axle| axle.is_single);
    is_outfit.then(|| axles.iter().zip(SIDECAR_SHARES).map(|(axle, share)| axle.middle * share).sum())
}

impl Fitter<'_> {
    pub(super) fn is_single(&self, axle: usize) -> bool {
        get(self.table, &format!("axles.{axle}.single")).and_then(|single| single.as_bool()) == Some(true)
    }

    fn leave_out(&mut self, field: &str) {
        if !self.is_given(field) {
            remove(self.table, field);
        }
    }

    /// Makes an axle single or a pair, as the model's is, and places its wheels across the body.
    pub(super) fn fit_track(&mut self, index: usize, axle: &Axle, datum: DVec3) {
        let field = |key: &str| format!("axles.{index}.{key}");
        let was_single = self.is_single(index) && !self.is_given(&field("single"));
        let is_single = axle.is_single && !OF_A_PAIR.iter().any(|key| self.is_given(&field(key)));
        if is_single || was_single {
            self.set(&field("single"), is_single);
        }
        let is_single = self.is_single(index);
        if is_single != was_single {
            PER_WHEEL.iter().for_each(|key| self.scale(&field(key), if is_single { 2.0 } else { 0.5 }));
        }
        if is_single {
            OF_A_PAIR.iter().for_each(|key| self.leave_out(&field(key)));
            SIDED.iter().for_each(|key| self.leave_out(&field(&format!("alignment.{key}"))));
            // Models are never quite straight.
            let right = Some(axle.middle.x - datum.x).filter(|right| right.abs() > axle.radius / 4.0);
            self.set(&field("right_m"), tidy(right.unwrap_or(0.0)));
        } else {
            self.leave_out(&field("right_m"));
            self.set(&field("track_m"), tidy(axle.track));
        }
    }

    /// A sidecar's wheel takes the rear one's parts, but not its drive. An outfit stands up, and steers as a car does.
    pub(super) fn fit_sidecar(&mut self) {
        self.set("axles.1.drive", 0.0);
        ["fork", "rider"].into_iter().for_each(|table| self.leave_out(table));
    }

    /// A motorcycle's model seldom has its rider, so its masses keep their places over the wheelbase. Call this while
    /// the axles are still the old ones. It leans only as far as the new bodywork lets it.
    pub(super) fn fit_motorcycle(
        &mut self,
        measured: &Measurements,
        axles: &[Axle],
        datum: DVec3,
    ) -> Option<f64> {
        let [front, rear] = axles else { return None };
        get(self.table, "fork")?;
        let old = self.number("axles.0.ahead_m")? - self.number("axles.1.ahead_m")?;
        let growth = Some((rear.middle.z - front.middle.z) / old).filter(|growth| growth.is_finite())?;
        let centre = [1, 2].map(|axis| self.number(&format!("fork.at_m.{axis}")));
        if let [Some(up), Some(back)] = centre {
            self.set("fork.at_m", place(DVec3::new(0.0, up, back) * growth));
        }
        self.scale("fork.inertia_kg_m2", growth * growth);
        self.scale("axles.0.alignment.trail_m", growth);

        let points = measured.hulls.iter().flatten().map(|&point| point - datum);
        let clearance = points.map(|point| libm::atan2(point.y, point.x.abs())).fold(f64::MAX, f64::min);
        let most = (clearance.to_degrees() - LEAN_MARGIN).max(15.0);
        if most < self.number("rider.lean_deg").unwrap_or(RiderDef::default().lean_deg.into()) {
            self.set("rider.lean_deg", tidy(most));
        }
        Some(self.number("body.centre_of_mass_height_m")? * growth)
    }
}

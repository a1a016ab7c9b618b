//! What vehicles need of a route: room, gentle folds, low steps and wide turns.

use fullcircle_sim::car::{AxleDef, CarDef};
use fullcircle_sim::model::Models;
use fullcircle_sim::{Definition, GRAVITY, Kind, ModelDef, Setting, SettingDef};

use crate::{preset, surfaces};

/// A lap's tightest turn has a radius of about 2.4 cells, and a driver needs some lock in hand.
const CELLS_IN_A_TURN: f64 = 2.3;
/// The share of a vehicle's ground clearance that a step may take, since its suspension moves.
const USABLE: f64 = 0.8;
/// The ground under a vehicle is measured this many times between its axles.
const WHEELBASE: usize = 8;
/// No route is steeper than this, as rise over run.
const STEEPEST: f64 = 0.6;

/// The share of what a vehicle can climb that a route asks of it.
const SURELY: f64 = 0.75;
/// Among fine cells, a turn has at least this many times the turning radius.
const LOCK_IN_HAND: f64 = 1.12;

/// Lengths are in metres, and slopes are rise over run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    /// The narrowest cell. A lap has a free cell on each side of it, and this also sets how tightly it turns.
    pub cell: f64,
    turning_radius: f64,
    pub width: f64,
    pub height: f64,
    pub clearance: f64,
    /// The highest that its wheels climb from a standstill.
    pub step: f64,
    pub slope: f64,
    pub wheelbase: f64,
    /// Beyond the wheels, at the longer end.
    pub overhang: f64,
}

impl Needs {
    /// Of all the vehicles that roll, together. With none, they are those of the default vehicle.
    pub fn of_all(vehicles: &[Definition], models: &Models) -> Option<Self> {
        let needs = |vehicle: &Definition| {
            let def = SettingDef::new(surfaces::blank_level(), vec![vehicle.clone()]);
            Self::of(&Setting::with_models(def, models.clone()).ok()?.kinds()[0])
        };
        vehicles.iter().filter_map(needs).reduce(Self::and).or_else(|| needs(&preset("hatchback")?))
    }

    fn of(kind: &Kind) -> Option<Self> {
        let model = &kind.definition().model;
        let axles = model.axles();
        let (first, last) = axles.first().zip(axles.last())?;
        let wheel = axles.iter().map(|axle| f64::from(axle.tyre.radius_m)).fold(f64::MAX, f64::min);
        let (turning_radius, step, slope) = match model {
            ModelDef::Car(car) => {
                let is_all_driven = car.axles.iter().all(|axle| axle.drive > 0.0);
                (turning_radius(car), wheel * if is_all_driven { 0.6 } else { 0.25 }, steepest(car))
            }
            ModelDef::Tracked(_) => (0.0, wheel, STEEPEST),
            _ => return None,
        };
        let [low, high] = kind.corners().map(|corner| corner.as_dvec3());
        let track = axles.iter().map(|axle| f64::from(2.0 * axle.wheel_offset(0).abs())).fold(0.0, f64::max);
        let (width, standing) = ((high.x - low.x).max(track + wheel), f64::from(kind.standing_height()));
        let clearance = (standing + low.y).clamp(0.02, 1.0);
        let overhang = (-low.z - f64::from(first.ahead_m)).max(high.z + f64::from(last.ahead_m));
        Some(Self {
            cell: (0.9 * width).max(turning_radius / CELLS_IN_A_TURN).clamp(1.0, 12.0),
            turning_radius: turning_radius.min(30.0),
            width,
            height: (standing + high.y).max(clearance + 0.1),
            clearance,
            step: step.min(USABLE * clearance),
            slope,
            wheelbase: f64::from(first.ahead_m - last.ahead_m).max(0.1),
            overhang: overhang.max(0.01),
        })
    }

    fn and(self, other: Self) -> Self {
        Self {
            cell: self.cell.max(other.cell),
            turning_radius: self.turning_radius.max(other.turning_radius),
            width: self.width.max(other.width),
            height: self.height.max(other.height),
            clearance: self.clearance.min(other.clearance),
            step: self.step.min(other.step),
            slope: self.slope.min(other.slope),
            wheelbase: self.wheelbase.max(other.wheelbase),
            overhang: self.overhang.max(other.overhang),
        }
    }

    /// Whether it crosses a stretch of ground without digging in its nose or tail, or grounding its belly. `fold` is
    /// how much the slope changes over the stretch, and `height` gives the ground so many metres from its middle.
    pub fn clears(&self, length: f64, fold: f64, height: impl Fn(f64) -> Option<f64>) -> bool {
        let room = self.clearance;
        // It would clear even if all of the fold were in one place, or could not however that was spread.
        let sharpest = room / self.overhang.max(self.wheelbase / 4.0);
        if !(sharpest..3.0 * sharpest).contains(&fold) {
            return fold < sharpest;
        }
        let stride = self.wheelbase / WHEELBASE as f64;
        let ends = ((self.overhang / stride).round() as usize).min(4 * WHEELBASE);
        let half = (length / 2.0 / stride).min(32.0) as usize + WHEELBASE + ends;
        let heights: Option<Vec<f64>> =
            (0..=2 * half).map(|step| height((step as f64 - half as f64) * stride)).collect();
        let is_clear = |under: &[f64]| {
            let rise = (under[ends + WHEELBASE] - under[ends]) / WHEELBASE as f64;
            (0..)
                .zip(under)
                .all(|(step, ground)| ground - under[ends] - rise * (f64::from(step) - ends as f64) <= room)
        };
        heights.is_some_and(|heights| heights.windows(WHEELBASE + 2 * ends + 1).all(is_clear))
    }

    /// The widths of cell to try, the roomiest first, and a fine one last.
    pub fn cells(&self) -> [f64; 4] {
        [(1.5 * self.cell).max(3.0), (1.2 * self.cell).max(2.0), self.cell, self.fine_cells().0]
    }

    /// The width of a cell that is well under half of the vehicle's, and how many make a third of a turn's radius.
    pub fn fine_cells(&self) -> (f64, usize) {
        let (widest, third) = ((0.4 * self.width).clamp(0.6, 4.0), LOCK_IN_HAND * self.turning_radius / 3.0);
        let span = (third / widest).ceil().max(2.0);
        ((third / span).max(0.7 * widest), span as usize)
    }

    /// The slope that it only just climbs.
    pub fn ability(&self) -> f64 {
        self.slope / SURELY
    }
}

/// At walking pace, to the middle of the car.
fn turning_radius(car: &CarDef) -> f64 {
    let steered = car.axles[0].steer - car.axles[car.axles.len() - 1].steer;
    let angle = f64::from(car.steering_lock(0.0) * steered.abs()).clamp(0.01, 1.4);
    f64::from(car.wheelbase()) * libm::hypot(0.5, 1.0 / libm::tan(angle))
}

/// The slope on which it can surely pull away, and stand sideways.
fn steepest(car: &CarDef) -> f64 {
    let driven: Vec<&AxleDef> = car.axles.iter().filter(|axle| axle.drive > 0.0).collect();
    let Some(axle) = driven.first() else { return STEEPEST };
    let traction = axle.tyre.grip[0] * driven.len() as f32 / car.axles.len() as f32;
    let torque = car.engine.torque_curve_rpm_nm.iter().map(|point| point[1]).fold(0.0, f32::max);
    let gearing = car.gearbox.ratios[0] * car.gearbox.final_drive * car.clutch.stall_ratio.unwrap_or(1.0);
    let pull = torque * gearing * car.gearbox.efficiency / (axle.tyre.radius_m * car.body.mass_kg * GRAVITY);
    let track = car.axles.iter().filter(|axle| !axle.single).map(|axle| axle.track_m).reduce(f32::min);
    let tipping = track.map_or(f32::MAX, |track| track / (2.0 * car.body.centre_of_mass_height_m));
    (SURELY * f64::from(traction.min(pull).min(tipping))).clamp(0.05, STEEPEST)
}

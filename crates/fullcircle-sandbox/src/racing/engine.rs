//! What a car's engine gives its wheels.

use std::f64::consts::TAU;

use fullcircle::sim::car::CarDef;

fn torque(car: &CarDef, rpm: f64) -> f64 {
    let curve = &car.engine.torque_curve_rpm_nm;
    let above = curve.partition_point(|point| f64::from(point[0]) <= rpm);
    let [low, high] =
        [above.saturating_sub(1), above.min(curve.len() - 1)].map(|at| curve[at].map(f64::from));
    low[1] + (high[1] - low[1]) * ((rpm - low[0]) / (high[0] - low[0]).max(1.0)).clamp(0.0, 1.0)
}

/// The engine's radians for each metre travelled.
fn gearing(car: &CarDef, ratio: f32) -> f64 {
    let driven = car.axles.iter().find(|axle| axle.drive > 0.0).unwrap_or(&car.axles[0]);
    f64::from(ratio * car.gearbox.final_drive / driven.tyre.radius_m)
}

/// In newtons, with the throttle shut and with it open, at the speeds that the engine and the car have now.
pub(super) fn present_force(car: &CarDef, rpm: f64, speed: f64) -> [f64; 2] {
    let gearing = (rpm.max(1.0) * TAU / 60.0 / speed.max(1e-3)).min(gearing(car, car.gearbox.ratios[0]));
    let drag = f64::from(car.engine.braking_nm) * (0.3 + 0.7 * rpm / f64::from(car.engine.limit_rpm));
    [-drag, torque(car, rpm)].map(|torque| torque * gearing * f64::from(car.gearbox.efficiency))
}

/// In newtons, at full throttle in the best gear.
pub(super) fn best_force(car: &CarDef, speed: f64) -> f64 {
    let force = |ratio: f32| {
        let rpm = speed * gearing(car, ratio) * 60.0 / TAU;
        if rpm > f64::from(car.engine.limit_rpm) { 0.0 } else { torque(car, rpm) * gearing(car, ratio) }
    };
    let (ratios, steps) = (&car.gearbox.ratios, if car.gearbox.cvt.is_some() { 16_u8 } else { 0 });
    let between = (1..steps).map(|step| {
        ratios[0] * (ratios[ratios.len() - 1] / ratios[0]).powf(f32::from(step) / f32::from(steps))
    });
    ratios.iter().copied().chain(between).map(force).fold(0.0, f64::max) * f64::from(car.gearbox.efficiency)
}

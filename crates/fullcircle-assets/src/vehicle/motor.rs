//! The table `motor`, which is a short way to write a car's `engine`, `clutch` and `gearbox`.

use std::borrow::Cow;
use std::f32::consts::TAU;

use fullcircle_sim::car::{CarDef, ClutchDef, EngineDef, GearboxDef};
use fullcircle_sim::def;
use serde::Deserialize;
use toml::{Table, Value};

use super::faults::Fault;
use super::read;

pub(super) const KEY: &str = "motor";
const REPLACED: [&str; 3] = ["engine", "clutch", "gearbox"];
/// Points on the curve of constant power, which follow it to within 1% over a tenfold range of speed.
const POINTS: u8 = 12;
/// With no inertia given, the motor alone would reach its limit in this many seconds at full torque.
const SPIN_UP: f32 = 0.2;
/// Kilowatts for each newton-metre at 1 rpm.
const KILOWATTS: f32 = TAU / 60e3;

/// An electric motor and its one gear, in the place of `engine`, `clutch` and `gearbox`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Motor {
    /// Its torque from a standstill.
    torque_nm: f32,
    /// Its torque falls as needed to keep within this.
    power_kw: f32,
    /// It makes no torque above this speed.
    limit_rpm: f32,
    /// Its turns for each turn of the wheels.
    ratio: f32,
    /// The torque that it brakes with while the throttle is shut. Left out, it coasts.
    #[serde(default)]
    regeneration_nm: f32,
    /// The share of its torque that reaches the wheels. Left out, it is 0.95.
    efficiency: Option<f32>,
    /// Of its rotor. Left out, it suits the torque.
    inertia_kg_m2: Option<f32>,
}

#[derive(Deserialize)]
struct WithMotor {
    motor: Motor,
}

/// A file that gives a motor drops the engine of what it extends, and the other way round.
pub(super) fn make_room(base: &mut Table, own: &Table) {
    if own.contains_key(KEY) {
        REPLACED.into_iter().for_each(|key| _ = base.remove(key));
    } else if REPLACED.into_iter().all(|key| own.contains_key(key)) {
        base.remove(KEY);
    }
}

pub(super) fn read_car(table: &Table) -> Result<CarDef, Fault> {
    // Copied only if it must be changed, since it may be large.
    let mut table = Cow::Borrowed(table);
    if let Some(motor) = table.contains_key(KEY).then(|| table.to_mut().remove_entry(KEY)).flatten() {
        if let Some(key) = REPLACED.into_iter().find(|&key| table.contains_key(key)) {
            return Err(fault(key.into(), "a car with a motor has none; change the keys of `motor`".into()));
        }
        let WithMotor { motor } = read(&Table::from_iter([motor]))?;
        motor.check()?;
        let (engine, clutch, gearbox) = motor.powertrain();
        let values = [Value::try_from(engine), Value::try_from(clutch), Value::try_from(gearbox)];
        table.to_mut().extend(
            REPLACED.into_iter().zip(values).filter_map(|(key, value)| Some((key.into(), value.ok()?))),
        );
    }
    read(&table)
}

fn fault(field: String, problem: String) -> Fault {
    Fault { field, problem, is_misspelt: false }
}

impl Motor {
    /// Whatever passes this passes the simulation's checks, which would name keys that the file does not have.
    fn check(&self) -> Result<(), Fault> {
        let at_limit = self.torque_nm * self.limit_rpm * KILOWATTS;
        let lightest = self.usual_inertia() / 10.0;
        let ranges = [
            ("torque_nm", Some(self.torque_nm), 0.001, 50_000.0),
            ("limit_rpm", Some(self.limit_rpm), 100.0, 30_000.0),
            ("power_kw", Some(self.power_kw), at_limit / 20.0, 1e6),
            ("ratio", Some(self.ratio), 0.1, 50.0),
            ("regeneration_nm", Some(self.regeneration_nm), 0.0, self.torque_nm.min(10_000.0)),
            ("efficiency", self.efficiency, 0.3, 1.0),
            ("inertia_kg_m2", self.inertia_kg_m2, lightest, 100.0),
        ];
        ranges.into_iter().try_for_each(|(key, value, min, max)| match value {
            Some(value) if !(min..=max).contains(&value) => {
                Err(fault(format!("{KEY}.{key}"), format!("{value} is out of range; use {min} to {max}")))
            }
            _ => Ok(()),
        })
    }

    fn usual_inertia(&self) -> f32 {
        (SPIN_UP * self.torque_nm / (self.limit_rpm * TAU / 60.0)).min(100.0)
    }

    fn powertrain(&self) -> (EngineDef, ClutchDef, GearboxDef) {
        let base_rpm = self.power_kw / (self.torque_nm * KILOWATTS);
        let mut torque_curve_rpm_nm = vec![[0.0, self.torque_nm]];
        if base_rpm < 0.999 * self.limit_rpm {
            torque_curve_rpm_nm.extend((0..=POINTS).map(|point| {
                let times = libm::powf(self.limit_rpm / base_rpm, f32::from(point) / f32::from(POINTS));
                [(base_rpm * times).min(self.limit_rpm), self.torque_nm / times]
            }));
        }
        let engine = def!(EngineDef {
            torque_curve_rpm_nm,
            limit_rpm: self.limit_rpm,
            inertia_kg_m2: self.inertia_kg_m2.unwrap_or(self.usual_inertia()),
            braking_nm: self.regeneration_nm,
            starts_on_throttle: true,
        });
        let gearbox = def!(GearboxDef {
            ratios: vec![1.0],
            reverse_ratio: 1.0,
            final_drive: self.ratio,
            efficiency: self.efficiency.unwrap_or(0.95),
        });
        (engine, def!(ClutchDef { torque_nm: self.torque_nm }), gearbox)
    }
}

/// Whether a table is absent because the car's motor takes its place. It is then missed only once the motor is refused.
pub(super) fn stands_for(car: &Table, key: &str) -> bool {
    car.contains_key(KEY) && REPLACED.contains(&key) && !car.contains_key(key)
}

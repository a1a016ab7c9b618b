//! What real players did with their controls, from a table.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use fullcircle_sim::car::CarControls;

use crate::FileError;
use crate::reading::csv_file::{self, Column};
use crate::reading::error::Errors;
use crate::reading::text::Text;

const MAX_BYTES: usize = 64 << 20;
const MAX_ROWS: usize = 2_000_000;
/// The longest that a row may hold, in seconds.
const MAX_HOLD: f64 = 3600.0;
/// Raw axes overshoot a little, as -128 over 127 does.
const OVERSHOOT: f64 = 0.02;

const COLUMNS: [Column; 7] = [
    Column::required("time_s", &["times", "time", "seconds", "t"]),
    Column::required("steer", &["steer", "steering"]),
    Column::required("throttle", &["throttle"]),
    Column::extra("brake", &["brake"]),
    Column::extra("handbrake", &["handbrake"]),
    Column::extra("driver", &["driver", "player"]),
    Column::extra("stint", &["stint"]),
];

/// One player's recorded controls, with all of their stints end to end. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedDriver {
    /// Each holds from its time until the next. The first is at 0.
    rows: Arc<[(f64, CarControls)]>,
    seconds: f64,
}

impl RecordedDriver {
    /// How long the recording lasts. It is above zero.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The controls at a moment, just as they were recorded. The recording loops.
    pub fn at(&self, seconds: f64) -> CarControls {
        let moment = seconds.rem_euclid(self.seconds);
        self.rows[self.rows.partition_point(|row| row.0 <= moment).saturating_sub(1)].1
    }

    /// `None` if they last no time.
    fn join(stints: impl Iterator<Item = Stint>) -> Option<Self> {
        let (mut rows, mut seconds) = (Vec::new(), 0.0);
        for stint in stints {
            let (first, last) = (stint.first()?.0, stint.last()?.0);
            rows.extend(stint.into_iter().map(|(time, controls)| (seconds + (time - first), controls)));
            seconds += last - first;
        }
        (seconds > 0.0).then(|| Self { rows: rows.into(), seconds })
    }
}

/// Reads recorded players from a CSV file of up to 64 MiB and 2,000,000 rows. There is at least one.
///
/// It needs the columns `time_s`, `steer` and `throttle`, in which a negative value brakes. It may have `brake`,
/// `handbrake`, and whole numbers for `driver` and `stint`. A row holds until the next of its stint.
pub fn load_drivers(path: &Path) -> Result<Vec<RecordedDriver>, FileError> {
    let (text, mut errors) = (Text::read(path, MAX_BYTES)?, Errors::default());
    let rows = csv_file::read(&text, &COLUMNS, MAX_ROWS, &mut errors);
    let rows = errors.keep(rows).unwrap_or_default();
    // A column that any row fills must be filled in all of them.
    let is_given: [bool; 7] =
        std::array::from_fn(|column| rows.iter().any(|row| !row.values[column].is_nan()));
    let mut drivers: BTreeMap<i64, BTreeMap<i64, Stint>> = BTreeMap::new();
    for row in rows {
        let mut add = || {
            let mut values = row.values;
            for (column, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
                if is_given[column] {
                    return Err((format!("{} is empty", COLUMNS[column].name), "give it in every row"));
                }
                *value = 0.0;
            }
            let [time, steer, throttle, brake, handbrake, driver, stint] = values;
            let controls = controls(steer, throttle, brake, handbrake)?;
            let rows = drivers
                .entry(whole("driver", driver)?)
                .or_default()
                .entry(whole("stint", stint)?)
                .or_default();
            rows.last().map_or(Ok(()), |last| check_order(last.0, time))?;
            rows.push((time, controls));
            Ok(())
        };
        errors.keep(add().map_err(|(problem, mend)| text.error_at(row.span.clone(), problem).help(mend)));
        if errors.is_full() {
            break;
        }
    }
    errors.finish()?;
    let drivers: Vec<_> =
        drivers.into_values().filter_map(|stints| RecordedDriver::join(stints.into_values())).collect();
    match drivers.is_empty() {
        true => Err(text
            .error("the recording lasts no time")
            .help("give a driver two rows or more, at different times")),
        false => Ok(drivers),
    }
}

type Stint = Vec<(f64, CarControls)>;

/// A problem, and its mend.
type Mistake = (String, &'static str);

fn controls(steer: f64, throttle: f64, brake: f64, handbrake: f64) -> Result<CarControls, Mistake> {
    let share =
        |name: &str, value: f64, least: f64| match (least - OVERSHOOT..=1.0 + OVERSHOOT).contains(&value) {
            true => Ok(value.clamp(least, 1.0) as f32),
            false => Err((
                format!("{name} is {value}, and must be from {least} to 1"),
                "give it as a share of its full travel",
            )),
        };
    let (steer, throttle) = (share("steer", steer, -1.0)?, share("throttle", throttle, -1.0)?);
    Ok(CarControls {
        steer,
        throttle: throttle.max(0.0),
        brake: share("brake", brake, 0.0)?.max(-throttle),
        handbrake: share("handbrake", handbrake, 0.0)?,
        ..CarControls::default()
    })
}

fn whole(name: &str, value: f64) -> Result<i64, Mistake> {
    match value.fract() == 0.0 && value.abs() < 1e15 {
        true => Ok(value as i64),
        false => Err((
            format!("{name} is {value}, and must be a whole number of up to 15 digits"),
            "number them 1, 2, 3",
        )),
    }
}

fn check_order(last: f64, time: f64) -> Result<(), Mistake> {
    match time - last {
        ..0.0 => Err((
            format!("time_s goes back from {last} to {time}"),
            "sort the rows by time, or give this row another driver or stint",
        )),
        ..=MAX_HOLD => Ok(()),
        _ => Err((
            format!("time_s leaps by over an hour, from {last} to {time}"),
            "give it in seconds, or start another stint",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Vec<RecordedDriver>, FileError> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("drivers.csv"), text).unwrap();
        load_drivers(&folder.path().join("drivers.csv"))
    }

    #[test]
    fn rows_hold_and_stints_follow_each_other() {
        let rows = "7,0,0,-1,1,0\n8,0,0,0,0,0\n7,0,2,0.5,-0.25,1\n7,0,3,0,0,0\n8,0,9,0,0,0\n7,1,10,1,0,0\n7,1,11,0,0,0";
        let drivers = load(&format!("driver,stint,time_s,steer,throttle,handbrake\n{rows}")).unwrap();
        assert_eq!(drivers.iter().map(RecordedDriver::seconds).collect::<Vec<_>>(), [4.0, 9.0]);
        assert_eq!(
            [0.0, 1.9, 2.0, 3.5, 4.5].map(|time| drivers[0].at(time).steer),
            [-1.0, -1.0, 0.5, 1.0, -1.0]
        );
        let CarControls { throttle, brake, handbrake, .. } = drivers[0].at(2.5);
        assert_eq!([throttle, brake, handbrake], [0.0, 0.25, 1.0]);
    }

    #[test]
    fn columns_are_found_by_name() {
        let drivers =
            load("speed_m_s,brake,throttle,steer,time_s\n30,0.5,0.25,-0.125,5\n30,0,0,0,6").unwrap();
        let CarControls { steer, throttle, brake, .. } = drivers[0].at(0.0);
        assert_eq!((drivers.len(), [steer, throttle, brake]), (1, [-0.125, 0.25, 0.5]));
    }

    #[test]
    fn a_bad_row_is_named_by_its_line() {
        for (row, problem) in [
            ("1,0.5,0,1", "goes back"),
            ("1,1e300,0,1", "over an hour"),
            ("1,2,35,1", "steer is 35"),
            ("1,2,0,100", "throttle is 100"),
            ("1,2,NaN,1", "not a number"),
            ("1,2,0", "not a number"),
            (",2,0,1", "driver is empty"),
            ("1.5,2,0,1", "whole number"),
        ] {
            let error = load(&format!("driver,time_s,steer,throttle\n1,1,0,1\n{row}\n1,9,0,1")).unwrap_err();
            assert!(error.line() == Some(3) && error.to_string().contains(problem), "{error}");
        }
        for text in ["", "time_s,steer,throttle", "time_s,steer,throttle\n0,0,1", "time_s,steer\n0,0\n1,0"] {
            assert!(load(text).is_err(), "{text}");
        }
    }
}

//! Checking each part of a scenario's file, with errors that point into it.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use fullcircle_sim::level::{MAX_EXTENT, Spawn};
use fullcircle_sim::model::{Axis, Control};
use fullcircle_sim::{Definition, Input, Kind};

use super::file::{self, Driver};
use super::{Actor, LinkSpec, Push, Role, limits};
use crate::reading::text::Text;
use crate::reading::toml_file;
use crate::{FileError, Reach, load_vehicle_within, preset, presets, props};

pub(super) const TIMES: RangeInclusive<f64> = 0.0..=3600.0;

/// The file, for errors that point at a place in it such as `vehicles.0.at_m`.
pub(super) struct Checker<'a> {
    pub text: &'a Text,
    pub reach: &'a Reach,
}

impl Checker<'_> {
    pub fn error(&self, place: &str, problem: impl Display) -> FileError {
        toml_file::error_in(self.text, place, problem)
    }

    pub fn unknown(&self, place: &str, what: &str, name: &str, names: Vec<&str>) -> FileError {
        let error = self.error(place, format_args!("there is no {what} {name:?}"));
        match toml_file::nearest(name, names.iter().copied()) {
            Some(nearest) => error.help(format_args!("did you mean `{nearest}`?")),
            None => error.help(format_args!("choose from: {}", names.join(", "))),
        }
    }

    pub fn within<T: PartialOrd + Display>(
        &self,
        place: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<T, FileError> {
        toml_file::within(self.text, place, value, range)
    }

    pub fn each_within<T: PartialOrd + Display + Copy>(
        &self,
        place: &str,
        values: [T; 3],
        range: RangeInclusive<T>,
    ) -> Result<[T; 3], FileError> {
        values.iter().try_for_each(|&value| self.within(place, value, range.clone()).map(drop))?;
        Ok(values)
    }

    pub fn name(&self, place: &str, name: String) -> Result<String, FileError> {
        match name.is_empty() || name.len() > 128 || name.contains(char::is_control) {
            true => Err(self.error(place, "a name takes 1 to 128 bytes, with no control characters")),
            false => Ok(name),
        }
    }

    pub fn resolve(&self, place: &str, reference: &str) -> Result<PathBuf, FileError> {
        self.reach
            .resolve(&self.text.path, reference)
            .map_err(|error| toml_file::point(self.text, place, error))
    }

    pub fn link(&self, link: file::Link) -> Result<LinkSpec, FileError> {
        let share = |key: &str, percent: f64| {
            self.within(&format!("link.{key}"), percent, 0.0..=100.0).map(|percent| percent / 100.0)
        };
        let traces = link.traces.map(|[up, down]| {
            Ok::<_, FileError>([self.resolve("link.traces.0", &up)?, self.resolve("link.traces.1", &down)?])
        });
        self.within("link.blackouts_s", link.blackouts_s.len(), 0..=1000)?;
        for (index, &[from, to]) in link.blackouts_s.iter().enumerate() {
            let place = format!("link.blackouts_s.{index}");
            self.within(&place, to, self.within(&place, from, TIMES)?..=*TIMES.end())?;
        }
        Ok(LinkSpec {
            rtt_ms: self.within("link.rtt_ms", link.rtt_ms, 0.0..=2000.0)?,
            jitter_ms: self.within("link.jitter_ms", link.jitter_ms, 0.0..=1000.0)?,
            loss: share("loss_percent", link.loss_percent)?,
            burst: self.within("link.burst", link.burst.unwrap_or(1.0), 1.0..=1000.0)?,
            duplication: share("duplicate_percent", link.duplicate_percent)?,
            reordering: share("reorder_percent", link.reorder_percent)?,
            rate_kbit_s: link
                .rate_kbit_s
                .map(|rate| self.within("link.rate_kbit_s", rate, 8.0..=1e7))
                .transpose()?,
            traces: traces.transpose()?,
            blackouts_s: link.blackouts_s,
        })
    }

    pub fn definition(&self, place: &str, name: &str) -> Result<Definition, FileError> {
        let (place, is_named) =
            (format!("{place}.vehicle"), |prop: &Definition| prop.name.eq_ignore_ascii_case(name.trim()));
        if let Some(found) = preset(name.trim()).or_else(|| props().into_iter().find(is_named)) {
            return Ok(found);
        }
        if Path::new(name).extension().is_none() {
            let built_in = [presets(), props()].concat();
            return Err(self.unknown(
                &place,
                "preset",
                name,
                built_in.iter().map(|known| known.name.as_str()).collect(),
            ));
        }
        Ok(load_vehicle_within(&self.resolve(&place, name)?, self.reach)?.definition)
    }

    pub fn actor(
        &self,
        place: &str,
        vehicle: file::Vehicle,
        definition: usize,
        kind: &Kind,
        figures: &serde_json::Value,
    ) -> Result<Actor, FileError> {
        let at = |key: &str| format!("{place}.{key}");
        let unspoken = match (vehicle.inputs.is_empty(), kind.seats().is_empty()) {
            (false, _) => Driver::Script,
            (true, false) => Driver::Bot,
            (true, true) => Driver::Nobody,
        };
        let driver = vehicle.driver.unwrap_or(unspoken);
        let misfits = [
            (
                driver != Driver::Nobody && kind.seats().is_empty(),
                "driver",
                "it has no seat, so nobody can drive it",
            ),
            (driver != Driver::Script && !vehicle.inputs.is_empty(), "inputs", "only a script has inputs"),
            (
                driver != Driver::Bot && vehicle.top_speed_m_s.is_some(),
                "top_speed_m_s",
                "only a bot has a top speed",
            ),
            (
                vehicle.at_m.is_none() && vehicle.heading_deg.is_some(),
                "heading_deg",
                "a heading needs an at_m",
            ),
        ];
        if let Some((_, key, problem)) = misfits.into_iter().find(|misfit| misfit.0) {
            return Err(self.error(&at(key), problem));
        }
        let role = match driver {
            Driver::Script => Role::Script(self.script(place, &vehicle.inputs, kind)?),
            Driver::Bot => Role::Bot(self.within(
                &at("top_speed_m_s"),
                vehicle.top_speed_m_s.unwrap_or(500.0),
                0.0..=500.0,
            )?),
            Driver::Nobody => Role::Nobody,
        };
        let at_m = vehicle
            .at_m
            .map(|at_m| self.each_within(&at("at_m"), at_m, -MAX_EXTENT..=MAX_EXTENT))
            .transpose()?;
        let heading_deg =
            self.within(&at("heading_deg"), vehicle.heading_deg.unwrap_or(0.0), -360.0..=360.0)?;
        let pushes = vehicle.pushes.iter().enumerate().map(|(index, push)| {
            let place = at(&format!("pushes.{index}.velocity_m_s"));
            Ok(Push {
                at_s: self.within(&at(&format!("pushes.{index}.at_s")), push.at_s, TIMES)?,
                velocity: self.each_within(&place, push.velocity_m_s, -200.0..=200.0)?.into(),
            })
        });
        let (spawn, pushes) =
            (at_m.map(|at_m| Spawn { at_m, heading_deg }), pushes.collect::<Result<_, FileError>>()?);
        let name = vehicle.name.map(|name| self.name(&at("name"), name)).transpose()?;
        let limits = limits::read(self, &at("limits"), "", &vehicle.limits, figures)?;
        Ok(Actor { name, definition, spawn, role, pushes, limits })
    }

    fn script(
        &self,
        place: &str,
        entries: &[file::Inputs],
        kind: &Kind,
    ) -> Result<Vec<(f64, Input)>, FileError> {
        let (mut script, mut input, mut last) = (Vec::new(), Input::default(), 0.0);
        for (index, entry) in entries.iter().enumerate() {
            let at = |key: &str| format!("{place}.inputs.{index}.{key}");
            if self.within(&at("at_s"), entry.at_s, TIMES)? < std::mem::replace(&mut last, entry.at_s) {
                return Err(self.error(&at("at_s"), "this time is earlier than the one before"));
            }
            for (name, value) in &entry.controls.0 {
                let control = kind.control(0, name).ok_or_else(|| {
                    let names: Vec<_> = kind.controls(0).map(|control| control.to_string()).collect();
                    self.unknown(&at(name), "control", name, names.iter().map(String::as_str).collect())
                })?;
                let value = control_value(control, value)
                    .map_err(|wanted| self.error(&at(name), format_args!("it must be {wanted}")))?;
                control.set(&mut input, value);
            }
            script.push((entry.at_s, input));
        }
        Ok(script)
    }
}

/// An error says what the value should have been.
fn control_value(control: Control, value: &toml::Value) -> Result<f32, &'static str> {
    let (range, wanted) = match control.axis() {
        None => return value.as_bool().map(f32::from).ok_or("true or false"),
        Some(Axis::Stick) => (-1.0..=1.0, "a number from -1 to 1"),
        Some(Axis::Angle) => (-7.0..=7.0, "radians, from -7 to 7"),
        Some(_) => (0.0..=1.0, "a number from 0 to 1"),
    };
    toml_file::number(value).filter(|number| range.contains(number)).map(|number| number as f32).ok_or(wanted)
}

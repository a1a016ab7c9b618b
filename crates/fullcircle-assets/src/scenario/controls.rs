//! A driver's controls by the names that a scenario gives them.

use fullcircle_sim::model::{Axis, Cursor};
use fullcircle_sim::{Input, Kind, ModelDef};
use toml::Value;

/// Every vehicle's first buttons.
const EQUIPMENT: [&str; 4] = ["reel_in", "reel_out", "lower_ramp", "raise_ramp"];

pub(super) struct Controls {
    /// Each with the first byte that it takes.
    axes: Vec<(&'static str, Axis, usize)>,
    buttons: Vec<&'static str>,
}

impl Controls {
    pub fn of(kind: &Kind) -> Self {
        let fields = kind.schema().fields()[kind.schema().input_fields()]
            .iter()
            .take_while(|field| field.name() != "buttons");
        let axes = fields.enumerate().filter_map(|(byte, field)| match field.part() {
            Some(0) => Some((field.name(), Axis::Angle, byte)),
            Some(_) => None,
            None => {
                Some((field.name(), if *field.range().start() < 0 { Axis::Stick } else { Axis::Lever }, byte))
            }
        });
        let own: &[&str] = match kind.definition().model {
            ModelDef::Car(_) | ModelDef::Tracked(_) => {
                &["shift_up", "shift_down", "reverse", "start_engine", "stop_engine"]
            }
            ModelDef::Helicopter(_) => &["start_engine", "stop_engine", "unassisted", "land"],
            ModelDef::Character(_) => &["face", "run", "jump"],
            _ => &[],
        };
        Self { axes: axes.collect(), buttons: [&EQUIPMENT[..], own].concat() }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.axes.iter().map(|axis| axis.0).chain(self.buttons.iter().copied())
    }

    /// `None` if there is no such control. An error says what the value should have been.
    pub fn set(&self, input: &mut Input, name: &str, value: &Value) -> Option<Result<(), &'static str>> {
        if let Some(bit) = self.buttons.iter().position(|&button| button == name) {
            let hold =
                |is_held: bool| input.buttons = input.buttons & !(1 << bit) | u16::from(is_held) << bit;
            return Some(value.as_bool().map(hold).ok_or("true or false"));
        }
        let &(_, axis, byte) = self.axes.iter().find(|axis| axis.0 == name)?;
        let (range, wanted, bytes) = match axis {
            Axis::Stick => (-1.0..=1.0, "a number from -1 to 1", 1),
            Axis::Angle => (-7.0..=7.0, "radians, from -7 to 7", 2),
            _ => (0.0..=1.0, "a number from 0 to 1", 1),
        };
        let write = |number: f64| {
            let mut cursor = Cursor::writing(Default::default());
            cursor.write(axis, number as f32);
            input.axes[byte..][..bytes].copy_from_slice(&cursor.input.axes[..bytes]);
        };
        Some(super::number(value).filter(|number| range.contains(number)).map(write).ok_or(wanted))
    }
}

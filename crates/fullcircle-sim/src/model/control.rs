//! Reading and writing an input by the names of its controls, where their type is not known.

use std::fmt;
use std::ops::Range;

use super::{Axis, AxisDef, InputCursor, PackedAngles};
use crate::Input;
use crate::vehicle::Equipment;

/// One axis or button, and its place in an input. It prints as `throttle`, or as `gun.fire` in the part `gun`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control<'a> {
    part: Option<&'a str>,
    name: &'static str,
    axis: Option<Axis>,
    /// Its first byte, or its bit.
    at: usize,
    /// If it is one of two packed angles: 0 for the first, or 1.
    in_pair: Option<usize>,
}

impl<'a> Control<'a> {
    /// The controls that a model [declares](super::Model::controls), as they lie in the input that it is handed.
    pub fn of_model(axes: &[AxisDef], buttons: &[&'static str]) -> impl Iterator<Item = Self> {
        let axes = axes.iter().scan(0, |next, def| {
            let at = std::mem::replace(next, *next + def.axis.bytes());
            Some(Self { part: None, name: def.name, axis: Some(def.axis), at, in_pair: None })
        });
        axes.chain(Self::buttons(buttons, Equipment::BUTTONS))
    }

    pub(crate) fn buttons(names: &[&'static str], first: usize) -> impl Iterator<Item = Self> {
        names.iter().zip(first..).map(|(&name, at)| Self { part: None, name, axis: None, at, in_pair: None })
    }

    /// Where it lies in a seat's input, after so many bytes and buttons of other models.
    pub(crate) fn after(self, bytes: usize, buttons: usize, part: Option<&'a str>) -> Self {
        Self { part, at: self.at + if self.axis.is_some() { bytes } else { buttons }, ..self }
    }

    /// Where it lies once two of its model's angles are packed.
    pub(crate) fn packed(self, pair: Option<PackedAngles>) -> Self {
        match pair.filter(|_| self.axis.is_some()).and_then(|pair| self.at.checked_sub(pair.at)) {
            None => self,
            Some(0) => Self { in_pair: Some(0), ..self },
            Some(2) => Self { at: self.at - 1, in_pair: Some(1), ..self },
            Some(_) => Self { at: self.at - 1, ..self },
        }
    }

    /// If it is packed: the bytes that its pair takes, that pair by itself and unpacked, and its own place there.
    fn unpacked(&self, input: Input) -> Option<(Range<usize>, Input, Self)> {
        let (place, mut pair) = (self.in_pair?, Input::default());
        let bytes = self.at - place..self.at - place + 3;
        pair.axes[..3].copy_from_slice(&input.axes[bytes.clone()]);
        Some((bytes, PackedAngles { at: 0 }.unpack(pair), Self { at: 2 * place, in_pair: None, ..*self }))
    }

    pub(crate) fn is_called(&self, path: &str) -> bool {
        path.strip_suffix(self.name).is_some_and(|start| match self.part {
            Some(part) => start.strip_suffix('.') == Some(part),
            None => start.is_empty(),
        })
    }

    /// Its name, without its part's.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it measures, or `None` for a button.
    pub fn axis(&self) -> Option<Axis> {
        self.axis
    }

    /// Its value in an input. A button is 0 or 1.
    pub fn get(&self, input: Input) -> f32 {
        if let Some((_, pair, plain)) = self.unpacked(input) {
            return plain.get(pair);
        }
        let mut cursor = InputCursor::at(input, self.at);
        match self.axis {
            Some(axis) => cursor.read(axis),
            None => cursor.is_held().into(),
        }
    }

    /// Sets it in an input. An axis is clamped, a button is held from 0.5, and NaN is zero.
    pub fn set(&self, input: &mut Input, value: f32) {
        if let Some((bytes, mut pair, plain)) = self.unpacked(*input) {
            plain.set(&mut pair, value);
            return input.axes[bytes].copy_from_slice(&PackedAngles { at: 0 }.pack(pair).axes[..3]);
        }
        let mut cursor = InputCursor::at(*input, self.at);
        match self.axis {
            Some(axis) => cursor.write(axis, value),
            None => cursor.hold(value >= 0.5),
        }
        *input = cursor.input;
    }
}

impl fmt::Display for Control<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.part.into_iter().try_for_each(|part| write!(f, "{part}."))?;
        f.write_str(self.name)
    }
}

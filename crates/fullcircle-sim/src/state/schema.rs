//! The list of fields that a kind of entity has.

use smallvec::SmallVec;

use super::{BODY_FIELDS, Body, Field, State, body_fields};
use crate::Input;

/// The fields of one kind of entity: the body's, then its last input's, its model's and its fittings'.
///
/// Encoding, deltas, hashes and diffs all follow from this list.
#[derive(Debug)]
pub struct Schema {
    fields: Vec<Field>,
    /// How many of the fields after the body's hold input: the axes, then the buttons.
    controls: usize,
    initial: State,
}

impl Schema {
    pub(crate) fn new(controls: &[Field], model: Vec<(Field, i64)>) -> Self {
        let zeroed = body_fields().chain(controls.iter().copied()).map(|field| (field, 0));
        let (fields, values) = zeroed.chain(model).unzip();
        let mut initial = State { values };
        initial.set_body(&Body::default());
        Self { fields, controls: controls.len(), initial }
    }

    /// Every field, in the order of [`State::values`].
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The state of a new entity at the origin.
    pub fn initial(&self) -> &State {
        &self.initial
    }

    /// Builds a state from grid steps, or `None` if their number is wrong or one is out of range.
    pub fn state(&self, values: &[i64]) -> Option<State> {
        self.admits(values).then(|| State { values: SmallVec::from_slice(values) })
    }

    pub(crate) fn admits(&self, values: &[i64]) -> bool {
        values.len() == self.fields.len()
            && self.fields.iter().zip(values).all(|(field, value)| field.range().contains(value))
    }

    /// The values of the fields with this name, in their unit: one, or one for each like part.
    pub fn read<'a>(&'a self, state: &'a State, name: &'a str) -> impl Iterator<Item = f64> + 'a {
        let named = self.fields.iter().zip(state.values()).filter(move |(field, _)| field.name() == name);
        named.map(|(field, &steps)| field.value(steps))
    }

    /// A state of another schema as one of this. Fields are matched by name and part and kept within their
    /// ranges, and the rest start as new.
    pub fn adopt(&self, from: &Self, state: &State) -> State {
        let mut adopted = self.initial.clone();
        for (field, value) in self.fields.iter().zip(&mut adopted.values) {
            let mut old = from.fields.iter().zip(state.values());
            match old.find(|(old, _)| (old.name(), old.part()) == (field.name(), field.part())) {
                Some((old, &steps)) if old == field => *value = steps,
                Some((old, &steps)) => *value = field.round(old.value(steps)),
                None => {}
            }
        }
        adopted
    }

    /// The first field with this name, or 0 if there is none.
    pub(crate) fn first(&self, state: &State, name: &str) -> f32 {
        self.read(state, name).next().unwrap_or(0.0) as f32
    }

    /// The fields in which two states differ, with both values in the field's unit.
    pub fn diff<'a>(&'a self, a: &'a State, b: &'a State) -> impl Iterator<Item = (&'a Field, f64, f64)> {
        let pairs = self.fields.iter().zip(a.values().iter().zip(b.values()));
        pairs.filter(|(_, (a, b))| a != b).map(|(field, (&a, &b))| (field, field.value(a), field.value(b)))
    }

    /// A predicted state, with the fields that only the server may announce, such as damage, taken from
    /// a state that it has confirmed.
    pub fn as_shown(&self, predicted: &State, confirmed: &State) -> State {
        let mut shown = predicted.clone();
        let fields = self.fields.iter().zip(shown.values.iter_mut().zip(confirmed.values()));
        fields
            .filter(|(field, _)| field.awaits_confirmation)
            .for_each(|(_, (shown, confirmed))| *shown = *confirmed);
        shown
    }

    /// Whether entities of this kind take input.
    pub(crate) fn is_driven(&self) -> bool {
        self.controls > 0
    }

    /// The input that led to this state, less whatever the model ignores.
    pub fn input(&self, state: &State) -> Input {
        let mut input = Input::default();
        let held = state.values.get(BODY_FIELDS..BODY_FIELDS + self.controls);
        if let Some((&buttons, axes)) = held.and_then(<[i64]>::split_last) {
            input.buttons = buttons as u16;
            for (axis, &value) in input.axes.iter_mut().zip(axes) {
                *axis = value as u8;
            }
        }
        input
    }

    /// The part of an input that this kind reads. Inputs that are equal after this have equal effects.
    pub fn relevant(&self, mut input: Input) -> Input {
        let Some(axes) = self.controls.checked_sub(1) else { return Input::default() };
        input.axes[axes..].fill(0);
        input.buttons &= *self.fields[BODY_FIELDS + axes].range().end() as u16;
        input
    }

    pub(crate) fn set_input(&self, state: &mut State, input: Input) {
        let input = self.relevant(input);
        let held = &mut state.values[BODY_FIELDS..BODY_FIELDS + self.controls];
        let Some((buttons, axes)) = held.split_last_mut() else { return };
        *buttons = i64::from(input.buttons);
        for ((slot, field), raw) in axes.iter_mut().zip(&self.fields[BODY_FIELDS..]).zip(input.axes) {
            *slot = if *field.range().start() < 0 { i64::from(raw as i8) } else { i64::from(raw) };
        }
    }

    pub(crate) fn model_values<'a>(&self, state: &'a State) -> &'a [i64] {
        &state.values[BODY_FIELDS + self.controls..]
    }

    pub(crate) fn model_values_mut<'a>(&self, state: &'a mut State) -> &'a mut [i64] {
        &mut state.values[BODY_FIELDS + self.controls..]
    }
}

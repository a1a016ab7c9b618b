//! The list of fields that a kind of entity has.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Body, Field, State, body_fields};
use crate::Input;

/// The fields of one kind of entity: the body's, then its last inputs', its models' and its fittings'.
///
/// Encoding, deltas, hashes and diffs all follow from this list.
///
/// ```
/// use fullcircle_sim::{Body, Setting, SettingDef, Vec3};
/// # use fullcircle_assets::{builtin_level, presets};
///
/// let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
/// let kind = &setting.kinds()[0];
/// let parked = kind.state_at(Body::default())?;
/// let moving = kind.state_at(Body { velocity: Vec3::X * 2.5, ..Body::default() })?;
/// let changes = kind.schema().diff(&parked, &moving);
/// let changes = changes.map(|(field, old, new)| format!("{field}: {old} to {new}"));
/// assert_eq!(changes.collect::<Vec<_>>(), ["velocity[0]: 0 to 2.5"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Schema {
    fields: Vec<Field>,
    /// Each seat that has controls, in order, and the fields that hold its input: the axes, then the buttons.
    stations: Vec<(u8, Range<usize>)>,
    /// Where the models' fields begin.
    pub(crate) models_at: usize,
    /// The names of the kind's parts, by which their fields are known in another schema.
    owners: Vec<String>,
    initial: State,
}

impl Schema {
    pub(crate) fn new(seats: Vec<(u8, Vec<Field>)>, models: Vec<(Field, i64)>, owners: Vec<String>) -> Self {
        let (mut zeroed, mut stations): (Vec<Field>, _) = (body_fields().collect(), Vec::new());
        for (seat, fields) in seats {
            stations.push((seat, zeroed.len()..zeroed.len() + fields.len()));
            zeroed.extend(fields);
        }
        let models_at = zeroed.len();
        let (fields, values) = zeroed.into_iter().map(|field| (field, 0)).chain(models).unzip();
        let mut initial = State { values };
        initial.set_body(&Body::default());
        Self { fields, stations, models_at, owners, initial }
    }

    /// A hash of how the fields are laid out. Peers whose schemas differ cannot read each other's states.
    pub fn layout_hash(&self) -> u64 {
        let numbers = self.fields.iter().flat_map(|field| {
            let (name, range) = (xxhash_rust::xxh3::xxh3_64(field.name().as_bytes()), field.range());
            let shift = field.watched_shift().map_or(u64::MAX, u64::from);
            [
                name,
                field.step().to_bits(),
                *range.start() as u64,
                *range.end() as u64,
                shift,
                field.is_paired().into(),
            ]
        });
        numbers.fold(0, crate::numeric::random::fold)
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
            match old.find(|(old, _)| from.identity(old) == self.identity(field)) {
                Some((old, &steps)) if old == field => *value = steps,
                Some((old, &steps)) => *value = field.round(old.value(steps)),
                None => {}
            }
        }
        adopted
    }

    fn identity(&self, field: &Field) -> (&'static str, Option<usize>, Option<&String>) {
        (field.name(), field.part(), field.owner.and_then(|owner| self.owners.get(usize::from(owner))))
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

    /// Which of its fields hold the seats' last inputs.
    pub fn input_fields(&self) -> Range<usize> {
        self.stations.first().map_or(self.models_at, |(_, fields)| fields.start)..self.models_at
    }

    /// Whether entities of this kind take input.
    pub(crate) fn is_driven(&self) -> bool {
        !self.stations.is_empty()
    }

    /// The seats that have controls, in order.
    pub fn stations(&self) -> impl ExactSizeIterator<Item = u8> {
        self.stations.iter().map(|(seat, _)| *seat)
    }

    #[inline]
    fn station(&self, seat: u8) -> Range<usize> {
        self.stations.iter().find(|station| station.0 == seat).map_or(0..0, |(_, fields)| fields.clone())
    }

    /// The driver's input that led to this state, less whatever the model ignores.
    pub fn input(&self, state: &State) -> Input {
        self.input_at(state, 0)
    }

    /// As [`input`](Self::input), for any seat.
    pub fn input_at(&self, state: &State, seat: u8) -> Input {
        let mut input = Input::default();
        if let Some((&buttons, axes)) = state.values.get(self.station(seat)).and_then(<[i64]>::split_last) {
            input.buttons = buttons as u16;
            input.axes =
                axes.iter().rfold(0, |bytes, &axis| bytes << 8 | u64::from(axis as u8)).to_le_bytes();
        }
        input
    }

    /// The part of a seat's input that this kind reads. Inputs that are equal after this have equal effects.
    pub fn relevant(&self, seat: u8, mut input: Input) -> Input {
        let Some((buttons, axes)) = self.fields[self.station(seat)].split_last() else {
            return Input::default();
        };
        input.axes =
            (u64::from_le_bytes(input.axes) & !u64::MAX.unbounded_shl(8 * axes.len() as u32)).to_le_bytes();
        input.buttons &= *buttons.range().end() as u16;
        input
    }

    pub(crate) fn set_input(&self, state: &mut State, seat: u8, input: Input) {
        let (input, station) = (self.relevant(seat, input), self.station(seat));
        let Some((buttons, axes)) = state.values[station.clone()].split_last_mut() else { return };
        *buttons = i64::from(input.buttons);
        for ((slot, field), raw) in axes.iter_mut().zip(&self.fields[station]).zip(input.axes) {
            *slot = if *field.range().start() < 0 { i64::from(raw as i8) } else { i64::from(raw) };
        }
    }

    pub(crate) fn model_values<'a>(&self, state: &'a State) -> &'a [i64] {
        &state.values[self.models_at..]
    }

    pub(crate) fn model_values_mut<'a>(&self, state: &'a mut State) -> &'a mut [i64] {
        &mut state.values[self.models_at..]
    }
}

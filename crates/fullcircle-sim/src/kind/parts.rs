//! A kind's custom models and fields, by type and by name.

use std::any::Any;

use super::Kind;
use crate::model::{Control, CustomModel, Module};
use crate::state::{Field, Load};
use crate::vehicle::Equipment;
use crate::{Input, KindId, State};

impl Kind {
    /// Its own model or its first part, whichever is an `M`. With a name, it is the part that has that name.
    fn module<M: CustomModel>(&self, name: Option<&str>) -> Option<(&Module, &M)> {
        let mut named = self.modules.iter().filter(|module| name.is_none() || module.part.as_deref() == name);
        named.find_map(|module| Some((module, (&*module.model as &dyn Any).downcast_ref()?)))
    }

    fn load<M: CustomModel>(&self, name: Option<&str>, state: &State) -> Option<M::State> {
        let (module, model) = self.module::<M>(name)?;
        let values = state.values().get(self.schema.models_at..)?.get(module.values.clone())?;
        let mut own = model.initial();
        model.fields(&mut own, &mut Load(values.iter()));
        Some(own)
    }

    /// Its own model, or else its first part, if that is an `M`.
    pub fn model<M: CustomModel>(&self) -> Option<&M> {
        self.module(None).map(|(_, model)| model)
    }

    /// The part with this name, if it is an `M`.
    pub fn part<M: CustomModel>(&self, name: &str) -> Option<&M> {
        self.module(Some(name)).map(|(_, model)| model)
    }

    /// The state of its [`model`](Self::model), for signals. In a watched entity, whatever is not a signal
    /// is as new.
    pub fn read<M: CustomModel>(&self, state: &State) -> Option<M::State> {
        self.load::<M>(None, state)
    }

    /// As [`read`](Self::read), for the part with this name.
    pub fn read_part<M: CustomModel>(&self, name: &str, state: &State) -> Option<M::State> {
        self.load::<M>(Some(name), state)
    }

    /// A seat's input with the controls of one of its parts put in, or `None` if there is no such part.
    ///
    /// A part that has a seat to itself needs none of this: its controls turn into that seat's input.
    pub fn with_part(&self, seat: impl Into<Input>, name: &str, controls: impl Into<Input>) -> Option<Input> {
        let module = self.modules.iter().find(|module| module.part.as_deref() == Some(name))?;
        Some(module.insert(seat.into(), controls.into()))
    }

    /// Every control of a seat: its models' in turn, and then for the driver those of [`Equipment`].
    pub fn controls(&self, seat: u8) -> impl Iterator<Item = Control<'_>> {
        let own = self
            .modules
            .iter()
            .filter(move |module| self.seat_of(module) == Some(seat) && !module.shares_controls)
            .flat_map(|module| {
                let ((axes, buttons), before) =
                    (module.model.controls(), module.buttons.start - Equipment::BUTTONS);
                Control::of_model(axes, buttons).map(move |it| {
                    it.packed(module.packed).after(module.axes.start, before, module.part.as_deref())
                })
            });
        let equipment: &[_] = if seat == 0 && self.is_driven() { &Equipment::NAMES } else { &[] };
        own.chain(Control::buttons(equipment, 0))
    }

    /// The control of a seat that has this name, such as `throttle` or `gun.fire`.
    pub fn control(&self, seat: u8, name: &str) -> Option<Control<'_>> {
        self.controls(seat).find(|control| control.is_called(name))
    }

    /// The seat that works the model whose field is at this place in the state, if that model has controls.
    pub fn seat_behind(&self, field: usize) -> Option<u8> {
        self.seat_of(self.module_of(field)?)
    }

    /// The seat that works the first of its models that makes a kind, if that model has controls.
    pub fn seat_making(&self, product: KindId) -> Option<u8> {
        let makes = |module: &&Module| {
            self.products.get(module.products.clone()).is_some_and(|own| own.contains(&product))
        };
        self.seat_of(self.modules.iter().find(makes)?)
    }

    fn seat_of(&self, module: &Module) -> Option<u8> {
        self.schema.stations().nth(module.station).filter(|_| module.axes.len() + module.buttons.len() > 0)
    }

    /// The names of the custom models and tyres that it is made of.
    pub fn custom_models(&self) -> impl Iterator<Item = &'static str> {
        self.modules.iter().filter_map(|module| module.registered).chain(self.tyres.iter().copied())
    }

    /// The custom model that declares the field at this place in the state.
    pub(crate) fn custom_model_of(&self, field: usize) -> Option<&'static str> {
        self.module_of(field)?.registered
    }

    /// A field's whole name, such as `wheel_spin[2]`, or `gun.yaw` for a field of the part called `gun`.
    pub fn path_of(&self, field: &Field) -> String {
        match field.owner.and_then(|owner| self.definition.model.parts().get(usize::from(owner))) {
            Some(part) => format!("{}.{field}", part.name),
            None => field.to_string(),
        }
    }

    /// The value of the field that has this [path](Self::path_of), in its unit.
    pub fn value(&self, state: &State, path: &str) -> Option<f64> {
        let at = self.field_at(path)?;
        Some(self.schema.fields()[at].value(*state.values().get(at)?))
    }

    pub(crate) fn field_at(&self, path: &str) -> Option<usize> {
        let all = || self.schema.fields().iter().map(|field| self.path_of(field)).zip(0..).collect();
        self.paths.get_or_init(all).get(path).copied()
    }

    /// Whether one of its models declares the field at this place in the state.
    pub(crate) fn is_model_field(&self, field: usize) -> bool {
        self.module_of(field).is_some()
    }

    fn module_of(&self, field: usize) -> Option<&Module> {
        let at = field.checked_sub(self.schema.models_at)?;
        self.modules.iter().find(|module| module.values.contains(&at))
    }
}

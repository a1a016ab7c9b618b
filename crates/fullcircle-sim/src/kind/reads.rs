//! Checking what a kind's models have asked to read of their entity.

use std::collections::BTreeSet;

use super::Kind;
use crate::DefError;
use crate::check::{Checked, Under, require};
use crate::model::{AnyModel, Control};

impl Kind {
    /// The place of a field that a model reads. `parts` is what the definition calls its list of them.
    pub(super) fn find_read(&self, (path, part): &(String, Option<u8>), parts: &str) -> Checked<usize> {
        let found = self.field_at(path).ok_or_else(|| {
            // One of each run of like fields is enough to show how they are written.
            let firsts =
                self.schema.fields().iter().filter(|field| field.part().is_none_or(|part| part == 0));
            let known =
                Vec::from_iter(firsts.map(|field| self.path_of(field)).collect::<BTreeSet<_>>()).join(", ");
            DefError::new(
                "behaviour",
                format_args!("it reads the field {path:?}, which this kind lacks; it has {known}"),
            )
        });
        match *part {
            Some(part) => found.under_item(parts, part.into()),
            None => found,
        }
    }
}

/// Either may have more controls than the other, as cars differ in how many they read.
pub(super) fn check_shared_controls(vehicle: &dyn AnyModel, part: &dyn AnyModel) -> Checked {
    let ((axes, buttons), (part_axes, part_buttons)) = (vehicle.controls(), part.controls());
    require(
        axes.len() + buttons.len() > 0,
        "behaviour",
        "it shares its vehicle's controls, and there are none",
    )?;
    let axes = Control::of_model(axes, &[]).zip(Control::of_model(part_axes, &[]));
    let mut pairs = axes.chain(Control::of_model(&[], buttons).zip(Control::of_model(&[], part_buttons)));
    pairs.try_for_each(|(own, wanted)| {
        let problem = format_args!(
            "it shares the controls of another sort of vehicle: its {wanted} is not this one's {own}"
        );
        require(own == wanted, "behaviour", problem)
    })
}

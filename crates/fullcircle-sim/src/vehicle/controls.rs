//! Giving an input's axes and buttons their names.

use crate::Input;
use crate::state::Field;

/// The buttons that every vehicle has. Each acts while it is held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Equipment {
    /// Every winch that has something on its line winds in.
    pub reel_in: bool,
    /// Or pays out.
    pub reel_out: bool,
    /// The ramp opens.
    pub lower_ramp: bool,
    /// The ramp shuts.
    pub raise_ramp: bool,
}

impl Equipment {
    /// A model's own buttons come after these.
    pub(crate) const BUTTONS: usize = 4;

    pub(crate) fn of(input: Input) -> Self {
        let [reel_in, reel_out, lower_ramp, raise_ramp] =
            [0, 1, 2, 3].map(|bit| input.buttons >> bit & 1 == 1);
        Self { reel_in, reel_out, lower_ramp, raise_ramp }
    }

    pub(crate) fn buttons(self) -> u16 {
        let held = [self.reel_in, self.reel_out, self.lower_ramp, self.raise_ramp];
        (0..).zip(held).map(|(bit, held)| u16::from(held) << bit).sum()
    }
}

/// An axis from -1 to 1.
pub(crate) mod stick {
    pub(crate) const READ: fn(&super::Input, usize) -> f32 = super::Input::stick;
    pub(crate) const WRITE: fn(&mut super::Input, usize, f32) = super::Input::set_stick;

    pub(crate) const fn field(name: &'static str) -> super::Field {
        super::Field::whole(name, "1/127", -128, 127)
    }
}

/// An axis from 0 to 1.
pub(crate) mod lever {
    pub(crate) const READ: fn(&super::Input, usize) -> f32 = super::Input::lever;
    pub(crate) const WRITE: fn(&mut super::Input, usize, f32) = super::Input::set_lever;

    pub(crate) const fn field(name: &'static str) -> super::Field {
        super::Field::whole(name, "1/255", 0, 255)
    }
}

/// Declares a model's controls once: the struct, its fields in the state, and its place in an `Input`.
macro_rules! controls {
    (
        $(#[$doc:meta])*
        $name:ident {
            $($(#[$axis_doc:meta])* $axis:ident: $sort:ident $(watched $shift:literal)?,)*
        }
        buttons {
            $($(#[$button_doc:meta])* $button:ident,)*
        }
    ) => {
        $(#[$doc])*
        ///
        /// Turning this into an [`Input`](crate::Input) clamps each axis, and makes NaN zero.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[$axis_doc])* pub $axis: f32,)*
            $($(#[$button_doc])* pub $button: bool,)*
            /// The winches and the ramp.
            pub equipment: $crate::vehicle::Equipment,
        }

        impl $name {
            pub(crate) const FIELDS: &[$crate::Field] = &[
                $($crate::vehicle::controls::$sort::field(stringify!($axis))$(.watched($shift))?,)*
                $crate::Field::whole("buttons", "", 0, {
                    let own: &[&str] = &[$(stringify!($button)),*];
                    (1 << ($crate::vehicle::Equipment::BUTTONS + own.len())) - 1
                }),
            ];
        }

        impl From<$name> for $crate::Input {
            #[inline]
            fn from(controls: $name) -> Self {
                let mut input = Self { buttons: controls.equipment.buttons(), ..Self::default() };
                let axes = [$(($crate::vehicle::controls::$sort::WRITE, controls.$axis)),*];
                for (axis, (write, value)) in axes.into_iter().enumerate() {
                    write(&mut input, axis, value);
                }
                let held: &[bool] = &[$(controls.$button),*];
                for (bit, &held) in ($crate::vehicle::Equipment::BUTTONS..).zip(held) {
                    input.buttons |= u16::from(held) << bit;
                }
                input
            }
        }

        impl From<$crate::Input> for $name {
            #[inline]
            fn from(input: $crate::Input) -> Self {
                let [$($axis),*] = std::array::from_fn(|axis| axis);
                let [$($button),*] = std::array::from_fn(|bit| {
                    input.buttons >> ($crate::vehicle::Equipment::BUTTONS + bit) & 1 == 1
                });
                Self {
                    $($axis: $crate::vehicle::controls::$sort::READ(&input, $axis),)*
                    $($button,)*
                    equipment: $crate::vehicle::Equipment::of(input),
                }
            }
        }
    };
}

pub(crate) use controls;

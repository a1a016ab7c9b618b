//! Giving an input's axes and buttons their names.

use std::f32::consts::TAU;

use crate::Input;
use crate::numeric::float::nearest;
use crate::state::Field;
use crate::vehicle::Equipment;

/// What an axis measures. Writing one clamps it, and makes NaN zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axis {
    /// From -1 to 1, in 8 bits.
    Stick,
    /// From 0 to 1, in 8 bits.
    Lever,
    /// Radians, wrapped to a half turn each way, in 16 bits. It takes two of an input's eight axes.
    Angle,
}

impl Axis {
    pub(super) fn bytes(self) -> usize {
        if self == Self::Angle { 2 } else { 1 }
    }
}

/// One named axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxisDef {
    pub(super) name: &'static str,
    pub(super) axis: Axis,
    watched_shift: Option<u8>,
}

impl AxisDef {
    /// An axis that only those who predict the entity get.
    pub const fn new(name: &'static str, axis: Axis) -> Self {
        Self { name, axis, watched_shift: None }
    }

    /// Also sent to those who only watch, without its lowest `shift` bits.
    pub const fn watched(self, shift: u8) -> Self {
        Self { watched_shift: Some(shift), ..self }
    }

    /// One for each byte of an input that it takes.
    pub(crate) fn fields(&self) -> Vec<Field> {
        let byte = |unit: &'static str| Field::whole(self.name, unit, 0, 255);
        let fields = match self.axis {
            Axis::Stick => vec![Field::whole(self.name, "1/127", -128, 127)],
            Axis::Lever => vec![byte("1/255")],
            Axis::Angle => vec![byte("1/256 turn").of_part(0), byte("1/65536 turn").of_part(1)],
        };
        fields
            .into_iter()
            .map(|field| self.watched_shift.map_or(field, |shift| field.watched(shift)))
            .collect()
    }
}

/// A model's view of an [`Input`]. Declare one with [`controls!`](crate::controls).
pub trait Controls: Copy + Default + From<Input> + Into<Input> {
    /// In the order in which they lie in an input.
    const AXES: &'static [AxisDef];
    /// The names of its buttons, besides the four of [`Equipment`].
    const BUTTONS: &'static [&'static str];
}

impl Controls for () {
    const AXES: &'static [AxisDef] = &[];
    const BUTTONS: &'static [&'static str] = &[];
}

/// For a model that [declares](super::Model::controls) its controls as it runs.
impl Controls for Input {
    const AXES: &'static [AxisDef] = &[];
    const BUTTONS: &'static [&'static str] = &[];
}

impl From<Input> for () {
    fn from(_: Input) {}
}

impl From<()> for Input {
    fn from((): ()) -> Self {
        Self::default()
    }
}

/// Reads or writes an input's axes and buttons in turn. The conversions that [`controls!`](crate::controls) writes use
/// this, and so can an implementation of [`Controls`] by hand. Whatever lies past the input's end reads as released.
#[derive(Clone, Copy, Debug)]
pub struct InputCursor {
    /// What it reads, or has written so far.
    pub input: Input,
    axis: usize,
    button: u32,
}

impl InputCursor {
    /// At the start of an input. Its equipment's buttons come first, and are returned.
    #[inline]
    pub fn reading(input: Input) -> (Self, Equipment) {
        (Self { input, axis: 0, button: Equipment::BUTTONS as u32 }, Equipment::of(input))
    }

    /// At the start of an input that holds only the equipment's buttons.
    #[inline]
    pub fn writing(equipment: Equipment) -> Self {
        Self::reading(Input { buttons: equipment.buttons(), ..Input::default() }).0
    }

    /// At one byte, or at one bit.
    pub(super) fn at(input: Input, place: usize) -> Self {
        Self { input, axis: place, button: place as u32 }
    }

    #[inline]
    fn next_byte(&mut self) -> Option<&mut u8> {
        self.axis += 1;
        self.input.axes.get_mut(self.axis - 1)
    }

    #[inline]
    fn next_bit(&mut self) -> u16 {
        self.button += 1;
        1_u16.unbounded_shl(self.button - 1)
    }

    /// Reads the next axis.
    #[inline]
    pub fn read(&mut self, axis: Axis) -> f32 {
        let mut byte = || self.next_byte().map_or(0, |byte| *byte);
        match axis {
            Axis::Stick => f32::from((byte() as i8).max(-127)) / 127.0,
            Axis::Lever => f32::from(byte()) / 255.0,
            Axis::Angle => f32::from(i16::from_be_bytes([byte(), byte()])) * (TAU / 65536.0),
        }
    }

    /// Writes the next axis. The value is clamped, and NaN is zero.
    #[inline]
    pub fn write(&mut self, axis: Axis, value: f32) {
        let mut put = |byte: u8| self.next_byte().into_iter().for_each(|slot| *slot = byte);
        match axis {
            Axis::Stick => put(((value * 127.0 + 0.5_f32.copysign(value)) as i8).max(-127) as u8),
            Axis::Lever => put((value * 255.0 + 0.5) as u8),
            Axis::Angle => {
                (nearest(f64::from(value / TAU) * 65536.0) as u16).to_be_bytes().into_iter().for_each(put)
            }
        }
    }

    /// Reads the next button.
    #[inline]
    pub fn is_held(&mut self) -> bool {
        self.next_bit() & self.input.buttons != 0
    }

    /// Writes the next button.
    #[inline]
    pub fn hold(&mut self, is_held: bool) {
        let bit = self.next_bit();
        self.input.buttons = self.input.buttons & !bit | (bit * u16::from(is_held));
    }
}

/// Declares a model's controls once: the struct, its fields in the state, and its place in an [`Input`].
///
/// Each axis is an [`Axis`](crate::model::Axis). With `watched 5`, distant players get it too, less five bits.
/// One seat has room for 8 axes and 12 buttons, which a vehicle shares with the parts worked from that seat.
///
/// ```
/// fullcircle_sim::controls! {
///     /// A rider's hands.
///     pub struct SledControls {
///         steer: Stick,
///         throttle: Lever watched 5,
///     }
///     buttons { horn, }
/// }
///
/// let input = fullcircle_sim::Input::from(SledControls { throttle: 7.0, horn: true, ..Default::default() });
/// assert_eq!(SledControls::from(input).throttle, 1.0);
/// ```
#[macro_export]
macro_rules! controls {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$axis_doc:meta])* $axis:ident: $sort:ident $(watched $shift:literal)?),* $(,)?
        }
        buttons {
            $($(#[$button_doc:meta])* $button:ident),* $(,)?
        }
    ) => {
        $(#[$doc])*
        ///
        /// End its literals with `..Default::default()`. Turning it into an `Input` clamps each axis, and makes NaN zero.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $visibility struct $name {
            $($(#[$axis_doc])* pub $axis: f32,)*
            $($(#[$button_doc])* pub $button: bool,)*
            /// The winches and the ramp. Only the driver works them.
            pub equipment: $crate::vehicle::Equipment,
            /// Stands for the controls that a later version may add. Never name it: end a literal with
            /// `..Default::default()`, and a pattern with `..`.
            pub __rest: (),
        }

        impl $name {
            /// The default, for use in constants.
            pub const RELEASED: Self = Self {
                $($axis: 0.0,)*
                $($button: false,)*
                equipment: $crate::vehicle::Equipment::RELEASED,
                __rest: (),
            };
        }

        impl $crate::model::Controls for $name {
            const AXES: &'static [$crate::model::AxisDef] = &[
                $($crate::model::AxisDef::new(stringify!($axis), $crate::model::Axis::$sort)$(.watched($shift))?,)*
            ];
            const BUTTONS: &'static [&'static str] = &[$(stringify!($button)),*];
        }

        impl From<$name> for $crate::Input {
            #[inline]
            fn from(controls: $name) -> Self {
                let cursor = &mut $crate::model::InputCursor::writing(controls.equipment);
                $(cursor.write($crate::model::Axis::$sort, controls.$axis);)*
                $(cursor.hold(controls.$button);)*
                cursor.input
            }
        }

        impl From<$crate::Input> for $name {
            #[inline]
            fn from(input: $crate::Input) -> Self {
                let (ref mut _cursor, equipment) = $crate::model::InputCursor::reading(input);
                Self {
                    $($axis: _cursor.read($crate::model::Axis::$sort),)*
                    $($button: _cursor.is_held(),)*
                    equipment,
                    __rest: (),
                }
            }
        }
    };
}

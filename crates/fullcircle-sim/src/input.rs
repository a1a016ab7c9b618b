//! What a driver asks for in one tick.

/// One tick of a driver's intent: eight axes of 8 bits, and 16 buttons.
///
/// Every bit pattern is a valid input, and the default has everything released. A model gives the
/// axes their meaning; see [`CarControls`](crate::car::CarControls).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// Levers count 0 to 255. Sticks count -127 to 127, in two's complement.
    pub axes: [u8; Self::AXES],
    /// One bit for each button, set while it is held.
    pub buttons: u16,
}

impl Input {
    /// How many axes an input has.
    pub const AXES: usize = 8;

    pub(crate) fn lever(&self, axis: usize) -> f32 {
        f32::from(self.axes[axis]) / 255.0
    }

    pub(crate) fn stick(&self, axis: usize) -> f32 {
        f32::from((self.axes[axis] as i8).max(-127)) / 127.0
    }

    /// The cast saturates, and turns NaN into 0.
    pub(crate) fn set_lever(&mut self, axis: usize, value: f32) {
        self.axes[axis] = (value * 255.0 + 0.5) as u8;
    }

    pub(crate) fn set_stick(&mut self, axis: usize, value: f32) {
        self.axes[axis] = ((value * 127.0 + 0.5_f32.copysign(value)) as i8).max(-127) as u8;
    }
}

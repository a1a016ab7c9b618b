//! The buttons that work a vehicle's winches and ramp.

use crate::Input;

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
    /// Stands for the buttons that a later version may add. Never name it: end a literal with `..Default::default()`,
    /// and a pattern with `..`.
    pub __rest: (),
}

impl Equipment {
    /// The default, for use in constants.
    pub const RELEASED: Self =
        Self { reel_in: false, reel_out: false, lower_ramp: false, raise_ramp: false, __rest: () };

    /// A model's own buttons come after these.
    pub(crate) const BUTTONS: usize = Self::NAMES.len();
    pub(crate) const NAMES: [&str; 4] = ["reel_in", "reel_out", "lower_ramp", "raise_ramp"];

    pub(crate) fn of(input: Input) -> Self {
        let [reel_in, reel_out, lower_ramp, raise_ramp] =
            [0, 1, 2, 3].map(|bit| input.buttons >> bit & 1 == 1);
        Self { reel_in, reel_out, lower_ramp, raise_ramp, __rest: () }
    }

    pub(crate) fn buttons(self) -> u16 {
        let held = [self.reel_in, self.reel_out, self.lower_ramp, self.raise_ramp];
        (0..).zip(held).map(|(bit, held)| u16::from(held) << bit).sum()
    }
}

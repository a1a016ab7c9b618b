//! What a car's axes and buttons mean.

use super::Layout;
use crate::controls;
use crate::model::{AxisDef, Controls};
use crate::numeric::float::Limit;

/// The steps of a stick, from its middle to one end.
const STEPS: f32 = 127.0;

controls! {
    /// A driver's hands and feet, in a wheeled or a tracked vehicle.
    pub struct CarControls {
        /// From -1, full left, to 1, full right.
        steer: Stick,
        /// From 0 to 1.
        throttle: Lever watched 5,
        /// From 0 to 1.
        brake: Lever watched 6,
        /// From 0 to 1, where 1 parts the engine from the gearbox.
        clutch: Lever,
        /// From 0 to 1.
        handbrake: Lever,
        /// From -1 to 1: up to half a step of `steer` more. Only a car with `steering.fine` has it. Set both with
        /// [`with_fine_steering`](Self::with_fine_steering).
        steer_fine: Stick,
        /// From -1, nose down, to 1, nose up. Only a car with `arcade.air_control` has it.
        pitch: Stick,
    }
    buttons {
        /// Each press moves a manual gearbox up one: reverse, neutral, first, and so on.
        shift_up,
        /// Each press moves a manual gearbox down one.
        shift_down,
        /// While held, an automatic gearbox takes reverse as soon as the car has all but stopped.
        reverse,
        /// Cranks a stopped engine.
        start_engine,
        /// Stops the engine.
        stop_engine,
        /// Each press is a jump. Only a car with `arcade.jump` or `arcade.drift` has it.
        jump,
        /// While held, steering starts a drift. Only a car with `arcade.drift` has it.
        drift,
    }
}

impl CarControls {
    /// Sets the steering in 16 bits, from -1 to 1. A car without `steering.fine` gets the nearest 8 bits, and leaves the
    /// axis of `steer_fine` to its parts, so put those in [afterwards](crate::Kind::with_part).
    ///
    /// ```
    /// use fullcircle_sim::{Input, car::CarControls};
    ///
    /// let input = Input::from(CarControls::default().with_fine_steering(0.1234));
    /// assert!((CarControls::from(input).steering() - 0.1234).abs() < 2e-5);
    /// ```
    #[must_use]
    pub fn with_fine_steering(self, steer: f32) -> Self {
        let steps = if steer.is_nan() { 0.0 } else { steer.within(-1.0, 1.0) * STEPS };
        let whole = libm::roundf(steps);
        Self { steer: whole / STEPS, steer_fine: 2.0 * (steps - whole), ..self }
    }

    /// `steer` and `steer_fine` together, from -1 to 1.
    #[inline]
    pub fn steering(&self) -> f32 {
        (self.steer + self.steer_fine * (0.5 / STEPS)).within(-1.0, 1.0)
    }
}

/// The controls that a vehicle reads. Its parts' come next in the seat's input, and a game's rules may use what is left
/// after those, so it takes no more than its file asks for.
pub(super) fn declared(layout: &Layout) -> (&'static [AxisDef], &'static [&'static str]) {
    let is_fine = layout.steering.as_ref().is_some_and(|steering| steering.fine);
    let arcade = &layout.arcade;
    let axes = if arcade.air_control.is_some() { 7 } else { 5 + usize::from(is_fine) };
    let buttons = if arcade.drift.is_some() { 7 } else { 5 + usize::from(arcade.jump.is_some()) };
    (&CarControls::AXES[..axes], &CarControls::BUTTONS[..buttons])
}

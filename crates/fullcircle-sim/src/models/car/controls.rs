//! What a car's axes and buttons mean.

use crate::controls;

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
    }
}

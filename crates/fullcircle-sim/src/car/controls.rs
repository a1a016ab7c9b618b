//! What a car's axes and buttons mean.

use crate::Input;
use crate::state::Field;

pub(super) const FIELDS: &[Field] = &[
    Field::whole("steer", "1/127", -128, 127),
    Field::whole("throttle", "1/255", 0, 255).watched(5),
    Field::whole("brake", "1/255", 0, 255).watched(6),
    Field::whole("clutch", "1/255", 0, 255),
    Field::whole("handbrake", "1/255", 0, 255),
    Field::whole("buttons", "", 0, 31),
];

/// A driver's hands and feet. Turning this into an [`Input`] clamps each axis, and makes NaN zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CarControls {
    /// From -1, full left, to 1, full right.
    pub steer: f32,
    /// From 0 to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From 0 to 1, where 1 parts the engine from the gearbox.
    pub clutch: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// Each press moves a manual gearbox up one: reverse, neutral, first, and so on.
    pub shift_up: bool,
    /// Each press moves a manual gearbox down one.
    pub shift_down: bool,
    /// While held, an automatic gearbox takes reverse as soon as the car has all but stopped.
    pub reverse: bool,
    /// Cranks a stopped engine.
    pub start_engine: bool,
    /// Stops the engine.
    pub stop_engine: bool,
}

impl From<CarControls> for Input {
    fn from(controls: CarControls) -> Self {
        let CarControls { steer, throttle, brake, clutch, handbrake, .. } = controls;
        let mut input = Self::default();
        input.set_stick(0, steer);
        for (axis, lever) in (1..).zip([throttle, brake, clutch, handbrake]) {
            input.set_lever(axis, lever);
        }
        let buttons = [
            controls.shift_up,
            controls.shift_down,
            controls.reverse,
            controls.start_engine,
            controls.stop_engine,
        ];
        input.buttons = (0..).zip(buttons).map(|(bit, held)| u16::from(held) << bit).sum();
        input
    }
}

impl From<Input> for CarControls {
    fn from(input: Input) -> Self {
        let [throttle, brake, clutch, handbrake] = [1, 2, 3, 4].map(|axis| input.lever(axis));
        let [shift_up, shift_down, reverse, start_engine, stop_engine] =
            [0, 1, 2, 3, 4].map(|bit| input.buttons >> bit & 1 == 1);
        let steer = input.stick(0);
        Self {
            steer,
            throttle,
            brake,
            clutch,
            handbrake,
            shift_up,
            shift_down,
            reverse,
            start_engine,
            stop_engine,
        }
    }
}

//! What a player asks for, by the names of the controls.

use std::ffi::c_char;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::model::{Axis, Control};
use fullcircle::sim::{Input, Kind};

use crate::error::{Failure, FcResult, Outcome};
use crate::memory::{FcName, List, Out, Tagged, read, text};
use crate::setting::FcSetting;

/// 0 or 1.
pub const FC_CONTROL_BUTTON: u32 = 0;
/// From -1 to 1.
pub const FC_CONTROL_STICK: u32 = 1;
/// From 0 to 1.
pub const FC_CONTROL_LEVER: u32 = 2;
/// Radians. It takes two of an input's eight axes.
pub const FC_CONTROL_ANGLE: u32 = 3;

/// One tick of a player's intent. All zeros has everything released. Fill it in with `fc_input_set`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcInput {
    pub axes: [u8; 8],
    pub buttons: u16,
}

impl From<FcInput> for Input {
    fn from(FcInput { axes, buttons }: FcInput) -> Self {
        Self { axes, buttons }
    }
}

impl From<Input> for FcInput {
    fn from(Input { axes, buttons }: Input) -> Self {
        Self { axes, buttons }
    }
}

/// One axis or button of a seat.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcControl {
    pub size: u32,
    /// One of the `FC_CONTROL` sorts.
    pub sort: u32,
    /// Such as `throttle`, or `gun.fire` for the part called `gun`.
    pub name: FcName,
}

impl Tagged for FcControl {}

fn named<'a>(kind: &'a Kind, seat: u8, name: &str) -> Outcome<Control<'a>> {
    kind.control(seat, name).ok_or_else(|| {
        let known = kind.controls(seat).map(|control| control.to_string()).collect::<Vec<_>>().join(", ");
        let kind = kind.name();
        Failure::not_found(format_args!("control {name:?} in seat {seat} of a {kind}; it has [{known}]"))
    })
}

pub unsafe fn set(kind: &Kind, seat: u8, name: *const c_char, value: f32, input: *mut FcInput) -> Outcome {
    let mut changed = read(input, "input")?.into();
    named(kind, seat, text(name, "name")?)?.set(&mut changed, value);
    Out::new(input, "input")?.put(changed.into())
}

pub unsafe fn set_steering(kind: &Kind, seat: u8, steer: f32, input: *mut FcInput) -> Outcome {
    let (mut changed, split) =
        (read(input, "input")?.into(), CarControls::RELEASED.with_fine_steering(steer));
    named(kind, seat, "steer")?.set(&mut changed, split.steer);
    kind.control(seat, "steer_fine").inspect(|fine| fine.set(&mut changed, split.steer_fine));
    Out::new(input, "input")?.put(changed.into())
}

/// Lists the controls of one seat of a kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_controls(
    setting: FcSetting,
    kind: u16,
    seat: u8,
    items: *mut FcControl,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    setting.with_kind(kind, |kind| {
        List::tagged(items, capacity, count)?.fill(kind.controls(seat).map(|control| {
            let sort = match control.axis() {
                None => FC_CONTROL_BUTTON,
                Some(Axis::Stick) => FC_CONTROL_STICK,
                Some(Axis::Angle) => FC_CONTROL_ANGLE,
                Some(_) => FC_CONTROL_LEVER,
            };
            FcControl { size: 0, sort, name: control.to_string().as_str().into() }
        }))
    })
}

/// Sets one control in an input for a seat of a kind. The value is clamped, and a button is held from 0.5.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_input_set(
    setting: FcSetting,
    kind: u16,
    seat: u8,
    name: *const c_char,
    value: f32,
    input: *mut FcInput,
) -> FcResult {
    setting.with_kind(kind, |kind| set(kind, seat, name, value, input))
}

/// Sets the driver's `steer`, from -1 to 1, and with it `steer_fine` if the kind has that, which makes it 16 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_input_set_steering(
    setting: FcSetting,
    kind: u16,
    steer: f32,
    input: *mut FcInput,
) -> FcResult {
    setting.with_kind(kind, |kind| set_steering(kind, 0, steer, input))
}

/// Reads one control back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_input_get(
    setting: FcSetting,
    kind: u16,
    seat: u8,
    name: *const c_char,
    input: FcInput,
    value: *mut f32,
) -> FcResult {
    setting.with_kind(kind, |kind| {
        let control = named(kind, seat, text(name, "name")?)?;
        Out::new(value, "value")?.put(control.get(input.into()))
    })
}

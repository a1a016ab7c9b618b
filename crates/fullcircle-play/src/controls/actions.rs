//! What the player can do, and the keys and buttons for it.

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;

/// Radians for each pixel that the mouse is dragged.
const MOUSE_TURN: f32 = 0.005;
/// The share of its travel within which a stick or a trigger counts as released, unless `--dead-zone` gives another.
pub const DEAD_ZONE: f32 = 0.12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Forward,
    Back,
    Left,
    Right,
    Accelerate,
    Brake,
    Up,
    Down,
    LeanLeft,
    LeanRight,
    LookUp,
    LookDown,
    LookLeft,
    LookRight,
    Fire,
    Door,
    NextSeat,
    Hitch,
    WindIn,
    PayOut,
    Ramp,
    Reset,
    NextVehicle,
    Trailer,
    Camera,
    Watch,
    BallCamera,
    Help,
    Panel,
    Ghost,
    Tiers,
    LessDelay,
    MoreDelay,
    LessLoss,
    MoreLoss,
}

#[derive(Clone, Copy)]
enum Pad {
    Button(GamepadButton),
    /// While Select is held.
    Shifted(GamepadButton),
    /// With the sign of the half that counts.
    Stick(GamepadAxis, f32),
    Nothing,
}

use GamepadAxis as Axis;
use GamepadButton as Button;
use KeyCode as Key;

const BINDINGS: [(Action, KeyCode, Pad); 35] = [
    (Action::Forward, Key::KeyW, Pad::Stick(Axis::LeftStickY, 1.0)),
    (Action::Back, Key::KeyS, Pad::Stick(Axis::LeftStickY, -1.0)),
    (Action::Left, Key::KeyA, Pad::Stick(Axis::LeftStickX, -1.0)),
    (Action::Right, Key::KeyD, Pad::Stick(Axis::LeftStickX, 1.0)),
    (Action::Accelerate, Key::KeyW, Pad::Button(Button::RightTrigger2)),
    (Action::Brake, Key::KeyS, Pad::Button(Button::LeftTrigger2)),
    (Action::Up, Key::Space, Pad::Button(Button::South)),
    (Action::Down, Key::ShiftLeft, Pad::Button(Button::East)),
    (Action::LeanLeft, Key::KeyQ, Pad::Button(Button::LeftTrigger)),
    (Action::LeanRight, Key::KeyE, Pad::Button(Button::RightTrigger)),
    (Action::LookUp, Key::ArrowUp, Pad::Stick(Axis::RightStickY, 1.0)),
    (Action::LookDown, Key::ArrowDown, Pad::Stick(Axis::RightStickY, -1.0)),
    (Action::LookLeft, Key::ArrowLeft, Pad::Stick(Axis::RightStickX, -1.0)),
    (Action::LookRight, Key::ArrowRight, Pad::Stick(Axis::RightStickX, 1.0)),
    (Action::Fire, Key::Enter, Pad::Button(Button::RightTrigger2)),
    (Action::Door, Key::KeyF, Pad::Button(Button::North)),
    (Action::NextSeat, Key::KeyG, Pad::Button(Button::LeftThumb)),
    (Action::Hitch, Key::KeyH, Pad::Button(Button::West)),
    (Action::WindIn, Key::KeyZ, Pad::Button(Button::DPadUp)),
    (Action::PayOut, Key::KeyX, Pad::Button(Button::DPadDown)),
    (Action::Ramp, Key::KeyB, Pad::Button(Button::DPadLeft)),
    (Action::Reset, Key::KeyR, Pad::Shifted(Button::North)),
    (Action::NextVehicle, Key::Tab, Pad::Button(Button::DPadRight)),
    (Action::Trailer, Key::KeyT, Pad::Shifted(Button::West)),
    (Action::Camera, Key::KeyC, Pad::Button(Button::RightThumb)),
    (Action::Watch, Key::KeyV, Pad::Shifted(Button::RightThumb)),
    (Action::BallCamera, Key::KeyB, Pad::Button(Button::DPadLeft)),
    (Action::Help, Key::F1, Pad::Button(Button::Start)),
    (Action::Panel, Key::F2, Pad::Shifted(Button::Start)),
    (Action::Ghost, Key::F3, Pad::Nothing),
    (Action::Tiers, Key::F4, Pad::Nothing),
    (Action::LessDelay, Key::Digit1, Pad::Shifted(Button::DPadDown)),
    (Action::MoreDelay, Key::Digit2, Pad::Shifted(Button::DPadUp)),
    (Action::LessLoss, Key::Digit3, Pad::Shifted(Button::DPadLeft)),
    (Action::MoreLoss, Key::Digit4, Pad::Shifted(Button::DPadRight)),
];

/// How far each action is held in this frame, from 0 to 1.
#[derive(Resource)]
pub struct Actions {
    held: [f32; BINDINGS.len()],
    began: [bool; BINDINGS.len()],
    /// Radians right and down that the mouse has been dragged.
    pub drag: Vec2,
    /// Whether a pad was touched more lately than a key.
    pub uses_pad: bool,
    pub dead_zone: f32,
}

impl Default for Actions {
    fn default() -> Self {
        Self {
            held: [0.0; BINDINGS.len()],
            began: [false; BINDINGS.len()],
            drag: Vec2::ZERO,
            uses_pad: false,
            dead_zone: DEAD_ZONE,
        }
    }
}

impl Actions {
    pub fn value(&self, action: Action) -> f32 {
        self.held[action as usize]
    }

    pub fn is_held(&self, action: Action) -> bool {
        self.value(action) > 0.5
    }

    pub fn began(&self, action: Action) -> bool {
        self.began[action as usize]
    }

    pub fn axis(&self, negative: Action, positive: Action) -> f32 {
        self.value(positive) - self.value(negative)
    }
}

impl Pad {
    /// What lies past the dead zone is stretched, so that it still runs smoothly from 0 to 1. Each axis has its own, so
    /// that a stick pushed forwards does not also steer.
    fn read(self, pad: &Gamepad, dead_zone: f32) -> f32 {
        let amount = |button| pad.get(button).unwrap_or(0.0);
        let raw = match (self, pad.pressed(Button::Select)) {
            (Self::Button(button), false) | (Self::Shifted(button), true) => amount(button),
            (Self::Stick(axis, sign), _) => pad.get(axis).unwrap_or(0.0) * sign,
            _ => 0.0,
        };
        ((raw - dead_zone) / (1.0 - dead_zone)).clamp(0.0, 1.0)
    }
}

pub fn read(
    mut actions: ResMut<Actions>,
    keys: Res<ButtonInput<KeyCode>>,
    (buttons, motion): (Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseMotion>),
    pads: Query<&Gamepad>,
) {
    for (action, key, binding) in BINDINGS {
        // A key can go down and up within one frame.
        let is_clicked = action == Action::Fire && buttons.pressed(MouseButton::Left);
        let typed = f32::from(keys.pressed(key) || keys.just_pressed(key) || is_clicked);
        let pushed = pads.iter().map(|pad| binding.read(pad, actions.dead_zone)).fold(0.0, f32::max);
        actions.uses_pad = typed == 0.0 && (actions.uses_pad || pushed > 0.5);
        actions.began[action as usize] =
            keys.just_pressed(key) || (typed.max(pushed) > 0.5 && !actions.is_held(action));
        actions.held[action as usize] = typed.max(pushed);
    }
    actions.drag = motion.delta * MOUSE_TURN * f32::from(buttons.pressed(MouseButton::Right));
}

#[cfg(test)]
mod tests {
    use bevy::ecs::system::RunSystemOnce;

    use super::*;

    #[test]
    fn a_stick_that_rests_off_centre_does_nothing_and_still_reaches_its_end() {
        let mut pad = Gamepad::default();
        let read = [-1.0, 0.0, 0.11, 0.13, 0.56, 1.0].map(|raw| {
            pad.analog_mut().set(Axis::LeftStickX, raw);
            (100.0 * Pad::Stick(Axis::LeftStickX, 1.0).read(&pad, DEAD_ZONE)).round()
        });
        assert_eq!(read, [0.0, 0.0, 0.0, 1.0, 50.0, 100.0]);
    }

    #[test]
    fn a_pad_gives_analogue_values_and_select_shifts_its_buttons() {
        let mut world = World::new();
        world.insert_resource(Actions { dead_zone: 0.0, ..default() });
        world.init_resource::<ButtonInput<KeyCode>>();
        world.init_resource::<ButtonInput<MouseButton>>();
        world.init_resource::<AccumulatedMouseMotion>();
        let mut pad = Gamepad::default();
        pad.analog_mut().set(Axis::LeftStickX, -0.25);
        pad.analog_mut().set(Button::RightTrigger2, 0.75);
        pad.analog_mut().set(Button::North, 1.0);
        let pad = world.spawn(pad).id();
        world.run_system_once(read).unwrap();
        let actions = world.resource::<Actions>();
        assert_eq!(
            (actions.axis(Action::Left, Action::Right), actions.value(Action::Accelerate)),
            (-0.25, 0.75)
        );
        assert!(actions.uses_pad && actions.began(Action::Door) && !actions.is_held(Action::Reset));

        world.get_mut::<Gamepad>(pad).unwrap().digital_mut().press(Button::Select);
        world.run_system_once(read).unwrap();
        let actions = world.resource::<Actions>();
        assert!(actions.began(Action::Reset) && !actions.is_held(Action::Door));
    }
}

//! What a game needs to draw a helicopter and make it heard.

use crate::models::components::{RPM, signal};
use crate::{Kind, ModelDef, State};

/// A helicopter's dials. For one that is only watched they are coarse.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HelicopterSignals {
    /// Of the main rotor.
    pub rotor_rpm: f32,
    /// Whether the engine is lit.
    pub engine_running: bool,
    /// What it delivers now.
    pub power_kw: f32,
    /// From 0, as new, to 1, wrecked.
    pub body_damage: f32,
    /// At 1 the engine will not run.
    pub engine_damage: f32,
}

impl HelicopterSignals {
    /// `None` if the kind is not a helicopter.
    pub fn new(kind: &Kind, state: &State) -> Option<Self> {
        let ModelDef::Helicopter(_) = kind.definition().model else { return None };
        let read = |name: &str| signal(kind, state, name);
        Some(Self {
            rotor_rpm: read("rotor_speed") / RPM,
            engine_running: read("engine_running") > 0.0,
            power_kw: read("rotor_speed") * read("engine_torque") / 1e3,
            body_damage: read("body_damage"),
            engine_damage: read("engine_damage"),
        })
    }
}

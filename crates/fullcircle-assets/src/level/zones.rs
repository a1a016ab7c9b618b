//! A level's zones and its kinds of pickup.

use fullcircle_sim::level::{LevelDef, ZoneBoost, ZoneDef, ZoneJump, ZoneSlow};
use fullcircle_sim::pickup::{GiftDef, PickupDef, Takers};
use fullcircle_sim::{Definition, Layers, ModelDef, Scales, Shape, def};
use glamx::{DMat3, DQuat, DVec3};
use serde::Deserialize;

use super::draft::Draft;
use super::ground::Ground;
use super::location::Location;
use super::placements::place;
use super::rotation;
use crate::{FileError, surfaces};

/// A region that acts on what is in it, such as a boost pad.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Zone {
    /// What the game calls it. Several zones may have the same name.
    name: String,
    /// The region.
    shape: Shape,
    /// Its centre: X, Y and Z, or only X and Z to have that on the ground, and lean as the ground does.
    at_m: Vec<f64>,
    /// A turn about Z first, then X, then Y.
    #[serde(default)]
    rotation_deg: [f64; 3],
    /// A further turn to the left.
    #[serde(default)]
    heading_deg: f64,
    /// It acts on whatever a body with these layers would meet.
    #[serde(default)]
    layers: Layers,
    /// It is there only while the game's value with this number, from 0 to 15, is not zero.
    while_value: Option<u8>,
    /// Makes it a boost pad.
    boost: Option<ZoneBoost>,
    /// Multiplies the power, grip and so on of what is in it.
    scales: Option<Scales>,
    /// Drags speed down.
    slow: Option<ZoneSlow>,
    /// Makes it a jump pad.
    jump: Option<ZoneJump>,
}

/// A kind of pickup. `props` places it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PickupKind {
    /// What `props` calls it.
    name: String,
    /// What a taker must touch. The default is a sphere with a radius of 1 m.
    shape: Option<Shape>,
    /// Up to 16 changes to the taker's fields.
    #[serde(default)]
    gives: Vec<GiftDef>,
    /// Who can take it. The default is anyone.
    #[serde(default)]
    takers: Takers,
    /// How long it is gone for. By default it does not come back.
    respawn_s: Option<f32>,
    /// It is taken only by what a body with these layers would meet.
    #[serde(default)]
    layers: Layers,
}

impl Zone {
    pub fn place(&self, ground: &Ground, location: &Location) -> Result<ZoneDef, FileError> {
        let found = place(&self.at_m, ground).map_err(|problem| location.error("at_m", problem))?;
        let turn = rotation::with_heading(self.rotation_deg, self.heading_deg);
        let turn = turn.ok_or_else(|| location.error("rotation_deg", "its turn must be a number"))?;
        let leaning = |normal| {
            let leaning = DQuat::from_rotation_arc(DVec3::Y, normal) * rotation::from_degrees(turn);
            rotation::to_degrees(DMat3::from_quat(leaning))
        };
        let Self { layers, while_value, boost, scales, slow, jump, .. } = *self;
        let zone = def!(ZoneDef {
            name: self.name.clone(),
            shape: self.shape.clone(),
            at_m: found.at.into(),
            rotation_deg: found.on_ground.map_or(turn.map(|angle| angle as f32), leaning),
            layers,
            while_value,
            boost,
            scales,
            slow,
            jump,
        });
        let alone = def!(LevelDef { zones: vec![zone.clone()], ..surfaces::blank_level() });
        location.check(alone, "zones.0.").map(|()| zone)
    }
}

impl PickupKind {
    pub fn define(&self, draft: &mut Draft, location: &Location) -> Result<(), FileError> {
        let Self { takers, respawn_s, layers, .. } = *self;
        let shape = self.shape.clone().unwrap_or(PickupDef::default().shape);
        let def = def!(PickupDef { shape, gives: self.gives.clone(), takers, respawn_s, layers });
        draft.kinds.add_own(Definition::new(&self.name, ModelDef::Pickup(def.into())), location)
    }
}

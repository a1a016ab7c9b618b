//! Telling in what ways a level differs from the one that a save was made on.
//!
//! A save has a hash of each part of its level. Each hash takes its fields by name, so that it stays the same when a
//! later release gives levels another field.

use std::collections::BTreeMap;

use fullcircle_sim::level::{LevelDef, SurfaceId};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::wire::message::encode;

/// By the key of each part.
pub type LevelHashes = BTreeMap<String, [u8; 32]>;

/// What a change of a part means for a save.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Things rest on it, and edits name it by its place in a list.
    Shape,
    /// Things may rest on what has gone, or lie in what has come.
    Holes,
    /// Everything can stay where it is, but may no longer be at rest there.
    Forces,
}

pub struct Part {
    /// In the file.
    key: &'static str,
    /// For people.
    pub name: &'static str,
    pub effect: Effect,
    add: fn(&LevelDef, &mut Sha256),
}

/// The key for format 1's only hash.
pub const WHOLE_SHAPE: &str = "whole_shape";
/// A save has no hash of these if its level had none.
const ZONES: &str = "zones";

const fn part(
    key: &'static str,
    name: &'static str,
    effect: Effect,
    add: fn(&LevelDef, &mut Sha256),
) -> Part {
    Part { key, name, effect, add }
}

/// Names, spawns and routes are not here, since nothing in a save depends on them. Props are compared one by one.
static PARTS: [Part; 15] = [
    part("origin", "the origin", Effect::Shape, origin),
    part("heights", "the terrain's heights", Effect::Shape, heights),
    part("meshes", "the meshes", Effect::Shape, meshes),
    part("pieces", "the pieces", Effect::Shape, pieces),
    part("instances", "the instances", Effect::Shape, instances),
    part("waters", "the water's extent", Effect::Shape, waters),
    part("holes", "the terrain's holes", Effect::Holes, holes),
    part("surfaces", "the surfaces", Effect::Forces, surfaces),
    part("wetness", "the wetness", Effect::Forces, wetness),
    part("waves", "the waves and currents", Effect::Forces, waves),
    part("floor", "the floor", Effect::Forces, |level, hash| add(hash, level.floor_m)),
    part("air", "the air", Effect::Forces, |level, hash| {
        add(hash, (level.air.altitude_m, level.air.uniform))
    }),
    part("wind", "the wind", Effect::Forces, wind),
    part(ZONES, "the zones", Effect::Forces, zones),
    part(WHOLE_SHAPE, "the terrain, meshes, pieces, instances or water", Effect::Shape, whole_shape),
];

impl Part {
    fn hash(&self, level: &LevelDef) -> [u8; 32] {
        let mut hash = Sha256::new();
        (self.add)(level, &mut hash);
        hash.finalize().into()
    }
}

pub fn hashes(level: &LevelDef) -> LevelHashes {
    let written =
        PARTS.iter().filter(|part| part.key != WHOLE_SHAPE && (part.key != ZONES || !level.zones.is_empty()));
    written.map(|part| (part.key.into(), part.hash(level))).collect()
}

/// A part that the save has no hash of is taken to be the same, unless it is zones.
pub fn changed_parts(saved: &LevelHashes, level: &LevelDef) -> Vec<&'static Part> {
    let is_changed = |part: &&Part| match saved.get(part.key) {
        Some(hash) => *hash != part.hash(level),
        None => part.key == ZONES && !level.zones.is_empty(),
    };
    PARTS.iter().filter(is_changed).collect()
}

fn add(hash: &mut Sha256, value: impl Serialize) {
    hash.update(encode(&value));
}

fn whole_shape(level: &LevelDef, hash: &mut Sha256) {
    [origin, heights, meshes, pieces, instances, waters].iter().for_each(|part| part(level, hash));
}

fn origin(level: &LevelDef, hash: &mut Sha256) {
    add(hash, level.origin_m);
}

fn heights(level: &LevelDef, hash: &mut Sha256) {
    level
        .terrains
        .iter()
        .for_each(|land| add(hash, (land.corner_m, land.cell_m, land.columns, &land.heights)));
}

fn meshes(level: &LevelDef, hash: &mut Sha256) {
    level.meshes.iter().for_each(|mesh| add(hash, (mesh.at_m, &mesh.vertices_m, &mesh.triangles)));
}

fn pieces(level: &LevelDef, hash: &mut Sha256) {
    level.pieces.iter().for_each(|piece| add(hash, (&piece.shape, piece.at_m, piece.rotation_deg)));
}

fn instances(level: &LevelDef, hash: &mut Sha256) {
    for set in &level.instances {
        set.shapes.iter().for_each(|placed| add(hash, (&placed.shape, placed.at_m, placed.rotation_deg)));
        set.placements.iter().for_each(|one| add(hash, (one.at_m, one.rotation_deg, one.scale)));
    }
}

fn waters(level: &LevelDef, hash: &mut Sha256) {
    level.waters.iter().for_each(|water| add(hash, (water.min_m, water.max_m)));
}

fn holes(level: &LevelDef, hash: &mut Sha256) {
    for (number, land) in level.terrains.iter().enumerate() {
        let holes = land.surfaces.iter().enumerate().filter(|(_, surface)| **surface == SurfaceId::HOLE);
        holes.for_each(|(sample, _)| add(hash, (number, sample)));
    }
}

fn surfaces(level: &LevelDef, hash: &mut Sha256) {
    for surface in &level.surfaces {
        add(hash, (surface.grip, surface.rolling_resistance, surface.roughness_m, surface.bump_spacing_m));
    }
    level.terrains.iter().for_each(|land| add(hash, &land.surfaces));
    level.meshes.iter().for_each(|mesh| add(hash, mesh.surface));
    level.pieces.iter().for_each(|piece| add(hash, piece.surface));
    level.instances.iter().for_each(|set| add(hash, set.surface));
}

fn wetness(level: &LevelDef, hash: &mut Sha256) {
    add(hash, level.wetness);
    let surfaces = level.surfaces.iter().enumerate();
    surfaces.filter_map(|(id, surface)| Some((id, surface.wetness?))).for_each(|own| add(hash, own));
}

fn wind(level: &LevelDef, hash: &mut Sha256) {
    let wind = level.wind;
    add(hash, (wind.speed_m_s, wind.heading_deg, wind.gust_m_s, wind.gust_length_m));
}

fn zones(level: &LevelDef, hash: &mut Sha256) {
    for zone in &level.zones {
        add(hash, (&zone.name, &zone.shape, zone.at_m, zone.rotation_deg, zone.layers, zone.while_value));
        add(hash, zone.boost.map(|it| (it.acceleration_m_s2, it.speed_m_s, it.lasts_s, it.along)));
        add(hash, zone.scales.map(|it| (it.power, it.grip, it.drag, it.steering, it.braking)));
        add(hash, zone.slow.map(|it| (it.deceleration_m_s2, it.speed_m_s)));
        add(hash, zone.jump.map(|it| (it.velocity_m_s, it.exact)));
    }
}

fn waves(level: &LevelDef, hash: &mut Sha256) {
    for water in &level.waters {
        add(hash, (water.current_m_s, water.waves.len()));
        water.waves.iter().for_each(|wave| add(hash, (wave.height_m, wave.length_m, wave.heading_deg)));
    }
}

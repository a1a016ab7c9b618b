//! The level's tiles as Bevy entities.

use std::collections::BTreeMap;

use bevy::prelude::*;
use fullcircle::sim::level::{Level, Scenery};

use crate::camera::Focus;
use crate::source::Source;
use crate::{FloatingOrigin, WorldPosition};

/// So that a game's meshing is spread over frames.
const TILES_A_FRAME: usize = 2;
/// Frames between looks at which tiles are in range, when none is waiting.
const LOOK_FRAMES: u32 = 20;
/// A tile is kept out to this multiple of the range.
const KEEPING: f32 = 1.2;

/// A tile of the level that is near the player. Its `Transform` is at the scenery's anchor. Give it meshes whenever
/// this component changes: when it is new, and when the level has been edited.
#[derive(Component, Clone, Debug, Deref)]
pub struct LevelTile(pub Scenery);

/// Tiles within this many metres of the player are spawned, if the client has them. Default 1,500. A game that
/// draws its own level sets it below zero.
#[derive(Resource, Clone, Copy, Debug)]
pub struct TileRange(pub f32);

impl Default for TileRange {
    fn default() -> Self {
        Self(1500.0)
    }
}

#[derive(Default)]
pub(crate) struct Tiles {
    spawned: BTreeMap<usize, Entity>,
    /// The nearest is last.
    wanted: Vec<usize>,
    /// The revision that the spawned tiles show.
    shown: Option<Level>,
    frames_to_look: u32,
}

pub(crate) fn mirror(
    mut commands: Commands,
    (mut source, focus): (Source, Focus),
    (origin, range): (Res<FloatingOrigin>, Res<TileRange>),
    existing: Query<Entity, With<LevelTile>>,
) {
    let found = source.get().and_then(|(source, spawned)| {
        Some((source.level()?.clone(), focus.place(source), &mut spawned.tiles))
    });
    // Nothing has been shown of a new match, so whatever is there is an old one's.
    if found.as_ref().is_none_or(|(.., tiles)| tiles.shown.is_none()) {
        existing.iter().for_each(|entity| commands.entity(entity).despawn());
    }
    let Some((level, place, tiles)) = found else { return };
    let place = place.unwrap_or(origin.to_world(Vec3::ZERO));
    let distance = |tile: usize| level.tile_distance(tile, place).unwrap_or(f32::MAX);
    let unloaded = tiles.spawned.extract_if(.., |&tile, _| !level.has_tile(tile));
    unloaded.for_each(|(_, entity)| commands.entity(entity).try_despawn());
    if let Some(shown) = tiles.shown.as_ref().filter(|shown| shown.revision() != level.revision()) {
        for (&tile, &entity) in tiles.spawned.iter().filter(|(tile, _)| level.tile_may_differ(shown, **tile))
        {
            commands.entity(entity).try_insert(LevelTile(level.scenery(tile).unwrap_or_default()));
        }
    }
    tiles.frames_to_look = tiles.frames_to_look.checked_sub(1).unwrap_or(LOOK_FRAMES);
    if tiles.frames_to_look == LOOK_FRAMES {
        let gone = tiles.spawned.extract_if(.., |&tile, _| distance(tile) > KEEPING * range.0);
        gone.for_each(|(_, entity)| commands.entity(entity).try_despawn());
        let is_wanted = |&tile: &usize| {
            distance(tile) <= range.0 && level.has_tile(tile) && !tiles.spawned.contains_key(&tile)
        };
        tiles.wanted = (0..level.tile_count()).filter(is_wanted).collect();
        tiles.wanted.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
    }
    for tile in std::iter::from_fn(|| tiles.wanted.pop()).take(TILES_A_FRAME) {
        let entity = level
            .scenery(tile)
            .map(|scenery| commands.spawn((WorldPosition(scenery.anchor), LevelTile(scenery))).id());
        tiles.spawned.extend(entity.map(|entity| (tile, entity)));
    }
    tiles.shown = Some(level);
}

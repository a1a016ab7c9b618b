//! Keeping Bevy's single-precision coordinates small, however large the world is.

use bevy::prelude::*;
use fullcircle::sim::DVec3;

use crate::camera::Focus;
use crate::{GameView, ToBevy, ToSim};

/// Where in the world Bevy's origin is. It jumps to keep near the player's own entity, or with none, near what a
/// [`Chase`](crate::Chase) camera follows.
#[derive(Resource, Clone, Copy, Debug)]
pub struct FloatingOrigin {
    /// How far the player may stray from it, in metres. Default 1,024, where a `Transform` is still good to 0.1 mm.
    /// With infinity it never moves.
    pub leash: f64,
    position: DVec3,
}

impl Default for FloatingOrigin {
    fn default() -> Self {
        Self { leash: 1024.0, position: DVec3::ZERO }
    }
}

impl FloatingOrigin {
    /// A place in the world, in Bevy's coordinates.
    pub fn to_local(&self, place: DVec3) -> Vec3 {
        (place - self.position).as_vec3().to_bevy()
    }

    /// A place in Bevy's coordinates, in the world's.
    pub fn to_world(&self, place: Vec3) -> DVec3 {
        self.position + place.to_sim().as_dvec3()
    }

    pub(crate) fn move_to(&mut self, place: DVec3) -> Option<OriginMoved> {
        let moved = (place != self.position).then(|| OriginMoved(-self.to_local(place)));
        self.position = place;
        moved
    }
}

/// The origin has jumped. Add this to any place that the game keeps in Bevy's coordinates.
#[derive(Message, Clone, Copy, Debug, Deref)]
pub struct OriginMoved(pub Vec3);

/// Pins one of the game's own entities, which must have no parent, to a place in the world. The plugin sets its
/// translation in [`FullcircleSystems::View`](crate::FullcircleSystems::View), and again before transforms are
/// propagated, so one that is spawned or moved in `Update` is drawn in its place.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct WorldPosition(pub DVec3);

pub(crate) fn follow(
    (source, focus): (GameView, Focus),
    mut origin: ResMut<FloatingOrigin>,
    mut moves: MessageWriter<OriginMoved>,
) {
    let place = focus.place(&*source);
    if let Some(place) = place.filter(|place| place.distance(origin.position) > origin.leash) {
        // Whole metres, so that the move itself rounds nothing.
        moves.write_batch(origin.move_to(place.round()));
    }
}

pub(crate) fn place(origin: Res<FloatingOrigin>, mut pinned: Query<(Ref<WorldPosition>, &mut Transform)>) {
    for (position, mut transform) in &mut pinned {
        if origin.is_changed() || position.is_changed() {
            transform.translation = origin.to_local(position.0);
        }
    }
}

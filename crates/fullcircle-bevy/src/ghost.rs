//! Ghosts as Bevy entities.

use std::sync::Arc;

use bevy::prelude::*;
use fullcircle::recording::Ghost;

use crate::{Drawn, FloatingOrigin, GameView, ToBevy};

/// Plays a [`Ghost`] on one of the game's own entities, which must have no parent.
///
/// The plugin sets its `Transform`, and gives it a [`Drawn`], [`Signals`](crate::Signals) and [`Wheels`](crate::Wheels).
/// It has no `Drawn` while there is no match, or while the match lacks the ghost's kind.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct GhostRun {
    /// What it plays. Before the start and after the end, it stands at those.
    pub ghost: Arc<Ghost>,
    /// The [moment](GameView::moment) of the present match at which it starts, such as the start of the player's lap.
    pub start_tick: f64,
}

pub(crate) fn play(
    mut commands: Commands,
    (source, origin): (GameView, Res<FloatingOrigin>),
    mut ghosts: Query<(Entity, &GhostRun, &mut Transform)>,
) {
    for (entity, run, mut transform) in &mut ghosts {
        let sample = source.setting().zip(source.moment()).and_then(|(setting, now)| {
            run.ghost.sample(setting, (now - run.start_tick) * setting.tick_seconds()).ok()
        });
        let Some(sample) = sample else {
            commands.entity(entity).remove::<Drawn>();
            continue;
        };
        (transform.translation, transform.rotation) =
            (origin.to_local(sample.body.position), sample.body.rotation.to_bevy());
        commands.entity(entity).insert(Drawn::new(&sample, source.probe_level(&sample), None));
    }
}

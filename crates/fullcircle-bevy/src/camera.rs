//! The chase camera as a component.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use fullcircle::sim::{Body, DVec3, KindId};
use fullcircle::{ChaseCamera, ViewSource};

use crate::{Drawn, FloatingOrigin, GameView, Networked, ToBevy};

/// Moves its entity, which must have no parent, as a [`ChaseCamera`]. It derefs to that.
///
/// It frames each new subject, and one that has become another kind, which sets its distance and height. A game can change those afterwards.
///
/// ```
/// # use bevy::prelude::*;
/// # use fullcircle_bevy::Chase;
/// fn look_back(keys: Res<ButtonInput<KeyCode>>, mut chase: Single<&mut Chase>) {
///     chase.yaw = if keys.pressed(KeyCode::KeyB) { std::f32::consts::PI } else { 0.0 };
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Deref, DerefMut)]
#[require(Transform)]
pub struct Chase {
    #[deref]
    camera: ChaseCamera,
    /// What to follow. With none, or one that has gone, it follows the player's own entity.
    pub subject: Option<Entity>,
    followed: Option<(Entity, KindId)>,
}

impl Chase {
    /// What it followed in the last frame.
    pub fn followed(&self) -> Option<Entity> {
        self.followed.map(|(entity, _)| entity)
    }
}

/// Finds the place that the player is at, or is watching.
#[derive(SystemParam)]
pub(crate) struct Focus<'w, 's> {
    cameras: Query<'w, 's, &'static Chase>,
    subjects: Query<'w, 's, &'static Networked>,
}

impl Focus<'_, '_> {
    pub fn place(&self, source: &dyn ViewSource) -> Option<DVec3> {
        let subject = |chase: &Chase| source.view().get(self.subjects.get(chase.subject?).ok()?.id);
        source.view().own().or_else(|| self.cameras.iter().find_map(subject)).map(|it| it.body.position)
    }
}

pub(crate) fn chase(
    source: GameView,
    (origin, time): (Res<FloatingOrigin>, Res<Time<Real>>),
    subjects: Query<(Entity, &Drawn)>,
    mut cameras: Query<(&mut Chase, &mut Transform)>,
) {
    let own = source.own().and_then(|own| source.entity(own));
    for (mut chase, mut transform) in &mut cameras {
        let found = chase.subject.into_iter().chain(own).find_map(|subject| subjects.get(subject).ok());
        let Some((subject, drawn)) = found else { continue };
        if chase.followed.replace((subject, drawn.kind)) != Some((subject, drawn.kind))
            && let Some(kind) = source.kind_of(drawn)
        {
            chase.frame(kind);
        }
        // The camera keeps real time, so in a paused playback it would coast on past its subject.
        let body = Body { velocity: drawn.body.velocity * source.speed(), ..drawn.body };
        let pose = chase.follow(&body, source.level(), time.delta_secs());
        (transform.translation, transform.rotation) =
            (origin.to_local(pose.position), pose.rotation.to_bevy());
    }
}

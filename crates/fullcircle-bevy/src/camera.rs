//! The chase camera as a component.

use bevy::prelude::*;
use fullcircle::ChaseCamera;

use crate::{Drawn, FloatingOrigin, GameClient, Networked, ToBevy};

/// Moves its entity, which must have no parent, as a [`ChaseCamera`]. It derefs to that.
///
/// It frames each new subject, which sets its distance and height. A game can change those afterwards.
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
    followed: Option<Entity>,
}

impl Chase {
    /// What it followed in the last frame.
    pub fn followed(&self) -> Option<Entity> {
        self.followed
    }
}

pub(crate) fn chase(
    client: If<Res<GameClient>>,
    (origin, time): (Res<FloatingOrigin>, Res<Time<Real>>),
    subjects: Query<(Entity, &Networked, &Drawn)>,
    mut cameras: Query<(&mut Chase, &mut Transform)>,
) {
    let own = client.own().and_then(|own| client.entity(own));
    for (mut chase, mut transform) in &mut cameras {
        let found = chase.subject.into_iter().chain(own).find_map(|subject| subjects.get(subject).ok());
        let Some((subject, networked, drawn)) = found else { continue };
        if chase.followed.replace(subject) != Some(subject)
            && let Some(kind) = client.kind(networked)
        {
            chase.frame(kind);
        }
        let pose = chase.follow(&drawn.body, client.level(), time.delta_secs());
        (transform.translation, transform.rotation) =
            (origin.to_local(pose.position), pose.rotation.to_bevy());
    }
}

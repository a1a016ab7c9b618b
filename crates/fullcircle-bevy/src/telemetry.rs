//! Asking for the telemetry of the entities that a game has marked.

use std::collections::BTreeSet;

use bevy::prelude::*;
use fullcircle::sim::EntityId;

use crate::Networked;
use crate::source::Source;

/// Add this to a [`Networked`] entity to have its telemetry gathered. While the client predicts it, that is in its
/// [`Drawn`](crate::Drawn), and a vehicle with wheels has a [`Signals<CarForces>`](crate::Signals).
///
/// ```
/// # use bevy::prelude::*;
/// # use fullcircle::sim::car::CarForces;
/// # use fullcircle_bevy::{FullcircleClientPlugin, Own, Signals, WantsTelemetry};
/// fn force_feedback(forces: Single<&Signals<CarForces>, With<Own>>) {
///     println!("{} N m", forces.steering_torque);
/// }
///
/// let mut app = App::new();
/// app.register_required_components::<Own, WantsTelemetry>();
/// app.add_plugins(FullcircleClientPlugin).add_systems(Update, force_feedback);
/// ```
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WantsTelemetry;

pub(crate) fn request(
    mut source: Source,
    marked: Query<&Networked, With<WantsTelemetry>>,
    mut asked: Local<BTreeSet<EntityId>>,
) {
    let Some((source, _)) = source.get() else { return };
    let wanted: BTreeSet<EntityId> = marked.iter().map(|networked| networked.id).collect();
    asked.union(&wanted).for_each(|&id| source.request_telemetry(id, wanted.contains(&id)));
    *asked = wanted;
}

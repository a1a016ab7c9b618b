//! Smoke, sparks, spray, rain and ropes.

mod particles;
mod rain;
mod ropes;
mod sources;

use bevy::prelude::*;
pub use sources::{Blast, skid};

pub fn plugin(app: &mut App) {
    app.add_plugins((particles::plugin, rain::plugin, ropes::plugin, sources::plugin));
}

//! Smoke, sparks, spray and ropes.

mod particles;
mod ropes;
mod sources;

use bevy::prelude::*;
pub use sources::{Blast, skid};

pub fn plugin(app: &mut App) {
    app.add_plugins((particles::plugin, ropes::plugin, sources::plugin));
}

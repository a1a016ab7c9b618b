//! What a model can tell of a tick, besides its state.

use std::any::Any;
use std::sync::Arc;

/// What an entity's models measured in one tick, such as the [forces on a car's tyres](crate::car::CarForces).
///
/// It is no part of the state, so it is never sent or saved, and it changes no result. The step gathers it only for the
/// entities that were [asked for](crate::World::request_telemetry). Clones share their memory.
#[derive(Clone, Debug)]
pub struct Telemetry {
    tick: u64,
    values: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Telemetry {
    pub(crate) fn new(tick: u64) -> Self {
        Self { tick, values: Vec::new() }
    }

    /// The tick that it was measured in.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The first `T` that the entity's own model or one of its parts published.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.values.iter().find_map(|value| value.downcast_ref())
    }

    /// Adds a value, from [`Model::telemetry`](super::Model::telemetry).
    pub fn publish<T: Any + Send + Sync>(&mut self, value: T) {
        self.values.push(Arc::new(value));
    }
}

//! What a dishonest client can do. Tests use these to show that it gains nothing.

use std::time::Duration;

use fullcircle_sim::{Entity, Input};

use super::{Client, Phase};

/// With the feature `tamper`.
impl Client {
    /// Replaces an entity in the newest prediction. Its kind must be one of the setting's.
    pub fn overwrite_prediction(&mut self, entity: &Entity) {
        if let Phase::Playing(session) = &mut self.phase {
            session.predictor_mut().overwrite(entity, 1);
        }
    }

    /// As [`overwrite_prediction`](Self::overwrite_prediction), at every tick that it keeps, so that no replay mends it.
    pub fn overwrite_history(&mut self, entity: &Entity) {
        if let Phase::Playing(session) = &mut self.phase {
            session.predictor_mut().overwrite(entity, usize::MAX);
        }
    }

    /// Sends up to 64 inputs for any ticks: the first for `tick`, and the rest for the ticks before it.
    pub fn forge_inputs(&mut self, now: Duration, tick: u64, inputs: &[Input]) {
        if let Phase::Playing(session) = &mut self.phase {
            self.connection.send(session.forge(now.as_secs_f64(), tick, inputs.to_vec()));
        }
    }
}

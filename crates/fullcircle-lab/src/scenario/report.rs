//! What a run found.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::meter::History;
use crate::{Figures, Netcode, Rig};

/// What a run found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The scenario's name.
    pub scenario: String,
    /// The architecture that it ran on.
    pub netcode: Netcode,
    /// The seed that it ran with.
    pub seed: u64,
    /// How many players took part.
    pub players: usize,
    /// The kinds of vehicle that took part.
    pub vehicles: BTreeSet<String>,
    /// How long it ran.
    pub seconds: f64,
    /// What every run measures.
    #[serde(flatten)]
    pub figures: Figures,
    /// What this scenario measures besides.
    #[serde(flatten)]
    pub notes: Map<String, Value>,
    /// What should have happened and did not. Empty if the run is sound.
    pub failures: Vec<String>,
    /// What the scenario requires of our netcode, and this other one did not do. The run is sound all the same.
    pub shortfalls: Vec<String>,
    #[serde(skip)]
    pub(crate) history: History,
}

impl Report {
    pub(super) fn note(&mut self, key: &str, value: impl Into<Value>) {
        self.notes.insert(key.into(), value.into());
    }

    /// Notes and returns the mean number of other moving vehicles that a client watched, and predicted.
    pub(super) fn note_tiers(&mut self, rig: &Rig) -> [f64; 2] {
        let [watched, predicted] = rig.meter.mean_tiers();
        self.note("watched_vehicles", watched);
        self.note("predicted_vehicles", predicted);
        [watched, predicted]
    }

    pub(super) fn require_granted(&mut self, rig: &Rig) {
        let refusal = rig.players.iter().flat_map(|player| &player.answers).find_map(|answer| answer.err());
        self.failures.extend(refusal.map(|refusal| format!("a request was refused: {refusal}")));
    }

    /// As [`require`](Self::require), for what the netcode should do rather than what should happen to it.
    pub(super) fn expect(&mut self, holds: bool, failure: &str) {
        let list =
            if self.netcode == Netcode::Fullcircle { &mut self.failures } else { &mut self.shortfalls };
        list.extend((!holds).then(|| failure.to_owned()));
    }

    pub(super) fn require(&mut self, holds: bool, failure: &str) {
        self.failures.extend((!holds).then(|| failure.to_owned()));
    }
}

//! How to run a scenario.

use std::time::Duration;

use fullcircle::ClientConfig;
use fullcircle::sim::{SettingDef, Threads};
use fullcircle_assets::RecordedDriver;

use crate::FRAME_TIME;
use crate::{LabError, Link, Netcode, Settling, Transport};

/// How to run a scenario.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The level and the vehicles. Players drive the first definition.
    pub setting: SettingDef,
    /// Between each player and the server.
    pub link: Link,
    /// Whose architecture.
    pub netcode: Netcode,
    /// How that settles loose objects.
    pub settling: Settling,
    /// What carries the packets.
    pub transport: Transport,
    /// How many players, if not the scenario's own number.
    pub players: Option<usize>,
    /// How many loose objects, if not the scenario's own number.
    pub props: Option<usize>,
    /// Recorded players for `rivals` and `solo` to follow. The other scenarios refuse them.
    pub drivers: Vec<RecordedDriver>,
    /// The settings of every client. Its `models` are the server's too.
    pub client: ClientConfig,
    /// The time between each client's frames.
    pub frame_time: Duration,
    /// How long, if not the scenario's own length.
    pub seconds: Option<f64>,
    /// Varies the link, the bots, the scenario and the step's own randomness.
    pub seed: u64,
    /// The server's threads. They change nothing but timings.
    pub threads: Threads,
}

impl Options {
    /// Our netcode, a perfect virtual link, seed 1 and one thread.
    pub fn new(setting: SettingDef) -> Self {
        Self {
            setting,
            link: Link::default(),
            netcode: Netcode::Fullcircle,
            settling: Settling::Ours,
            transport: Transport::Virtual,
            players: None,
            props: None,
            drivers: Vec::new(),
            client: ClientConfig::default(),
            frame_time: FRAME_TIME,
            seconds: None,
            seed: 1,
            threads: Threads::default(),
        }
    }

    pub(super) fn refuse_drivers(&self, scenario: &str) -> Result<(), LabError> {
        match self.drivers.is_empty() {
            true => Ok(()),
            false => Err(LabError::Unsuitable(format!(
                "{scenario} has its own course, which recorded inputs would not follow; only rivals and solo take --drivers"
            ))),
        }
    }
}

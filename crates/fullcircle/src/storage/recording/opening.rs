//! The start of a recording's file.

use std::sync::Arc;

use fullcircle_sim::level::Level;
use fullcircle_sim::{Conditions, PHYSICS_VERSION, Setting, World};

use super::format::{PREAMBLE, Start};
use crate::storage::blocks::BlockWriter;
use crate::storage::layouts::{layouts, to_cbor};

/// A recording's level and definitions, from [`Server::start_recording_unpacked`](crate::Server::start_recording_unpacked).
/// Making them into bytes is the slow part of starting a recording, and can be left to another thread.
#[must_use = "a recording cannot be read without its opening"]
pub struct Opening {
    setting: Arc<Setting>,
    tick: u64,
    level: Level,
    conditions: Conditions,
}

impl Opening {
    pub(crate) fn new(world: &World) -> Self {
        Self {
            setting: world.setting().clone(),
            tick: world.tick(),
            level: world.level().clone(),
            conditions: *world.conditions(),
        }
    }

    /// The first bytes of the file. All that [`Server::take_recording`](crate::Server::take_recording) gives must follow.
    pub fn into_bytes(self) -> Vec<u8> {
        let Self { setting, tick, level, conditions } = self;
        let mut blocks = BlockWriter::new(PREAMBLE);
        blocks.add(&to_cbor(&Start {
            physics_version: PHYSICS_VERSION,
            tick,
            setting: setting.def(),
            layouts: layouts(&setting),
            level_diff: (level.revision() > 0).then(|| level.diff()),
            level_edits: Vec::new(),
            conditions: Some(conditions),
        }));
        blocks.bytes
    }
}

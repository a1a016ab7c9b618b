//! What each client's share of a tick is chosen from.

use std::time::Duration;

use fullcircle_sim::{EntityId, World};

use super::cache::{Entry, ReplicationCache};
use super::impacts::Impacts;
use super::interest::Audiences;
use super::predicted::InputRelay;
use crate::Seat;
use crate::server::changes::Changes;
use crate::server::inputs::{Inputs, PlayerInputs};
use crate::server::scheduled::ScheduledValues;

/// The tick that the world has just stepped.
#[derive(Clone, Copy)]
pub struct Stepped<'a> {
    pub world: &'a World,
    pub inputs: &'a Inputs,
    pub changes: &'a Changes,
    pub scheduled: &'a ScheduledValues,
    /// Whether the game edited the level before it.
    pub has_new_ground: bool,
    /// When it was due.
    pub due: Duration,
    /// How many bands, from the farthest, are sent less often.
    pub shedding: u8,
}

/// That, and what has been worked out from it for all clients.
pub struct TickContext<'a> {
    pub world: &'a World,
    pub inputs: &'a Inputs,
    pub changes: &'a Changes,
    pub scheduled: &'a ScheduledValues,
    pub has_new_ground: bool,
    pub due: Duration,
    pub shedding: u8,
    pub cache: &'a ReplicationCache,
    pub input_relay: &'a InputRelay,
    pub impacts: &'a Impacts,
    pub audiences: &'a Audiences,
    /// The projectiles that are new.
    pub launched: Vec<&'a Entry>,
}

/// One client, in that tick.
pub struct Recipient<'a> {
    pub seat: Option<Seat>,
    pub own: Option<&'a Entry>,
    pub inputs: &'a PlayerInputs,
    /// Whether one of its send intervals begins. Each client has its own phase.
    pub is_send_tick: bool,
    pub round_trip_ticks: u64,
}

impl Recipient<'_> {
    pub fn aboard(&self) -> Option<EntityId> {
        self.seat.map(|seat| seat.entity)
    }

    /// The ticks before news of this one shows in the client's checksums. It must replay as many.
    pub fn lag(&self, tick: u64) -> u64 {
        self.round_trip_ticks + self.inputs.buffer.ahead(tick)
    }
}

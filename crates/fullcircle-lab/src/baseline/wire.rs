//! The bytes between a server and its clients. Whole numbers take as few bytes as their size needs.

use fullcircle::sim::level::LevelEdit;
use fullcircle::sim::{Entity, EntityId, KindId, Setting};
use fullcircle::{MAX_DATAGRAM_BYTES, Packet, Refusal, Request, Seat, tamper};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::pose::Pose;
use super::world_rollback::Chunk;

/// What an update takes besides its items, at most.
const HEADER_BYTES: usize = 16;

#[derive(Serialize, Deserialize)]
pub enum Up {
    /// With the player's place in the rig.
    Hello(usize),
    Drive {
        sequence: u8,
        tick: u64,
        /// Backwards from `tick`, packed. A client that has yet to find its place in time sends none.
        inputs: Vec<u8>,
        claim: Claim,
    },
    Ask(Request),
}

/// What a client says of its own simulation.
#[derive(Serialize, Deserialize)]
pub enum Claim {
    Nothing,
    /// Where the input left its vehicle, in millimetres.
    Place([i32; 3]),
    /// The same in full, and how many times it has been handed its vehicle.
    Pose(Pose, u8),
    /// The tick up to which it has every input, as ticks before its own, and whether it has some after a gap.
    Confirmed(u64, bool),
}

#[derive(Serialize, Deserialize)]
pub struct Update {
    pub tick: u64,
    /// The client's last packet, and the milliseconds by which that beat this tick.
    pub timing: Option<(u8, i16)>,
    pub items: Vec<Item>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Item {
    Pose(EntityId, Pose),
    /// The same for one that is far away, and so comes less often.
    FarPose(EntityId, Pose),
    /// One that is new, changed by the game, or at rest.
    Exact(Exact),
    Gone(EntityId),
    /// The client's own vehicle, to carry on from.
    Handover(Exact),
    /// The same, because the client has gone wrong.
    Correction(Exact),
    /// Where the own vehicle is, in grid steps.
    Place([i64; 3]),
    Inputs(Chunk),
    /// What the game made, changed or woke just before the tick, and what it removed.
    Edits(Vec<Exact>, Vec<EntityId>),
    Level(LevelEdit),
    /// The client's own seat, and everyone's.
    Seats(Option<Seat>, Vec<Seat>),
    Answer(Result<(), Refusal>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exact(EntityId, KindId, Vec<u8>);

impl Exact {
    pub fn of(setting: &Setting, entity: &Entity) -> Self {
        let schema = setting.kinds()[usize::from(entity.kind.0)].schema();
        Self(entity.id, entity.kind, tamper::pack_state(schema, &entity.state))
    }

    pub fn entity(&self, setting: &Setting) -> Option<Entity> {
        let state = tamper::unpack_state(setting.kind(self.1)?.schema(), &self.2)?;
        Some(Entity { id: self.0, kind: self.1, state })
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(packet: &Packet) -> Option<T> {
    let (Packet::Datagram(bytes) | Packet::Message(bytes)) = packet else { return None };
    postcard::from_bytes(bytes).ok()
}

pub fn size(item: &Item) -> usize {
    postcard::serialize_with_flavor(item, postcard::ser_flavors::Size::default()).unwrap_or(0)
}

/// As few datagrams as hold these, and at least one. An item that is too large for any goes as a message.
pub fn datagrams(tick: u64, mut timing: Option<(u8, i16)>, items: Vec<Item>) -> Vec<Packet> {
    let (mut full, mut group, mut used) = (Vec::new(), Vec::new(), 0);
    for item in items {
        used += size(&item);
        if used + HEADER_BYTES > MAX_DATAGRAM_BYTES {
            used = size(&item);
            full.push(std::mem::take(&mut group));
        }
        group.push(item);
    }
    let packet = |items| match encode(&Update { tick, timing: timing.take(), items }) {
        bytes if bytes.len() > MAX_DATAGRAM_BYTES => Packet::Message(bytes),
        bytes => Packet::Datagram(bytes),
    };
    full.into_iter().chain([group]).map(packet).collect()
}

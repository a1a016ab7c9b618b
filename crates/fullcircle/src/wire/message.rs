//! The reliable messages: joining, the setting that a client downloads, edits to the level, seats, requests and the game's own.

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::{Condition, EntityId, FieldChange, KindId, PHYSICS_VERSION};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::blob::Hash;
use super::diff::DiffPart;
use super::property::PropertyUpdate;
use super::{Decoded, Malformed};
use crate::{ClientId, PROTOCOL_VERSION, Packet, Refusal, Request, RequestId, Seat, SeatKey};

/// The largest definition that can be changed in play, as sent.
pub const MAX_MODEL_BYTES: usize = 1 << 20;

/// The most edits that a level takes between two ticks, and the most in one message.
pub const MAX_EDITS_A_TICK: usize = 1 << 17;
pub const EDITS_A_MESSAGE: usize = 400;
pub const SEATS_A_MESSAGE: usize = 600;

/// The most changes to fields that are scheduled at once, and the most scheduled changes in one message.
pub const MOST_SCHEDULED: usize = 1 << 17;
/// The most changes of the conditions that are scheduled at one time.
pub const MOST_PENDING_CONDITIONS: usize = 4096;
pub const CHANGES_A_MESSAGE: usize = 400;

pub const MAX_TOKEN_BYTES: usize = 4096;

const MAGIC: &[u8; 10] = b"fullcircle";

/// Starts a client's first message. Its layout never changes, so any two releases can name each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    pub protocol: u16,
    pub physics: u16,
}

impl Versions {
    pub const OURS: Self = Self { protocol: PROTOCOL_VERSION, physics: PHYSICS_VERSION };

    pub fn before(self, hello: &Hello) -> Vec<u8> {
        [&MAGIC[..], &self.protocol.to_le_bytes(), &self.physics.to_le_bytes(), &encode(hello)].concat()
    }

    /// Also returns the bytes that follow, which only the same protocol can read.
    pub fn split(bytes: &[u8]) -> Decoded<(Self, &[u8])> {
        let (&[a, b, c, d], rest) =
            bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(Malformed)?;
        Ok((Self { protocol: u16::from_le_bytes([a, b]), physics: u16::from_le_bytes([c, d]) }, rest))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub name: String,
    pub vehicle: Option<String>,
    pub replay_budget: u32,
    pub input_delay: std::time::Duration,
    /// The name and the version of each custom model that the client has.
    pub models: Vec<(String, u32)>,
    pub token: Option<String>,
    pub seat_key: Option<SeatKey>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToServer {
    /// Asks for one chunk of one blob.
    Fetch { blob: usize, chunk: usize },
    /// It has all that it needs to play. If the level has been edited, the first is answered with the index of the edits,
    /// and must be said again.
    Ready,
    /// To be decided just before `tick` is stepped, or as soon as can be after that.
    Request { id: RequestId, tick: u64, request: Request },
    /// The game's own, to be handed over just before `tick` is stepped, or as soon as can be after that.
    Game { tick: u64, bytes: Vec<u8> },
    /// Answers each [`ToClient::ChangeLevel`]. What the client sent before this was for an earlier match.
    ChangingLevel,
    /// Asks what edits have done to a tile.
    FetchDiff { tile: usize },
    /// It has taken [more](super::property::BYTES_A_RECEIPT) of the messages about properties.
    PropertyReceipt,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToClient {
    Welcome {
        rules: Hash,
        index: Hash,
        /// Of all the tiles, packed.
        level_bytes: u64,
    },
    /// The answer to the oldest fetch, and how many chunks its blob has.
    Chunk(usize, Vec<u8>),
    /// Part of a kind's new model. The last part has the count of such changes so far.
    Redefine { kind: u16, part: Vec<u8>, count: Option<u16> },
    /// Datagrams follow. Both sides number theirs from just after `tick`.
    Start { session: u16, tick: u64, client: ClientId, rewind_ticks: u8 },
    /// Changes to the level, in order, each with the first tick that is stepped on it.
    Edits(Vec<(u64, LevelEdit)>),
    /// The first tick that was stepped with the request granted, or why it was not.
    Answer(RequestId, Result<u64, Refusal>),
    /// Where these players now sit.
    Seats(Vec<(ClientId, Option<Seat>)>),
    /// The id, kind and state of the walker that this client has brought into its seat, if it has.
    Stowed(Option<(EntityId, u16, Vec<i64>)>),
    /// The game's own.
    Game(Vec<u8>),
    /// The match is over, and no fetch or request of it will be answered. A welcome to the next one follows.
    ChangeLevel,
    /// The sum of every edit that comes before this message.
    Diff(DiffPart),
    /// Changes to the conditions, each with the first tick that is stepped in it.
    ScheduledConditions(Vec<(u64, Condition)>),
    /// Changes to fields of what the client predicts. Each comes just before the tick that is so many after the first number.
    ScheduledFields(u64, Vec<(EntityId, u64, FieldChange)>),
    /// In order. They also come while a client is loading.
    Properties(Vec<PropertyUpdate>),
    /// Part of a list of new kinds. It counts as a change of definition, and ends as `Redefine` does.
    AddKinds { part: Vec<u8>, count: Option<u16> },
    /// An entity is now of another kind. That counts as a change of definition too.
    ChangeKind { entity: EntityId, kind: KindId, count: u16 },
    /// A joiner has been sent every definition, and its count of changes starts from this.
    DefinitionCount(u16),
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    // Writing to a vector fails only for shapes of data that these types do not have.
    postcard::to_stdvec(message).unwrap_or_default()
}

/// A message for a transport to carry.
pub fn packet(message: &impl Serialize) -> Packet {
    Packet::Message(encode(message))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Decoded<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Ok(message),
        _ => Err(Malformed),
    }
}

/// What a server's datagrams name their session by. It changes with each change of definition, since
/// their states can be read only with the right one.
pub fn downlink_session(session: u16, redefinitions: u16) -> u16 {
    session.wrapping_add(redefinitions.wrapping_mul(0x9e37))
}

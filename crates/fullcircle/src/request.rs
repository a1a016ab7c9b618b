//! What a player may ask of the server, besides driving.

use fullcircle_sim::joint::{Anchor, JointError};
use fullcircle_sim::{Body, DVec3, EntityId, Kind, Seat, World, WorldError};
use serde::{Deserialize, Serialize};

use crate::kinds::with_kind;

/// A player can move to a seat of another vehicle if either seat is within this many metres of the
/// other's vehicle, and from no seat to one within this of where they got out.
pub const SEAT_REACH: f64 = 4.0;

/// The most requests of one client that may be unanswered, and that it may make in a second.
pub(crate) const MOST_REQUESTS: usize = 16;

/// Something that a client asks for. It predicts the outcome, and the server decides it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request {
    /// To get in, or to change seats. A player on foot takes their character or proxy in with them.
    Sit(Seat),
    /// To get out: on foot if that is how they got in, and otherwise to watch from there.
    Leave,
    /// To make a joint. The player must sit in the holder, or in what it is to hold.
    Attach {
        /// The entity that has the coupling.
        holder: EntityId,
        /// Which of its couplings.
        coupling: usize,
        /// What to take hold of.
        to: Anchor,
    },
    /// To release a joint. The player must sit at one of its ends.
    Detach {
        /// The entity that has the coupling.
        holder: EntityId,
        /// Which of its couplings.
        coupling: usize,
    },
}

/// Names one request of one client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

/// Why a request was refused. Nothing was changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// It has gone, or never was.
    #[error("there is no such entity")]
    NoSuchEntity,
    /// The number is past the end of the vehicle's seats.
    #[error("there is no such seat")]
    NoSuchSeat,
    /// Another player has it, or asked for it first.
    #[error("the seat is taken")]
    Taken,
    /// Further than [`SEAT_REACH`].
    #[error("the seat is out of reach")]
    OutOfReach,
    /// The player sits at neither end of the joint, or is on foot and asks to get out.
    #[error("the player is not in the vehicle")]
    NotAboard,
    /// Every place around the seat is blocked.
    #[error("there is no room to get out")]
    NoRoom,
    /// The player's character is dead, or the vehicle is a wreck.
    #[error("it is destroyed")]
    Destroyed,
    /// The game has locked one of the entities.
    #[error("it is locked")]
    Locked,
    /// Over 16 in a second, or 16 unanswered.
    #[error("there are too many requests")]
    TooMany,
    /// The client has not joined, or has left.
    #[error("the client is not in the game")]
    NotJoined,
    /// The joint cannot be made or released.
    #[error(transparent)]
    Joint(#[from] JointError),
}

impl Request {
    /// The entities that a request for a joint names.
    pub(crate) fn joint_ends(&self) -> [Option<EntityId>; 2] {
        match *self {
            Self::Attach { holder, to: Anchor::Entity(other), .. } => [Some(holder), Some(other)],
            Self::Attach { holder, .. } | Self::Detach { holder, .. } => [Some(holder), None],
            Self::Sit(_) | Self::Leave => [None; 2],
        }
    }

    /// Makes or releases the joint, for a player who sits in `aboard`. Server and client both do it so.
    pub(crate) fn apply_joint(&self, world: &mut World, aboard: Option<EntityId>) -> Result<(), Refusal> {
        let mut ends = self.joint_ends();
        if let Self::Detach { holder, coupling } = *self {
            let (holder, kind) = with_kind(world, holder).ok_or(Refusal::NoSuchEntity)?;
            let mut joints = kind.joints(&holder.state);
            ends[1] = joints.find(|joint| joint.coupling == coupling).and_then(|joint| joint.held());
        }
        if aboard.is_none() || !ends.contains(&aboard) {
            return Err(Refusal::NotAboard);
        }
        let outcome = match *self {
            Self::Attach { holder, coupling, to } => world.attach(holder, coupling, to),
            Self::Detach { holder, coupling } => world.detach(holder, coupling),
            Self::Sit(_) | Self::Leave => Ok(()),
        };
        outcome.map_err(|error| {
            if let WorldError::Joint(error) = error { error.into() } else { Refusal::NoSuchEntity }
        })
    }
}

/// A seat, and the vehicle that it is in.
pub(crate) struct SeatPose<'a> {
    kind: &'a Kind,
    body: Body,
    pub place: DVec3,
}

impl<'a> SeatPose<'a> {
    pub fn new(kind: &'a Kind, body: Body, seat: Seat) -> Result<Self, Refusal> {
        let arm = kind.seats().get(usize::from(seat.index)).ok_or(Refusal::NoSuchSeat)?;
        Ok(Self { kind, body, place: body.position + (body.rotation * *arm).as_dvec3() })
    }

    /// Whether it is no seat in a vehicle, but someone on foot.
    pub fn is_walker(&self) -> bool {
        self.kind.is_walker()
    }

    /// Whether a place is within reach of the box around the vehicle.
    pub fn is_near(&self, place: DVec3) -> bool {
        let (local, [low, high]) =
            (self.body.rotation.inverse() * (place - self.body.position).as_vec3(), self.kind.corners());
        f64::from(local.distance(local.clamp(low, high))) <= SEAT_REACH
    }

    pub fn reaches(&self, other: &Self) -> bool {
        self.is_near(other.place) || other.is_near(self.place)
    }
}

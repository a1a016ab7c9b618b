//! Which seats there are, and which a player may ask for.

use fullcircle_sim::{DVec3, EntityId, World};

use super::Seats;
use crate::kinds::{kind_of, with_kind};
use crate::request::SeatPose;
use crate::{ClientId, Refusal, Seat};

/// Whether an entity is a character or a proxy.
pub fn is_walker(world: &World, id: EntityId) -> bool {
    kind_of(world, id).is_some_and(|kind| kind.is_walker())
}

pub fn exists(world: &World, seat: Seat) -> bool {
    locate(world, seat).is_ok()
}

fn locate(world: &World, seat: Seat) -> Result<SeatPose<'_>, Refusal> {
    let (entity, kind) = with_kind(world, seat.entity).ok_or(Refusal::NoSuchEntity)?;
    SeatPose::new(kind, entity.state.body(), seat)
}

impl Seats {
    /// Whether a client may ask for a seat, from the one that it has or else from its `place`.
    pub fn check_request(
        &self,
        world: &World,
        (client, place): (ClientId, Option<DVec3>),
        seat: Seat,
    ) -> Result<(), Refusal> {
        let (wanted, present) = (locate(world, seat)?, self.seat_of(client));
        let is_within_reach = match present {
            Some(present) => present.entity == seat.entity || locate(world, present)?.reaches(&wanted),
            None => place.is_some_and(|place| wanted.is_near(place)),
        };
        let is_wreck = |id| with_kind(world, id).is_some_and(|(entity, kind)| kind.is_wreck(&entity.state));
        let is_dead = present.is_some_and(|own| is_walker(world, own.entity) && is_wreck(own.entity));
        match is_within_reach {
            _ if wanted.is_walker() => Err(Refusal::NoSuchSeat),
            true if is_dead || is_wreck(seat.entity) => Err(Refusal::Destroyed),
            false => Err(Refusal::OutOfReach),
            true if self.is_locked(seat.entity) => Err(Refusal::Locked),
            true => Ok(()),
        }
    }
}

//! One tick as a server has it, and the part of a server that differs between architectures.

use std::collections::BTreeMap;
use std::time::Duration;

use fullcircle::sim::{Entity, EntityId, Input, Kind, World};
use fullcircle::{ClientId, Seat, Server};

use super::pose::{Pose, Style};
use super::settling::Status;
use super::wire::{Claim, Exact, Item};

/// Beyond this many metres, an entity is sent on only one send interval in so many.
pub const FAR: (f64, u64) = (200.0, 4);

/// One client, as the server knows it.
pub struct Remote {
    pub client: ClientId,
    pub seat: Option<Seat>,
    /// Its vehicle has been put somewhere or changed, or is another. A mere push does not count.
    pub needs_handover: bool,
    /// By tick.
    pub inputs: BTreeMap<u64, Input>,
    /// Its last packet, and when that came.
    pub arrival: Option<(u8, Duration)>,
    pub answers: Vec<Item>,
    /// Its vehicle after the last step.
    pub last_own: Option<Entity>,
    pub is_new: bool,
}

impl Remote {
    pub fn new(client: ClientId) -> Self {
        Self {
            client,
            seat: None,
            needs_handover: false,
            inputs: BTreeMap::new(),
            arrival: None,
            answers: Vec::new(),
            last_own: None,
            is_new: true,
        }
    }

    pub fn driven(&self) -> Option<EntityId> {
        self.seat.and_then(Seat::drives)
    }
}

/// What is to go to one client.
#[derive(Default)]
pub struct Post {
    pub unreliable: Vec<Item>,
    pub reliable: Vec<Item>,
}

pub struct Round<'a> {
    pub world: &'a World,
    pub inputs: &'a [(Seat, Input)],
    /// What the game made, changed or woke before the step, as it then was, and what it removed.
    pub edits: &'a (Vec<Entity>, Vec<EntityId>),
    /// What there is to tell watchers.
    pub words: &'a [(EntityId, Status)],
    /// Which send interval this tick is, if it is one.
    pub interval: Option<u64>,
    pub view_distance: f64,
}

impl Round<'_> {
    pub fn kind_of(&self, entity: &Entity) -> &Kind {
        &self.world.setting().kinds()[usize::from(entity.kind.0)]
    }

    pub fn exact(&self, entity: &Entity) -> Exact {
        Exact::of(self.world.setting(), entity)
    }

    /// Tells a client of all that is in its view. `except` is what it simulates for itself.
    pub fn watch(&self, remote: &Remote, post: &mut Post, style: Style, except: Option<EntityId>) {
        let place = remote.seat.and_then(|seat| self.world.get(seat.entity)).map(|own| own.state.position());
        for &(id, status) in self.words {
            let Some(entity) = self.world.get(id) else {
                post.reliable.push(Item::Gone(id));
                continue;
            };
            let distance = place.map_or(0.0, |place| place.distance(entity.state.position()));
            let pose = |style| Pose::of(self.kind_of(entity), &entity.state, style);
            match status {
                Status::Exact => post.reliable.push(Item::Exact(self.exact(entity))),
                Status::Still => post.reliable.push(Item::Pose(id, pose(Style::Still))),
                Status::Moving if Some(id) == except || distance > self.view_distance => {}
                Status::Moving if distance < FAR.0 => post.unreliable.push(Item::Pose(id, pose(style))),
                Status::Moving
                    if self
                        .interval
                        .is_some_and(|interval| interval.wrapping_add(id.0).is_multiple_of(FAR.1)) =>
                {
                    post.unreliable.push(Item::FarPose(id, pose(style)))
                }
                Status::Moving => {}
            }
        }
    }

    /// As [`watch`](Self::watch), for a client that simulates its own vehicle. Returns that, unless it has just been
    /// handed over.
    pub fn watch_others(&self, remote: &Remote, post: &mut Post) -> Option<&Entity> {
        self.watch(remote, post, Style::Rounded, remote.driven());
        let own = self.world.get(remote.driven()?)?;
        post.reliable.extend(remote.needs_handover.then(|| Item::Handover(self.exact(own))));
        Some(own).filter(|_| !remote.needs_handover)
    }
}

/// The server's side of an architecture.
pub trait Replicator {
    fn hear(&mut self, _client: ClientId, _tick: u64, _claim: Claim) {}

    /// Called for each client, after the game has made its edits.
    fn before_step(&mut self, _server: &mut Server, _remote: &mut Remote, _edited: &[EntityId]) {}

    /// Called once, before any client is told.
    fn after_step(&mut self, _round: &Round) {}

    fn tell(&mut self, round: &Round, remote: &Remote, post: &mut Post);
}

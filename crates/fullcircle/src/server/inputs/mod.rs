//! What players and the game want done, from its arrival until its tick: inputs, requests and game messages.

mod buffer;
mod mailbox;
mod requests;

use std::collections::{BTreeMap, BTreeSet};

pub use buffer::InputBuffer;
use fullcircle_sim::{EntityId, Input, World};
use mailbox::Mailbox;
use requests::RequestQueue;

use super::seats::Seats;
use crate::kinds::kind_of;
use crate::{ClientId, Request, RequestId, Seat, ServerEvent};

/// A missing input is repeated for this many seconds, and then the vehicle is stopped. Checksums may be
/// missing for as long before the client is taken to be wrong.
pub const PATIENCE: f64 = 0.25;
/// A request or a message waits at most this many seconds for the tick that it names.
const LONGEST_WAIT: f64 = 3.0;

/// What one player has sent.
pub struct PlayerInputs {
    pub buffer: InputBuffer,
    pub requests: RequestQueue,
    pub mailbox: Mailbox,
    last: Option<Input>,
    controlled: Option<Seat>,
    was_missing: bool,
}

impl PlayerInputs {
    /// What was stepped last, unless its inputs have stopped coming.
    pub fn last(&self) -> Option<Input> {
        self.last
    }

    /// Its seat in the last step, if that has controls.
    pub fn controlled(&self) -> Option<Seat> {
        self.controlled
    }

    /// Whether that seat's input had not come in time.
    pub fn was_missing(&self) -> bool {
        self.was_missing
    }

    /// The input for the tick that the world is about to step.
    fn take(&mut self, world: &World, seat: Option<Seat>) -> Option<(Seat, Input)> {
        let tick = world.tick() + 1;
        self.last = self.buffer.take(tick, world.setting().ticks_in(PATIENCE));
        (self.controlled, self.was_missing) = (None, false);
        let seat = seat?;
        let kind = kind_of(world, seat.entity)
            .filter(|kind| kind.schema().stations().any(|index| index == seat.index))?;
        (self.controlled, self.was_missing) = (Some(seat), self.buffer.input(tick).is_none());
        Some((seat, self.last.unwrap_or_else(|| kind.safe_input_at(seat.index))))
    }
}

#[derive(Default)]
pub struct Inputs {
    players: BTreeMap<ClientId, PlayerInputs>,
    /// Since the last tick, the game's inputs for seats, or `None` for one that has been left.
    orders: BTreeMap<Seat, Option<Input>>,
    /// This tick's: the players', and then the game's.
    gathered: Vec<(Seat, Input)>,
    from_players: usize,
    crewed: BTreeSet<EntityId>,
}

impl Inputs {
    pub fn add_player(&mut self, client: ClientId) {
        let player = PlayerInputs {
            buffer: InputBuffer::new(),
            requests: RequestQueue::default(),
            mailbox: Mailbox::default(),
            last: None,
            controlled: None,
            was_missing: false,
        };
        self.players.insert(client, player);
    }

    /// Returns the messages that it had sent and the game has not been given.
    pub fn remove_player(&mut self, client: ClientId) -> Vec<ServerEvent> {
        let messages =
            self.players.remove(&client).into_iter().flat_map(|player| player.mailbox.into_messages());
        messages.map(|bytes| ServerEvent::Message { client, bytes }).collect()
    }

    pub fn player(&self, client: ClientId) -> Option<&PlayerInputs> {
        self.players.get(&client)
    }

    pub fn player_mut(&mut self, client: ClientId) -> Option<&mut PlayerInputs> {
        self.players.get_mut(&client)
    }

    /// Gives a seat the game's input, or with `None` the one that brings it to a stop.
    pub fn order(&mut self, seat: Seat, input: Option<Input>) {
        self.orders.insert(seat, input);
    }

    pub fn orders(&self) -> impl Iterator<Item = (Seat, Option<Input>)> {
        self.orders.iter().map(|(&seat, &order)| (seat, order))
    }

    /// The requests to decide before a tick. The lower client id comes first.
    pub fn take_due_requests(&mut self, next_tick: u64) -> Vec<(ClientId, RequestId, Request)> {
        let mut due = Vec::new();
        for (&client, player) in &mut self.players {
            while let Some((id, request)) = player.requests.pop_due(next_tick) {
                due.push((client, id, request));
            }
        }
        due
    }

    /// The messages to give the game before a tick. Call once after each step.
    pub fn take_due_messages(&mut self, next_tick: u64) -> impl Iterator<Item = ServerEvent> {
        self.players.iter_mut().flat_map(move |(&client, player)| {
            player.mailbox.next_tick();
            player.mailbox.take_due(next_tick).map(move |bytes| ServerEvent::Message { client, bytes })
        })
    }

    /// Settles each seat's input for the next step, and says how many players' had not come in time.
    pub fn gather(&mut self, world: &World, seats: &Seats) -> u64 {
        let mut missed = 0;
        self.gathered.clear();
        for (&client, player) in &mut self.players {
            self.gathered.extend(player.take(world, seats.seat_of(client)));
            missed += u64::from(player.was_missing);
        }
        self.from_players = self.gathered.len();
        self.gathered.iter().for_each(|(seat, _)| _ = self.orders.remove(seat));
        for (seat, order) in std::mem::take(&mut self.orders) {
            let kind = kind_of(world, seat.entity);
            self.gathered.extend(kind.map(|kind| (seat, order.unwrap_or(kind.safe_input_at(seat.index)))));
        }
        self.crewed =
            self.gathered.iter().filter(|(seat, _)| seat.index > 0).map(|(seat, _)| seat.entity).collect();
        missed
    }

    #[cfg(feature = "tamper")]
    pub fn replace_gathered(&mut self, inputs: &[(Seat, Input)]) {
        inputs.clone_into(&mut self.gathered);
    }

    pub fn gathered(&self) -> &[(Seat, Input)] {
        &self.gathered
    }

    /// Each seat that had an input in this tick, with its inputs to come if they are a player's.
    pub fn sources(&self) -> impl Iterator<Item = (Seat, Option<&InputBuffer>)> {
        let players =
            self.players.values().filter_map(|player| Some((player.controlled?, Some(&player.buffer))));
        players.chain(self.gathered[self.from_players..].iter().map(|&(seat, _)| (seat, None)))
    }

    /// Whether a vehicle had an input in this tick from a seat other than the driver's.
    pub fn is_crewed(&self, id: EntityId) -> bool {
        self.crewed.contains(&id)
    }
}

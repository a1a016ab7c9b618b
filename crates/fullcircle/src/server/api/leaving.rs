//! The end of a connection, and of a player's time in the game.

use std::time::Duration;

use crate::server::connections::{Announced, Profile, Stage};
use crate::server::current_match::Departure;
use crate::server::occupants::Weighing;
use crate::{ClientId, Rejection, Server, ServerEvent};

const SILENT: &str = "the server heard nothing from the client for too long";

impl Server {
    /// Closes a connection, with a reason that the client can show. Its seat is not kept, and nor is that of a player
    /// who is away.
    pub fn disconnect(&mut self, client: ClientId, reason: &str) {
        self.stats.refusals +=
            u64::from(self.connections.stage(client).is_some_and(|stage| !stage.is_player()));
        // Or a second connection, left half joined on purpose, would undo a ban.
        for client in self.connections.joining_as(client).into_iter().chain([client]) {
            if self.connections.stage(client) != Some(Stage::Away) {
                self.transmits.close(client, reason);
            }
            self.forget(client, reason.to_owned(), None);
        }
    }

    /// The moment from which a seat is kept, if this server keeps any.
    pub(in crate::server) fn grace_from(&self, now: Duration) -> Option<Duration> {
        (!self.config.reconnect_grace.is_zero()).then_some(now)
    }

    /// Drops a client. A player's seat is kept if `kept_from` says from when.
    pub(super) fn forget(&mut self, client: ClientId, reason: String, kept_from: Option<Duration>) {
        self.downloads.close(client);
        if let Some((stage, mut profile)) =
            self.connections.remove(client).filter(|(stage, _)| stage.is_player())
        {
            let departure = self.current.remove_player(client);
            if stage == Stage::Playing
                && departure.seat.is_none()
                && let Some(again) = self.events.withdraw_arrival(client)
            {
                profile.announced = if again { Announced::EarlierMatch } else { Announced::Never };
            }
            // A game that has not heard of a player need never, unless it has seated them all the same.
            if profile.announced != Announced::Never || departure.seat.is_some() || stage == Stage::Away {
                self.see_off((client, profile), departure, reason, kept_from);
            }
        }
        self.current.release_id(client);
    }

    /// Tells the game that a player is away, if their seat can be kept, or else that they have left.
    pub(in crate::server) fn see_off(
        &mut self,
        (was, profile): (ClientId, Profile),
        Departure { seat, place, messages }: Departure,
        reason: String,
        kept_from: Option<Duration>,
    ) {
        self.events.extend(messages);
        if let Some(since) = kept_from.filter(|_| profile.credentials.are_any()) {
            let client = self.connections.keep_place(profile, since);
            self.current.reseat(client, seat);
            self.current.seats.keep_place(client, place);
            self.current.renumber(was, client);
            self.events.push(ServerEvent::Away { client, was, reason });
        } else {
            let walker = self
                .current
                .seats
                .stowed_by(was)
                .filter(|&walker| self.put_out(walker, true, Weighing::Announced).is_ok());
            let entity = walker.or(seat.map(|seat| seat.entity));
            self.events.push(ServerEvent::Left { client: was, entity, reason });
        }
    }

    pub(in crate::server) fn drop_the_silent(&mut self, now: Duration) {
        if !self.current.world.tick().is_multiple_of(self.current.replication.cache().send_interval()) {
            return;
        }
        for (client, stage) in self.connections.expired(self.config.timeout, self.config.reconnect_grace, now)
        {
            match stage {
                Stage::Knocking | Stage::Joining => self.refuse(client, Rejection::Stalled, SILENT.into()),
                Stage::Playing | Stage::Loading => {
                    self.transmits.close(client, SILENT);
                    self.forget(client, SILENT.into(), self.grace_from(now));
                }
                Stage::Away => self.forget(client, "the player did not come back in time".into(), None),
            }
        }
    }
}

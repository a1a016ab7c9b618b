//! The end of a connection, and of a player's time in the game.

use std::time::Duration;

use super::absence::Absence;
use super::{Rejection, Server, ServerEvent};
use crate::{ClientId, Packet, Seat};

const SILENT: &str = "the server heard nothing from the client for too long";

impl Server {
    /// Closes a connection, with a reason that the client can show. Its seat is not kept, and nor is that of a player
    /// who is away.
    pub fn disconnect(&mut self, client: ClientId, reason: &str) {
        let is_joining = self.joining.contains_key(&client);
        self.stats.refusals += u64::from(is_joining);
        // Or a second connection, left half joined on purpose, would undo a ban.
        let known = self.credentials_of(client).filter(|_| !is_joining);
        let others = self.joining.iter().filter(|(_, new)| {
            known.is_some_and(|known| {
                known.are_matched_by(&new.credentials) || known.share_key(&new.credentials)
            })
        });
        for client in others.map(|(&other, _)| other).chain([client]).collect::<Vec<_>>() {
            if !self.absent.contains_key(&client) {
                self.transmits.push_back((client, Packet::Close(reason.to_owned())));
            }
            self.forget(client, reason.to_owned(), None);
        }
    }

    /// The moment from which a seat is kept, if this server keeps any.
    pub(super) fn grace_from(&self, now: Duration) -> Option<Duration> {
        (!self.config.reconnect_grace.is_zero()).then_some(now)
    }

    pub(super) fn forget(&mut self, client: ClientId, reason: String, kept_from: Option<Duration>) {
        self.joining.remove(&client);
        if let Some(absence) = self.absent.remove(&client) {
            self.reseated.extend(absence.seat.map(|_| (client, None)));
            self.see_off(client, absence.seat, reason);
        } else if let Some(mut player) = self.players.remove(&client) {
            self.orders.extend(player.seat.map(|seat| (seat, None)));
            self.reseated.extend(player.seat.map(|_| (client, None)));
            if player.seat.is_some() || !self.take_back_arrival(client) {
                self.empty_mailbox(client, std::mem::take(&mut player.mailbox));
                let (name, credentials, seat, place) =
                    (player.name, player.credentials, player.seat, player.place);
                match kept_from.filter(|_| credentials.are_any()) {
                    Some(since) => {
                        self.send_away(client, Absence { name, credentials, seat, place, since }, reason)
                    }
                    None => self.see_off(client, seat, reason),
                }
            }
        }
        // The transport may give its id to a stranger.
        self.audiences.values_mut().for_each(|audience| audience.replace(client, None));
    }

    pub(super) fn see_off(&mut self, client: ClientId, seat: Option<Seat>, reason: String) {
        let walker = self.stowed_by(client).filter(|&walker| self.put_out(walker, true).is_ok());
        let entity = walker.or(seat.map(|seat| seat.entity));
        self.events.push_back(ServerEvent::Left { client, entity, reason });
    }

    /// A game that has not heard of a player yet need never, and so is not left to seat someone who has gone.
    fn take_back_arrival(&mut self, client: ClientId) -> bool {
        let is_arrival =
            |event: &ServerEvent| matches!(event, ServerEvent::Joined { client: who, .. } if *who == client);
        let is_message =
            |event: &ServerEvent| matches!(event, ServerEvent::Message { client: who, .. } if *who == client);
        let Some(arrival) = self.events.iter().rposition(is_arrival) else { return false };
        let later = self.events.split_off(arrival).into_iter().skip(1);
        self.events.extend(later.filter(|event| !is_message(event)));
        true
    }

    pub(super) fn drop_the_silent(&mut self, now: Duration) {
        if !self.world.tick().is_multiple_of(self.catalogue.beat) {
            return;
        }
        let (timeout, grace) = (self.config.timeout, self.config.reconnect_grace);
        let joining = self.joining.iter().map(|(&client, joining)| (client, joining.last_heard));
        for client in overdue(joining, timeout, now) {
            self.refuse(client, Rejection::Stalled, SILENT.into());
        }
        for client in
            overdue(self.players.iter().map(|(&client, player)| (client, player.last_heard)), timeout, now)
        {
            self.transmits.push_back((client, Packet::Close(SILENT.into())));
            self.forget(client, SILENT.into(), self.grace_from(now));
        }
        for client in
            overdue(self.absent.iter().map(|(&client, absence)| (client, absence.since)), grace, now)
        {
            self.forget(client, "the player did not come back in time".into(), None);
        }
    }
}

fn overdue(
    times: impl Iterator<Item = (ClientId, Duration)>,
    limit: Duration,
    now: Duration,
) -> Vec<ClientId> {
    times.filter(|&(_, then)| now.saturating_sub(then) > limit).map(|(client, _)| client).collect()
}

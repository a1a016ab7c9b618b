//! Players whose seats are kept while they have no connection.

use std::time::Duration;

use fullcircle_sim::DVec3;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Server, ServerEvent};
use crate::{ClientId, Packet, Seat, SeatKey};

/// What a player is known again by.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Credentials {
    /// Only its hash, so that a save gives nobody a seat.
    seat_key_hash: Option<[u8; 32]>,
    pub account: Option<String>,
}

impl Credentials {
    pub fn new(key: Option<SeatKey>) -> Self {
        Self { seat_key_hash: key.map(|key| Sha256::digest(key.0).into()), account: None }
    }

    pub fn are_any(&self) -> bool {
        self.seat_key_hash.is_some() || self.account.is_some()
    }

    /// A key does not open the seat of another account.
    pub fn are_matched_by(&self, newcomer: &Self) -> bool {
        if self.account.is_some() { self.account == newcomer.account } else { self.share_key(newcomer) }
    }

    pub fn share_key(&self, other: &Self) -> bool {
        self.seat_key_hash.is_some() && self.seat_key_hash == other.seat_key_hash
    }
}

pub(super) struct Absence {
    pub name: String,
    pub credentials: Credentials,
    pub seat: Option<Seat>,
    pub place: Option<DVec3>,
    pub since: Duration,
}

impl Server {
    /// Every player who is [away](ServerEvent::Away). They can be seated, asked about and disconnected like the rest.
    pub fn absent(&self) -> impl Iterator<Item = ClientId> {
        self.absent.keys().copied()
    }

    /// What a player who is here or away calls themselves.
    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        let here = self.players.get(&client).map(|player| &player.name);
        here.or(self.absent.get(&client).map(|absence| &absence.name)).map(String::as_str)
    }

    /// The account that a client was [accepted](Self::accept) as.
    pub fn account_of(&self, client: ClientId) -> Option<&str> {
        self.credentials_of(client)?.account.as_deref()
    }

    pub(super) fn credentials_of(&self, client: ClientId) -> Option<&Credentials> {
        let joining = self.joining.get(&client).map(|joining| &joining.credentials);
        let away = self.absent.get(&client).map(|absence| &absence.credentials);
        self.players.get(&client).map(|player| &player.credentials).or(away).or(joining)
    }

    fn roll(&self) -> impl Iterator<Item = (ClientId, &Credentials)> {
        let away = self.absent.iter().map(|(&client, absence)| (client, &absence.credentials));
        self.players.iter().map(|(&client, player)| (client, &player.credentials)).chain(away)
    }

    pub(super) fn account_proved_by(&self, newcomer: &Credentials) -> Option<String> {
        self.roll().find(|(_, known)| known.share_key(newcomer))?.1.account.clone()
    }

    pub(super) fn earlier_self(&self, newcomer: &Credentials) -> Option<ClientId> {
        self.roll().find(|(_, known)| known.are_matched_by(newcomer)).map(|(client, _)| client)
    }

    /// Returns the absentee that a newcomer is. The server may not have noticed yet that its old connection is dead.
    pub(super) fn make_way_for(&mut self, newcomer: &Credentials, now: Duration) -> Option<ClientId> {
        let was = self.earlier_self(newcomer)?;
        if self.players.contains_key(&was) {
            let reason = "this player has joined again on another connection";
            self.transmits.push_back((was, Packet::Close(reason.into())));
            self.forget(was, reason.into(), Some(now));
        }
        self.earlier_self(newcomer)
    }

    pub(super) fn send_away(&mut self, was: ClientId, absence: Absence, reason: String) {
        let client = self.next_away;
        self.next_away.0 += 1;
        self.reseated.extend(absence.seat.map(|seat| (client, Some(seat))));
        self.absent.insert(client, absence);
        self.renumber(was, client);
        self.events.push_back(ServerEvent::Away { client, was, reason });
    }

    pub(super) fn bring_back(&mut self, client: ClientId, was: ClientId) {
        let Some(Absence { seat, place, .. }) = self.absent.remove(&was) else { return };
        self.reseated.extend(seat.map(|_| (was, None)));
        self.renumber(was, client);
        self.players.entry(client).and_modify(|player| player.place = place);
        self.reseat(client, seat);
        self.tell_of_stowed(Some(client));
        self.events.push_back(ServerEvent::Returned { client, was });
    }

    fn renumber(&mut self, was: ClientId, client: ClientId) {
        let walkers = self.stowed.values_mut().filter(|stowed| stowed.client == Some(was));
        walkers.for_each(|stowed| stowed.client = Some(client));
        self.audiences.values_mut().for_each(|audience| audience.replace(was, Some(client)));
    }
}

//! A connection from its first message until it is in the match.

use std::time::Duration;

use crate::server::connections::{Announced, Credentials, NOT_UNDERSTOOD, Profile, Stage, read_hello};
use crate::wire::message::{self, Hello, ToServer};
use crate::{ClientId, Rejection, Server, ServerError, ServerEvent};

impl Server {
    /// Lets in a client that has [knocked](ServerEvent::Knocked), unless the server is full.
    ///
    /// `account` is who the game has found it to be. An account has one seat: a client with that of a player who is
    /// here or away takes their place.
    pub fn accept(&mut self, client: ClientId, account: Option<&str>) -> Result<(), ServerError> {
        if !self.connections.accept(client, account) {
            return Err(ServerError::NoSuchClient(client));
        }
        self.make_sure_of_room(client)?;
        self.downloads.open(client, &self.config, &mut self.transmits);
        Ok(())
    }

    pub(super) fn greet(&mut self, client: ClientId, bytes: &[u8], now: Duration) {
        let Hello { name, vehicle, replay_budget, input_delay, models, token, seat_key } =
            match read_hello(bytes) {
                Ok(hello) => hello,
                Err((rejection, reason)) => return self.refuse(client, rejection, reason),
            };
        if let Err(reason) = self.current.required_models.check(&models) {
            return self.refuse(client, Rejection::Incompatible, reason);
        }
        if let Some(quietest) = self.connections.newcomer_to_drop(self.config.max_joining) {
            self.refuse(quietest, Rejection::Stalled, "too many are joining at once; try again".into());
        }
        let credentials = Credentials::new(seat_key);
        if self.config.vets_newcomers {
            self.events.withdraw_knock(client);
            let (token, account) = (token.map(Into::into), self.connections.account_proved_by(&credentials));
            self.events.push(ServerEvent::Knocked { client, name: name.clone(), token, account });
        }
        let (replay_budget, announced) = (replay_budget as usize, Announced::Never);
        let profile = Profile { name, vehicle, replay_budget, input_delay, models, credentials, announced };
        self.connections.open(client, profile, now);
        if !self.config.vets_newcomers {
            _ = self.accept(client, None);
        }
    }

    /// Takes a message from a newcomer, or from a player who is loading.
    pub(super) fn handle_joining(&mut self, client: ClientId, bytes: &[u8], now: Duration) {
        self.connections.note_heard(client, now);
        let level = self.current.level_edits.sent_level();
        match message::decode(bytes).ok().filter(|_| self.connections.stage(client) != Some(Stage::Knocking))
        {
            Some(ToServer::Ready) if self.downloads.subscribe(client, level, &mut self.transmits) => {}
            Some(ToServer::Ready) => _ = self.make_sure_of_room(client).map(|()| self.start(client, now)),
            Some(ToServer::Fetch { blob, chunk })
                if self.downloads.fetch(client, (blob, chunk), now, &mut self.transmits) => {}
            Some(ToServer::FetchDiff { tile }) if self.downloads.fetch_diff(client, tile, level) => {}
            Some(ToServer::PropertyReceipt) if self.current.properties.take_receipt(client) => {}
            _ => self.turn_away(client, Rejection::Malformed, NOT_UNDERSTOOD.into()),
        }
    }

    /// Call when the match has come to use other models.
    pub(super) fn drop_those_who_lack_models(&mut self) {
        let required = &self.current.required_models;
        for (client, reason) in self.connections.failing(|profile| required.check(&profile.models)) {
            self.turn_away(client, Rejection::Incompatible, reason);
        }
    }

    /// Ends the connection of a newcomer or a player.
    pub(super) fn turn_away(&mut self, client: ClientId, rejection: Rejection, reason: String) {
        if self.connections.is_player(client) {
            self.transmits.close(client, &reason);
            self.forget(client, reason, None);
        } else {
            self.refuse(client, rejection, reason);
        }
    }

    pub(super) fn refuse(&mut self, client: ClientId, rejection: Rejection, reason: String) {
        self.connections.remove(client);
        self.downloads.close(client);
        self.current.release_id(client);
        self.stats.refusals += 1;
        self.transmits.close(client, &reason);
        self.events.push(ServerEvent::Refused { client, rejection, reason });
    }

    /// Those who are joining hold no place, so this is asked again when they are ready.
    fn make_sure_of_room(&mut self, client: ClientId) -> Result<(), ServerError> {
        let connections = &self.connections;
        if connections.is_player(client)
            || connections.players().count() < self.config.max_clients
            || connections.earlier_self(client).is_some()
        {
            return Ok(());
        }
        let reason = format!("the server is full: it takes {} players", self.config.max_clients);
        self.refuse(client, Rejection::Full, reason);
        Err(ServerError::Full)
    }

    fn start(&mut self, client: ClientId, now: Duration) {
        let is_newcomer = !self.connections.is_player(client);
        let was = is_newcomer.then(|| self.make_way_for(client, now)).flatten();
        let announced = self.connections.profile(was.unwrap_or(client)).map(|profile| profile.announced);
        let session = self.connections.new_session(client);
        self.connections.set_stage(client, Stage::Playing);
        self.connections.set_announced(client, Announced::ThisMatch);
        let Some(profile) = self.connections.profile(client) else { return };
        self.current.add_player((client, session), profile, &self.config, &mut self.transmits);
        let (name, vehicle) = (profile.name.clone(), profile.vehicle.clone());
        if let Some(was) = was {
            self.bring_back(client, was);
        }
        if announced != Some(Announced::ThisMatch) {
            let again = announced == Some(Announced::EarlierMatch);
            self.events.push(ServerEvent::Joined { client, name, vehicle, again });
        }
    }

    /// Returns the absentee that a newcomer is. The server may not have noticed yet that its old connection is dead.
    fn make_way_for(&mut self, newcomer: ClientId, now: Duration) -> Option<ClientId> {
        let was = self.connections.earlier_self(newcomer)?;
        if self.connections.is_connected(was) {
            let reason = "this player has joined again on another connection";
            self.transmits.close(was, reason);
            self.forget(was, reason.into(), Some(now));
        }
        self.connections.earlier_self(newcomer)
    }

    fn bring_back(&mut self, client: ClientId, was: ClientId) {
        self.connections.remove(was);
        let kept = self.current.remove_player(was);
        self.current.renumber(was, client);
        self.current.replication.client_mut(client).into_iter().for_each(|it| it.set_place(kept.place));
        self.current.reseat(client, kept.seat);
        self.send_stowed(Some(client));
        self.events.push(ServerEvent::Returned { client, was });
    }
}

//! A connection from its first message until it is ready to play.

use std::time::Duration;

use fullcircle_sim::model::Models;

use super::absence::Credentials;
use super::download::Fetches;
use super::player::Player;
use super::publishing::edit_messages;
use super::redefining::model_messages;
use super::seats::seat_messages;
use super::{Rejection, Server, ServerError, ServerEvent};
use crate::text::printable;
use crate::wire::message::{self, Hello, ToClient, ToServer, Versions};
use crate::{ClientId, Packet};

pub(super) const NOT_UNDERSTOOD: &str = "the server could not understand this client";

pub(super) struct Joining {
    hello: Hello,
    is_accepted: bool,
    pub credentials: Credentials,
    pub last_heard: Duration,
    pub fetches: Fetches,
}

impl Server {
    /// Lets in a client that has [knocked](ServerEvent::Knocked), unless the server is full.
    ///
    /// `account` is who the game has found it to be. An account has one seat: a client with that of a player who is
    /// here or away takes their place.
    pub fn accept(&mut self, client: ClientId, account: Option<&str>) -> Result<(), ServerError> {
        let joining = self.joining.get_mut(&client).filter(|joining| !joining.is_accepted);
        let joining = joining.ok_or(ServerError::NoSuchClient(client))?;
        (joining.is_accepted, joining.credentials.account) = (true, account.map(String::from));
        self.make_sure_of_room(client)?;
        self.transmits.push_back((client, message::packet(&self.download.welcome())));
        Ok(())
    }

    pub(super) fn admit(&mut self, client: ClientId, bytes: &[u8], now: Duration) {
        let Some(joining) = self.joining.get_mut(&client) else { return self.greet(client, bytes, now) };
        joining.last_heard = now;
        match message::decode(bytes).ok().filter(|_| joining.is_accepted) {
            Some(ToServer::Ready) => _ = self.make_sure_of_room(client).map(|()| self.start(client, now)),
            Some(ToServer::Fetch { blob, chunk }) if self.take_fetch(client, (blob, chunk), now) => {}
            _ => self.refuse(client, Rejection::Malformed, NOT_UNDERSTOOD.into()),
        }
    }

    pub(super) fn refuse(&mut self, client: ClientId, rejection: Rejection, reason: String) {
        self.joining.remove(&client);
        self.stats.refusals += 1;
        self.transmits.push_back((client, Packet::Close(reason.clone())));
        self.events.push_back(ServerEvent::Refused { client, rejection, reason });
    }

    /// A knock that the game has not heard must not be taken for that of the id's next holder.
    pub(super) fn drop_knock(&mut self, client: ClientId) {
        if self.config.vets_newcomers {
            self.events
                .retain(|event| !matches!(event, ServerEvent::Knocked { client: who, .. } if *who == client));
        }
    }

    fn greet(&mut self, client: ClientId, bytes: &[u8], now: Duration) {
        let mut hello = match read_hello(bytes, self.world.setting().models()) {
            Ok(hello) => hello,
            Err((rejection, reason)) => return self.refuse(client, rejection, reason),
        };
        if self.joining.len() >= self.config.max_joining
            && let Some((&quietest, _)) = self.joining.iter().min_by_key(|(_, joining)| joining.last_heard)
        {
            self.refuse(quietest, Rejection::Stalled, "too many are joining at once; try again".into());
        }
        let (name, token) = (hello.name.clone(), hello.token.take().map(Into::into));
        let (credentials, fetches) = (Credentials::new(hello.seat_key.take()), Fetches::new(&self.config));
        if self.config.vets_newcomers {
            self.drop_knock(client);
            let account = self.account_proved_by(&credentials);
            self.events.push_back(ServerEvent::Knocked { client, name, token, account });
        }
        self.joining
            .insert(client, Joining { hello, is_accepted: false, credentials, last_heard: now, fetches });
        if !self.config.vets_newcomers {
            _ = self.accept(client, None);
        }
    }

    /// Those who are joining hold no place, so this is asked again when they are ready.
    fn make_sure_of_room(&mut self, client: ClientId) -> Result<(), ServerError> {
        let is_back =
            || self.joining.get(&client).is_some_and(|new| self.earlier_self(&new.credentials).is_some());
        if self.players.len() + self.absent.len() < self.config.max_clients || is_back() {
            return Ok(());
        }
        let reason = format!("the server is full: it takes {} players", self.config.max_clients);
        self.refuse(client, Rejection::Full, reason);
        Err(ServerError::Full)
    }

    fn start(&mut self, client: ClientId, now: Duration) {
        let Some(Joining { hello, credentials, fetches, .. }) = self.joining.remove(&client) else { return };
        let Hello { name, vehicle, replay_budget, .. } = hello;
        let was = self.make_way_for(&credentials, now);
        self.recorder.iter_mut().for_each(|recorder| recorder.note_name(client, &name));
        self.last_session = self.last_session.wrapping_add(1);
        let seats: Vec<_> = self.seated().map(|(other, seat)| (other, Some(seat))).collect();
        let start = ToClient::Start {
            session: self.last_session,
            tick: self.world.tick(),
            client,
            rewind_ticks: self.rewind_ticks(),
        };
        let messages = edit_messages(&self.edits[..self.edits_sent]).chain([message::packet(&start)]);
        let models =
            self.redefined.iter().flat_map(|(&kind, model)| model_messages(kind, model, self.redefinitions));
        self.transmits
            .extend(messages.chain(models).chain(seat_messages(&seats)).map(|packet| (client, packet)));
        let mut player =
            Player::new((client, self.last_session), replay_budget as usize, &self.world, &self.config, now);
        (player.name, player.credentials) = (name.clone(), credentials);
        (player.fetches, player.redefinitions) = (fetches, self.redefinitions);
        self.players.insert(client, player);
        match was {
            Some(was) => self.bring_back(client, was),
            None => self.events.push_back(ServerEvent::Joined { client, name, vehicle }),
        }
    }
}

fn read_hello(bytes: &[u8], models: &Models) -> Result<Hello, (Rejection, String)> {
    let malformed = |reason: &str| (Rejection::Malformed, reason.to_owned());
    let (theirs, rest) = Versions::split(bytes).map_err(|_| malformed("this is a Fullcircle server"))?;
    check_versions(theirs).map_err(|reason| (Rejection::Incompatible, reason))?;
    let mut hello: Hello = message::decode(rest).map_err(|_| malformed(NOT_UNDERSTOOD))?;
    check_models(models, &std::mem::take(&mut hello.models))
        .map_err(|reason| (Rejection::Incompatible, reason))?;
    (hello.name, hello.vehicle) = (printable(&hello.name), hello.vehicle.as_deref().map(printable));
    Ok(hello)
}

/// An error is the reason for refusing.
fn check_versions(theirs: Versions) -> Result<(), String> {
    let ours = Versions::OURS;
    for (what, server, client) in
        [("protocol", ours.protocol, theirs.protocol), ("physics", ours.physics, theirs.physics)]
    {
        if server != client {
            let older = if server < client { "server" } else { "client" };
            return Err(format!(
                "the server has {what} version {server} and the client has {what} version {client}; \
                 update the {older}"
            ));
        }
    }
    Ok(())
}

/// An error is the reason for refusing. A client may have more models than the server.
fn check_models(ours: &Models, theirs: &[(String, u32)]) -> Result<(), String> {
    ours.versions().try_for_each(|(name, server)| match theirs.iter().find(|model| model.0 == name) {
        None => Err(format!("the client lacks the model {name:?}, of which the server has version {server}")),
        Some(&(_, client)) if client != server => Err(format!(
            "the server has version {server} of the model {name:?}, and the client has version {client}"
        )),
        Some(_) => Ok(()),
    })
}

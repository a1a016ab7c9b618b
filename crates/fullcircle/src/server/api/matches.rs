//! Ending one match and beginning the next, with everyone still connected.

use std::time::Duration;

use fullcircle_sim::World;

use crate::server::connections::{Announced, NOT_UNDERSTOOD, Stage};
use crate::server::current_match::Match;
use crate::server::downloads::Content;
use crate::wire::message::{self, ToClient, ToServer};
use crate::{ClientId, Rejection, Server, ServerError};

/// A world whose level has been packed for clients to download, for [`Server::change_level_prepared`].
pub struct PreparedWorld {
    world: World,
    content: Content,
}

impl PreparedWorld {
    /// It takes seconds for a large level, so call it on another thread than the server's.
    pub fn new(world: World) -> Result<Self, ServerError> {
        let content = Content::new(world.setting()).ok_or(ServerError::SettingTooLarge)?;
        Ok(Self { world, content })
    }
}

impl Server {
    /// Begins a new match in `world`, on another level or the same one. Its next tick is due one tick after `now`. On
    /// an error nothing has changed.
    ///
    /// Players stay connected, and keep their ids, names, accounts and seat keys. Each is [loading](Self::loading) until
    /// they have the new level, and then [`Joined`](crate::ServerEvent::Joined) comes again, so rules that spawn a
    /// vehicle on that event need nothing more. For one who is away it follows their
    /// [`Returned`](crate::ServerEvent::Returned). Only a client that lacks a model which the new match uses is
    /// disconnected.
    ///
    /// Entities, seats, triggers, edits, redefinitions, locks and audiences go, and so do events about them that have
    /// not been taken. Ticks, kinds and entity ids are the new world's, and its tick rate may differ. Game messages are
    /// never lost: those that a player sent in the old match come before their `Joined`. A recording ends here, so
    /// [take the rest of it](Self::stop_recording) before you start the next.
    ///
    /// [Properties](Self::set_property) of the match and of players stay, and those of entities go.
    ///
    /// This call packs the level, which takes seconds for a large one. A [`PreparedWorld`] avoids that stall.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use fullcircle::sim::{Setting, SettingDef, World};
    /// use fullcircle::{Server, ServerConfig};
    /// # use fullcircle_assets::{builtin_level, presets};
    /// # let (setting, now) = (Setting::new(SettingDef::new(builtin_level(), presets()))?, Duration::ZERO);
    ///
    /// let mut server = Server::new(World::new(setting), ServerConfig::default(), now)?;
    /// // The same level again, from the start.
    /// server.change_level(World::new(server.world().setting().clone()), now)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn change_level(&mut self, world: World, now: Duration) -> Result<(), ServerError> {
        self.change_level_prepared(PreparedWorld::new(world)?, now)
    }

    /// As [`change_level`](Self::change_level), with the slow part done beforehand.
    pub fn change_level_prepared(
        &mut self,
        prepared: PreparedWorld,
        now: Duration,
    ) -> Result<(), ServerError> {
        let PreparedWorld { world, content } = prepared;
        let mut next = Match::new(world, &self.config, now)?;
        self.ended_recording = self.stop_recording();
        next.follow(&mut self.current);
        let mut last = std::mem::replace(&mut self.current, next);
        for client in self.connections.at(Stage::Playing) {
            self.events.extend(last.inputs.remove_player(client));
        }
        for (client, again) in self.events.end_match() {
            let announced = if again { Announced::EarlierMatch } else { Announced::Never };
            self.connections.set_announced(client, announced);
        }
        self.drop_those_who_lack_models();
        self.downloads.offer(content);
        for client in self.connections.change_level() {
            self.transmits.send(client, &ToClient::ChangeLevel);
            self.downloads.open(client, &self.config, &mut self.transmits);
        }
        Ok(())
    }

    /// The players who are connected, and do not have the level of a [new match](Self::change_level) yet.
    ///
    /// They are not among [`players`](Self::players). They hold their places, and can be seated, sent messages, asked
    /// about and disconnected like the rest.
    pub fn loading(&self) -> impl Iterator<Item = ClientId> {
        self.connections.at(Stage::Loading)
    }

    /// Takes a message that a client sent before it knew of the present match.
    pub(super) fn handle_outdated(&mut self, client: ClientId, bytes: &[u8], arrived: Duration) {
        if !self.connections.takes_message(client, bytes.len(), arrived) {
            return self.turn_away(client, Rejection::Malformed, "the client sent too many messages".into());
        }
        match message::decode(bytes) {
            Ok(ToServer::ChangingLevel) => {
                self.connections.note_change_answered(client);
                self.connections.note_heard(client, arrived);
            }
            Ok(ToServer::Game { bytes, .. }) => self.take_outdated_message(client, bytes),
            Ok(ToServer::PropertyReceipt) => _ = self.current.properties.take_receipt(client),
            // The client gives these up when it hears of the change.
            Ok(_) => {}
            Err(_) => self.turn_away(client, Rejection::Malformed, NOT_UNDERSTOOD.into()),
        }
    }
}

//! Who is connected, and who has a place kept for them. This outlives a match.

mod credentials;
mod handshake;
mod rate_limits;
mod transmits;

use std::collections::BTreeMap;
use std::time::Duration;

pub use credentials::Credentials;
pub use handshake::{NOT_UNDERSTOOD, read_hello};
use rate_limits::RateLimits;
pub use transmits::Transmits;

use crate::{ClientId, ServerConfig};

/// How far a client has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It waits for the game to accept it.
    Knocking,
    /// It is downloading the level, and holds no place yet.
    Joining,
    Playing,
    /// It is a player, and is downloading the level of a new match.
    Loading,
    /// Its connection has ended, and its place is kept.
    Away,
}

impl Stage {
    /// Whether it holds one of the server's places.
    pub fn is_player(self) -> bool {
        !matches!(self, Self::Knocking | Self::Joining)
    }
}

/// The last match that the game has been told a player has joined.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Announced {
    #[default]
    Never,
    EarlierMatch,
    ThisMatch,
}

/// What a client has said about itself, and what the game has found it to be.
#[derive(Default)]
pub struct Profile {
    pub name: String,
    pub vehicle: Option<String>,
    pub replay_budget: usize,
    pub input_delay: Duration,
    /// The name and version of each custom model that it has.
    pub models: Vec<(String, u32)>,
    pub credentials: Credentials,
    pub announced: Announced,
}

/// What a client's datagrams are marked with.
#[derive(Clone, Copy)]
pub struct SessionIds {
    pub current: u16,
    /// In its last match. Some of those may still be on their way.
    pub previous: Option<u16>,
}

struct Connection {
    stage: Stage,
    profile: Profile,
    /// For one who is away, when they went.
    last_heard: Duration,
    limits: RateLimits,
    /// That of the last match that it was in.
    session: Option<u16>,
    /// The changes of level that it has been told of, and has not answered.
    unanswered_changes: u32,
}

pub struct Connections {
    all: BTreeMap<ClientId, Connection>,
    next_away: ClientId,
    last_session: u16,
    /// What each connection starts with.
    limits: RateLimits,
}

impl Connections {
    pub fn new(config: &ServerConfig, last_session: u16) -> Self {
        Self {
            all: BTreeMap::new(),
            next_away: ClientId::FIRST_AWAY,
            last_session,
            limits: RateLimits::new(config),
        }
    }

    pub fn stage(&self, client: ClientId) -> Option<Stage> {
        self.all.get(&client).map(|connection| connection.stage)
    }

    pub fn is_player(&self, client: ClientId) -> bool {
        self.stage(client).is_some_and(Stage::is_player)
    }

    pub fn is_connected(&self, client: ClientId) -> bool {
        self.stage(client).is_some_and(|stage| stage != Stage::Away)
    }

    pub fn profile(&self, client: ClientId) -> Option<&Profile> {
        self.all.get(&client).map(|connection| &connection.profile)
    }

    pub fn at(&self, stage: Stage) -> impl Iterator<Item = ClientId> {
        self.all.iter().filter(move |(_, connection)| connection.stage == stage).map(|(&client, _)| client)
    }

    /// Everyone who holds a place.
    pub fn players(&self) -> impl Iterator<Item = (ClientId, &Profile)> {
        let players = self.all.iter().filter(|(_, connection)| connection.stage.is_player());
        players.map(|(&client, connection)| (client, &connection.profile))
    }

    fn newcomers(&self) -> impl Iterator<Item = (ClientId, &Connection)> {
        let newcomers = self.all.iter().filter(|(_, connection)| !connection.stage.is_player());
        newcomers.map(|(&client, connection)| (client, connection))
    }

    /// Adds a client that has just said hello.
    pub fn open(&mut self, client: ClientId, profile: Profile, now: Duration) {
        self.insert(client, Stage::Knocking, profile, now);
    }

    /// Lets a client that is knocking go on, and says whether it was.
    pub fn accept(&mut self, client: ClientId, account: Option<&str>) -> bool {
        let knocking = self.all.get_mut(&client).filter(|connection| connection.stage == Stage::Knocking);
        let Some(connection) = knocking else { return false };
        connection.stage = Stage::Joining;
        connection.profile.credentials.account = account.map(String::from);
        true
    }

    pub fn set_stage(&mut self, client: ClientId, stage: Stage) {
        self.all.entry(client).and_modify(|connection| connection.stage = stage);
    }

    /// A number for a client's datagrams to carry, so that those of an earlier time in the game are told apart.
    pub fn new_session(&mut self, client: ClientId) -> SessionIds {
        self.last_session = self.last_session.wrapping_add(1);
        let previous =
            self.all.get_mut(&client).and_then(|connection| connection.session.replace(self.last_session));
        SessionIds { current: self.last_session, previous }
    }

    pub fn set_announced(&mut self, player: ClientId, announced: Announced) {
        if let Some(connection) = self.all.get_mut(&player).filter(|connection| connection.stage.is_player())
        {
            connection.profile.announced = announced;
        }
    }

    /// Takes everyone out of the match, and returns those who must be told that the level changes.
    pub fn change_level(&mut self) -> Vec<ClientId> {
        let mut to_tell = Vec::new();
        for (&client, connection) in &mut self.all {
            if connection.profile.announced == Announced::ThisMatch {
                connection.profile.announced = Announced::EarlierMatch;
            }
            if connection.stage == Stage::Playing {
                connection.stage = Stage::Loading;
            }
            if matches!(connection.stage, Stage::Joining | Stage::Loading) {
                connection.unanswered_changes = connection.unanswered_changes.saturating_add(1);
                to_tell.push(client);
            }
        }
        to_tell
    }

    /// Whether what now comes from a client was sent before it knew of the present match.
    pub fn is_behind(&self, client: ClientId) -> bool {
        self.all.get(&client).is_some_and(|connection| connection.unanswered_changes > 0)
    }

    pub fn note_change_answered(&mut self, client: ClientId) {
        self.all
            .entry(client)
            .and_modify(|it| it.unanswered_changes = it.unanswered_changes.saturating_sub(1));
    }

    /// Each client that has a connection and fails a check of its profile, with the error.
    pub fn failing<E>(&self, check: impl Fn(&Profile) -> Result<(), E>) -> Vec<(ClientId, E)> {
        let connected = self.all.iter().filter(|(_, connection)| connection.stage != Stage::Away);
        connected
            .filter_map(|(&client, connection)| Some((client, check(&connection.profile).err()?)))
            .collect()
    }

    pub fn remove(&mut self, client: ClientId) -> Option<(Stage, Profile)> {
        self.all.remove(&client).map(|connection| (connection.stage, connection.profile))
    }

    /// Keeps a place for a player who has no connection, and returns the id that they go by meanwhile.
    pub fn keep_place(&mut self, profile: Profile, since: Duration) -> ClientId {
        while self.all.contains_key(&self.next_away) {
            self.next_away.0 += 1;
        }
        let client = self.next_away;
        self.next_away.0 += 1;
        self.insert(client, Stage::Away, profile, since);
        client
    }

    /// Leaves the first `count` ids for absent players unused.
    pub fn skip_away_ids(&mut self, count: u64) {
        self.next_away.0 += count;
    }

    fn insert(&mut self, client: ClientId, stage: Stage, profile: Profile, last_heard: Duration) {
        let limits = self.limits.clone();
        self.all.insert(
            client,
            Connection { stage, profile, last_heard, limits, session: None, unanswered_changes: 0 },
        );
    }

    pub fn note_heard(&mut self, client: ClientId, now: Duration) {
        self.all.entry(client).and_modify(|connection| connection.last_heard = now);
    }

    /// Counts a datagram, and says whether it is within the client's rate limit.
    pub fn takes_datagram(&mut self, client: ClientId, now: Duration) -> bool {
        self.all.get_mut(&client).is_some_and(|connection| connection.limits.takes_datagram(now))
    }

    /// The same for a reliable message.
    pub fn takes_message(&mut self, client: ClientId, bytes: usize, now: Duration) -> bool {
        self.all.get_mut(&client).is_some_and(|connection| connection.limits.takes_message(bytes, now))
    }

    /// Those who have been silent for longer than `timeout`, or away for longer than `grace`.
    pub fn expired(&self, timeout: Duration, grace: Duration, now: Duration) -> Vec<(ClientId, Stage)> {
        let expired = self.all.iter().filter(|(_, connection)| {
            now.saturating_sub(connection.last_heard)
                > if connection.stage == Stage::Away { grace } else { timeout }
        });
        expired.map(|(&client, connection)| (client, connection.stage)).collect()
    }

    /// If `most` are joining already, the one that has been quiet for longest.
    pub fn newcomer_to_drop(&self, most: usize) -> Option<ClientId> {
        let quietest = || self.newcomers().min_by_key(|(_, connection)| connection.last_heard);
        (self.newcomers().count() >= most).then(quietest)?.map(|(client, _)| client)
    }

    /// The account of the player whose seat key a newcomer has.
    pub fn account_proved_by(&self, newcomer: &Credentials) -> Option<String> {
        self.players().find(|(_, known)| known.credentials.share_key(newcomer))?.1.credentials.account.clone()
    }

    /// The player, here or away, that a newcomer is.
    pub fn earlier_self(&self, newcomer: ClientId) -> Option<ClientId> {
        let new = &self.profile(newcomer)?.credentials;
        self.players().find(|(_, known)| known.credentials.are_matched_by(new)).map(|(client, _)| client)
    }

    /// The newcomers that have a player's account or seat key.
    pub fn joining_as(&self, player: ClientId) -> Vec<ClientId> {
        let Some(known) = self.profile(player).filter(|_| self.is_player(player)) else { return Vec::new() };
        let is_same =
            |new: &Credentials| known.credentials.are_matched_by(new) || known.credentials.share_key(new);
        self.newcomers()
            .filter(|(_, new)| is_same(&new.profile.credentials))
            .map(|(client, _)| client)
            .collect()
    }
}

//! A client's settings.

use std::time::Duration;

use fullcircle_sim::model::Models;

use crate::text::printable;
use crate::timeline::MAX_INPUT_DELAY;
use crate::wire::message::{Hello, MAX_TOKEN_BYTES};
use crate::{Cache, JoinToken, SeatKey};

/// A client's settings. Start from the default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientConfig {
    /// What the server's log calls the player, up to 400 characters. Default `player`.
    pub name: String,
    /// The vehicle to ask for. Default none, which leaves the choice to the server.
    pub vehicle: Option<String>,
    /// What the game's backend gave this player to join with. Only its first 4,096 bytes are sent. Default none.
    pub token: Option<JoinToken>,
    /// With one, a server that has a [grace](crate::ServerConfig::reconnect_grace) keeps this player's seat for a
    /// new client with the same key. Default none.
    pub seat_key: Option<SeatKey>,
    /// The game's custom models. It needs every one that the server has, at the same version. Default only
    /// the built-in parts.
    pub models: Models,
    /// The most entity steps that one frame's replay may take. Default 1,536, which is 64 entities over
    /// 24 ticks, and about 20 ms if all of them are in one heap. A longer replay is spread over several
    /// frames. It also limits what is predicted, and past that limit the farthest are only watched.
    ///
    /// At 0 the client predicts nothing, as a spectator or a weak device might. It can still drive, but
    /// its vehicle then answers a round trip late.
    pub replay_budget: u32,
    /// How long the player's inputs take to show. Default none. It is rounded to whole ticks, and counts as at most
    /// [`MAX_INPUT_DELAY`](Self::MAX_INPUT_DELAY).
    ///
    /// Inputs are still sent at once, but the [view](crate::Client::view) is this much older. So other players' inputs
    /// have this much longer to arrive, and less of the picture is a guess.
    pub input_delay: Duration,
    /// The levels that it has installed or has had before. Default none: it then remembers only the levels
    /// of its own connection, in up to 32 MiB of memory.
    pub cache: Option<Cache>,
    /// In a level of over 1 MB, it has the ground within this many metres of its vehicle, and of where that
    /// will be in 4 s. Default 500. What it predicts can be 400 m away at speed, and is left to coast where
    /// the ground is missing.
    pub load_distance: f64,
    /// It [unloads](crate::ClientEvent::TileUnloaded) a tile of such a level that has been farther away than this for 5 s.
    /// Default 1,000, and it counts as at least 1.5 times `load_distance`. With infinity, it keeps every tile.
    pub unload_distance: f64,
    /// The client gives up after hearing nothing for this long. Default 90 s, as the server's is.
    pub timeout: Duration,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self {
            name: "player".into(),
            vehicle: None,
            token: None,
            seat_key: None,
            models: Models::default(),
            replay_budget: 1536,
            input_delay: Duration::ZERO,
            cache: None,
            load_distance: 500.0,
            unload_distance: 1000.0,
            timeout: Duration::from_secs(90),
        }
    }
}

impl ClientConfig {
    /// The longest [`input_delay`](Self::input_delay).
    pub const MAX_INPUT_DELAY: Duration = MAX_INPUT_DELAY;

    /// These settings with a name.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// These settings with the game's custom models.
    pub fn with_models(self, models: Models) -> Self {
        Self { models, ..self }
    }

    /// What it tells a server first.
    pub(crate) fn hello(&self) -> Hello {
        let models = self.models.versions().take(Models::MOST);
        Hello {
            name: printable(&self.name),
            vehicle: self.vehicle.as_deref().map(printable),
            replay_budget: self.replay_budget,
            input_delay: self.input_delay,
            models: models.map(|(name, version)| (name.into(), version)).collect(),
            token: self
                .token
                .as_deref()
                .map(|token| token[..token.floor_char_boundary(MAX_TOKEN_BYTES)].into()),
            seat_key: self.seat_key,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logging_the_settings_gives_away_no_secret() {
        let (token, seat_key) = (Some("letmein".into()), Some(SeatKey([77; 16])));
        let logged = format!("{:?}", ClientConfig { token, seat_key, ..ClientConfig::default() });
        assert!(
            logged.contains("player") && !logged.contains("letmein") && !logged.contains("77"),
            "{logged}"
        );
    }
}

//! The state of a race as properties of the match: what the server writes, and a HUD reads.

use std::collections::BTreeMap;

use fullcircle::sim::{DVec3, EntityId};
use fullcircle::{ClientId, Owner, Properties, Server, ServerError, Value};
use serde::{Deserialize, Serialize};

const PREFIX: &str = "race.";
/// A grid, and as many again who started late or left after they had finished.
pub(super) const MOST_ENTRIES: usize = 128;

/// How far a race has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The cars are held on the grid, until enough people have come.
    #[default]
    Waiting,
    /// The start signal has been scheduled.
    Countdown,
    /// It has been given.
    Racing,
    /// The order is final.
    Results,
}

impl Phase {
    /// What the property `race.phase` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Countdown => "countdown",
            Self::Racing => "racing",
            Self::Results => "results",
        }
    }
}

/// All that a HUD shows of a race.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standings {
    /// Which of the server's races this is, from 1.
    pub number: u32,
    /// How far it has got.
    pub phase: Phase,
    /// Its length.
    pub laps: u32,
    /// The last tick in which the cars are held. Every time counts from here. `None` until the countdown.
    pub start_tick: Option<u64>,
    /// When the time to finish runs out, once there is a winner. In the results, when they end.
    pub end_tick: Option<u64>,
    /// The middle of the road at each checkpoint, to a metre. The first is the start and the finish.
    pub checkpoints: Vec<DVec3>,
    /// The leader is first.
    pub entries: Vec<Entry>,
}

/// One driver's race.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// From 1.
    pub position: u32,
    /// A player's own, or a bot's.
    pub name: String,
    /// `None` for a bot, and for someone who has finished and left.
    pub player: Option<ClientId>,
    /// `None` while it waits for room on the track, and after its player has left.
    pub car: Option<EntityId>,
    /// The laps that it has completed.
    pub laps: u32,
    /// The one of [`Standings::checkpoints`] that it must pass next.
    pub checkpoint: u32,
    /// When its present lap began, in seconds from the start.
    pub lap_start_s: f64,
    /// Its latest lap.
    pub last_lap_s: Option<f64>,
    /// Its fastest.
    pub best_lap_s: Option<f64>,
    /// Its time for the whole race, once it has finished.
    pub time_s: Option<f64>,
    /// How often it has been put back on the track.
    pub resets: u32,
}

impl Standings {
    /// From the properties of a server, a client or a playback. `None` if they tell of no race.
    pub fn read(properties: &Properties) -> Option<Self> {
        let get = |name: &str| properties.get(Owner::Match, &format!("{PREFIX}{name}"));
        let whole = |name: &str| get(name)?.as_int().map(|number| number as u64);
        let phase = get("phase")?.as_text()?;
        let phases = [Phase::Waiting, Phase::Countdown, Phase::Racing, Phase::Results];
        let entry = |index: usize| {
            let get = |name: &str| get(&format!("{index}.{name}"));
            let whole = |name: &str| get(name)?.as_int().map(|number| number as u64);
            let real = |name: &str| get(name)?.as_real();
            Some(Entry {
                position: whole("position")? as u32,
                name: get("name")?.as_text()?.into(),
                player: whole("player").map(ClientId),
                car: whole("car").map(EntityId),
                laps: whole("laps")? as u32,
                checkpoint: whole("checkpoint")? as u32,
                lap_start_s: real("lap_start_s")?,
                last_lap_s: real("last_lap_s"),
                best_lap_s: real("best_lap_s"),
                time_s: real("time_s"),
                resets: whole("resets")? as u32,
            })
        };
        let mut entries: Vec<_> = (0..MOST_ENTRIES).map_while(entry).collect();
        entries.sort_by_key(|entry| entry.position);
        let metres = get("checkpoints")?.as_bytes()?.as_chunks().0.iter();
        let metres: Vec<f64> = metres.map(|&bytes| i32::from_le_bytes(bytes).into()).collect();
        Some(Self {
            number: whole("number")? as u32,
            phase: phases.into_iter().find(|known| known.name() == phase)?,
            laps: whole("laps")? as u32,
            start_tick: whole("start_tick"),
            end_tick: whole("end_tick"),
            checkpoints: metres.chunks_exact(3).map(DVec3::from_slice).collect(),
            entries,
        })
    }

    /// A player's own entry. One who is watching has none.
    pub fn of(&self, player: ClientId) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.player == Some(player))
    }

    /// The entry that a car belongs to.
    pub fn of_car(&self, car: EntityId) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.car == Some(car))
    }

    /// Entries are numbered as they are listed. Keep that order steady, and a pass then changes only two positions.
    pub(super) fn write(&self, server: &mut Server) -> Result<(), ServerError> {
        let whole = |number: Option<u64>| number.map(|number| Value::Int(number as i64));
        let metres = self.checkpoints.iter().flat_map(|place| place.round().as_ivec3().to_array());
        let mut values = BTreeMap::new();
        let mut add = |owner: &str, named: &[(&str, Option<Value>)]| {
            let given = named.iter().filter_map(|(name, value)| Some((name, value.clone()?)));
            values.extend(given.map(|(name, value)| (format!("{PREFIX}{owner}{name}"), value)));
        };
        let own = [
            ("number", Some(self.number.into())),
            ("phase", Some(self.phase.name().into())),
            ("laps", Some(self.laps.into())),
            ("start_tick", whole(self.start_tick)),
            ("end_tick", whole(self.end_tick)),
            ("checkpoints", Some(Value::Bytes(metres.flat_map(i32::to_le_bytes).collect()))),
        ];
        add("", &own);
        for (index, entry) in self.entries.iter().enumerate() {
            let own = [
                ("position", Some(entry.position.into())),
                ("name", Some(entry.name.as_str().into())),
                ("player", whole(entry.player.map(|player| player.0))),
                ("car", whole(entry.car.map(|car| car.0))),
                ("laps", Some(entry.laps.into())),
                ("checkpoint", Some(entry.checkpoint.into())),
                ("lap_start_s", Some(entry.lap_start_s.into())),
                ("last_lap_s", entry.last_lap_s.map(Into::into)),
                ("best_lap_s", entry.best_lap_s.map(Into::into)),
                ("time_s", entry.time_s.map(Into::into)),
                ("resets", Some(entry.resets.into())),
            ];
            add(&format!("{index}."), &own);
        }
        let names = server.properties().of(Owner::Match).map(|(name, _)| name);
        let stale = names.filter(|name| name.starts_with(PREFIX) && !values.contains_key(*name));
        for name in stale.map(String::from).collect::<Vec<_>>() {
            server.remove_property(Owner::Match, &name);
        }
        values.into_iter().try_for_each(|(name, value)| server.set_property(Owner::Match, &name, value))
    }
}

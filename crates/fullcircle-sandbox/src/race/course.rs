//! The lap that is raced: its grid, its checkpoints, and where there is room to put a car.

use std::sync::Arc;

use fullcircle::sim::level::{LevelDef, Route};
use fullcircle::sim::{Body, DVec3, DefError, EntityId, Kind, ModelDef, Setting, World};

use crate::RacingLine;

/// A lap's length, in metres.
const LENGTHS: std::ops::RangeInclusive<f64> = 200.0..=100_000.0;
/// Metres between checkpoints, unless there would be over `MOST_CHECKPOINTS`.
const SPACING: f64 = 50.0;
const MOST_CHECKPOINTS: f64 = 64.0;
/// A checkpoint reaches this many metres beyond the road's outer lanes, and this far above and below it.
pub(super) const VERGE: f64 = 5.0;
const HEADROOM: f64 = 10.0;
/// How far across the road the two files of the grid stand.
const FILES: [f64; 2] = [0.2, 0.8];
/// No car is put where another could be within this many seconds.
const NOTICE: f32 = 1.5;
/// The rows that are tried for a car that is put back.
const ROWS: u32 = 12;

/// The level's first closed route.
pub(super) fn lap_of(level: &LevelDef) -> Result<&Route, DefError> {
    let route = level.routes.iter().find(|route| route.closed).filter(|it| LENGTHS.contains(&it.length()));
    route.ok_or_else(|| {
        let problem = "has no lap to race round; give it a closed route from 200 m to 100 km long";
        DefError::new("routes", format_args!("the level {:?} {problem}", level.name))
    })
}

/// Distances are along the racing line from the start, and count on through the laps.
#[derive(Clone)]
pub(super) struct Course {
    pub line: Arc<RacingLine>,
    pub checkpoints: u32,
    /// Metres from each place on the grid to the next.
    pitch: f64,
}

impl Course {
    /// For the setting's first vehicle.
    pub fn new(setting: &Setting, places: u32) -> Result<Self, DefError> {
        let route = lap_of(&setting.def().level)?;
        let kind = setting.kinds().first().ok_or_else(|| DefError::new("vehicle", "a race needs a car"))?;
        let pitch = 2.0 * f64::from(kind.radius()) + 3.0;
        let room = (route.length() / 2.0 / pitch) as u32;
        if places > room {
            let level = &setting.def().level.name;
            let problem = format_args!("the lap of {level:?} has room for a grid of {room}, not {places}");
            return Err(DefError::new("settings.places", problem));
        }
        let line = Arc::new(RacingLine::new(setting, kind, route)?);
        let checkpoints = (line.length() / SPACING).clamp(4.0, MOST_CHECKPOINTS) as u32;
        Ok(Self { line, checkpoints, pitch })
    }

    /// Whether it is a car that fits a place on the grid. The files are staggered, so each has two pitches.
    pub fn admits(&self, kind: &Kind) -> bool {
        matches!(kind.definition().model, ModelDef::Car(_))
            && !kind.seats().is_empty()
            && f64::from(kind.radius()) < self.pitch / 2.0
    }

    /// The distance of a place on the grid, and how far across the road it is.
    pub fn slot(&self, slot: u32) -> (f64, f64) {
        (-f64::from(slot + 1) * self.pitch, FILES[slot as usize % 2])
    }

    /// The distance of a checkpoint. They too count on through the laps.
    pub fn checkpoint(&self, number: u32) -> f64 {
        f64::from(number) * self.line.length() / f64::from(self.checkpoints)
    }

    /// The share of a move at which it went forwards through a checkpoint, if it did.
    pub fn crossing(&self, number: u32, from: DVec3, to: DVec3) -> Option<f64> {
        let along = self.checkpoint(number % self.checkpoints);
        let (middle, ahead) = self.line.middle(along);
        let [before, after] = [from, to].map(|place| (place - middle).dot(ahead));
        let share = (before < 0.0 && after >= 0.0).then(|| before / (before - after))?;
        self.is_within(from.lerp(to, share), along, VERGE).then_some(share)
    }

    /// Whether a place is no more than so many metres off the road at a distance.
    pub fn is_within(&self, place: DVec3, along: f64, margin: f64) -> bool {
        let (middle, ahead) = self.line.middle(along);
        let offset = place - middle;
        self.line.beyond_lanes(place, along) <= margin
            && offset.y.abs().max(offset.dot(ahead).abs()) < HEADROOM
    }

    /// The distance of a place that is near another distance.
    pub fn follow(&self, place: DVec3, near: f64) -> f64 {
        let (found, length) = (self.line.locate(place, Some(near)), self.line.length());
        found + ((near - found) / length).round() * length
    }

    /// The first place at or behind a distance that nothing but `own` is on or about to reach, with its distance.
    pub fn room(&self, world: &World, kind: &Kind, own: Option<EntityId>, from: f64) -> Option<(f64, Body)> {
        let others = world.entities().filter(|other| Some(other.id) != own).filter_map(|other| {
            let kind = world.setting().kind(other.kind)?;
            (!matches!(kind.definition().model, ModelDef::Pickup(_)))
                .then(|| (other.state.body(), kind.radius()))
        });
        let others: Vec<_> = others.collect();
        let is_free = |place: &Body| {
            others.iter().all(|(body, radius)| {
                let (offset, path) = ((place.position - body.position).as_vec3(), NOTICE * body.velocity);
                let nearest = path * (offset.dot(path) / path.length_squared().max(1e-6)).clamp(0.0, 1.0);
                offset.distance(nearest) > kind.radius() + radius
            })
        };
        let rows = (0..ROWS).map(|row| from - f64::from(row) * self.pitch);
        let places = rows.flat_map(|along| FILES.map(|across| (along, across)));
        places
            .map(|(along, across)| (along, self.line.stand(world.level(), kind, along, across)))
            .find(|(_, place)| is_free(place))
    }
}

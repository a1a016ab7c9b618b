//! Filling the level in around the player, nearest first.

use fullcircle_sim::DVec3;

use super::download::{Arrival, Download};
use crate::client::level_history::LevelHistory;
use crate::wire::blob::{FIRST_TILE, Hash};

/// Tiles count as near to where the player will be in this many seconds, as well as to where it is.
const LOOK_AHEAD: f64 = 4.0;
/// The chunks that may be on their way at once: while ground is missing within `URGENT` metres, and
/// otherwise. State queues behind them on a slow link, so the second is small.
const WINDOWS: [usize; 2] = [16, 2];
const URGENT: f32 = 150.0;
/// The most tiles that are taken from the cache in one frame.
const MOST_A_FRAME: usize = 8;
/// With nothing to fetch, it looks again once the player has moved this many metres.
const STRIDE: f64 = 10.0;

pub struct Streaming {
    hashes: Vec<Hash>,
    /// Where it last found that it had all that it wanted.
    satisfied_at: Option<DVec3>,
}

impl Streaming {
    pub fn new(hashes: Vec<Hash>) -> Self {
        Self { hashes, satisfied_at: None }
    }

    /// Starts on every tile. An error here and below is the reason for giving up.
    pub fn want_all(&self, download: &mut Download, level: &mut LevelHistory) -> Result<(), String> {
        (0..self.hashes.len()).try_for_each(|tile| self.want(tile, download, level))
    }

    /// Starts on the nearest missing tiles within `range`, and returns how many chunks may be on their way.
    pub fn want_near(
        &mut self,
        (place, velocity): (DVec3, DVec3),
        range: f64,
        download: &mut Download,
        level: &mut LevelHistory,
    ) -> Result<usize, String> {
        let (newest, soon) = (level.newest(), place + velocity * LOOK_AHEAD);
        if self.satisfied_at.is_some_and(|then| then.distance(soon) < STRIDE) {
            return Ok(WINDOWS[1]);
        }
        let distances = newest
            .missing(place)
            .zip(newest.missing(soon))
            .map(|((tile, now), (_, later))| (now.min(later + 1.0), tile));
        let mut near: Vec<_> = distances.filter(|&(distance, _)| f64::from(distance) <= range).collect();
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.satisfied_at = near.is_empty().then_some(soon);
        let window = WINDOWS[usize::from(near.first().is_none_or(|nearest| nearest.0 > URGENT))];
        near.retain(|&(_, tile)| !download.is_fetching(FIRST_TILE + tile));
        for (_, tile) in near.into_iter().take(MOST_A_FRAME) {
            if download.backlog() < window {
                self.want(tile, download, level)?;
            }
        }
        Ok(window)
    }

    fn want(&self, tile: usize, download: &mut Download, level: &mut LevelHistory) -> Result<(), String> {
        download
            .want(FIRST_TILE + tile, self.hashes[tile])?
            .map_or(Ok(()), |cached| level.add_tile(tile, cached))
    }

    pub fn take(arrival: Arrival, download: &mut Download, level: &mut LevelHistory) -> Result<(), String> {
        level.add_tile(arrival.number.wrapping_sub(FIRST_TILE), download.open(arrival)?)
    }
}

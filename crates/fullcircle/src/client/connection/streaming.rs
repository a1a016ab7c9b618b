//! Loading the level around the player, nearest first, and unloading what is left behind.

use std::collections::BTreeMap;

use fullcircle_sim::DVec3;

use super::Connection;
use super::diffs::{Diff, Diffs};
use super::download::{Arrival, Download};
use crate::client::level_history::LevelHistory;
use crate::wire::blob::{FIRST_TILE, Hash};
use crate::wire::diff::DiffPart;

/// Tiles count as near to where the player will be in this many seconds, as well as to where it is.
const LOOK_AHEAD: f64 = 4.0;
/// The chunks that may be on their way on any link: while ground is missing within `URGENT` metres, and
/// otherwise. State queues behind them on a slow link, so the second is small.
const WINDOWS: [usize; 2] = [16, 2];
const URGENT: f32 = 150.0;
/// The most tiles that are taken from the cache in one frame.
const MOST_A_FRAME: usize = 8;
/// With nothing to fetch, it looks again once the player has moved this many metres.
const STRIDE: f64 = 10.0;
/// A tile is unloaded once it has been out of range for this many seconds, so that a glance elsewhere costs nothing.
const LINGER: f64 = 5.0;
/// Seconds between looks for such tiles.
const SWEEP_INTERVAL: f64 = 1.0;

pub struct Streaming {
    hashes: Vec<Hash>,
    /// Whether the level is so small that all of it is kept.
    is_small: bool,
    diffs: Diffs,
    /// Where it last found that it had all that it wanted.
    satisfied_at: Option<DVec3>,
    /// Each tile that is loaded and, if it is out of range, since when.
    loaded: BTreeMap<usize, Option<f64>>,
    next_sweep: f64,
}

impl Streaming {
    pub fn new(hashes: Vec<Hash>, is_small: bool) -> Self {
        let (diffs, satisfied_at, loaded, next_sweep) = Default::default();
        Self { hashes, is_small, diffs, satisfied_at, loaded, next_sweep }
    }

    /// Starts on all that is needed before play: whatever a small level lacks, and nothing of a large one. An error here
    /// and below is the reason for giving up.
    pub fn want_for_start(
        &mut self,
        download: &mut Download,
        level: &mut LevelHistory,
    ) -> Result<(), String> {
        for tile in 0..self.hashes.len() {
            if self.is_small && !level.newest().has_tile(tile) {
                self.want(tile, download, level)?;
            }
        }
        Ok(())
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
            .missing_tiles(place)
            .zip(newest.missing_tiles(soon))
            .map(|((tile, now), (_, later))| (now.min(later + 1.0), tile));
        let mut near: Vec<_> = distances.filter(|&(distance, _)| f64::from(distance) <= range).collect();
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.satisfied_at = near.is_empty().then_some(soon);
        let window = WINDOWS[usize::from(near.first().is_none_or(|nearest| nearest.0 > URGENT))];
        near.retain(|&(_, tile)| !download.is_fetching(FIRST_TILE + tile) && !self.diffs.is_fetching(tile));
        for (_, tile) in near.into_iter().take(MOST_A_FRAME) {
            if self.backlog(download) < download.window.size(window) {
                self.want(tile, download, level)?;
            }
        }
        Ok(window)
    }

    /// A tile that has been edited takes two fetches: the tile as it was, which a cache may have, and then its diff.
    fn want(&mut self, tile: usize, download: &mut Download, level: &mut LevelHistory) -> Result<(), String> {
        if level.newest().needs_diff(tile) {
            self.diffs.want(tile);
        } else if let Some(cached) = download.want(FIRST_TILE + tile, self.hashes[tile])? {
            level.load_tile(tile, cached)?;
            self.loaded.insert(tile, None);
        }
        Ok(())
    }

    /// How many blobs and diffs are on their way.
    pub fn backlog(&self, download: &Download) -> usize {
        download.backlog() + self.diffs.backlog()
    }

    pub fn ask_for_diffs(&mut self, window: usize, connection: &mut Connection) {
        self.diffs.ask(window, connection);
    }

    pub fn take(
        &mut self,
        arrival: Arrival,
        download: &mut Download,
        level: &mut LevelHistory,
    ) -> Result<(), String> {
        let tile = arrival.number.wrapping_sub(FIRST_TILE);
        level.load_tile(tile, download.open(arrival)?)?;
        self.loaded.insert(tile, None);
        Ok(())
    }

    pub fn take_diff(
        &mut self,
        part: DiffPart,
        download: &mut Download,
        level: &mut LevelHistory,
    ) -> Result<(), String> {
        download.add_level_bytes(part.bytes.len());
        match self.diffs.take(part)? {
            Some(Diff::Index(index)) => {
                level.patch(&index).and_then(|()| self.want_for_start(download, level))
            }
            Some(Diff::Tile(tile, diff)) => level.load_tile_diff(tile, &diff),
            None => Ok(()),
        }
    }

    /// Unloads the tiles that have stayed out of `range`, and returns those of them that the game could see.
    pub fn unload_far(
        &mut self,
        (place, velocity): (DVec3, DVec3),
        range: f64,
        now: f64,
        level: &mut LevelHistory,
    ) -> Vec<usize> {
        let mut unloaded = Vec::new();
        if self.is_small || now < self.next_sweep {
            return unloaded;
        }
        self.next_sweep = now + SWEEP_INTERVAL;
        self.loaded.retain(|&tile, far_since| {
            let is_far = [place, place + velocity * LOOK_AHEAD].into_iter().all(|from| {
                level.newest().tile_distance(tile, from).is_some_and(|distance| f64::from(distance) > range)
            });
            *far_since = far_since.or(Some(now)).filter(|_| is_far);
            let stays = far_since.is_none_or(|since| now - since < LINGER) || self.diffs.is_fetching(tile);
            if !stays {
                unloaded.extend(level.newest().has_tile(tile).then_some(tile));
                level.unload_tile(tile);
            }
            stays
        });
        unloaded
    }
}

//! Fetching the diffs of tiles that were edited before the client had them.

use std::collections::{BTreeSet, VecDeque};

use fullcircle_sim::level::{LevelDiff, TileDiff};

use super::{Connection, NOT_UNDERSTOOD};
use crate::wire::diff::{self, DiffPart, MAX_DIFFS_ASKED};
use crate::wire::message::ToServer;

/// A diff that has come whole.
pub enum Diff {
    Index(LevelDiff),
    Tile(usize, TileDiff),
}

#[derive(Default)]
pub struct Diffs {
    wanted: VecDeque<usize>,
    asked: BTreeSet<usize>,
    /// Of the one that is arriving.
    parts: Vec<u8>,
}

impl Diffs {
    pub fn want(&mut self, tile: usize) {
        self.wanted.push_back(tile);
    }

    pub fn is_fetching(&self, tile: usize) -> bool {
        self.asked.contains(&tile) || self.wanted.contains(&tile)
    }

    pub fn backlog(&self) -> usize {
        self.wanted.len() + self.asked.len()
    }

    /// Asks for more, within a window of so many chunks. A diff takes about two.
    pub fn ask(&mut self, window: usize, connection: &mut Connection) {
        let most = (window / 2).clamp(1, MAX_DIFFS_ASKED);
        while let Some(tile) = self.wanted.pop_front_if(|_| self.asked.len() < most) {
            connection.send_message(&ToServer::FetchDiff { tile });
            self.asked.insert(tile);
        }
    }

    /// An error is the reason for giving up.
    pub fn take(
        &mut self,
        DiffPart { tile, bytes, is_last }: DiffPart,
    ) -> Result<Option<Diff>, &'static str> {
        let is_awaited = tile.is_none_or(|tile| self.asked.contains(&tile));
        if !is_awaited || self.parts.len() + bytes.len() > diff::max_bytes(tile) {
            return Err(NOT_UNDERSTOOD);
        }
        self.parts.extend(bytes);
        if !is_last {
            return Ok(None);
        }
        let packed = std::mem::take(&mut self.parts);
        let whole = match tile {
            Some(number) => {
                self.asked.remove(&number);
                diff::unpack(tile, &packed).map(|diff| Diff::Tile(number, diff))
            }
            None => diff::unpack(tile, &packed).map(Diff::Index),
        };
        whole.map(Some).map_err(|_| NOT_UNDERSTOOD)
    }
}

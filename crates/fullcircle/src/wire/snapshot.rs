//! The exact state of everything that one client predicts, at one tick.

use fullcircle_sim::{Entity, EntityId, KindId, Schema, Setting, State};

use super::bits::{Reader, Writer};
use super::id::{read_seat, write_seat};
use super::state::{self, Detail, baseline_after, read_kind, schema_of, write_kind};
use super::{Decoded, Malformed};
use crate::Seat;

/// The most entities that one client predicts, asleep or awake.
pub const MAX_ENTITIES: usize = 256;
/// A client keeps this many snapshots, and the server codes only against one of the last so many.
pub const KEPT: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub tick: u64,
    /// Where this client sits.
    pub own: Option<Seat>,
    /// Whether some of these may touch entities that are not here.
    pub is_partial: bool,
    /// In the order of their ids.
    pub entities: Vec<Entity>,
}

impl Snapshot {
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.entities.binary_search_by_key(&id, |entity| entity.id).ok().map(|index| &self.entities[index])
    }

    #[cfg(test)]
    pub fn encode(&self, setting: &Setting, baseline: Option<&Self>) -> Vec<u8> {
        self.encode_counting(setting, baseline, |_, _| {})
    }

    /// Tells `count` how many bits each entity took.
    pub fn encode_counting(
        &self,
        setting: &Setting,
        baseline: Option<&Self>,
        mut count: impl FnMut(&Entity, usize),
    ) -> Vec<u8> {
        let mut out = Writer::default();
        let age = baseline.map_or(0, |baseline| self.tick - baseline.tick);
        out.number(age, 4);
        out.flag(self.own.is_some());
        self.own.inspect(|&seat| write_seat(&mut out, seat));
        out.flag(self.is_partial);
        out.number(self.entities.len() as u64, 1);
        for (index, entity) in self.entities.iter().enumerate() {
            let (last, bits_before) = (self.entities[..index].last(), out.bit_len());
            out.number(entity.id.0 - last.map_or(0, |last| last.id.0 + 1), 0);
            let schema = schema_of(setting, entity.kind);
            let start = match baseline.and_then(|baseline| baseline.get(entity.id)) {
                Some(old) => {
                    out.flag(old.state != entity.state).then(|| baseline_after(setting, &old.state, age))
                }
                None => {
                    write_kind(&mut out, entity.kind);
                    Some(first_guess(schema, entity.kind, last))
                }
            };
            start.inspect(|start| state::write(&mut out, schema, Detail::Exact, &entity.state, start));
            count(entity, out.bit_len() - bits_before);
        }
        out.finish()
    }

    pub fn decode<'a>(
        bytes: &[u8],
        setting: &Setting,
        tick: u64,
        baseline_at: impl FnOnce(u64) -> Option<&'a Self>,
    ) -> Decoded<Self> {
        let mut from = Reader::new(bytes);
        let age = from.number(4)?;
        let baseline = match age {
            0 => None,
            _ => Some(tick.checked_sub(age).and_then(baseline_at).ok_or(Malformed)?),
        };
        let own = from.optional(read_seat)?;
        let (is_partial, mut entities) = (from.flag()?, Vec::<Entity>::new());
        for _ in 0..from.count(1, MAX_ENTITIES)? {
            let first_free = entities.last().map_or(Some(0), |last| last.id.0.checked_add(1));
            let id = EntityId(first_free.ok_or(Malformed)?.checked_add(from.number(0)?).ok_or(Malformed)?);
            let (kind, start) = match baseline.and_then(|baseline| baseline.get(id)) {
                Some(old) if !from.flag()? => {
                    entities.push(old.clone());
                    continue;
                }
                Some(old) => (old.kind, baseline_after(setting, &old.state, age)),
                None => {
                    let (id, kind) = read_kind(&mut from, setting)?;
                    (id, first_guess(kind.schema(), id, entities.last()))
                }
            };
            let state = state::read(&mut from, schema_of(setting, kind), Detail::Exact, &start)?;
            entities.push(Entity { id, kind, state });
        }
        from.finish().map(|()| Self { tick, own, is_partial, entities })
    }
}

/// The baseline of an entity that has none. Things made one after another tend to lie side by side.
fn first_guess(schema: &Schema, kind: KindId, last: Option<&Entity>) -> State {
    last.filter(|last| last.kind == kind).map_or(schema.initial(), |last| &last.state).clone()
}

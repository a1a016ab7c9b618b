//! What one client predicts at one tick, with the exact state of whatever it could not work out for itself.

use fullcircle_sim::{Entity, EntityId, KindId, Schema, Setting, State};

use super::bits::{Reader, Writer};
use super::id::{IdRun, read_id, read_seat, write_id, write_seat};
use super::state::{self, baseline_after, read_kind, write_kind};
use super::{Decoded, Malformed};
use crate::kinds::schema_of;
use crate::{Cause, Origin, Seat};

/// The most entities that one client predicts, asleep or awake.
pub const MAX_ENTITIES: usize = 256;
/// A client keeps this many snapshots, and the server codes only against one of the last so many.
pub const KEPT: usize = 64;
const GAP_BITS: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub tick: u64,
    /// Where this client sits.
    pub own: Option<Seat>,
    /// Whether some of these may touch entities that are not here.
    pub is_partial: bool,
    /// All that it predicts, in order.
    pub ids: Vec<EntityId>,
    /// Those of them whose states are given, in the same order.
    pub entities: Vec<Entity>,
    /// Those of them that the client may have wrong, in the same order, and why.
    pub origins: Vec<(EntityId, Origin)>,
}

impl Snapshot {
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.entities.binary_search_by_key(&id, |entity| entity.id).ok().map(|index| &self.entities[index])
    }

    pub fn has(&self, id: EntityId) -> bool {
        self.ids.binary_search(&id).is_ok()
    }

    pub fn origin(&self, id: EntityId) -> Option<Origin> {
        self.origins.binary_search_by_key(&id, |origin| origin.0).ok().map(|index| self.origins[index].1)
    }

    /// Whether it gives every state, and so depends on nothing before it.
    pub fn is_whole(&self) -> bool {
        self.entities.len() == self.ids.len()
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
        mut count: impl FnMut(EntityId, usize),
    ) -> Vec<u8> {
        let mut out = Writer::with_room(96 * self.entities.len());
        let age = baseline.map_or(0, |baseline| self.tick - baseline.tick);
        out.number(age, 4);
        out.flag(self.own.is_some());
        self.own.inspect(|&seat| write_seat(&mut out, seat));
        out.flag(self.is_partial);
        for &id in baseline.iter().flat_map(|baseline| &baseline.ids) {
            out.flag(self.has(id));
            count(id, 1);
        }
        let mut run = IdRun::default();
        for &id in self.ids.iter().filter(|&&id| baseline.is_none_or(|baseline| !baseline.has(id))) {
            let before = out.bit_len();
            run.write(&mut out, id, GAP_BITS);
            count(id, out.bit_len() - before);
        }
        IdRun::end(&mut out, GAP_BITS);
        let (mut given, mut last, mut last_origin) = (self.entities.iter().peekable(), None, None);
        for &id in &self.ids {
            let (before, entity) = (out.bit_len(), given.next_if(|entity| entity.id == id));
            out.flag(entity.is_some());
            if let Some(entity) = entity {
                write_entity(
                    &mut out,
                    setting,
                    entity,
                    baseline.and_then(|baseline| baseline.get(id)).map(|old| (old, age)),
                    last,
                );
                let origin = self.origin(id);
                write_origin(&mut out, self.tick, origin, last_origin);
                (last, last_origin) = (Some(entity), origin);
            }
            count(id, out.bit_len() - before);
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
        let (own, is_partial) = (from.optional(read_seat)?, from.flag()?);
        let (mut ids, mut run) = (Vec::new(), IdRun::default());
        for &id in baseline.iter().flat_map(|baseline| &baseline.ids) {
            ids.extend(from.flag()?.then_some(id));
        }
        while let Some(id) = run.read(&mut from, GAP_BITS)?.filter(|_| ids.len() <= MAX_ENTITIES) {
            ids.push(id);
        }
        ids.sort_unstable();
        if ids.len() > MAX_ENTITIES || ids.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Malformed);
        }
        let (mut entities, mut origins, mut origin) = (Vec::new(), Vec::new(), None);
        for &id in &ids {
            if from.flag()? {
                let old = baseline.and_then(|baseline| baseline.get(id)).map(|old| (old, age));
                entities.push(read_entity(&mut from, setting, id, old, entities.last())?);
                origin = read_origin(&mut from, tick, origin)?;
                origins.extend(origin.map(|origin| (id, origin)));
            }
        }
        from.finish().map(|()| Self { tick, own, is_partial, ids, entities, origins })
    }
}

/// `old` is its baseline with that one's age, and `last` is the entity that was written before it.
fn write_entity(
    out: &mut Writer,
    setting: &Setting,
    entity: &Entity,
    old: Option<(&Entity, u64)>,
    last: Option<&Entity>,
) {
    let schema = schema_of(setting, entity.kind);
    let start = match old {
        Some((old, age)) => {
            out.flag(old.state != entity.state).then(|| baseline_after(setting, &old.state, age))
        }
        None => {
            write_kind(out, entity.kind);
            Some(first_guess(schema, entity.kind, last))
        }
    };
    start.inspect(|start| state::write(out, schema, &entity.state, start));
}

fn read_entity(
    from: &mut Reader,
    setting: &Setting,
    id: EntityId,
    old: Option<(&Entity, u64)>,
    last: Option<&Entity>,
) -> Decoded<Entity> {
    let (kind, start) = match old {
        Some((old, _)) if !from.flag()? => return Ok(old.clone()),
        Some((old, age)) => (old.kind, baseline_after(setting, &old.state, age)),
        None => read_kind(from, setting).map(|(id, kind)| (id, first_guess(kind.schema(), id, last)))?,
    };
    Ok(Entity { id, kind, state: state::read(from, schema_of(setting, kind), &start)? })
}

/// The baseline of an entity that has none. Things made one after another tend to lie side by side.
fn first_guess(schema: &Schema, kind: KindId, last: Option<&Entity>) -> State {
    last.filter(|last| last.kind == kind).map_or(schema.initial(), |last| &last.state).clone()
}

/// Things that touch have one origin, so it is mostly the same as the `last`.
fn write_origin(out: &mut Writer, tick: u64, origin: Option<Origin>, last: Option<Origin>) {
    if out.flag(origin != last) {
        out.flag(origin.is_some());
        if let Some(origin) = origin {
            out.number(origin.cause as u64, 1);
            out.number(tick.saturating_sub(origin.tick), 2);
            write_id(out, origin.entity, 4);
        }
    }
}

fn read_origin(from: &mut Reader, tick: u64, last: Option<Origin>) -> Decoded<Option<Origin>> {
    if !from.flag()? {
        return Ok(last);
    }
    from.optional(|from| {
        let cause = Cause::ALL[from.count(1, Cause::ALL.len() - 1)?];
        Ok(Origin::new(cause, tick.saturating_sub(from.number(2)?), read_id(from, 4)?))
    })
}

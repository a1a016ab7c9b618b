//! The exact state of everything that one client predicts, at one tick.

use fullcircle_sim::{Entity, EntityId, Setting};

use super::bits::{Reader, Writer};
use super::state::{self, Detail, baseline_after, read_kind, schema_of, write_kind};
use super::{Decoded, Malformed};

/// The most entities that one client predicts, asleep or awake.
pub const MAX_ENTITIES: usize = 320;
/// A client keeps this many snapshots, and the server codes only against one of the last so many.
pub const KEPT: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub tick: u64,
    /// The entity that this client drives.
    pub own: Option<EntityId>,
    /// In the order of their ids.
    pub entities: Vec<Entity>,
}

impl Snapshot {
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.entities.binary_search_by_key(&id, |entity| entity.id).ok().map(|index| &self.entities[index])
    }

    pub fn encode(&self, setting: &Setting, baseline: Option<&Self>) -> Vec<u8> {
        let mut out = Writer::default();
        let age = baseline.map_or(0, |baseline| self.tick - baseline.tick);
        out.number(age, 4);
        out.flag(self.own.is_some());
        self.own.inspect(|own| out.number(own.0, 4));
        out.number(self.entities.len() as u64, 1);
        for (index, entity) in self.entities.iter().enumerate() {
            let earlier = &self.entities[..index];
            out.number(entity.id.0 - earlier.last().map_or(0, |last| last.id.0 + 1), 0);
            let schema = schema_of(setting, entity.kind);
            let start = match baseline.and_then(|baseline| baseline.get(entity.id)) {
                Some(old) if !out.flag(old.state != entity.state) => continue,
                Some(old) => baseline_after(setting, &old.state, age),
                None => {
                    write_kind(&mut out, entity.kind);
                    // Things made one after another tend to lie side by side.
                    let neighbour = earlier.last().filter(|last| last.kind == entity.kind);
                    neighbour.map_or(schema.initial(), |neighbour| &neighbour.state).clone()
                }
            };
            state::write(&mut out, schema, Detail::Exact, &entity.state, &start);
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
        let own = from.optional(|from| from.number(4))?.map(EntityId);
        let mut entities: Vec<Entity> = Vec::new();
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
                    let neighbour = entities.last().filter(|last| last.kind == id);
                    (id, neighbour.map_or(kind.schema().initial(), |neighbour| &neighbour.state).clone())
                }
            };
            let state = state::read(&mut from, schema_of(setting, kind), Detail::Exact, &start)?;
            entities.push(Entity { id, kind, state });
        }
        from.finish().map(|()| Self { tick, own, entities })
    }
}

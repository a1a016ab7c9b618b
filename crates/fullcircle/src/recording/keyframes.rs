//! States as a recording keeps them, in a way that outlasts a change of their fields.

use std::collections::BTreeMap;

use fullcircle_sim::{Entity, EntityId, KindId, Setting, World};

use super::format::{Kept, Layouts};

/// The values in the last keyframe, which the next is coded against.
#[derive(Default)]
pub(super) struct Keyframes(BTreeMap<EntityId, Vec<i64>>);

impl Keyframes {
    pub fn write(&mut self, world: &World) -> Vec<Kept> {
        let (mut before, mut last_id) = (std::mem::take(&mut self.0), 0);
        let keep = |entity: &Entity| {
            let values = entity.state.values();
            let changes = match before.remove(&entity.id).filter(|old| old.len() == values.len()) {
                Some(old) if old == values => Vec::new(),
                Some(old) => values.iter().zip(old).map(|(new, old)| new - old).collect(),
                None => values.to_vec(),
            };
            self.0.insert(entity.id, values.to_vec());
            Kept {
                gap: entity.id.0 - std::mem::replace(&mut last_id, entity.id.0),
                kind: entity.kind,
                changes,
            }
        };
        world.entities().map(keep).collect()
    }

    pub fn read(
        &mut self,
        keyframe: Vec<Kept>,
        translation: &Translation,
        setting: &Setting,
    ) -> Option<Vec<Entity>> {
        let (mut before, mut id) = (std::mem::take(&mut self.0), EntityId(0));
        let restore = |Kept { gap, kind, changes }| {
            id.0 = id.0.checked_add(gap)?;
            let values = match before.remove(&id) {
                Some(old) if changes.is_empty() => old,
                Some(old) if old.len() == changes.len() => {
                    old.into_iter().zip(changes).map(|(old, change)| old.wrapping_add(change)).collect()
                }
                _ => changes,
            };
            let entity = translation.entity(setting, id, kind, &values);
            self.0.insert(id, values);
            entity
        };
        keyframe.into_iter().map(restore).collect()
    }
}

/// Where each of today's fields was in the recording, and the step that it had.
type Sources = Vec<Option<(usize, f64)>>;

/// For each kind, how many fields the recording has, and their sources.
pub(super) struct Translation(Vec<(usize, Sources)>);

impl Translation {
    pub fn new(setting: &Setting, layouts: &Layouts) -> Self {
        let kinds = setting.kinds().iter().zip(layouts).map(|(kind, layout)| {
            // Two seats may have controls of the same name, so those are matched in order.
            let mut stored: BTreeMap<&str, Vec<(usize, f64)>> = BTreeMap::new();
            for (index, (path, step)) in layout.iter().enumerate().rev() {
                stored.entry(path).or_default().push((index, *step));
            }
            let fields = kind.schema().fields().iter();
            (layout.len(), fields.map(|field| stored.get_mut(kind.path_of(field).as_str())?.pop()).collect())
        });
        Self(kinds.collect())
    }

    /// A field that the recording lacks starts as new.
    pub fn entity(&self, setting: &Setting, id: EntityId, kind: KindId, stored: &[i64]) -> Option<Entity> {
        let (_, sources) = self.0.get(usize::from(kind.0)).filter(|(count, _)| *count == stored.len())?;
        let schema = setting.kind(kind)?.schema();
        let fields = schema.fields().iter().zip(schema.initial().values()).zip(sources);
        let values = fields.map(|((field, &initial), source)| match *source {
            None => initial,
            Some((index, step)) if step == field.step() => {
                stored[index].clamp(*field.range().start(), *field.range().end())
            }
            Some((index, step)) => field.steps(stored[index] as f64 * step),
        });
        Some(Entity { id, kind, state: schema.state(&values.collect::<Vec<_>>())? })
    }
}

//! Stored data that names its fields, so that it outlasts a change of them.

use std::collections::BTreeMap;

use fullcircle_sim::{Entity, EntityId, KindId, Setting};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// For each kind, the path and the step of each of its fields.
pub type Layouts = Vec<Vec<(String, f64)>>;

pub fn layouts(setting: &Setting) -> Layouts {
    let kinds = setting.kinds().iter();
    kinds
        .map(|kind| kind.schema().fields().iter().map(|field| (kind.path_of(field), field.step())).collect())
        .collect()
}

/// Where each of today's fields was in the file, and the step that it had.
type Sources = Vec<Option<(usize, f64)>>;

/// For each kind, how many fields the file has, and their sources.
pub struct Translation(Vec<(usize, Sources)>);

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

    /// A field that the file lacks starts as new.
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

pub fn to_cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing to a vector fails only for shapes of data that these types do not have.
    _ = ciborium::into_writer(value, &mut bytes);
    bytes
}

pub fn from_cbor<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    ciborium::from_reader(bytes).ok()
}

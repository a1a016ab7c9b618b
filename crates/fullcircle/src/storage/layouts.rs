//! Stored data that names its fields, so that it outlasts a change of them.

use std::collections::BTreeMap;

use fullcircle_sim::{Entity, EntityId, FieldChange, Kind, KindId, Setting};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::text::printable;

/// The most lost fields that are named for one kind.
const MOST_NAMED: usize = 64;

/// For each kind, the path and the step of each of its fields.
pub type Layouts = Vec<Vec<(String, f64)>>;

pub fn layouts(setting: &Setting) -> Layouts {
    setting.kinds().iter().map(layout).collect()
}

pub fn layout(kind: &Kind) -> Vec<(String, f64)> {
    kind.schema().fields().iter().map(|field| (kind.path_of(field), field.step())).collect()
}

/// How stored states become today's, for each kind of a setting.
pub struct Translation(Vec<KindTranslation>);

impl Translation {
    pub fn new(setting: &Setting, layouts: &Layouts) -> Self {
        Self(
            setting
                .kinds()
                .iter()
                .zip(layouts)
                .map(|(kind, layout)| KindTranslation::new(kind, layout))
                .collect(),
        )
    }

    pub fn entity(&self, setting: &Setting, id: EntityId, kind: KindId, stored: &[i64]) -> Option<Entity> {
        self.0.get(usize::from(kind.0))?.entity(setting, id, kind, stored)
    }

    /// `None` if its field has no place today.
    pub fn change(&self, setting: &Setting, kind: KindId, stored: FieldChange) -> Option<FieldChange> {
        let sources =
            self.0.get(usize::from(kind.0))?.sources.iter().zip(setting.kind(kind)?.schema().fields());
        sources.zip(0..).find_map(|((source, today), field)| {
            let (_, step) = source.filter(|source| source.0 == usize::from(stored.field))?;
            Some(FieldChange { field, steps: today.steps(stored.steps as f64 * step) })
        })
    }
}

pub struct KindTranslation {
    stored_fields: usize,
    /// Where each of today's fields was in the file, and the step that it had.
    sources: Vec<Option<(usize, f64)>>,
    lost: Vec<String>,
}

impl KindTranslation {
    pub fn new(kind: &Kind, layout: &[(String, f64)]) -> Self {
        // Two seats may have controls of the same name, so those are matched in order.
        let mut stored: BTreeMap<&str, Vec<(usize, f64)>> = BTreeMap::new();
        for (index, (path, step)) in layout.iter().enumerate().rev() {
            stored.entry(path).or_default().push((index, *step));
        }
        let fields = kind.schema().fields();
        let sources: Vec<_> =
            fields.iter().map(|field| stored.get_mut(kind.path_of(field).as_str())?.pop()).collect();
        let coarsened = fields
            .iter()
            .zip(&sources)
            .filter_map(|(field, source)| source.filter(|old| old.1 < field.step()));
        let lost =
            stored.into_values().flatten().chain(coarsened).map(|(index, _)| printable(&layout[index].0));
        Self { stored_fields: layout.len(), lost: lost.take(MOST_NAMED).collect(), sources }
    }

    /// The paths of the file's fields that have no place today, or a coarser one.
    pub fn lost(&self) -> &[String] {
        &self.lost
    }

    /// A field that the file lacks starts as new.
    pub fn entity(&self, setting: &Setting, id: EntityId, kind: KindId, stored: &[i64]) -> Option<Entity> {
        let schema = setting.kind(kind).filter(|_| stored.len() == self.stored_fields)?.schema();
        let fields = schema.fields().iter().zip(schema.initial().values()).zip(&self.sources);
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

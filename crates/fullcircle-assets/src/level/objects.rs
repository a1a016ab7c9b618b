//! A level's loose objects and instances.

use std::collections::BTreeMap;

use fullcircle_sim::level::{InstancesDef, Placement, PropPlace};
use fullcircle_sim::model::Models;
use fullcircle_sim::{
    DefError, Definition, Layers, Locks, ModelDef, PlacedShape, PropDef, Setting, SettingDef, def,
};
use glamx::{DMat3, DQuat, DVec3};

use super::draft::{Draft, unknown};
use super::ground::Ground;
use super::hulls::{self, MAX_SHAPES};
use super::location::Location;
use super::placements::Placements;
use super::{file, rotation};
use crate::{FileError, Reach, load_vehicle_within, props, surfaces};

pub const MAX_PROPS: usize = 100_000;
/// Every shape of every instance counts.
const MAX_SOLIDS: usize = 8_000_000;

struct PropKind {
    definition: Definition,
    standing_height: f64,
    is_wanted: bool,
}

/// The built-in kinds of loose object, and the level's own.
pub struct PropKinds {
    kinds: Vec<PropKind>,
    /// By name in lower case. A level's own kind hides a built-in one.
    places: BTreeMap<String, usize>,
}

impl Default for PropKinds {
    fn default() -> Self {
        let mut all = Self { kinds: Vec::new(), places: BTreeMap::new() };
        for definition in props() {
            all.add(definition, false, &Models::default()).expect("the built-in props are checked by a test");
        }
        all
    }
}

impl PropKinds {
    fn add(&mut self, definition: Definition, is_wanted: bool, models: &Models) -> Result<(), DefError> {
        definition.check_with(models)?;
        let setting =
            Setting::new(SettingDef::new(surfaces::blank_level(), vec![without_parts(&definition)]))?;
        let standing_height = setting.kinds()[0].standing_height().into();
        self.places.insert(definition.name.to_lowercase(), self.kinds.len());
        self.kinds.push(PropKind { definition, standing_height, is_wanted });
        Ok(())
    }

    /// Adds one of the level's own.
    pub fn add_own(&mut self, definition: Definition, location: &Location) -> Result<(), FileError> {
        let is_taken = self.find(&definition.name).is_some_and(|kind| self.kinds[kind].is_wanted);
        location.require(!is_taken, "name", "another kind has this name")?;
        self.add(definition, true, &Models::default())
            .map_err(|error| location.error(&error.field, &error.problem))
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.places.get(&name.to_lowercase()).copied()
    }

    /// An error is the problem, with its mend.
    pub fn named(&self, name: &str) -> Result<usize, String> {
        let names = || self.places.keys().map(String::as_str).collect::<Vec<_>>();
        self.find(name).ok_or_else(|| unknown("kind of prop", name, &names()))
    }

    /// From the ground to its centre of mass.
    pub fn standing_height(&self, kind: usize) -> f64 {
        self.kinds[kind].standing_height
    }

    /// Notes that the setting needs this kind, and gives its name.
    pub fn use_kind(&mut self, kind: usize) -> String {
        self.kinds[kind].is_wanted = true;
        self.kinds[kind].definition.name.clone()
    }

    pub fn into_definitions(self) -> Vec<Definition> {
        self.kinds.into_iter().filter(|kind| kind.is_wanted).map(|kind| kind.definition).collect()
    }
}

/// Its parts may make kinds that only the whole game has.
fn without_parts(definition: &Definition) -> Definition {
    let mut bare = definition.clone();
    if let ModelDef::Prop(def) = &mut bare.model {
        def.parts.clear();
    }
    bare
}

/// The shapes that are written out, and then the hulls of the model.
fn shapes(
    draft: &mut Draft,
    written: &[PlacedShape],
    model: Option<&str>,
    location: &Location,
) -> Result<Vec<PlacedShape>, FileError> {
    location.count("shapes", written.len(), MAX_SHAPES)?;
    for (index, placed) in written.iter().enumerate() {
        let location = location.item("shapes", index);
        hulls::check(&placed.shape).map_err(|error| location.error(&error.field, &error.problem))?;
        location.require(placed.at_m.iter().all(|at| at.abs() <= 500.0), "at_m", "use -500 to 500")?;
        let is_turn = placed.rotation_deg.iter().all(|angle| angle.abs() <= 360.0);
        location.require(is_turn, "rotation_deg", "use -360 to 360")?;
    }
    let mut shapes = written.to_vec();
    if let Some(model) = model {
        let file = location.file(draft, "model", model)?;
        shapes.extend(location.cause("model", draft.hulls(&file))?);
    }
    location.require(!shapes.is_empty(), "shapes", "give `shapes` or a `model`")?;
    location.count("shapes", shapes.len(), MAX_SHAPES).map(|()| shapes)
}

pub fn define_prop(draft: &mut Draft, entry: &file::PropKind, location: &Location) -> Result<(), FileError> {
    let is_taken = draft.kinds.find(&entry.name).is_some_and(|kind| draft.kinds.kinds[kind].is_wanted);
    location.require(!is_taken, "name", "another kind has this name")?;
    let def = match &entry.file {
        Some(file) => prop_from_file(draft, entry, file, location)?,
        None => prop_from_keys(draft, entry, location)?,
    };
    draft
        .kinds
        .add(Definition::prop(&entry.name, def), true, draft.reach.models())
        .map_err(|error| location.error(&error.field, &error.problem))
}

fn prop_from_file(
    draft: &Draft,
    entry: &file::PropKind,
    file: &str,
    location: &Location,
) -> Result<PropDef, FileError> {
    let numbers =
        [entry.mass_kg, entry.friction, entry.restitution, entry.rolling_resistance, entry.drag_area_m2];
    let is_alone = numbers == [None; 5]
        && (entry.layers, entry.locks, entry.always_predicted) == (Layers::default(), Locks::default(), None)
        && entry.shapes.is_empty()
        && entry.model.is_none();
    location.require(is_alone, "file", "give only `name` beside it, and put the other keys in that file")?;
    let loaded = load_vehicle_within(&location.file(draft, "file", file)?, draft.reach);
    match location.cause("file", loaded)?.definition.model {
        ModelDef::Prop(def) => Ok(def),
        other => {
            Err(location
                .error("file", format_args!("it is a {}; give one with model = \"prop\"", other.name())))
        }
    }
}

fn prop_from_keys(
    draft: &mut Draft,
    entry: &file::PropKind,
    location: &Location,
) -> Result<PropDef, FileError> {
    let mass_kg = entry.mass_kg.ok_or_else(|| location.error("mass_kg", "give `mass_kg`, or a `file`"))?;
    let shapes = shapes(draft, &entry.shapes, entry.model.as_deref(), location)?;
    let model = entry.model.as_deref().map(|model| location.file(draft, "model", model)).transpose()?;
    draft.models.props.extend(model.map(|file| (entry.name.clone(), file)));
    let usual = PropDef::new(shapes[0].shape.clone(), mass_kg);
    Ok(def!(PropDef {
        shapes,
        friction: entry.friction.unwrap_or(usual.friction),
        restitution: entry.restitution.unwrap_or(usual.restitution),
        rolling_resistance: entry.rolling_resistance.unwrap_or(usual.rolling_resistance),
        layers: entry.layers,
        locks: entry.locks,
        drag_area_m2: entry.drag_area_m2.unwrap_or(usual.drag_area_m2),
        always_predicted: entry.always_predicted.unwrap_or(usual.always_predicted),
        ..usual
    }))
}

/// Adds to `props`. One with no height stands on the ground, and leans as the ground does.
pub fn place_props(
    props: &mut Vec<PropPlace>,
    kinds: &mut PropKinds,
    entry: &file::Props,
    within: (&Reach, &Ground),
    location: &Location,
) -> Result<(), FileError> {
    let kind = kinds.named(&entry.kind).map_err(|problem| location.error("kind", problem))?;
    let (name, lift) = (kinds.use_kind(kind), kinds.standing_height(kind));
    let (file, room) = (entry.placements_file.as_deref(), MAX_PROPS - props.len());
    Placements { inline: &entry.placements, file, can_scale: false, room }.read(
        within,
        location,
        |given, normal| {
            let Placement { mut at_m, mut rotation_deg, .. } = given;
            if let Some(normal) = normal {
                let leaning = DQuat::from_rotation_arc(DVec3::Y, normal)
                    * rotation::from_degrees(rotation_deg.map(f64::from));
                at_m = (DVec3::from(at_m) + normal * lift).into();
                rotation_deg = rotation::to_degrees(DMat3::from_quat(leaning));
            }
            props.push(def!(PropPlace { kind: name.clone(), at_m, rotation_deg }));
        },
    )
}

/// A set of instances that stand nowhere yet.
pub fn define_instances(
    draft: &mut Draft,
    entry: &file::Instances,
    location: &Location,
) -> Result<InstancesDef, FileError> {
    let name = entry.name.clone().unwrap_or_else(|| location.field.clone());
    location.name(&name)?;
    let model = entry.model.as_deref().map(|model| location.file(draft, "model", model)).transpose()?;
    draft.models.instances.push(model);
    Ok(def!(InstancesDef {
        name,
        shapes: shapes(draft, &entry.shapes, entry.model.as_deref(), location)?,
        surface: location.surface(draft, entry.surface.as_deref())?.unwrap_or(surfaces::HARD),
        placements: Vec::new(),
    }))
}

/// Fills in one of `sets`.
pub fn place_instances(
    sets: &mut [InstancesDef],
    index: usize,
    entry: &file::Instances,
    within: (&Reach, &Ground),
    location: &Location,
) -> Result<(), FileError> {
    let solids: usize = sets.iter().map(|set| set.shapes.len() * set.placements.len()).sum();
    let (set, file) = (&mut sets[index], entry.placements_file.as_deref());
    let room = (MAX_SOLIDS - solids) / set.shapes.len();
    Placements { inline: &entry.placements, file, can_scale: true, room }.read(
        within,
        location,
        |placement, _| set.placements.push(placement),
    )?;
    set.placements.shrink_to_fit();
    Ok(())
}

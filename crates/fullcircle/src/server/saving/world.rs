//! Rebuilding a save's world on today's level and definitions.

use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::{DVec3, Entity, EntityId, KindId, ModelDef, Quat, Setting, Shape, Volume, World};

use super::props::PropChanges;
use super::{MISFIT, MOST_IDS};
use crate::ServerError;
use crate::save::format::SavedEntity;
use crate::save::{Reconciled, Save, SaveError};
use crate::server::level_props::LevelProps;
use crate::storage::layouts::KindTranslation;

/// Adds again the kinds that the game had added, unless it now loads one of the same name. Returns their ids.
pub fn add_kinds(world: &mut World, save: &Save) -> Result<Vec<KindId>, ServerError> {
    let mut added = save.contents.added_kinds.clone();
    added.iter_mut().for_each(|definition| definition.name = save.renamed(&definition.name));
    added.retain(|definition| world.setting().kind_named(&definition.name).is_none());
    let ids = (world.setting().kinds().len()..).take(added.len()).map(|index| KindId(index as u16)).collect();
    if !added.is_empty() {
        world.add_kinds(added)?;
    }
    Ok(ids)
}

/// Makes the save's redefinitions again, in an empty world, unless the game has since loaded something newer.
/// Returns what each of them replaced.
pub fn redefine(world: &mut World, save: &Save, report: &mut Vec<Reconciled>) -> BTreeMap<KindId, ModelDef> {
    let (setting, mut replaced) = (world.setting().clone(), BTreeMap::new());
    for (saved, id, kind) in save.definitions_in(&setting) {
        let today = &kind.definition().model;
        if saved.loaded.is_none() || *today == saved.model || replaced.contains_key(&id) {
            continue;
        }
        let outcome = match saved.is_superseded_by(kind) {
            true => Err("the definition that the game loads has changed since".into()),
            false => world.redefine(id, saved.model.clone()).map_err(|error| error.to_string()),
        };
        match outcome {
            Ok(()) => _ = replaced.insert(id, today.clone()),
            Err(reason) => report.push(Reconciled::RedefinitionDropped { kind: kind.name().into(), reason }),
        }
    }
    replaced
}

/// The save's entities, as today's kinds of the same names.
pub struct Entities<'a> {
    save: &'a Save,
    setting: &'a Setting,
    translations: BTreeMap<KindId, (KindId, KindTranslation)>,
}

impl<'a> Entities<'a> {
    pub fn new(save: &'a Save, setting: &'a Setting) -> Self {
        let translations =
            save.translations(setting).map(|(saved, id, fields)| (saved, (id, fields))).collect();
        Self { save, setting, translations }
    }

    pub fn translate(&self, saved: &SavedEntity) -> Result<Entity, SaveError> {
        let name = self.save.contents.kinds.get(usize::from(saved.kind.0)).ok_or(MISFIT)?;
        let unknown = || SaveError::UnknownKind(self.save.renamed(name));
        let (kind, translation) = self.translations.get(&saved.kind).ok_or_else(unknown)?;
        let is_an_id = saved.id.maker().unwrap_or(saved.id).0 < MOST_IDS;
        translation.entity(self.setting, saved.id, *kind, &saved.values).filter(|_| is_an_id).ok_or(MISFIT)
    }

    /// Puts them all in an empty world, and brings the level's props up to date. With `wakes_all`, it also wakes all that
    /// play has left asleep.
    pub fn restore(
        &self,
        world: &mut World,
        wakes_all: bool,
        report: &mut Vec<Reconciled>,
    ) -> Result<LevelProps, SaveError> {
        let changes = PropChanges::new(self.save, self.setting);
        let vacated = self.put_in(world, &changes, report)?;
        self.report_lost_fields(report);
        let mut unsettled = self.near_changed_definitions(world, report);
        if wakes_all {
            unsettled.extend(world.entities().map(|entity| entity.id));
        }
        let props = changes.apply(world, report)?;
        unsettled.retain(|&id| !props.is_as_placed(world, id));
        for id in unsettled.into_iter().chain(vacated) {
            if let Some(state) =
                world.get(id).map(|entity| entity.state.clone()).filter(|state| state.is_asleep())
            {
                world.set_state(id, state).map_err(ServerError::from)?;
            }
        }
        Ok(props)
    }

    /// A lost prop or a projectile needs no kind, since it can be left out. Returns what was beside such props.
    fn put_in(
        &self,
        world: &mut World,
        changes: &PropChanges,
        report: &mut Vec<Reconciled>,
    ) -> Result<Vec<EntityId>, SaveError> {
        let contents = &self.save.contents;
        let definitions: BTreeMap<_, _> =
            contents.definitions.iter().map(|saved| (saved.kind, saved)).collect();
        let (mut gaps, mut projectiles) = (Vec::new(), BTreeSet::new());
        for saved in &contents.entities {
            match (self.translate(saved), definitions.get(&saved.kind)) {
                (Err(SaveError::UnknownKind(_)), Some(definition)) if changes.removes(saved.id) => {
                    gaps.extend(contents.position_of(saved).map(|position| (position, definition.radius)));
                }
                (Err(SaveError::UnknownKind(name)), Some(definition))
                    if matches!(definition.model, ModelDef::Projectile(_)) =>
                {
                    projectiles.insert(name);
                }
                (entity, _) => world.restore(entity?).map_err(ServerError::from)?,
            }
        }
        report.extend(projectiles.into_iter().map(Reconciled::ProjectilesDropped));
        Ok(gaps.into_iter().flat_map(|(position, radius)| around(world, position, radius)).collect())
    }

    fn report_lost_fields(&self, report: &mut Vec<Reconciled>) {
        for (kind, translation) in self.translations.values().filter(|(_, fields)| !fields.lost().is_empty())
        {
            let kind = self.setting.kinds()[usize::from(kind.0)].name().into();
            report.push(Reconciled::FieldsLost { kind, fields: translation.lost().to_vec() });
        }
    }

    /// The entities whose shapes may have changed, and all that their old shapes or their new can reach.
    fn near_changed_definitions(&self, world: &World, report: &mut Vec<Reconciled>) -> BTreeSet<EntityId> {
        let mut radii = BTreeMap::new();
        for (saved, id, kind) in self.save.definitions_in(self.setting) {
            if saved.model != kind.definition().model && self.translations.contains_key(&saved.kind) {
                radii.insert(id, saved.radius.max(kind.radius()));
                report.push(Reconciled::DefinitionChanged(kind.name().into()));
            }
        }
        let changed = world.entities().filter_map(|entity| Some((entity, *radii.get(&entity.kind)?)));
        changed
            .flat_map(|(entity, radius)| around(world, entity.state.position(), radius).chain([entity.id]))
            .collect()
    }
}

/// The entities that touch a ball.
fn around(world: &World, centre: DVec3, radius: f32) -> impl Iterator<Item = EntityId> {
    const TOUCHING: f32 = 0.05;
    let ball = Shape::Sphere { radius_m: (radius + TOUCHING).min(1000.0) };
    Volume::new(&ball, centre, Quat::IDENTITY).into_iter().flat_map(|ball| world.overlapping(&ball))
}

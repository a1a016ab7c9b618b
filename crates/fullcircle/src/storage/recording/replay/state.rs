//! The match as far as it has been replayed, and how the game's edits change it.

use std::collections::BTreeMap;
use std::sync::Arc;

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::{Condition, Definition, Entity, EntityId, World};

use crate::Properties;
use crate::recording::format::{ConditionsEdit, Edits, Redefinition};
use crate::recording::keyframes::Keyframes;
use crate::storage::layouts::{Layouts, Translation, from_cbor};
use crate::wire::message::{MAX_EDITS_A_TICK, MOST_PENDING_CONDITIONS};

/// All that one tick hands on to the next. A seek puts back a clone of it, so whatever an edit changes belongs here.
#[derive(Clone)]
pub(super) struct MatchState {
    pub world: World,
    pub properties: Properties,
    /// The changes of the conditions that have been scheduled, by tick and slot. Some may have passed.
    pub announced: BTreeMap<(u64, u16), Condition>,
    pub layouts: Arc<Layouts>,
    translation: Arc<Translation>,
    pub keyframes: Keyframes,
    pub edited: Vec<EntityId>,
    /// Those that were given a scheduled value.
    pub fed: Vec<EntityId>,
    /// Since the last tick. Counting them bounds the work that a forged tick can ask for.
    pub level_edits: usize,
}

impl MatchState {
    pub fn new(world: World, layouts: Layouts) -> Self {
        Self {
            translation: Translation::new(world.setting(), &layouts).into(),
            layouts: layouts.into(),
            world,
            properties: Properties::default(),
            announced: BTreeMap::new(),
            keyframes: Keyframes::default(),
            edited: Vec::new(),
            fed: Vec::new(),
            level_edits: 0,
        }
    }

    pub fn forget_changes(&mut self) {
        self.edited.clear();
        self.fed.clear();
    }

    pub fn edit(&mut self, edits: Edits) -> Option<()> {
        for bytes in edits.redefinitions {
            let Redefinition { kind, model, layouts, added_as } = from_cbor(&bytes)?;
            match added_as {
                Some(name) => self.world.add_kinds(vec![Definition::new(&name, model)]).ok()?,
                None => self.world.redefine(kind, model).ok()?,
            }
            self.translation = Translation::new(self.world.setting(), &layouts).into();
            self.layouts = layouts.into();
        }
        self.edit_level(edits.level)?;
        edits.properties.into_iter().try_for_each(|change| self.properties.apply(change)).ok()?;
        // One that came and went between two ticks was never here.
        edits.removed.iter().for_each(|&id| _ = self.world.remove(id));
        self.edited.extend(edits.removed);
        edits.given.into_iter().try_for_each(|(id, kind, values)| {
            self.edited.push(id);
            self.world.restore(self.translation.entity(self.world.setting(), id, kind, &values)?).ok()
        })?;
        if let Some(bytes) = edits.conditions {
            self.edit_conditions(from_cbor(&bytes)?)?;
        }
        // With other physics, the entity or its field may not be there.
        for (id, stored) in edits.fed {
            let change = self
                .world
                .get(id)
                .and_then(|it| self.translation.change(self.world.setting(), it.kind, stored));
            change.inspect(|&change| _ = self.world.feed(id, change));
            self.fed.push(id);
        }
        Some(())
    }

    fn edit_conditions(&mut self, ConditionsEdit { present, announced }: ConditionsEdit) -> Option<()> {
        self.announced = self.announced.split_off(&(self.world.tick() + 1, 0));
        for (tick, change) in announced {
            self.announced.insert((tick, change.slot()), change);
            change.check().ok().filter(|()| self.announced.len() <= MOST_PENDING_CONDITIONS)?;
        }
        self.world.set_conditions(present).ok()
    }

    /// Whatever these woke is among the entities that are given.
    pub fn edit_level(&mut self, edits: Vec<LevelEdit>) -> Option<()> {
        self.level_edits = Some(self.level_edits + edits.len()).filter(|&count| count <= MAX_EDITS_A_TICK)?;
        let mut level = self.world.level().clone();
        edits.into_iter().try_for_each(|edit| level.edit(edit).map(drop)).ok()?;
        self.world.restore_level(level);
        Some(())
    }

    /// Those of the keyframe that was read last.
    pub fn keyframe_entities(&self) -> Option<Vec<Entity>> {
        self.keyframes.entities(&self.translation, self.world.setting())
    }

    pub fn replace_entities(&mut self, entities: Vec<Entity>) -> Option<()> {
        self.world.reset(self.world.tick());
        entities.into_iter().try_for_each(|entity| self.world.restore(entity).ok())
    }
}

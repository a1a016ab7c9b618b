//! A save's kinds, matched by name with today's.

use std::collections::BTreeSet;

use fullcircle_sim::{Kind, KindId, ModelDef, Setting};

use super::Save;
use super::format::SavedDefinition;
use crate::storage::layouts::KindTranslation;

impl Save {
    /// Today's name for one of the save's. A projectile that a model brings is named after its maker.
    pub(crate) fn renamed(&self, name: &str) -> String {
        let brought = || {
            let mut renames = self.renames.iter();
            renames
                .find_map(|(old, new)| Some(format!("{new}/{}", name.strip_prefix(old)?.strip_prefix('/')?)))
        };
        self.renames.get(name).cloned().or_else(brought).unwrap_or_else(|| name.into())
    }

    /// Today's kind for one of the save's.
    pub(crate) fn kind_in<'a>(&self, setting: &'a Setting, saved: KindId) -> Option<(KindId, &'a Kind)> {
        let id = setting.kind_named(&self.renamed(self.contents.kinds.get(usize::from(saved.0))?))?;
        Some((id, setting.kind(id)?))
    }

    /// Each definition that the save has and the setting has too, with today's kind.
    pub(crate) fn definitions_in<'a>(
        &'a self,
        setting: &'a Setting,
    ) -> impl Iterator<Item = (&'a SavedDefinition, KindId, &'a Kind)> {
        let definitions = self.contents.definitions.iter();
        definitions.filter_map(|saved| self.kind_in(setting, saved.kind).map(|(id, kind)| (saved, id, kind)))
    }

    /// For each kind that the save has entities of and the setting has too, how its states carry over.
    pub(crate) fn translations<'a>(
        &'a self,
        setting: &'a Setting,
    ) -> impl Iterator<Item = (KindId, KindId, KindTranslation)> {
        self.contents.kinds_in_use().into_iter().filter_map(|saved| {
            let ((id, kind), layout) =
                (self.kind_in(setting, saved)?, self.contents.layouts.get(usize::from(saved.0))?);
            Some((saved, id, KindTranslation::new(kind, layout)))
        })
    }

    /// A mover's state says how far along its path it is, and not where that path starts.
    pub(crate) fn rerouted_movers(&self, setting: &Setting) -> Vec<String> {
        let in_use = self.contents.kinds_in_use();
        let is_rerouted = |saved: &SavedDefinition, today: &ModelDef| match (&saved.model, today) {
            (ModelDef::Mover(old), ModelDef::Mover(new)) => {
                (&old.path_m, old.travel) != (&new.path_m, new.travel)
            }
            _ => false,
        };
        self.definitions_in(setting)
            .filter(|(saved, _, kind)| in_use.contains(&saved.kind) && saved.is_superseded_by(kind))
            .filter(|(saved, _, kind)| is_rerouted(saved, &kind.definition().model))
            .map(|(.., kind)| format!("the path of the mover {:?}", kind.name()))
            .collect()
    }

    /// Whether a redefinition or a field would be lost, or one of the level's props has another definition.
    pub(crate) fn loses_to_definitions(&self, setting: &Setting) -> bool {
        let props: BTreeSet<&str> = setting.def().level.props.iter().map(|prop| prop.kind.as_str()).collect();
        let mut unchanged = BTreeSet::new();
        for (saved, _, kind) in self.definitions_in(setting) {
            if !saved.is_superseded_by(kind) {
                unchanged.extend(saved.loaded.as_ref().map(|_| saved.kind));
            } else if saved.loaded.is_some() || props.contains(kind.name()) {
                return true;
            }
        }
        // A redefinition that is kept brings its own fields.
        self.translations(setting)
            .any(|(saved, _, fields)| !unchanged.contains(&saved) && !fields.lost().is_empty())
    }
}

impl SavedDefinition {
    /// Whether the game now loads something that it did not have when it saved.
    pub fn is_superseded_by(&self, today: &Kind) -> bool {
        let today = &today.definition().model;
        *today != self.model && Some(today) != self.loaded.as_ref()
    }
}

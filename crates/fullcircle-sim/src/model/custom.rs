//! Models that are found by name, and the definitions that name them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{AnyModel, CustomTyre, Model, Settings, Setup, Tyre};
use crate::DefError;
use crate::check::{self, Checked, count_in_range, require};
use crate::vehicle::{BodyDef, DamageDef};

/// A model that a definition can name, as a whole vehicle or as a part of one.
pub trait CustomModel: Model + Sized {
    /// What definitions call it, in up to 64 bytes.
    const NAME: &'static str;
    /// Raise it whenever the same state and input would step to other bits. A client with another version
    /// is refused.
    const VERSION: u32;

    /// What a definition says about it. The server sends these to its clients.
    type Settings: DeserializeOwned;

    /// Checks the settings, and declares what the model needs from the step. An error's field is a setting's name.
    fn new(settings: Self::Settings, setup: &mut Setup) -> Result<Self, DefError>;
}

/// A vehicle whose behaviour is a custom model. The step gives its body weight, contacts, buoyancy, drag and damage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CustomDef {
    /// The name of the custom model.
    pub behaviour: String,
    /// Whatever that model takes.
    #[serde(default)]
    pub settings: Settings,
    /// Mass, shape, drag and fittings.
    pub body: BodyDef,
    /// How easily it is damaged. Without this it never is.
    #[serde(default)]
    pub damage: Option<DamageDef>,
}

/// A custom model that is added to a vehicle or a character.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PartDef {
    /// What the game calls this one.
    pub name: String,
    /// The name of the custom model: `turret`, `boost`, `fuel`, or one of the game's own.
    pub behaviour: String,
    /// The seat that works it. Left out, it is the driver's.
    #[serde(default)]
    pub seat: u8,
    /// Whatever that model takes.
    #[serde(default)]
    pub settings: Settings,
}

impl PartDef {
    /// A part that the driver works.
    pub fn new<M: CustomModel>(name: &str, settings: &impl Serialize) -> Result<Self, DefError> {
        Ok(Self { name: name.into(), behaviour: M::NAME.into(), seat: 0, settings: Settings::of(settings)? })
    }
}

type BuildModel = Arc<dyn Fn(&Settings, &mut Setup) -> Checked<Arc<dyn AnyModel>> + Send + Sync>;
type BuildTyre = Arc<dyn Fn(&Settings) -> Checked<Arc<dyn Tyre>> + Send + Sync>;

#[derive(Clone)]
enum Build {
    Model(BuildModel),
    Tyre(BuildTyre),
}

/// The custom models and tyres that a program has: up to 128. The default holds the built-in [`parts`](crate::parts).
///
/// A server and its clients each need their own, since code does not travel.
#[derive(Clone)]
pub struct Models(BTreeMap<&'static str, (u32, Build)>);

impl Models {
    /// The most that a setting can have.
    pub const MOST: usize = 128;

    pub(crate) const NONE: Self = Self(BTreeMap::new());

    /// Adds a model, in the place of any that has its name.
    pub fn with<M: CustomModel>(self) -> Self {
        self.with_builder(M::NAME, M::VERSION, |settings, setup| M::new(settings.read()?, setup))
    }

    /// As [`with`](Self::with), for a model that is only known as the program runs, such as a script. The arguments
    /// stand for what a [`CustomModel`] has.
    pub fn with_builder<M: Model>(
        mut self,
        name: &'static str,
        version: u32,
        new: impl Fn(&Settings, &mut Setup) -> Result<M, DefError> + Send + Sync + 'static,
    ) -> Self {
        let build: BuildModel =
            Arc::new(move |settings, setup| Ok(Arc::new(new(settings, setup).map_err(in_settings)?)));
        self.0.insert(name, (version, Build::Model(build)));
        self
    }

    /// Adds a tyre, in the place of any tyre or model that has its name.
    pub fn with_tyre<T: CustomTyre>(self) -> Self {
        self.with_tyre_builder(T::NAME, T::VERSION, |settings| T::new(settings.read()?))
    }

    /// As [`with_tyre`](Self::with_tyre), for a tyre that is only known as the program runs. The arguments stand for
    /// what a [`CustomTyre`] has.
    pub fn with_tyre_builder<T: Tyre>(
        mut self,
        name: &'static str,
        version: u32,
        new: impl Fn(&Settings) -> Result<T, DefError> + Send + Sync + 'static,
    ) -> Self {
        let build: BuildTyre = Arc::new(move |settings| Ok(Arc::new(new(settings).map_err(in_settings)?)));
        self.0.insert(name, (version, Build::Tyre(build)));
        self
    }

    /// Builds the tyre that has this name. A model asks [`Setup::tyre`] instead, so that clients must have it too.
    pub fn tyre(&self, name: &str, settings: &Settings) -> Result<Arc<dyn Tyre>, DefError> {
        match self.0.get(name) {
            Some((_, Build::Tyre(build))) => build(settings),
            _ => Err(self.lacks("tyre", name, |build| matches!(build, Build::Tyre(_)))),
        }
    }

    fn lacks(&self, sort: &str, name: &str, is_of_sort: fn(&Build) -> bool) -> DefError {
        let known: Vec<_> =
            self.0.iter().filter(|(_, (_, build))| is_of_sort(build)).map(|(&name, _)| name).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        DefError::new("behaviour", format_args!("this program has no {sort} {name:?}; it has {known}"))
    }

    /// Each one's name and version, in the order of their names.
    pub fn versions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.0.iter().map(|(&name, &(version, _))| (name, version))
    }

    pub(crate) fn check(&self) -> Checked {
        count_in_range("models", self.0.len(), 0..=Self::MOST)?;
        self.0.keys().try_for_each(|name| {
            require(name.len() <= 64, "models", format_args!("the name {name:?} is over 64 bytes"))
                .and(check::name("models", name))
        })
    }

    pub(crate) fn build(
        &self,
        name: &str,
        settings: &Settings,
        setup: &mut Setup,
    ) -> Checked<(&'static str, Arc<dyn AnyModel>)> {
        match self.0.get_key_value(name) {
            Some((name, (_, Build::Model(build)))) => Ok((name, build(settings, setup)?)),
            _ => Err(self.lacks("model", name, |build| matches!(build, Build::Model(_)))),
        }
    }
}

/// A model names only the setting that is wrong, and [`Settings::read`] names their table too.
fn in_settings(error: DefError) -> DefError {
    match error.field.split('.').next() {
        Some("settings") => error,
        _ => DefError::new(format_args!("settings.{}", error.field), error.problem),
    }
}

impl fmt::Debug for Models {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.versions()).finish()
    }
}

impl PartialEq for Models {
    fn eq(&self, other: &Self) -> bool {
        self.versions().eq(other.versions())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::character::CharacterDef;
    use crate::parts::Fuel;
    use crate::{Definition, ModelDef};

    #[test]
    fn a_builder_that_reads_its_settings_names_their_table_once() {
        let models =
            Models::default().with_builder("tank", 1, |settings, setup| Fuel::new(settings.read()?, setup));
        for (settings, field) in [
            (json!({}), "parts.0.settings"),
            (json!({ "lasts_s": "long" }), "parts.0.settings.lasts_s"),
            (json!({ "lasts_s": 0 }), "parts.0.settings.lasts_s"),
        ] {
            let part =
                PartDef { behaviour: "tank".into(), ..PartDef::new::<Fuel>("air", &settings).unwrap() };
            let diver = CharacterDef { parts: vec![part], ..CharacterDef::default() };
            let definition = Definition::new("diver", ModelDef::Character(diver.into()));
            assert_eq!(definition.check_with(&models).unwrap_err().field, field);
        }
    }
}

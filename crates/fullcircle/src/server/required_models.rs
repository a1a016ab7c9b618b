//! The custom models and parts that a client must have.

use std::collections::BTreeMap;

use fullcircle_sim::{Kind, Setting};

/// Names, each with its version. A server may have registered more, which no kind uses.
pub struct RequiredModels(BTreeMap<&'static str, u32>);

impl RequiredModels {
    /// Those that a setting's kinds use.
    pub fn of(setting: &Setting) -> Self {
        let mut used = Self(BTreeMap::new());
        used.add(setting);
        used
    }

    /// Call after a redefinition. Those that it has replaced stay, since a client builds the kinds as it has
    /// downloaded them before it changes them.
    pub fn add(&mut self, setting: &Setting) {
        let is_used =
            |name: &str| setting.kinds().iter().flat_map(Kind::custom_models).any(|used| used == name);
        self.0.extend(setting.models().versions().filter(|(name, _)| is_used(name)));
    }

    /// An error is the reason for refusing a client that has these.
    pub fn check(&self, theirs: &[(String, u32)]) -> Result<(), String> {
        self.0.iter().try_for_each(|(name, &server)| match theirs.iter().find(|model| model.0 == *name) {
            None => {
                Err(format!("the client lacks the model {name:?}, of which the server has version {server}"))
            }
            Some(&(_, client)) if client != server => Err(format!(
                "the server has version {server} of the model {name:?}, and the client has version {client}"
            )),
            Some(_) => Ok(()),
        })
    }
}

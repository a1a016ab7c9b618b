//! The report of what was done to make a save fit.

use std::fmt;

/// One way in which a save was made to fit today's level and definitions. It prints as one line for a log.
///
/// See [`Server::reconciled`](crate::Server::reconciled).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reconciled {
    /// The level has gained props, and they were placed. One that the level has moved is removed and added.
    PropsAdded {
        /// The name of their kind.
        kind: String,
        /// How many.
        count: usize,
    },
    /// The level has lost props, and they were taken out, wherever play had left them.
    PropsRemoved {
        /// The name of their kind.
        kind: String,
        /// How many.
        count: usize,
    },
    /// This kind has another definition, so whatever is on or beside its entities was woken.
    DefinitionChanged(String),
    /// A kind was [redefined](crate::Server::redefine) in play, and now has the definition that the game loaded.
    RedefinitionDropped {
        /// Its name.
        kind: String,
        /// Why.
        reason: String,
    },
    /// A kind's model no longer has some fields, or keeps them less finely.
    FieldsLost {
        /// Its name.
        kind: String,
        /// Their paths.
        fields: Vec<String>,
    },
    /// Projectiles of this kind were in flight, and nothing defines them now.
    ProjectilesDropped(String),
    /// This part of the level has changed, such as its surfaces, so what play had left asleep was woken.
    Woken(String),
    /// This has changed, and only [`for_any_level`](super::Save::for_any_level) let the save open.
    Overridden(String),
}

impl fmt::Display for Reconciled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PropsAdded { kind, count } => {
                write!(f, "placed {count} {kind:?} that the level has gained")
            }
            Self::PropsRemoved { kind, count } => {
                write!(f, "removed {count} {kind:?} that the level has lost")
            }
            Self::DefinitionChanged(kind) => write!(f, "took up the changed definition of {kind:?}"),
            Self::RedefinitionDropped { kind, reason } => {
                write!(f, "dropped what play had changed in the definition of {kind:?}: {reason}")
            }
            Self::FieldsLost { kind, fields } => {
                write!(f, "dropped or rounded the fields {fields:?} of {kind:?}")
            }
            Self::ProjectilesDropped(kind) => {
                write!(f, "dropped each {kind:?} in flight, which is no longer defined")
            }
            Self::Woken(part) => write!(f, "woke what was asleep, after a change to {part}"),
            Self::Overridden(part) => write!(f, "left everything where it was, despite a change to {part}"),
        }
    }
}

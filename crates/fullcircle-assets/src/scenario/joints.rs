//! The joints between a scenario's vehicles.

use fullcircle_sim::joint::JointDef;
use fullcircle_sim::level::MAX_EXTENT;
use fullcircle_sim::{ModelDef, Vec3};

use super::checker::{Checker, TIMES};
use super::{ScenarioFile, file};
use crate::FileError;

/// A joint that the server makes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JointSpec {
    /// The actor whose coupling it is, by its place in the list.
    pub holder: usize,
    /// The place among its couplings.
    pub coupling: usize,
    /// What it takes hold of.
    pub to: Held,
    /// When it is made. At 0, that is before the first tick.
    pub at_s: f64,
    /// When it is released, if ever.
    pub until_s: Option<f64>,
    /// Where it puts what it holds, which then has no start of its own.
    pub placing: Option<Placing>,
}

/// The far end of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    /// An actor, by its place in the list.
    Actor(usize),
    /// The first part of the level towards this point, in the level's coordinates.
    Level([f64; 3]),
}

/// How an actor starts beside its holder, which comes earlier in the list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placing {
    /// In line, with its drawbar on the hitch.
    OnHitch,
    /// Standing on this point, measured as in the holder's file.
    Aboard(Vec3),
}

impl Checker<'_> {
    /// Adds a joint to a scenario that has all its actors.
    pub(super) fn add_joint(&self, scenario: &mut ScenarioFile, joint: file::Joint) -> Result<(), FileError> {
        let place = format!("joints.{}", scenario.joints.len());
        let at = |key: &str| format!("{place}.{key}");
        let model = |actor: usize| &scenario.definitions[scenario.actors[actor].definition].model;
        let holder = self.actor_named(&at("holder"), scenario, &joint.holder)?;
        let coupling = self.coupling(&place, model(holder), joint.coupling.as_deref())?;
        let fitting = &model(holder).couplings()[coupling];
        let at_s = self.within(&at("at_s"), joint.at_s.unwrap_or(0.0), TIMES)?;
        let until_s =
            joint.until_s.map(|until| self.within(&at("until_s"), until, at_s..=*TIMES.end())).transpose()?;
        let to = match (&joint.to, joint.to_m) {
            (Some(name), None) => Held::Actor(self.actor_named(&at("to"), scenario, name)?),
            (None, Some(point)) => {
                Held::Level(self.each_within(&at("to_m"), point, -MAX_EXTENT..=MAX_EXTENT)?)
            }
            _ => {
                return Err(
                    self.error(&place, "a joint needs either `to`, for a vehicle, or `to_m`, for the level")
                );
            }
        };
        let held = if let Held::Actor(actor) = to { Some(actor) } else { None };

        let is_placed = |actor: usize| {
            let places = |other: &JointSpec| other.to == to && other.placing.is_some();
            scenario.actors[actor].spawn.is_some() || scenario.joints.iter().any(places)
        };
        let aboard_m = joint
            .aboard_m
            .map(|point| self.each_within(&at("aboard_m"), point, -500.0..=500.0))
            .transpose()?;
        let placing = match fitting.joint {
            _ if at_s > 0.0 || held.is_none_or(is_placed) || model(holder).body().is_none() => None,
            JointDef::Hitch | JointDef::FifthWheel => Some(Placing::OnHitch),
            JointDef::Lashing => Some(Placing::Aboard(aboard_m.unwrap_or(fitting.at_m).into())),
            _ => None,
        };

        let has_drawbar = |actor: usize| model(actor).body().is_some_and(|body| body.drawbar_m.is_some());
        let overlaps = |other: &JointSpec| {
            (other.holder, other.coupling) == (holder, coupling)
                && other.until_s.is_none_or(|until| at_s < until)
                && until_s.is_none_or(|until| other.at_s < until)
        };
        let misfits = [
            (held == Some(holder), "to", "a vehicle cannot hold itself"),
            (until_s == Some(at_s), "until_s", "a joint must be released later than it is made"),
            (
                held.is_none() && !matches!(fitting.joint, JointDef::Rope(_)),
                "to_m",
                "only a rope can take hold of the level",
            ),
            (
                fitting.joint.is_hitch() && !held.is_some_and(has_drawbar),
                "to",
                "a hitch takes hold of a drawbar, and this vehicle has no body.drawbar_m",
            ),
            (
                scenario.joints.iter().any(overlaps),
                "holder",
                "this coupling already holds something at that time",
            ),
            (
                placing.is_some() && held < Some(holder),
                "to",
                "it starts where its holder puts it, so list it after its holder, or give it an at_m",
            ),
            (
                aboard_m.is_some() && !matches!(placing, Some(Placing::Aboard(_))),
                "aboard_m",
                "this is only for a load that has no at_m, and is lashed to a vehicle from the start",
            ),
        ];
        if let Some((_, key, problem)) = misfits.into_iter().find(|misfit| misfit.0) {
            return Err(self.error(&at(key), problem));
        }
        scenario.joints.push(JointSpec { holder, coupling, to, at_s, until_s, placing });
        Ok(())
    }

    fn actor_named(&self, place: &str, scenario: &ScenarioFile, name: &str) -> Result<usize, FileError> {
        let names = || scenario.actors.iter().map(|actor| actor.name.as_deref());
        names().position(|known| known == Some(name)).ok_or_else(|| {
            let known: Vec<_> = names().flatten().collect();
            let (is_none_named, error) =
                (known.is_empty(), self.unknown(place, "vehicle named", name, known));
            if is_none_named { error.help("give its entry in [[vehicles]] a `name`") } else { error }
        })
    }

    /// It need not be named if there is only one.
    fn coupling(&self, place: &str, holder: &ModelDef, name: Option<&str>) -> Result<usize, FileError> {
        let names: Vec<_> = holder.couplings().iter().map(|coupling| coupling.name.as_str()).collect();
        match (name, names.len()) {
            (_, 0) => Err(self
                .error(&format!("{place}.holder"), "this vehicle has no coupling")
                .help("add [[body.couplings]] to its file; see docs/towing.md")),
            (None, 1) => Ok(0),
            (None, _) => Err(self
                .error(&format!("{place}.holder"), "this vehicle has several couplings")
                .help(format_args!("give `coupling` one of: {}", names.join(", ")))),
            (Some(name), _) => {
                let found = names.iter().position(|known| *known == name);
                found.ok_or_else(|| self.unknown(&format!("{place}.coupling"), "coupling", name, names))
            }
        }
    }
}

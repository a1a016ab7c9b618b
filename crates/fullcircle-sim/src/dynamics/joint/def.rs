//! Couplings as data.

use serde::{Deserialize, Serialize};

use crate::check::{self, Checked, Under, all_in_range, in_range};

/// A place on a body from which it can hold one other thing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CouplingDef {
    /// What players and the game call it.
    pub name: String,
    /// Where it is.
    pub at_m: [f32; 3],
    /// How far from there it can take hold.
    pub reach_m: f32,
    /// The load at which it breaks.
    pub strength_n: f32,
    /// How it holds.
    pub joint: JointDef,
}

/// The sorts of joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum JointDef {
    /// A ball that takes a drawbar. It draws the drawbar in at a walking pace, and then latches.
    #[default]
    Hitch,
    /// One line, to another's tow eye or to the level. It only pulls.
    Rope(LineDef),
    /// Four lines to the corners of a load, which then hangs level.
    Sling(LineDef),
    /// Holds something that is aboard just as it stands.
    Lashing,
    /// A hitch for a semi-trailer, whose `drawbar_m` is its kingpin. It also makes the two roll together.
    FifthWheel,
}

impl JointDef {
    /// Whether it tows a trailer by its drawbar, as a hitch and a fifth wheel do.
    pub fn is_hitch(self) -> bool {
        matches!(self, Self::Hitch | Self::FifthWheel)
    }
}

/// A rope or a sling. It stretches by 1.5% before it breaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LineDef {
    /// All of it. A sling is measured to the load's centre of mass.
    pub length_m: f32,
    /// With this it starts just long enough, and can be wound in and out.
    #[serde(default)]
    pub winch: Option<WinchDef>,
}

/// A drum that winds a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WinchDef {
    /// With no load.
    pub speed_m_s: f32,
    /// The load at which it stalls.
    pub pull_n: f32,
}

impl CouplingDef {
    pub(crate) fn check(&self) -> Checked {
        check::name("name", &self.name)?;
        all_in_range("at_m", &self.at_m, -500.0..=500.0)?;
        in_range("strength_n", self.strength_n, 1.0..=1e8)?;
        let (sort, line) = match self.joint {
            JointDef::Hitch | JointDef::FifthWheel => return in_range("reach_m", self.reach_m, 0.01..=3.0),
            JointDef::Lashing => return in_range("reach_m", self.reach_m, 0.01..=100.0),
            JointDef::Rope(line) => ("joint.rope", line),
            JointDef::Sling(line) => ("joint.sling", line),
        };
        in_range("length_m", line.length_m, 1.0..=100.0).under(sort)?;
        in_range("reach_m", self.reach_m, 0.01..=line.length_m)?;
        let Some(winch) = line.winch else { return Ok(()) };
        in_range("winch.speed_m_s", winch.speed_m_s, 0.01..=10.0)
            .and(in_range("winch.pull_n", winch.pull_n, 0.1..=0.8 * self.strength_n))
            .under(sort)
    }
}

impl LineDef {
    /// No winch winds in further than this, in metres.
    pub(crate) const SHORTEST: f32 = 0.5;
}

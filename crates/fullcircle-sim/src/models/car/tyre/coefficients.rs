//! The Magic Formula's coefficients, as a definition holds them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::formula::Formula;
use super::{GRIP, STIFFNESS};
use crate::DefError;
use crate::check::{Checked, in_range, require};

/// A tyre's Magic Formula coefficients, by their names in a `.tir` file but in lower case, in SI units and with
/// ISO's signs. `fittyp` is 6 for MF 5.2 and PAC2002, or 61 for MF 6.1 and 6.2. `tyreside` is 1 if they were measured
/// on a left tyre, or -1 on a right one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct MagicFormula(pub BTreeMap<String, f32>);

macro_rules! coefficients {
    ($($default:literal: $($name:ident)*;)*) => {
        /// With a default for each that the definition leaves out.
        #[derive(Clone)]
        pub(super) struct Coefficients {
            $($(pub $name: f32,)*)*
        }

        impl MagicFormula {
            /// Every coefficient that has an effect.
            pub const NAMES: &[&str] = &[$($(stringify!($name),)*)*];

            pub(super) fn coefficients(&self) -> Coefficients {
                Coefficients { $($($name: self.or(stringify!($name), $default),)*)* }
            }
        }
    };
}

coefficients! {
    0.0: fittyp fnomin unloaded_radius longvl inflpres nompres fzmin fzmax cammin cammax lmuv
        pcx1 pdx1 pdx2 pdx3 pex1 pex2 pex3 pex4 pkx1 pkx2 pkx3 phx1 phx2 pvx1 pvx2 ppx1 ppx2 ppx3 ppx4
        rbx1 rbx2 rbx3 rcx1 rex1 rex2 rhx1
        pcy1 pdy1 pdy2 pdy3 pey1 pey2 pey3 pey4 pey5 pky1 pky2 pky3 pky5 pky6 pky7 phy1 phy2 phy3
        pvy1 pvy2 pvy3 pvy4 ppy1 ppy2 ppy3 ppy4 ppy5
        rby1 rby2 rby3 rby4 rcy1 rey1 rey2 rhy1 rhy2 rvy1 rvy2 rvy3 rvy4 rvy5 rvy6
        qbz2 qbz3 qbz4 qbz5 qbz6 qbz9 qbz10 qdz2 qdz3 qdz4 qdz6 qdz7 qdz8 qdz9 qdz10 qdz11
        qez1 qez2 qez3 qez4 qez5 qhz1 qhz2 qhz3 qhz4 ppz1 ppz2 ssz1 ssz2 ssz3 ssz4;
    1.0: tyreside lfzo lcx lmux lex lkx lhx lvx lgax lxal lcy lmuy ley lky lhy lvy lgay lkyc lyka lvyka
        ltr lres lgaz lkzc ls;
    2.0: pky4;
    // A usual trail, so that a file with no aligning torque still gives force feedback.
    0.1: qdz1;
    10.0: qbz1;
    1.1: qcz1;
}

impl MagicFormula {
    const REQUIRED: [&str; 9] = ["fittyp", "fnomin", "pcx1", "pdx1", "pkx1", "pcy1", "pdy1", "pky1", "pky2"];

    #[inline(never)]
    fn or(&self, name: &str, default: f32) -> f32 {
        self.0.get(name).copied().unwrap_or(default)
    }

    /// Finds the first coefficient that cannot work. An error's field is its name.
    pub fn check(&self) -> Result<(), DefError> {
        for (name, &value) in &self.0 {
            require(Self::NAMES.contains(&name.as_str()), name, "the formula has no such coefficient")?;
            in_range(name, value, -1e8..=1e8)?;
        }
        Self::REQUIRED
            .iter()
            .try_for_each(|name| require(self.0.contains_key(*name), name, "it is missing"))?;
        self.coefficients().check()?;
        let (grip, stiffness) = (self.grip(), self.stiffness());
        let is_iso = "the tyre would push the way that it slides; use ISO's signs, with PKX1 positive and PKY1 negative";
        for (way, [peak, slope]) in [["pdx1", "pkx1"], ["pdy1", "pky1"]].into_iter().enumerate() {
            require(stiffness[way] >= 0.0, slope, is_iso)?;
            for (name, what, value, range) in
                [(peak, "grip", grip, GRIP), (slope, "stiffness", stiffness, STIFFNESS)]
            {
                let (value, least, most) = (value[way], range.start(), range.end());
                let problem = format_args!(
                    "it gives a {what} of {value} at the nominal load; that must be {least} to {most}"
                );
                require(range.contains(&value), name, problem)?;
            }
        }
        Ok(())
    }

    /// What it gives for a tyre's [`grip`](super::TyreDef::grip), at its nominal load.
    pub fn grip(&self) -> [f32; 2] {
        Formula::new(self, 1.0).grip
    }

    /// What it gives for a tyre's [`stiffness`](super::TyreDef::stiffness), at its nominal load.
    pub fn stiffness(&self) -> [f32; 2] {
        Formula::new(self, 1.0).stiffness
    }
}

impl Coefficients {
    fn check(&self) -> Checked {
        require([6.0, 61.0].contains(&self.fittyp), "fittyp", "use 6 for MF 5.2, or 61 for MF 6.1")?;
        require(self.tyreside.abs() == 1.0, "tyreside", "use 1 for left, or -1 for right")?;
        in_range("fnomin", self.fnomin, 1.0..=1e6)?;
        in_range("unloaded_radius", self.unloaded_radius, 0.0..=3.0)?;
        let scales = [
            ("lfzo", self.lfzo),
            ("lcx", self.lcx),
            ("lcy", self.lcy),
            ("lmux", self.lmux),
            ("lmuy", self.lmuy),
        ];
        scales.into_iter().try_for_each(|(name, scale)| in_range(name, scale, 0.05..=20.0))?;
        in_range("lmuv", self.lmuv, 0.0..=20.0)?;
        in_range("pcx1", self.pcx1, 0.1..=4.0)?;
        in_range("pcy1", self.pcy1, 0.1..=4.0)?;
        if self.nompres > 0.0 && self.inflpres != 0.0 {
            in_range("inflpres", self.inflpres, self.nompres / 4.0..=self.nompres * 4.0)?;
        }
        Ok(())
    }
}

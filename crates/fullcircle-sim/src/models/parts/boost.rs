//! A rocket that runs down, and recharges.

use serde::{Deserialize, Serialize};

use crate::model::{CustomModel, Fields, Forces, Model, ModelState, Setup, TickContext};
use crate::{DefError, Vec3, controls};

/// The settings of a [`Boost`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BoostDef {
    /// Straight ahead, through the centre of mass.
    pub thrust_n: f32,
    /// How long a full charge burns.
    pub burn_s: f32,
    /// From empty to full, while the button is released. Left out, only the game refills it.
    #[serde(default)]
    pub recharge_s: Option<f32>,
}

controls! {
    /// What works a [`Boost`].
    pub struct BoostControls {}
    buttons {
        /// It burns while this is held.
        boost,
    }
}

/// The state of a [`Boost`].
#[derive(Clone, Copy, Debug, PartialEq, ModelState)]
#[state(sim = crate)]
#[non_exhaustive]
pub struct BoostState {
    /// From 0 to 1.
    #[field(bits = 22, range = 0.0..=1.0)]
    pub charge: f32,
    /// Whether it pushes now.
    #[field(name = "burning")]
    pub is_burning: bool,
}

/// The part called `boost`: extra thrust while a button is held.
pub struct Boost(BoostDef);

impl Model for Boost {
    type State = BoostState;
    /// Whether its charge is changing.
    type Tick = bool;
    type Controls = BoostControls;

    fn initial(&self) -> BoostState {
        BoostState { charge: 1.0, is_burning: false }
    }

    fn fields(&self, state: &mut BoostState, fields: &mut impl Fields) {
        state.fields(fields);
    }

    fn begin(&self, state: &mut BoostState, controls: BoostControls, context: &TickContext) -> bool {
        state.is_burning = controls.boost && state.charge > 0.0;
        let recharge = self.0.recharge_s.filter(|_| !controls.boost && state.charge < 1.0);
        let time = if state.is_burning { Some(-self.0.burn_s) } else { recharge };
        time.inspect(|time| state.charge += context.seconds() / time).is_some()
    }

    fn substep(&self, state: &mut BoostState, _: &mut bool, forces: &mut Forces) {
        if state.is_burning {
            forces.push(forces.rotation() * Vec3::NEG_Z * self.0.thrust_n);
        }
    }

    fn is_settled(&self, _: &BoostState, is_changing: &bool) -> bool {
        !is_changing
    }
}

impl CustomModel for Boost {
    const NAME: &str = "boost";
    const VERSION: u32 = 1;
    type Settings = BoostDef;

    fn new(def: BoostDef, setup: &mut Setup) -> Result<Self, DefError> {
        setup.within("thrust_n", def.thrust_n, 0.0..=100.0 * setup.mass())?;
        setup.within("burn_s", def.burn_s, 0.05..=600.0)?;
        setup.within("recharge_s", def.recharge_s.unwrap_or(1.0), 0.05..=600.0)?;
        Ok(Self(def))
    }
}

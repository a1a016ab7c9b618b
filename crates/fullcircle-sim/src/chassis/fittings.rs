//! What is fixed to a body besides its model, and where each part keeps its state.

use super::Ramp;
use crate::check::{Checked, Under, count_in_range, require};
use crate::joint::{CouplingDef, JointDef, JointState};
use crate::state::Field;
use crate::{State, Vec3};

pub(crate) struct Coupling {
    pub def: CouplingDef,
    /// From the centre of mass.
    pub arm: Vec3,
    /// How many fields from the end of the state its own begin.
    from_end: usize,
}

impl Coupling {
    fn width(&self) -> usize {
        JointState::fields(self.def.joint).count()
    }

    #[inline]
    pub fn hold(&self, state: &State) -> Option<JointState> {
        let values = state.values();
        JointState::load(&values[values.len() - self.from_end..], self.def.joint)
    }

    pub fn set_hold(&self, state: &mut State, hold: Option<JointState>) {
        let (width, values) = (self.width(), state.last_values_mut(self.from_end));
        JointState::store(hold, &mut values[..width], self.def.joint);
    }

    /// Whatever it holds has some part within this distance of it. Past that the joint has let go.
    pub fn range(&self, hold: &JointState) -> f32 {
        const PLAY: f32 = 1.0;
        PLAY + match self.def.joint {
            JointDef::Lashing => (hold.place.as_vec3() - self.arm).length(),
            _ => 1.05 * hold.length,
        }
    }
}

/// Places are from the centre of mass, in the body's axes. The fields come last in the state: each
/// coupling's, and then the ramp's.
#[derive(Default)]
pub(crate) struct Fittings {
    pub couplings: Vec<Coupling>,
    pub seats: Vec<Vec3>,
    pub eyes: Vec<Vec3>,
    pub drawbar: Option<Vec3>,
    pub intake: Option<Vec3>,
    pub ramp: Option<Ramp>,
}

impl Fittings {
    /// `datum` is where the places in `defs` are measured from.
    pub fn with_couplings(defs: &[CouplingDef], datum: Vec3) -> Checked<Self> {
        count_in_range("couplings", defs.len(), 0..=32)?;
        let coupling = |(index, def): (usize, &CouplingDef)| {
            let is_new = defs[..index].iter().all(|other| other.name != def.name);
            def.check()
                .and(require(is_new, "name", "it is taken; choose another"))
                .under_item("couplings", index)?;
            Ok(Coupling { def: def.clone(), arm: datum + Vec3::from(def.at_m), from_end: 0 })
        };
        Ok(Self {
            couplings: defs.iter().enumerate().map(coupling).collect::<Checked<_>>()?,
            ..Self::default()
        })
    }

    /// Lays the fields out, and returns them.
    pub fn declare(&mut self) -> Vec<Field> {
        let mut fields = Vec::new();
        let mut left =
            self.couplings.iter().map(Coupling::width).sum::<usize>() + usize::from(self.ramp.is_some());
        for (index, coupling) in self.couplings.iter_mut().enumerate() {
            fields.extend(JointState::fields(coupling.def.joint).map(|field| field.of_part(index)));
            coupling.from_end = left;
            left -= coupling.width();
        }
        fields.extend(self.ramp.as_ref().map(|_| Ramp::FIELD));
        fields
    }

    /// Each coupling that holds something, by its place in the list.
    #[inline]
    pub fn holds(&self, state: &State) -> impl Iterator<Item = (usize, &Coupling, JointState)> {
        let couplings = self.couplings.iter().enumerate();
        couplings.filter_map(|(index, coupling)| Some((index, coupling, coupling.hold(state)?)))
    }

    /// How far open the ramp is, if there is one.
    #[inline]
    pub fn ramp_open(&self, state: &State) -> Option<f32> {
        self.ramp.as_ref().and(state.values().last()).map(|&steps| Ramp::FIELD.value(steps) as f32)
    }

    pub fn set_ramp_open(&self, state: &mut State, open: f32) {
        if self.ramp.is_some() {
            state.last_values_mut(1)[0] = Ramp::FIELD.round(open.into());
        }
    }
}

//! A kind in each of its postures. Each is a whole kind, so collision and the solver need know nothing of them.

use super::Kind;
use crate::check::{Checked, require};
use crate::collision::shape::Collider;
use crate::model::Models;
use crate::state::Field;
use crate::{Definition, State, Vec3};

pub(crate) struct Postures {
    /// Where a state holds the number.
    at: usize,
    all: Vec<Posed>,
}

struct Posed {
    /// Measured from the entity's position.
    kind: Kind,
    /// If it tumbles: its centre of mass, and the same kind measured from there.
    centred: Option<(Vec3, Kind)>,
}

impl Kind {
    /// `has_zones` says whether its level has any.
    pub(crate) fn new(definition: &Definition, models: &Models, has_zones: bool) -> Checked<Self> {
        let mut usual = Self::build(definition, models, has_zones, &|_| {})?;
        if usual.chassis.postures.is_empty() {
            return Ok(usual);
        }
        let at = usual.schema.fields().iter().position(|field| *field == Field::posture());
        require(at.is_some(), "behaviour", "it has postures, so it needs a Field::posture")?;
        let mut all = Vec::new();
        for (index, posture) in usual.chassis.postures.iter().enumerate() {
            let kind = Self::build(definition, models, has_zones, &|chassis| chassis.reshape(index))?;
            let centre = Collider::extent(&kind.chassis.colliders).center();
            let centred = posture.loose.map(|_| {
                let kind = Self::build(definition, models, has_zones, &|chassis| {
                    chassis.reshape(index);
                    chassis.recentre(centre);
                });
                kind.map(|kind| (centre, kind))
            });
            all.push(Posed { kind, centred: centred.transpose()? });
        }
        usual.postures = at.map(|at| Postures { at, all });
        Ok(usual)
    }

    /// This kind with the shape that a state gives it, such as a character's while it crouches. Use it only for what
    /// follows from the shape: its [`corners`](Self::corners), its [`solids`](Self::solids), and overlaps.
    #[inline]
    pub fn in_posture(&self, state: &State) -> &Self {
        self.posed(self.posture(state)).map_or(self, |posed| &posed.kind)
    }

    /// The number of the [posture](crate::model::Posture) that a state gives it, or 0 for its usual shape.
    #[inline]
    pub fn posture(&self, state: &State) -> u8 {
        self.postures.as_ref().and_then(|postures| state.values().get(postures.at)).map_or(0, |&it| it as u8)
    }

    /// A posture's centre of mass in the body's axes, and the kind as measured from there.
    #[inline]
    pub(crate) fn centred(&self, posture: u8) -> (Vec3, &Self) {
        match self.posed(posture) {
            None => (Vec3::ZERO, self),
            Some(Posed { kind, centred: None }) => (Vec3::ZERO, kind),
            Some(Posed { centred: Some((centre, kind)), .. }) => (*centre, kind),
        }
    }

    pub(crate) fn set_posture(&self, state: &mut State, posture: u8) {
        if let Some(postures) = &self.postures {
            state.values_mut()[postures.at] = posture.into();
        }
    }

    #[inline]
    fn posed(&self, posture: u8) -> Option<&Posed> {
        let index = posture.checked_sub(1)?;
        self.postures.as_ref()?.all.get(usize::from(index))
    }
}

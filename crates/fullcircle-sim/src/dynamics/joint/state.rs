//! The state of one coupling, and what a game needs to draw it.

use super::JointDef;
use crate::level::MAX_EXTENT;
use crate::state::Field;
use crate::{DVec3, EntityId, Kind, Quat, State, Vec3};

/// 0 is nothing, 1 is the level, and from there on it is an entity's id plus 2.
const TO: Field = Field::identity("joint_to").watched(0);
const fn place(name: &'static str) -> Field {
    Field::real(name, "m", 14, -MAX_EXTENT, MAX_EXTENT).watched(4)
}
const PLACE: [Field; 3] = [place("joint_x"), place("joint_y"), place("joint_z")];
const LENGTH: Field = Field::real("joint_length", "m", 16, 0.0, 128.0).watched(10);
const fn turn(name: &'static str) -> Field {
    Field::real(name, "", 20, -1.0, 1.0)
}
const TURN: [Field; 4] = [turn("joint_i"), turn("joint_j"), turn("joint_k"), turn("joint_w")];

/// What a coupling holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointState {
    /// `None` is the level.
    pub to: Option<EntityId>,
    /// The far end, in the axes of what is held. For a lashing, the load's centre in the holder's axes.
    pub place: DVec3,
    /// Of a line. For a hitch, how far it has still to draw in.
    pub length: f32,
    /// For a lashing, the load's rotation in the holder's axes.
    pub turn: Quat,
}

impl JointState {
    pub fn fields(joint: JointDef) -> impl Iterator<Item = Field> {
        let rest: &[Field] = if joint == JointDef::Lashing { &TURN } else { &[LENGTH] };
        [TO].into_iter().chain(PLACE).chain(rest.iter().copied())
    }

    #[inline]
    pub fn load(values: &[i64], joint: JointDef) -> Option<Self> {
        let to = u64::try_from(values[0] - 1).ok()?.checked_sub(1).map(EntityId);
        let place = DVec3::from([0, 1, 2].map(|axis| PLACE[axis].value(values[1 + axis])));
        let mut hold = Self { to, place, length: 0.0, turn: Quat::IDENTITY };
        if joint == JointDef::Lashing {
            let turn = Quat::from_array([0, 1, 2, 3].map(|part| TURN[part].value(values[4 + part]) as f32));
            hold.turn = if turn.length_squared() > 0.0 { turn.normalize() } else { Quat::IDENTITY };
        } else {
            hold.length = LENGTH.value(values[4]) as f32;
        }
        Some(hold)
    }

    pub fn store(hold: Option<Self>, values: &mut [i64], joint: JointDef) {
        let Some(hold) = hold else { return values.fill(0) };
        values[0] = TO.of_id(hold.to.map_or(1, |id| id.0.saturating_add(2)));
        (0..3).for_each(|axis| values[1 + axis] = PLACE[axis].round(hold.place[axis]));
        if joint == JointDef::Lashing {
            (0..4).for_each(|part| values[4 + part] = TURN[part].round(hold.turn.to_array()[part].into()));
        } else {
            values[4] = LENGTH.round(hold.length.into());
        }
    }
}

/// Where a sling takes hold of a load, from its centre of mass.
pub(crate) fn sling_legs(load: &Kind) -> [Vec3; 4] {
    let [low, high] = load.corners();
    [low, low.with_x(high.x), high, high.with_x(low.x)]
        .map(|corner| corner.with_y(high.y) * Vec3::new(0.8, 0.5, 0.8))
}

/// A joint that an entity holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// Its place among the holder's couplings.
    pub coupling: usize,
    /// Its sort.
    pub def: JointDef,
    /// Where it leaves the holder, from the centre of mass in the holder's axes.
    pub from: Vec3,
    /// Where it ends.
    pub to: JointEnd,
    /// How much line is out, in metres. A hitch has the gap that it has still to close, and 0 once latched.
    pub length: f32,
}

/// The far end of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointEnd {
    /// A point of an entity, from its centre of mass in its own axes. A sling and a lashing end at the centre.
    Entity(EntityId, Vec3),
    /// A point in the level's own coordinates. Add [`Level::origin`](crate::level::Level::origin) for the world's.
    Level(DVec3),
}

impl Joint {
    /// The entity that it holds, if it holds one.
    pub fn held(&self) -> Option<EntityId> {
        if let JointEnd::Entity(id, _) = self.to { Some(id) } else { None }
    }
}

impl Kind {
    /// The joints that an entity of this kind holds, in the order of its couplings. A state that does not have
    /// this kind's number of fields holds none.
    pub fn joints(&self, state: &State) -> impl Iterator<Item = Joint> {
        let fits = state.values().len() == self.schema().fields().len();
        fits.then(|| self.chassis.fittings.holds(state)).into_iter().flatten().map(
            |(index, coupling, hold)| {
                let (def, place) = (coupling.def.joint, hold.place.as_vec3());
                let (from, arm) =
                    if def == JointDef::Lashing { (place, Vec3::ZERO) } else { (coupling.arm, place) };
                let to = hold.to.map_or(JointEnd::Level(hold.place), |id| JointEnd::Entity(id, arm));
                Joint { coupling: index, def, from, to, length: hold.length }
            },
        )
    }

    /// The place among its couplings of the one with this name.
    pub fn coupling_named(&self, name: &str) -> Option<usize> {
        self.chassis.fittings.couplings.iter().position(|coupling| coupling.def.name == name)
    }
}

//! Finding an island's joints, and what each of its members rides on.

use super::Member;
use super::crew::Loan;
use super::island_step::Scene;
use super::islands::Island;
use super::joints::Tie;
use super::motion::LEVEL;
use crate::float::Limit;
use crate::joint::{Hold, JointDef};
use crate::state::between;
use crate::vehicle::Equipment;
use crate::{EntityId, Input, Kind, State, Vec3};

/// The most trailers in a row that brake with the vehicle at their head.
const LONGEST_TRAIN: usize = 64;

/// What a coupling holds. Vectors are from the holder's centre of mass, in world axes.
struct FarEnd<'a> {
    motion: usize,
    /// To its centre of mass, or to the anchor in the level.
    offset: Vec3,
    /// To where it is held.
    point: Vec3,
    /// `None` is the level.
    load: Option<&'a Kind>,
}

impl Scene<'_> {
    fn input(&self, member: &Member, state: &State) -> Input {
        let kind = self.setting.known(member.kind);
        kind.heeded(state, member.new_input(0).unwrap_or_else(|| kind.schema().input(state)))
    }

    /// The motion of the entity with this id, if it is in the island.
    fn motion_of(&self, island: &Island, id: EntityId) -> Option<usize> {
        island
            .members
            .binary_search_by_key(&id, |&index| self.islands.member(index).id)
            .ok()
            .map(|place| place + 1)
    }

    pub fn member(&self, island: &Island, motion: usize) -> &Member {
        self.islands.member(island.members[motion - 1])
    }

    /// Lists the joints. One whose far end has gone, or has been moved out of range, lets go.
    pub fn find_ties(&self, island: &Island, loans: &mut [Loan], ties: &mut Vec<Tie>) {
        ties.clear();
        for (place, member) in self.members(island).enumerate().filter(|(_, member)| member.has_joints) {
            let equipment = Equipment::of(self.input(member, &loans[place].entity.state));
            let state = &mut loans[place].entity.state;
            let couplings = &self.setting.known(member.kind).chassis.fittings.couplings;
            for (index, coupling) in couplings.iter().enumerate() {
                let Some(hold) = coupling.hold(state) else { continue };
                let hook = member.body.rotation * coupling.arm;
                let far_end = self.far_end(island, member, coupling.def.joint, &hold);
                match far_end.filter(|end| end.point.distance(hook) <= coupling.range(&hold)) {
                    Some(FarEnd { motion, offset, load, .. }) => {
                        let joint = (index, coupling, hold);
                        ties.push(Tie::new([place + 1, motion], joint, offset, load, equipment));
                    }
                    None if member.is_guide => {}
                    None => coupling.set_hold(state, None),
                }
            }
        }
    }

    /// What a member holds, if that is still there.
    fn far_end(&self, island: &Island, holder: &Member, joint: JointDef, hold: &Hold) -> Option<FarEnd<'_>> {
        let Some(id) = hold.to else {
            let offset = (hold.place - self.level.place(holder.position)).as_vec3();
            let end = FarEnd { motion: LEVEL, offset, point: offset, load: None };
            return self.level.has_surface_at(hold.place).then_some(end);
        };
        let motion = self.motion_of(island, id).filter(|_| id != holder.id)?;
        let other = self.member(island, motion);
        let offset = between(holder.position, other.position).as_vec3();
        let arm = if joint == JointDef::Lashing { Vec3::ZERO } else { hold.place.as_vec3() };
        let (point, load) = (offset + other.body.rotation * arm, Some(self.setting.known(other.kind)));
        Some(FarEnd { motion, offset, point, load })
    }

    /// How hard the vehicle at the head of a train brakes, if this motion is on a hitch.
    pub fn towed_braking(&self, island: &Island, loans: &[Loan], ties: &[Tie], motion: usize) -> Option<f32> {
        let tower_of = |&towed: &usize| {
            ties.iter()
                .find(|tie| tie.joint == JointDef::Hitch && tie.motions[1] == towed)
                .map(|tie| tie.motions[0])
        };
        let head = std::iter::successors(tower_of(&motion), tower_of).take(LONGEST_TRAIN).last()?;
        let (state, head) = (&loans[head - 1].entity.state, self.member(island, head));
        Some(self.setting.known(head.kind).modules[0].model.braking(self.input(head, state)).within(0.0, 1.0))
    }

    /// For each member: whatever holds it rigidly, or else what it stands on, directly or on other
    /// cargo, if that is a heavier vehicle or has a lashing.
    pub fn find_carriers(
        &self,
        island: &Island,
        loans: &[Loan],
        ties: &[Tie],
        carriers: &mut Vec<Option<EntityId>>,
    ) {
        carriers.clear();
        carriers.resize(island.members.len(), None);
        let is_rigid =
            |tie: &&Tie| matches!(tie.joint, JointDef::Hitch | JointDef::Lashing) && tie.motions[1] != LEVEL;
        for tie in ties.iter().filter(is_rigid) {
            carriers[tie.motions[1] - 1].get_or_insert(self.member(island, tie.motions[0]).id);
        }
        for link in island.links {
            let [first, second] = link.members;
            for (rider, below, upward) in [(first, second, 1.0), (second, first, -1.0)] {
                let (top, bottom) = (self.islands.member(rider), self.islands.member(below));
                let (kind, mass) = (self.setting.known(bottom.kind), self.setting.known(top.kind).mass());
                let has_lashing = kind
                    .chassis
                    .fittings
                    .couplings
                    .iter()
                    .any(|coupling| coupling.def.joint == JointDef::Lashing);
                let carrier =
                    match has_lashing || (kind.is_driven() && !kind.is_character() && kind.mass() > mass) {
                        true => Some(bottom.id),
                        false => loans[self.islands.place(below)].entity.state.carrier(),
                    };
                let Some(carrier) =
                    carrier.filter(|&id| id != top.id && self.motion_of(island, id).is_some())
                else {
                    continue;
                };
                let mut contacts = self.islands.contacts(link).iter();
                if contacts.any(|contact| contact.bears(upward))
                    || self.islands.footings(link).iter().any(|footing| footing.member == rider)
                {
                    carriers[self.islands.place(rider)].get_or_insert(carrier);
                }
            }
        }
    }
}

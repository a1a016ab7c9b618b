//! Finding an island's joints, and what each of its members rides on.

use super::StepContext;
use crate::dynamics::islands::Island;
use crate::dynamics::workers::BorrowedEntity;
use crate::dynamics::{LEVEL, Member};
use crate::joint::{JointConstraint, JointDef, JointState};
use crate::numeric::float::Limit;
use crate::state::between;
use crate::vehicle::Equipment;
use crate::{EntityId, Input, Kind, State, Vec3};

/// The most trailers in a row that brake with the vehicle at their head.
const LONGEST_TRAIN: usize = 64;

/// What a coupling holds. Vectors are from the holder's centre of mass, in world axes.
struct FarEnd<'a> {
    body: usize,
    /// To its centre of mass, or to the anchor in the level.
    offset: Vec3,
    /// To where it is held.
    point: Vec3,
    /// Its kind, and its centre of mass in its own axes. `None` is the level.
    load: Option<(&'a Kind, Vec3)>,
}

impl StepContext<'_> {
    fn input(&self, member: &Member, state: &State) -> Input {
        let kind = self.setting.known(member.kind);
        kind.effective_input(state, member.new_input(0).unwrap_or_else(|| kind.schema().input(state)))
    }

    /// The index among the solver bodies of the entity with this id, if it is in the island.
    fn body_of(&self, island: &Island, id: EntityId) -> Option<usize> {
        island
            .members
            .binary_search_by_key(&id, |&index| self.islands.member(index).id)
            .ok()
            .map(|place| place + 1)
    }

    pub fn member(&self, island: &Island, body: usize) -> &Member {
        self.islands.member(island.members[body - 1])
    }

    /// Lists the joints. One whose far end has gone, or has been moved out of range, lets go.
    pub fn find_joints(
        &self,
        island: &Island,
        borrowed: &mut [BorrowedEntity],
        joints: &mut Vec<JointConstraint>,
    ) {
        joints.clear();
        for (place, member) in self.members(island).enumerate().filter(|(_, member)| member.has_joints) {
            let equipment = Equipment::of(self.input(member, &borrowed[place].entity.state));
            let state = &mut borrowed[place].entity.state;
            let couplings = &self.setting.known(member.kind).chassis.fittings.couplings;
            for (index, coupling) in couplings.iter().enumerate() {
                let Some(hold) = coupling.hold(state) else { continue };
                let hook = member.body.rotation * coupling.arm;
                let far_end = self.far_end(island, member, coupling.def.joint, &hold);
                match far_end.filter(|end| end.point.distance(hook) <= coupling.range(&hold)) {
                    Some(FarEnd { body, offset, load, .. }) => {
                        let held = (index, coupling, hold);
                        joints.push(JointConstraint::new([place + 1, body], held, offset, load, equipment));
                    }
                    None if member.is_kinematic_proxy => {}
                    None => coupling.set_hold(state, None),
                }
            }
        }
    }

    /// What a member holds, if that is still there.
    fn far_end(
        &self,
        island: &Island,
        holder: &Member,
        joint: JointDef,
        hold: &JointState,
    ) -> Option<FarEnd<'_>> {
        let Some(id) = hold.to else {
            let offset = (hold.place - self.level.place(holder.position)).as_vec3();
            let end = FarEnd { body: LEVEL, offset, point: offset, load: None };
            return self.level.has_surface_at(hold.place).then_some(end);
        };
        let body = self.body_of(island, id).filter(|_| id != holder.id)?;
        let other = self.member(island, body);
        let offset = between(holder.position, other.position).as_vec3();
        let centre = other.centre(self.setting);
        let arm = if joint == JointDef::Lashing { Vec3::ZERO } else { hold.place.as_vec3() - centre };
        let (point, load) = (offset + other.body.rotation * arm, Some((other.shape(self.setting), centre)));
        Some(FarEnd { body, offset, point, load })
    }

    /// How hard the vehicle at the head of a train brakes, if this body is on a hitch.
    pub fn towed_braking(
        &self,
        island: &Island,
        borrowed: &[BorrowedEntity],
        joints: &[JointConstraint],
        body: usize,
    ) -> Option<f32> {
        let tower_of = |&towed: &usize| {
            joints
                .iter()
                .find(|joint| joint.def.is_hitch() && joint.bodies[1] == towed)
                .map(|joint| joint.bodies[0])
        };
        let head = std::iter::successors(tower_of(&body), tower_of).take(LONGEST_TRAIN).last()?;
        let (state, head) = (&borrowed[head - 1].entity.state, self.member(island, head));
        Some(self.setting.known(head.kind).modules[0].model.braking(self.input(head, state)).within(0.0, 1.0))
    }

    /// For each member: whatever holds it rigidly, or else what it stands on, directly or on other
    /// cargo, if that is a heavier vehicle or has a lashing.
    pub fn find_carriers(
        &self,
        island: &Island,
        borrowed: &[BorrowedEntity],
        joints: &[JointConstraint],
        carriers: &mut Vec<Option<EntityId>>,
    ) {
        carriers.clear();
        carriers.resize(island.members.len(), None);
        let is_rigid = |joint: &&JointConstraint| {
            (joint.def.is_hitch() || joint.def == JointDef::Lashing) && joint.bodies[1] != LEVEL
        };
        for joint in joints.iter().filter(is_rigid) {
            carriers[joint.bodies[1] - 1].get_or_insert(self.member(island, joint.bodies[0]).id);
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
                        false => borrowed[self.islands.place(below)].entity.state.carrier(),
                    };
                let Some(carrier) = carrier.filter(|&id| id != top.id && self.body_of(island, id).is_some())
                else {
                    continue;
                };
                let mut contacts = self.islands.contacts(link).iter();
                if contacts.any(|contact| contact.bears(upward))
                    || self.islands.probe_contacts(link).iter().any(|contact| contact.member == rider)
                {
                    carriers[self.islands.place(rider)].get_or_insert(carrier);
                }
            }
        }
    }
}

//! The narrow phase: whether two members touch, and where.

use std::ops::Range;

use super::sensors::reaches;
use super::{Member, are_joined};
use crate::Setting;
use crate::collision::{Collisions, Contact, ProbeHit, WheelGround, probe_hits};
use crate::state::between;
use crate::world::Entities;

/// Two members that touch, the lower id first.
pub(super) struct Link {
    pub members: [usize; 2],
    /// Which thread's narrow phase holds its contacts and probe contacts.
    pub narrow_phase: usize,
    pub contacts: Range<usize>,
    pub probe_contacts: Range<usize>,
    /// For each member, whether a wheel of its may touch the other.
    pub has_near_wheels: [bool; 2],
}

/// A probe of one of a link's members that meets the other.
pub(super) struct ProbeContact {
    pub member: usize,
    pub support: usize,
    pub hit: ProbeHit,
}

/// What one thread has found in this tick. It shares no cache line with another's.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct NarrowPhase {
    number: usize,
    pub links: Vec<Link>,
    pub contacts: Vec<Contact>,
    pub probe_contacts: Vec<ProbeContact>,
    collisions: Collisions,
    wheel_ground: WheelGround,
}

impl NarrowPhase {
    pub fn start(&mut self, number: usize) {
        self.number = number;
        self.contacts.clear();
        self.probe_contacts.clear();
    }

    pub fn try_link(
        &mut self,
        setting: &Setting,
        entities: &Entities,
        members: &[Member],
        [one, other]: [usize; 2],
    ) -> bool {
        let pair = if members[one].id < members[other].id { [one, other] } else { [other, one] };
        let [a, b] = pair.map(|index| &members[index]);
        if a.is_kinematic_proxy && b.is_kinematic_proxy {
            return false;
        }
        let is_joined =
            (a.has_joints || b.has_joints) && are_joined(setting, entities.at(a.slot), entities.at(b.slot));
        let (swept, offset) = (
            [a.swept_collider(setting), b.swept_collider(setting)],
            between(a.position, b.position).as_vec3(),
        );
        let (contacts, probe_contacts) = (self.contacts.len(), self.probe_contacts.len());
        self.contacts.extend_from_slice(self.collisions.between(&swept[0], &swept[1], offset));
        let mut has_near_wheels = [false; 2];
        for (rider, below, offset) in [(0, 1, offset), (1, 0, -offset)] {
            has_near_wheels[rider] = self.wheel_ground.are_near(&swept[rider], &swept[below], offset);
            let hits = probe_hits(&swept[rider], &swept[below], offset);
            self.probe_contacts.extend(hits.map(|hit| ProbeContact {
                member: pair[rider],
                support: pair[below],
                hit,
            }));
        }
        let (contacts, probe_contacts) =
            (contacts..self.contacts.len(), probe_contacts..self.probe_contacts.len());
        let [first, second] = [a, b].map(|member| entities.at(member.slot));
        if contacts.is_empty()
            && probe_contacts.is_empty()
            && has_near_wheels == [false; 2]
            && !is_joined
            && !reaches(setting, first, (second, &swept[1]), offset)
            && !reaches(setting, second, (first, &swept[0]), -offset)
        {
            return false;
        }
        self.links.push(Link {
            members: pair,
            narrow_phase: self.number,
            contacts,
            probe_contacts,
            has_near_wheels,
        });
        true
    }
}

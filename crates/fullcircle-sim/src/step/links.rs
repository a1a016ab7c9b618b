//! Whether two members touch, and where.

use std::ops::Range;

use super::outreach::reaches;
use super::{Member, are_joined};
use crate::Setting;
use crate::contact::{Collisions, Contact, ProbeHit, probe_hits};
use crate::state::between;
use crate::world::Entities;

/// Two members that touch, the lower id first.
pub(super) struct Link {
    pub members: [usize; 2],
    /// The linker that holds its contacts and footings.
    pub linker: usize,
    pub contacts: Range<usize>,
    pub footings: Range<usize>,
}

/// A probe of one of a link's members that meets the other.
pub(super) struct Footing {
    pub member: usize,
    pub support: usize,
    pub hit: ProbeHit,
}

/// What one thread has found in this tick. It shares no cache line with another's.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Linker {
    number: usize,
    pub links: Vec<Link>,
    pub contacts: Vec<Contact>,
    pub footings: Vec<Footing>,
    collisions: Collisions,
}

impl Linker {
    pub fn start(&mut self, number: usize) {
        self.number = number;
        self.contacts.clear();
        self.footings.clear();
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
        if a.is_guide && b.is_guide {
            return false;
        }
        let is_joined =
            (a.has_joints || b.has_joints) && are_joined(setting, entities.at(a.slot), entities.at(b.slot));
        let (travellers, offset) =
            ([a.traveller(setting), b.traveller(setting)], between(a.position, b.position).as_vec3());
        let (contacts, footings) = (self.contacts.len(), self.footings.len());
        self.contacts.extend_from_slice(self.collisions.between(&travellers[0], &travellers[1], offset));
        for (rider, below, offset) in [(0, 1, offset), (1, 0, -offset)] {
            let hits = probe_hits(&travellers[rider], &travellers[below], offset);
            self.footings.extend(hits.map(|hit| Footing { member: pair[rider], support: pair[below], hit }));
        }
        let (contacts, footings) = (contacts..self.contacts.len(), footings..self.footings.len());
        let [first, second] = [a, b].map(|member| entities.at(member.slot));
        if contacts.is_empty()
            && footings.is_empty()
            && !is_joined
            && !reaches(setting, first, (second, &travellers[1]), offset)
            && !reaches(setting, second, (first, &travellers[0]), -offset)
        {
            return false;
        }
        self.links.push(Link { members: pair, linker: self.number, contacts, footings });
        true
    }
}

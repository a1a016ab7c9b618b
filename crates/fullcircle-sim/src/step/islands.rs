//! Finding which entities touch, waking the sleepers among them, and sorting them into islands.
//!
//! Bounds only propose pairs. An island is joined by real contact, a model's reach or a joint, so an entity
//! that touches nothing changes no other entity's bits.

use std::ops::Range;

use smallvec::SmallVec;

use super::outreach::reaches;
use super::{Bounds, are_joined};
use crate::contact::{Collisions, Contact, ProbeHit, Traveller, probe_hits};
use crate::state::{GridPoint, between};
use crate::world::Entities;
use crate::{Body, EntityId, Input, KindId, Setting};

const UNLISTED: usize = usize::MAX;

/// An entity that is awake in this tick, or near one that is.
pub(crate) struct Member {
    pub slot: usize,
    pub id: EntityId,
    pub kind: KindId,
    pub position: GridPoint,
    pub body: Body,
    /// Each seat's input, where that is not the one in its state.
    inputs: SmallVec<[(u8, Input); 2]>,
    /// It pushes others, and nothing moves it off its course.
    pub is_guide: bool,
    pub has_joints: bool,
    /// How far open its ramp is.
    pub ramp: Option<f32>,
    bounds: Bounds,
    awake: bool,
    /// Whether it has already been tried against the sleepers around it.
    searched: bool,
    /// A member of the same island. Following these leads to the island's root.
    parent: usize,
}

impl Member {
    pub fn new_input(&self, seat: u8) -> Option<Input> {
        self.inputs.iter().rfind(|given| given.0 == seat).map(|given| given.1)
    }

    pub fn has_new_input(&self) -> bool {
        !self.inputs.is_empty()
    }

    pub fn traveller<'a>(&self, setting: &'a Setting) -> Traveller<'a> {
        Traveller::new(setting.known(self.kind), &self.body, self.ramp, setting.tick_seconds() as f32)
    }
}

/// Two members that touch, the lower id first.
pub(super) struct Link {
    pub members: [usize; 2],
    pub contacts: Range<usize>,
    pub footings: Range<usize>,
}

/// A probe of one of a link's members that meets the other.
pub(super) struct Footing {
    pub member: usize,
    pub support: usize,
    pub hit: ProbeHit,
}

/// One island's members and links, both in the order of their ids.
pub(super) struct Island<'a> {
    pub members: &'a [usize],
    pub links: &'a [Link],
}

#[derive(Default)]
pub(super) struct Islands {
    pub members: Vec<Member>,
    pub contacts: Vec<Contact>,
    pub footings: Vec<Footing>,
    links: Vec<Link>,
    /// For each slot of the world, its place among the members.
    listed: Vec<usize>,
    order: Vec<usize>,
    sleepers: Vec<usize>,
    collisions: Collisions,
}

impl Islands {
    /// Starts a tick with the entities that are awake.
    pub fn list_awake(&mut self, setting: &Setting, entities: &Entities) {
        for member in self.members.drain(..) {
            self.listed[member.slot] = UNLISTED;
        }
        self.listed.resize(self.listed.len().max(entities.slot_count()), UNLISTED);
        self.links.clear();
        self.contacts.clear();
        self.footings.clear();
        for &slot in entities.awake() {
            self.list(setting, entities, slot);
        }
    }

    /// Gives an entity a new input, which wakes it.
    pub fn set_input(&mut self, setting: &Setting, entities: &Entities, slot: usize, seat: u8, input: Input) {
        let index = self.list(setting, entities, slot);
        self.members[index].inputs.push((seat, input));
        self.members[index].awake = true;
    }

    /// Links everything that touches, through any number of sleepers, and forms the islands.
    pub fn find(&mut self, setting: &Setting, entities: &Entities) {
        self.link_awake(setting, entities);
        // `order` is now the queue of awake members. It grows as sleepers wake.
        let already_awake = self.members.len();
        let mut next = 0;
        while let Some(&index) = self.order.get(next) {
            self.link_sleepers(setting, entities, index, already_awake);
            next += 1;
        }
        for index in 0..self.members.len() {
            self.members[index].parent = self.root(index);
        }
        let members = &self.members;
        self.order.sort_unstable_by_key(|&index| (members[index].parent, members[index].id));
        self.links.sort_unstable_by_key(|link| {
            (members[link.members[0]].parent, link.members.map(|index| members[index].id))
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = Island<'_>> {
        let root = |index: usize| self.members[index].parent;
        let mut links = &self.links[..];
        self.order.chunk_by(move |&a, &b| root(a) == root(b)).map(move |members| {
            let count = links.iter().take_while(|link| root(link.members[0]) == root(members[0])).count();
            let (own, rest) = links.split_at(count);
            links = rest;
            Island { members, links: own }
        })
    }

    fn list(&mut self, setting: &Setting, entities: &Entities, slot: usize) -> usize {
        if self.listed[slot] == UNLISTED {
            let entity = entities.at(slot);
            let (position, body) = (entity.state.grid_position(), entity.state.body());
            let kind = setting.known(entity.kind);
            let ramp = kind.chassis.fittings.ramp_open(&entity.state);
            let traveller = Traveller::new(kind, &body, ramp, setting.tick_seconds() as f32);
            self.listed[slot] = self.members.len();
            self.members.push(Member {
                slot,
                id: entity.id,
                kind: entity.kind,
                position,
                body,
                inputs: SmallVec::new(),
                is_guide: entities.is_guide(slot),
                has_joints: kind.chassis.fittings.holds(&entity.state).next().is_some(),
                ramp,
                bounds: Bounds::new(&entity.state, &traveller),
                awake: !entity.state.is_asleep(),
                searched: false,
                parent: self.members.len(),
            });
        }
        self.listed[slot]
    }

    /// Sweeps along X.
    fn link_awake(&mut self, setting: &Setting, entities: &Entities) {
        self.order.clear();
        self.order.extend(0..self.members.len());
        self.order.sort_unstable_by_key(|&index| self.members[index].bounds.min[0]);
        for first in 0..self.order.len() {
            let bounds = self.members[self.order[first]].bounds;
            for second in first + 1..self.order.len() {
                let other = &self.members[self.order[second]].bounds;
                if other.min[0] > bounds.max[0] {
                    break;
                }
                if other.overlaps(&bounds) {
                    self.try_link(setting, entities, self.order[first], self.order[second]);
                }
            }
        }
    }

    fn link_sleepers(&mut self, setting: &Setting, entities: &Entities, index: usize, already_awake: usize) {
        self.members[index].searched = true;
        let bounds = self.members[index].bounds;
        let mut sleepers = std::mem::take(&mut self.sleepers);
        sleepers.clear();
        sleepers.extend(entities.sleepers_near(&bounds));
        for &slot in &sleepers {
            let other = self.list(setting, entities, slot);
            // A sleeper that its input woke was in the sweep, but has not met other sleepers yet.
            let swept = index < already_awake && other < already_awake;
            let is_new_pair = !swept && !self.members[other].searched;
            if is_new_pair
                && self.members[other].bounds.overlaps(&bounds)
                && self.try_link(setting, entities, index, other)
                && !std::mem::replace(&mut self.members[other].awake, true)
            {
                self.order.push(other);
            }
        }
        self.sleepers = sleepers;
    }

    fn try_link(&mut self, setting: &Setting, entities: &Entities, one: usize, other: usize) -> bool {
        let pair = if self.members[one].id < self.members[other].id { [one, other] } else { [other, one] };
        let [a, b] = pair.map(|index| &self.members[index]);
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
        self.links.push(Link { members: pair, contacts, footings });
        let (a, b) = (self.root(one), self.root(other));
        self.members[a].parent = b;
        true
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.members[index].parent != index {
            self.members[index].parent = self.members[self.members[index].parent].parent;
            index = self.members[index].parent;
        }
        index
    }
}

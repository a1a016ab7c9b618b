//! A client that simulates its own vehicle, among others that it only draws.

use std::collections::BTreeMap;

use fullcircle::sim::{Entity, EntityId, World};
use fullcircle::{Tier, View};

use super::client::{Ground, KEPT};
use super::picture::Picture;
use super::tracks::Tracks;
use super::wire::Item;

/// A loose object that has been borrowed is given back at this many metres.
const BORROWING: f64 = 15.0;

pub(super) struct Own {
    /// By tick.
    pub history: BTreeMap<u64, Entity>,
    pub tracks: Tracks,
    pub picture: Picture,
    world: World,
    /// If loose objects give way to it: its own copies of those that it has met.
    borrowed: Option<BTreeMap<EntityId, Entity>>,
}

impl Own {
    /// Other vehicles never give way.
    pub fn new(ground: &Ground, pushes_props: bool) -> Self {
        Self {
            history: BTreeMap::new(),
            tracks: Tracks::new(ground),
            picture: Picture::default(),
            world: World::new(ground.setting.clone()),
            borrowed: pushes_props.then(BTreeMap::new),
        }
    }

    pub fn take(&mut self, ground: &mut Ground, tick: u64, item: Item) {
        match item {
            Item::Handover(exact) => {
                if let Some(own) = exact.entity(&ground.setting) {
                    self.rewind(ground, tick, own, None);
                }
            }
            item => _ = self.tracks.take(ground, tick, item),
        }
    }

    /// Goes back to a state, and steps the inputs since then again, in another world if one is given.
    pub fn rewind(&mut self, ground: &mut Ground, tick: u64, own: Entity, mut world: Option<&mut World>) {
        let old = self.history.last_key_value().map(|(_, old)| old.clone()).filter(|old| old.id == own.id);
        let newest = ground.inputs.last_key_value().map_or(tick, |(&newest, _)| newest);
        if let Some(world) = world.as_deref_mut() {
            std::mem::swap(world, &mut self.world);
        }
        self.history = [(tick.min(newest), own)].into();
        self.catch_up(ground, newest);
        ground.replayed_steps += newest.saturating_sub(tick);
        if let Some(world) = world {
            std::mem::swap(world, &mut self.world);
        }
        if let Some((old, (_, new))) = old.zip(self.history.last_key_value()) {
            self.picture.corrected(&old, new);
        }
    }

    pub fn step(&mut self, ground: &Ground, tick: u64) -> Option<&Entity> {
        if self.history.last_key_value()?.1.id != ground.driven().unwrap_or(EntityId(0)) {
            self.history.clear();
        }
        self.picture.stepping(self.history.last_key_value()?.1);
        self.catch_up(ground, tick);
        while self.history.len() > ground.setting.ticks_in(KEPT) as usize {
            self.history.pop_first();
        }
        self.history.get(&tick)
    }

    fn catch_up(&mut self, ground: &Ground, newest: u64) {
        let first = self.history.last_key_value().map_or(u64::MAX, |(last, _)| last + 1);
        let ticks = first.max(newest.saturating_sub(ground.setting.ticks_in(KEPT)))..=newest;
        ticks.for_each(|tick| _ = self.advance(ground, tick, (newest - tick) as f64));
    }

    /// Others are where they were drawn so many ticks `ago`.
    fn advance(&mut self, ground: &Ground, tick: u64, ago: f64) -> Option<()> {
        let (own, world) = (self.history.last_key_value()?.1, &mut self.world);
        let holds = |holder: &Entity, id| {
            ground.kind_of(holder).joints(&holder.state).any(|joint| joint.held() == Some(id))
        };
        // One that it is tied to is drawn in the past, and would hold it back as an anchor does.
        let is_met = |other: &Entity| other.id != own.id && !holds(own, other.id) && !holds(other, own.id);
        world.reset(tick - 1);
        world.restore_level(ground.level.clone());
        world.restore(own.clone()).ok()?;
        for other in
            self.tracks.within(ground, own.bounds(&ground.setting).grown(0.5), ago).into_iter().filter(is_met)
        {
            match self.borrowed.as_mut().filter(|_| !ground.kind_of(&other).is_driven()) {
                Some(borrowed) => _ = borrowed.entry(other.id).or_insert(other),
                None => world.restore_kinematic(other).ok()?,
            }
        }
        self.borrowed.iter().flatten().for_each(|(_, prop)| _ = world.restore(prop.clone()));
        world.step(ground.inputs.get(&tick).map(|&input| (own.id, input)).as_slice());
        let stepped = world.get(own.id)?.clone();
        if let Some(borrowed) = &mut self.borrowed {
            let near = borrowed.keys().filter_map(|&id| world.get(id));
            let near =
                near.filter(|prop| prop.state.position().distance(stepped.state.position()) < BORROWING);
            *borrowed = near.map(|prop| (prop.id, prop.clone())).collect();
        }
        self.history.insert(tick, stepped);
        Some(())
    }

    pub fn draw(&mut self, ground: &Ground, view: &mut View) {
        let own = self.history.values().next_back().filter(|own| Some(own.id) == ground.driven());
        if let Some(own) = own {
            self.picture.stir(own.id);
        }
        self.picture.draw(ground, view, (Tier::Predicted, ground.position - 1.0), |id| {
            own.filter(|own| own.id == id)
        });
        self.tracks.draw(ground, view, own.map(|own| own.id));
    }

    pub fn overwrite(&mut self, entity: &Entity) {
        if let Some(newest) = self.history.values_mut().next_back() {
            *newest = entity.clone();
        }
    }
}

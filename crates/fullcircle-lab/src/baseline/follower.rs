//! `echo` and `snap`: the client simulates all that it sees, and takes each of the server's poses as it arrives.
//!
//! In `echo` its own vehicle goes by the controls that the server returns, like any other. In `snap` it goes by the
//! player's.

use std::collections::BTreeMap;

use fullcircle::sim::{Entity, EntityId, Input, World};
use fullcircle::{Seat, Tier, View};

use super::client::{Ground, Simulator};
use super::picture::Picture;
use super::pose::{Style, coasted, posed};
use super::server_only::Broadcaster;
use super::wire::{Claim, Item};
use super::{Design, Uplink};

pub const ECHO: Design = Design {
    name: "echo",
    uplink: Uplink::Latest,
    replicator: || Box::new(Broadcaster(Style::Steered)),
    simulator: |ground| Box::new(Follower::new(ground, false)),
};

pub const SNAP: Design = Design {
    name: "snap",
    uplink: Uplink::Sampled,
    simulator: |ground| Box::new(Follower::new(ground, true)),
    ..ECHO
};

/// What has been woken here and not on the server is put back after this many seconds.
const UNCONFIRMED: f64 = 0.5;
/// The most seconds that a pose is carried by its velocity, to take out jitter.
const COASTING: f64 = 0.25;

struct Follower {
    obeys_player: bool,
    world: World,
    picture: Picture,
    /// For each entity, the tick of the last word of it.
    heard: BTreeMap<EntityId, u64>,
    /// Those that were then asleep, and the ticks for which each has since been awake here.
    rests: BTreeMap<EntityId, (Entity, u64)>,
    /// For the next step.
    controls: Vec<(Seat, Input)>,
    /// The tick of the last input.
    newest: u64,
    /// The own vehicle after that and after the few before it.
    history: BTreeMap<u64, Entity>,
}

impl Follower {
    fn new(ground: &Ground, obeys_player: bool) -> Self {
        Self {
            obeys_player,
            world: World::new(ground.setting.clone()),
            picture: Picture::default(),
            heard: BTreeMap::new(),
            rests: BTreeMap::new(),
            controls: Vec::new(),
            newest: ground.position as u64,
            history: BTreeMap::new(),
        }
    }

    /// The server's tick that the newest state stands for.
    fn moment(&self, ground: &Ground) -> f64 {
        ground.heard - (ground.position - self.newest as f64).min(ground.setting.ticks_in(COASTING) as f64)
    }

    fn put(&mut self, entity: Entity) {
        match self.world.get(entity.id) {
            Some(old) => self.picture.corrected(old, &entity),
            None => self.picture.stir(entity.id),
        }
        if let Some(own) = self.history.get_mut(&self.newest).filter(|own| own.id == entity.id) {
            *own = entity.clone();
        }
        _ = self.world.restore(entity);
    }

    fn follow(&mut self, ground: &Ground, tick: u64, item: Item) -> Option<()> {
        let (mut entity, body, controls) = match item {
            Item::Exact(exact) => {
                exact.entity(&ground.setting).map(|entity| (entity.clone(), entity.state.body(), None))?
            }
            Item::Pose(id, pose) | Item::FarPose(id, pose) => {
                (self.world.get(id)?.clone(), pose.body(), Some(pose.controls()))
            }
            Item::Gone(id) => return self.world.remove(id).ok().map(|_| self.picture.stir(id)),
            _ => return None,
        };
        if self.heard.get(&entity.id) > Some(&tick) {
            return None;
        }
        self.heard.insert(entity.id, tick);
        if controls.is_none() && entity.state.is_asleep() {
            self.rests.insert(entity.id, (entity.clone(), 0));
        } else {
            let age = (self.moment(ground) - tick as f64) * ground.setting.tick_seconds();
            entity.state =
                posed(ground.kind_of(&entity), &entity.state, coasted(body, age.clamp(-COASTING, COASTING)));
            self.rests.remove(&entity.id);
        }
        self.controls.extend(controls.flatten().map(|input| (Seat::driver(entity.id), input)));
        self.put(entity);
        Some(())
    }

    fn put_back_the_unconfirmed(&mut self, ground: &Ground) {
        let stirred: Vec<EntityId> = self.world.stepped().filter(|&id| Some(id) != ground.driven()).collect();
        for id in stirred {
            let Some((rest, ticks)) = self.rests.get_mut(&id) else { continue };
            *ticks += 1;
            if *ticks >= ground.setting.ticks_in(UNCONFIRMED) {
                let rest = rest.clone();
                *ticks = 0;
                self.put(rest);
            }
        }
    }
}

impl Simulator for Follower {
    fn take(&mut self, ground: &mut Ground, tick: u64, item: Item) {
        self.follow(ground, tick, item);
    }

    fn step(&mut self, ground: &mut Ground, tick: u64) -> Claim {
        self.newest = tick;
        // Waves and moving platforms go by the tick.
        let moment = self.moment(ground).max(1.0);
        if (self.world.tick() as f64 + 1.0 - moment).abs() > 2.0 {
            let entities: Vec<Entity> = self.world.entities().cloned().collect();
            self.world.reset(moment.round() as u64 - 1);
            entities.into_iter().for_each(|entity| _ = self.world.restore(entity));
        }
        let own = ground.seat.filter(|_| self.obeys_player);
        self.controls.retain(|(seat, _)| Some(*seat) != own);
        self.controls.extend(own.zip(ground.inputs.get(&tick).copied()));
        self.world.awake().for_each(|entity| self.picture.stepping(entity));
        self.world.restore_level(ground.level.clone());
        self.world.step_seats(&std::mem::take(&mut self.controls));
        self.world.stepped().for_each(|id| self.picture.stir(id));
        self.put_back_the_unconfirmed(ground);
        self.history.extend(own.and_then(|seat| Some((tick, self.world.get(seat.entity)?.clone()))));
        self.history = self.history.split_off(&tick.saturating_sub(ground.setting.ticks_in(1.0)));
        Claim::Nothing
    }

    fn draw(&mut self, ground: &Ground, view: &mut View) {
        if let Some(seat) = ground.seat {
            self.picture.stir(seat.entity);
        }
        self.picture.draw(ground, view, (Tier::Watched, ground.heard - 1.0), |id| self.world.get(id));
    }

    fn predicted(&self, tick: u64) -> Option<&Entity> {
        self.history.get(&tick)
    }

    fn overwrite(&mut self, entity: &Entity) {
        self.put(entity.clone());
    }
}

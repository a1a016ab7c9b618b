//! `delta-vector`: both simulate, and the client shifts its whole history by its error in position.

use fullcircle::View;
use fullcircle::sim::Entity;

use super::client::{Ground, Simulator};
use super::own::Own;
use super::round::{Post, Remote, Replicator, Round};
use super::wire::{Claim, Item};
use super::{Design, Uplink};

pub const DESIGN: Design = Design {
    name: "delta-vector",
    // Nothing mends the harm that a lost input does, so it takes more copies than the others.
    uplink: Uplink::Ticked { copies: 4 },
    replicator: || Box::new(Surveyor),
    simulator: |ground| Box::new(Shifter { own: Own::new(ground, true), heard: 0 }),
};

/// The position is sent on its own grid, so a client that is right is not moved at all.
struct Surveyor;

impl Replicator for Surveyor {
    fn tell(&mut self, round: &Round, remote: &Remote, post: &mut Post) {
        let own = round.watch_others(remote, post).filter(|_| round.interval.is_some());
        post.unreliable
            .extend(own.and_then(|own| own.state.values().first_chunk()).map(|&place| Item::Place(place)));
    }
}

struct Shifter {
    own: Own,
    /// The tick of the newest position.
    heard: u64,
}

impl Shifter {
    fn shift(&mut self, ground: &Ground, tick: u64, place: [i64; 3]) -> Option<()> {
        let held = self.own.history.get(&tick).filter(|_| tick > self.heard)?.state.values();
        let delta = Some([0, 1, 2].map(|axis| place[axis] - held[axis])).filter(|delta| *delta != [0; 3])?;
        let old = self.own.history.values().next_back()?.clone();
        self.heard = tick;
        for own in self.own.history.range_mut(tick..).map(|(_, own)| own) {
            let mut values = own.state.values().to_vec();
            values.iter_mut().zip(delta).for_each(|(value, delta)| *value += delta);
            own.state = ground.kind_of(own).schema().state(&values)?;
        }
        self.own.picture.corrected(&old, self.own.history.values().next_back()?);
        Some(())
    }
}

impl Simulator for Shifter {
    fn take(&mut self, ground: &mut Ground, tick: u64, item: Item) {
        match item {
            Item::Place(place) => _ = self.shift(ground, tick, place),
            item => self.own.take(ground, tick, item),
        }
    }

    fn step(&mut self, ground: &mut Ground, tick: u64) -> Claim {
        self.own.step(ground, tick);
        Claim::Nothing
    }

    fn draw(&mut self, ground: &Ground, view: &mut View) {
        self.own.draw(ground, view);
    }

    fn predicted(&self, tick: u64) -> Option<&Entity> {
        self.own.history.get(&tick)
    }

    fn overwrite(&mut self, entity: &Entity) {
        self.own.overwrite(entity);
    }
}

//! `client-authority`: the driver simulates, and the server passes on the pose that it is given.

use std::collections::BTreeMap;

use fullcircle::sim::{Entity, EntityId};
use fullcircle::{ClientId, Server, View};

use super::client::{Ground, Simulator};
use super::own::Own;
use super::pose::{Pose, Style, apart, coasted, posed};
use super::round::{Post, Remote, Replicator, Round};
use super::wire::{Claim, Item};
use super::{Design, Uplink};

pub const DESIGN: Design = Design {
    name: "client-authority",
    uplink: Uplink::Reliable,
    replicator: || Box::<Believer>::default(),
    simulator: |ground| Box::new(Driver { own: Own::new(ground, true), handovers: 0 }),
};

/// A vehicle that rests within this many metres of its driver's word is left asleep.
const AT_REST: f64 = 0.01;

#[derive(Default)]
struct Reports {
    /// By tick, each with the handovers that its sender had had.
    waiting: BTreeMap<u64, (Pose, u8)>,
    handovers: u8,
}

/// Between two reports it simulates from the driver's controls, so that the vehicle moves on and meets things.
#[derive(Default)]
struct Believer(BTreeMap<ClientId, Reports>);

impl Replicator for Believer {
    fn hear(&mut self, client: ClientId, tick: u64, claim: Claim) {
        if let Claim::Pose(pose, handovers) = claim {
            self.0.entry(client).or_default().waiting.insert(tick, (pose, handovers));
        }
    }

    fn before_step(&mut self, server: &mut Server, remote: &mut Remote, edited: &[EntityId]) {
        // Only the driver can move the vehicle, so even a push has to be handed to them.
        remote.needs_handover |= remote.driven().is_some_and(|own| edited.contains(&own));
        let (reports, world) = (self.0.entry(remote.client).or_default(), server.world());
        let later = reports.waiting.split_off(&(world.tick() + 1));
        let newest = std::mem::replace(&mut reports.waiting, later).pop_last();
        let newest =
            newest.filter(|(_, (_, handovers))| *handovers == reports.handovers && !remote.needs_handover);
        let Some(((tick, (pose, _)), own)) = newest.zip(remote.driven().and_then(|own| world.get(own)))
        else {
            return;
        };
        let kind = &world.setting().kinds()[usize::from(own.kind.0)];
        let body = coasted(pose.body(), (world.tick() - tick) as f64 * world.setting().tick_seconds());
        if body.velocity != Default::default() || apart(&body, &own.state.body(), kind.radius()) > AT_REST {
            _ = server.set_state(own.id, posed(kind, &own.state, body));
        }
    }

    fn tell(&mut self, round: &Round, remote: &Remote, post: &mut Post) {
        round.watch_others(remote, post);
        let handovers = &mut self.0.entry(remote.client).or_default().handovers;
        *handovers =
            handovers.wrapping_add(post.reliable.iter().any(|item| matches!(item, Item::Handover(_))).into());
        post.reliable.append(&mut post.unreliable);
    }
}

struct Driver {
    own: Own,
    handovers: u8,
}

impl Simulator for Driver {
    fn take(&mut self, ground: &mut Ground, tick: u64, item: Item) {
        self.handovers = self.handovers.wrapping_add(matches!(item, Item::Handover(_)).into());
        self.own.take(ground, tick, item);
    }

    fn step(&mut self, ground: &mut Ground, tick: u64) -> Claim {
        let pose = |own: &Entity| Pose::of(ground.kind_of(own), &own.state, Style::Rounded);
        self.own.step(ground, tick).map_or(Claim::Nothing, |own| Claim::Pose(pose(own), self.handovers))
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

//! `own-replay`: the server approves each move within an allowance, or else the client replays its own vehicle.

use std::collections::BTreeMap;

use fullcircle::sim::level::Level;
use fullcircle::sim::vehicle::InertiaDef;
use fullcircle::sim::{DVec3, Entity, KindId, PlacedShape, Shape, World, def};
use fullcircle::{ClientId, View};

use super::client::{Ground, Simulator};
use super::own::Own;
use super::pose::{metres, millimetres};
use super::round::{Post, Remote, Replicator, Round};
use super::wire::{Claim, Item};
use super::{Design, Uplink};

pub const DESIGN: Design = Design {
    name: "own-replay",
    uplink: Uplink::Ticked { copies: 1 },
    replicator: || Box::<Approver>::default(),
    simulator: |ground| Box::new(Replayer { own: Own::new(ground, false), hollow: None, corrected_at: 0 }),
};

/// In metres, on land and in water. Of 1, 2, 5, 10 and 25 cm, this did best over `solo`, `tbone`, `crates` and `roof`.
const ALLOWANCE: [f64; 2] = [0.02, 0.1];
/// Seconds between corrections, while the client's moves go on being wrong.
const RETRY: f64 = 0.1;

fn is_wet(level: &Level, place: DVec3, radius: f32) -> bool {
    level.water_at(place, 0.0).is_some_and(|water| water.height > place.y - f64::from(radius))
}

#[derive(Default)]
struct Moves {
    /// By tick.
    results: BTreeMap<u64, DVec3>,
    corrected_at: u64,
}

#[derive(Default)]
struct Approver(BTreeMap<ClientId, Moves>);

impl Replicator for Approver {
    fn hear(&mut self, client: ClientId, tick: u64, claim: Claim) {
        if let Claim::Place(place) = claim {
            self.0.entry(client).or_default().results.insert(tick, metres(place));
        }
    }

    fn tell(&mut self, round: &Round, remote: &Remote, post: &mut Post) {
        let (moves, tick) = (self.0.entry(remote.client).or_default(), round.world.tick());
        moves.results = moves.results.split_off(&tick);
        let Some(own) = round.watch_others(remote, post) else { return };
        let place = own.state.position();
        let allowed = ALLOWANCE[usize::from(is_wet(round.world.level(), place, round.kind_of(own).radius()))];
        let is_wrong = moves.results.get(&tick).is_some_and(|result| result.distance(place) > allowed);
        if is_wrong && tick >= moves.corrected_at + round.world.setting().ticks_in(RETRY) {
            moves.corrected_at = tick;
            post.unreliable.push(Item::Correction(round.exact(own)));
        }
    }
}

struct Replayer {
    own: Own,
    /// A world in which one kind has no chassis.
    hollow: Option<(KindId, World)>,
    corrected_at: u64,
}

/// The vehicle keeps its mass, inertia and wheels, and its bodywork is a pea at its centre of mass.
fn hollow_world(ground: &Ground, own: &Entity) -> Option<World> {
    let kind = ground.kind_of(own);
    let (mut model, [pitch, yaw, roll]) = (kind.definition().model.clone(), kind.inertia().to_array());
    let body = model.body_mut()?;
    let at_m = [0.0, body.centre_of_mass_height_m, 0.0];
    body.shapes = vec![def!(PlacedShape { at_m, ..Shape::Sphere { radius_m: 0.01 }.into() })];
    body.inertia_kg_m2 = Some(InertiaDef { roll, pitch, yaw });
    ground.setting.redefined(own.kind, model).ok().map(World::new)
}

impl Replayer {
    fn correct(&mut self, ground: &mut Ground, tick: u64, own: Entity) {
        // The server sends more until the first has had its effect, and those need no replay.
        let place = own.state.position();
        let is_wet = is_wet(&ground.level, place, ground.kind_of(&own).radius());
        let is_right =
            self.own.history.get(&tick).is_some_and(|held| {
                held.state.position().distance(place) < ALLOWANCE[usize::from(is_wet)] / 2.0
            });
        if is_right || tick <= self.corrected_at || Some(own.id) != ground.driven() {
            return;
        }
        self.corrected_at = tick;
        if self.hollow.as_ref().is_none_or(|(kind, _)| *kind != own.kind) {
            self.hollow = hollow_world(ground, &own).map(|world| (own.kind, world));
        }
        // Our physics floats a vehicle by its bodywork, so in water it keeps that.
        self.own.rewind(ground, tick, own, self.hollow.as_mut().filter(|_| !is_wet).map(|(_, world)| world));
    }
}

impl Simulator for Replayer {
    fn take(&mut self, ground: &mut Ground, tick: u64, item: Item) {
        match item {
            Item::Correction(exact) => {
                if let Some(own) = exact.entity(&ground.setting) {
                    self.correct(ground, tick, own);
                }
            }
            item => self.own.take(ground, tick, item),
        }
    }

    fn step(&mut self, ground: &mut Ground, tick: u64) -> Claim {
        self.own
            .step(ground, tick)
            .map_or(Claim::Nothing, |own| Claim::Place(millimetres(own.state.position())))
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

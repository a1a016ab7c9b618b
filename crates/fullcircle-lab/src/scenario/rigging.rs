//! How joints and cargo hold, on the server and in each client's picture.

use std::collections::BTreeMap;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::joint::{Joint, JointDef, JointEnd};
use fullcircle::sim::{Body, DVec3, EntityId, Kind, Vec3};

use super::Report;
use crate::Rig;

/// Cargo counts as parked after this many seconds aboard, and a player's car with its handbrake on.
const SETTLING: f64 = 2.0;

#[derive(Default)]
pub(super) struct Rigging {
    /// As a share of the length: on the server, and as drawn.
    stretch: Option<[f64; 2]>,
    hitch_gap: Option<f64>,
    cargo_motion: Option<f64>,
    /// By player and load: the tick since which it has been parked, and where on its deck it was first drawn then.
    parked: BTreeMap<(usize, EntityId), (u64, Option<Vec3>)>,
    /// How far a line is stretched on the server now, as a share of its length.
    pub tautness: f64,
}

/// How much further apart a joint's ends are than it is long. For a sling, that is the load's centre.
fn excess(joint: &Joint, holder: &Body, body_of: impl Fn(EntityId) -> Option<Body>) -> Option<f64> {
    let JointEnd::Entity(id, arm) = joint.to else { return None };
    let end = |body: &Body, arm: Vec3| -> DVec3 { body.position + (body.rotation * arm).as_dvec3() };
    Some(end(holder, joint.from).distance(end(&body_of(id)?, arm)) - f64::from(joint.length))
}

fn raise(most: &mut Option<f64>, value: f64) {
    *most = Some(most.unwrap_or(0.0).max(value));
}

impl Rigging {
    /// Call after each tick.
    pub fn observe(&mut self, rig: &Rig) {
        let (world, setting) = (rig.server.world(), rig.setting());
        self.tautness = f64::NEG_INFINITY;
        for (entity, kind) in world.awake().filter_map(|entity| Some((entity, setting.kind(entity.kind)?))) {
            for joint in kind
                .joints(&entity.state)
                .filter(|joint| matches!(joint.def, JointDef::Rope(_) | JointDef::Sling(_)))
            {
                let excess = excess(&joint, &entity.state.body(), |id| Some(world.get(id)?.state.body()));
                self.tautness = self.tautness.max(excess.unwrap_or(0.0) / f64::from(joint.length));
                let most = &mut self.stretch.get_or_insert_default()[0];
                *most = most.max(self.tautness);
            }
        }
        for (index, player) in rig.players.iter().enumerate() {
            let view = player.client.view();
            for (drawn, kind) in view.entities().filter_map(|drawn| Some((drawn, setting.kind(drawn.kind)?)))
            {
                for joint in kind.joints(&drawn.state) {
                    let Some(excess) = excess(&joint, &drawn.body, |id| Some(view.get(id)?.body)) else {
                        continue;
                    };
                    match joint.def {
                        JointDef::Hitch if joint.length == 0.0 => raise(&mut self.hitch_gap, excess),
                        JointDef::Rope(_) | JointDef::Sling(_) => {
                            let most = &mut self.stretch.get_or_insert_default()[1];
                            *most = most.max(excess / f64::from(joint.length));
                        }
                        _ => {}
                    }
                }
                let deck = drawn.state.carrier().and_then(|carrier| view.get(carrier));
                let is_driven = rig.players.iter().any(|player| player.entity == Some(drawn.id));
                let is_braked = || CarControls::from(kind.schema().input(&drawn.state)).handbrake == 1.0;
                let is_towed = |deck: &Kind, state| {
                    deck.joints(state)
                        .any(|joint| joint.def == JointDef::Hitch && joint.held() == Some(drawn.id))
                };
                let deck = deck.filter(|deck| {
                    (!is_driven || is_braked())
                        && !setting.kind(deck.kind).is_some_and(|kind| is_towed(kind, &deck.state))
                });
                let Some(deck) = deck else {
                    self.parked.remove(&(index, drawn.id));
                    continue;
                };
                let (since, first) = self.parked.entry((index, drawn.id)).or_insert((world.tick(), None));
                if world.tick() >= *since + setting.ticks_in(SETTLING) {
                    let place =
                        deck.body.rotation.inverse() * (drawn.body.position - deck.body.position).as_vec3();
                    raise(&mut self.cargo_motion, first.get_or_insert(place).distance(place).into());
                }
            }
        }
    }

    pub fn report(&self, report: &mut Report) {
        let figures = [
            ("rope_stretch_share", self.stretch.map(|stretch| stretch[0])),
            ("drawn_rope_stretch_share", self.stretch.map(|stretch| stretch[1])),
            ("hitch_gap_m", self.hitch_gap),
            ("cargo_motion_m", self.cargo_motion),
        ];
        figures
            .into_iter()
            .filter(|figure| figure.1.is_some())
            .for_each(|(key, value)| report.note(key, value));
    }
}

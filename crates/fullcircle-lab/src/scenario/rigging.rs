//! How joints and cargo hold, on the server and in each client's picture.

use std::collections::BTreeMap;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::joint::{JointDef, JointEnd};
use fullcircle::sim::{Body, EntityId, Kind, State, Vec3};

use super::Report;
use crate::Rig;
use fullcircle_sandbox::axes::{offset_from, point_on};

/// Cargo counts as parked after this many seconds aboard, and a player's car with its handbrake on.
const SETTLING: f64 = 2.0;
/// What is reported, if there was any such joint or cargo. Each has a twin that starts with `drawn_`.
pub(super) const FIGURES: [&str; 3] = ["rope_stretch_share", "hitch_gap_m", "cargo_motion_m"];

#[derive(Default)]
pub(super) struct Rigging {
    /// Each is the most so far on the server, and then in any client's picture. Stretch is a share of the length.
    stretch: [Option<f64>; 2],
    hitch_gap: [Option<f64>; 2],
    cargo_motion: [Option<f64>; 2],
    /// By player, if any, and load: the tick since which it has been parked, and its first place on deck after settling.
    parked: BTreeMap<(Option<usize>, EntityId), (u64, Option<Vec3>)>,
    /// How far a line is stretched on the server now, as a share of its length.
    pub tautness: f64,
}

/// An entity as the server or one client has it.
#[derive(Clone, Copy)]
struct Seen<'a> {
    id: EntityId,
    kind: &'a Kind,
    state: &'a State,
    body: Body,
}

fn raise(most: &mut Option<f64>, value: f64) {
    *most = Some(most.unwrap_or(0.0).max(value));
}

impl Rigging {
    /// Call after each tick.
    pub fn observe(&mut self, rig: &Rig) {
        let setting = rig.setting();
        let seen = |id, kind, state, body| Some((id, Seen { id, kind: setting.kind(kind)?, state, body }));
        let real = rig
            .server
            .world()
            .entities()
            .filter_map(|real| seen(real.id, real.kind, &real.state, real.state.body()));
        self.tautness = f64::NEG_INFINITY;
        self.measure(rig, None, &real.collect());
        for (index, player) in rig.players.iter().enumerate() {
            let drawn = player
                .screen()
                .view()
                .entities()
                .filter_map(|drawn| seen(drawn.id, drawn.kind, &drawn.state, drawn.body));
            self.measure(rig, Some(index), &drawn.collect());
        }
    }

    fn measure(&mut self, rig: &Rig, player: Option<usize>, scene: &BTreeMap<EntityId, Seen>) {
        let (side, tick, mut towed) = (usize::from(player.is_some()), rig.server.world().tick(), Vec::new());
        for (holder, joint) in scene
            .values()
            .flat_map(|holder| holder.kind.joints(holder.state).map(move |joint| (holder, joint)))
        {
            let end = match joint.to {
                JointEnd::Entity(id, arm) => scene.get(&id).map(|held| point_on(&held.body, arm)),
                JointEnd::Level(point) => Some(rig.server.world().level().origin() + point),
                _ => None,
            };
            let Some(span) = end.map(|end| point_on(&holder.body, joint.from).distance(end)) else {
                continue;
            };
            match joint.def {
                JointDef::Hitch | JointDef::FifthWheel => {
                    towed.extend(joint.held());
                    if joint.length == 0.0 {
                        raise(&mut self.hitch_gap[side], span);
                    }
                }
                JointDef::Rope(_) | JointDef::Sling(_) => {
                    let stretch = span / f64::from(joint.length) - 1.0;
                    raise(&mut self.stretch[side], stretch);
                    if player.is_none() {
                        self.tautness = self.tautness.max(stretch);
                    }
                }
                _ => {}
            }
        }
        for load in scene.values() {
            let is_driven = rig.players.iter().any(|player| player.entity == Some(load.id));
            let is_parked =
                !is_driven || CarControls::from(load.kind.schema().input(load.state)).handbrake == 1.0;
            let deck = load.state.carrier().and_then(|carrier| scene.get(&carrier));
            let Some(deck) = deck.filter(|_| is_parked && !towed.contains(&load.id)) else {
                self.parked.remove(&(player, load.id));
                continue;
            };
            let (since, first) = self.parked.entry((player, load.id)).or_insert((tick, None));
            if tick >= *since + rig.setting().ticks_in(SETTLING) {
                let place = offset_from(&deck.body, load.body.position);
                raise(&mut self.cargo_motion[side], first.get_or_insert(place).distance(place).into());
            }
        }
    }

    pub fn report(&self, report: &mut Report) {
        for (name, [real, drawn]) in
            FIGURES.into_iter().zip([self.stretch, self.hitch_gap, self.cargo_motion])
        {
            if real.or(drawn).is_some() {
                report.note(name, real);
                report.note(&format!("drawn_{name}"), drawn);
            }
        }
    }
}

//! Judging a way to settle loose objects, by what a scenario leaves lying about.

use std::collections::BTreeMap;

use fullcircle::ViewEntity;
use fullcircle::sim::{Body, EntityId};
use serde::Serialize;

use super::stillness::floating;
use super::{Options, Scenario};
use crate::baseline::apart;
use crate::{LabError, Netcode, Rig, Settling};

/// After the scenario, the players brake and things get so many seconds to come to rest. The second is then measured.
const SETTLING: f64 = 10.0;
const RESTING: f64 = 5.0;

/// How a way to settle did. Bytes are those about the world, for each player, with no headers. A distance
/// is NaN if no player drew a loose object.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Settled {
    /// Over the scenario itself, the world that a player is sent on joining included.
    pub bytes: u64,
    /// At rest.
    pub rest_bytes_per_s: f64,
    /// The most that any point of a loose object was drawn moving in one frame at rest.
    pub jitter_m: f64,
    /// The farthest that any point of one was drawn from the server's, at the end.
    pub final_error_m: f64,
    /// Those that rest on the server, and would drop by over 3 cm if they were woken.
    pub floating: usize,
    /// Those that the server still simulates.
    pub awake: usize,
}

impl Scenario {
    /// Runs it with a way to settle loose objects. Ours runs on our netcode, and the others on `own-replay`.
    pub fn settle(
        &self,
        options: &Options,
        settling: Settling,
        mut progress: impl FnMut(f64),
    ) -> Result<Settled, LabError> {
        let netcode = if settling == Settling::Ours { Netcode::Fullcircle } else { Netcode::OwnReplay };
        let mut run = self.start(&Options { netcode, settling, ..options.clone() })?;
        while run.step()? {
            progress(run.share());
        }
        let (rig, mut settled) = (&mut run.rig, Settled::default());
        let bytes = |rig: &Rig| rig.stats().state_bits / 8 / rig.players.len() as u64;
        // `max` passes over NaN, so it stays only if there is no sample.
        (settled.bytes, settled.jitter_m) = (bytes(rig), f64::NAN);
        let distance =
            |one: &Body, other: &Body, radius| if one == other { 0.0 } else { apart(one, other, radius) };
        rig.stop_vehicles();
        rig.run(SETTLING)?;
        let (before, mut poses) = (bytes(rig), BTreeMap::<(usize, EntityId), Body>::new());
        for _ in 0..rig.setting().ticks_in(RESTING) {
            rig.tick()?;
            for (player, drawn, radius) in loose(rig) {
                let last = poses.insert((player, drawn.id), drawn.body);
                let moved = last.map_or(f64::NAN, |last| distance(&last, &drawn.body, radius));
                settled.jitter_m = settled.jitter_m.max(moved);
            }
        }
        let world = rig.server.world();
        let errors = loose(rig).filter_map(|(_, drawn, radius)| {
            Some(distance(&world.get(drawn.id)?.state.body(), &drawn.body, radius))
        });
        Ok(Settled {
            rest_bytes_per_s: (bytes(rig) - before) as f64 / RESTING,
            final_error_m: errors.fold(f64::NAN, f64::max),
            floating: floating(world)?,
            awake: world.awake().filter(|entity| !is_manned(rig, entity.id)).count(),
            ..settled
        })
    }
}

fn is_manned(rig: &Rig, id: EntityId) -> bool {
    rig.players.iter().any(|player| player.entity == Some(id))
}

/// What each player draws that has no player in it, with its radius.
fn loose(rig: &Rig) -> impl Iterator<Item = (usize, &ViewEntity, f32)> {
    let drawn = rig
        .players
        .iter()
        .enumerate()
        .flat_map(|(index, player)| player.screen().view().entities().map(move |drawn| (index, drawn)));
    let kinds = rig.server.world().setting().kinds();
    drawn
        .filter(|(_, drawn)| !is_manned(rig, drawn.id))
        .map(|(index, drawn)| (index, drawn, kinds[usize::from(drawn.kind.0)].radius()))
}

//! Whether the clients have come to agree with the server.

use fullcircle::Tier;
use fullcircle::sim::{DVec3, Entity, World};

use crate::Player;

/// The first player, counting round from `first`, who is in the game and does not agree.
pub(crate) fn dissenter(
    world: &World,
    view_distance: f64,
    players: &[Player],
    first: usize,
) -> Option<usize> {
    let mut real: Vec<_> = world.entities().map(|entity| (entity.state.position(), entity)).collect();
    real.sort_unstable_by_key(|(_, entity)| entity.id);
    (first..players.len()).chain(0..first).find(|&index| {
        players[index].disconnected.is_none() && !agrees(world, view_distance, &real, &players[index])
    })
}

/// Whether all that a client predicts for the server's tick, and all that rests in its view, is the server's.
fn agrees(world: &World, view_distance: f64, real: &[(DVec3, &Entity)], player: &Player) -> bool {
    let (client, own) = (player.screen(), player.entity.and_then(|id| world.get(id)));
    let (place, range) = (own.map(|own| own.state.position()), 0.9 * view_distance);
    let is_in_view = |position: DVec3| place.is_none_or(|place| place.distance(position) < range);
    // Both are in the order of their ids, so whatever is left over is a ghost.
    let mut view = client.view().entities().peekable();
    let is_shown = |&(position, entity): &(DVec3, &Entity)| match view.next_if(|drawn| drawn.id == entity.id)
    {
        Some(drawn) => {
            let rests = drawn.tier == Tier::Silent || (entity.state.is_asleep() && is_in_view(position));
            !rests || drawn.state == entity.state
        }
        None => !is_in_view(position),
    };
    (own.is_none() || !player.predicts || client.predicted_own(world.tick()) == own)
        && player.client.predicted(world.tick()).all(|entity| world.get(entity.id) == Some(entity))
        && real.iter().all(is_shown)
        && view.next().is_none()
}

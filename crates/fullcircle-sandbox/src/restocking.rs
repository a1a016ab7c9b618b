//! Making a level's props as they were, for another match in the same world.

use std::collections::BTreeMap;

use fullcircle::{Server, ServerError};

/// Replaces each prop or pickup that has gone, has moved or is awake. Move the players' vehicles in the same tick.
pub(crate) fn restock(server: &mut Server) -> Result<(), ServerError> {
    let ids = server.world().entities().map(|entity| entity.id);
    let props: BTreeMap<_, _> = ids.filter_map(|id| Some((server.prop_index(id)?, id))).collect();
    for index in 0..server.world().setting().def().level.props.len() {
        let Some((kind, home)) = server.world().prop_start(index) else { continue };
        if let Some(old) = props.get(&index).and_then(|&id| server.world().get(id)) {
            if old.state.is_asleep() && old.state.position().distance(home.position) < 1e-3 {
                continue;
            }
            server.remove(old.id)?;
        }
        let new = server.spawn_asleep(kind, home)?;
        if server.replace_prop(index, new).is_err() {
            // This game does not place its level's props.
            return server.remove(new);
        }
    }
    Ok(())
}

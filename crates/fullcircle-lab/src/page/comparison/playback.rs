//! Filming a run for a report.

use fullcircle::sim::DVec3;

use crate::Rig;
use crate::page::film::Film;

/// A playback shows so many seconds from the start, and what is within so many metres of the first player.
const FILMED: (f64, f64) = (180.0, 120.0);

/// The first player's picture, and the server's world around them.
pub(super) struct Playback {
    pub server: Film,
    pub client: Film,
    /// For each frame, the tick that the player's own vehicle was drawn for and its id, if it was drawn.
    pub moments: Vec<Option<(f64, String)>>,
    /// The first tick at which every player saw their vehicle.
    pub joined: Option<u64>,
}

impl Playback {
    pub fn new(rig: &Rig) -> Self {
        let first = rig.server.world().tick() + 1;
        Self { server: Film::new(first), client: Film::new(first), moments: Vec::new(), joined: None }
    }

    /// Call after each tick.
    pub fn observe(&mut self, rig: &Rig) {
        if self.moments.len() as u64 >= rig.setting().ticks_in(FILMED.0) {
            return;
        }
        let (world, Some(player)) = (rig.server.world(), rig.players.first()) else { return };
        let (view, own) = (player.screen().view(), player.entity.and_then(|id| world.get(id)));
        let is_near = |place: DVec3| own.is_none_or(|own| own.state.position().distance(place) < FILMED.1);
        self.server.go_to(world.tick());
        self.client.go_to(world.tick());
        for entity in world.entities().filter(|entity| is_near(entity.state.position())) {
            self.server.note(entity.id, entity.kind, &entity.state.body());
        }
        // What the server has nearby is shown wherever the client draws it.
        let is_filmed = |id| world.get(id).is_some_and(|entity| is_near(entity.state.position()));
        view.entities()
            .filter(|drawn| is_filmed(drawn.id))
            .for_each(|drawn| self.client.note(drawn.id, drawn.kind, &drawn.body));
        self.server.keep_only(is_filmed);
        self.client.keep_only(|id| is_filmed(id) && view.get(id).is_some());
        self.joined = self.joined.or(rig.is_everyone_in().then_some(world.tick()));
        if let Some(own) = own {
            self.server.include(own.state.position());
        }
        self.moments.push(view.own().map(|own| ((own.tick * 100.0).round() / 100.0, own.id.to_string())));
    }
}

//! Bringing back players who have fallen out of the level, and their vehicles.

use fullcircle::sim::{Body, DVec3, EntityId, KindId};
use fullcircle::{ClientId, Server};
use serde::{Deserialize, Serialize};

use super::command::give_person;
use super::{Sandbox, kind_of, provide, take_any_seat};

/// Seconds between tries, while no start is free.
const RETRY: f64 = 0.5;

/// What a player is owed.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Respawn {
    /// The kind of their vehicle and where it fell, if it has.
    vehicle: Option<(String, [f64; 3])>,
    needs_seat: bool,
    needs_person: bool,
    next_try: u64,
}

impl Sandbox {
    pub(super) fn note_fall(&mut self, server: &Server, entity: EntityId, kind: KindId, body: Body) {
        self.trailers.retain(|_, trailer| *trailer != entity);
        let world = server.world();
        match self.given.extract_if(.., |_, given| *given == entity).next().zip(world.setting().kind(kind)) {
            Some(((owner, _), kind)) => {
                self.respawns.entry(owner).or_default().vehicle =
                    Some((kind.name().into(), body.position.into()));
            }
            None => self.props.note_fall(server, entity),
        }
    }

    pub(super) fn note_unseated(&mut self, client: ClientId, had_walker: bool) {
        let respawn = self.respawns.entry(client).or_default();
        respawn.needs_seat = true;
        respawn.needs_person |= had_walker;
    }

    pub(super) fn respawn(&mut self, server: &mut Server) {
        let (tick, pause) = (server.world().tick(), server.world().setting().ticks_in(RETRY));
        let due: Vec<_> = self.respawns.extract_if(.., |_, respawn| respawn.next_try <= tick).collect();
        for (client, mut respawn) in due {
            // One whose id has just changed is found under the new one, once that event has been handled.
            if server.name_of(client).is_none() || self.make_good(server, client, &mut respawn).is_none() {
                self.respawns.insert(client, Respawn { next_try: tick + pause, ..respawn });
            }
        }
    }

    fn make_good(&mut self, server: &mut Server, client: ClientId, respawn: &mut Respawn) -> Option<()> {
        if let Some((name, fell_at)) = respawn.vehicle.as_ref().filter(|_| !self.given.contains_key(&client))
        {
            // The save may be of a server that had other vehicles.
            let name = server.world().setting().kind_named(name).map(|_| name.as_str());
            self.given.insert(client, provide(server, name, Some(DVec3::from(*fell_at))).ok()?);
        }
        respawn.vehicle = None;
        if !respawn.needs_seat || server.seat_of(client).is_some() {
            return Some(());
        }
        let own = self.given.get(&client).copied();
        if !own.is_some_and(|own| take_any_seat(server, client, own)) {
            // Others have filled it, and may keep it.
            let name = own.and_then(|own| kind_of(server, own)).map(|kind| kind.name().to_owned());
            let vehicle = provide(server, name.as_deref(), None).ok()?;
            self.orphans.extend(self.given.insert(client, vehicle));
            take_any_seat(server, client, vehicle);
        }
        if let Some(seat) = server.seat_of(client).filter(|_| respawn.needs_person) {
            // Their walker may have been the game's own, and then the game replaces it.
            _ = give_person(server, client, seat);
        }
        Some(())
    }
}

//! Telling every client about a tick.

use fullcircle_sim::level::LevelEdit;

use super::Server;
use super::player::{Bulletin, Player};
use super::seats::seat_messages;
use crate::Packet;
use crate::wire::message::{self, EDITS_A_MESSAGE, ToClient};

/// If the game leaves this many seconds of datagrams untaken, they are dropped. They would be of no use by then.
const LONGEST_QUEUE: f64 = 2.5;

impl Server {
    pub(super) fn publish(&mut self) {
        self.drop_stale_datagrams();
        for packet in edit_messages(&self.edits[self.edits_sent..]).chain(seat_messages(&self.reseated)) {
            self.transmits.extend(self.players.keys().map(|&client| (client, packet.clone())));
        }
        let has_new_ground = std::mem::replace(&mut self.edits_sent, self.edits.len()) < self.edits.len();
        self.reseated.clear();
        self.gather_news();

        let catalogue = &self.catalogue;
        let launched =
            self.born.drain(..).filter_map(|id| catalogue.get(id)).filter(|entry| entry.is_projectile);
        let bulletin = Bulletin {
            world: &self.world,
            catalogue,
            due: self.schedule.due(self.world.tick()),
            shedding: self.schedule.shedding,
            changed: &self.changed,
            corrected: &self.corrected,
            has_new_ground,
            relays: &self.relays,
            impacts: &self.impacts,
            audiences: &self.audiences,
            crewed: &self
                .inputs
                .iter()
                .filter(|(seat, _)| seat.index > 0)
                .map(|(seat, _)| seat.entity)
                .collect(),
            launched: &launched.collect::<Vec<_>>(),
        };
        let mut players: Vec<&mut Player> = self.players.values_mut().collect();
        self.world.threads().for_each(&mut players, |player| player.publish(&bulletin));
        for player in players {
            self.stats.absorb(&mut player.stats);
            self.transmits
                .extend(player.datagrams.drain(..).map(|bytes| (player.client, Packet::Datagram(bytes))));
        }
        let accounts = self.players.values().map(|player| player.account);
        self.recorder.as_mut().into_iter().for_each(|recorder| recorder.end_tick(accounts.clone()));
        self.changed.clear();
        self.corrected.clear();
    }

    /// Works out once what every client's share is chosen from.
    fn gather_news(&mut self) {
        let (world, beat) = (&self.world, self.catalogue.beat);
        for ids in [&mut self.changed, &mut self.corrected] {
            ids.sort_unstable();
            ids.dedup();
        }
        self.catalogue.update(world, &self.changed);
        self.revealed.drain(..).for_each(|id| self.catalogue.stir(id));
        self.impacts.gather(world, &self.audiences);
        let mut manned = 0;
        for (seat, inbox) in self.players.values().filter_map(Player::manned) {
            self.relays.note(world, seat, Some(inbox), beat);
            manned += 1;
        }
        // The game's own inputs come after the players'.
        self.inputs.iter().skip(manned).for_each(|&(seat, _)| self.relays.note(world, seat, None, beat));
        self.relays.finish(world, beat);
    }

    fn drop_stale_datagrams(&mut self) {
        let (before, most) = (self.transmits.len(), self.world.setting().ticks_in(LONGEST_QUEUE) as usize);
        if before > self.undroppable + 2 * most * self.players.len() {
            self.transmits.retain(|(_, packet)| !matches!(packet, Packet::Datagram(_)));
            self.stats.unsent_datagrams += (before - self.transmits.len()) as u64;
            self.undroppable = self.transmits.len();
        }
        self.undroppable = self.undroppable.min(before);
    }
}

pub(super) fn edit_messages(edits: &[(u64, LevelEdit)]) -> impl Iterator<Item = Packet> {
    edits.chunks(EDITS_A_MESSAGE).map(|edits| message::packet(&ToClient::Edits(edits.to_vec())))
}

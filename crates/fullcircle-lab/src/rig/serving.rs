//! The server's turn in the rig, under our netcode or another.

use std::collections::BTreeMap;
use std::time::Instant;

use fullcircle::{ClientId, Seat, ServerEvent, tamper};

use super::Rig;
use crate::LabError;

const EVENTS_KEPT: usize = 4096;

/// Each client's place among the players.
type Places = BTreeMap<ClientId, usize>;

impl Rig {
    pub(super) fn serve(&mut self) -> Result<(), LabError> {
        let players = self.players.iter().enumerate();
        let mut places: Places = players.filter_map(|(index, player)| Some((player.id?, index))).collect();
        self.receive(&places);
        self.seat_arrivals(&mut places)?;
        let (now, started) = (self.now(), Instant::now());
        let has_ticked = match &mut self.host {
            Some(host) => host.tick(&mut self.server, now),
            None => self.server.tick(now),
        };
        if has_ticked {
            let took = started.elapsed();
            for (&client, &index) in &places {
                let (seat, player) = (self.seat_of(client), &mut self.players[index]);
                if player.disconnected.is_none() {
                    (player.entity, player.seat) =
                        (seat.map(|seat| seat.entity), seat.map_or(0, |seat| seat.index));
                }
            }
            let stats = self.stats();
            self.meter.after_tick(self.server.world(), &stats, &self.players, took, now);
        }
        // Nobody joins in a tick, so these need no answer.
        self.events.extend(std::iter::from_fn(|| self.server.poll_event()));
        self.events.drain(..self.events.len().saturating_sub(EVENTS_KEPT));
        while let Some((client, packet)) =
            self.host.as_mut().map_or_else(|| self.server.poll_transmit(), |host| host.transmits.pop_front())
        {
            if let Some(&index) = places.get(&client) {
                self.meter.sent_down(index, &packet, now);
            }
            self.wires.send_down(client, packet);
        }
        for (&client, &index) in &places {
            self.meter.on_wire(index, self.wires.wire_bytes(self.players[index].wire, client), now);
        }
        Ok(())
    }

    fn receive(&mut self, places: &Places) {
        let Self { server, host, wires, meter, .. } = self;
        wires.receive_up(&mut |client, packet, arrived| {
            let ticks = match host {
                Some(host) => host.handle(server, client, &packet, arrived),
                None => {
                    let ticks = tamper::input_ticks(&packet, server.world().tick());
                    server.handle(client, packet, arrived);
                    ticks
                }
            };
            if let Some((&index, ticks)) = places.get(&client).zip(ticks) {
                meter.players[index].traffic.arrived(ticks, arrived);
            }
        });
    }

    fn seat_arrivals(&mut self, places: &mut Places) -> Result<(), LabError> {
        let mut arrivals =
            self.host.as_mut().map(|host| std::mem::take(&mut host.arrivals)).unwrap_or_default();
        while let Some(event) = self.server.poll_event() {
            if let ServerEvent::Joined { client, ref name, .. } = event {
                arrivals.extend(name.parse().ok().map(|index: usize| (client, index)));
            }
            self.events.push_back(event);
        }
        for (client, index) in arrivals {
            let Some(player) = self.players.get_mut(index) else { continue };
            places.insert(client, index);
            player.id = Some(client);
            let seat = player.entity.map(|entity| Seat { entity, index: player.seat });
            match &mut self.host {
                Some(host) => {
                    host.extras.extend(player.is_extra.then_some(client));
                    host.seat(client, seat);
                }
                None => self.server.seat_in(client, seat)?,
            }
        }
        Ok(())
    }
}

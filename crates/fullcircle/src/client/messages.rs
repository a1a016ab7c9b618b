//! The reliable side of a client that is playing. An error here is the reason for giving up.

use fullcircle_sim::{DVec3, KindId};

use super::joining::NOT_UNDERSTOOD;
use super::streaming::Streaming;
use super::{Client, ClientEvent, Phase};
use crate::wire::message::{self, MAX_MODEL_BYTES, ToClient};

impl Client {
    pub(super) fn take_message(&mut self, bytes: &[u8]) -> Result<(), String> {
        let Phase::Playing(session) = &mut self.phase else { return Ok(()) };
        match message::decode(bytes).map_err(|_| NOT_UNDERSTOOD)? {
            ToClient::Edits(edits) => {
                edits.into_iter().try_for_each(|(tick, edit)| session.levels.add(tick, edit))?
            }
            ToClient::Answer(request, outcome) if session.requests.answer(request, outcome) => {
                self.events.push_back(ClientEvent::Answered { request, outcome: outcome.map(drop) });
            }
            ToClient::Seats(seats) => {
                seats.into_iter().for_each(|(client, seat)| session.requests.reseat(client, seat))
            }
            ToClient::Chunk(count, chunk) => {
                if let Some(arrival) = self.download.take_chunk(count, &chunk)? {
                    Streaming::take(arrival, &mut self.download, &mut session.levels)?;
                }
            }
            ToClient::Redefine { kind, part, count }
                if self.redefinition.len() + part.len() <= MAX_MODEL_BYTES =>
            {
                self.redefinition.extend(part);
                let Some(count) = count else { return Ok(()) };
                let model =
                    message::decode(&std::mem::take(&mut self.redefinition)).map_err(|_| NOT_UNDERSTOOD)?;
                let changed = session.redefine(KindId(kind), model, count, &mut self.view);
                changed.map_err(|error| format!("the server's new definition cannot work: {error}"))?;
                self.events.push_back(ClientEvent::Redefined(KindId(kind)));
            }
            _ => return Err(NOT_UNDERSTOOD.into()),
        }
        Ok(())
    }

    /// Fetches the ground around the own vehicle, or around where it last was.
    pub(super) fn stream(&mut self) -> Result<(), String> {
        let Phase::Playing(session) = &mut self.phase else { return Ok(()) };
        if let Some(own) = self.view.own() {
            self.focus = Some((own.body.position, own.body.velocity.as_dvec3()));
        }
        let Some(focus) = self.focus else { return Ok(()) };
        let window = session.streaming.want_near(
            focus,
            self.config.load_distance,
            &mut self.download,
            &mut session.levels,
        )?;
        self.download.ask(window, &mut self.transmits);
        Ok(())
    }

    /// Says where a client with no seat is looking from, so that it fetches the ground there.
    pub fn look_from(&mut self, place: DVec3) {
        self.focus = Some((place, DVec3::ZERO));
    }
}

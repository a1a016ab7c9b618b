//! The reliable side of a client that is playing. An error here is the reason for giving up.

use fullcircle_sim::{Entity, KindId};

use super::joining::NOT_UNDERSTOOD;
use super::streaming::Streaming;
use super::{Client, ClientEvent, Phase};
use crate::game_message::{MOST_A_SECOND, MOST_BYTES_A_SECOND};
use crate::wire::message::{self, MAX_MODEL_BYTES, ToClient, ToServer};
use crate::{MAX_GAME_MESSAGE_BYTES, SendError};

impl Client {
    /// Sends a message to the server's game. It arrives whole, once and in order. The server hands it over when
    /// it reaches the tick that the client has reached now, so it can be [about what is on the
    /// screen](crate::Server::as_seen_by).
    pub fn send(&mut self, bytes: &[u8]) -> Result<(), SendError> {
        let Phase::Playing(session) = &self.phase else { return Err(SendError::NotJoined) };
        if bytes.len() > MAX_GAME_MESSAGE_BYTES {
            return Err(SendError::TooLong);
        }
        let (tick, second) = (session.next_tick(), session.setting.ticks_in(1.0));
        self.sent.retain(|&(then, _)| then + second > tick);
        let total = self.sent.iter().map(|(_, size)| size).sum::<usize>() + bytes.len();
        if self.sent.len() >= MOST_A_SECOND || total > MOST_BYTES_A_SECOND {
            return Err(SendError::TooMany);
        }
        self.sent.push((tick, bytes.len()));
        self.transmits.push_back(message::packet(&ToServer::Game { tick, bytes: bytes.to_vec() }));
        Ok(())
    }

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
            ToClient::Stowed(said) => {
                let walker = said.map(|(id, kind, values)| {
                    let state =
                        session.setting.kind(KindId(kind)).and_then(|kind| kind.schema().state(&values));
                    Ok::<_, &str>(Entity { id, kind: KindId(kind), state: state.ok_or(NOT_UNDERSTOOD)? })
                });
                session.requests.stow(walker.transpose()?);
            }
            ToClient::Game(bytes) => self.events.push_back(ClientEvent::Message(bytes)),
            _ => return Err(NOT_UNDERSTOOD.into()),
        }
        Ok(())
    }
}

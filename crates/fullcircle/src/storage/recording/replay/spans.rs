//! Unfolding a block into the ticks that it holds.

use std::io::Read;

use fullcircle_sim::{Input, Seat};
use serde::de::DeserializeOwned;

use super::{Replay, UNREADABLE};
use crate::recording::corrections::{CorrectionV1, StoredCorrection};
use crate::recording::format::{
    Block, Edits, EditsV1, KeyframeEntity, MOST_CORRECTIONS, MOST_FIELDS, MOST_PLAYERS, MOST_SEATS,
    SPAN_LIMIT, SPAN_TICKS, Span,
};
use crate::recording::{PlayerTick, RecordingError, Testimony};
use crate::text::printable;
use crate::wire::bits::Reader;
use crate::wire::inputs::read_run;
use crate::wire::message::decode;

/// How much of a span to unfold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    All,
    /// For a span that will not be stepped: no inputs, and its players only if it ends on a keyframe.
    Edits,
}

#[derive(Default)]
pub(super) struct Tick {
    pub edits: Vec<Edits>,
    pub inputs: Vec<(Seat, Input)>,
    pub players: Vec<PlayerTick>,
    pub corrections: Vec<StoredCorrection>,
}

/// What is left of a span once its ticks are played.
pub(super) struct Ending {
    pub edits: Vec<Edits>,
    pub corrections: Vec<StoredCorrection>,
    pub hash: u64,
    pub keyframe: Option<Vec<KeyframeEntity>>,
}

impl<R: Read> Replay<R> {
    pub(super) fn read_span(&mut self, detail: Detail) -> Result<(), RecordingError> {
        let bytes = self.blocks.next(SPAN_LIMIT, Some(self.state.world.tick()))?;
        let Some(bytes) = bytes else {
            self.is_whole = Some(false);
            return Ok(());
        };
        match self.blocks.version {
            1 => self.take_block(&bytes, detail, Self::unpack_v1),
            _ => self.take_block(&bytes, detail, Self::unpack),
        }
        .ok_or_else(|| self.damage(UNREADABLE))
    }

    fn take_block<T: DeserializeOwned, E: DeserializeOwned>(
        &mut self,
        bytes: &[u8],
        detail: Detail,
        unpack: fn(&mut Self, Span<T, E>) -> Option<()>,
    ) -> Option<()> {
        match decode(bytes).ok()? {
            Block::Span(mut span) => {
                if detail == Detail::Edits {
                    span.inputs.clear();
                    span.player_runs.retain(|_| span.keyframe.is_some());
                }
                unpack(self, *span)?;
            }
            Block::End => self.is_whole = Some(true),
        }
        Some(())
    }

    fn unpack_v1(&mut self, span: Span<CorrectionV1, EditsV1>) -> Option<()> {
        let Span { ticks, inputs, edits, hash, keyframe, names, player_runs, corrections } = span;
        self.corrections.extend(corrections.into_iter().map(Testimony::from));
        self.unpack(Span {
            ticks,
            inputs,
            edits: edits.into_iter().map(|(offset, edits)| (offset, edits.into())).collect(),
            hash,
            keyframe,
            names,
            player_runs,
            corrections: Vec::new(),
        })
    }

    fn unpack(&mut self, span: Span) -> Option<()> {
        // One more, for the edits that follow the last.
        let count = usize::from(Some(span.ticks).filter(|&ticks| ticks <= SPAN_TICKS)?) + 1;
        let mut ticks: Vec<Tick> = std::iter::repeat_with(Tick::default).take(count).collect();
        for (seat, offset, bytes) in span.inputs {
            for (index, input) in (usize::from(offset)..).zip(read_run(&mut Reader::new(&bytes)).ok()?) {
                ticks
                    .get_mut(index)
                    .filter(|tick| tick.inputs.len() < MOST_SEATS)?
                    .inputs
                    .push((seat, input));
            }
        }
        for run in span.player_runs {
            for (index, player) in (usize::from(run.offset)..).zip(run.ticks().ok()?) {
                ticks.get_mut(index).filter(|tick| tick.players.len() < MOST_PLAYERS)?.players.push(player);
            }
        }
        for (offset, edits) in span.edits {
            ticks.get_mut(usize::from(offset))?.edits.push(edits);
        }
        let blocks_read = self.blocks.next_place().0;
        self.names
            .extend(span.names.into_iter().map(|(client, name)| ((client, blocks_read), printable(&name))));
        let fields: usize = span.corrections.iter().map(|correction| correction.fields.len()).sum();
        (span.corrections.len() <= MOST_CORRECTIONS && fields <= MOST_FIELDS).then_some(())?;
        for correction in span.corrections {
            ticks.get_mut(usize::from(correction.offset))?.corrections.push(correction);
        }
        let Tick { edits, corrections, .. } = ticks.pop()?;
        self.ending = Some(Ending { edits, corrections, hash: span.hash, keyframe: span.keyframe });
        self.coming = ticks.into();
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use fullcircle_assets::{builtin_level, presets};
    use fullcircle_sim::model::Models;
    use fullcircle_sim::{EntityId, Setting, SettingDef, World};

    use super::*;
    use crate::recording::players::PlayerRun;
    use crate::wire::bits::Writer;
    use crate::wire::inputs::write_run;
    use crate::{Cause, ClientId, Correction, Origin, Server, ServerConfig};

    #[test]
    fn a_span_unfolds_to_no_more_seats_players_and_corrections_than_its_limits() {
        let world = World::new(Setting::new(SettingDef::new(builtin_level(), presets())).unwrap());
        let mut server = Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap();
        server.start_recording(Duration::from_secs(5));
        let file = server.stop_recording();
        let mut replay = Replay::open(file.as_slice(), Models::default()).unwrap();
        let mut run = Writer::default();
        write_run(&mut run, &[Input::default()]);
        let seat = (Seat::driver(EntityId(1)), 0, run.finish());
        let mut unfolds = |seats, players| {
            let player_runs =
                (0..players).map(|_| PlayerRun::new(0, &[PlayerTick::new(ClientId(1), None)])).collect();
            replay
                .unpack(Span { ticks: 1, inputs: vec![seat.clone(); seats], player_runs, ..Span::default() })
                .is_some()
        };
        assert!(unfolds(131_072, 65_536) && !unfolds(131_073, 0) && !unfolds(0, 65_537));

        let correction = Correction {
            origin: Origin::new(Cause::ServerEdit, 1, EntityId(1)),
            differences: Vec::new(),
            compared: (EntityId(1), 1),
            replayed: 1..=2,
            distance: 0.0,
            unchanged: Vec::new(),
        };
        let mut holds = |count, fields| {
            let mut corrections = vec![StoredCorrection::new(ClientId(1), &correction, None, true); count];
            corrections[0].fields = vec![(0, 0, 1); fields];
            replay.unpack(Span { ticks: 1, corrections, ..Span::default() }).is_some()
        };
        assert!(holds(131_072, 262_144) && !holds(131_073, 0) && !holds(1, 262_145));
    }
}

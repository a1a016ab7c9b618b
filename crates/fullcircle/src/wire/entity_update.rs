//! Updates of watched entities, as a run in the order of their ids.

use fullcircle_sim::{Entity, EntityId, KindId, Setting, State};

use super::bits::{Reader, Writer};
use super::coarse::{Baseline, Codec, Quantisation};
use super::id::IdRun;
use super::state::{self, read_kind, write_kind};
use super::{Decoded, Malformed};
use crate::kinds::schema_of;

/// A client keeps this many states of a watched entity, and the server codes only against one of the
/// last so many.
pub const UPDATES_KEPT: usize = 24;
const GAP_BITS: u32 = 3;

/// How an update is coded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// It was removed, or is out of view.
    Gone,
    /// It is asleep.
    Exact,
    /// Against a baseline of this age in ticks, or none if that is 0. One without signals has a baseline, and never
    /// serves as one.
    Coarse { quantisation: Quantisation, age: u64, has_signals: bool },
}

/// What a run says of one entity.
#[derive(Clone, Debug, PartialEq)]
pub enum EntityUpdate {
    Gone(EntityId),
    State(Box<Entity>, Encoding),
}

/// Most updates are coded as the one before was, and then that takes one bit.
#[derive(Clone, Copy, Default)]
pub struct RunWriter {
    ids: IdRun,
    encoding: Option<Encoding>,
}

impl RunWriter {
    pub fn gone(&mut self, out: &mut Writer, id: EntityId) {
        self.start(out, id, Encoding::Gone);
    }

    pub fn exact(&mut self, out: &mut Writer, setting: &Setting, id: EntityId, kind: KindId, state: &State) {
        self.start(out, id, Encoding::Exact);
        write_kind(out, kind);
        state::write(out, schema_of(setting, kind), state, schema_of(setting, kind).initial());
    }

    /// What [`write_coarse`] writes must follow.
    pub fn coarse(
        &mut self,
        out: &mut Writer,
        id: EntityId,
        (quantisation, has_signals): (Quantisation, bool),
        age: u64,
    ) {
        self.start(out, id, Encoding::Coarse { quantisation, age, has_signals });
    }

    pub fn end(out: &mut Writer) {
        IdRun::end(out, GAP_BITS);
    }

    #[inline]
    fn start(&mut self, out: &mut Writer, id: EntityId, encoding: Encoding) {
        self.ids.write(out, id, GAP_BITS);
        if out.flag(self.encoding.replace(encoding) == Some(encoding)) {
            return;
        }
        match encoding {
            Encoding::Gone => out.bits(0b00, 2),
            Encoding::Exact => out.bits(0b10, 2),
            Encoding::Coarse { quantisation, age, has_signals } => {
                out.bits(1 | u64::from(has_signals) << 1 | u64::from(quantisation.0) << 2, 4);
                out.number(age, 4);
            }
        }
    }
}

/// The part of a coarse update that is the same in any run.
pub fn write_coarse(
    out: &mut Writer,
    codec: &Codec,
    (kind, state): (KindId, &State),
    (quantisation, has_signals): (Quantisation, bool),
    baseline: Option<Baseline>,
) {
    if baseline.is_none() {
        write_kind(out, kind);
    }
    codec.write(out, (kind, state), (quantisation, has_signals), baseline);
}

fn read_encoding(from: &mut Reader) -> Decoded<Encoding> {
    Ok(match (from.flag()?, from.flag()?) {
        (false, false) => Encoding::Gone,
        (false, true) => Encoding::Exact,
        (true, has_signals) => Encoding::Coarse {
            has_signals,
            quantisation: Quantisation(from.bits(2)? as u8),
            age: from.number(4)?,
        },
    })
}

/// What the reader already has of an entity.
pub struct Known<'a> {
    pub kind: KindId,
    /// At the tick that was asked for.
    pub then: &'a State,
    pub newest: &'a State,
}

pub fn read_run<'a>(
    from: &mut Reader,
    (setting, codec): (&Setting, &Codec),
    tick: u64,
    known: impl Fn(EntityId, u64) -> Option<Known<'a>>,
) -> Decoded<Vec<EntityUpdate>> {
    let (mut ids, mut last, mut run) = (IdRun::default(), None, Vec::new());
    while let Some(id) = ids.read(from, GAP_BITS)? {
        let encoding = if from.flag()? { last.ok_or(Malformed)? } else { *last.insert(read_encoding(from)?) };
        let (kind, state) = match encoding {
            Encoding::Gone => {
                run.push(EntityUpdate::Gone(id));
                continue;
            }
            Encoding::Exact => {
                let (kind, definition) = read_kind(from, setting)?;
                (kind, state::read(from, definition.schema(), definition.schema().initial())?)
            }
            Encoding::Coarse { quantisation, age: 0, .. } => {
                let (kind, definition) = read_kind(from, setting)?;
                (kind, codec.read(from, (kind, definition.schema()), quantisation, None, None)?)
            }
            Encoding::Coarse { quantisation, age, has_signals } => {
                let Known { kind, then, newest } =
                    tick.checked_sub(age).and_then(|then| known(id, then)).ok_or(Malformed)?;
                let (baseline, signals) =
                    (Baseline { age, state: then, quantisation: None }, (!has_signals).then_some(newest));
                (
                    kind,
                    codec.read(
                        from,
                        (kind, schema_of(setting, kind)),
                        quantisation,
                        Some(baseline),
                        signals,
                    )?,
                )
            }
        };
        run.push(EntityUpdate::State(Box::new(Entity { id, kind, state }), encoding));
    }
    Ok(run)
}

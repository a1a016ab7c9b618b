//! How each tick went for each player, as the server saw it.

use fullcircle_sim::Seat;
use serde::{Deserialize, Serialize};

use super::format::SPAN_TICKS;
use crate::wire::bits::{Reader, Writer, unzigzag, zigzag};
use crate::wire::{Decoded, Malformed};
use crate::{ClientId, Origin};

/// Margins are kept to this many milliseconds. Finer ones would take more room than the inputs that they are of.
const MARGIN_STEP_MS: i16 = 5;

/// What a client's hash said of its first prediction of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// No hash came in time, or the client was not driving.
    #[default]
    Unchecked,
    /// It was the server's state.
    Right,
    /// It was not, so the client had to replay this tick.
    Wrong,
}

/// The start of a run of wrong predictions, or of a part of one that has a new cause. Format 1 has only the former.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Miss {
    /// As the server judges it.
    pub origin: Origin,
    /// The low bits of the [hash](crate::sim::State::hash) of what the client predicted.
    pub hash: u32,
    /// About how many ticks old the client's news of other players was when it did.
    pub lag: u64,
}

/// One player's datagrams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Traffic {
    /// From the client.
    pub up_bytes: u64,
    /// To it, in all.
    pub down_bytes: u64,
    /// The part of that which was exact state, other players' inputs and checks.
    pub predicted_bits: u64,
    /// The part which was watched entities and impacts.
    pub watched_bits: u64,
}

/// One player in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayerTick {
    /// Who.
    pub client: ClientId,
    /// Where they sat.
    pub seat: Option<Seat>,
    /// By how much their input beat the tick, to 5 ms and up to 1,275. `None` if it did not come in time.
    pub margin_ms: Option<i16>,
    /// Whether they had predicted it.
    pub verdict: Verdict,
    /// Whether they were sent exact state.
    pub has_snapshot: bool,
    /// If a run of wrong ticks starts here, or takes on a new cause.
    pub miss: Option<Miss>,
    /// The sum over up to 60 ticks is given with the last of them, and the rest have none.
    pub traffic: Traffic,
}

impl PlayerTick {
    pub(crate) fn new(client: ClientId, seat: Option<Seat>) -> Self {
        let (verdict, traffic) = Default::default();
        Self { client, seat, margin_ms: None, verdict, has_snapshot: false, miss: None, traffic }
    }

    fn mark(&self) -> u64 {
        (self.verdict as u64) << 2 | u64::from(self.has_snapshot) << 1 | u64::from(self.margin_ms.is_some())
    }
}

/// Ticks in a row that one player spent in one seat.
#[derive(Serialize, Deserialize)]
pub struct PlayerRun {
    client: ClientId,
    seat: Option<Seat>,
    pub offset: u8,
    /// Runs of like ticks, and then the margins.
    bits: Vec<u8>,
    misses: Vec<(u8, Miss)>,
    traffic: Traffic,
}

impl PlayerRun {
    /// There must be a tick.
    pub fn new(offset: u8, ticks: &[PlayerTick]) -> Self {
        let mut out = Writer::default();
        for run in ticks.chunk_by(|a, b| a.mark() == b.mark()) {
            out.number(run.len() as u64, 1);
            out.bits(run[0].mark(), 4);
        }
        out.number(0, 1);
        let steps =
            |margin: i16| (margin.saturating_add(MARGIN_STEP_MS / 2) / MARGIN_STEP_MS).clamp(0, 255) as u8;
        let margins: Vec<u8> = ticks.iter().filter_map(|tick| tick.margin_ms.map(steps)).collect();
        let mean = |values: &[u8]| {
            values.iter().map(|&value| usize::from(value)).sum::<usize>() / values.len().max(1)
        };
        let middle = mean(&margins) as u8;
        let gaps: Vec<u8> =
            margins.iter().map(|margin| zigzag((margin.wrapping_sub(middle) as i8).into()) as u8).collect();
        let low = mean(&gaps).max(1).ilog2();
        out.bits(middle.into(), 8);
        out.bits(low.into(), 3);
        gaps.into_iter().for_each(|gap| out.small(gap, low));
        let total = |of: fn(&Traffic) -> u64| ticks.iter().map(|tick| of(&tick.traffic)).sum();
        Self {
            client: ticks[0].client,
            seat: ticks[0].seat,
            offset,
            bits: out.finish(),
            misses: (0..).zip(ticks).filter_map(|(index, tick)| Some((index, tick.miss?))).collect(),
            traffic: Traffic {
                up_bytes: total(|traffic| traffic.up_bytes),
                down_bytes: total(|traffic| traffic.down_bytes),
                predicted_bits: total(|traffic| traffic.predicted_bits),
                watched_bits: total(|traffic| traffic.watched_bits),
            },
        }
    }

    pub fn ticks(&self) -> Decoded<Vec<PlayerTick>> {
        let (mut from, mut ticks) = (Reader::new(&self.bits), Vec::new());
        while let count @ 1.. = from.count(1, usize::from(SPAN_TICKS) - ticks.len())? {
            let mark = from.bits(4)?;
            let verdict = *[Verdict::Unchecked, Verdict::Right, Verdict::Wrong]
                .get(mark as usize >> 2)
                .ok_or(Malformed)?;
            let (has_snapshot, margin_ms) = (mark & 2 != 0, (mark & 1 != 0).then_some(0));
            let tick =
                PlayerTick { verdict, has_snapshot, margin_ms, ..PlayerTick::new(self.client, self.seat) };
            ticks.resize(ticks.len() + count, tick);
        }
        let (middle, low) = (from.bits(8)? as u8, from.bits(3)? as u32);
        for margin in ticks.iter_mut().filter_map(|tick| tick.margin_ms.as_mut()) {
            *margin = MARGIN_STEP_MS
                * i16::from(middle.wrapping_add_signed(unzigzag(from.small(low)?.into()) as i8));
        }
        for &(index, miss) in &self.misses {
            ticks.get_mut(usize::from(index)).ok_or(Malformed)?.miss = Some(miss);
        }
        ticks.last_mut().ok_or(Malformed)?.traffic = self.traffic;
        from.finish().map(|()| ticks)
    }
}

//! One connection, tick by tick.

use fullcircle::recording::{PlayerTick, Traffic, Verdict};
use fullcircle::sim::{Input, KindId, World};
use fullcircle::{CauseCounts, ClientId};
use serde_json::{Value, json};

use super::corrections::{Correction, Corrections};
use crate::page::pack;

// The bits of a tick's mark.
const RIGHT: u8 = 1;
const WRONG: u8 = 2;
const SNAPSHOT: u8 = 4;

/// An entity, its kind unless a replay that has gone astray lacks it, and a seat of it.
type Place = (String, Option<KindId>, u8);

/// Its lists have an entry for each of the page's ticks from `first`, except where they name their ticks.
pub(super) struct Player {
    pub client: ClientId,
    name: String,
    pub first: u64,
    marks: Vec<u8>,
    /// -1 where the input did not come in time.
    margins: Vec<i16>,
    axes: [Vec<u8>; Input::AXES],
    buttons: Vec<u16>,
    /// From a tick on.
    seats: Vec<(u64, Option<Place>)>,
    /// A first tick and a last, and their bytes: up, and down that were predicted, watched and neither.
    traffic: Vec<[u64; 6]>,
    /// The first tick that the next sum of traffic covers. It may be before the page's.
    traffic_from: u64,
    pub corrections: Corrections,
}

impl Player {
    pub fn new(client: ClientId, name: &str, tick: u64) -> Self {
        let (marks, margins, axes, buttons, seats, traffic, corrections) = Default::default();
        let (name, first, traffic_from) = (name.into(), tick, tick);
        Self { client, name, first, marks, margins, axes, buttons, seats, traffic, traffic_from, corrections }
    }

    /// Whether it was there in any of the page's ticks.
    pub fn is_shown(&self) -> bool {
        !self.marks.is_empty()
    }

    /// Takes a tick that comes before the page's.
    pub fn skip(&mut self, tick: u64, account: &PlayerTick) {
        self.first = tick + 1;
        if account.traffic != Traffic::default() {
            self.traffic_from = tick + 1;
        }
    }

    pub fn note(&mut self, world: &World, account: &PlayerTick, input: Input) {
        let verdict = match account.verdict {
            Verdict::Right => RIGHT,
            Verdict::Wrong => WRONG,
            _ => 0,
        };
        self.marks.push(verdict | if account.has_snapshot { SNAPSHOT } else { 0 });
        self.margins.push(account.margin_ms.unwrap_or(-1));
        self.axes.iter_mut().zip(input.axes).for_each(|(values, value)| values.push(value));
        self.buttons.push(input.buttons);
        let kind = account.seat.and_then(|seat| world.get(seat.entity)).map(|own| own.kind);
        let seat = account.seat.map(|seat| (seat.entity.to_string(), kind, seat.index));
        if self.seats.last().is_none_or(|last| last.1 != seat) {
            self.seats.push((world.tick(), seat));
        }
        if account.traffic != Traffic::default() {
            let Traffic { up_bytes, down_bytes, predicted_bits, watched_bits, .. } = account.traffic;
            let (predicted, watched) = (predicted_bits / 8, watched_bits / 8);
            let rest = down_bytes.saturating_sub(predicted + watched);
            let from = std::mem::replace(&mut self.traffic_from, world.tick() + 1);
            self.traffic.push([from, world.tick(), up_bytes, predicted, watched, rest]);
        }
    }

    /// Adds its ticks to a page's parcels, and returns what the page needs of it before it is chosen.
    pub fn finish(mut self, parcels: &mut Vec<String>) -> Value {
        self.axes.iter_mut().filter(|values| values.iter().all(|&value| value == 0)).for_each(Vec::clear);
        let (corrections, listed) = (&self.corrections, self.corrections.listed());
        parcels.push(pack(&json!({
            "marks": self.marks,
            "margins": self.margins,
            "axes": self.axes,
            "buttons": self.buttons,
            "traffic": self.traffic,
            "corrections": listed,
        })));
        let marked = |bit: u8| self.marks.iter().filter(|&mark| mark & bit != 0).count();
        let unexplained = corrections.judged.iter().filter(|it| it.cause.is_none());
        json!({
            "client": self.client.to_string(),
            "name": self.name,
            "first": self.first,
            "ticks": self.marks.len(),
            "right": marked(RIGHT),
            "wrong": marked(WRONG),
            "seats": self.seats,
            "isReporting": corrections.is_reporting,
            "corrections": listed.iter().map(|it| (it.tick, it.ticks[1], it.cause, it.metres, it.is_counted)).collect::<Vec<_>>(),
            "counts": {
                "reported": count(&corrections.reported, true),
                "uncounted": count(&corrections.reported, false),
                "judged": count(&corrections.judged, true),
            },
            "unexplainedTicks": unexplained.map(|it| it.ticks[1] + 1 - it.ticks[0]).sum::<u64>(),
            "parcel": parcels.len() - 1,
        })
    }
}

fn count(corrections: &[Correction], is_counted: bool) -> CauseCounts {
    let (mut counts, chosen) = (CauseCounts::default(), corrections.iter());
    chosen.filter(|it| it.is_counted == is_counted).filter_map(|it| it.cause).for_each(|it| counts.add(it));
    counts
}

//! Each seat's inputs, as they were used and as they will be, for the clients that predict its vehicle.

use std::collections::{BTreeMap, VecDeque};

use fullcircle_sim::model::Field;
use fullcircle_sim::{EntityId, Input, Kind, Seat, World};

use crate::kinds::with_kind;
use crate::server::inputs::InputBuffer;
use crate::wire::bits::Writer;
use crate::wire::server_packet::RelayWriter;

/// Further ahead than this many ticks, a neighbour has no use for them yet.
const FURTHEST: u64 = 32;
/// Each input is sent on this many send intervals, so that one datagram can be lost.
pub const COPIES: u64 = 2;
/// An axis that moves by this share of its full scale has been moved on purpose. A thumb's wander seldom does it.
const SHARP: f32 = 0.15;

struct Log {
    /// The tick of the newest of `inputs`, which come first.
    newest: u64,
    inputs: VecDeque<Input>,
    /// For this tick and each before it, the tick through which what was then known still stands.
    known: VecDeque<u64>,
    /// The last tick whose input is not the one before it, or not the one that was first given out.
    changed_at: u64,
    written_at: u64,
    /// The last tick in which a sharp change became known.
    sharp_at: Option<u64>,
}

impl Log {
    fn at(&self, tick: u64) -> Option<Input> {
        self.inputs.get(self.newest.checked_sub(tick)? as usize).copied()
    }

    fn put(&mut self, tick: u64, input: Input) {
        match self.newest.checked_sub(tick).and_then(|age| self.inputs.get_mut(age as usize)) {
            Some(held) if *held == input => {}
            // The seat has changed hands.
            Some(held) => {
                (*held, self.changed_at) = (input, self.newest);
                self.known.iter_mut().for_each(|known| *known = (tick - 1).min(*known));
            }
            None => {
                self.changed_at = if self.inputs.front() == Some(&input) { self.changed_at } else { tick };
                self.inputs.push_front(input);
                self.newest = tick;
            }
        }
    }
}

/// Only a driver's changes move a vehicle enough to hurry for.
fn is_sharp(kind: &Kind, seat: Seat, from: Input, to: Input) -> bool {
    let fields = &kind.schema().fields()[kind.schema().input_fields()];
    let has_moved = |(field, (from, to)): (&Field, (u8, u8))| {
        let value = |raw: u8| {
            if *field.range().start() < 0 { f32::from(raw as i8) / 127.0 } else { f32::from(raw) / 255.0 }
        };
        (value(to) - value(from)).abs() >= SHARP
    };
    seat.index == 0
        && (from.buttons != to.buttons
            || fields.iter().zip(from.axes.into_iter().zip(to.axes)).any(has_moved))
}

#[derive(Default)]
pub struct InputRelay(BTreeMap<Seat, Log>);

impl InputRelay {
    /// Call after each step, for each seat that was given an input. A player's seat has a buffer.
    pub fn note(&mut self, world: &World, seat: Seat, buffer: Option<&InputBuffer>, send_interval: u64) {
        let Some((entity, kind)) = with_kind(world, seat.entity) else { return };
        let tick = world.tick();
        let new = || Log {
            newest: tick - 1,
            inputs: VecDeque::new(),
            known: VecDeque::new(),
            changed_at: tick,
            written_at: 0,
            sharp_at: None,
        };
        let log = self.0.entry(seat).or_insert_with(new);
        let mut input = kind.schema().input_at(&entity.state, seat.index);
        log.put(tick, input);
        for ahead in tick + 1..=tick + FURTHEST {
            match buffer.and_then(|buffer| buffer.input(ahead)) {
                Some(given) => input = kind.schema().relevant(seat.index, given),
                None if ahead > log.newest => break,
                None => {}
            }
            log.put(ahead, input);
        }
        // Against each input that a client may have been left with since the last send interval or sharp change.
        let since = log.sharp_at.map_or(send_interval, |then| tick - then).min(send_interval - 1);
        let held = log.known.iter().take(since as usize).filter_map(|&known| log.at(known));
        if held.filter(|&held| held != input).any(|held| is_sharp(kind, seat, held, input)) {
            log.sharp_at = Some(tick);
        }
        log.known.push_front(log.newest);
        log.known.truncate((COPIES * send_interval) as usize + 1);
        log.inputs.truncate((log.newest - tick + COPIES * send_interval + 1) as usize);
        log.inputs.make_contiguous();
        log.written_at = tick;
    }

    /// Call after those. A seat that nobody works keeps its input, and is soon forgotten.
    pub fn finish(&mut self, world: &World, send_interval: u64) {
        let tick = world.tick();
        let is_recent = |log: &Log| log.newest > tick || log.changed_at + 2 * COPIES * send_interval > tick;
        self.0.retain(|seat, log| {
            log.written_at == tick || (is_recent(log) && world.get(seat.entity).is_some())
        });
        let idle: Vec<Seat> =
            self.0.iter().filter(|(_, log)| log.written_at != tick).map(|(&seat, _)| seat).collect();
        idle.into_iter().for_each(|seat| self.note(world, seat, None, send_interval));
    }

    /// Whether this tick has brought a sharp change in any of an entity's inputs.
    pub fn has_sharp_change(&self, entity: EntityId, tick: u64) -> bool {
        self.seats(entity).any(|(_, log)| log.sharp_at == Some(tick))
    }

    fn seats(&self, entity: EntityId) -> impl Iterator<Item = (&Seat, &Log)> {
        self.0.range(Seat::driver(entity)..=Seat { entity, index: u8::MAX })
    }

    /// Writes what has become known of an entity's seats in the last `ticks`, and with `from_now` at least all
    /// that is after this tick. A seat whose input has not changed needs no mention.
    pub fn write(
        &self,
        (out, writer): (&mut Writer, &mut RelayWriter),
        (entity, except): (EntityId, Option<Seat>),
        tick: u64,
        (ticks, from_now): (u64, bool),
    ) {
        for (&seat, log) in self.seats(entity).filter(|(seat, _)| Some(**seat) != except) {
            let after = log.known.get(ticks as usize).copied().unwrap_or(0).min(if from_now {
                tick
            } else {
                u64::MAX
            });
            if log.changed_at > after {
                let inputs = log.inputs.as_slices().0;
                writer.add(
                    out,
                    seat,
                    log.newest - tick,
                    &inputs[..inputs.len().min((log.newest - after) as usize)],
                );
            }
        }
    }
}

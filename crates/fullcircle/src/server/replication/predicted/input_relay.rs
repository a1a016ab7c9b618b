//! Each seat's inputs, as they were used and as they will be, for the clients that predict its vehicle.

use std::collections::{BTreeMap, VecDeque};

use fullcircle_sim::{EntityId, Input, Seat, World};

use crate::kinds::with_kind;
use crate::server::inputs::InputBuffer;
use crate::wire::bits::Writer;
use crate::wire::server_packet::RelayWriter;

/// Further ahead than this many ticks, a neighbour has no use for them yet.
const FURTHEST: u64 = 32;
/// Each input is sent on this many send intervals, so that one datagram can be lost.
pub const COPIES: u64 = 2;

struct Log {
    /// The tick of the newest of `inputs`, which come first.
    newest: u64,
    inputs: VecDeque<Input>,
    /// For this tick and each before it, the tick through which what was then known still stands.
    known: VecDeque<u64>,
    /// The last tick whose input is not the one before it, or not the one that was first given out.
    changed_at: u64,
    written_at: u64,
}

impl Log {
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

    /// Writes what has become known of an entity's seats in the last `ticks`, and with `from_now` at least all
    /// that is after this tick. A seat whose input has not changed needs no mention.
    pub fn write(
        &self,
        (out, writer): (&mut Writer, &mut RelayWriter),
        (entity, except): (EntityId, Option<Seat>),
        tick: u64,
        (ticks, from_now): (u64, bool),
    ) {
        let seats = self.0.range(Seat::driver(entity)..=Seat { entity, index: u8::MAX });
        for (&seat, log) in seats.filter(|(seat, _)| Some(**seat) != except) {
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

//! `world-rollback`: only inputs travel. Every client simulates every body, and rewinds them all on a wrong guess.

use std::collections::{BTreeMap, VecDeque};

use fullcircle::sim::level::Level;
use fullcircle::sim::{Entity, EntityId, Input, World};
use fullcircle::{ClientId, Seat, Tier, View, tamper};
use serde::{Deserialize, Serialize};

use super::client::{Ground, KEPT, Simulator};
use super::picture::Picture;
use super::round::{Post, Remote, Replicator, Round};
use super::wire::{Claim, Item};
use super::{Design, Uplink};

pub const DESIGN: Design = Design {
    name: "world-rollback",
    uplink: Uplink::Ticked { copies: 3 },
    replicator: || Box::<Ledger>::default(),
    simulator: |ground| Box::new(Rewinder::new(ground)),
};

/// Each send interval's inputs are sent this many times, and again if they are missed.
const COPIES: usize = 2;
/// A client that has confirmed nothing for this many seconds is sent what it lacks, so many send intervals at a time.
const STUCK: (f64, usize) = (0.6, 12);
/// A server keeps this many send intervals.
const CHUNKS_KEPT: usize = 2000;

/// The inputs of one send interval, as the server used them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chunk {
    /// Its last tick, and how many it has.
    last: u64,
    ticks: u64,
    /// The last tick that an edit came before. The client must have that to go on.
    edited_at: u64,
    /// Each with the ticks from the first to its own start.
    runs: Vec<(Seat, u64, Vec<u8>)>,
}

impl Chunk {
    pub fn bytes_besides(&self, own: Option<Seat>) -> usize {
        self.runs.iter().filter(|run| Some(run.0) != own).map(|run| super::wire::encode(run).len()).sum()
    }
}

#[derive(Default)]
struct Ledger {
    /// Since the last send interval: each seat's ticks and inputs, and how many ticks there have been.
    pending: BTreeMap<Seat, Vec<(u64, Input)>>,
    ticks: u64,
    edited_at: u64,
    level_revision: usize,
    chunks: VecDeque<Chunk>,
    /// For each client, the tick that it has confirmed, and whether it has found a gap after that.
    confirmed: BTreeMap<ClientId, (u64, bool)>,
}

impl Replicator for Ledger {
    fn hear(&mut self, client: ClientId, tick: u64, claim: Claim) {
        if let Claim::Confirmed(ago, has_gap) = claim {
            let known = self.confirmed.entry(client).or_default();
            *known = (tick.saturating_sub(ago), has_gap).max(*known);
        }
    }

    fn after_step(&mut self, round: &Round) {
        let (tick, revision) = (round.world.tick(), round.world.level().revision());
        if std::mem::replace(&mut self.level_revision, revision) != revision
            || *round.edits != Default::default()
        {
            self.edited_at = tick;
        }
        for &(seat, input) in round.inputs {
            self.pending.entry(seat).or_default().push((tick, input));
        }
        self.ticks += 1;
        if round.interval.is_none() {
            return;
        }
        let (ticks, mut runs) = (std::mem::take(&mut self.ticks), Vec::new());
        for (seat, given) in std::mem::take(&mut self.pending) {
            runs.extend(given.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| {
                let inputs: Vec<Input> = run.iter().map(|given| given.1).collect();
                (seat, run[0].0 + ticks - 1 - tick, tamper::pack_inputs(&inputs))
            }));
        }
        self.chunks.push_back(Chunk { last: tick, ticks, edited_at: self.edited_at, runs });
        self.chunks.drain(..self.chunks.len().saturating_sub(CHUNKS_KEPT));
    }

    fn tell(&mut self, round: &Round, remote: &Remote, post: &mut Post) {
        let tick = round.world.tick();
        let &mut (confirmed, has_gap) = self.confirmed.entry(remote.client).or_insert((tick, false));
        if self.edited_at == tick && !remote.is_new {
            let given = round.edits.0.iter().map(|entity| round.exact(entity)).collect();
            post.reliable.push(Item::Edits(given, round.edits.1.clone()));
        }
        if round.interval.is_some() {
            let lacking = self.chunks.range(self.chunks.partition_point(|chunk| chunk.last <= confirmed)..);
            let is_stuck = tick > confirmed + round.world.setting().ticks_in(STUCK.0);
            let (again, newest) =
                (if is_stuck { STUCK.1 } else { has_gap.into() }, lacking.len().saturating_sub(COPIES));
            let chosen = lacking.enumerate().filter(|&(index, _)| index < again || index >= newest);
            post.unreliable.extend(chosen.map(|(_, chunk)| Item::Inputs(chunk.clone())));
        }
    }
}

/// What the game did just before a tick.
struct Edits {
    given: Vec<Entity>,
    removed: Vec<EntityId>,
    level: Level,
}

struct Rewinder {
    /// The server's world at the newest tick for which all is known, and the guess at the present.
    confirmed: World,
    predicted: World,
    /// By tick, until they are confirmed: the inputs, with the last edit that they need, and the edits.
    frames: BTreeMap<u64, (Vec<(Seat, Input)>, u64)>,
    edits: BTreeMap<u64, Edits>,
    /// The newest tick of a message that had edits, or the whole world.
    edits_through: u64,
    /// What the prediction took others to be holding.
    guessed: Vec<(Seat, Input)>,
    /// The own vehicle, by tick.
    history: BTreeMap<u64, Entity>,
    picture: Picture,
    is_wrong: bool,
}

impl Rewinder {
    fn new(ground: &Ground) -> Self {
        let [confirmed, predicted] = [(); 2].map(|()| World::new(ground.setting.clone()));
        Self {
            confirmed,
            predicted,
            frames: BTreeMap::new(),
            edits: BTreeMap::new(),
            edits_through: 0,
            guessed: Vec::new(),
            history: BTreeMap::new(),
            picture: Picture::default(),
            is_wrong: true,
        }
    }

    fn confirm_next(&mut self, ground: &Ground) -> Option<()> {
        let tick = self.confirmed.tick() + 1;
        let (mut inputs, _) = self
            .frames
            .first_entry()
            .filter(|next| *next.key() == tick && next.get().1 <= self.edits_through)?
            .remove();
        if let Some(Edits { given, removed, level }) = self.edits.remove(&tick) {
            self.confirmed.restore_level(level);
            removed.into_iter().for_each(|id| _ = self.confirmed.remove(id));
            given.into_iter().for_each(|entity| _ = self.confirmed.restore(entity));
            self.is_wrong = true;
        }
        self.confirmed.step_seats(&inputs);
        inputs.retain(|(seat, _)| Some(*seat) != ground.seat);
        let own = ground.seat.and_then(|seat| self.confirmed.get(seat.entity));
        self.is_wrong |= inputs != self.guessed || own != self.history.get(&tick);
        self.guessed = inputs;
        Some(())
    }

    fn advance(&mut self, ground: &Ground) {
        let tick = self.predicted.tick() + 1;
        self.predicted.step_seats(ground.seat.zip(ground.inputs.get(&tick).copied()).as_slice());
        self.history
            .extend(ground.seat.and_then(|seat| Some((tick, self.predicted.get(seat.entity)?.clone()))));
    }
}

impl Simulator for Rewinder {
    fn take(&mut self, ground: &mut Ground, tick: u64, item: Item) {
        match item {
            Item::Exact(exact) => {
                if self.edits_through == 0 {
                    (self.confirmed, self.edits_through) =
                        (World::at_tick(ground.setting.clone(), tick), tick);
                    self.confirmed.restore_level(ground.level.clone());
                }
                if let Some(entity) = exact.entity(&ground.setting) {
                    _ = self.confirmed.restore(entity);
                }
            }
            Item::Edits(given, removed) => {
                let given = given.iter().filter_map(|exact| exact.entity(&ground.setting)).collect();
                self.edits.insert(tick, Edits { given, removed, level: ground.level.clone() });
                self.edits_through = tick;
            }
            Item::Inputs(Chunk { last, ticks, edited_at, runs }) => {
                let (first, mut frames) = (last + 1 - ticks, vec![Vec::new(); ticks as usize]);
                for (seat, offset, bytes) in runs {
                    let inputs = tamper::unpack_inputs(&bytes).unwrap_or_default();
                    frames
                        .iter_mut()
                        .skip(offset as usize)
                        .zip(inputs)
                        .for_each(|(frame, input)| frame.push((seat, input)));
                }
                let new = (first..).zip(frames).filter(|(tick, _)| *tick > self.confirmed.tick());
                self.frames.extend(new.map(|(tick, inputs)| (tick, (inputs, edited_at))));
            }
            _ => {}
        }
    }

    fn reconcile(&mut self, ground: &mut Ground) {
        while self.confirm_next(ground).is_some() {}
        if !std::mem::take(&mut self.is_wrong) && self.confirmed.tick() <= self.predicted.tick() {
            return;
        }
        let old = std::mem::replace(&mut self.predicted, self.confirmed.clone());
        ground.replayed_steps += self.predicted.entities().len() as u64;
        while self.predicted.tick() < old.tick() {
            self.advance(ground);
            ground.replayed_steps += self.predicted.stepped().count() as u64;
        }
        for new in self.predicted.entities() {
            match old.get(new.id) {
                Some(old) if old != new => self.picture.corrected(old, new),
                Some(_) => {}
                None => self.picture.stir(new.id),
            }
        }
        old.entities()
            .filter(|old| self.predicted.get(old.id).is_none())
            .for_each(|gone| self.picture.stir(gone.id));
    }

    fn step(&mut self, ground: &mut Ground, tick: u64) -> Claim {
        // With nothing confirmed for so long, it waits rather than guess on.
        while self.predicted.tick() < tick.min(self.confirmed.tick() + ground.setting.ticks_in(KEPT)) {
            self.predicted.awake().for_each(|entity| self.picture.stepping(entity));
            self.advance(ground);
            self.predicted.stepped().for_each(|id| self.picture.stir(id));
        }
        self.history = self.history.split_off(&self.confirmed.tick().min(tick.saturating_sub(2)));
        Claim::Confirmed(tick.saturating_sub(self.confirmed.tick()), !self.frames.is_empty())
    }

    fn draw(&mut self, ground: &Ground, view: &mut View) {
        if let Some(seat) = ground.seat {
            self.picture.stir(seat.entity);
        }
        let moment = self.predicted.tick() as f64 - 1.0 + ground.position.fract();
        self.picture.draw(ground, view, (Tier::Predicted, moment), |id| self.predicted.get(id));
    }

    fn predicted(&self, tick: u64) -> Option<&Entity> {
        self.history.get(&tick)
    }

    fn overwrite(&mut self, entity: &Entity) {
        self.history.insert(self.predicted.tick(), entity.clone());
        _ = self.predicted.restore(entity.clone());
    }
}

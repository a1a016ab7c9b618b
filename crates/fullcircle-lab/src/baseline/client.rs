//! What the clients of all the other architectures do alike, and the part that differs.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fullcircle::sim::level::Level;
use fullcircle::sim::{Entity, EntityId, Input, Kind, Setting};
use fullcircle::{ClientEvent, Packet, Refusal, Request, RequestId, Seat, View, tamper};

use super::clock::Clock;
use super::wire::{self, Claim, Item, Up, Update};
use super::{Design, SEND_INTERVAL, Uplink};
use crate::Screen;

/// Seconds of margin for the rounding of reports. Ours has as much.
const LEAST_MARGIN: f64 = 0.012;
/// Inputs are kept for this many seconds, and one frame steps no more than the second.
pub const KEPT: f64 = 3.0;
const LONGEST_FRAME: f64 = 0.5;

/// What a client knows, whatever its architecture.
pub struct Ground {
    pub setting: Arc<Setting>,
    pub level: Level,
    pub seat: Option<Seat>,
    /// The player's own, by tick.
    pub inputs: BTreeMap<u64, Input>,
    /// The clock, in ticks. Inputs are given for its whole part.
    pub position: f64,
    /// The tick that news is now coming in for.
    pub heard: f64,
    /// Seconds since the last frame.
    pub elapsed: f64,
    pub replayed_steps: u64,
}

impl Ground {
    pub fn driven(&self) -> Option<EntityId> {
        self.seat.and_then(Seat::drives)
    }

    pub fn kind_of(&self, entity: &Entity) -> &Kind {
        &self.setting.kinds()[usize::from(entity.kind.0)]
    }
}

/// The client's side of an architecture. Each frame calls these in turn.
pub trait Simulator {
    fn take(&mut self, ground: &mut Ground, tick: u64, item: Item);

    /// Called once all that has come has been taken.
    fn reconcile(&mut self, _ground: &mut Ground) {}

    /// Called for each tick that the player gives an input for.
    fn step(&mut self, _ground: &mut Ground, _tick: u64) -> Claim {
        Claim::Nothing
    }

    fn draw(&mut self, ground: &Ground, view: &mut View);

    /// The own vehicle just after the input for a tick, if that had any effect here.
    fn predicted(&self, _tick: u64) -> Option<&Entity> {
        None
    }

    fn overwrite(&mut self, _entity: &Entity) {}
}

/// A client under other netcode. It has the setting installed, so it downloads nothing.
pub(crate) struct BaselineClient {
    uplink: Uplink,
    simulator: Box<dyn Simulator>,
    ground: Ground,
    clock: Clock,
    view: View,
    seated: Vec<Seat>,
    has_joined: bool,
    has_left: bool,
    updates: Vec<Update>,
    fresh: Range<u64>,
    updated_at: f64,
    asked: u64,
    /// The newest tick that it has had any news of.
    pub newest_news: u64,
    pub transmits: VecDeque<Packet>,
    pub events: VecDeque<ClientEvent>,
}

impl BaselineClient {
    pub fn new(design: &Design, setting: Arc<Setting>, player: usize, now: Duration) -> Self {
        // A tick can fall due just after a frame, and each further copy is a tick later.
        let margin = match design.uplink {
            Uplink::Ticked { copies } => LEAST_MARGIN + copies as f64 * setting.tick_seconds(),
            Uplink::Reliable => LEAST_MARGIN + setting.tick_seconds(),
            Uplink::Latest | Uplink::Sampled => 0.0,
        };
        let (level, inputs) = (setting.level().clone(), BTreeMap::new());
        let ground = Ground {
            setting,
            level,
            seat: None,
            inputs,
            position: 0.0,
            heard: 0.0,
            elapsed: 0.0,
            replayed_steps: 0,
        };
        Self {
            uplink: design.uplink,
            simulator: (design.simulator)(&ground),
            clock: Clock::new(ground.setting.tick_seconds(), margin),
            ground,
            view: View::default(),
            seated: Vec::new(),
            has_joined: false,
            has_left: false,
            updates: Vec::new(),
            fresh: 0..0,
            updated_at: now.as_secs_f64(),
            asked: 0,
            newest_news: 0,
            transmits: [Packet::Message(wire::encode(&Up::Hello(player)))].into(),
            events: VecDeque::new(),
        }
    }

    pub fn handle(&mut self, packet: &Packet, arrived: Duration) {
        // A datagram can overtake the first message, which has the whole world.
        let is_wanted = !self.has_left && (self.has_joined || matches!(packet, Packet::Message(_)));
        if let Some(update) = wire::decode::<Update>(packet).filter(|_| is_wanted) {
            if !self.has_joined {
                self.has_joined = true;
                self.events.push_back(ClientEvent::Joined);
            }
            if let Some(timing) = update.timing {
                self.clock.report(update.tick, timing, arrived.as_secs_f64());
            }
            self.newest_news = self.newest_news.max(update.tick);
            self.updates.push(update);
        }
    }

    pub fn update(&mut self, now: Duration, mut input_for: impl FnMut(u64) -> Input) {
        let (now, ground) = (now.as_secs_f64(), &mut self.ground);
        (ground.elapsed, self.fresh) = (now - std::mem::replace(&mut self.updated_at, now), 0..0);
        self.clock.advance(now, ground.elapsed);
        let Some(position) = self.clock.position.filter(|_| !self.has_left) else {
            if self.has_joined && !self.has_left {
                self.send(now, 0, Vec::new(), Claim::Nothing);
            }
            return;
        };
        (ground.position, ground.heard) = (position, self.clock.heard(now));
        let (present, setting) = (position as u64, ground.setting.clone());
        let first = ground.inputs.last_key_value().map_or(present, |(newest, _)| newest + 1);
        for Update { tick, items, .. } in std::mem::take(&mut self.updates) {
            items.into_iter().for_each(|item| self.take(tick, item));
        }
        self.simulator.reconcile(&mut self.ground);
        self.fresh = first.max(present.saturating_sub(setting.ticks_in(LONGEST_FRAME)))..present + 1;
        for tick in self.fresh.clone() {
            self.ground.inputs.insert(tick, input_for(tick));
            let claim = self.simulator.step(&mut self.ground, tick);
            let copies = match self.uplink {
                Uplink::Ticked { copies } => copies,
                Uplink::Latest => 1,
                Uplink::Sampled | Uplink::Reliable => {
                    tick.is_multiple_of(setting.ticks_in(SEND_INTERVAL)).into()
                }
            };
            let run: Vec<Input> = (0..=tick)
                .rev()
                .take(copies)
                .map_while(|tick| self.ground.inputs.get(&tick).copied())
                .collect();
            if !run.is_empty() {
                self.send(now, tick, tamper::pack_inputs(&run), claim);
            }
        }
        while self.ground.inputs.len() > setting.ticks_in(KEPT) as usize {
            self.ground.inputs.pop_first();
        }
        self.view.set_own(self.ground.seat.map(|seat| seat.entity));
        self.simulator.draw(&self.ground, &mut self.view);
    }

    fn take(&mut self, tick: u64, item: Item) {
        match item {
            Item::Seats(own, all) => (self.ground.seat, self.seated) = (own, all),
            Item::Answer(outcome) => {
                self.events.push_back(ClientEvent::answered(RequestId(self.asked), outcome))
            }
            item => {
                if let Item::Level(edit) = item
                    && let Ok((level, _)) = self.ground.level.edited(edit)
                {
                    self.ground.level = level;
                }
                self.simulator.take(&mut self.ground, tick, item);
            }
        }
    }

    fn send(&mut self, now: f64, tick: u64, inputs: Vec<u8>, claim: Claim) {
        let bytes = wire::encode(&Up::Drive { sequence: self.clock.send(now), tick, inputs, claim });
        self.transmits.push_back(if self.uplink == Uplink::Reliable {
            Packet::Message(bytes)
        } else {
            Packet::Datagram(bytes)
        });
    }
}

impl BaselineClient {
    pub fn overwrite_prediction(&mut self, entity: &Entity) {
        self.simulator.overwrite(entity);
    }
}

impl Screen for BaselineClient {
    fn setting(&self) -> Option<&Arc<Setting>> {
        Some(&self.ground.setting).filter(|_| self.has_joined && !self.has_left)
    }

    fn level(&self) -> Option<&Level> {
        self.setting().map(|_| &self.ground.level)
    }

    fn view(&self) -> &View {
        &self.view
    }

    fn seat(&self) -> Option<Seat> {
        self.ground.seat
    }

    fn is_taken(&self, seat: Seat) -> bool {
        self.seated.contains(&seat)
    }

    fn tick(&self) -> Option<u64> {
        self.ground.inputs.keys().next_back().copied().filter(|&tick| self.predicted_own(tick).is_some())
    }

    fn fresh_ticks(&self) -> Range<u64> {
        self.fresh.clone()
    }

    fn predicted_own(&self, tick: u64) -> Option<&Entity> {
        self.simulator
            .predicted(tick)
            .filter(|own| self.ground.seat.is_some_and(|seat| seat.entity == own.id))
    }

    fn replayed_steps(&self) -> u64 {
        self.ground.replayed_steps
    }

    fn request(&mut self, request: Request) -> Result<RequestId, Refusal> {
        self.asked += 1;
        self.transmits.push_back(Packet::Message(wire::encode(&Up::Ask(request))));
        Ok(RequestId(self.asked))
    }

    fn disconnect(&mut self, reason: &str) {
        self.has_left = true;
        self.transmits.push_back(Packet::Close(reason.into()));
        self.events.push_back(ClientEvent::disconnected(reason));
    }
}

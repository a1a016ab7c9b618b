//! Players in mixed vehicles, each party lapping a circuit of its own across the others'.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::sync::Arc;

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{DVec3, EntityId, KindId, ModelDef};

use super::Report;
use super::downs::{Downs, ground, line};
use super::stage::{Stage, body_of, dial, kind_of, stand};
use super::train::Train;
use crate::{LabError, Line, Rig};

/// Players take these in turn. The hatchback stands for the options' own vehicle.
const CAST: [&str; 16] = [
    "hatchback",
    "saloon",
    "truck",
    "offroader",
    "roadster",
    "apc",
    "hatchback",
    "tank",
    "saloon",
    "offroader",
    "helicopter",
    "roadster",
    "truck",
    "hatchback",
    "apc",
    "saloon",
];
/// The places in the cast that can have a trailer.
const TOWERS: [usize; 2] = [1, 9];
/// Metres between the starts of a party's members.
const HEADWAY: f64 = 28.0;
/// A vehicle that is wrecked or overturned for this many seconds is put on its wheels, as new.
const STRANDED: u32 = 5;

pub(super) struct Member {
    pub vehicle: EntityId,
    pub trailer: Option<EntityId>,
    /// The player that it follows, in a party.
    pub leader: Option<usize>,
    stranded: u32,
}

/// An oval on the ground.
pub(super) struct Circuit {
    pub middle: DVec3,
    /// Its radii, the longer first, in metres.
    pub radii: [f64; 2],
    /// In metres a second, where the bends allow.
    pub speed: f64,
}

pub(super) struct Fleet {
    /// By player.
    pub members: Vec<Member>,
    pub lines: Vec<Arc<Line>>,
    /// Vehicles that have hit another player's.
    pub crashed: BTreeSet<EntityId>,
    /// Those that were put on their wheels in the last tick.
    pub rescued: Vec<EntityId>,
    /// Props that a player has hit.
    struck: BTreeSet<EntityId>,
    rescues: usize,
    kinds: Vec<KindId>,
    trailer: Option<KindId>,
}

impl Fleet {
    /// Call before the stage is opened.
    pub fn cast(stage: &mut Stage, has_trailers: bool) -> Result<Self, LabError> {
        let suits = |model: &ModelDef| {
            matches!(model, ModelDef::Car(_) | ModelDef::Tracked(_))
                && model.body().is_some_and(|body| !body.seats.is_empty())
        };
        let kinds =
            CAST.map(|name| if name == CAST[0] { stage.cast(name, suits) } else { stage.preset(name) });
        Ok(Self {
            members: Vec::new(),
            lines: Vec::new(),
            crashed: BTreeSet::new(),
            rescued: Vec::new(),
            struck: BTreeSet::new(),
            rescues: 0,
            kinds: kinds.into_iter().collect::<Result<_, _>>()?,
            trailer: has_trailers.then(|| stage.preset("trailer")).transpose()?,
        })
    }

    /// Starts `size` players in file, on the first circuit that `draw` gives with room for them.
    pub fn enter(
        &mut self,
        (stage, rig, downs): (&mut Stage, &mut Rig, &mut Downs),
        size: usize,
        mut draw: impl FnMut(&mut Stage) -> Circuit,
    ) -> Result<(), LabError> {
        let (setting, origin) = (rig.setting(), stage.in_world(DVec3::ZERO));
        let part = |player: usize| {
            let turn = player % CAST.len();
            (self.kinds[turn], self.trailer.filter(|_| TOWERS.contains(&turn)))
        };
        let radius = |kind: KindId| f64::from(setting.kinds()[usize::from(kind.0)].radius());
        let parts: Vec<_> = (self.members.len()..).take(size).map(part).collect();
        let found = (0..1000).find_map(|_| {
            let circuit = draw(stage);
            let line = circuit.line(stage);
            let has_room = parts.iter().enumerate().all(|(rank, &(kind, trailer))| {
                let room = radius(kind) + 2.0 * trailer.map_or(0.0, radius) + 1.0;
                downs.claim(line.point(-HEADWAY * rank as f64) - origin, room)
            });
            has_room.then(|| (Arc::new(line), circuit.speed))
        });
        let (line, speed) =
            found.ok_or_else(|| LabError::Unsuitable("there is no room for so many such vehicles".into()))?;
        for (rank, (kind, trailer)) in parts.into_iter().enumerate() {
            let along = -HEADWAY * rank as f64;
            let heading_deg = Spawn::facing(DVec3::ZERO, line.direction(along)).heading_deg;
            let vehicle = stand(rig, kind, line.point(along), heading_deg)?;
            let train = trailer.map(|kind| Train::couple(rig, vehicle, kind, heading_deg)).transpose()?;
            // Followers may go a little faster, to close up.
            let speed = speed.min(if trailer.is_some() { 18.0 } else { speed }) + rank.min(1) as f64 * 2.0;
            let bot = stage.bot().along(line.clone()).at_most(speed).jostling(stage.random.u64(..));
            let player = rig.add_player(Some(vehicle), bot)?;
            let (trailer, leader) = (train.map(|train| train.trailer), (rank > 0).then(|| player - 1));
            self.members.push(Member { vehicle, trailer, leader, stranded: 0 });
        }
        self.lines.push(line);
        Ok(())
    }

    /// Call after each tick.
    pub fn observe(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (world, setting) = (rig.server.world(), rig.setting());
        let is_driven = |id: EntityId| world.get(id).is_some_and(|entity| setting.is_driven(entity.kind));
        for pair in world.impacts().iter().filter_map(|impact| Some([impact.entity, impact.other?])) {
            match pair.map(is_driven) {
                [true, true] => self.crashed.extend(pair),
                [true, false] => self.struck.extend([pair[1]]),
                [false, true] => self.struck.extend([pair[0]]),
                [false, false] => {}
            }
        }
        self.rescued.clear();
        if world.tick().is_multiple_of(setting.tick_rate().into()) {
            (0..self.members.len()).try_for_each(|player| self.rescue(rig, player))?;
        }
        Ok(())
    }

    /// Otherwise a long run would end as a scrapyard, which costs nothing to send.
    fn rescue(&mut self, rig: &mut Rig, player: usize) -> Result<(), LabError> {
        let (setting, member) = (rig.setting(), &mut self.members[player]);
        let (vehicle, body) = (member.vehicle, body_of(rig, member.vehicle));
        let is_stranded = body.up().y < 0.4 || dial(rig, vehicle, "engine_damage") >= 1.0;
        member.stranded = if is_stranded { member.stranded + 1 } else { 0 };
        let kind = kind_of(rig, &setting, vehicle);
        let is_clear = |other: &Member| {
            let reach = kind.radius() + kind_of(rig, &setting, other.vehicle).radius();
            other.vehicle == vehicle
                || body_of(rig, other.vehicle).position.distance(body.position) > reach.into()
        };
        if member.stranded >= STRANDED && self.members.iter().all(is_clear) {
            let place = body.position - setting.level().origin();
            let spawn = Spawn::facing(ground(place.x, place.z), body.forward().as_dvec3());
            rig.server.set_state(vehicle, kind.state_at(setting.level().stand(kind, &spawn))?)?;
            self.rescued.push(vehicle);
            self.rescues += 1;
        }
        Ok(())
    }

    pub fn report(&self, rig: &Rig, report: &mut Report) {
        report.note_tiers(rig);
        report.note("vehicles_crashed", self.crashed.len());
        report.note("props_struck", self.struck.len());
        report.note("rescues", self.rescues);
        report.require(report.figures.mean_speed_m_s > 4.0, "the players hardly moved");
        report.require(2 * report.vehicles.len() >= report.players.min(8), "the vehicles were not mixed");
    }
}

impl Circuit {
    /// Turned at random, from a random start, either way round.
    fn line(&self, stage: &mut Stage) -> Line {
        const POINTS: usize = 256;
        let (turn, start) = (stage.between(0.0, TAU), stage.between(0.0, TAU));
        let step = TAU / POINTS as f64 * if stage.random.bool() { 1.0 } else { -1.0 };
        let place = |index: usize| {
            let (sine, cosine) = (start + step * index as f64).sin_cos();
            let place =
                self.middle + DVec3::new(self.radii[0] * cosine, 0.0, self.radii[1] * sine).rotate_y(turn);
            ground(place.x, place.z)
        };
        line(stage, (0..POINTS).map(place), true)
    }
}

//! Thousands of things at rest cost nothing.

use fullcircle::sim::level::{Spawn, SurfaceId, TerrainDef};
use fullcircle::sim::{DVec3, KindId};

use super::stage::{Stage, VEHICLE, enter_idle};
use super::stillness::Stillness;
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "parked",
    about: "200 vehicles and 5,000 props come to rest, some on slopes",
    seconds: 30.0,
    players: (1, 1..=16),
    props: (5000, 0..=20_000),
    start,
};

const VEHICLES: usize = 200;
/// By this second everything must be asleep, and from then on nothing may be drawn moving or be sent.
const DEADLINE: f64 = 10.0;
const PROP_SPACING: f64 = 2.6;
const VEHICLE_SPACING: f64 = 9.0;
/// The ground is flat up to the middle, and then rises at this grade.
const GRADE: f64 = 0.2;
const HALF_SIZE: f64 = 400.0;

#[derive(Default)]
struct Watch {
    all_asleep_at: Option<f64>,
    /// The bits of state sent so far, and the second at which that last changed.
    last_news: (u64, f64),
    stillness: Stillness,
    /// At the deadline, and at the last tick: the seconds, all players' bytes, and the bits of state.
    marks: Option<[(f64, usize, u64); 2]>,
}

struct Parked {
    watch: Watch,
    /// The same level and players, and nothing else.
    empty: Rig,
}

fn start(mut stage: Stage) -> Started {
    let middle = stage.beyond_level() + DVec3::X * HALF_SIZE;
    let corner = [middle.x - HALF_SIZE, 0.0, -HALF_SIZE];
    let hillside =
        TerrainDef::sample(corner, 4.0, [201; 2], |x, _| (GRADE * (x - middle.x).max(0.0), SurfaceId(0)));
    stage.level().terrains.push(hillside);
    let round = ["ball", "log", "can"].map(|name| stage.prop(name));
    let steady = ["crate", "barrel", "rock", "bench"].map(|name| stage.prop(name));
    let round: Vec<KindId> = round.into_iter().collect::<Result<_, _>>()?;
    let steady: Vec<KindId> = steady.into_iter().collect::<Result<_, _>>()?;

    let (mut rig, mut empty) = (stage.open()?, stage.open()?);
    let setting = rig.setting();
    let drop_at = |stage: &mut Stage, kind: KindId, [x, z]: [f64; 2]| {
        let spawn = Spawn {
            at_m: [middle.x + x, GRADE * x.max(0.0), z],
            heading_deg: stage.between(0.0, 360.0) as f32,
        };
        let mut place = setting.level().stand(&setting.kinds()[usize::from(kind.0)], &spawn);
        place.position.y += stage.between(0.02, 0.1);
        place
    };
    for index in 0..VEHICLES {
        let cell =
            [(index % 20) as f64 - 9.5, (index / 20) as f64 + 1.0].map(|count| count * VEHICLE_SPACING);
        let place = drop_at(&mut stage, VEHICLE, cell);
        if index < stage.players {
            enter_idle(&mut rig, place)?;
            enter_idle(&mut empty, place)?;
        } else {
            rig.server.spawn(VEHICLE, place)?;
        }
    }
    let columns = (stage.props as f64).sqrt().ceil() as usize;
    for index in 0..stage.props {
        let cell = [(index % columns) as f64 - columns as f64 / 2.0 + 0.5, -((index / columns) as f64)]
            .map(|count| count * PROP_SPACING);
        // What is round would roll down the slope, as it should.
        let kinds = if cell[0] < -2.0 && stage.random.u8(..3) == 0 { &round } else { &steady };
        let kind = kinds[stage.random.usize(..kinds.len())];
        rig.server.spawn(kind, drop_at(&mut stage, kind, cell))?;
    }
    Ok((rig, Box::new(Parked { watch: Watch::default(), empty })))
}

impl Watch {
    fn observe(&mut self, rig: &Rig) {
        let now = rig.now().as_secs_f64();
        self.all_asleep_at =
            self.all_asleep_at.or(Some(now)).filter(|_| rig.server.world().awake().len() == 0);
        if rig.stats().state_bits > self.last_news.0 {
            self.last_news = (rig.stats().state_bits, now);
        }
        if now >= DEADLINE {
            self.stillness.observe(rig, 0.0, |_| false);
            let bytes = rig.meter.players.iter().map(|player| player.traffic.down).sum();
            let mark = (now, bytes, rig.stats().state_bits);
            self.marks.get_or_insert([mark; 2])[1] = mark;
        }
    }

    /// For each player since the deadline: all bytes a second, and the bytes that were about the world.
    fn bytes(&self, players: usize) -> Option<(f64, u64)> {
        let [from, to] = self.marks.filter(|[from, to]| from.0 < to.0)?;
        Some(((to.1 - from.1) as f64 / (to.0 - from.0) / players as f64, (to.2 - from.2).div_ceil(8)))
    }
}

impl Script for Parked {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.watch.observe(rig);
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        let mut in_empty = Watch::default();
        for _ in 0..self.empty.setting().ticks_in(report.seconds) {
            self.empty.tick()?;
            in_empty.observe(&self.empty);
        }
        let (bytes, state_bytes) = self.watch.bytes(report.players).unzip();
        report.note("all_asleep_s", self.watch.all_asleep_at);
        report.note("all_sent_s", self.watch.last_news.1);
        report.note("rest_motion_m", self.watch.stillness.motion);
        report.note("rest_state_bytes", state_bytes);
        report.note("rest_down_bytes_per_s", bytes);
        report.note("empty_down_bytes_per_s", in_empty.bytes(report.players).map(|bytes| bytes.0));
        report.require(
            self.watch.all_asleep_at.is_some_and(|at| at <= DEADLINE),
            "not everything was asleep within 10 s",
        );
        report.require(bytes.is_some(), "the run ended before any rest was measured; give it 15 s");
        Ok(())
    }
}

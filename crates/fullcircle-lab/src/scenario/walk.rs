//! A player on foot goes north over stairs, a slope, debris and a channel, then along a jetty onto a ferry.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fullcircle::sim::character::{CharacterControls, CharacterSignals};
use fullcircle::sim::{Body, DVec3, Definition, EntityId, PropDef, Shape, Vec3};

use super::harbour::{CROSSING, JETTY, lay_harbour};
use super::stage::{Stage, body_of, kind_of, stand};
use super::{Report, Scenario, Script, Started};
use crate::script::Cue;
use crate::{LabError, Rig};
use fullcircle_sandbox::axes::{offset_from, point_on};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "walk",
    about: "A player on foot takes stairs, slopes, debris and water, and crosses another player's moving ferry",
    seconds: 95.0,
    players: (2, 2..=2),
    props: (16, 4..=60),
    start,
};

/// Where things are along Z. The land is as high as the jetty.
const START: f64 = 305.0;
const STAIRS: f64 = 292.0;
const SLOPE: f64 = 276.0;
const DEBRIS: f64 = 262.0;
const CHANNEL: f64 = 236.0;
/// How high the stairs and the slope go.
const RISE: f64 = 1.6;
/// Someone counts as standing once their sticks have been released for this many seconds.
const STOPPING: f64 = 1.0;

struct Walk {
    person: EntityId,
    ferry: EntityId,
    debris: BTreeSet<EntityId>,
    middle: DVec3,
    done: BTreeSet<&'static str>,
    /// The walker's first predictions that the server has yet to reach, and the newest tick among them.
    predictions: (VecDeque<(u64, u64)>, u64),
    /// Ticks on static ground or in water, and those of them that were predicted exactly.
    static_ticks: [u32; 2],
    /// By player, or none for the server: since when it has shown them standing aboard, and their first place there.
    standing: BTreeMap<Option<usize>, (f64, Option<Vec3>)>,
    /// The most that they moved against the deck while standing: on the server, and in any picture.
    creep: [Option<f32>; 2],
    stood_m: f64,
}

fn height(z: f64) -> f64 {
    let (sea, channel) = ((z - 196.0) / 3.0 - 4.0, (z - CHANNEL).abs() / 3.0 - 2.85);
    sea.max(-4.0).min(channel.max(-2.0)).min(JETTY)
}

fn lay_course(stage: &mut Stage, local: DVec3) {
    let (steps, tread) = (stage.random.u32(6..=9), stage.between(0.28, 0.4));
    for step in 1..=steps {
        let (top, length) =
            (RISE * f64::from(step) / f64::from(steps), 2.0 + 2.0 * tread * f64::from(steps - step));
        stage.lay_block(
            [8.0, top as f32, length as f32],
            local + DVec3::new(0.0, JETTY + top / 2.0, STAIRS),
            [0.0; 3],
        );
    }
    let angle = stage.between(20.0, 38.0).to_radians();
    let (length, run) = (RISE / angle.sin(), RISE / angle.tan());
    for side in [1.0, -1.0] {
        let centre = local + DVec3::new(0.0, JETTY + RISE / 2.0, SLOPE + side * run / 2.0);
        stage.lay_block([8.0, 0.05, length as f32], centre, [(side * angle).to_degrees() as f32, 0.0, 0.0]);
    }
}

fn start(mut stage: Stage) -> Started {
    let (person, ferry) = (stage.person(), stage.preset("ferry")?);
    let slab =
        stage.define(Definition::prop("slab", PropDef::new(Shape::Box { size_m: [1.1, 0.2, 0.9] }, 30.0)));
    let local = stage.lay_ground(|_, z| height(z))?;
    lay_harbour(&mut stage, local);
    lay_course(&mut stage, local);
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let mut debris = BTreeSet::new();
    for index in 0..stage.props {
        let (across, along) = ((index % 4) as f64 - 1.5, (index / 4) as f64);
        let place = middle + DVec3::new(1.45 * across + 0.725, JETTY, DEBRIS + 1.45 * along - 3.0);
        debris.insert(stand(&mut rig, slab, place, stage.between(0.0, 90.0) as f32)?);
    }
    let ferry = stand(&mut rig, ferry, middle + DVec3::Z * CROSSING, 0.0)?;
    let person = stand(&mut rig, person, middle + DVec3::new(0.0, JETTY, START), 0.0)?;

    let is_past = move |z: f64| move |cue: &mut Cue| cue.body.position.z < middle.z + z;
    let go = move |speed: f64| move |cue: &mut Cue| cue.go_north(middle.x, speed);
    let cross = move |to: Vec3| move |cue: &mut Cue| cue.go(point_on(&cue.sees(ferry), to), 2.0) < 0.5;
    let walker = stage
        .routine()
        .lasting(3.0, |_| {})
        .until(is_past(STAIRS), go(2.0))
        .until(is_past(SLOPE - 6.0), go(stage.between(3.0, 6.0)))
        .lasting(0.1, |cue| cue.adjust(|controls: &mut CharacterControls| controls.jump = true))
        .until(is_past(DEBRIS - 6.0), go(2.0))
        .until(move |cue| cue.state.carrier() == Some(ferry) && cue.place_on(ferry).z < 10.0, go(6.0))
        .then(cross(Vec3::new(-2.5, 0.0, 2.0)))
        .lasting(16.0, |_| {})
        .then(cross(Vec3::new(2.0, 0.0, -9.0)))
        .finally(|_| {});
    let (detour, cruise) = (stage.between(25.0, 50.0), stage.between(3.5, 4.5));
    let skipper = stage
        .routine()
        .then(move |cue| cue.sees(person).position.distance(cue.body.position) < 25.0)
        .lasting(8.0, move |cue| cue.go_north(middle.x, 1.3))
        .until(is_past(60.0), move |cue| cue.go_north(middle.x + detour * (cue.seconds / 6.0).sin(), cruise))
        .finally(move |cue| _ = cue.go(middle + DVec3::new(350.0, 0.0, 60.0), cruise));
    rig.add_player(Some(person), walker)?;
    rig.add_player(Some(ferry), skipper)?;
    let script = Walk {
        person,
        ferry,
        debris,
        middle,
        done: BTreeSet::new(),
        predictions: Default::default(),
        static_ticks: [0; 2],
        standing: BTreeMap::new(),
        creep: [None; 2],
        stood_m: 0.0,
    };
    Ok((rig, Box::new(script)))
}

impl Walk {
    fn note_feats(&mut self, rig: &Rig, signals: CharacterSignals, is_aboard: bool) {
        let (place, deck) = (body_of(rig, self.person).position - self.middle, body_of(rig, self.ferry));
        let is_high =
            |z: f64, rise: f64| signals.is_grounded && (place.z - z).abs() < 1.0 && place.y > JETTY + rise;
        let on_deck = offset_from(&deck, place + self.middle);
        let is_on_debris =
            self.debris.iter().any(|&id| body_of(rig, id).position.distance(place + self.middle) < 0.9);
        let feats = [
            ("climb the stairs", is_high(STAIRS, RISE - 0.05)),
            ("climb the slope", is_high(SLOPE, RISE - 0.3)),
            ("stand on debris", is_on_debris && signals.is_grounded && place.y > JETTY + 0.15),
            ("swim", signals.is_swimming),
            ("cross the moving ferry", is_aboard && on_deck.z < -8.0 && deck.velocity.length() > 2.0),
        ];
        self.done.extend(feats.into_iter().filter(|feat| feat.1).map(|feat| feat.0));
    }

    /// South of the jetty's end and away from the debris, nothing but the level is within reach.
    fn judge_prediction(&mut self, rig: &Rig, hash: u64) {
        let (client, tick, (made, newest)) =
            (rig.players[0].screen(), rig.server.world().tick(), &mut self.predictions);
        let fresh = (*newest).max(tick) + 1..=client.tick().unwrap_or(0);
        made.extend(fresh.filter_map(|tick| Some((tick, client.predicted_own(tick)?.state.hash()))));
        *newest = made.back().map_or(*newest, |last| last.0);
        let predicted = made.pop_front_if(|first| first.0 == tick);
        let place = body_of(rig, self.person).position;
        let is_clear = self.debris.iter().all(|&id| body_of(rig, id).position.distance(place) > 2.0);
        if is_clear && place.z - self.middle.z > CROSSING + 14.0 && rig.now().as_secs_f64() > 3.0 {
            self.static_ticks[0] += 1;
            self.static_ticks[1] += u32::from(predicted == Some((tick, hash)));
        }
    }

    fn measure_creep(&mut self, player: Option<usize>, now: f64, bodies: Option<(Body, Body)>) {
        let Some((person, deck)) = bodies else {
            self.standing.remove(&player);
            return;
        };
        let (since, first) = self.standing.entry(player).or_insert((now, None));
        if now > *since + STOPPING {
            let place = offset_from(&deck, person.position);
            let (moved, most) =
                (first.get_or_insert(place).distance(place), &mut self.creep[usize::from(player.is_some())]);
            *most = Some(most.unwrap_or(0.0).max(moved));
        }
    }
}

impl Script for Walk {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (setting, now) = (rig.setting(), rig.now().as_secs_f64());
        let (kind, person) = (kind_of(rig, &setting, self.person), rig.server.world().get(self.person));
        let Some((state, signals)) =
            person.and_then(|person| Some((&person.state, CharacterSignals::new(kind, &person.state)?)))
        else {
            return Ok(());
        };
        let is_aboard = state.carrier() == Some(self.ferry);
        self.note_feats(rig, signals, is_aboard);
        self.judge_prediction(rig, state.hash());

        // The walker's own client is the first to know that they have set off again.
        let own = rig.players[0].screen();
        let newest = own.tick().and_then(|tick| own.predicted_own(tick)).map(|own| &own.state);
        let is_standing = is_aboard
            && newest.into_iter().chain([state]).all(|state| kind.schema().input(state) == kind.safe_input());
        let deck = body_of(rig, self.ferry);
        self.stood_m += f64::from(is_standing) * f64::from(deck.velocity.length()) * setting.tick_seconds();
        self.measure_creep(None, now, is_standing.then_some((state.body(), deck)));
        for (index, player) in rig.players.iter().enumerate() {
            let [person, deck] =
                [self.person, self.ferry].map(|id| player.screen().view().get(id).map(|drawn| drawn.body));
            self.measure_creep(Some(index), now, person.zip(deck).filter(|_| is_standing));
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        let [ticks, exact] = self.static_ticks.map(f64::from);
        report.note("static_exact_share", (ticks > 0.0).then(|| exact / ticks));
        report.note("deck_motion_m", self.creep[0]);
        report.note("drawn_deck_motion_m", self.creep[1]);
        report.note("stood_aboard_m", self.stood_m);
        for feat in
            ["climb the stairs", "climb the slope", "stand on debris", "swim", "cross the moving ferry"]
        {
            report.require(self.done.contains(feat), &format!("the player did not {feat}"));
        }
        report.require(self.stood_m > 30.0, "the player did not ride the ferry standing");
        Ok(())
    }
}

//! A player on foot jumps arrows by what their own screen shows, and the server must agree with that screen.

use std::collections::BTreeMap;

use fullcircle::sim::character::{CharacterControls, CharacterDef};
use fullcircle::sim::projectile::{ProjectileDef, ProjectileSignals};
use fullcircle::sim::{Body, DVec3, Definition, EntityId, GRAVITY, KindId, ModelDef, Quat, Vec3, def};

use super::stage::{Stage, body_of, stand};
use super::{Report, Scenario, Script, Started};
use crate::script::Cue;
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "arrow",
    about: "A player on foot jumps a projectile at the last moment that their own screen allows",
    seconds: 24.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

/// Seconds until the first arrow, and from each to the next. One flies for about the third.
const FIRST: f64 = 4.0;
const EVERY: f64 = 3.0;
const FLIGHT: f64 = 1.4;
/// The player wants this many metres of daylight, which is what a screen can show.
const DAYLIGHT: f32 = 0.01;
/// Every so many arrows they are this many seconds slow, to show that an arrow can hit.
const SLIP: (u64, f32) = (3, 0.05);

#[derive(Default)]
struct Arrow {
    /// Where it was last drawn, from the player's feet as drawn.
    drawn: Option<Vec3>,
    /// The least gap between it and the player on the screen, once it has come level with them there.
    clearance: Option<f32>,
    stuck_on_screen: bool,
    hit_on_server: bool,
}

struct Range {
    stage: Stage,
    person: EntityId,
    kind: KindId,
    arrows: BTreeMap<EntityId, Arrow>,
}

/// From a point to the surface of a person whose feet are at the origin.
fn gap(point: Vec3) -> f32 {
    let CharacterDef { radius_m, height_m, .. } = CharacterDef::default();
    point.distance(Vec3::Y * point.y.clamp(radius_m, height_m - radius_m)) - radius_m
}

/// The least gap, if a person who is standing jumps `delay` seconds after an arrow is at `place`.
fn clearance(place: Vec3, velocity: Vec3, delay: f32) -> f32 {
    let (leap, arrival) = (
        (2.0 * GRAVITY * CharacterDef::default().jump_m).sqrt(),
        -place.dot(velocity) / velocity.length_squared(),
    );
    let gaps = (-40..=40).map(|step| {
        let time = arrival + step as f32 * 0.01 / velocity.length();
        let airborne = (time - delay).max(0.0);
        gap(place + velocity * time - Vec3::Y * (leap - 0.5 * GRAVITY * airborne) * airborne)
    });
    gaps.fold(f32::INFINITY, f32::min)
}

/// Jumps in the last tick that still clears the arrow, as both are drawn.
fn dodge(cue: &mut Cue, kind: KindId) {
    let (Some(own), Some(newest), Some(setting)) =
        (cue.client.view().own(), cue.client.tick(), cue.client.setting())
    else {
        return;
    };
    let must_jump = cue.client.view().moving().filter(|drawn| drawn.kind == kind).any(|arrow| {
        let (place, velocity) = ((arrow.body.position - own.body.position).as_vec3(), arrow.body.velocity);
        let arrival = -place.dot(velocity) / velocity.length_squared();
        // The tick after the one that this input is for.
        let next_chance = ((newest as f64 + 1.0 - own.tick) * setting.tick_seconds()) as f32;
        let slip = if arrow.id.0.is_multiple_of(SLIP.0) { SLIP.1 } else { 0.0 };
        (0.0..0.4).contains(&arrival) && clearance(place, velocity, next_chance - slip) < DAYLIGHT
    });
    cue.input = CharacterControls { jump: must_jump, ..CharacterControls::default() }.into();
}

fn start(mut stage: Stage) -> Started {
    let arrow = def!(ProjectileDef { mass_kg: 0.03, gravity: 0.0, life_s: 2.5 });
    let (person, kind) =
        (stage.person(), stage.define(Definition::new("arrow", ModelDef::Projectile(arrow))));
    let local = stage.lay_plain(250.0)?;
    let mut rig = stage.open()?;
    let person = stand(&mut rig, person, stage.in_world(local), 0.0)?;
    rig.add_player(Some(person), stage.routine().finally(move |cue| dodge(cue, kind)))?;
    Ok((rig, Box::new(Range { stage, person, kind, arrows: BTreeMap::new() })))
}

impl Range {
    fn shoot(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let stage = &mut self.stage;
        let (rotation, speed) =
            (Quat::from_rotation_y(stage.between(-3.1, 3.1) as f32), stage.between(30.0, 60.0));
        let (way, height) = (rotation * Vec3::NEG_Z, stage.between(0.45, 0.8));
        let back = way.as_dvec3() * (speed * (FLIGHT + stage.between(0.0, 0.2)));
        let from = body_of(rig, self.person).position + DVec3::Y * height - back;
        let arrow =
            rig.server.spawn(self.kind, Body { velocity: way * speed as f32, ..Body::at(from, rotation) })?;
        self.arrows.insert(arrow, Arrow::default());
        Ok(())
    }

    fn watch_screen(&mut self, rig: &Rig) {
        let (view, setting) = (rig.players[0].screen().view(), rig.setting());
        for (&id, arrow) in &mut self.arrows {
            let Some((drawn, own)) = view.get(id).zip(view.own()) else { continue };
            let signals =
                setting.kind(drawn.kind).and_then(|kind| ProjectileSignals::new(kind, &drawn.state));
            arrow.stuck_on_screen |= signals.is_some_and(|signals| signals.is_spent);
            let now = (drawn.body.position - own.body.position).as_vec3();
            if let Some(then) = arrow.drawn.replace(now).filter(|then| then.length().min(now.length()) < 3.0)
            {
                let gaps = (0..=200).map(|step| gap(then.lerp(now, step as f32 / 200.0)));
                arrow.clearance = gaps.chain(arrow.clearance).reduce(f32::min);
            }
        }
    }
}

impl Script for Range {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let now = rig.now().as_secs_f64();
        if now > FIRST + EVERY * self.arrows.len() as f64 && now < self.stage.seconds - 2.0 {
            self.shoot(rig)?;
        }
        for impact in rig.server.world().impacts().iter().filter(|impact| impact.entity == self.person) {
            if let Some(arrow) = impact.other.and_then(|other| self.arrows.get_mut(&other)) {
                arrow.hit_on_server = true;
            }
        }
        self.watch_screen(rig);
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        let (cleared, struck): (Vec<&Arrow>, Vec<&Arrow>) =
            self.arrows.values().partition(|arrow| !arrow.stuck_on_screen && arrow.clearance > Some(0.0));
        let hits = |arrows: &[&Arrow]| arrows.iter().filter(|arrow| arrow.hit_on_server).count();
        let clearances = || cleared.iter().filter_map(|arrow| arrow.clearance);
        report.note("arrows", self.arrows.len());
        report.note("cleared_on_screen", cleared.len());
        report.note("cleared_on_screen_and_hit", hits(&cleared));
        report.note("struck_on_screen_and_missed", struck.len() - hits(&struck));
        report.note("least_clearance_m", clearances().reduce(f32::min));
        report.note("most_clearance_m", clearances().reduce(f32::max));
        report.require(clearances().any(|gap| gap < 0.1), "no jump cleared an arrow at the last moment");
        report.require(hits(&cleared) == 0, "an arrow that was cleared on the screen hit on the server");
        report.require(hits(&struck) > 0, "no arrow hit a jump that was too late");
        Ok(())
    }
}

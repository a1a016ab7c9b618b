//! Two players share a tank, and fire on a third. Every screen must show each shot once.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fullcircle::sim::parts::{Turret, TurretControls};
use fullcircle::sim::{DVec3, EntityId, GRAVITY, Vec3};
use fullcircle::{EventId, ViewEvent};

use super::stage::{Stage, body_of, kind_of, stand};
use super::{Report, Scenario, Script, Started};
use crate::script::Cue;
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "gunner",
    about: "One player drives a tank while another aims and fires it at a third",
    seconds: 50.0,
    players: (3, 3..=3),
    props: (0, 0..=0),
    start,
};

/// Firing starts this many seconds in, and stops this many before the end, so that every shell comes down.
const QUIET: f64 = 5.0;
/// A thumb's wander moves the aim by this many radians at full scale.
const SHAKE: f32 = 0.02;

/// What one player has been shown.
#[derive(Default)]
struct Shown {
    shots: BTreeSet<EventId>,
    withdrawn: usize,
    /// The shells in the last frame, and how often each has come into the picture.
    shells: BTreeSet<EntityId>,
    appearances: BTreeMap<EntityId, usize>,
}

impl Shown {
    fn look(&mut self, cue: &Cue, tank: EntityId) {
        let view = cue.client.view();
        for event in view.events() {
            match event {
                ViewEvent::Emitted(id, emitted) if emitted.entity == tank && emitted.name == "shot" => {
                    _ = self.shots.insert(*id)
                }
                ViewEvent::Withdrawn(id) => self.withdrawn += usize::from(self.shots.contains(id)),
                _ => {}
            }
        }
        let shells: BTreeSet<_> =
            view.moving().map(|drawn| drawn.id).filter(|id| id.maker() == Some(tank)).collect();
        shells.difference(&self.shells).for_each(|&shell| *self.appearances.entry(shell).or_default() += 1);
        self.shells = shells;
    }
}

struct Duel {
    tank: EntityId,
    target: EntityId,
    screens: [Rc<RefCell<Shown>>; 3],
    shells: BTreeSet<EntityId>,
    hits: usize,
    wrecks: usize,
    wrecked_at: Option<f64>,
    /// The most that a shot changed the tank's spin, in radians a second, and that spin a tick ago.
    recoil: f32,
    spin: Vec3,
}

/// Leads the target as it is drawn, and fires when the barrel bears.
fn aim(cue: &mut Cue, target: EntityId, may_fire: bool) -> Option<()> {
    let [across, up] = cue.wobble();
    let (turret, state) = (cue.kind.model::<Turret>()?, cue.kind.read::<Turret>(cue.state)?);
    let (own, drawn) = (cue.client.view().own()?, cue.client.view().get(target)?);
    let age = ((own.tick - drawn.tick).min(60.0) * cue.client.setting()?.tick_seconds()) as f32;
    let offset = (drawn.body.position - own.body.position).as_vec3() - own.body.rotation * turret.pivot();
    let flight = offset.length() / turret.def().muzzle_m_s;
    let drop = 0.5 * GRAVITY * turret.def().shell.gravity * flight * flight;
    let way = offset + drawn.body.velocity * (age + flight) - own.body.velocity * flight + Vec3::Y * drop;
    let mut controls = TurretControls::towards(way);
    (controls.heading, controls.elevation) =
        (controls.heading + SHAKE * across, controls.elevation + SHAKE * up);
    controls.fire = may_fire && (own.body.rotation * state.direction()).angle_between(way) < 0.01;
    cue.input = controls.into();
    Some(())
}

/// Drives round a point, to the left.
fn circle(cue: &mut Cue, centre: DVec3, radius: f64, speed: f64) {
    let outward = (cue.body.position - centre).with_y(0.0).normalize_or(DVec3::X);
    cue.go(centre + outward * radius + DVec3::Y.cross(outward) * 15.0, speed);
}

fn start(mut stage: Stage) -> Started {
    let kind = stage.preset("tank")?;
    let local = stage.lay_ground(|x, z| 0.4 * (x / 13.0).sin() * (z / 17.0).sin())?;
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let far = middle + DVec3::NEG_Z * stage.between(110.0, 170.0);
    let (tank, target) = (
        stand(&mut rig, kind, middle + DVec3::X * 40.0, 0.0)?,
        stand(&mut rig, kind, far + DVec3::X * 35.0, 0.0)?,
    );
    let screens: [Rc<RefCell<Shown>>; 3] = Default::default();
    let (speed, firing) = (stage.between(5.0, 9.0), QUIET..stage.seconds - QUIET);
    for (index, screen) in screens.iter().cloned().enumerate() {
        let firing = firing.clone();
        let routine = stage.routine().finally(move |cue| {
            screen.borrow_mut().look(cue, tank);
            match index {
                0 => circle(cue, middle, 40.0, speed),
                1 => _ = aim(cue, target, firing.contains(&cue.seconds)),
                _ => circle(cue, far, 35.0, 8.0),
            }
        });
        rig.add_player(Some(if index < 2 { tank } else { target }), routine)?;
    }
    rig.players[1].seat = 1;
    let script = Duel {
        tank,
        target,
        screens,
        shells: BTreeSet::new(),
        hits: 0,
        wrecks: 0,
        wrecked_at: None,
        recoil: 0.0,
        spin: Vec3::ZERO,
    };
    Ok((rig, Box::new(script)))
}

impl Script for Duel {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (world, setting, now) = (rig.server.world(), rig.setting(), rig.now().as_secs_f64());
        let spin = body_of(rig, self.tank).angular_velocity;
        for shell in world.made() {
            self.shells.insert(shell.id);
            self.recoil = self.recoil.max(spin.distance(self.spin));
        }
        self.spin = spin;
        let is_hit = |entity, other: Option<EntityId>| {
            entity == self.target && other.is_some_and(|other| self.shells.contains(&other))
        };
        self.hits += world.impacts().iter().filter(|impact| is_hit(impact.entity, impact.other)).count();
        let is_wreck = world
            .get(self.target)
            .is_some_and(|target| kind_of(rig, &setting, self.target).is_wreck(&target.state));
        if is_wreck && now > *self.wrecked_at.get_or_insert(now) + 2.0 {
            (self.wrecks, self.wrecked_at) = (self.wrecks + 1, None);
            rig.server.repair(self.target)?;
        }
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let screens = self.screens.each_ref().map(|screen| screen.borrow());
        let seen_once = |screen: &Shown| {
            self.shells.iter().filter(|shell| screen.appearances.get(shell) == Some(&1)).count()
        };
        report.note("turret_delay_ticks", rig.meter.players[1].input_delay());
        report.note("shots", self.shells.len());
        report.note("shots_shown", screens.iter().map(|screen| screen.shots.len()).collect::<Vec<_>>());
        report.note("shots_withdrawn", screens.iter().map(|screen| screen.withdrawn).sum::<usize>());
        report.note("shells_drawn_once", screens.iter().map(|screen| seen_once(screen)).collect::<Vec<_>>());
        report.note("hits", self.hits);
        report.note("wrecks", self.wrecks);
        report.note("recoil_rad_s", self.recoil);
        report.require(self.shells.len() >= 5 && self.hits > 0, "the gunner did not fire and hit");
        report.require(
            screens.iter().all(|screen| screen.shots.len() == self.shells.len() + screen.withdrawn),
            "a player was shown more shots than were fired, or fewer",
        );
        Ok(())
    }
}

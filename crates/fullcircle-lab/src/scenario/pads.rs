//! A game's own rules, which must all be predicted: a start signal, boost pads, pickups and rain.

use fullcircle::Scheduled;
use fullcircle::sim::level::{BoostAlong, PropPlace, Spawn, ZoneBoost, ZoneDef};
use fullcircle::sim::pickup::{GiftDef, PickupDef};
use fullcircle::sim::{DVec3, Definition, ModelDef, Shape, def};

use super::stage::{Stage, body_of};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "pads",
    about: "One player starts on a signal, and laps over boost pads and pickups. Rain begins in play",
    seconds: 90.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

/// Seconds until the start signal, which must come after measuring has begun.
const SIGNAL: f64 = 6.0;
/// Metres from one pad to the next, unless there would be over `MOST_PADS`. Pickups lie halfway between.
const SPACING: f64 = 120.0;
const MOST_PADS: f64 = 1000.0;
/// What the pads are called.
const PAD: &str = "lab pad";

#[derive(Default)]
struct Pads {
    /// The tick at which the server decides that it will rain.
    clouds_at: u64,
    pads: usize,
    pickups: usize,
    /// Both as of the last tick before the signal.
    was_measured_while_held: bool,
    speed_while_held: f32,
    wet_metres: f64,
}

fn start(mut stage: Stage) -> Started {
    let gives = vec![GiftDef::add("tuning.power", 1.0 / 128.0)];
    let upgrade = def!(PickupDef { gives, respawn_s: Some(5.0) });
    let upgrade = stage.define(Definition::new("upgrade", ModelDef::Pickup(upgrade.into())));
    let (kind, route) =
        (stage.options.setting.definitions[usize::from(upgrade.0)].name.clone(), stage.route()?);
    let count = (route.length() / SPACING).clamp(1.0, MOST_PADS).floor();
    let spacing = route.length() / count;
    let boost = def!(ZoneBoost {
        acceleration_m_s2: 12.0,
        speed_m_s: 60.0,
        lasts_s: 0.2,
        along: BoostAlong::Vehicle
    });
    for along in (0..count as usize).map(|index| (index as f64 + 0.25) * spacing) {
        let Spawn { at_m, heading_deg } = Spawn::facing(route.point(along), route.direction(along));
        let (shape, rotation_deg) = (Shape::Box { size_m: [12.0, 2.0, 3.0] }, [0.0, heading_deg, 0.0]);
        stage.level().zones.push(def!(ZoneDef {
            name: PAD.into(),
            shape,
            at_m,
            rotation_deg,
            boost: Some(boost)
        }));
        let row = along + spacing / 2.0;
        let (middle, across) = (route.point(row) + DVec3::Y, route.direction(row).cross(DVec3::Y));
        let places = [-3.0, 0.0, 3.0].map(|side| middle + across * side);
        stage.level().props.extend(places.map(|at| def!(PropPlace { kind: kind.clone(), at_m: at.into() })));
    }
    let mut rig = stage.open_with_bots(|bot| bot)?;
    let (setting, now) = (rig.setting(), rig.server.world().tick());
    rig.server.schedule(now + 1, Scheduled::Hold(true))?;
    rig.server.schedule(now + setting.ticks_in(SIGNAL), Scheduled::Hold(false))?;
    let clouds_at = now + setting.ticks_in((SIGNAL + stage.seconds) / 2.0);
    Ok((rig, Box::new(Pads { clouds_at, ..Pads::default() })))
}

impl Script for Pads {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (world, own) = (rig.server.world(), rig.players[0].entity);
        let speed = own.map_or(0.0, |own| body_of(rig, own).velocity.with_y(0.0).length());
        for event in world.events() {
            let zone = event.zone.and_then(|zone| world.level().zone(zone));
            self.pads += usize::from(Some(event.entity) == own && zone.is_some_and(|zone| zone.name == PAD));
            self.pickups += usize::from(event.name == "taken" && event.other == own);
        }
        if world.conditions().is_held {
            self.was_measured_while_held =
                rig.meter.players[0].counts_from.is_some_and(|from| from < rig.now());
            self.speed_while_held = speed;
        }
        if world.conditions().wetness == 1.0 {
            self.wet_metres += f64::from(speed) * world.setting().tick_seconds();
        }
        if world.tick() == self.clouds_at {
            rig.server.schedule(self.clouds_at + rig.server.schedule_lead(), Scheduled::Wetness(1.0))?;
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("pads_crossed", self.pads);
        report.note("pickups_taken", self.pickups);
        report.note("driven_in_rain_m", self.wet_metres);
        report.require(self.was_measured_while_held, "the start signal came before the player was measured");
        report.require(self.speed_while_held < 0.5, "the vehicle did not wait for the start signal");
        report.require(self.pads > 0, "no pad was crossed");
        report.require(self.pickups > 0, "no pickup was taken");
        report.require(self.wet_metres > 10.0, "the vehicle did not drive in the rain");
        Ok(())
    }
}

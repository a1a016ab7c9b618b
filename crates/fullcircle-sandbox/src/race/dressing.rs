//! Making a race of any level that has a lap.

use fullcircle::sim::level::{BoostAlong, PropPlace, Spawn, ZoneBoost, ZoneDef};
use fullcircle::sim::model::PartDef;
use fullcircle::sim::parts::{Boost, BoostDef};
use fullcircle::sim::pickup::{GiftDef, PickupDef, Takers};
use fullcircle::sim::{DVec3, DefError, Definition, ModelDef, SettingDef, Shape, def};

use super::Settings;
use super::course::lap_of;
use crate::Line;

/// The name of the [`Boost`] part that each car is given.
pub const BOOST: &str = "boost";
/// The name of the zones that are placed as boost pads.
pub const PAD: &str = "boost pad";
/// The name of the kind of pickup that refills a boost.
pub const REFILL: &str = "boost refill";
pub(super) const CHARGE: &str = "boost.charge";

/// Each stretch of about this many metres gets a row of refills, and a pad if it has a straight.
const STRETCH: f64 = 400.0;
const MOST_STRETCHES: f64 = 64.0;
/// The road after a pad turns by less than so many radians, in so many steps of `STEP` metres.
const STRAIGHT: (f64, u32) = (0.4, 8);
const STEP: f64 = 10.0;
/// A boost's thrust, in metres a second squared.
const THRUST: f32 = 6.0;

/// Gives each car a boost, and places pads and refills round the lap unless the level has its own. It is an error if the
/// level has no lap, or the settings are out of range.
pub fn dress(setting: &mut SettingDef, settings: &Settings) -> Result<(), DefError> {
    settings.check()?;
    let line = Line::new(lap_of(&setting.level)?, DVec3::ZERO);
    if !settings.boost {
        return Ok(());
    }
    setting.definitions.iter_mut().try_for_each(fit_boost)?;
    // The grid, at the end of the lap, is left clear.
    let free = (line.length() - STEP * f64::from(settings.places + 2)).max(line.length() / 2.0);
    let count = (free / STRETCH).round().clamp(1.0, MOST_STRETCHES);
    let stretches = (0..count as u32).map(|index| f64::from(index) * free / count);
    let length = free / count;

    if setting.level.zones.iter().all(|zone| zone.boost.is_none()) {
        let places = stretches.clone().filter_map(|from| straightest(&line, from + STEP, 0.7 * length));
        setting.level.zones.extend(places.map(|along| pad(&line, along)));
    }
    let pickups = setting.definitions.iter().filter(|kind| matches!(kind.model, ModelDef::Pickup(_)));
    let pickups: Vec<_> = pickups.map(|kind| &kind.name).collect();
    if !setting.level.props.iter().any(|prop| pickups.contains(&&prop.kind)) {
        if setting.definitions.iter().all(|kind| kind.name != REFILL) {
            setting.definitions.push(refill());
        }
        setting.level.props.extend(stretches.flat_map(|from| row(&line, from + 0.85 * length)));
    }
    Ok(())
}

fn fit_boost(definition: &mut Definition) -> Result<(), DefError> {
    if let ModelDef::Car(car) = &mut definition.model
        && car.body.parts.iter().all(|part| part.name != BOOST)
    {
        let boost = def!(BoostDef { thrust_n: THRUST * car.body.mass_kg, burn_s: 3.0 });
        car.body.parts.push(PartDef::new::<Boost>(BOOST, &boost)?);
    }
    Ok(())
}

fn refill() -> Definition {
    let gives = vec![GiftDef::add(CHARGE, 0.5)];
    let pickup = def!(PickupDef { gives, takers: Takers::WithRoom, respawn_s: Some(4.0) });
    Definition::new(REFILL, ModelDef::Pickup(pickup.into()))
}

/// Where a pad is least likely to throw a car off the road, if anywhere is straight enough.
fn straightest(line: &Line, from: f64, length: f64) -> Option<f64> {
    let turn = |along: f64| {
        let way = |step: u32| line.direction(along + STEP * f64::from(step));
        (0..STRAIGHT.1).map(|step| way(step).distance(way(step + 1))).sum::<f64>()
    };
    let places = (0..(length / STEP) as u32).map(|step| from + STEP * f64::from(step));
    let best = places.map(|along| (turn(along), along)).min_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|&(turn, _)| turn < STRAIGHT.0).map(|(_, along)| along)
}

fn pad(line: &Line, along: f64) -> ZoneDef {
    let Spawn { at_m, heading_deg } = Spawn::facing(line.point(along), line.direction(along));
    // A slope is near enough its own angle, and has the same bits on every platform.
    let pitch = (line.point(along + 3.0).y - line.point(along - 3.0).y) / 6.0;
    let boost = def!(ZoneBoost {
        acceleration_m_s2: 15.0,
        speed_m_s: 90.0,
        lasts_s: 0.3,
        along: BoostAlong::Vehicle
    });
    def!(ZoneDef {
        name: PAD.into(),
        shape: Shape::Box { size_m: [4.0, 1.5, 6.0] },
        at_m,
        rotation_deg: [pitch.to_degrees() as f32, heading_deg, 0.0],
        boost: Some(boost),
    })
}

fn row(line: &Line, along: f64) -> [PropPlace; 3] {
    let (middle, across) = (line.point(along) + DVec3::Y * 0.8, line.direction(along).cross(DVec3::Y));
    [-3.0, 0.0, 3.0]
        .map(|side| def!(PropPlace { kind: REFILL.into(), at_m: (middle + across * side).into() }))
}

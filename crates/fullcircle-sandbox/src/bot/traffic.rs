//! How fast a bot may go among other vehicles.

use fullcircle::ViewEntity;
use fullcircle::sim::{DVec3, Kind};

use super::Line;
use crate::axes::offset_from;

/// In a street, it looks this many metres along its line, and this many ahead of a vehicle that may join it.
const SIGHT: u8 = 30;
const JOINING: f64 = 14.0;
/// A vehicle this many metres from the line is on it.
const ON: f64 = 2.2;
/// The metres that it leaves between bumpers, which give the one ahead room to back up, and how hard it plans to
/// brake, in metres a second squared.
const GAP: f64 = 4.0;
const BRAKING: f64 = 1.5;
/// It leaves this many metres to one that is taking a steep climb, and may need another run at it.
const CLIMBERS_GAP: f64 = 10.0;
/// Once on its own run at a climb, it would stall if it eased off. So it follows this closely, and brakes this hard.
const CLOSE_GAP: f64 = 1.5;
const LATE_BRAKING: f64 = 4.0;
/// It makes room at this many metres a second for one that is backing towards it.
const MAKING_ROOM: f64 = 3.5;
/// One that is joining a lap gives way to those who are up to this many metres further from the junction.
const COURTESY: f64 = 5.0;

/// The speed from which it could still stop behind any vehicle that is moving in its way.
pub(super) fn speed_in_traffic<'a>(
    others: impl Iterator<Item = &'a ViewEntity>,
    own: &ViewEntity,
    kind: &Kind,
) -> f64 {
    let limits = others.filter_map(|other| {
        let offset = offset_from(&own.body, other.body.position);
        let (gap, speed) =
            (-offset.z - 3.0 * kind.radius(), other.body.velocity.dot(own.body.forward()).max(0.0));
        let is_in_the_way = offset.z < 0.0 && offset.y.abs() < 15.0 && offset.x.abs() < 3.0 - 0.3 * offset.z;
        is_in_the_way.then(|| f64::from((speed * speed + 6.0 * (gap - 0.5 * speed)).max(0.0).sqrt()))
    });
    limits.fold(f64::INFINITY, f64::min)
}

/// The same where streets wind, so that what lies ahead of its nose is no guide. Where two lines meet, the nearer
/// vehicle goes first. Nobody waits at a junction for one that has stopped, so two cannot wait for each other.
/// Below zero, it should back away.
pub(super) fn speed_in_street<'a>(
    others: impl Iterator<Item = &'a ViewEntity>,
    own: &ViewEntity,
    kind: &Kind,
    (line, along): (&Line, f64),
    is_joining: bool,
) -> f64 {
    let sight = f64::from(SIGHT).min(line.length() / if line.is_closed() { 2.0 } else { 1.0 });
    let near = others.filter(|other| other.body.position.distance(own.body.position) < sight + JOINING);
    let limits = near.filter_map(|other| {
        let (place, forward) = (other.body.position, other.body.forward().as_dvec3());
        let speed = other.body.velocity.as_dvec3().dot(forward);
        let is_behind = (place - own.body.position).dot(forward + own.body.forward().as_dvec3()) < -1.0;
        let mut ahead = (1..=SIGHT).map(f64::from).take_while(|&ahead| ahead <= sight);
        let from_line = |ahead: f64, place: DVec3| line.point(along + ahead).distance(place);
        let gap = match ahead.clone().find(|&ahead| from_line(ahead, place) < ON) {
            Some(ahead) => (!is_behind).then_some(ahead + ON / 2.0)?,
            None if speed < 1.0 || from_line(0.0, place) < ON => return None,
            None => ahead
                .find_map(|ahead| {
                    let to_go = (line.point(along + ahead) - place).dot(forward);
                    let meets =
                        (0.0..JOINING).contains(&to_go) && from_line(ahead, place + forward * to_go) < ON;
                    meets.then_some(ahead - to_go)
                })
                .filter(|&lead| lead > if is_joining { -COURTESY } else { 0.0 })?,
        };
        let (room, braking) = match (line.needs_momentum(along), line.needs_momentum(along + gap)) {
            (is_climbing, true) if !is_climbing || speed < 1.0 => (CLIMBERS_GAP, BRAKING),
            (true, _) => (CLOSE_GAP, LATE_BRAKING),
            (false, _) => (GAP, BRAKING),
        };
        let spare = gap - 2.0 * f64::from(kind.radius());
        if speed < -0.7 && spare < room.max(GAP) {
            return Some(-MAKING_ROOM);
        }
        Some((speed.max(0.0).powi(2) + 2.0 * braking * (spare - room)).max(0.0).sqrt())
    });
    limits.fold(f64::INFINITY, f64::min)
}

/// Whether backing any further would run into something.
pub(super) fn is_close_behind<'a>(
    mut all: impl Iterator<Item = &'a ViewEntity>,
    own: &ViewEntity,
    kind: &Kind,
) -> bool {
    all.any(|other| {
        let offset = offset_from(&own.body, other.body.position);
        other.id != own.id
            && offset.z > offset.x.abs()
            && offset.length() < 2.0 * kind.radius() + GAP as f32 / 4.0
    })
}

//! The way round a circuit: the fastest line, and one along each edge of the road for passing.

mod band;
mod curvature;
mod survey;

use fullcircle::sim::level::{Level, Route, Spawn};
use fullcircle::sim::{Body, DVec3, DefError, GRAVITY, Kind, ModelDef, Setting};
pub(super) use survey::Footing;
use survey::{Section, Survey};

use super::limits::leans;
use super::size::Size;

/// A lap's length, in metres.
const LENGTHS: std::ops::RangeInclusive<f64> = 30.0..=100_000.0;
const MOST_POINTS: f64 = 20_000.0;
/// What is left between a vehicle's side and the edge of the road, in metres. The second is for one that leans.
const MARGINS: [f64; 2] = [0.45, 1.4];
/// Metres over which each line is free to leave its place: the fastest while it is found, that or a given one
/// afterwards, and those along the edges.
const FREEDOM: [f64; 3] = [200.0, 2.0, 10.0];
/// Rises and dips are measured over this many metres each way, since a suspension takes up shorter ones.
const SWELL: f64 = 6.0;

/// The fastest way round a circuit for vehicles of one size. It takes a moment to find, so share it among
/// [`Racer`](super::Racer)s.
///
/// The road's edges are measured in the level: they are where its surface loses grip, or meets a step, a wall or water.
pub struct RacingLine {
    /// Along the left edge, the fastest, and along the right edge. Points with one number lie side by side.
    pub(super) lanes: [Vec<Waypoint>; 3],
    /// Between the points of the fastest.
    pub(super) spacing: f64,
}

/// One point of a lane.
#[derive(Clone, Copy)]
pub(super) struct Waypoint {
    pub at: DVec3,
    /// Of unit length.
    pub ahead: DVec3,
    /// Along the ground to the right, and out of it, in radians a metre.
    pub curvature: f64,
    pub dip: f64,
    /// What the ground must push with to hold a kilogram still: ahead, to the right and out of itself.
    pub weight: DVec3,
    pub footing: Footing,
}

impl Waypoint {
    fn mix(&self, other: &Self, share: f64) -> Self {
        Self {
            at: self.at.lerp(other.at, share),
            ahead: self.ahead.lerp(other.ahead, share).normalize_or(self.ahead),
            curvature: self.curvature + (other.curvature - self.curvature) * share,
            dip: self.dip + (other.dip - self.dip) * share,
            weight: self.weight.lerp(other.weight, share),
            footing: self.footing,
        }
    }

    /// Level, and of unit length.
    pub fn right(&self) -> DVec3 {
        self.ahead.cross(DVec3::Y).normalize_or(DVec3::X)
    }

    /// How far right of here a place is.
    pub fn offset_of(&self, place: DVec3) -> f64 {
        (place - self.at).dot(self.right())
    }
}

impl RacingLine {
    /// Round the level's first route.
    pub fn of_level(setting: &Setting, kind: &Kind) -> Result<Self, DefError> {
        Self::within(setting, setting.level(), kind)
    }

    /// The line of least curvature on the road that a closed route follows. `kind` is a car, a kart or a motorcycle.
    pub fn new(setting: &Setting, kind: &Kind, route: &Route) -> Result<Self, DefError> {
        Self::find(&survey(setting, setting.level(), kind)?, route)
    }

    /// Takes a closed route as the racing line itself.
    pub fn given(setting: &Setting, kind: &Kind, line: &Route) -> Result<Self, DefError> {
        let survey = survey(setting, setting.level(), kind)?;
        Ok(Self::through(&survey.sections(&evenly(&corners(line, survey.level)?))))
    }

    pub(super) fn within(setting: &Setting, level: &Level, kind: &Kind) -> Result<Self, DefError> {
        let missing = || DefError::new("routes", "the level has none to race round; give it a closed one");
        Self::find(&survey(setting, level, kind)?, setting.def().level.routes.first().ok_or_else(missing)?)
    }

    fn find(survey: &Survey, route: &Route) -> Result<Self, DefError> {
        let middle = survey.sections(&evenly(&corners(route, survey.level)?));
        let fastest = places(&middle, &curvature::smoothest(&middle, FREEDOM[0], |_| 0.0));
        // Measured again, square to the line itself.
        Ok(Self::through(&survey.sections(&evenly(&fastest))))
    }

    fn through(sections: &[Section]) -> Self {
        // The fastest line is only smoothed. Held to edges that were measured to a few centimetres, it would kink.
        let loose: Vec<_> =
            sections.iter().map(|section| Section { room: [-1.0, 1.0], ..*section }).collect();
        let lanes = [
            curvature::smoothest(sections, FREEDOM[2], |section| section.room[0]),
            curvature::smoothest(&loose, FREEDOM[1], |_| 0.0),
            curvature::smoothest(sections, FREEDOM[2], |section| section.room[1]),
        ];
        let points = lanes.map(|offsets| places(sections, &offsets));
        let spacing = (length(&points[1]) / sections.len() as f64).max(0.01);
        Self { lanes: points.map(|points| waypoints(sections, &points, spacing)), spacing }
    }

    /// Metres once round.
    pub fn length(&self) -> f64 {
        self.spacing * self.lanes[1].len() as f64
    }

    /// The point so many metres from the start, in world coordinates.
    pub fn point(&self, along: f64) -> DVec3 {
        self.waypoint(along, 0.0).at
    }

    /// How far from the start a place is. With `near`, only the 50 m either side of that are searched, so that a
    /// stretch of road that passes close by is not mistaken for it.
    pub fn locate(&self, place: DVec3, near: Option<f64>) -> f64 {
        let [from, to] = near.map_or([0.0, self.length()], |near| [near - 50.0, near + 50.0]);
        self.locate_between(place, from, to).rem_euclid(self.length())
    }

    /// A place on the starting grid, which is staggered and lies behind the start. Slot 0 is the pole.
    pub fn grid(&self, level: &Level, kind: &Kind, slot: usize) -> Body {
        let along = -(slot as f64 + 1.0) * (2.0 * Size::of(kind).half_length + 3.0);
        self.stand(level, kind, along, [0.2, 0.8][slot % 2])
    }

    /// A vehicle that stands on the road, and faces along it. `across` runs from 0 in the left lane to 1 in the right.
    pub fn stand(&self, level: &Level, kind: &Kind, along: f64, across: f64) -> Body {
        let [left, right] = [-1.0, 1.0].map(|lane| self.waypoint(along, lane));
        let place = left.mix(&right, across);
        level.stand(kind, &Spawn::facing(place.at - level.origin(), place.ahead))
    }

    /// The middle of the road so many metres from the start, and the line's level direction there.
    pub fn middle(&self, along: f64) -> (DVec3, DVec3) {
        (self.road(along).0.at, self.waypoint(along, 0.0).ahead.with_y(0.0).normalize_or(DVec3::NEG_Z))
    }

    /// How many metres a place is outside the lanes along the road's edges there. Between them it is below zero.
    pub fn beyond_lanes(&self, place: DVec3, along: f64) -> f64 {
        let (middle, [left, _, right]) = self.road(along);
        (left - middle.offset_of(place)).max(middle.offset_of(place) - right)
    }

    /// The numbers of the points before and after a distance, and the share of the way between them.
    pub(super) fn between(&self, along: f64) -> ([usize; 2], f64) {
        let (count, steps) = (self.lanes[1].len(), along / self.spacing);
        let index = (steps.floor() as i64).rem_euclid(count as i64) as usize;
        ([index, (index + 1) % count], steps - steps.floor())
    }

    /// `lane` runs from -1 at the left edge, through 0 on the fastest line, to 1.
    pub(super) fn waypoint(&self, along: f64, lane: f64) -> Waypoint {
        let ([from, to], share) = self.between(along);
        let on = |lane: usize| self.lanes[lane][from].mix(&self.lanes[lane][to], share);
        if lane == 0.0 { on(1) } else { on(1).mix(&on(if lane < 0.0 { 0 } else { 2 }), lane.abs()) }
    }

    /// The middle of the road, and how far right of that the left, the fastest and the right lane are.
    pub(super) fn road(&self, along: f64) -> (Waypoint, [f64; 3]) {
        let lanes = [-1.0, 0.0, 1.0].map(|lane| self.waypoint(along, lane));
        let middle = lanes[0].mix(&lanes[2], 0.5);
        (middle, lanes.map(|lane| middle.offset_of(lane.at)))
    }

    /// The result is not wrapped round, so it lies near that stretch.
    pub(super) fn locate_between(&self, place: DVec3, from: f64, to: f64) -> f64 {
        let stride = 2.0 * self.spacing;
        let tried = (0..=((to - from) / stride) as usize).map(|step| from + step as f64 * stride);
        let distance = |along: f64| self.lanes[1][self.between(along).0[0]].at.distance_squared(place);
        let nearest = tried.map(|along| (distance(along), along)).min_by(|a, b| a.0.total_cmp(&b.0));
        (0..3).fold(nearest.map_or(from, |nearest| nearest.1), |along, _| {
            let point = self.waypoint(along, 0.0);
            // Inside a bend, a short way for the place is a long way for the line.
            let scale = (1.0 - point.curvature * point.offset_of(place)).max(0.5);
            along + ((place - point.at).with_y(0.0).dot(point.ahead) / scale).clamp(-stride, stride)
        })
    }
}

fn survey<'a>(setting: &'a Setting, level: &'a Level, kind: &'a Kind) -> Result<Survey<'a>, DefError> {
    match &kind.definition().model {
        ModelDef::Car(car) => Ok(Survey { setting, level, kind, margin: MARGINS[usize::from(leans(car))] }),
        other => {
            Err(DefError::new("model", format_args!("only a \"car\" can race, not a {:?}", other.name())))
        }
    }
}

fn corners(route: &Route, level: &Level) -> Result<Vec<DVec3>, DefError> {
    if !(route.closed && LENGTHS.contains(&route.length())) {
        return Err(DefError::new("routes", "a race needs one that is closed, and from 30 m to 100 km long"));
    }
    Ok(route.points_m.iter().map(|&point| level.origin() + DVec3::from(point)).collect())
}

fn places(sections: &[Section], offsets: &[f64]) -> Vec<DVec3> {
    sections.iter().zip(offsets).map(|(section, &offset)| section.beside(offset)).collect()
}

fn legs(ring: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn length(ring: &[DVec3]) -> f64 {
    legs(ring).map(|(from, to)| from.distance(to)).sum()
}

/// Points 2 m apart, or closer on a short lap.
fn evenly(ring: &[DVec3]) -> Vec<DVec3> {
    let whole = length(ring).max(1.0);
    let count = (whole / (whole / 1000.0).clamp(1.0, 2.0)).clamp(16.0, MOST_POINTS).round();
    let (mut points, mut ahead) = (Vec::new(), 0.0);
    for (from, to) in legs(ring) {
        while ahead < from.distance(to) {
            points.push(from.lerp(to, ahead / from.distance(to)));
            ahead += whole / count;
        }
        ahead -= from.distance(to);
    }
    points.resize(count as usize, ring[0]);
    points
}

fn waypoints(sections: &[Section], points: &[DVec3], spacing: f64) -> Vec<Waypoint> {
    let count = points.len();
    let around =
        |index: usize, span: usize| [index + count - span, index, index + span].map(|at| points[at % count]);
    // The rate at which the direction changes, for each metre.
    let bend = |[a, b, c]: [DVec3; 3]| {
        ((c - b).normalize_or_zero() - (b - a).normalize_or_zero()) * 2.0
            / (a.distance(b) + b.distance(c)).max(0.01)
    };
    let waypoint = |(index, section): (usize, &Section)| {
        let [before, at, after] = around(index, 1);
        let ahead = (after - before).normalize_or(section.normal.cross(section.right));
        let right = ahead.cross(section.normal).normalize_or(section.right);
        let rising = bend(around(index, ((SWELL / spacing) as usize).clamp(1, count / 4))).y;
        let bend = bend([before, at, after]).with_y(rising);
        Waypoint {
            at,
            ahead,
            curvature: bend.dot(right),
            dip: bend.dot(section.normal),
            weight: DVec3::new(ahead.y, right.y, section.normal.y) * f64::from(GRAVITY),
            footing: section.footing,
        }
    };
    sections.iter().enumerate().map(waypoint).collect()
}

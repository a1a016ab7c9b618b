//! A line to drive along, with the speed that each part of it allows.

use fullcircle::sim::level::Route;
use fullcircle::sim::{DVec3, KindId, ModelDef, Setting, def};

/// What a bot asks of its tyres, in metres a second squared. It leaves room for the wander.
const CORNERING: f64 = 6.0;
const BRAKING: f64 = 5.0;
/// A fold in the ground may change its vertical speed by this many metres a second.
const JOLT: f64 = 1.0;
/// Routes are cut into legs of about this length, in metres.
const LEG: f64 = 3.0;
const MAX_LEGS: f64 = 200_000.0;
/// A bend's radius is measured over this many legs each way.
const BEND_SPAN: isize = 3;

/// A route in world coordinates, in even legs.
pub struct Line {
    points: Vec<DVec3>,
    speeds: Vec<f64>,
    radii: Vec<f64>,
    leg: f64,
    closed: bool,
}

impl Line {
    /// The level's first route.
    pub fn of_level(setting: &Setting) -> Option<Self> {
        setting.def().level.routes.first().map(|route| Self::over_ground(route, setting))
    }

    /// Slower at folds, where a vehicle would fly or strike the ground.
    pub(super) fn over_ground(route: &Route, setting: &Setting) -> Self {
        let mut line = Self::new(route, setting.level().origin());
        for index in 0..line.points.len() {
            let [a, b, c] = [-1, 0, 1].map(|step| line.points[line.wrap(index as isize + step)].y);
            line.speeds[index] = line.speeds[index].min((JOLT * line.leg / (a - 2.0 * b + c).abs()).max(4.0));
        }
        line.plan_braking();
        line
    }

    /// The level's first route on water for a boat, and its first route for anything else.
    pub fn for_kind(setting: &Setting, kind: KindId) -> Option<Self> {
        let ModelDef::Boat(_) = setting.kind(kind)?.definition().model else {
            return Self::of_level(setting);
        };
        let level = setting.level();
        let is_afloat = |point: &[f64; 3]| {
            let place = level.origin() + DVec3::from(*point);
            level.water_at(place, 0.0).is_some_and(|water| (water.height - place.y).abs() < 1.0)
                && level.ground_below(place + DVec3::Y * 50.0, 51.0).is_none()
        };
        let route = setting.def().level.routes.iter().find(|route| route.points_m.iter().all(is_afloat))?;
        Some(Self::new(route, level.origin()))
    }

    /// From one place to another. A bot stops at its end.
    pub fn straight(from: DVec3, to: DVec3) -> Self {
        Self::new(&def!(Route { points_m: vec![from.into(), to.into()], closed: false }), DVec3::ZERO)
    }

    /// `origin` is the level's.
    pub fn new(route: &Route, origin: DVec3) -> Self {
        let legs = (route.length() / LEG).round().clamp(1.0, MAX_LEGS);
        let leg = (route.length() / legs).max(0.01);
        let corners = route.points_m.iter().chain(route.points_m.first().filter(|_| route.closed));
        let corners: Vec<DVec3> = corners.map(|&point| origin + DVec3::from(point)).collect();
        let (mut points, mut ahead) = (vec![corners.first().copied().unwrap_or(origin)], leg);
        for pair in corners.windows(2) {
            let length = pair[0].distance(pair[1]);
            while ahead < length {
                points.push(pair[0].lerp(pair[1], ahead / length));
                ahead += leg;
            }
            ahead -= length;
        }
        points.truncate(legs as usize);
        points.extend(corners.last().filter(|_| !route.closed));
        let mut line = Self { speeds: Vec::new(), radii: Vec::new(), points, leg, closed: route.closed };
        line.plan_speeds();
        line
    }

    fn plan_speeds(&mut self) {
        let count = self.points.len() as isize;
        let radius = |index: isize| {
            let [a, b, c] =
                [-BEND_SPAN, 0, BEND_SPAN].map(|step| self.points[self.wrap(index + step)].with_y(0.0));
            let curvature = (b - a).normalize_or_zero().cross((c - b).normalize_or_zero()).length() * 2.0
                / a.distance(c).max(0.01);
            1.0 / curvature.max(1e-4)
        };
        self.radii = (0..count).map(radius).collect();
        self.speeds = self.radii.iter().map(|radius| (CORNERING * radius).sqrt()).collect();
        if !self.closed {
            self.speeds[count as usize - 1] = 0.0;
        }
        self.plan_braking();
    }

    fn plan_braking(&mut self) {
        // Twice round, so that braking for the first bend reaches back past the start.
        for index in (0..2 * self.points.len() as isize).rev() {
            let (here, next) = (self.wrap(index), self.speeds[self.wrap(index + 1)]);
            self.speeds[here] = self.speeds[here].min((next * next + 2.0 * BRAKING * self.leg).sqrt());
        }
    }

    fn wrap(&self, index: isize) -> usize {
        let count = self.points.len() as isize;
        (if self.closed { index.rem_euclid(count) } else { index.clamp(0, count - 1) }) as usize
    }

    /// Metres from end to end, or once round.
    pub fn length(&self) -> f64 {
        self.leg * (self.points.len() - usize::from(!self.closed)) as f64
    }

    /// The point so many metres along.
    pub fn point(&self, along: f64) -> DVec3 {
        let index = (along / self.leg).floor();
        let [from, to] = [0, 1].map(|step| self.points[self.wrap(index as isize + step)]);
        from.lerp(to, along / self.leg - index)
    }

    /// The level unit vector along the line there.
    pub fn direction(&self, along: f64) -> DVec3 {
        (self.point(along + self.leg) - self.point(along - self.leg)).with_y(0.0).normalize_or(DVec3::NEG_Z)
    }

    pub(super) fn speed(&self, along: f64) -> f64 {
        self.speeds[self.wrap((along / self.leg).ceil() as isize)]
    }

    /// Of the bend there, in metres.
    pub(super) fn radius(&self, along: f64) -> f64 {
        self.radii[self.wrap((along / self.leg).ceil() as isize)]
    }

    /// Whether the line passes through a place within so many metres after `along`.
    pub(super) fn leads_through(&self, place: DVec3, along: f64, metres: f64) -> bool {
        let metres = metres.min(self.length() / 2.0) as u32;
        (2..metres).step_by(2).any(|ahead| self.point(along + f64::from(ahead)).distance(place) < LEG)
    }

    /// How far along the line a place is. With `near`, only that stretch is searched, so that a road
    /// that passes close by is not mistaken for it.
    pub fn locate(&self, place: DVec3, near: Option<f64>) -> f64 {
        let stretch = near.map_or(0..self.points.len() as isize, |near| {
            // Less on a lap so short that this would reach round to its other side.
            let (index, reach) = ((near / self.leg) as isize, (self.points.len() as isize / 3).clamp(4, 16));
            let reach = if self.closed { reach } else { 16 };
            index - reach / 2..index + reach
        });
        let distance = |index: usize| self.points[index].distance_squared(place);
        let nearest =
            stretch.map(|index| self.wrap(index)).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let along = nearest.unwrap_or(0) as f64 * self.leg;
        along + (place - self.point(along)).dot(self.direction(along)).clamp(-self.leg, self.leg)
    }
}

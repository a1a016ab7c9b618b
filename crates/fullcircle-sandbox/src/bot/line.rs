//! A line to drive along, with the speed that each part of it allows.

use fullcircle::sim::level::{Route, Spawn};
use fullcircle::sim::{DVec3, Kind, KindId, ModelDef, Setting, def};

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
/// A line is narrow if a vehicle this many metres to one side would meet a wall or a drop, at this share of its points.
const ASIDE: f64 = 2.0;
const HEMMED_IN: f64 = 0.1;
const SURVEYED: usize = 100;
/// A narrow line has legs of this many metres. It asks this many metres a second squared of the tyres and the springs.
const NARROW_LEG: f64 = 1.0;
const GENTLY: f64 = 2.5;
/// The speeds on it, in metres a second. The lower rises by so much times the slope of the next so many metres,
/// to carry a vehicle up a short, steep climb.
const NARROW_SPEEDS: [f64; 2] = [3.5, 8.0];
const MOMENTUM: f64 = 12.0;
const RUN_UP: f64 = 5.0;
/// A vehicle may be unable to start on this slope, or within so many metres before it.
const STEEP: f64 = 0.25;
const STEEP_AHEAD: u8 = 8;
const GRAVITY: f64 = 9.8;

/// A route in world coordinates, in even legs.
pub struct Line {
    points: Vec<DVec3>,
    speeds: Vec<f64>,
    radii: Vec<f64>,
    leg: f64,
    closed: bool,
    is_narrow: bool,
}

impl Line {
    /// The level's first route.
    pub fn of_level(setting: &Setting) -> Option<Self> {
        setting.def().level.routes.first().map(|route| Self::over_ground(route, setting))
    }

    /// Slower where the grip is poor, and at folds, where a vehicle would fly or strike the ground.
    fn over_ground(route: &Route, setting: &Setting) -> Self {
        let mut line = Self::new(route, setting.level().origin());
        let grips = line.grips(setting);
        for (index, grip) in grips.iter().enumerate() {
            let bend = (CORNERING * grip * line.radii[index]).sqrt();
            line.speeds[index] =
                line.speeds[index].min(bend).min((JOLT * line.leg / line.fold(index)).max(4.0));
        }
        line.plan_braking(|index| BRAKING * grips[index]);
        line
    }

    /// One that must be followed closely and slowly.
    pub(super) fn narrow(route: &Route, setting: &Setting) -> Self {
        let mut line = Self { is_narrow: true, ..Self::in_legs(route, setting.level().origin(), NARROW_LEG) };
        for index in 0..line.points.len() {
            let radius = line.radii[index].min(line.leg * line.leg / line.fold(index));
            let along = index as f64 * line.leg;
            let climb =
                |from: f64| (line.point(along + from + RUN_UP).y - line.point(along + from).y) / RUN_UP;
            let climb = climb(0.0).max(climb(RUN_UP / 2.0));
            let least = (NARROW_SPEEDS[0] + MOMENTUM * climb.clamp(0.0, 0.4))
                .min((CORNERING * line.radii[index]).sqrt());
            line.speeds[index] =
                line.speeds[index].min((GENTLY * radius).sqrt().max(least).min(NARROW_SPEEDS[1]));
        }
        // A climb sheds speed by itself, so there is no need to brake ahead of it.
        let slopes: Vec<f64> =
            (0..line.points.len()).map(|index| line.slope(index as f64 * line.leg)).collect();
        line.plan_braking(|index| GENTLY + GRAVITY * slopes[index].max(0.0));
        line
    }

    /// The rise for each metre along the line there.
    fn slope(&self, along: f64) -> f64 {
        (self.point(along + 1.0).y - self.point(along - 1.0).y) / 2.0
    }

    /// Whether that is on a steep climb, or on the run up to one.
    pub(super) fn needs_momentum(&self, along: f64) -> bool {
        (0..=STEEP_AHEAD).any(|ahead| self.slope(along + f64::from(ahead)) > STEEP)
    }

    /// How much more the line rises over the leg after a point than over the one before, or less.
    fn fold(&self, index: usize) -> f64 {
        let [a, b, c] = [-1, 0, 1].map(|step| self.points[self.wrap(index as isize + step)].y);
        (a - 2.0 * b + c).abs()
    }

    /// At each point, as a share of a good road's.
    fn grips(&self, setting: &Setting) -> Vec<f64> {
        let grip = |point: &DVec3| {
            let ground = setting.level().ground_below(point + DVec3::Y, 2.0)?;
            Some(setting.def().level.surfaces.get(usize::from(ground.surface.0))?.grip)
        };
        self.points.iter().map(|point| f64::from(grip(point).unwrap_or(1.0).clamp(0.05, 1.0))).collect()
    }

    fn hems_in(&self, setting: &Setting, kind: &Kind) -> bool {
        let level = setting.level();
        let is_hemmed_in = |&along: &f64| {
            let (middle, way) = (self.point(along), self.direction(along));
            let Some(ground) = level.ground_below(middle + DVec3::Y, 2.0) else { return false };
            let right = way.cross(ground.normal.as_dvec3()).normalize_or_zero();
            let stood = level.stand(kind, &Spawn::facing(middle - level.origin(), way));
            [right, -right].into_iter().any(|side| {
                let wheel = ground.position + side * (ASIDE + f64::from(kind.corners()[1].x));
                let lifted = stood.position + side * ASIDE + DVec3::Y * 0.5;
                level.ground_below(wheel + DVec3::Y, 2.0).is_none()
                    || level.deepest_overlap(kind, lifted, stood.rotation).is_some()
            })
        };
        let places = (0..SURVEYED).map(|step| self.length() * step as f64 / SURVEYED as f64);
        places.filter(is_hemmed_in).count() as f64 >= HEMMED_IN * SURVEYED as f64
    }

    /// The level's first route on water for a boat, and its first route for anything else. Between walls or drops,
    /// a land vehicle's line is one that a bot follows slowly and closely.
    pub fn for_kind(setting: &Setting, kind: KindId) -> Option<Self> {
        let kind = setting.kind(kind)?;
        match kind.definition().model {
            ModelDef::Boat(_) => Self::on_water(setting),
            ModelDef::Car(_) | ModelDef::Tracked(_) => {
                let route = setting.def().level.routes.first()?;
                let line = Self::over_ground(route, setting);
                Some(if line.hems_in(setting, kind) { Self::narrow(route, setting) } else { line })
            }
            _ => Self::of_level(setting),
        }
    }

    fn on_water(setting: &Setting) -> Option<Self> {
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
        Self::in_legs(route, origin, LEG)
    }

    fn in_legs(route: &Route, origin: DVec3, leg: f64) -> Self {
        let legs = (route.length() / leg).round().clamp(1.0, MAX_LEGS);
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
        let mut line = Self {
            speeds: Vec::new(),
            radii: Vec::new(),
            points,
            leg,
            closed: route.closed,
            is_narrow: false,
        };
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
        self.plan_braking(|_| BRAKING);
    }

    fn plan_braking(&mut self, braking: impl Fn(usize) -> f64) {
        // Twice round, so that braking for the first bend reaches back past the start.
        for index in (0..2 * self.points.len() as isize).rev() {
            let (here, next) = (self.wrap(index), self.speeds[self.wrap(index + 1)]);
            self.speeds[here] = self.speeds[here].min((next * next + 2.0 * braking(here) * self.leg).sqrt());
        }
    }

    fn wrap(&self, index: isize) -> usize {
        let count = self.points.len() as isize;
        (if self.closed { index.rem_euclid(count) } else { index.clamp(0, count - 1) }) as usize
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed
    }

    pub(super) fn is_narrow(&self) -> bool {
        self.is_narrow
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

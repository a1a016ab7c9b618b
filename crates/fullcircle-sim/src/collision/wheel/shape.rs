//! A wheel's shape against planes, edges and points.
//!
//! The shape is a thin disc, the core, with a ball rolled all over it. That gives a tyre whose profile is a half circle.

use crate::Vec3;
use crate::numeric::float::Limit;

/// A wheel at some place. Its strut runs along `up`.
#[derive(Clone, Copy)]
pub(crate) struct PosedWheel {
    pub hub: Vec3,
    pub up: Vec3,
    pub axis: Vec3,
    /// The radii of the disc and of the ball.
    pub core: f32,
    pub crown: f32,
    /// Where a track leads from it, ahead and behind.
    pub belts: [Option<Vec3>; 2],
}

/// Where a wheel comes to rest when it is let down its strut on to something.
#[derive(Clone, Copy)]
pub(crate) struct Rest {
    /// How far its hub is then above where it was.
    pub lift: f32,
    pub normal: Vec3,
    /// From the hub to the place along a track that bears it. Zero if the wheel itself does.
    pub shift: Vec3,
}

/// How near a wheel is to something.
#[derive(Clone, Copy)]
pub(super) struct Separation {
    pub gap: f32,
    /// Towards the wheel.
    pub normal: Vec3,
}

impl PosedWheel {
    pub fn radius(&self) -> f32 {
        self.core + self.crown
    }

    pub fn moved(&self, by: Vec3) -> Self {
        Self { hub: self.hub + by, ..*self }
    }

    /// A ball or a rod meets the wheel as a point or an edge meets this.
    pub(super) fn fattened(&self, by: f32) -> Self {
        Self { crown: self.crown + by, ..*self }
    }

    /// From the hub to the point that touches a plane with this normal.
    pub fn reach(&self, normal: Vec3) -> Vec3 {
        -normal.reject_from_normalized(self.axis).normalize_or_zero() * self.core - normal * self.crown
    }

    /// How far it is from a plane.
    pub(super) fn height_over(&self, point: Vec3, normal: Vec3) -> f32 {
        let lean = normal.dot(self.axis);
        (self.hub - point).dot(normal) - self.core * (1.0 - lean * lean).at_least(0.0).sqrt() - self.crown
    }

    pub fn on_plane(&self, point: Vec3, normal: Vec3) -> Rest {
        let lift = -self.height_over(point, normal) / normal.dot(self.up).at_least(1e-3);
        Rest { lift, normal, shift: Vec3::ZERO }
    }

    /// The point that touches.
    pub fn foot(&self, rest: &Rest) -> Vec3 {
        self.hub + self.up * rest.lift + rest.shift + self.reach(rest.normal)
    }

    pub(super) fn on_point(&self, point: Vec3) -> Option<Rest> {
        let ahead = self.up.cross(self.axis).normalize_or_zero();
        let (above, offset) = (self.axis.cross(ahead), point - self.hub);
        let root = |square: f32| (square > 0.0).then(|| square.sqrt());
        let (right, along) = (offset.dot(self.axis), offset.dot(ahead));
        let bulge = root(self.crown * self.crown - right * right)?;
        let radius = self.core + bulge;
        let depth = root(radius * radius - along * along)?;
        let normal = ((above * depth - ahead * along) * (bulge / radius) - self.axis * right) / self.crown;
        let lift = (offset.dot(above) + depth) / above.dot(self.up).at_least(0.1);
        Some(Rest { lift, normal, shift: Vec3::ZERO })
    }

    pub(super) fn on_edge(&self, [from, to]: [Vec3; 2]) -> Option<Rest> {
        let (way, length) = (to - from).normalize_and_length();
        let (across, level) = way.cross(self.up).normalize_and_length();
        if level < 0.05 || length < 1e-6 {
            return self.on_point(if way.dot(self.up) > 0.0 { to } else { from });
        }
        let rest = self.on_plane(from, self.normal_on_line(from, [across.cross(way), across])?);
        match (self.foot(&rest) - from).dot(way) {
            along if along < 0.0 => self.on_point(from),
            along if along > length => self.on_point(to),
            _ => Some(rest),
        }
    }

    /// Of all the planes through a line, the one that lifts the wheel least touches it on that line. This finds it by
    /// Newton's method, in the sine of its tilt. The first guess is exact for a line along the wheel or straight across.
    fn normal_on_line(&self, point: Vec3, [above, across]: [Vec3; 2]) -> Option<Vec3> {
        let (offset, leans) = ((point - self.hub).dot(across), [above, across].map(|way| way.dot(self.axis)));
        let mut sine = -offset / (self.core * (1.0 - leans[1] * leans[1]).at_least(0.0).sqrt() + self.crown);
        if sine.abs() >= 1.0 {
            return None;
        }
        let square = (1.0 - leans[0] * leans[0] - leans[1] * leans[1]).at_least(0.0);
        let mut bracket = [-1.0, 1.0];
        for _ in 0..12 {
            let lean = (1.0 - sine * sine).sqrt() * leans[0] + sine * leans[1];
            let scale = 1.0 / (1.0 - lean * lean).at_least(1e-8).sqrt();
            let miss = offset + self.core * (sine - lean * leans[1]) * scale + self.crown * sine;
            if miss.abs() < 1e-4 * self.crown {
                break;
            }
            bracket[usize::from(miss > 0.0)] = sine;
            let next = sine - miss / (self.core * square * scale * scale * scale + self.crown);
            sine =
                if bracket[0] < next && next < bracket[1] { next } else { (bracket[0] + bracket[1]) / 2.0 };
        }
        Some(above * (1.0 - sine * sine).sqrt() + across * sine)
    }

    /// Where an edge bears the track that leads from the hub along `belt`, or the wheel at its far end.
    pub(super) fn belt_on_edge(&self, belt: Vec3, [from, to]: [Vec3; 2]) -> Option<Rest> {
        let (edge, square) = (to - from, belt.cross(to - from));
        let on_run = square.try_normalize().and_then(|normal| {
            let rest = self.on_plane(from, normal * 1.0_f32.copysign(normal.dot(self.up)));
            let offset = from - self.foot(&rest);
            let shares = [edge, belt].map(|other| offset.cross(other).dot(square) / square.length_squared());
            let is_between = shares.iter().all(|share| (0.0..=1.0).contains(share));
            is_between.then_some(Rest { shift: belt * shares[0], ..rest })
        });
        on_run.or_else(|| Some(Rest { shift: belt, ..self.moved(belt).on_edge([from, to])? }))
    }

    /// From the nearest point of the core to a point.
    fn beyond_core(&self, point: Vec3) -> Vec3 {
        let offset = point - self.hub;
        let radial = offset.reject_from_normalized(self.axis);
        offset - radial * (self.core / radial.length().at_least(self.core).at_least(1e-9))
    }

    /// An edge that goes through the core has the normal `up`.
    pub(super) fn separation(&self, [from, to]: [Vec3; 2]) -> Separation {
        let way = (to - from).normalize_or_zero();
        let (length, middle) = ((to - from).dot(way), (self.hub - from).dot(way));
        let mut span = [middle - self.core, middle + self.core].map(|along| along.within(0.0, length));
        for _ in 0..14 {
            let along = (span[0] + span[1]) / 2.0;
            span[usize::from(self.beyond_core(from + way * along).dot(way) > 0.0)] = along;
        }
        let mut beyond = self.beyond_core(from + way * ((span[0] + span[1]) / 2.0));
        if span[0] > 0.0 && span[1] < length {
            // Whatever is left along the edge would brake a wheel that slides along it.
            beyond = beyond.reject_from_normalized(way);
        }
        let distance = beyond.length();
        let normal = if distance > 0.05 * self.crown { -beyond / distance } else { self.up };
        Separation { gap: distance - self.crown, normal }
    }
}

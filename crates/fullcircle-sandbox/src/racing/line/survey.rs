//! Measuring a road in the level itself: its slope, its surface, and the room that it leaves for one vehicle.

use fullcircle::sim::level::{GroundPoint, Level, Spawn};
use fullcircle::sim::{DVec3, Kind, Quat, Setting, Vec3};

use crate::racing::size::Size;

/// How far to each side a road is followed, and in what strides, in metres.
const REACH: f64 = 12.0;
const STRIDE: f64 = 1.0;
/// The road ends at a step of this many metres, at a fold with this cosine, or at a surface with less than this share
/// of its grip.
const STEP: f64 = 0.08;
const FOLD: f32 = 0.97;
const GRIP: f32 = 0.95;
/// The road's direction is taken over this many metres each way, so that sections fan out round a sharp corner.
const FAN: f64 = 10.0;

/// What the wheels roll on.
#[derive(Clone, Copy)]
pub(in crate::racing) struct Footing {
    pub grip: f64,
    pub wetness: f32,
}

impl Footing {
    pub const DRY: Self = Self { grip: 1.0, wetness: 0.0 };

    pub fn new(setting: &Setting, ground: &GroundPoint) -> Self {
        let level = &setting.def().level;
        level.surfaces.get(usize::from(ground.surface.0)).map_or(Self::DRY, |surface| Self {
            grip: surface.grip.into(),
            wetness: surface.wetness.unwrap_or(level.wetness),
        })
    }
}

/// One cut across the road.
#[derive(Clone, Copy)]
pub(super) struct Section {
    pub at: DVec3,
    /// Unit vectors along the ground and out of it.
    pub right: DVec3,
    pub normal: DVec3,
    /// The least and the most that the vehicle's middle may be right of `at`. They are never equal.
    pub room: [f64; 2],
    pub footing: Footing,
}

impl Section {
    pub fn beside(&self, offset: f64) -> DVec3 {
        self.at + self.right * offset
    }
}

pub(super) struct Survey<'a> {
    pub setting: &'a Setting,
    pub level: &'a Level,
    pub kind: &'a Kind,
    /// Between the vehicle's side and the road's edge, in metres.
    pub margin: f64,
}

impl Survey<'_> {
    /// A section at each of a closed line's evenly spaced points.
    pub fn sections(&self, points: &[DVec3]) -> Vec<Section> {
        let (count, spacing) = (points.len(), points[0].distance(points[1]).max(0.1));
        let fan = ((FAN / spacing) as usize).clamp(1, count / 8);
        let chord = |index: usize, span: usize| {
            (points[(index + span) % count] - points[(index + count - span) % count]).with_y(0.0)
        };
        let heading =
            |index: usize| (1..=fan).map(|span| chord(index, span)).sum::<DVec3>().normalize_or(DVec3::NEG_Z);
        let half_width = Size::of(self.kind).half_width;
        let section = |index: usize| {
            let ahead = heading(index);
            // A section that is not square to the road needs more of its length for the same clearance.
            let squareness = ahead.dot(chord(index, 1).normalize_or(ahead)).max(0.5);
            let mut section = self.section(points[index], ahead, half_width / squareness);
            // On the inside of a bend, sections meet. Beyond that, the line would double back.
            let turn =
                (heading((index + 1) % count) - heading((index + count - 1) % count)).dot(section.right);
            let [left, right] = [-turn, turn].map(|turn| 1.6 * spacing / turn.max(1e-6));
            let [low, high] = section.room.map(|edge| edge.clamp(-left, right));
            section.room = [low - 0.01, high + 0.01];
            section
        };
        (0..count).map(section).collect()
    }

    fn section(&self, point: DVec3, ahead: DVec3, half_width: f64) -> Section {
        let right = ahead.cross(DVec3::Y);
        // A route's points may be far apart, with hills between them.
        let found = [1.0, 10.0].into_iter().find_map(|height| self.ground(point, height));
        let Some(ground) = found.filter(|ground| ground.normal.y > 0.3) else {
            return Section { at: point, right, normal: DVec3::Y, room: [0.0; 2], footing: Footing::DRY };
        };
        let normal = ground.normal.as_dvec3();
        let right = right.with_y(-right.dot(normal) / normal.y).normalize();
        let [left_room, right_room] = [-right, right].map(|way| {
            let on_road = self.road_reach(&ground, way) - half_width;
            self.clear_reach(&ground, ahead, way, on_road) - self.margin
        });
        let middle = (right_room - left_room) / 2.0;
        Section {
            at: ground.position,
            right,
            normal,
            room: [middle.min(-left_room), middle.max(right_room)],
            footing: Footing::new(self.setting, &ground),
        }
    }

    fn ground(&self, near: DVec3, within: f64) -> Option<GroundPoint> {
        self.level.ground_below(near + DVec3::Y * within, 2.0 * within as f32)
    }

    /// How far the road goes on in one direction.
    fn road_reach(&self, start: &GroundPoint, way: DVec3) -> f64 {
        let (least_grip, mut last) =
            (f64::from(GRIP) * Footing::new(self.setting, start).grip, (0.0, *start));
        reach(REACH, STRIDE, |distance| {
            let (normal, flat) = (last.1.normal.as_dvec3(), way.with_y(0.0) * (distance - last.0));
            let expected = last.1.position + flat.with_y(-flat.dot(normal) / normal.y);
            let is_road = |ground: &GroundPoint| {
                (ground.position.y - expected.y).abs() < STEP
                    && ground.normal.dot(last.1.normal) > FOLD
                    && ground.normal.y > 0.3
                    && Footing::new(self.setting, ground).grip >= least_grip
                    && self.level.water_at(expected, 0.0).is_none_or(|water| water.height < expected.y)
            };
            self.ground(expected, 0.5).filter(is_road).map(|ground| last = (distance, ground)).is_some()
        })
    }

    /// How far the vehicle can be moved in one direction, up to `most`, before it touches something.
    fn clear_reach(&self, start: &GroundPoint, ahead: DVec3, way: DVec3, most: f64) -> f64 {
        let stride = (1.5 * Size::of(self.kind).half_width).max(0.5);
        let heading = Spawn::facing(DVec3::ZERO, ahead).rotation();
        reach(most, stride, |distance| {
            let place = start.position + way * distance;
            let ground = self.ground(place, 1.0).unwrap_or(*start);
            // Raised, so that a dip in the road is not taken for a wall.
            let lift = ground.normal.as_dvec3() * (f64::from(self.kind.standing_height()) + STEP);
            let rotation = Quat::from_rotation_arc(Vec3::Y, ground.normal) * heading;
            self.level.deepest_overlap(self.kind, place.with_y(ground.position.y) + lift, rotation).is_none()
        })
    }
}

/// The distance up to which something holds, to a sixteenth of a stride.
fn reach(most: f64, stride: f64, mut holds: impl FnMut(f64) -> bool) -> f64 {
    let mut good = most.min(0.0);
    while good < most {
        let mut bad = most.min(good + stride);
        if holds(bad) {
            good = bad;
            continue;
        }
        for _ in 0..4 {
            let middle = good.midpoint(bad);
            *if holds(middle) { &mut good } else { &mut bad } = middle;
        }
        break;
    }
    good
}

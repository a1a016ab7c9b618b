//! Racing among others: which lane to take, and how fast to come up behind them.
//!
//! Sideways places are measured from the middle of the road, where others are expected to stay.

use fullcircle::sim::{Body, DVec3, EntityId};

use super::line::RacingLine;
use super::motion::{Motion, ramp};
use super::profile::Profile;
use super::size::Size;

/// A driver looks this many metres ahead, and behind.
pub(super) const SIGHT: [f64; 2] = [300.0, 80.0];
/// The room that it wants beside another, and the least with which it will pass, in metres.
const ELBOW_ROOM: [f64; 2] = [0.9, 0.3];
/// The gap that it keeps behind another: in metres, and in seconds more.
const HEADWAY: [f64; 2] = [1.0, 0.2];
/// It stops this many metres short of what blocks the road, to have room to steer round.
const STANDING_OFF: f64 = 6.0;
/// It changes lane at this many metres a second, reaches that at the second, and settles in the third many seconds.
const LANE_CHANGE: [f64; 3] = [2.5, 3.5, 0.6];
const LANES: [f64; 9] = [0.0, -0.25, 0.25, -0.5, 0.5, -0.75, 0.75, -1.0, 1.0];

/// Something solid that is near the driver.
pub(super) struct Other {
    pub id: EntityId,
    pub body: Body,
    pub size: Size,
}

/// Another, as it lies on the road.
struct Rival {
    id: EntityId,
    /// Between the two middles.
    ahead: f64,
    offset: f64,
    /// Along the road, and across it.
    speed: f64,
    drift: f64,
    slowing: f64,
    /// How near the two middles are when they touch end to end, and side to side.
    length: f64,
    width: f64,
}

/// The driver's own place in the race.
pub(super) struct Place<'a> {
    pub line: &'a RacingLine,
    pub profile: &'a Profile,
    pub motion: &'a Motion,
    pub along: f64,
    pub size: Size,
    /// How hard it could brake for another, in metres a second squared.
    pub braking: f64,
}

#[derive(Default)]
pub(super) struct Traffic {
    rivals: Vec<Rival>,
    /// From -1 at the left edge to 1: where it is, and where it is moving to.
    pub lane: f64,
    pub chosen: f64,
    /// How fast the first changes, and how fast that takes it to the right.
    rate: f64,
    pub drift: f64,
    /// Whoever has held it up, and the seconds for which it remembers.
    held_up_by: Option<(EntityId, f64)>,
    /// Whether the lane that it has chosen is free of all that it is catching.
    pub has_way_past: bool,
}

impl Traffic {
    /// Takes the lane that the car is in, as at a start.
    pub fn join(&mut self, line: &RacingLine, along: f64, motion: &Motion) {
        let distance = |&lane: &f64| line.waypoint(along, lane).offset_of(motion.position).abs();
        self.lane = LANES.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0.0);
        (self.chosen, self.rate) = (self.lane, 0.0);
    }

    /// Chooses a lane, and returns the fastest that the others let it go.
    pub fn plan(&mut self, place: &Place, others: &[Other], seconds: f64) -> f64 {
        self.rivals = others.iter().filter_map(|other| self.rival(place, other, seconds)).collect();
        self.held_up_by = self.held_up_by.map(|(id, left)| (id, left - seconds)).filter(|held| held.1 > 0.0);
        let (middle, lanes) = place.line.road(place.along);
        let offset = middle.offset_of(place.motion.position);
        self.choose(place, offset);

        self.change_lane(lanes, place.motion.speed, seconds);
        let limits =
            self.rivals.iter().filter_map(|rival| Some((self.speed_behind(place, offset, rival)?, rival.id)));
        let Some((limit, id)) = limits.min_by(|a, b| a.0.total_cmp(&b.0)) else { return f64::INFINITY };
        if limit < place.motion.speed + 1.0 && limit < place.profile.speed(place.line, place.along, self.lane)
        {
            self.held_up_by = Some((id, 3.0));
        }
        limit
    }

    /// Whether another will come by from behind in the next few seconds.
    pub fn is_coming(&self) -> bool {
        self.rivals.iter().any(|rival| rival.speed > 8.0 && (-3.0 * rival.speed..0.0).contains(&rival.ahead))
    }

    fn change_lane(&mut self, lanes: [f64; 3], speed: f64, seconds: f64) {
        let edge = if self.lane + 0.01 * self.chosen < 0.0 { lanes[0] } else { lanes[2] };
        let span = (edge - lanes[1]).abs();
        let ([most, acceleration, settling], scale) = (LANE_CHANGE, span.max(2.0));
        let most = most * ramp(speed, 0.0, 12.0) / scale;
        let wanted = ((self.chosen - self.lane) / settling).clamp(-most, most);
        let change = acceleration * seconds / scale;
        self.rate += (wanted - self.rate).clamp(-change, change);
        self.lane = (self.lane + self.rate * seconds).clamp(-1.0, 1.0);
        self.drift = self.rate * span;
    }

    fn rival(&self, place: &Place, other: &Other, seconds: f64) -> Option<Rival> {
        let Place { line, along, motion, .. } = *place;
        let (at, velocity) = (other.body.position, other.body.velocity.as_dvec3());
        // The road between the two is seldom over twice as long as the straight line.
        let reach = (2.0 * at.distance(motion.position) + 5.0).min(line.length() / 2.0);
        let theirs = line.locate_between(at, along - reach.min(SIGHT[1]), along + reach.min(SIGHT[0]));
        let (middle, lanes) = line.road(theirs);
        let (offset, speed) = (middle.offset_of(at), velocity.dot(middle.ahead));
        if (at - middle.at).length() > lanes[2] + 8.0 || (at.y - middle.at.y).abs() > 3.0 + offset.abs() {
            return None;
        }
        let spans = |size: Size, forward: DVec3, road: DVec3| {
            let along = forward.dot(road).abs().min(1.0);
            let across = (1.0 - along * along).sqrt();
            [
                size.half_length * along + size.half_width * across,
                size.half_width * along + size.half_length * across,
            ]
        };
        let own = spans(place.size, motion.forward, line.road(along).0.ahead);
        let [length, width] = spans(other.size, other.body.forward().as_dvec3(), middle.ahead);
        let slowing = self.rivals.iter().find(|last| last.id == other.id).map_or(0.0, |last| {
            last.slowing + (last.speed - speed - last.slowing * seconds) / (0.15 + seconds)
        });
        Some(Rival {
            id: other.id,
            ahead: theirs - along,
            offset,
            speed,
            drift: velocity.dot(middle.right()),
            slowing,
            length: length + own[0],
            width: width + own[1].min(place.size.half_width + 0.3),
        })
    }

    fn choose(&mut self, place: &Place, offset: f64) {
        let Place { line, along, profile, .. } = *place;
        let speed = place.motion.speed.max(0.0);
        let (mut blocked, mut crowded) = ([0.0; LANES.len()], [0.0; LANES.len()]);
        for rival in &self.rivals {
            let (gap, closing) = (rival.ahead - rival.length, speed - rival.speed);
            // One that is about to draw level counts as beside it already.
            let reaching = 1.5 + 0.6 * (closing * rival.ahead.signum()).max(0.0);
            let is_beside = rival.ahead.abs() < rival.length + reaching
                && (offset - rival.offset).abs() > 0.7 * rival.width;
            let is_catching = rival.ahead > 0.0
                && (gap < 4.0 * closing + STANDING_OFF * ramp(rival.speed, 3.0, 1.0) * 2.0
                    || self.held_up_by.is_some_and(|held| held.0 == rival.id));
            let meeting = (gap / closing.max(1.0)).clamp(0.3, if rival.speed < 3.0 { 10.0 } else { 1.5 });
            let times = if is_beside { [0.1, 0.5, 1.0] } else { [meeting, meeting + 0.3, meeting + 0.6] };
            for seconds in times.into_iter().filter(|_| is_beside || is_catching) {
                let lanes = line.road(along + speed * seconds).1;
                for (index, lane) in LANES.into_iter().enumerate() {
                    let apart = lane_offset(lanes, lane) - rival.offset - rival.drift * seconds.min(0.4);
                    // Beside another, it must stay on its own side.
                    let apart =
                        if is_beside { apart * (offset - rival.offset).signum() } else { apart.abs() };
                    let lacking = (rival.width + ELBOW_ROOM[0] - apart).max(0.0);
                    *if is_beside { &mut crowded[index] } else { &mut blocked[index] } += lacking;
                }
            }
        }
        let cost = |index: usize| {
            let lane = LANES[index];
            let too_fast = (speed.min(profile.speed(line, along, self.lane))
                - profile.speed(line, along, lane))
            .max(0.0);
            5.0 * crowded[index]
                + blocked[index]
                + too_fast
                + 0.6 * lane.abs()
                + 0.3 * (lane - self.chosen).abs()
        };
        let best = (0..LANES.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
        (self.chosen, self.has_way_past) =
            (LANES[best], blocked[best] < 3.0 * (ELBOW_ROOM[0] - ELBOW_ROOM[1]));
    }

    /// The fastest that it can go without running into another, if that is in its way.
    fn speed_behind(&self, place: &Place, offset: f64, rival: &Rival) -> Option<f64> {
        let (speed, gap) = (place.motion.speed.max(0.0), rival.ahead - rival.length);
        let meeting =
            (gap / (speed - rival.speed).max(1.0)).clamp(0.3, if rival.speed < 3.0 { 10.0 } else { 1.0 });
        let planned = lane_offset(place.line.road(place.along + speed * meeting).1, self.lane);
        let theirs = [rival.offset, rival.offset + rival.drift * meeting.min(0.7)];
        let apart = (offset.min(planned) - theirs[0].max(theirs[1]))
            .max(theirs[0].min(theirs[1]) - offset.max(planned));
        if rival.ahead <= 0.0 || apart > rival.width + ELBOW_ROOM[1] {
            return None;
        }
        let standing_off = if self.has_way_past { 0.0 } else { STANDING_OFF * ramp(rival.speed, 3.0, 1.0) };
        let room = gap - HEADWAY[0] - HEADWAY[1] * speed - standing_off;
        let closing = (room / 0.7).min((2.0 * place.braking * room.max(0.0)).sqrt()).max(-4.0);
        Some((rival.speed - 0.5 * rival.slowing.max(0.0) + closing).max(0.0))
    }
}

fn lane_offset([left, fastest, right]: [f64; 3], lane: f64) -> f64 {
    fastest + (if lane < 0.0 { left } else { right } - fastest) * lane.abs()
}

//! Where a bot should go. The best placed of a team attacks, one follows up, and one keeps goal.

use fullcircle::sim::{GRAVITY, Vec3};

use super::situation::{Mover, Situation};

/// Metres a second: more than a car can do, even with boost.
pub const FLAT_OUT: f32 = 40.0;
/// From the middle of a car to its nose, in metres.
const NOSE: f32 = 1.4;
/// The metres that a bot keeps from a ball that is a team-mate's, and from a team-mate.
const BALL_ROOM: f32 = 8.0;
const MATE_ROOM: f32 = 5.0;

/// What to do with the car.
pub struct Aim {
    /// The way to drive.
    pub heading: Vec3,
    /// In metres a second. Below zero, it backs away with its nose that way.
    pub speed: f32,
    pub jumps: bool,
}

/// Radians to the right, from one level direction to another.
pub fn angle(from: Vec3, to: Vec3) -> f32 {
    (-from.cross(to).y).atan2(from.x * to.x + from.z * to.z)
}

fn turned(direction: Vec3, angle: f32) -> Vec3 {
    direction * angle.cos() + direction.cross(Vec3::Y) * angle.sin()
}

/// The level direction and the distance from one point to another.
fn towards(from: Vec3, to: Vec3) -> (Vec3, f32) {
    let way = (to - from).with_y(0.0);
    (way.normalize_or(Vec3::NEG_Z), way.length())
}

impl Situation {
    pub fn aim(&self) -> Aim {
        let cost = self.cost(&self.own);
        let Some(attacker) = self.mates.iter().min_by(|a, b| self.cost(a).total_cmp(&self.cost(b))) else {
            return self.attack();
        };
        if cost <= self.cost(attacker) {
            return self.attack();
        }
        let from_goal = |car: &Mover| towards(car.at, Vec3::Z * self.pitch.half_length).1;
        let mut others = self.mates.iter().filter(|mate| !std::ptr::eq(*mate, attacker));
        if others.all(|mate| from_goal(mate) > from_goal(&self.own)) {
            self.keep_goal()
        } else {
            self.follow_up()
        }
    }

    /// About how many metres of driving a car is from a useful touch. Each of a team works out the same for all of them.
    fn cost(&self, car: &Mover) -> f32 {
        let ball = self.ball_in(0.5);
        let (way, distance) = towards(car.at, ball);
        let wrong_side = (ball.z - car.at.z).clamp(0.0, 8.0);
        distance + 2.0 * wrong_side + 3.0 * angle(car.forward, way).abs() - 0.4 * car.velocity.dot(way)
    }

    /// Where the ball will be, with its drag and its bounces off the ground roughly allowed for.
    fn ball_in(&self, seconds: f32) -> Vec3 {
        let (ball, radius) = (&self.ball, self.ball_radius);
        let slowing = 1.0 + 0.012 * ball.velocity.length() * seconds;
        let height = ball.at.y - radius + (ball.velocity.y - 0.5 * GRAVITY * seconds) * seconds;
        let height = if height < 0.0 { (-0.4 * height).min(0.4 * (ball.at.y - radius)) } else { height };
        self.within(ball.at + ball.velocity * seconds / slowing, radius).with_y(radius + height)
    }

    /// The nearest point that is so far inside the walls. The goals are open.
    fn within(&self, point: Vec3, margin: f32) -> Vec3 {
        let is_in_mouth = point.x.abs() < self.pitch.goal.x / 2.0 - margin;
        let length = self.pitch.half_length + if is_in_mouth { 2.0 } else { -margin };
        let most = Vec3::new(self.pitch.half_width - margin, f32::MAX, length);
        point.clamp(-most, most)
    }

    fn attack(&self) -> Aim {
        let (own, reach) = (&self.own, NOSE + self.ball_radius);
        let pace = own.velocity.length().max(9.0);
        let meeting =
            |seconds: f32| ((towards(own.at, self.ball_in(seconds)).1 - reach) / pace).clamp(0.0, 2.0);
        let seconds = (0..4).fold(meeting(0.0), |seconds, _| (seconds + meeting(seconds)) / 2.0);
        let ball = self.ball_in(seconds);
        let (way, distance) = towards(own.at, ball);
        let shot = self.shot(ball, way);
        let off_line = angle(shot, way);
        // Near its own goal, there is no time to line up.
        let is_cramped = ball.z < 0.5 * self.pitch.half_length
            && off_line.abs() > 0.3 + 0.15 * (distance - reach).max(0.0);
        if off_line.abs() > if is_cramped { 0.9 } else { 1.5 } {
            // It is on the wrong side, so it passes wide of the ball.
            let side = turned(shot, -off_line.signum() * 1.57);
            let behind = self.within(ball - shot * 10.0 + side * 5.0, 2.5);
            let heading = self.round(towards(own.at, behind).0, ball, reach + 1.5);
            return Aim { heading, speed: 9.0 + 0.8 * towards(own.at, behind).1, jumps: false };
        }
        if is_cramped && angle(own.forward, way).abs() < 1.8 {
            // From here it would only push the ball wide. It lets that run on, or backs onto the line.
            let is_running = self.ball.velocity.dot(way) > 3.0;
            let (swing, speed) = if is_running { (off_line, 3.0) } else { (-off_line, -5.0) };
            return Aim { heading: turned(way, swing.clamp(-0.7, 0.7)), speed, jumps: false };
        }
        // Turning away by the angle that it is off line makes an arc, which meets the ball along the shot.
        // The ball leaves square to the nose, so at the last it turns back.
        let swing = (1.3 * off_line).clamp(-1.0, 1.0) * ((distance - reach - 1.2) / 3.0).clamp(-0.4, 1.0);
        let arc_speed = (10.0 * distance / (2.0 * off_line.sin().abs()).max(0.01)).sqrt().max(6.0);
        let speed = if distance < reach + 2.5 { FLAT_OUT } else { arc_speed.min(FLAT_OUT) };
        let rise = ball.y - self.ball_radius;
        let heading = towards(own.at, self.within(own.at + turned(way, swing) * distance.min(8.0), 1.5)).0;
        Aim {
            heading,
            // It waits for a ball that is too high to reach.
            speed: if rise > 3.2 { (distance - reach).max(0.0) } else { speed },
            jumps: (1.0..3.2).contains(&rise)
                && (0.15..0.5).contains(&seconds)
                && angle(own.forward, way).abs() < 0.3,
        }
    }

    /// The useful way to send the ball that is nearest to the way that the car comes at it.
    fn shot(&self, ball: Vec3, way: Vec3) -> Vec3 {
        let (length, post) = (self.pitch.half_length, self.pitch.goal.x / 2.0);
        let (at_goal, distance) = towards(ball, Vec3::NEG_Z * (length + 2.0));
        let (away, danger) = towards(Vec3::Z * (length + 2.0), ball);
        let is_by_wall = ball.x.abs() > self.pitch.half_width - 6.0;
        let (middle, slack) = match () {
            () if danger < 0.55 * length => (away, 1.2),
            () if is_by_wall && ball.z > -0.6 * length => (Vec3::NEG_Z, 0.5),
            () => (at_goal, (0.4 * post / distance).atan()),
        };
        turned(middle, angle(middle, way).clamp(-slack, slack))
    }

    fn keep_goal(&self) -> Aim {
        let (length, post) = (self.pitch.half_length, self.pitch.goal.x / 2.0);
        let depth = (length - 3.0).min(self.ball.at.z + 1.2 * length);
        self.take_up(Vec3::new((0.3 * self.ball.at.x).clamp(-0.6 * post, 0.6 * post), 0.0, depth))
    }

    fn follow_up(&self) -> Aim {
        let ball = self.ball_in(1.0);
        let post = Vec3::new(0.3 * ball.x, 0.0, ball.z + 18.0);
        // Deep in its own half, it waits beside the goal and leaves the mouth to the keeper.
        let deepest = self.pitch.half_length - 12.0;
        let post = if post.z > deepest { Vec3::new(-14.0_f32.copysign(ball.x), 0.0, deepest) } else { post };
        let nearest = |a: &&Vec3, b: &&Vec3| a.distance(self.own.at).total_cmp(&b.distance(self.own.at));
        let refills = self.refills.iter().filter(|refill| refill.distance(ball) > 1.5 * BALL_ROOM);
        match refills.min_by(nearest).filter(|_| self.charge < 0.3) {
            Some(&refill) => self.keeping_clear(refill, 14.0),
            None => self.take_up(post),
        }
    }

    /// Drives to a place, and waits there facing the ball.
    fn take_up(&self, post: Vec3) -> Aim {
        let (distance, to_ball) = (towards(self.own.at, post).1, towards(self.own.at, self.ball.at).0);
        let off = angle(self.own.forward, to_ball).abs();
        match distance < 7.0 {
            true => Aim { heading: to_ball, speed: if off > 0.7 { 4.0 } else { 0.0 }, jumps: false },
            false => self.keeping_clear(post, (12.0 * (distance - 5.0)).sqrt()),
        }
    }

    fn keeping_clear(&self, place: Vec3, speed: f32) -> Aim {
        let heading = towards(self.own.at, place).0;
        let ahead = |mate: &Mover| mate.at + mate.velocity * 0.4;
        let heading =
            self.mates.iter().fold(heading, |heading, mate| self.round(heading, ahead(mate), MATE_ROOM));
        Aim { heading: self.round(heading, self.ball_in(0.4), BALL_ROOM), speed, jumps: false }
    }

    /// Bends a heading so that it passes something near with room to spare.
    fn round(&self, heading: Vec3, obstacle: Vec3, room: f32) -> Vec3 {
        let (way, distance) = towards(self.own.at, obstacle);
        let (off, needed) = (angle(way, heading), (room / distance).min(1.0).asin());
        if distance < room + 12.0 && off.abs() < needed { turned(way, needed.copysign(off)) } else { heading }
    }
}

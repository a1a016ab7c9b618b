//! The field of play, as a level's two goals mark it out.

use fullcircle::sim::level::{Level, Spawn, ZoneDef};
use fullcircle::sim::{Body, DVec3, Quat, Ray, Shape, Vec3, World};

use super::{BallError, Team};

/// A pitch's width, as a share of its length.
pub(super) const WIDTH_SHARE: f32 = 0.65;
/// Metres from one goal line to the other.
const LENGTHS: std::ops::RangeInclusive<f32> = 40.0..=400.0;

/// The ground at the centre spot is within this many metres of the goals' floors.
const LEVELNESS: f32 = 0.5;

/// The pitch from one team's side. In its axes the centre spot is zero, and that team attacks towards -Z.
#[derive(Clone, Copy)]
pub(super) struct Pitch {
    centre: DVec3,
    rotation: Quat,
    pub half_length: f32,
    pub half_width: f32,
    /// Width, height and depth.
    pub goal: Vec3,
}

impl Pitch {
    /// From blue's side.
    pub fn of(level: &Level) -> Result<Self, BallError> {
        Self::between(level.zones().map(|(_, zone)| zone), level.origin())
    }

    pub fn between<'a>(zones: impl Iterator<Item = &'a ZoneDef>, origin: DVec3) -> Result<Self, BallError> {
        let mut goals = [None; 2];
        for zone in zones {
            let team = Team::BOTH.into_iter().find(|team| team.goal() == zone.name);
            if let (Some(team), Shape::Box { size_m }) = (team, &zone.shape) {
                goals[team as usize].get_or_insert((DVec3::from(zone.at_m), Vec3::from(*size_m)));
            }
        }
        let [blue, orange] = Team::BOTH.map(|team| goals[team as usize].ok_or(BallError::NoGoal(team)));
        let ((blue, goal), (orange, other)) = (blue?, orange?);
        let length = (orange - blue).with_y(0.0).length() as f32 - goal.z;
        if goal != other || !LENGTHS.contains(&length) || (blue.y - orange.y).abs() > 0.5 {
            return Err(BallError::BadGoals);
        }
        Ok(Self {
            centre: origin + (blue + orange) / 2.0 - DVec3::Y * f64::from(goal.y / 2.0),
            rotation: Spawn::facing(blue, orange - blue).rotation(),
            half_length: length / 2.0,
            half_width: length / 2.0 * WIDTH_SHARE,
            goal,
        })
    }

    /// Otherwise the ball would be put down under the ground, or above it, at every kick-off.
    pub fn check_ground(&self, world: &World) -> Result<(), BallError> {
        let down = Ray::new(self.to_world(Vec3::Y * self.goal.y), Vec3::NEG_Y, self.goal.y + LEVELNESS).ok();
        let ground = down.and_then(|down| world.cast_ray(&down, |_| false));
        ground.filter(|hit| hit.distance >= self.goal.y - LEVELNESS).map(drop).ok_or(BallError::NoGround)
    }

    /// From blue's side to a team's.
    pub fn for_team(self, team: Team) -> Self {
        let about_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
        if team == Team::Blue { self } else { Self { rotation: self.rotation * about_turn, ..self } }
    }

    pub fn to_world(self, point: Vec3) -> DVec3 {
        self.centre + (self.rotation * point).as_dvec3()
    }

    pub fn point(&self, place: DVec3) -> Vec3 {
        self.direction((place - self.centre).as_vec3())
    }

    pub fn direction(&self, in_world: Vec3) -> Vec3 {
        self.rotation.inverse() * in_world
    }

    /// Where the team's first, second or third car stands at a kick-off: to take it, to follow up, and in goal.
    pub fn start(&self, slot: usize) -> DVec3 {
        let [across, along] = [[-0.25, 0.45], [0.4, 0.65], [0.0, 0.88]][slot % 3];
        self.to_world(Vec3::new(across * self.half_width, 0.0, along * self.half_length))
    }

    /// Whether the whole of a ball is over the line of the goal that the team attacks.
    pub fn is_goal(&self, ball: &Body, radius: f32) -> bool {
        let at = self.point(ball.position);
        let beyond = -at.z - self.half_length;
        (radius..self.goal.z + radius).contains(&beyond)
            && at.x.abs() < self.goal.x / 2.0
            && at.y < self.goal.y
    }

    /// Whether something is well away from the pitch, as it can be on a level with no walls.
    pub fn is_out(&self, body: &Body) -> bool {
        let at = self.point(body.position);
        at.x.abs() > self.half_length || at.z.abs() > self.half_length + self.goal.z + 2.0 || at.y < -5.0
    }
}

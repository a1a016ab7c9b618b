//! A chase camera for any engine.

use std::f32::consts::{PI, TAU};

use fullcircle_sim::level::Level;
use fullcircle_sim::{Body, DVec3, Kind, Quat, Ray, Vec3};

/// Seconds in which each lag shrinks by a factor of e: of place, of velocity, of heading, and of a
/// distance that an obstacle had cut short.
const PLACE_TIME: f32 = 0.12;
const VELOCITY_TIME: f32 = 0.2;
const HEADING_TIME: f32 = 0.22;
const RECOVERY_TIME: f32 = 0.4;
/// Past this many metres, the subject has been teleported.
const TELEPORT: f64 = 15.0;
/// Metres that it keeps from whatever would come between it and its subject.
const CLEARANCE: f32 = 0.4;

/// Where a camera is. It looks along its own -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraPose {
    /// In world coordinates.
    pub position: DVec3,
    /// From its own axes to the world's.
    pub rotation: Quat,
}

/// Floats behind a drawn body. It follows that body's velocity and only drifts towards its position, so a
/// correction, which moves a body without speeding it up, hardly shows.
///
/// ```
/// # use fullcircle::{ChaseCamera, sim::{Body, DVec3, Quat}};
/// # let drawn = Body::at(DVec3::ZERO, Quat::IDENTITY);
/// let mut camera = ChaseCamera::default();
/// // In each frame, with a body from the client's view and perhaps its level:
/// let pose = camera.follow(&drawn, None, 1.0 / 60.0);
/// assert!(pose.position.z > 5.0);
/// ```
#[derive(Clone, Debug)]
pub struct ChaseCamera {
    /// Metres from the point that it looks at. Default 7.
    pub distance: f32,
    /// How far that point is above the body's centre of mass, in metres. Default 1.
    pub height: f32,
    /// Radians that it looks down. Default 0.2.
    pub pitch: f32,
    /// Radians that it is turned to the left, from looking the way that the body faces.
    pub yaw: f32,
    /// Without this, `yaw` is from -Z, which suits someone on foot or a gunner. Default true.
    pub turns_with_body: bool,
    motion: Option<Motion>,
}

#[derive(Clone, Copy, Debug)]
struct Motion {
    place: DVec3,
    velocity: Vec3,
    heading: f32,
    /// The share of its distance that is clear.
    reach: f32,
}

impl Default for ChaseCamera {
    fn default() -> Self {
        Self { distance: 7.0, height: 1.0, pitch: 0.2, yaw: 0.0, turns_with_body: true, motion: None }
    }
}

impl ChaseCamera {
    /// Sets its distance and height to suit something of this kind.
    pub fn frame(&mut self, kind: &Kind) {
        let [low, high] = kind.corners();
        (self.distance, self.height) = (2.5 + 0.95 * (high - low).length(), high.y + 0.25);
    }

    /// Moves it on by a frame of so many seconds. With a level, it keeps in front of the ground and of walls.
    pub fn follow(&mut self, body: &Body, level: Option<&Level>, seconds: f32) -> CameraPose {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let share = |time: f32| 1.0 - (-seconds / time).exp();
        let forward = body.forward();
        let facing = (-forward.x).atan2(-forward.z);
        let coasted = self.motion.map(|mut motion| {
            motion.velocity = motion.velocity.lerp(body.velocity, share(VELOCITY_TIME));
            motion.place += (motion.velocity * seconds).as_dvec3();
            motion
        });
        let fresh = Motion { place: body.position, velocity: body.velocity, heading: facing, reach: 1.0 };
        let mut motion =
            coasted.filter(|motion| motion.place.distance(body.position) < TELEPORT).unwrap_or(fresh);
        motion.place = motion.place.lerp(body.position, share(PLACE_TIME).into());
        // A body that points up or down has no heading worth following.
        let turn =
            ((facing - motion.heading + PI).rem_euclid(TAU) - PI) * forward.with_y(0.0).length_squared();
        motion.heading = (motion.heading + turn * share(HEADING_TIME)) % TAU;

        let heading = self.yaw + if self.turns_with_body { motion.heading } else { 0.0 };
        let rotation = Quat::from_rotation_y(heading) * Quat::from_rotation_x(-self.pitch);
        let (focus, back) = (motion.place + DVec3::Y * f64::from(self.height), rotation * Vec3::Z);
        let ray = Ray::new(focus, back, self.distance + CLEARANCE).ok();
        let hit = level.zip(ray).and_then(|(level, ray)| level.cast_ray(&ray));
        let clear = hit.map_or(1.0, |hit| ((hit.distance - CLEARANCE) / self.distance).max(0.05));
        motion.reach = (motion.reach + (1.0 - motion.reach) * share(RECOVERY_TIME)).min(clear);
        self.motion = Some(motion);
        CameraPose { position: focus + (back * self.distance * motion.reach).as_dvec3(), rotation }
    }

    /// The way that its subject has lately faced, in radians to the left of -Z.
    pub fn heading(&self) -> f32 {
        self.motion.map_or(0.0, |motion| motion.heading)
    }
}

#[cfg(test)]
mod tests {
    use fullcircle_sim::def;
    use fullcircle_sim::level::{LevelDef, MeshDef, Surface, SurfaceId};

    use super::*;

    #[test]
    fn it_trails_a_steady_body_by_the_same_distance_at_any_frame_rate() {
        for rate in [30.0, 60.0, 144.0] {
            let mut body = Body { velocity: Vec3::NEG_Z * 50.0, ..Body::at(DVec3::ZERO, Quat::IDENTITY) };
            let mut camera = ChaseCamera::default();
            for _ in 0..200 {
                body.position += (body.velocity / rate).as_dvec3();
                let gap = camera.follow(&body, None, 1.0 / rate).position.distance(body.position + DVec3::Y);
                assert!((gap - 7.0).abs() < 0.001, "{gap}");
            }
        }
    }

    #[test]
    fn it_keeps_in_front_of_a_wall_and_goes_with_a_teleport() {
        let vertices_m = vec![[-20.0, -5.0, 0.0], [20.0, -5.0, 0.0], [0.0, 30.0, 0.0]];
        let wall = def!(MeshDef {
            at_m: [0.0, 0.0, 3.0],
            vertices_m,
            triangles: vec![[0, 1, 2]],
            surface: SurfaceId(0)
        });
        let def =
            def!(LevelDef { name: "wall".into(), surfaces: vec![Surface::asphalt()], meshes: vec![wall] });
        let (level, mut camera) = (Level::new(&def).unwrap(), ChaseCamera::default());
        let mut place = |x: f64, seconds: f32| {
            camera.follow(&Body::at(DVec3::X * x, Quat::IDENTITY), Some(&level), seconds).position
        };
        assert!((2.5..2.7).contains(&place(0.0, 0.01).z));
        assert!(place(500.0, 0.01).distance(DVec3::new(500.0, 2.39, 6.86)) < 0.01);
        assert!(place(500.0, f32::NAN).is_finite());
    }
}

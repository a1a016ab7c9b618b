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
/// The same for its tilt: towards steep ground, and back to upright once there is none.
const TILT_TIME: f32 = 0.1;
const RIGHTING_TIME: f32 = 0.35;
/// The slopes, in radians, from which it begins to tilt with the ground, and from which it does so wholly.
const STEEP: [f32; 2] = [0.35, 0.7];
/// Ground counts if it is this many metres under the subject, past the camera's own `height`.
const GROUND_REACH: f32 = 1.0;
/// From a seat to the top of its occupant's head, in metres.
const SEATED_HEIGHT: f32 = 0.75;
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
/// correction, which moves a body without speeding it up, hardly shows. It stays upright, but on a wall or in a loop
/// of the level, where it tilts with the ground.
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
    /// From the axes in which it is upright to the world's. `heading` is in the first.
    tilt: Quat,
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
        // On a kart or a motorcycle, the rider is the tallest part.
        let rider = kind.seats().first().filter(|_| kind.is_vehicle()).map(|seat| seat.y + SEATED_HEIGHT);
        (self.distance, self.height) =
            (2.5 + 0.95 * (high - low).length(), high.y.max(rider.unwrap_or(high.y)) + 0.25);
    }

    /// After [`frame`](Self::frame), draws back and up to see over a trailer that this kind tows. Call it for each.
    pub fn frame_trailer(&mut self, kind: &Kind, trailer: &Kind) {
        let [low, high] = trailer.corners();
        self.distance += 0.9 * (high.z - low.z);
        self.height = self.height.max(high.y + trailer.standing_height() - kind.standing_height() + 0.25);
    }

    /// Moves it on by a frame of so many seconds. With a level, it keeps in front of the ground and of walls.
    pub fn follow(&mut self, body: &Body, level: Option<&Level>, seconds: f32) -> CameraPose {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let share = |time: f32| 1.0 - (-seconds / time).exp();
        let steep_up = level.filter(|_| self.turns_with_body).and_then(|level| self.steep_up(body, level));
        let coasted = self.motion.map(|mut motion| {
            let arc = Quat::from_rotation_arc(motion.tilt * Vec3::Y, steep_up.unwrap_or(Vec3::Y));
            let turn = Quat::IDENTITY.slerp(arc, share(steep_up.map_or(RIGHTING_TIME, |_| TILT_TIME)));
            motion.tilt = (turn * motion.tilt).normalize();
            if steep_up.is_some() {
                // Or it would lag outwards in a loop, and through the track.
                motion.velocity = turn * motion.velocity;
            }
            motion.velocity = motion.velocity.lerp(body.velocity, share(VELOCITY_TIME));
            motion.place += (motion.velocity * seconds).as_dvec3();
            motion
        });
        let fresh = Motion {
            place: body.position,
            velocity: body.velocity,
            tilt: Quat::IDENTITY,
            heading: heading_of(body.forward()),
            reach: 1.0,
        };
        let mut motion =
            coasted.filter(|motion| motion.place.distance(body.position) < TELEPORT).unwrap_or(fresh);
        motion.place = motion.place.lerp(body.position, share(PLACE_TIME).into());
        let (up, forward) = (motion.tilt * Vec3::Y, motion.tilt.inverse() * body.forward());
        // What it looks at never sinks below its subject, where the ground may be.
        let sunk = (body.position - motion.place).as_vec3().dot(up) - self.height.max(0.0);
        motion.place += (up * sunk.max(0.0)).as_dvec3();
        // A body that points up or down has no heading worth following.
        let turn = ((heading_of(forward) - motion.heading + PI).rem_euclid(TAU) - PI)
            * forward.with_y(0.0).length_squared();
        motion.heading = (motion.heading + turn * share(HEADING_TIME)) % TAU;

        let base = if self.turns_with_body { motion.facing() } else { Quat::IDENTITY };
        let rotation = base * Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch);
        let (focus, back) = (motion.place + (up * self.height).as_dvec3(), rotation * Vec3::Z);
        let ray = Ray::new(focus, back, self.distance + CLEARANCE).ok();
        let hit = level.zip(ray).and_then(|(level, ray)| level.cast_ray(&ray));
        let clear = hit.map_or(1.0, |hit| ((hit.distance - CLEARANCE) / self.distance).max(0.05));
        motion.reach = (motion.reach + (1.0 - motion.reach) * share(RECOVERY_TIME)).min(clear);
        self.motion = Some(motion);
        CameraPose { position: focus + (back * self.distance * motion.reach).as_dvec3(), rotation }
    }

    /// The way that its subject has lately faced, in radians to the left of -Z.
    pub fn heading(&self) -> f32 {
        self.motion.map_or(0.0, |motion| heading_of(motion.facing() * Vec3::NEG_Z))
    }

    /// Which way is up, if a body stands on steep ground. One that tumbles, or lies on its roof, stands on nothing.
    fn steep_up(&self, body: &Body, level: &Level) -> Option<Vec3> {
        let ray = Ray::new(body.position, -body.up(), self.height.max(0.0) + GROUND_REACH).ok()?;
        let normal = level.cast_ray(&ray)?.normal;
        let share = (normal.angle_between(Vec3::Y) - STEEP[0]) / (STEEP[1] - STEEP[0]);
        (share > 0.0 && normal.dot(body.up()) > 0.8).then(|| Vec3::Y.lerp(normal, share.min(1.0)).normalize())
    }
}

impl Motion {
    fn facing(&self) -> Quat {
        self.tilt * Quat::from_rotation_y(self.heading)
    }
}

fn heading_of(forward: Vec3) -> f32 {
    (-forward.x).atan2(-forward.z)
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

    /// A run-up along -Z, a loop of this radius whose foot is at the origin, and a run-out. Each is 8 m wide.
    fn loop_at(radius: f32, along: f32) -> Body {
        let angle = (along / radius).clamp(0.0, TAU);
        let (rotation, straight) = (Quat::from_rotation_x(angle), along - angle * radius);
        let position = Vec3::new(10.0 * angle / TAU, radius, -straight) + rotation * Vec3::NEG_Y * radius;
        Body::at(position.as_dvec3(), rotation)
    }

    #[test]
    fn it_goes_round_a_loop_behind_its_subject_and_comes_out_upright() {
        for (radius, speed, rate) in
            [(10.0, 30.0, 60.0), (6.0, 25.0, 30.0), (20.0, 45.0, 144.0), (10.0, 8.0, 60.0)]
        {
            let edges = |step: u32| {
                let place = loop_at(radius, step as f32 - 60.0).position.as_vec3();
                [-4.0, 4.0].map(|x| (place + Vec3::X * x).to_array())
            };
            let triangles =
                (0..400).flat_map(|step| [[0, 1, 2], [1, 3, 2]].map(|face| face.map(|at| at + 2 * step)));
            let track = def!(MeshDef {
                vertices_m: (0..=400).flat_map(edges).collect(),
                triangles: triangles.collect()
            });
            let def = def!(LevelDef {
                name: "loop".into(),
                surfaces: vec![Surface::asphalt()],
                meshes: vec![track]
            });
            let (level, mut camera) = (Level::new(&def).unwrap(), ChaseCamera::default());
            let body_at = |along: f32| {
                let [on, next] = [along, along + 0.01].map(|along| {
                    let body = loop_at(radius, along);
                    Body { position: body.position + (body.up() * 0.5).as_dvec3(), ..body }
                });
                Body { velocity: (next.position - on.position).as_vec3() * 100.0 * speed, ..on }
            };
            let (mut along, mut up) = (-40.0, Vec3::Y);
            while along < TAU * radius + 2.5 * speed {
                let body = body_at(along);
                let pose = camera.follow(&body, Some(&level), 1.0 / rate);
                let seen = pose.rotation.inverse() * (body.position - pose.position).as_vec3();
                up = pose.rotation * Vec3::Y;
                assert!(
                    seen.angle_between(Vec3::NEG_Z) < 0.45 && seen.length() > 3.0,
                    "{seen} at {along}, {radius}"
                );
                assert!(up.dot(body.up()) > 0.3, "{up} at {along} m of a loop of {radius}");
                along += speed / rate;
            }
            assert!(up.y > 0.97 && camera.heading().abs() < 0.01, "{up}");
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

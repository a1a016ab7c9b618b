//! The game's own scene, in Rapier, and the three things that cross between it and Fullcircle.

use fullcircle::sim::{Body, Impulse, Kind};
use rapier3d::prelude::*;

pub const PEDESTRIAN_KG: f32 = 80.0;
pub const PEDESTRIAN_RADIUS: f32 = 0.3;
/// Of the capsule's straight part.
pub const PEDESTRIAN_LENGTH: f32 = 1.2;

/// Fullcircle settles every contact between a vehicle and a proxy. If Rapier did too, each blow would land twice.
const VEHICLES: Group = Group::GROUP_1;
const PROXIED: Group = Group::GROUP_2;

pub struct Host {
    scene: PhysicsWorld,
}

impl Host {
    /// Flat ground. Each engine needs its own copy of the level.
    pub fn new() -> Self {
        let mut scene = PhysicsWorld::default();
        scene.insert(
            RigidBodyBuilder::fixed().translation(-Vector::Y),
            ColliderBuilder::cuboid(200.0, 1.0, 200.0),
        );
        Self { scene }
    }

    pub fn step(&mut self) {
        self.scene.step();
    }

    /// Someone who stays upright until they are hit.
    pub fn add_pedestrian(&mut self, x: f32, z: f32) -> RigidBodyHandle {
        let centre = Vector::new(x, PEDESTRIAN_LENGTH / 2.0 + PEDESTRIAN_RADIUS, z);
        let capsule = ColliderBuilder::capsule_y(PEDESTRIAN_LENGTH / 2.0, PEDESTRIAN_RADIUS)
            .mass(PEDESTRIAN_KG)
            .collision_groups(InteractionGroups::all().with_memberships(PROXIED));
        self.scene.insert(RigidBodyBuilder::dynamic().translation(centre).lock_rotations(), capsule).0
    }

    /// Scenery that Fullcircle never hears of. A vehicle pushes it aside, and feels nothing.
    pub fn add_litter(&mut self, x: f32, z: f32) -> RigidBodyHandle {
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(x, 0.4, z));
        self.scene.insert(body, ColliderBuilder::cuboid(0.3, 0.4, 0.3).mass(2.0)).0
    }

    /// The box around a vehicle, which goes wherever Fullcircle says.
    pub fn add_vehicle(&mut self, kind: &Kind, body: &Body) -> RigidBodyHandle {
        let [low, high] = kind.corners();
        let half = (high - low) / 2.0;
        let shape = ColliderBuilder::cuboid(half.x, half.y, half.z)
            .translation(low + half)
            .collision_groups(InteractionGroups::all().with_memberships(VEHICLES).with_filter(!PROXIED));
        self.scene.insert(RigidBodyBuilder::kinematic_position_based().pose(pose(body)), shape).0
    }

    /// Out of the host: where one of its bodies is.
    pub fn body(&self, handle: RigidBodyHandle) -> Body {
        let body = &self.scene.bodies[handle];
        let (position, rotation) = (body.center_of_mass().as_dvec3(), *body.rotation());
        Body { position, rotation, velocity: body.linvel(), angular_velocity: body.angvel() }
    }

    /// Into the host: what a body's proxy took.
    pub fn strike(&mut self, handle: RigidBodyHandle, impulse: &Impulse) {
        let body = &mut self.scene.bodies[handle];
        // A change of 2 m/s takes anyone off their feet.
        if impulse.linear.length() > 2.0 * PEDESTRIAN_KG {
            body.lock_rotations(false, true);
        }
        body.apply_impulse(impulse.linear, true);
        body.apply_torque_impulse(impulse.angular, true);
    }

    /// Into the host: where a vehicle is.
    pub fn follow(&mut self, handle: RigidBodyHandle, body: &Body) {
        self.scene.bodies[handle].set_next_kinematic_position(pose(body));
    }

    /// Takes a pedestrian out of the scene while they ride.
    pub fn hand_over(&mut self, handle: RigidBodyHandle) {
        self.scene.bodies[handle].set_enabled(false);
    }

    /// Puts them back, where Fullcircle has found room.
    pub fn take_back(&mut self, handle: RigidBodyHandle, at: &Body) {
        let body = &mut self.scene.bodies[handle];
        body.set_enabled(true);
        body.set_position(pose(at), true);
        body.set_linvel(at.velocity, true);
    }
}

/// Both engines have Y up and use metres. Rapier's positions are `f32`, so a large world would subtract an origin.
fn pose(body: &Body) -> Pose {
    Pose::from_parts(body.position.as_vec3(), body.rotation)
}

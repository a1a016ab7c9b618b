//! A vehicle's glTF scene, boiled down to the outlines of its body's parts and the boxes around its wheels.

use std::collections::BTreeMap;

use fullcircle_sim::DVec3;
use glamx::DMat4;

use super::wheels::Wheel;
use crate::aabb::{Aabb, aabb};
use crate::gltf::{Collision, Scene};

/// The most pieces that are taken from one collision shape.
const MAX_COMPONENTS: usize = 256;

pub(super) struct Part {
    pub name: String,
    pub collision: Collision,
    pub points: Vec<DVec3>,
}

impl Part {
    pub fn aabb(&self) -> Aabb {
        aabb(self.points.iter().copied())
    }
}

pub(super) struct Outlines {
    /// Without what is marked as having no collision, such as a headlamp's beam.
    pub body: Vec<Part>,
    pub wheels: Vec<Wheel>,
    /// The empties and bones that only say where a wheel goes. Their boxes are points.
    pub sockets: Vec<Wheel>,
}

impl Outlines {
    /// `owners` has the wheel that each node belongs to.
    pub fn new(scene: &Scene, turn: DMat4, owners: &[Option<usize>]) -> Self {
        let (mut body, mut boxes) = (Vec::new(), BTreeMap::<usize, Aabb>::new());
        for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| node.mesh.is_some()) {
            let (placed, mut own) = (turn * node.transform, Vec::new());
            let is_tyre = |wheel: usize| {
                let is_effect =
                    node.collision == Collision::Off && scene.nodes[wheel].collision != Collision::Off;
                node.collision.is_drawn() && (!is_effect || owners[index].is_none())
            };
            for primitive in scene.primitives(node) {
                for (number, vertex) in primitive.vertices.iter().enumerate() {
                    let point = placed.transform_point3(vertex.map(f64::from).into());
                    let by_bone = primitive.joints.get(number).and_then(|&joint| owners[joint as usize]);
                    match by_bone.or(owners[index]) {
                        Some(wheel) if is_tyre(wheel) => {
                            let [low, high] = boxes.entry(wheel).or_insert([point; 2]);
                            (*low, *high) = (low.min(point), high.max(point));
                        }
                        Some(_) => {}
                        None => own.push(point),
                    }
                }
            }
            if own.is_empty() || !(node.collision.is_solid(false) || node.collision == Collision::Replaced) {
                continue;
            }
            let is_rigid = scene.primitives(node).iter().all(|primitive| primitive.joints.is_empty());
            let components = (node.collision.is_shape() && is_rigid).then(|| scene.components(node));
            let pieces = match components
                .filter(|components| (2..=MAX_COMPONENTS).contains(&components.len()))
            {
                Some(mut components) => {
                    components.iter_mut().flatten().for_each(|point| *point = turn.transform_point3(*point));
                    components
                }
                None => vec![own],
            };
            let part = |points: &Vec<DVec3>| Part {
                name: node.name.clone(),
                collision: node.collision,
                points: extremes(points),
            };
            body.extend(pieces.iter().map(part));
        }
        let wheel = |index: usize, corners: Aabb| Wheel { name: scene.nodes[index].name.clone(), corners };
        let empties =
            (0..owners.len()).filter(|&index| owners[index] == Some(index) && !boxes.contains_key(&index));
        let origin = |index: usize| turn.transform_point3(scene.nodes[index].transform.w_axis.truncate());
        let sockets = empties
            .filter(|&index| scene.nodes[index].mesh.is_none())
            .map(|index| wheel(index, [origin(index); 2]))
            .collect();
        let wheels = boxes.into_iter().filter(|(_, [low, high])| high.y > low.y);
        Self { body, wheels: wheels.map(|(index, corners)| wheel(index, corners)).collect(), sockets }
    }

    /// Around the body and the wheels.
    pub fn aabb(&self) -> Aabb {
        let body = self.body.iter().flat_map(|part| part.points.iter().copied());
        aabb(body.chain(self.wheels.iter().flat_map(|wheel| wheel.corners)))
    }

    pub fn scale(&mut self, by: f64) {
        let wheels = self.wheels.iter_mut().chain(&mut self.sockets).flat_map(|wheel| &mut wheel.corners);
        self.body.iter_mut().flat_map(|part| &mut part.points).chain(wheels).for_each(|point| *point *= by);
    }
}

/// The points that lie furthest in each of 98 directions, whose hull is close to that of them all.
fn extremes(points: &[DVec3]) -> Vec<DVec3> {
    let Some(&first) = points.first() else { return Vec::new() };
    let directions = (0..125)
        .map(|index| DVec3::from([index % 5, index / 5 % 5, index / 25].map(|step| f64::from(step - 2))));
    let mut best: Vec<(DVec3, DVec3)> =
        directions.filter(|way| way.abs().max_element() == 2.0).map(|way| (way, first)).collect();
    for &point in points {
        best.iter_mut()
            .filter(|(way, furthest)| way.dot(point - *furthest) > 0.0)
            .for_each(|(_, furthest)| *furthest = point);
    }
    let mut distinct: Vec<DVec3> = Vec::new();
    best.into_iter().for_each(|(_, point)| distinct.extend((!distinct.contains(&point)).then_some(point)));
    distinct
}

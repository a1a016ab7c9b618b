//! Finding a model's wheels among its nodes, and putting them on axles.

use std::collections::BTreeSet;

use fullcircle_sim::DVec3;

use super::measurements::{Fault, is_round};
use crate::aabb::{Aabb, aabb};
use crate::gltf::Scene;
use crate::reading::toml_file;

pub(super) const MAX_AXLES: usize = 16;
/// A wheel may be several nodes, such as a rim and a tyre, or twin tyres.
const MAX_NODES: usize = 256;
/// The narrowest that fitting makes a pair of full-sized wheels, in metres.
pub(super) const LEAST_TRACK: f64 = 0.2;
/// In radii, for tyres that share a mesh.
const TYRE_WIDTH: f64 = 0.6;
const MOST_NAMES_SHOWN: usize = 24;

#[derive(Clone)]
pub(super) struct Wheel {
    pub name: String,
    pub corners: Aabb,
}

impl Wheel {
    pub fn hub(&self) -> DVec3 {
        (self.corners[0] + self.corners[1]) / 2.0
    }

    pub fn size(&self) -> DVec3 {
        self.corners[1] - self.corners[0]
    }

    pub fn radius(&self) -> f64 {
        self.size().y / 2.0
    }

    /// A node with no mesh has none, nor has one that is too flat or too wide for a tyre.
    fn width(&self) -> Option<f64> {
        Some(self.size().x).filter(|width| (0.05..1.9).contains(&(width / self.radius())))
    }

    /// As an axle of its own, so far to the right.
    fn alone(&self, right: f64) -> Axle {
        Axle {
            nodes: Some([self.name.clone(), self.name.clone()]),
            middle: self.hub().with_x(right),
            track: (self.size().x / 2.0).max(LEAST_TRACK),
            radius: self.radius(),
            width: self.width(),
            is_single: true,
        }
    }
}

pub(super) struct Axle {
    /// The left and the right, if the model has nodes for them. They are the same for a single wheel, or two in one mesh.
    pub nodes: Option<[String; 2]>,
    /// Halfway between its hubs.
    pub middle: DVec3,
    pub track: f64,
    pub radius: f64,
    /// Of each tyre, if the model shows it.
    pub width: Option<f64>,
    /// Whether it stands for one wheel. Its track is then for a file that wants a close pair in its place.
    pub is_single: bool,
}

/// Sees that every wheel that the file lists is in one of its models.
pub(super) fn check_listed(listed: &[String], scenes: &[&Scene]) -> Result<(), Fault> {
    if listed.len() > MAX_NODES {
        return Err(("gltf.wheels", format!("it lists more than {MAX_NODES} nodes")));
    }
    let names = || scenes.iter().flat_map(|scene| &scene.nodes).map(|node| node.name.as_str());
    let known: BTreeSet<String> = names().map(str::to_lowercase).collect();
    let Some(missing) = listed.iter().find(|wheel| !known.contains(&wheel.to_lowercase())) else {
        return Ok(());
    };
    let hint = toml_file::nearest(missing, names())
        .map_or(String::new(), |known| format!("; did you mean {known:?}?"));
    Err(("gltf.wheels", format!("the model has no node {missing:?}{hint} ({})", list_nodes(scenes))))
}

/// For an error about wheels to end with.
pub(super) fn list_nodes(scenes: &[&Scene]) -> String {
    let names = scenes.iter().flat_map(|scene| &scene.nodes).map(|node| node.name.as_str());
    match quoted(names.filter(|name| !name.is_empty())) {
        none if none.is_empty() => "its nodes have no names".into(),
        some => format!("its nodes are {some}"),
    }
}

pub(super) fn quoted<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let shown: Vec<String> = names.by_ref().take(MOST_NAMES_SHOWN).map(|name| format!("{name:?}")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// From front to back. They may all be in one line if the vehicle `can_lean`. An error lists the wheels.
pub(super) fn axles(wheels: &[Wheel], can_lean: bool) -> Result<Vec<Axle>, Fault> {
    pair(wheels, can_lean).map_err(|(field, problem)| {
        (
            field,
            format!(
                "{problem}; the wheels found are {}",
                quoted(wheels.iter().map(|wheel| wheel.name.as_str()))
            ),
        )
    })
}

fn pair(wheels: &[Wheel], can_lean: bool) -> Result<Vec<Axle>, Fault> {
    const FACING: &str = "say which way the model faces in gltf.forward";
    let too_many =
        || ("gltf.wheels", format!("it has more than {MAX_AXLES} axles; list its wheels in gltf.wheels"));
    if wheels.len() > MAX_NODES {
        return Err(too_many());
    }
    let is_crosswise = |wheel: &Wheel| wheel.size().z < 0.7 * wheel.size().y.min(wheel.size().x);
    if wheels.iter().all(is_crosswise) {
        return Err(("gltf.forward", format!("its wheels would roll sideways; {FACING}")));
    }
    let wheels = &split_axles(wheels);
    let [low, high] = aabb(wheels.iter().map(Wheel::hub));
    let side = |wheel: &Wheel| {
        let right = wheel.hub().x - low.x.midpoint(high.x);
        if right.abs() < wheel.radius() / 2.0 { 0.0 } else { right.signum() }
    };
    let mut wheels = join_coaxial(wheels, side);
    if wheels.iter().all(|wheel| side(wheel) == 0.0) && !can_lean {
        let problem = format!(
            "it needs two wheels side by side to stand on, unless it extends the motorcycle; list them in gltf.wheels, or {FACING}"
        );
        return Err(("gltf.wheels", problem));
    }
    wheels.sort_by(|a, b| a.hub().z.total_cmp(&b.hub().z));
    if has_sidecar(&wheels) {
        return Ok(wheels.iter().map(|wheel| wheel.alone(wheel.hub().x)).collect());
    }
    let (singles, paired): (Vec<_>, Vec<_>) = wheels.iter().partition(|wheel| side(wheel) == 0.0);
    let mut axles = Vec::new();
    for pair in paired.chunks(2) {
        let is_pair = |a: &Wheel, b: &Wheel| {
            side(a) != side(b) && (a.hub().z - b.hub().z).abs() <= a.radius().midpoint(b.radius())
        };
        let (left, right) = match *pair {
            [a, b] if is_pair(a, b) => {
                if side(a) < 0.0 {
                    (a, b)
                } else {
                    (b, a)
                }
            }
            _ => {
                let problem =
                    format!("{:?} has no wheel beside it, and is not on the centre line", pair[0].name);
                return Err((
                    "gltf.wheels",
                    format!("{problem}; list the wheels in gltf.wheels, or {FACING}"),
                ));
            }
        };
        axles.push(Axle {
            nodes: Some([left.name.clone(), right.name.clone()]),
            middle: (left.hub() + right.hub()) / 2.0,
            track: right.hub().x - left.hub().x,
            radius: (left.radius() + right.radius()) / 2.0,
            width: left.width(),
            is_single: false,
        });
    }
    // On a vehicle that stands without it, one that is off the ground is a spare.
    let ground = paired.iter().map(|wheel| wheel.corners[0].y).fold(f64::MAX, f64::min);
    let is_spare = |wheel: &Wheel| paired.len() >= 4 && wheel.corners[0].y - ground > wheel.radius() / 2.0;
    axles.extend(
        singles.into_iter().filter(|wheel| !is_spare(wheel)).map(|wheel| wheel.alone(low.x.midpoint(high.x))),
    );
    axles.sort_by(|a, b| a.middle.z.total_cmp(&b.middle.z));
    if axles.len() > MAX_AXLES { Err(too_many()) } else { Ok(axles) }
}

/// Two wheels in line, and a third to the side that leads the rear one. If it were level with either, this would be a car
/// with a wheel that has not been found. They are in order from the front.
fn has_sidecar(wheels: &[Wheel]) -> bool {
    let [front, side, rear] = wheels else { return false };
    let ([front, side, rear], radius) = ([front, side, rear].map(Wheel::hub), rear.radius());
    (front.x - rear.x).abs() < radius / 2.0
        && (side.x - rear.x).abs() > radius
        && (side.z - front.z).min(rear.z - side.z) > radius / 4.0
}

/// Nodes that turn about one axis on one side are one wheel, named after the largest.
fn join_coaxial(wheels: &[Wheel], side: impl Fn(&Wheel) -> f64) -> Vec<Wheel> {
    let mut by_size = wheels.to_vec();
    by_size.sort_by(|a, b| b.radius().total_cmp(&a.radius()));
    let mut joined: Vec<Wheel> = Vec::new();
    for part in by_size {
        let is_same = |whole: &&mut Wheel| {
            side(whole) == side(&part)
                && (whole.hub() - part.hub()).with_x(0.0).length() < whole.radius() / 4.0
        };
        match joined.iter_mut().find(is_same) {
            Some(whole) => whole.corners = aabb(whole.corners.into_iter().chain(part.corners)),
            None => joined.push(part),
        }
    }
    joined
}

/// Whether a box stands on the ground, is round from the side, and is too wide for one wheel.
pub(super) fn is_axle([low, high]: Aabb, ground: f64) -> bool {
    let size = high - low;
    is_round(size.y, size.z) && size.x > 1.2 * size.y && low.y - ground < size.y / 4.0
}

/// A node that is both wheels of an axle gives one at each of its ends.
fn split_axles(wheels: &[Wheel]) -> Vec<Wheel> {
    let [low, high] = aabb(wheels.iter().flat_map(|wheel| wheel.corners));
    let ends = |wheel: &Wheel| {
        let ([from, to], middle) = (wheel.corners, low.x.midpoint(high.x));
        if !is_axle(wheel.corners, low.y) || (wheel.hub().x - middle).abs() > wheel.radius() / 2.0 {
            return vec![wheel.clone()];
        }
        let width = TYRE_WIDTH * wheel.radius();
        [[from, to.with_x(from.x + width)], [from.with_x(to.x - width), to]]
            .map(|corners| Wheel { name: wheel.name.clone(), corners })
            .into()
    };
    wheels.iter().flat_map(ends).collect()
}

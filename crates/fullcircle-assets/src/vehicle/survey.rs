//! Measuring a vehicle's glTF model: its size, its wheels and the hulls of its other parts.

use std::f64::consts::FRAC_PI_2;

use fullcircle_sim::{DVec3, Definition, PropDef, Shape};
use glamx::DMat4;

use super::heading::{Forward, Gltf, Model};
use crate::corners::{Corners, corners};
use crate::scene::{Scene, SceneNode};
use crate::toml_file;

const MAX_SHAPES: usize = 32;
/// A part whose box is under this share of the whole one's is trim, and does not collide.
const TRIM: f64 = 0.003;

pub(super) struct Axle {
    pub nodes: [String; 2],
    /// Halfway between its hubs.
    pub middle: DVec3,
    pub track: f64,
    pub radius: f64,
}

/// In metres, with the vehicle facing -Z. The origin is still the scene's.
pub(super) struct Survey {
    pub file: String,
    pub scale: f64,
    pub heading_deg: f64,
    pub whole: Corners,
    /// From front to back.
    pub axles: Vec<Axle>,
    pub hulls: Vec<Vec<DVec3>>,
}

/// A field of the file, and what is wrong there.
type Fault = (&'static str, String);

impl Survey {
    pub fn new(scene: &Scene, gltf: &Gltf, model: Model) -> Result<Self, Fault> {
        let quarters = match gltf.forward {
            Forward::MinusZ => 0.0,
            Forward::PlusX => 1.0,
            Forward::PlusZ => 2.0,
            Forward::MinusX => 3.0,
        };
        let (sine, cosine) =
            (libm::sin(quarters * FRAC_PI_2).round(), libm::cos(quarters * FRAC_PI_2).round());
        let turn = DMat4::from_cols_array(&[
            cosine, 0.0, -sine, 0.0, 0.0, 1.0, 0.0, 0.0, sine, 0.0, cosine, 0.0, 0.0, 0.0, 0.0, 1.0,
        ]);
        let outline = |node: &SceneNode| {
            let (placed, vertices) =
                (turn * node.transform, scene.primitives(node).iter().flat_map(|part| &part.vertices));
            extremes(vertices.map(|vertex| placed.transform_point3(vertex.map(f64::from).into())))
        };
        let mut outlines: Vec<Vec<DVec3>> = scene.nodes.iter().map(outline).collect();
        let [low, high] = corners(outlines.iter().flatten().copied());
        if high.z <= low.z {
            return Err(("gltf.file", "the model has no triangles, or no length".into()));
        }
        let length = gltf.length_m.unwrap_or(high.z - low.z);
        if !(0.2..=500.0).contains(&length) {
            return Err((
                "gltf.length_m",
                format!("it would be {length} m long; give a length_m from 0.2 to 500"),
            ));
        }
        let scale = length / (high.z - low.z);
        outlines.iter_mut().flatten().for_each(|point| *point *= scale);

        let has_wheels = matches!(model, Model::Car | Model::Trailer | Model::Tracked | Model::Plane);
        let owners = if has_wheels { wheel_owners(scene, gltf)? } else { vec![None; scene.nodes.len()] };
        let axles = if has_wheels { pair(scene, &owners, &outlines)? } else { Vec::new() };
        let whole = [low * scale, high * scale];
        let bulk = |[low, high]: Corners| (high - low).element_product();
        let mut hulls: Vec<_> = outlines
            .into_iter()
            .zip(owners)
            .filter(|(points, owner)| owner.is_none() && !points.is_empty())
            .map(|(points, _)| points)
            .collect();
        hulls.retain(|points| bulk(corners(points.iter().copied())) > TRIM * bulk(whole));
        hulls.sort_by(|a, b| bulk(corners(b.iter().copied())).total_cmp(&bulk(corners(a.iter().copied()))));
        let hulls: Vec<_> =
            hulls.into_iter().filter(|points| is_solid(points, whole[0])).take(MAX_SHAPES).collect();
        if hulls.is_empty() {
            return Err((
                "gltf.file",
                "besides its wheels, the model has no part that encloses any volume".into(),
            ));
        }
        Ok(Self { file: gltf.file.clone(), scale, heading_deg: 90.0 * quarters, whole, axles, hulls })
    }
}

/// The points that lie furthest in each of 98 directions, whose hull is close to that of them all.
fn extremes(points: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
    let mut points = points.peekable();
    let Some(&first) = points.peek() else { return Vec::new() };
    let directions = (0..125)
        .map(|index| DVec3::from([index % 5, index / 5 % 5, index / 25].map(|step| f64::from(step - 2))));
    let mut best: Vec<(DVec3, DVec3)> =
        directions.filter(|way| way.abs().max_element() == 2.0).map(|way| (way, first)).collect();
    for point in points {
        best.iter_mut()
            .filter(|(way, furthest)| way.dot(point - *furthest) > 0.0)
            .for_each(|(_, furthest)| *furthest = point);
    }
    let mut distinct: Vec<DVec3> = Vec::new();
    best.into_iter().for_each(|(_, point)| distinct.extend((!distinct.contains(&point)).then_some(point)));
    distinct
}

fn is_solid(points: &[DVec3], near: DVec3) -> bool {
    let points_m = points.iter().map(|&point| (point - near).as_vec3().into()).collect();
    Definition::prop("part", PropDef::new(Shape::Hull { points_m }, 1.0)).check().is_ok()
}

/// For each node, the wheel that it is or is part of.
fn wheel_owners(scene: &Scene, gltf: &Gltf) -> Result<Vec<Option<usize>>, Fault> {
    let names = || scene.nodes.iter().map(|node| node.name.as_str());
    if let Some(missing) = gltf
        .wheels
        .iter()
        .flatten()
        .take(33)
        .find(|wheel| names().all(|name| !name.eq_ignore_ascii_case(wheel)))
    {
        let hint = toml_file::nearest(missing, names())
            .map_or(String::new(), |known| format!("; did you mean {known:?}?"));
        return Err(("gltf.wheels", format!("the model has no node {missing:?}{hint}")));
    }
    let is_wheel = |name: &str| match &gltf.wheels {
        Some(wheels) => wheels.iter().take(33).any(|wheel| wheel.eq_ignore_ascii_case(name)),
        // "Wheels" is the usual name of a node that only groups them.
        None => Some(name.to_lowercase()).is_some_and(|name| {
            name.contains("wheel") && !["steering", "spare", "wheels"].iter().any(|word| name.contains(word))
        }),
    };
    let mut owners: Vec<Option<usize>> = Vec::new();
    for (index, node) in scene.nodes.iter().enumerate() {
        owners.push(node.parent.and_then(|parent| owners[parent]).or(is_wheel(&node.name).then_some(index)));
    }
    Ok(owners)
}

fn pair(scene: &Scene, owners: &[Option<usize>], outlines: &[Vec<DVec3>]) -> Result<Vec<Axle>, Fault> {
    let nodes = (0..owners.len()).filter(|&node| owners[node] == Some(node)).take(33);
    let measure = |node: usize| {
        let [low, high] = corners(
            outlines
                .iter()
                .zip(owners)
                .filter(|(_, owner)| **owner == Some(node))
                .flat_map(|(points, _)| points.iter().copied()),
        );
        (high.y > low.y).then(|| (&scene.nodes[node].name, (low + high) / 2.0, (high.y - low.y) / 2.0))
    };
    let mut wheels: Vec<_> = nodes.filter_map(measure).collect();
    wheels.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
    if !(2..=32).contains(&wheels.len()) || !wheels.len().is_multiple_of(2) {
        return Err((
            "gltf.wheels",
            format!("the model has {} wheels; list 1 to 16 pairs of nodes in gltf.wheels", wheels.len()),
        ));
    }
    let axle = |pair: &mut [(&String, DVec3, f64)]| {
        pair.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
        let (left, right, radius) = (pair[0], pair[1], (pair[0].2 + pair[1].2) / 2.0);
        if (left.1.z - right.1.z).abs() > radius || right.1.x - left.1.x < radius {
            return Err((
                "gltf.forward",
                format!(
                    "{:?} and {:?} are not side by side; say which way the model faces in gltf.forward",
                    left.0, right.0
                ),
            ));
        }
        Ok(Axle {
            nodes: [left.0.clone(), right.0.clone()],
            middle: (left.1 + right.1) / 2.0,
            track: right.1.x - left.1.x,
            radius,
        })
    };
    wheels.chunks_mut(2).map(axle).collect()
}

//! The default scene's tree, flattened.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glamx::{DMat4, DQuat, DVec3, DVec4};
use serde_json::{Map, Value};

use super::buffers::Buffers;
use super::document::{Document, InstanceAttributes, Node};
use super::primitive::MeshReader;
use super::{MAX_TRIANGLES, Scene, SceneNode, over_limit, short};
use crate::FileError;

/// Counting every instance.
const MAX_NODES: usize = 1_000_000;
const MAX_DEPTH: usize = 1024;
/// Keeps areas and products of transforms finite.
const MAX_FACTOR: f64 = 1e15;

pub fn walk(buffers: &mut Buffers) -> Result<Scene, FileError> {
    let (document, path) = (buffers.document, buffers.path);
    let mut scene = Scene { meshes: Vec::new(), nodes: Vec::new() };
    let (mut reader, mut known, mut triangles) = (MeshReader::default(), BTreeMap::new(), 0_usize);
    let mut seen = vec![false; document.nodes.len()];
    let mut waiting: Vec<_> = roots(buffers)?.into_iter().rev().map(|root| (root, None, 1)).collect();
    while let Some((index, parent, depth)) = waiting.pop() {
        let node = buffers.entry(&document.nodes, index, "node")?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(buffers.damaged(format_args!("node {index} is in a cycle, or has two parents")));
        }
        if depth > MAX_DEPTH {
            return Err(over_limit(path, MAX_DEPTH, "levels of nested nodes"));
        }
        let (mesh, each) = match node.mesh.map(|mesh| known.entry(mesh)) {
            None => (None, 0),
            Some(Entry::Occupied(entry)) => *entry.get(),
            Some(Entry::Vacant(entry)) => {
                let mesh = reader.read(buffers, *entry.key())?;
                let count: usize = mesh.primitives.iter().map(|part| part.triangles.len()).sum();
                scene.meshes.push(mesh);
                *entry.insert((Some(scene.meshes.len() - 1), count))
            }
        };
        let room = MAX_NODES.checked_sub(scene.nodes.len() + 1);
        let room = room.ok_or_else(|| over_limit(path, MAX_NODES, "nodes"))?;
        let instancing = node.extensions.as_ref().and_then(|all| all.instancing.as_ref());
        let copies = instancing.map(|all| instances(buffers, &all.attributes, room)).transpose()?;
        triangles = triangles.saturating_add(each.saturating_mul(copies.as_ref().map_or(1, Vec::len)));
        if triangles > MAX_TRIANGLES {
            return Err(over_limit(path, MAX_TRIANGLES, "triangles"));
        }

        let above = parent.map_or(DMat4::IDENTITY, |parent: usize| scene.nodes[parent].transform);
        let (here, transform) = (scene.nodes.len(), above * local(node));
        let extras = node.extras.as_deref().and_then(Value::as_object).cloned().unwrap_or_default();
        let name = short(node.name.as_deref());
        scene.nodes.push(SceneNode {
            name,
            parent,
            transform,
            mesh: mesh.filter(|_| copies.is_none()),
            extras,
        });
        scene.nodes.extend(copies.into_iter().flatten().map(|copy| SceneNode {
            name: String::new(),
            parent: Some(here),
            transform: transform * copy,
            mesh,
            extras: Map::new(),
        }));
        let mut numbers = scene.nodes[here..].iter().flat_map(|node| node.transform.to_cols_array());
        if !numbers.all(|number| number.abs() < MAX_FACTOR) {
            return Err(buffers.damaged(format_args!("the transform of node {index} is NaN or vast")));
        }
        waiting.extend(node.children.iter().rev().map(|&child| (child, Some(here), depth + 1)));
    }
    Ok(scene)
}

/// Without any scene, every node that has no parent counts, as viewers have it.
fn roots(buffers: &Buffers) -> Result<Vec<usize>, FileError> {
    let Document { scene, scenes, nodes, .. } = buffers.document;
    if !scenes.is_empty() {
        return Ok(buffers.entry(scenes, scene.unwrap_or(0), "scene")?.nodes.clone());
    }
    let mut is_root = vec![true; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children).filter(|&&child| child < nodes.len()) {
        is_root[child] = false;
    }
    Ok((0..nodes.len()).filter(|&node| is_root[node]).collect())
}

fn local(node: &Node) -> DMat4 {
    let parts = || compose(node.translation, node.rotation, node.scale);
    node.matrix.as_deref().map_or_else(parts, DMat4::from_cols_array)
}

fn compose(translation: Option<[f64; 3]>, rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DMat4 {
    let rotation = rotation.and_then(|rotation| DVec4::from(rotation).try_normalize());
    DMat4::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

fn instances(
    buffers: &mut Buffers,
    parts: &InstanceAttributes,
    room: usize,
) -> Result<Vec<DMat4>, FileError> {
    fn nth<const N: usize>(list: &Option<Vec<[f32; N]>>, index: usize) -> Option<[f64; N]> {
        Some(list.as_ref()?.get(index)?.map(f64::from))
    }
    let mut count = 0;
    for accessor in [parts.translation, parts.rotation, parts.scale].into_iter().flatten() {
        count = buffers.accessor(accessor)?.count.max(count);
    }
    if count > room {
        return Err(over_limit(buffers.path, MAX_NODES, "nodes and instances"));
    }
    let translations = parts.translation.map(|accessor| buffers.vectors(accessor)).transpose()?;
    let rotations = parts.rotation.map(|accessor| buffers.vectors(accessor)).transpose()?;
    let scales = parts.scale.map(|accessor| buffers.vectors(accessor)).transpose()?;
    Ok((0..count).map(|at| compose(nth(&translations, at), nth(&rotations, at), nth(&scales, at))).collect())
}

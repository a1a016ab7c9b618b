//! The default scene's tree, flattened.

use std::collections::BTreeMap;
use std::ops::Range;

use glamx::{DMat4, DQuat, DVec3, DVec4};
use serde_json::{Map, Value};

use super::buffers::Buffers;
use super::deform::Skeleton;
use super::document::{Document, InstanceAttributes, Node};
use super::primitive::MeshReader;
use super::{Collision, MAX_TRIANGLES, Scene, SceneNode, over_limit, short};
use crate::FileError;

/// Counting every instance.
const MAX_NODES: usize = 1_000_000;
const MAX_DEPTH: usize = 1024;
/// Keeps areas and products of transforms finite.
const MAX_FACTOR: f64 = 1e15;

/// A node of the document that has a mesh.
struct MeshUse<'a> {
    node: &'a Node,
    mesh: usize,
    /// To the scene's space.
    transform: DMat4,
    /// The scene's nodes that show it.
    holders: Range<usize>,
}

pub fn walk(buffers: &mut Buffers) -> Result<Scene, FileError> {
    let (document, path) = (buffers.document, buffers.path);
    let (mut scene, mut uses) = (Scene { meshes: Vec::new(), nodes: Vec::new() }, Vec::new());
    // Where each of the document's nodes is among the scene's.
    let mut places = vec![None; document.nodes.len()];
    let mut waiting: Vec<_> = roots(buffers)?.into_iter().rev().map(|root| (root, None, 1)).collect();
    while let Some((index, parent, depth)) = waiting.pop() {
        let (node, here) = (buffers.entry(&document.nodes, index, "node")?, scene.nodes.len());
        if places[index].replace(here).is_some() {
            return Err(buffers.damaged(format_args!("node {index} is in a cycle, or has two parents")));
        }
        if depth > MAX_DEPTH {
            return Err(over_limit(path, MAX_DEPTH, "levels of nested nodes"));
        }
        let room = MAX_NODES.checked_sub(here + 1).ok_or_else(|| over_limit(path, MAX_NODES, "nodes"))?;
        let instancing = node.extensions.as_ref().and_then(|all| all.instancing.as_ref());
        let copies = instancing.map(|all| instances(buffers, &all.attributes, room)).transpose()?;

        let above = parent.map_or(DMat4::IDENTITY, |parent: usize| scene.nodes[parent].transform);
        let transform = above * local(node);
        let extras = node.extras.as_deref().and_then(Value::as_object).cloned().unwrap_or_default();
        scene.nodes.push(SceneNode { name: short(node.name.as_deref()), extras, ..bare(parent, transform) });
        // Only its joints place a skinned mesh, but its node's transform still holds for the node's children.
        let is_skinned = node.skin.is_some() && node.mesh.is_some();
        let frame = if is_skinned { DMat4::IDENTITY } else { transform };
        let copies = copies.or_else(|| is_skinned.then(|| vec![DMat4::IDENTITY]));
        let first_holder = here + usize::from(copies.is_some());
        scene.nodes.extend(copies.into_iter().flatten().map(|copy| bare(Some(here), frame * copy)));
        let mut numbers = scene.nodes[here..].iter().flat_map(|node| node.transform.to_cols_array());
        if !numbers.all(|number| number.abs() < MAX_FACTOR) {
            return Err(buffers.damaged(format_args!("the transform of node {index} is NaN or vast")));
        }
        let holders = first_holder..scene.nodes.len();
        uses.extend(node.mesh.map(|mesh| MeshUse { node, mesh, transform, holders }));
        waiting.extend(node.children.iter().rev().map(|&child| (child, Some(here), depth + 1)));
    }
    add_meshes(buffers, &mut scene, uses, &places)?;
    Ok(scene)
}

fn bare(parent: Option<usize>, transform: DMat4) -> SceneNode {
    SceneNode {
        name: String::new(),
        parent,
        transform,
        mesh: None,
        extras: Map::new(),
        collision: Collision::Unmarked,
        stands_for: None,
    }
}

/// After the tree, since a skin's joints can be anywhere in it.
fn add_meshes(
    buffers: &mut Buffers,
    scene: &mut Scene,
    uses: Vec<MeshUse>,
    places: &[Option<usize>],
) -> Result<(), FileError> {
    let (mut reader, mut shared, mut triangles) = (MeshReader::default(), BTreeMap::new(), 0_usize);
    for MeshUse { node, mesh, transform, holders } in uses {
        let is_shared = node.skin.is_none() && node.weights.is_none();
        let (place, each) = match shared.get(&mesh).filter(|_| is_shared) {
            Some(&known) => known,
            None => {
                let skin =
                    node.skin.map(|skin| Skeleton::read(buffers, skin, &scene.nodes, places, transform));
                let read = reader.read(buffers, mesh, node.weights.as_deref(), skin.transpose()?.as_ref())?;
                let found =
                    (scene.meshes.len(), read.primitives.iter().map(|part| part.triangles.len()).sum());
                scene.meshes.push(read);
                shared.extend(is_shared.then_some((mesh, found)));
                found
            }
        };
        triangles = triangles.saturating_add(holders.len().saturating_mul(each));
        if triangles > MAX_TRIANGLES {
            return Err(over_limit(buffers.path, MAX_TRIANGLES, "triangles"));
        }
        scene.nodes[holders].iter_mut().for_each(|holder| holder.mesh = Some(place));
    }
    Ok(())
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

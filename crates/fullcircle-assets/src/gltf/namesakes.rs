//! Which drawn mesh a collision shape stands for. Names repeat, so the two must also be in one place.

use std::collections::BTreeMap;

use glamx::DVec3;

use super::collision::{PREFIXES, read_name};
use super::{Collision, Scene};
use crate::aabb::Aabb;

/// How far a shape may stand off its mesh: a share of the mesh's size, up to so many metres.
const SLACK: (f64, f64) = (0.1, 0.5);
/// Bounds the time that a heap of namesakes takes. Those that are not reached stay solid.
const MAX_COMPARISONS: usize = 200_000_000;

/// The drawn meshes of one name, from west to east.
#[derive(Default)]
struct Namesakes {
    meshes: Vec<(usize, Aabb)>,
    widest: f64,
}

impl Namesakes {
    fn near(&self, [low, high]: Aabb) -> &[(usize, Aabb)] {
        let before = |x: f64| self.meshes.partition_point(|(_, [low, _])| low.x < x);
        &self.meshes[before(low.x - self.widest - SLACK.1)..before(high.x + SLACK.1)]
    }
}

/// `UCX_Wall_01` and `Wall-colonly` collide in place of `Wall`. Fills in `stands_for`.
pub(super) fn replace(scene: &mut Scene) {
    if scene.nodes.iter().all(|node| node.collision != Collision::Only) {
        return;
    }
    let (drawn, mut compared) = (drawn_by_name(scene), 0);
    for index in 0..scene.nodes.len() {
        let node = &scene.nodes[index];
        if node.collision != Collision::Only || scene.primitives(node).is_empty() {
            continue;
        }
        let shape = scene.aabb(node);
        let group =
            node.parent.map(|parent| &scene.nodes[parent]).filter(|up| up.collision == Collision::Only);
        let names = [node].into_iter().chain(group).flat_map(|node| readings(&node.name));
        for (name, is_sure) in names.collect::<Vec<_>>() {
            let near = drawn.get(&name).map_or(&[][..], |all| all.near(shape));
            compared += near.len();
            if compared > MAX_COMPARISONS {
                return;
            }
            let found = near
                .iter()
                .filter(|(_, mesh)| if is_sure { overlaps(*mesh, shape) } else { fits(*mesh, shape) });
            let gap = |[low, high]: Aabb| low.distance(shape[0]) + high.distance(shape[1]);
            let Some(&(best, _)) = found.clone().min_by(|a, b| gap(a.1).total_cmp(&gap(b.1))) else {
                continue;
            };
            scene.nodes[index].stands_for = Some(best);
            for &(mesh, _) in found.filter(|&&(mesh, around)| mesh == best || fits(around, shape)) {
                if scene.nodes[mesh].collision == Collision::Unmarked {
                    scene.nodes[mesh].collision = Collision::Replaced;
                }
            }
            break;
        }
    }
}

fn drawn_by_name(scene: &Scene) -> BTreeMap<String, Namesakes> {
    let mut drawn: BTreeMap<String, Namesakes> = BTreeMap::new();
    for (index, node) in scene.nodes.iter().enumerate() {
        let named = node.parent.filter(|_| node.name.is_empty()).map_or(node, |parent| &scene.nodes[parent]);
        if node.collision.is_drawn() && !named.name.is_empty() && !scene.primitives(node).is_empty() {
            let (all, around) = (drawn.entry(key(&named.name)).or_default(), scene.aabb(node));
            all.meshes.push((index, around));
            all.widest = all.widest.max(around[1].x - around[0].x);
        }
    }
    drawn.values_mut().for_each(|all| all.meshes.sort_by(|a, b| a.1[0].x.total_cmp(&b.1[0].x)));
    drawn
}

/// Unreal's habit is to start a mesh's name with `SM_`, and Godot's is not.
fn key(name: &str) -> String {
    let name = read_name(name).1;
    name.strip_prefix("sm_").unwrap_or(&name).to_owned()
}

/// What a shape's mesh may be called, the likeliest first, and whether that is sure. Without its number a name
/// is only a guess, except that Unreal numbers the shapes of one mesh.
fn readings(name: &str) -> [(String, bool); 4] {
    let is_unreal = PREFIXES.iter().any(|prefix| name.to_lowercase().starts_with(prefix));
    let name = key(name);
    let (original, copy) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    // Any number before the last is part of the mesh's own name.
    let stem =
        original.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches(['_', '-', ' ']);
    [
        (name.clone(), true),
        (format!("{stem}{copy}"), is_unreal),
        (original.into(), false),
        (stem.into(), false),
    ]
}

fn slack([low, high]: Aabb) -> DVec3 {
    DVec3::splat((SLACK.0 * (high - low).max_element()).min(SLACK.1))
}

/// Whether they share half of the smaller along each axis, as a tree does with a shape for its trunk.
fn overlaps(mesh: Aabb, shape: Aabb) -> bool {
    let shared = mesh[1].min(shape[1]) - mesh[0].max(shape[0]);
    (shared + slack(mesh)).cmpge((mesh[1] - mesh[0]).min(shape[1] - shape[0]) / 2.0).all()
}

/// Whether they have much the same place and size.
fn fits(mesh: Aabb, shape: Aabb) -> bool {
    let allowed = ((mesh[1] - mesh[0]) / 4.0).max(slack(mesh));
    (0..2).all(|end| (mesh[end] - shape[end]).abs().cmple(allowed).all())
}

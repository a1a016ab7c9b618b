//! Which of a model's nodes are wheels. A name proposes one, and its shape can overrule that.

use std::collections::BTreeSet;

use glamx::DMat4;

use super::measurements::is_round;
use super::wheels::is_axle;
use crate::aabb::{Aabb, aabb};
use crate::gltf::{Collision, Scene};

const WHEEL: &str = "wheel";
/// Names with "wheel" in them that are something else.
const NOT_WHEELS: [&str; 9] =
    ["steering", "spare", "wheeler", "wheelbase", "wheelbarrow", "wheelhouse", "flywheel", "arch", "well"];

/// A node with all that is under it, facing -Z.
#[derive(Clone, Copy)]
struct Branch {
    corners: Aabb,
    /// How many nodes under it are named as wheels.
    wheels: usize,
}

/// For each node, the wheel that it is or is part of. `listed` takes the place of the rule for names.
pub(super) fn owners(scene: &Scene, turn: DMat4, listed: Option<&[String]>) -> Vec<Option<usize>> {
    let names: Vec<String> = scene.nodes.iter().map(|node| node.name.to_lowercase()).collect();
    let wheels = listed.map_or_else(
        || find(scene, turn, &names),
        |listed| {
            let listed: BTreeSet<String> = listed.iter().map(|name| name.to_lowercase()).collect();
            names.iter().map(|name| listed.contains(name)).collect()
        },
    );
    let mut owners: Vec<Option<usize>> = Vec::new();
    for (index, node) in scene.nodes.iter().enumerate() {
        let is_own = node.collision != Collision::NotImported && wheels[index];
        owners.push(node.parent.and_then(|parent| owners[parent]).or(is_own.then_some(index)));
    }
    owners
}

fn mentions_wheel(name: &str) -> bool {
    name.contains(WHEEL) && !NOT_WHEELS.iter().any(|word| name.contains(word))
}

/// "Wheels" is the usual name of a node that only groups them.
fn names_one(name: &str) -> bool {
    mentions_wheel(name) && !name.contains("wheels")
}

/// Whether each node is a wheel, or an axle's two.
fn find(scene: &Scene, turn: DMat4, names: &[String]) -> Vec<bool> {
    let (branches, whole) = measure(scene, turn, names);
    let is_vehicle = |index: usize| names_one(&names[index]) && is_body(branches[index], whole);
    let is_wheel = |index: usize| {
        let Branch { corners, wheels } = branches[index];
        let is_group = wheels >= 2 && scene.nodes[index].mesh.is_none();
        if is_axle(corners, whole[0].y) && is_central(corners, whole) {
            mentions_wheel(&names[index]) && !is_group && (names_one(&names[index]) || wheels == 0)
        } else {
            names_one(&names[index]) && !is_vehicle(index)
        }
    };
    let found: Vec<bool> = (0..names.len()).map(is_wheel).collect();
    // Every part of a wheel loader may be named after it, and then only its wheels say "wheel" again.
    let Some(title) =
        (0..names.len()).find(|&index| is_vehicle(index)).and_then(|index| title(&names[index]))
    else {
        return found;
    };
    let again: Vec<bool> = names
        .iter()
        .zip(&found)
        .map(|(name, &is)| is && name.strip_prefix(title).unwrap_or(name).contains(WHEEL))
        .collect();
    if again.contains(&true) { again } else { found }
}

/// A name as far as the word after "wheel".
fn title(name: &str) -> Option<&str> {
    let rest = name.split_once(WHEEL)?.1.trim_start_matches(|letter: char| !letter.is_alphabetic());
    name.strip_suffix(rest.trim_start_matches(char::is_alphabetic))
}

/// Each node's branch, and the box around the model.
fn measure(scene: &Scene, turn: DMat4, names: &[String]) -> (Vec<Branch>, Aabb) {
    let join = |a: Aabb, b: Aabb| [a[0].min(b[0]), a[1].max(b[1])];
    let mut whole = aabb([]);
    let mut branches = vec![Branch { corners: whole, wheels: 0 }; names.len()];
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        let (mut branch, is_named) = (branches[index], names_one(&names[index]));
        if !node.collision.is_drawn() && node.mesh.is_some() || node.collision == Collision::NotImported {
            continue;
        }
        if !scene.primitives(node).is_empty()
            && (node.collision != Collision::Off || names[index].contains(WHEEL))
        {
            // It turns by quarters, so a box stays a box.
            let own = aabb(scene.aabb(node).map(|corner| turn.transform_point3(corner)));
            (branch.corners, whole) = (join(branch.corners, own), join(whole, own));
        } else if is_named && branch.corners[0].x > branch.corners[1].x {
            branch.corners = [turn.transform_point3(node.transform.w_axis.truncate()); 2];
        }
        branches[index] = branch;
        if let Some(parent) = node.parent {
            branches[parent].corners = join(branches[parent].corners, branch.corners);
            branches[parent].wheels += branch.wheels + usize::from(is_named);
        }
    }
    (branches, whole)
}

fn is_central([low, high]: Aabb, whole: Aabb) -> bool {
    (low.x..=high.x).contains(&whole[0].x.midpoint(whole[1].x))
}

/// Whether it is the vehicle itself, or its body.
fn is_body(Branch { corners: [low, high], wheels }: Branch, whole: Aabb) -> bool {
    let (size, all) = (high - low, whole[1] - whole[0]);
    // A model of one wheel, whichever way it lies, is all wheel.
    let is_disc = (0..3).any(|axis| {
        let [across, along] = [1, 2].map(|step| all[(axis + step) % 3]);
        is_round(across, along) && all[axis] < 0.6 * across
    });
    // What is low and on the ground is several wheels in one mesh.
    let is_running_gear = wheels == 0 && low.y - whole[0].y < size.y / 20.0 && size.y < 0.6 * all.y;
    size.z > 0.4 * all.z
        && is_central([low, high], whole)
        && (!is_round(size.y, size.z) || wheels >= 2 && size.z > 0.9 * all.z)
        && !is_disc
        && !is_running_gear
}

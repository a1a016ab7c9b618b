//! Which nodes collide and which are drawn, by our marks and by the names that Godot and Unreal go by.

use std::path::Path;

use serde_json::{Map, Value};

use super::{SceneNode, container, short};
use crate::FileError;
use crate::reading::error::Errors;

/// Unreal's, for a convex hull, a box, a sphere and a capsule.
pub(super) const PREFIXES: [&str; 4] = ["ucx_", "ubx_", "usp_", "ucp_"];
/// Ours, and then Godot's.
const SUFFIXES: [(&str, Collision); 8] = [
    ("nocol", Collision::Off),
    ("noimp", Collision::NotImported),
    ("navmesh", Collision::Helper),
    ("occonly", Collision::Helper),
    ("col", Collision::Marked),
    ("convcol", Collision::Marked),
    ("colonly", Collision::Only),
    ("convcolonly", Collision::Only),
];

/// Of two marks in one name, the later here wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Collision {
    Unmarked,
    /// Unmarked, and another node collides in its place.
    Replaced,
    /// Solid whatever other nodes say, by `fc_collision`.
    On,
    /// Drawn, and named as a collision shape.
    Marked,
    /// A collision shape that is not drawn.
    Only,
    /// Drawn, and not solid.
    Off,
    /// Neither drawn nor solid.
    Helper,
    /// As if it were not in the file, and nor were its children.
    NotImported,
}

impl Collision {
    /// Whether the artist made it to collide with.
    pub fn is_shape(self) -> bool {
        matches!(self, Self::Marked | Self::Only)
    }

    /// `only_marked` leaves out what has no mark.
    pub fn is_solid(self, only_marked: bool) -> bool {
        self.is_shape() || self == Self::On || self == Self::Unmarked && !only_marked
    }

    pub fn is_drawn(self) -> bool {
        !matches!(self, Self::Only | Self::Helper | Self::NotImported)
    }

    /// Of a node, from its parent's and whether that has a mesh. `flag` is its `fc_collision`.
    fn of(name: &str, flag: Option<bool>, parent: Option<(Self, bool)>) -> Self {
        // The engines' names speak of one mesh. On an empty, they can only mean what it groups.
        let inherited = match parent {
            Some((Self::Marked | Self::Only, true)) if !name.is_empty() => Self::Unmarked,
            Some((Self::Helper, true)) if !name.is_empty() => Self::Off,
            _ => parent.map_or(Self::Unmarked, |(parent, _)| parent),
        };
        let named = read_name(name).0.filter(|_| inherited != Self::NotImported).unwrap_or(inherited);
        match flag {
            Some(true) if !named.is_shape() => Self::On,
            Some(false) if named.is_drawn() => Self::Off,
            Some(false) => named.max(Self::Helper),
            _ => named,
        }
    }
}

/// Blender calls a copy `name.001`, and Godot calls it `name2`.
pub(crate) fn without_number(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || "._ ()".contains(letter))
}

/// A name's mark, and the rest of it in lower case.
pub(super) fn read_name(name: &str) -> (Option<Collision>, String) {
    let name = name.to_lowercase();
    let unprefixed = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
    let mut marks = Vec::from_iter(unprefixed.map(|_| Collision::Only));
    let name = unprefixed.unwrap_or(&name);
    let mut rest = name.to_owned();
    for (at, _) in name.rmatch_indices(['-', '$', '_']) {
        let word = without_number(name[at + 1..].split(['-', '$']).next().unwrap_or_default());
        if let Some(&(_, mark)) = SUFFIXES.iter().find(|(suffix, _)| *suffix == word) {
            marks.push(mark);
            rest.replace_range(at..=at + word.len(), "");
        }
    }
    let is_nothing = marks.contains(&Collision::Only) && marks.contains(&Collision::Off);
    (marks.into_iter().chain(is_nothing.then_some(Collision::Helper)).max(), rest)
}

/// `Some(None)` is one that is neither true nor false.
fn read_flag(extras: &Map<String, Value>) -> Option<Option<bool>> {
    let (_, value) = extras.iter().rfind(|(key, _)| key.eq_ignore_ascii_case("fc_collision"))?;
    // Older Blenders have no booleans among their custom properties.
    Some(value.as_bool().or(value.as_f64().map(|number| number != 0.0)))
}

/// Fills in every node's `collision`.
pub(super) fn mark(nodes: &mut [SceneNode], path: &Path) -> Result<(), FileError> {
    let mut errors = Errors::default();
    for index in 0..nodes.len() {
        let (node, flag) = (&nodes[index], read_flag(&nodes[index].extras));
        if flag == Some(None) && !errors.is_full() {
            let problem = format_args!("in node {:?}, fc_collision must be true or false", node.name);
            errors.push(FileError::new(path, problem));
        }
        let parent = node.parent.map(|parent| (nodes[parent].collision, nodes[parent].mesh.is_some()));
        nodes[index].collision = Collision::of(&node.name, flag.flatten(), parent);
    }
    errors.finish()
}

/// The nodes of a glTF file whose own meshes a game should not draw, by their indices: those that are only for
/// collision, and those that are marked not to be imported. It takes the file's JSON, which in a GLB is the first
/// chunk, and finds none in what is not glTF.
///
/// ```
/// let json = br#"{"asset": {"version": "2.0"}, "nodes": [{"name": "Wall", "mesh": 0}, {"name": "UCX_Wall", "mesh": 1}]}"#;
/// assert_eq!(fullcircle_assets::undrawn_nodes(json), [1]);
/// ```
pub fn undrawn_nodes(json: &[u8]) -> Vec<usize> {
    let nodes = container::parse(Path::new(""), json).map(|document| document.nodes).unwrap_or_default();
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        node.children
            .iter()
            .filter(|&&child| child < nodes.len())
            .for_each(|&child| parents[child] = Some(index));
    }
    let roots = (0..nodes.len()).filter(|&index| parents[index].is_none());
    let (mut waiting, mut undrawn): (Vec<_>, _) = (roots.map(|root| (root, None)).collect(), Vec::new());
    while let Some((index, parent)) = waiting.pop() {
        let node = &nodes[index];
        let flag = node.extras.as_deref().and_then(Value::as_object).and_then(read_flag).flatten();
        let collision = Collision::of(&short(node.name.as_deref()), flag, parent);
        undrawn.extend((node.mesh.is_some() && !collision.is_drawn()).then_some(index));
        // Taking its parent away sees that a node is visited once, even in a file that is no tree.
        let children =
            node.children.iter().filter(|&&child| parents.get_mut(child).and_then(Option::take).is_some());
        waiting.extend(children.map(|&child| (child, Some((collision, node.mesh.is_some())))));
    }
    undrawn.sort_unstable();
    undrawn
}

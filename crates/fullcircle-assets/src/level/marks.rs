//! What the names and extras of a model's nodes say about their surfaces and their roles.

use std::path::Path;

use fullcircle_sim::level::{LevelDef, Spawn, SurfaceId};

use super::draft::{Draft, unknown};
use crate::FileError;
use crate::gltf::{Collision, Scene, SceneNode, without_number};
use crate::reading::error::Errors;

const STARTS: [&str; 4] = ["spawn", "berth", "helipad", "runway"];

/// The level's lists of starts, in the order of their names here.
pub fn starts_of(level: &mut LevelDef) -> [&mut Vec<Spawn>; 4] {
    [&mut level.spawns, &mut level.berths, &mut level.helipads, &mut level.runways]
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// By its place in [`starts_of`].
    Start(usize),
    /// By its place among the kinds.
    Prop(usize),
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub surface: Option<SurfaceId>,
    pub role: Option<Role>,
    /// The node, this one or one above it, that stands for a start or a prop.
    pub owner: Option<usize>,
}

/// One for each node of the scene that `file` has.
pub fn read(scene: &Scene, file: &Path, draft: &Draft) -> Result<Vec<Mark>, FileError> {
    let mut is_leaf = vec![true; scene.nodes.len()];
    scene.nodes.iter().filter_map(|node| node.parent).for_each(|parent| is_leaf[parent] = false);

    let (mut marks, mut errors) = (Vec::<Mark>::with_capacity(scene.nodes.len()), Errors::default());
    for (index, node) in scene.nodes.iter().enumerate() {
        let plain = Mark { surface: None, role: None, owner: None };
        let mut mark = node.parent.map_or(plain, |parent| Mark { role: None, ..marks[parent] });
        // A mesh called Runway is a runway's tarmac, and an empty called Spawns only groups them.
        read_name(&mut mark, node, is_leaf[index] && node.mesh.is_none(), draft);
        if !errors.is_full()
            && let Err(problem) = read_extras(&mut mark, node, draft)
        {
            errors.push(FileError::new(file, format_args!("in node {:?}, {problem}", node.name)));
        }
        let is_left_out =
            node.collision == Collision::NotImported && matches!(mark.role, Some(Role::Prop(_)));
        mark.role = mark.role.filter(|_| mark.owner.is_none() && !is_left_out);
        mark.owner = mark.owner.or(mark.role.map(|_| index));
        marks.push(mark);
    }
    errors.finish().map(|()| marks)
}

/// Names that mean nothing here are left alone, since a studio has its own habits.
fn read_name(mark: &mut Mark, node: &SceneNode, is_marker: bool, draft: &Draft) {
    let name = node.name.to_lowercase();
    let mut parts = name.split('-');
    let first = parts.next().unwrap_or_default();
    for suffix in parts {
        let readings = [suffix, without_number(suffix)];
        mark.surface = readings.iter().find_map(|name| draft.find_surface(name)).or(mark.surface);
    }
    let kind = name.strip_prefix("prop_").or_else(|| name.strip_prefix("prop-"));
    let kind =
        kind.and_then(|kind| draft.kinds.find(kind).or_else(|| draft.kinds.find(without_number(kind))));
    let start = STARTS.iter().position(|start| is_marker && first.starts_with(start));
    mark.role = kind.map(Role::Prop).or(start.map(Role::Start));
}

fn read_extras(mark: &mut Mark, node: &SceneNode, draft: &Draft) -> Result<(), String> {
    for (key, value) in &node.extras {
        let word = || value.as_str().map(str::trim).ok_or_else(|| format!("{key} must be a string"));
        match key.to_lowercase().as_str() {
            "fc_surface" => mark.surface = Some(draft.surface(word()?)?),
            "fc_prop" => mark.role = Some(Role::Prop(draft.kinds.named(word()?)?)),
            "fc_start" => {
                let word = word()?;
                let start = STARTS.iter().position(|start| start.eq_ignore_ascii_case(word));
                mark.role = Some(Role::Start(start.ok_or_else(|| unknown("start", word, &STARTS))?));
            }
            // The scene has read this one.
            "fc_collision" => {}
            other if other.starts_with("fc_") => {
                return Err(unknown("extra", key, &["fc_surface", "fc_prop", "fc_start", "fc_collision"]));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The surface that a word of a material's name calls for, as in `GrassMaterial` or `M_gravel_01`.
pub fn surface_of_material(material: &str, draft: &Draft) -> Option<SurfaceId> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in material.chars() {
        if letter.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(letter);
        last = letter;
    }
    let words = spaced.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    [material].into_iter().chain(words).find_map(|word| draft.find_surface(word))
}

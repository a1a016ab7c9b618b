//! Morph targets and skins, in the pose that a file is saved in.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use glamx::{DMat4, DVec3};

use super::SceneNode;
use super::buffers::Buffers;
use super::document::{Attributes, Target};
use crate::FileError;

type Vectors<const N: usize> = Rc<[[f32; N]]>;
/// Four joints for each vertex, and then their weights.
pub type Influences = [Vectors<4>; 2];

/// Many primitives may share an accessor, so each is decoded once.
#[derive(Default)]
pub struct Deformer {
    displacements: BTreeMap<usize, Vectors<3>>,
    influences: BTreeMap<usize, Vectors<4>>,
}

fn decoded<const N: usize>(
    known: &mut BTreeMap<usize, Vectors<N>>,
    buffers: &mut Buffers,
    accessor: usize,
) -> Result<Vectors<N>, FileError> {
    Ok(match known.entry(accessor) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(new) => new.insert(buffers.vectors(accessor)?.into()).clone(),
    })
}

impl Deformer {
    /// `used` has each vertex's number in the accessors.
    pub fn morph(
        &mut self,
        buffers: &mut Buffers,
        targets: &[Target],
        weights: &[f64],
        used: &[u32],
        vertices: &mut [[f32; 3]],
    ) -> Result<(), FileError> {
        buffers.spend(size_of_val(targets))?;
        for (target, &weight) in targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let Some(index) = target.position else { continue };
            // An accessor with no data is all zeros.
            let accessor = buffers.accessor(index)?;
            if accessor.buffer_view.is_none() && accessor.sparse.is_none() {
                continue;
            }
            buffers.spend(size_of_val(vertices))?;
            let displacements = decoded(&mut self.displacements, buffers, index)?;
            for (vertex, &at) in vertices.iter_mut().zip(used) {
                let short = || buffers.damaged(format_args!("accessor {index} is too short for its mesh"));
                let by = displacements.get(at as usize).ok_or_else(short)?;
                *vertex = std::array::from_fn(|axis| vertex[axis] + weight as f32 * by[axis]);
            }
        }
        Ok(())
    }

    pub fn influences(
        &mut self,
        buffers: &mut Buffers,
        of: &Attributes,
    ) -> Result<Vec<Influences>, FileError> {
        let mut read = |accessor| decoded(&mut self.influences, buffers, accessor);
        let sets = of.influences().into_iter().filter_map(|[joints, weights]| joints.zip(weights));
        sets.map(|(joints, weights)| Ok([read(joints)?, read(weights)?])).collect()
    }
}

/// A skin, as one node uses it.
pub struct Skeleton {
    /// Each joint's node in the scene, and what it does to a vertex.
    joints: Vec<(u32, DMat4)>,
    /// For a primitive that has no joints, which viewers draw as if there were no skin.
    unskinned: DMat4,
}

impl Skeleton {
    /// `places` says where each of the document's nodes is among `nodes`.
    pub fn read(
        buffers: &mut Buffers,
        index: usize,
        nodes: &[SceneNode],
        places: &[Option<usize>],
        unskinned: DMat4,
    ) -> Result<Self, FileError> {
        let skin = buffers.entry(&buffers.document.skins, index, "skin")?;
        buffers.spend(skin.joints.len() * size_of::<DMat4>())?;
        let inverse_binds = skin.inverse_bind_matrices.map(|at| buffers.vectors::<16>(at)).transpose()?;
        let damaged = |problem: &str| buffers.damaged(format_args!("skin {index} {problem}"));
        let joints = skin.joints.iter().enumerate().map(|(joint, &node)| {
            let place = places.get(node).copied().flatten();
            let place = place.ok_or_else(|| damaged("has a joint that is not in the default scene"))?;
            let inverse_bind = inverse_binds.as_ref().map_or(Some(DMat4::IDENTITY), |all| {
                all.get(joint).map(|matrix| DMat4::from_cols_array(&matrix.map(f64::from)))
            });
            let inverse_bind = inverse_bind.ok_or_else(|| damaged("has too few inverse bind matrices"))?;
            Ok((place as u32, nodes[place].transform * inverse_bind))
        });
        Ok(Self { joints: joints.collect::<Result<_, FileError>>()?, unskinned })
    }

    /// Moves vertices into the scene's space, and gives the node of each one's weightiest joint. It is `None` if
    /// the influences do not suit the vertices or the skin.
    pub fn pose(&self, sets: &[Influences], used: &[u32], vertices: &mut [[f32; 3]]) -> Option<Vec<u32>> {
        let mut nodes = Vec::new();
        for (vertex, &at) in vertices.iter_mut().zip(used) {
            let bound = DVec3::from(vertex.map(f64::from));
            let Some([first, _]) = sets.first() else {
                *vertex = self.unskinned.transform_point3(bound).as_vec3().into();
                continue;
            };
            let (mut sum, mut total) = (DVec3::ZERO, 0.0);
            let mut weightiest = (0.0, first.get(at as usize)?[0]);
            for [joints, weights] in sets {
                let pairs = joints.get(at as usize)?.iter().zip(weights.get(at as usize)?);
                for (&joint, &weight) in pairs.filter(|(_, weight)| **weight > 0.0) {
                    sum += self.joints.get(joint as usize)?.1.transform_point3(bound) * f64::from(weight);
                    total += f64::from(weight);
                    weightiest = if weight > weightiest.0 { (weight, joint) } else { weightiest };
                }
            }
            // Quantised weights do not quite add up to 1, and exporters leave some vertices with none.
            let (node, matrix) = self.joints.get(weightiest.1 as usize)?;
            *vertex = if total > 0.0 { sum / total } else { matrix.transform_point3(bound) }.as_vec3().into();
            nodes.push(*node);
        }
        Some(nodes)
    }
}

//! A mesh's triangles, from lists, strips, fans or Draco.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::buffers::Buffers;
use super::deform::{Deformer, Influences, Skeleton};
use super::document;
#[cfg(feature = "draco")]
use super::draco::decode as decode_draco;
use super::{MAX_TRIANGLES, Primitive, SceneMesh, damaged, over_limit, short};
use crate::FileError;

const LIST: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
const UNUSED: u32 = u32::MAX;

/// Positions that many primitives may draw on, and so are decoded once.
struct Pool {
    positions: Vec<[f32; 3]>,
    /// Each position's place in the primitive being built.
    places: Vec<u32>,
}

impl Pool {
    fn new(positions: Vec<[f32; 3]>) -> Self {
        Self { places: vec![UNUSED; positions.len()], positions }
    }

    /// Gives the numbers of the positions that the corners use, and renumbers the corners to suit that list.
    fn take(&mut self, triangles: &mut [[u32; 3]]) -> Option<Vec<u32>> {
        let mut used = Vec::new();
        for corner in triangles.as_flattened_mut() {
            let place = self.places.get_mut(*corner as usize)?;
            if *place == UNUSED {
                *place = used.len() as u32;
                used.push(*corner);
            }
            *corner = *place;
        }
        used.iter().for_each(|&corner| self.places[corner as usize] = UNUSED);
        Some(used)
    }
}

#[derive(Default)]
pub struct MeshReader {
    pools: BTreeMap<usize, Pool>,
    deformer: Deformer,
    triangles: usize,
}

impl MeshReader {
    /// A node's morph weights take the place of the mesh's own.
    pub fn read(
        &mut self,
        buffers: &mut Buffers,
        index: usize,
        weights: Option<&[f64]>,
        skeleton: Option<&Skeleton>,
    ) -> Result<SceneMesh, FileError> {
        let mesh = buffers.entry(&buffers.document.meshes, index, "mesh")?;
        // It is read again for each node that deforms it.
        buffers.spend(mesh.primitives.len() * size_of::<Primitive>())?;
        let weights = weights.unwrap_or(&mesh.weights);
        let mut read = SceneMesh { name: short(mesh.name.as_deref()), primitives: Vec::new() };
        let label = format!("mesh {index} {:?}", read.name);
        for primitive in &mesh.primitives {
            read.primitives.extend(self.primitive(buffers, primitive, weights, skeleton, &label)?);
        }
        Ok(read)
    }

    /// Points and lines give nothing.
    fn primitive(
        &mut self,
        buffers: &mut Buffers,
        primitive: &document::Primitive,
        weights: &[f64],
        skeleton: Option<&Skeleton>,
        label: &str,
    ) -> Result<Option<Primitive>, FileError> {
        let mode = primitive.mode.unwrap_or(LIST);
        let Some(position) = primitive.attributes.position.filter(|_| mode >= LIST) else { return Ok(None) };
        if mode > FAN {
            return Err(buffers.damaged(format_args!("in {label}, {mode} is not a primitive mode")));
        }
        let corners = buffers.accessor(primitive.indices.unwrap_or(position))?.count;
        let count = if mode == LIST { corners / 3 } else { corners.saturating_sub(2) };
        let room = MAX_TRIANGLES - self.triangles;
        if count > room {
            return Err(over_limit(buffers.path, MAX_TRIANGLES, "triangles"));
        }
        let draco = primitive.extensions.as_ref().and_then(|all| all.draco.as_ref());
        let (mut own, mut influences) = (None, Vec::new());
        let (pool, mut triangles) = match draco.filter(|draco| draco.attributes.position.is_some()) {
            Some(draco) => {
                let (positions, triangles, packed) =
                    decode_draco(buffers, draco, &primitive.attributes, room)?;
                influences = packed;
                (own.insert(Pool::new(positions)), triangles)
            }
            None if count == 0 => return Ok(None),
            None => {
                let indices = primitive.indices.map(|indices| buffers.indices(indices)).transpose()?;
                let corner = |at: usize| indices.as_ref().map_or(at as u32, |indices| indices[at]);
                let triangle = |at: usize| match mode {
                    LIST => [3 * at, 3 * at + 1, 3 * at + 2],
                    STRIP => [at, at + 1 + at % 2, at + 2 - at % 2],
                    _ => [at + 1, at + 2, 0],
                };
                let pool = match self.pools.entry(position) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(Pool::new(buffers.vectors(position)?)),
                };
                (pool, (0..count).map(|at| triangle(at).map(corner)).collect())
            }
        };
        let path = buffers.path;
        let damaged = |problem: &str| damaged(path, format_args!("in {label}, {problem}"));
        let used = pool.take(&mut triangles).ok_or_else(|| damaged("an index is beyond its vertices"))?;
        let mut vertices: Vec<_> = used.iter().map(|&at| pool.positions[at as usize]).collect();
        self.deformer.morph(buffers, &primitive.targets, weights, &used, &mut vertices)?;
        let mut joints = Vec::new();
        if let Some(skeleton) = skeleton {
            if influences.is_empty() {
                influences = self.deformer.influences(buffers, &primitive.attributes)?;
            }
            let posed = skeleton.pose(&influences, &used, &mut vertices);
            joints =
                posed.ok_or_else(|| damaged("a vertex has no weights, or a joint that its skin lacks"))?;
        }
        if !vertices.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(damaged("a vertex is NaN or infinite"));
        }
        self.triangles = (self.triangles + triangles.len()).min(MAX_TRIANGLES);
        let material =
            primitive.material.and_then(|index| buffers.document.materials.get(index)?.name.as_deref());
        let material = material.map(|name| short(Some(name)));
        Ok((!triangles.is_empty()).then_some(Primitive { vertices, triangles, material, joints }))
    }
}

/// The positions, the triangles, and the joints and weights if it has any.
pub type DecodedMesh = (Vec<[f32; 3]>, Vec<[u32; 3]>, Vec<Influences>);

#[cfg(not(feature = "draco"))]
fn decode_draco(
    buffers: &mut Buffers,
    _: &document::Draco,
    _: &document::Attributes,
    _: usize,
) -> Result<DecodedMesh, FileError> {
    Err(super::lacks_feature(buffers.path, "Draco", "draco"))
}

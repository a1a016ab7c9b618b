//! A mesh's triangles, from lists, strips, fans or Draco.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::dequantise;
use super::buffers::Buffers;
use super::document::{self, Accessor};
use super::{MAX_TRIANGLES, Primitive, SceneMesh, over_limit, short};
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

    /// Renumbers the corners to suit the positions that it returns, which are those that they use.
    fn take(&mut self, triangles: &mut [[u32; 3]]) -> Result<Vec<[f32; 3]>, &'static str> {
        let mut used = Vec::new();
        for corner in triangles.as_flattened_mut() {
            let place = self.places.get_mut(*corner as usize).ok_or("an index is beyond its vertices")?;
            if *place == UNUSED {
                *place = used.len() as u32;
                used.push(*corner);
            }
            *corner = *place;
        }
        used.iter().for_each(|&corner| self.places[corner as usize] = UNUSED);
        let vertices: Vec<_> = used.iter().map(|&corner| self.positions[corner as usize]).collect();
        let is_finite = vertices.as_flattened().iter().all(|value| value.is_finite());
        if is_finite { Ok(vertices) } else { Err("a vertex is NaN or infinite") }
    }
}

#[derive(Default)]
pub struct MeshReader {
    pools: BTreeMap<usize, Pool>,
    triangles: usize,
}

impl MeshReader {
    pub fn read(&mut self, buffers: &mut Buffers, index: usize) -> Result<SceneMesh, FileError> {
        let mesh = buffers.entry(&buffers.document.meshes, index, "mesh")?;
        let mut read = SceneMesh { name: short(mesh.name.as_deref()), primitives: Vec::new() };
        let label = format!("mesh {index} {:?}", read.name);
        for primitive in &mesh.primitives {
            read.primitives.extend(self.primitive(buffers, primitive, &label)?);
        }
        Ok(read)
    }

    /// Points and lines give nothing.
    fn primitive(
        &mut self,
        buffers: &mut Buffers,
        primitive: &document::Primitive,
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
        let mut own;
        let (pool, mut triangles) = match draco.and_then(|draco| Some((draco, draco.attributes.position?))) {
            Some((draco, id)) => {
                let triangles;
                (own, triangles) = unpack(buffers, draco.buffer_view, id, buffers.accessor(position)?, room)?;
                (&mut own, triangles)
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
        let vertices = pool
            .take(&mut triangles)
            .map_err(|problem| buffers.damaged(format_args!("in {label}, {problem}")))?;
        self.triangles = (self.triangles + triangles.len()).min(MAX_TRIANGLES);
        let material =
            primitive.material.and_then(|index| buffers.document.materials.get(index)?.name.as_deref());
        let material = material.map(|name| short(Some(name)));
        Ok((!triangles.is_empty()).then_some(Primitive { vertices, triangles, material }))
    }
}

fn unpack(
    buffers: &mut Buffers,
    view: usize,
    attribute: usize,
    accessor: &Accessor,
    max_triangles: usize,
) -> Result<(Pool, Vec<[u32; 3]>), FileError> {
    let ((bytes, _), mut mesh) = (buffers.view(view)?, draco_core::Mesh::new());
    let limits = DecodeLimits::default()
        .with_max_faces(max_triangles as u64)
        .with_max_points(3 * MAX_TRIANGLES as u64)
        .with_max_decoded_bytes(buffers.bytes_left as u64);
    MeshDecoder::new().decode(&mut DecoderBuffer::new(&bytes).with_limits(limits), &mut mesh).map_err(
        |error| buffers.damaged(format_args!("the Draco data of buffer view {view} cannot be read: {error}")),
    )?;
    let unpacked: usize = (0..mesh.num_attributes()).map(|id| mesh.attribute(id).buffer().data_size()).sum();
    buffers.spend(bytes.len() + unpacked + mesh.num_points() * size_of::<[f32; 3]>())?;
    let stored = u32::try_from(attribute).ok().and_then(|id| mesh.attribute_by_unique_id(id));
    let stored = stored.ok_or_else(|| buffers.damaged("its Draco data has no positions"))?;
    let values = stored.read_f32s(mesh.num_points(), 3);
    let positions = values.as_chunks().0.iter().map(|at| at.map(|value| dequantise(accessor, value.into())));
    Ok((
        Pool::new(positions.collect()),
        mesh.faces().iter().map(|face| face.map(|corner| corner.0)).collect(),
    ))
}

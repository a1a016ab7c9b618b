//! Meshes that are compressed with `KHR_draco_mesh_compression`.

use std::rc::Rc;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::MAX_TRIANGLES;
use super::accessor::dequantise;
use super::buffers::Buffers;
use super::document::{Attributes, Draco};
use super::primitive::DecodedMesh;
use crate::FileError;

pub fn decode(
    buffers: &mut Buffers,
    draco: &Draco,
    accessors: &Attributes,
    max_triangles: usize,
) -> Result<DecodedMesh, FileError> {
    let (view, stored) = (draco.buffer_view, &draco.attributes);
    let ((bytes, _), mut mesh) = (buffers.view(view)?, draco_core::Mesh::new());
    let limits = DecodeLimits::default()
        .with_max_faces(max_triangles as u64)
        .with_max_points(3 * MAX_TRIANGLES as u64)
        .with_max_decoded_bytes(buffers.bytes_left as u64);
    MeshDecoder::new().decode(&mut DecoderBuffer::new(&bytes).with_limits(limits), &mut mesh).map_err(
        |error| buffers.damaged(format_args!("the Draco data of buffer view {view} cannot be read: {error}")),
    )?;
    let unpacked: usize = (0..mesh.num_attributes()).map(|id| mesh.attribute(id).buffer().data_size()).sum();
    buffers.spend(bytes.len() + unpacked)?;
    let positions = attribute(buffers, &mesh, stored.position, accessors.position)?;
    let positions = positions.ok_or_else(|| buffers.damaged("its Draco data has no positions"))?;
    let mut influences = Vec::new();
    for (ids, accessors) in stored.influences().into_iter().zip(accessors.influences()) {
        let joints = attribute(buffers, &mesh, ids[0], accessors[0])?;
        let weights = attribute(buffers, &mesh, ids[1], accessors[1])?;
        influences.extend(joints.zip(weights).map(|(joints, weights)| [joints, weights].map(Rc::from)));
    }
    let triangles = mesh.faces().iter().map(|face| face.map(|corner| corner.0)).collect();
    Ok((positions, triangles, influences))
}

/// One of a Draco mesh's attributes, as its accessor says to read it.
fn attribute<const N: usize>(
    buffers: &mut Buffers,
    mesh: &draco_core::Mesh,
    id: Option<usize>,
    accessor: Option<usize>,
) -> Result<Option<Vec<[f32; N]>>, FileError> {
    let stored = id.and_then(|id| mesh.attribute_by_unique_id(u32::try_from(id).ok()?));
    let Some((stored, accessor)) = stored.zip(accessor) else { return Ok(None) };
    buffers.spend(mesh.num_points() * size_of::<[f32; N]>())?;
    let (accessor, values) = (buffers.accessor(accessor)?, stored.read_f32s(mesh.num_points(), N));
    Ok(Some(
        values.as_chunks().0.iter().map(|at| at.map(|value| dequantise(accessor, value.into()))).collect(),
    ))
}

//! Buffer views that are compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use std::path::Path;

use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, Filter, Mode};

use super::damaged;
use super::document::Meshopt;
use crate::FileError;

pub fn decode(path: &Path, view: usize, packed: &Meshopt, source: &[u8]) -> Result<Vec<u8>, FileError> {
    unpack(packed, source).map_err(|error| {
        damaged(path, format_args!("the meshopt data of buffer view {view} is damaged: {error}"))
    })
}

/// By the plain codecs, which also take the newer vertex format of `KHR_meshopt_compression`.
fn unpack(packed: &Meshopt, source: &[u8]) -> Result<Vec<u8>, meshoptimizer_rs::Error> {
    let (count, stride, work) = (packed.count, packed.byte_stride, &mut Workspace::default());
    let mut bytes = match Mode::parse(&packed.mode)? {
        Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, work)?,
        Mode::Triangles => codec::decode_index_buffer(count, stride, source, work)?,
        Mode::Indices => codec::decode_index_sequence(count, stride, source, work)?,
    };
    match Filter::parse(packed.filter.as_deref().unwrap_or("NONE"))? {
        Filter::None => {}
        Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, work)?,
        Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, work)?,
        Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, work)?,
    }
    Ok(bytes)
}

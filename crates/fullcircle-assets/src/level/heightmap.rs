//! Grids of grey samples from PNG and RAW files.

use std::io::Cursor;
use std::path::Path;

use super::file::{ByteOrder, Terrain};
use crate::FileError;
use crate::text::{ending, read_bytes};

pub const MAX_SIDE: usize = 16_385;
const MAX_BYTES: usize = 1 << 30;
/// Deflate cannot pack tighter than this, so a file that claims to is refused before it is unpacked.
const BEST_PACKING: usize = 1040;

pub struct Image {
    pub columns: usize,
    pub rows: usize,
    /// Row by row from the north. White is 65,535 at any depth.
    pub samples: Vec<u16>,
}

pub fn read(path: &Path, options: &Terrain) -> Result<Image, FileError> {
    let bytes = read_bytes(path, MAX_BYTES)?;
    let is_raw = matches!(ending(path).as_str(), "raw" | "r16" | "r8") && !bytes.starts_with(b"\x89PNG\r\n");
    let mut image = if is_raw { raw(path, &bytes, options)? } else { png(path, &bytes)? };
    if options.flip_rows {
        image.samples.reverse();
        image.samples.chunks_mut(image.columns).for_each(<[u16]>::reverse);
    }
    Ok(image)
}

pub fn check_size(path: &Path, columns: usize, rows: usize) -> Result<(), FileError> {
    if [columns, rows].iter().all(|side| (2..=MAX_SIDE).contains(side)) {
        return Ok(());
    }
    let problem =
        format_args!("it has {columns} by {rows} samples, and the limits are 2 to {MAX_SIDE} a side");
    Err(FileError::new(path, problem).help("resample it, or split it into several terrains"))
}

fn png(path: &Path, bytes: &[u8]) -> Result<Image, FileError> {
    let damaged = |problem: &dyn std::fmt::Display| {
        FileError::new(path, format_args!("it cannot be read as a PNG: {problem}"))
            .help("save it as a 16-bit grey PNG, or as .raw, .r16 or .r8")
    };
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(|error| damaged(&error))?;
    let (columns, rows) = (header.width as usize, header.height as usize);
    check_size(path, columns, rows)?;
    if columns * rows / 8 * header.bits_per_pixel() / BEST_PACKING > bytes.len() {
        return Err(damaged(&"it is cut short"));
    }
    let mut reader = decoder.read_info().map_err(|error| damaged(&error))?;
    let size = reader.output_buffer_size().filter(|&size| size <= MAX_BYTES);
    let mut pixels = vec![0; size.ok_or_else(|| damaged(&"it unpacks to more than the limit of 1024 MiB"))?];
    let frame = reader.next_frame(&mut pixels).map_err(|error| damaged(&error))?;
    if (frame.width as usize, frame.height as usize) != (columns, rows) {
        return Err(damaged(&"its first frame is not the whole image"));
    }
    let (width, channels) = (frame.bit_depth as usize / 8, frame.color_type.samples());
    let pixels = || pixels.chunks_exact(width * channels);
    // Taking one channel of a height that is packed into three would give nonsense in silence.
    let is_grey = |pixel: &[u8]| [1, 2].iter().all(|channel| pixel[channel * width].abs_diff(pixel[0]) <= 2);
    if channels >= 3 && !pixels().all(is_grey) {
        return Err(FileError::new(path, "it is in colour, so its heights are unclear")
            .help("save it in grey, with 16 bits if you can"));
    }
    let samples = pixels().map(|pixel| u16::from_be_bytes([pixel[0], pixel[width - 1]])).collect();
    Ok(Image { columns, rows, samples })
}

fn raw(path: &Path, bytes: &[u8], options: &Terrain) -> Result<Image, FileError> {
    // Twice a square is never a square, so the length of a square image tells its depth.
    let is_square = bytes.len().isqrt().pow(2) == bytes.len();
    let width = match (options.bits, ending(path).as_str()) {
        (Some(8), _) | (None, "r8") => 1,
        (None, "raw") if is_square && options.columns.is_none() => 1,
        _ => 2,
    };
    let count = bytes.len() / width;
    let columns = options.columns.unwrap_or(count.isqrt());
    let rows = options.columns.map_or(columns, |columns| count / columns.max(1));
    if columns * rows * width != bytes.len() {
        let shape = options.columns.map_or("a square".into(), |columns| format!("whole rows of {columns}"));
        let problem = format_args!("its {} bytes do not make {shape} at {} bits", bytes.len(), 8 * width);
        return Err(FileError::new(path, problem).help("give `columns` and `bits` in a level's TOML file"));
    }
    check_size(path, columns, rows)?;
    let join = if options.byte_order == ByteOrder::Big { u16::from_be_bytes } else { u16::from_le_bytes };
    let samples = bytes.chunks_exact(width).map(|sample| join([sample[0], sample[width - 1]])).collect();
    Ok(Image { columns, rows, samples })
}

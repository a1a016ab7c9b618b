//! Recorded links, in Mahimahi's format.

use std::path::Path;

use crate::FileError;
use crate::reading::text::{Text, lines};

const MAX_BYTES: usize = 64 << 20;

/// Reads a link trace of up to 64 MiB: on each line, a millisecond at which 1,500 bytes can pass.
///
/// The times come back in order, and the last is above zero.
pub fn load_link_trace(path: &Path) -> Result<Vec<u32>, FileError> {
    const FORMAT: &str =
        "write one whole number of milliseconds on each line, from the earliest to the latest";
    let text = Text::read(path, MAX_BYTES)?;
    let mut times = Vec::new();
    for line in lines(&text).filter(|line| !line.text.trim_start().starts_with('#')) {
        let error = |problem: &str| text.error_at(line.span.clone(), problem).help(FORMAT);
        text.check_encoding(line.text, line.span.clone())?;
        let time: u32 = line.text.trim().parse().map_err(|_| error("this is not a time in milliseconds"))?;
        if times.last().is_some_and(|&last| time < last) {
            return Err(error("this time is earlier than the one before"));
        }
        times.push(time);
    }
    match times.last() {
        Some(1..) => Ok(times),
        _ => Err(text.error("the trace lasts no time").help(FORMAT)),
    }
}

//! A text file, in whatever encoding and line endings it was saved.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::FileError;
use crate::reading::recovery::Repair;

#[derive(Clone)]
pub(crate) struct Text {
    pub path: PathBuf,
    /// With `\n` between lines.
    pub content: String,
    /// For a TOML file: what gets its reader past the errors that have been found so far.
    pub repairs: Vec<Repair>,
}

impl Text {
    pub fn read(path: &Path, max_bytes: usize) -> Result<Self, FileError> {
        Self::decode(path, &read_bytes(path, max_bytes)?, max_bytes)
    }

    pub fn decode(path: &Path, bytes: &[u8], max_bytes: usize) -> Result<Self, FileError> {
        if bytes.len() > max_bytes {
            return Err(too_large(path, max_bytes));
        }
        let (content, ..) = guess_encoding(bytes).decode(bytes);
        if content.contains('\0') {
            return Err(FileError::new(path, "it is not text").help("save it as UTF-8 text"));
        }
        // Old tools end a file with control-Z.
        let content = content.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { path: path.to_owned(), content, repairs: Vec::new() })
    }

    /// The file's name without its ending, fit to name what it defines.
    pub fn stem(&self) -> String {
        stem(&self.path)
    }

    pub fn error(&self, problem: impl Display) -> FileError {
        FileError::new(&self.path, problem)
    }

    pub fn error_at(&self, span: Range<usize>, problem: impl Display) -> FileError {
        self.error(problem).at(&self.content, span.start)
    }
}

/// A whole file. One that is too large is refused before it is read.
pub(crate) fn read_bytes(path: &Path, max_bytes: usize) -> Result<Vec<u8>, FileError> {
    let unreadable = |error| FileError::unreadable(path, error);
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    if length > max_bytes as u64 {
        return Err(too_large(path, max_bytes));
    }
    // A pipe or a device has no length to go by.
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > max_bytes {
        return Err(too_large(path, max_bytes));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(FileError::new(path, "it is only a Git LFS pointer").help("run `git lfs pull`"));
    }
    Ok(bytes)
}

fn too_large(path: &Path, max_bytes: usize) -> FileError {
    FileError::new(path, format_args!("it is larger than the limit of {} MiB", max_bytes >> 20))
        .help("check that this is the file you meant")
}

/// A file's name without its ending, fit to name what it defines.
pub(crate) fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name: String = stem.chars().filter(|letter| !letter.is_control()).collect();
    if name.is_empty() { "unnamed".into() } else { name[..name.floor_char_boundary(128)].into() }
}

/// A file's ending, in lower case.
pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
}

/// Every line that is not blank.
pub(crate) fn lines(text: &Text) -> impl Iterator<Item = Line<'_>> {
    let all = text.content.split('\n').scan(0, |start, text| {
        let span = *start..*start + text.len();
        *start = span.end + 1;
        Some(Line { text, span })
    });
    all.filter(|line| !line.text.trim().is_empty())
}

/// A byte-order mark overrules this guess when the text is decoded.
fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

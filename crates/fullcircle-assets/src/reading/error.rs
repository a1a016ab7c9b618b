//! What is wrong with a file, where, and how to mend it.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A longer line is not quoted, because it would bury the message.
const LONGEST_QUOTE: usize = 400;
/// The search for more errors stops at this many.
pub(crate) const MAX_ERRORS: usize = 50;

/// A file that cannot be used. It prints its first error as `file:line:column: problem`, and [`all`](Self::all)
/// gives the others too.
#[derive(Debug)]
pub struct FileError(Box<Details>);

#[derive(Debug)]
struct Details {
    file: String,
    problem: String,
    help: Option<String>,
    place: Option<(usize, usize)>,
    quote: Option<String>,
    /// The TOML file, and the field of it, that led to this.
    field: Option<(PathBuf, String)>,
    others: Vec<FileError>,
}

impl FileError {
    pub(crate) fn new(path: &Path, problem: impl Display) -> Self {
        let (file, problem) = (printable(&path.display().to_string()), printable(&problem.to_string()));
        Self(Box::new(Details {
            file,
            problem,
            help: None,
            place: None,
            quote: None,
            field: None,
            others: Vec::new(),
        }))
    }

    pub(crate) fn unreadable(path: &Path, error: std::io::Error) -> Self {
        Self::new(path, error).help("check the path, and that you may read the file")
    }

    pub(crate) fn help(mut self, help: impl Display) -> Self {
        self.0.help = Some(printable(&help.to_string()));
        self
    }

    /// Points at a byte of the file's text.
    pub(crate) fn at(mut self, text: &str, offset: usize) -> Self {
        let start = text.floor_char_boundary(offset);
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |end| start + end);
        self.0.place =
            Some((text[..start].matches('\n').count() + 1, text[line_start..start].chars().count() + 1));
        let is_plain = |letter: char| !letter.is_control() || letter == '\t';
        if line_end - line_start <= LONGEST_QUOTE && text[line_start..line_end].chars().all(is_plain) {
            self.0.quote = Some(text[line_start..line_end].into());
        }
        self
    }

    /// Says which field of a TOML file led to this, even if the fault lies in a file that it names.
    pub(crate) fn about(mut self, file: &Path, field: &str) -> Self {
        self.0.field = Some((file.into(), field.into()));
        self
    }

    pub(crate) fn field_in(&self, file: &Path) -> Option<&str> {
        self.0.field.as_ref().filter(|(own, _)| own == file).map(|(_, field)| field.as_str())
    }

    pub(crate) fn problem(&self) -> &str {
        &self.0.problem
    }

    /// This error, and then the others that were found with it: up to 50, by file and line.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.0.others)
    }

    /// The file's path, fit to print.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The text of the line that is at fault, if it is short and fit to print.
    pub fn quote(&self) -> Option<&str> {
        self.0.quote.as_deref()
    }

    /// The line that is at fault, counting from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.place.map(|(line, _)| line)
    }

    /// What to do about it, where the message does not already say.
    pub fn mend(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

/// The errors that have been found so far, each once.
#[derive(Default)]
pub(crate) struct Errors(Vec<FileError>);

impl Errors {
    pub fn push(&mut self, mut error: FileError) {
        let others = std::mem::take(&mut error.0.others);
        for error in std::iter::once(error).chain(others) {
            let is_same = |FileError(known): &FileError| {
                (&known.file, known.place, &known.problem) == (&error.0.file, error.0.place, &error.0.problem)
            };
            if !self.is_full() && !self.0.iter().any(is_same) {
                self.0.push(error);
            }
        }
    }

    /// The value, if there is one. Otherwise the error is kept.
    pub fn keep<T>(&mut self, result: Result<T, FileError>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_ERRORS
    }

    pub fn finish(mut self) -> Result<(), FileError> {
        let files: Vec<String> = self.0.iter().map(|error| error.file().into()).collect();
        self.0.sort_by_key(|error| (files.iter().position(|file| file == error.file()), error.0.place));
        let mut all = self.0.into_iter();
        let Some(mut first) = all.next() else { return Ok(()) };
        first.0.others = all.collect();
        Err(first)
    }
}

/// A file's own words end up in messages, and must not steer a terminal.
fn printable(text: &str) -> String {
    text.chars().take(1000).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

impl Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, problem, place, .. } = &*self.0;
        match place {
            Some((line, column)) => write!(f, "{file}:{line}:{column}: {problem}"),
            None => write!(f, "{file}: {problem}"),
        }
    }
}

impl std::error::Error for FileError {}

//! What is wrong with a file, where, and how to mend it.

use std::fmt::{self, Display};
use std::path::Path;

/// A longer line is not quoted, because it would bury the message.
const LONGEST_QUOTE: usize = 400;

/// A file that cannot be used. It prints as `file:line:column: problem`.
#[derive(Debug)]
pub struct FileError(Box<Details>);

#[derive(Debug)]
struct Details {
    file: String,
    problem: String,
    help: Option<String>,
    place: Option<(usize, usize)>,
    quote: Option<String>,
}

impl FileError {
    pub(crate) fn new(path: &Path, problem: impl Display) -> Self {
        let (file, problem) = (printable(&path.display().to_string()), printable(&problem.to_string()));
        Self(Box::new(Details { file, problem, help: None, place: None, quote: None }))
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

//! TOML files of other crates, read as ours are.

use std::path::Path;

use serde::de::DeserializeOwned;
use toml_spanner::{Arena, ArrayStyle};

use crate::FileError;
use crate::reading::text::Text;
use crate::reading::{recovery, toml_file};

/// A sort of TOML file, such as a server's. Its keys may be in any letter case, and its errors are listed together,
/// each with a line and a suggestion.
#[derive(Clone, Copy, Debug)]
pub struct SettingsFile {
    /// What its `format` key must be, if it has one.
    pub format: i64,
    /// The largest that is read.
    pub max_bytes: usize,
    /// For an error that has no suggestion.
    pub help: &'static str,
}

impl SettingsFile {
    /// A file's text, with `\n` between its lines. In a comment, what is not UTF-8 becomes U+FFFD.
    pub fn read_text(&self, path: &Path) -> Result<String, FileError> {
        let text = Text::read(path, self.max_bytes)?;
        // Only here is it known whether a key or a value could not be decoded.
        if text.is_garbled(&text.content) {
            toml_file::parse(&text, &Arena::new(), self.help)?;
        }
        Ok(std::sync::Arc::unwrap_or_clone(text.content))
    }

    /// Where in that text the `[` of `key = [...]` is, for adding an item. A list that is written as `[[key]]` has none.
    pub fn start_of_list(&self, text: &str, key: &str) -> Option<usize> {
        let (text, arena) =
            (Text::decode(Path::new(""), text.as_bytes(), self.max_bytes).ok()?, Arena::new());
        let root = toml_file::parse(&text, &arena, self.help).ok()?;
        let list = root[key].as_array().filter(|list| list.style() == ArrayStyle::Inline)?;
        Some(list.span().start as usize)
    }

    /// That text as a value. `check` gives the key and the problem of a value that is of the right type but wrong.
    pub fn parse<T: DeserializeOwned>(
        &self,
        path: &Path,
        text: &str,
        check: impl Fn(&T) -> Result<(), (String, String)>,
    ) -> Result<T, FileError> {
        recovery::read_all(Text::decode(path, text.as_bytes(), self.max_bytes)?, |text| {
            let value = toml_file::read(&text, self.format, self.help)?;
            check(&value).map_err(|(key, problem)| toml_file::error_in(&text, &key, problem))?;
            Ok(value)
        })
    }
}

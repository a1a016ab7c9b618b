//! TOML files of other crates, read as ours are.

use std::path::Path;

use serde::de::DeserializeOwned;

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
    /// A file's text, with `\n` between its lines.
    pub fn read_text(&self, path: &Path) -> Result<String, FileError> {
        Text::read(path, self.max_bytes).map(|text| text.content)
    }

    /// That text as a value. `check` gives the key and the problem of a value that is of the right type but wrong.
    pub fn parse<T: DeserializeOwned>(
        &self,
        path: &Path,
        text: &str,
        check: impl Fn(&T) -> Result<(), (String, String)>,
    ) -> Result<T, FileError> {
        recovery::read_all(Text::decode(path, text.as_bytes(), self.max_bytes)?, |text| {
            let table = toml_file::parse(&text, self.help)?;
            toml_file::check_format(&text, table.get_ref(), self.format)?;
            let value = toml_file::deserialize(&text, table, self.help)?;
            check(&value).map_err(|(key, problem)| toml_file::error_in(&text, &key, problem))?;
            Ok(value)
        })
    }
}

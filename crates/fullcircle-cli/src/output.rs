//! Results go to standard output. Progress and logs go to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::Value;

use crate::Failure;

static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

/// A reader that has had enough, such as `head`, is not a failure.
pub fn print(text: impl Display) -> Result<(), Failure> {
    HAS_PRINTED.store(true, Ordering::Relaxed);
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. A server must outlive whatever reads its log, so it never fails.
pub fn log(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

pub fn json(value: &impl Serialize) -> Result<Value, Failure> {
    serde_json::to_value(value).map_err(|error| Failure::Other(error.to_string()))
}

/// Prints an object as JSON, or else as a table of its keys.
pub fn print_object(object: &impl Serialize, as_json: bool) -> Result<(), Failure> {
    if as_json { print(format_args!("{:#}", json(object)?)) } else { print(object_table(object)?) }
}

/// With `--json`, a command that fails before it has a result prints its error as the one object. The flag is
/// looked for here, since the failure may be that the arguments could not be parsed.
pub fn print_error_object(error: impl Display) {
    if std::env::args_os().any(|argument| argument == "--json") && !HAS_PRINTED.load(Ordering::Relaxed) {
        _ = print_object(&serde_json::json!({ "error": error.to_string().trim_end() }), true);
    }
}

pub fn object_table(object: &impl Serialize) -> Result<String, Failure> {
    let value = json(object)?;
    let entries =
        value.as_object().into_iter().flatten().filter(|(_, value)| **value != Value::Array(Vec::new()));
    Ok(table(entries.map(|(key, value)| [key.clone(), plain(value)])))
}

pub fn table<R: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = R>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows.into_iter().map(Vec::from_iter));
    table.trim_fmt()
}

pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => {
            let rounded = format!("{:.4}", number.as_f64().unwrap_or_default());
            rounded.trim_end_matches('0').trim_end_matches('.').into()
        }
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(parts) => {
            parts.iter().map(|(key, part)| format!("{key} {}", plain(part))).collect::<Vec<_>>().join("  ")
        }
        other => other.to_string(),
    }
}

/// A bar for a share from 0 to 1. It shows only on a terminal.
pub struct Progress(ProgressBar);

impl Progress {
    const STEPS: u64 = 1000;

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {msg}");
        Self(ProgressBar::new(Self::STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    pub fn set(&self, share: f64) {
        self.0.set_position((share * Self::STEPS as f64) as u64);
    }

    /// Where there is no terminal, this is a line in the log.
    #[cfg(feature = "lab")]
    pub fn say(&self, message: String) {
        if self.0.is_hidden() { log(message) } else { self.0.set_message(message) }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

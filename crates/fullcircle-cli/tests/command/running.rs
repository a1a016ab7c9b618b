//! Running the command.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(crate::PROGRAM);
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

pub fn run(folder: &Path, arguments: &str) -> Output {
    command(folder, arguments).output().unwrap()
}

pub fn json(folder: &Path, arguments: &str) -> Value {
    let output = run(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Runs a command that must fail with a status, and returns its message.
pub fn failure(folder: &Path, arguments: &str, status: i32) -> String {
    let output = run(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
    message.into()
}

pub fn token(folder: &Path, arguments: &str) -> String {
    let output = run(folder, &format!("token {arguments}"));
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().trim().into()
}

//! Running the command.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;

pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fullcircle"));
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

/// Ends the server with the test, however that ends.
pub struct Serving(pub Child, pub u16);

impl Serving {
    pub fn start(folder: &Path, arguments: &str) -> Self {
        let arguments = format!("serve --listen 127.0.0.1:0 --identity id.pem --seconds 120 {arguments}");
        let mut child =
            command(folder, &arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, line.rsplit(':').next().unwrap().parse().unwrap())
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// Runs a command that must fail with a status, and returns its message.
pub fn failure(folder: &Path, arguments: &str, status: i32) -> String {
    let output = run(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
    message.into()
}

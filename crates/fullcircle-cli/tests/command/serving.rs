//! A dedicated server in a process of its own, on loopback.

use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::running::command;

/// Polls for up to 30 s.
pub fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    (0..6000).find_map(|_| {
        poll().or_else(|| {
            std::thread::sleep(Duration::from_millis(5));
            None
        })
    })
}

/// It is killed with the test, however that ends.
pub struct Serving {
    pub port: u16,
    child: Child,
    /// Standard output and standard error.
    streams: [NamedTempFile; 2],
}

impl Serving {
    pub fn command(folder: &Path, arguments: &str) -> Command {
        let seconds = if arguments.contains("--seconds") { "" } else { "--seconds 120" };
        command(
            folder,
            &format!(
                "serve --listen 127.0.0.1:0 --metrics 127.0.0.1:0 --identity id.pem {seconds} {arguments}"
            ),
        )
    }

    pub fn start(folder: &Path, arguments: &str) -> Self {
        Self::spawn(Self::command(folder, arguments))
    }

    pub fn spawn(mut command: Command) -> Self {
        let streams = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let [out, errors] = streams.each_ref().map(|stream| stream.reopen().unwrap());
        let mut server =
            Self { port: 0, child: command.stdout(out).stderr(errors).spawn().unwrap(), streams };
        server.port = server.port_after("listening on 127.0.0.1:");
        server
    }

    fn port_after(&self, words: &str) -> u16 {
        self.wait_for(words).split(|letter: char| !letter.is_ascii_digit()).next().unwrap().parse().unwrap()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.streams[1]).unwrap()
    }

    /// Returns the rest of the first line that has these words.
    pub fn wait_for(&self, words: &str) -> String {
        let found = eventually(|| {
            let all = std::fs::read_to_string(&self.streams[0]).unwrap() + &self.log();
            Some(all.split_once(words)?.1.split_once('\n')?.0.to_owned())
        });
        found.unwrap_or_else(|| panic!("no {words:?} in {}", self.log()))
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        let port = self.port_after("metrics at http://127.0.0.1:");
        let response = minreq::get(format!("http://127.0.0.1:{port}{path}")).with_timeout(10).send().unwrap();
        (response.status_code, response.as_str().unwrap().into())
    }

    /// Waits until the series is there.
    pub fn metric(&self, series: &str) -> f64 {
        let start = format!("fullcircle_{series} ");
        eventually(|| self.get("/metrics").1.lines().find_map(|line| line.strip_prefix(&start)?.parse().ok()))
            .unwrap()
    }

    pub fn wait_until(&self, series: &str, least: f64) {
        assert!(
            eventually(|| (self.metric(series) >= least).then_some(())).is_some(),
            "{series} is under {least}"
        );
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[cfg(unix)]
    pub fn terminate(self) -> (ExitStatus, String, String) {
        self.signal("TERM");
        self.finish()
    }

    /// Waits for its end, and returns its status, its output and its log.
    pub fn finish(mut self) -> (ExitStatus, String, String) {
        (self.child.wait().unwrap(), std::fs::read_to_string(&self.streams[0]).unwrap(), self.log())
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

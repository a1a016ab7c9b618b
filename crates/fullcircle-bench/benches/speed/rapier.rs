//! Rapier's fleet. It runs in the program under `peer/`, which is built with Rapier's fastest features.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::course::Scene;

pub struct Fleet {
    program: Child,
    answers: BufReader<ChildStdout>,
    /// How many times it works for each request, so that it runs with warm caches as ours does.
    batch: usize,
    times: VecDeque<Duration>,
}

impl Fleet {
    /// Cars that are up to speed.
    pub fn driving(count: usize) -> Self {
        Self::new(Scene { cars: count, pushers: 0, props: 0 })
    }

    pub fn new(scene: Scene) -> Self {
        Self::start("step", scene, 30)
    }

    /// Each of its steps is a whole correction.
    pub fn correcting(scene: Scene) -> Self {
        Self::start("correct", scene, 1)
    }

    fn start(work: &str, Scene { cars, pushers, props }: Scene, batch: usize) -> Self {
        let mut program = Command::new(env!("CARGO"))
            .args(["run", "--quiet", "--release", "--locked"])
            .args(["--manifest-path", concat!(env!("CARGO_MANIFEST_DIR"), "/peer/Cargo.toml")])
            .args(["--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/peer"), "--", work])
            .args([cars, pushers, props].map(|count| count.to_string()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("cargo starts");
        let answers = BufReader::new(program.stdout.take().expect("it is piped"));
        let mut fleet = Self { program, answers, batch, times: VecDeque::new() };
        // Waits for it to build and warm up, which would otherwise compete with our first round.
        fleet.request(0);
        fleet
    }

    fn request(&mut self, count: usize) {
        let mut line = String::new();
        writeln!(self.program.stdin.as_ref().expect("it is piped"), "{count}").expect("the peer is running");
        assert!(self.answers.read_line(&mut line).is_ok_and(|length| length > 0), "the peer has failed");
        self.times
            .extend(line.split_whitespace().map(|time| Duration::from_nanos(time.parse().expect("a time"))));
    }

    /// Returns the processor time taken by the physics alone.
    pub fn step(&mut self) -> Duration {
        if self.times.is_empty() {
            self.request(self.batch);
        }
        self.times.pop_front().expect("a time for each step")
    }
}

impl Drop for Fleet {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        _ = self.program.wait();
    }
}

//! Runs of the physics whose hashes every platform must match.
//!
//! `.ci/platforms` checks them on each platform. Nothing here reads a clock, a file or the system's
//! randomness, so a hash that differs is the fault of the step or of the built-in assets.

mod classes;
mod runs;
mod script;

use std::fmt;

pub use runs::RUNS;

/// A scripted stretch of simulation, and what it must come to.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// One word, for the report.
    pub name: &'static str,
    /// Simulates it, and folds the world's hash at every tick into one.
    pub hash: fn() -> u64,
    /// What `hash` must return.
    pub pinned: u64,
}

/// What some runs came to on this platform. It displays as a line for each, then a verdict.
#[derive(Debug)]
pub struct Report(Vec<(Run, u64)>);

impl Report {
    /// Simulates each run.
    pub fn of(runs: &[Run]) -> Self {
        Self(runs.iter().map(|&run| (run, (run.hash)())).collect())
    }

    /// Whether there were runs, and each came to its pinned hash.
    pub fn passed(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|&(run, found)| found == run.pinned)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for &(Run { name, pinned, .. }, found) in &self.0 {
            let mark = if found == pinned { "ok" } else { "MISMATCH" };
            writeln!(out, "{name:<16} found {found:#018x}  pinned {pinned:#018x}  {mark}")?;
        }
        // `.ci/platforms` looks for these words.
        out.write_str(if self.passed() { "every run matches" } else { "not every run matches" })
    }
}

/// The report on [`RUNS`], for a host that can only call a function and read memory. It is never freed.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "the host finds the export by name, and no other symbol has this one")]
#[unsafe(no_mangle)]
pub extern "C" fn fullcircle_pinned_report() -> *const std::ffi::c_char {
    std::ffi::CString::new(Report::of(RUNS).to_string()).expect("a report has no zero byte").into_raw()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_run_comes_to_its_pinned_hash() {
        let report = Report::of(RUNS);
        assert!(report.passed(), "\n{report}\nIf the change is meant, pin the found hashes in runs.rs.");
    }

    #[test]
    fn one_wrong_pin_fails_the_report() {
        let right = Run { name: "right", hash: || 6, pinned: 6 };
        assert!(Report::of(&[right]).passed());
        let report = Report::of(&[right, Run { name: "wrong", pinned: 7, ..right }, right]);
        assert!(!report.passed());
        let text = report.to_string();
        assert!(text.contains("found 0x0000000000000006  pinned 0x0000000000000007  MISMATCH"), "{text}");
        assert_eq!(text.lines().last(), Some("not every run matches"));
    }

    #[test]
    fn no_runs_prove_nothing() {
        assert!(!Report::of(&[]).passed());
    }
}

//! Prints each run's found and pinned hash, and exits with 1 if any differ.

use std::process::ExitCode;

use fullcircle_pinned::{RUNS, Report};

fn main() -> ExitCode {
    let report = Report::of(RUNS);
    println!("{report}");
    if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

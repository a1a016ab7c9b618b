//! The server's memory. Each match has a process of its own, and all that it holds counts: the level, the
//! puppets and their twin world too. It needs Linux.

use std::process::{Command, Stdio};

use crate::puppets::Match;
use crate::row::{Row, Target};

const FLAG: &str = "--memory-of=";
const MIB: f64 = (1 << 20) as f64;

pub fn rows() -> Vec<Row> {
    let peak = |players, props| Some(measure(players, props, 10)?[0]);
    let Some(((hundred, thousand), full)) = peak(100, 0).zip(peak(1000, 0)).zip(peak(1000, 10_000)) else {
        return Vec::new();
    };
    vec![
        row("Server memory, 1000 players; 100", [thousand, hundred], 12.0),
        row("Server memory, 1000 players and 10000 props; the limit", [full, 512.0 * MIB], 1.0),
    ]
}

pub fn hour() -> Vec<Row> {
    let Some([peak, early, late]) = measure(1000, 10_000, 3600) else { return Vec::new() };
    vec![
        row("Server memory, the most in an hour; the limit", [peak, 512.0 * MIB], 1.0),
        row("Server memory after an hour; after 10 minutes", [late, early], 1.02),
    ]
}

fn row(work: &str, [ours, peer]: [f64; 2], most: f64) -> Row {
    let unit = |bytes| format!("{:.1} MiB", bytes / MIB);
    Row { work: work.into(), ours, peer, unit, target: Target::TimesTheCost(most) }
}

/// Bytes resident: at the most, after a sixth of the time, and at the end.
fn measure(players: usize, props: usize, seconds: usize) -> Option<[f64; 3]> {
    resident("VmRSS:").or_else(|| {
        eprintln!("this system does not say how much memory a process holds");
        None
    })?;
    let output = Command::new(std::env::current_exe().expect("it is running"))
        .arg(format!("{FLAG}{players},{props},{seconds}"))
        .stderr(Stdio::inherit())
        .output()
        .expect("it can run again");
    assert!(output.status.success(), "the match failed");
    Some(three(String::from_utf8_lossy(&output.stdout).trim()))
}

/// Plays the match, if this process was started for one, and says whether it was.
pub fn play_if_asked() -> bool {
    let Some(asked) = std::env::args().find_map(|argument| argument.strip_prefix(FLAG).map(three)) else {
        return false;
    };
    let [players, props, seconds] = asked.map(|count| count as usize);
    let mut game = Match::new(players, props, 1);
    let [early, late] = [10 * seconds, 50 * seconds].map(|ticks| {
        (0..ticks).for_each(|_| _ = game.tick());
        resident("VmRSS:").unwrap_or_default()
    });
    game.check();
    println!("{},{early},{late}", resident("VmHWM:").unwrap_or_default());
    true
}

fn three(text: &str) -> [f64; 3] {
    let numbers: Vec<f64> = text.split(',').map(|number| number.parse().expect("a number")).collect();
    numbers.try_into().expect("three numbers")
}

fn resident(key: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?;
    Some(1024.0 * kib.parse::<f64>().ok()?)
}

//! One line of the table.

use std::fmt;

pub struct Row {
    pub work: String,
    pub ours: f64,
    /// Rapier, or whatever else `work` says that ours is compared with.
    pub peer: f64,
    /// Writes `ours` and `peer` with their unit.
    pub unit: fn(f64) -> String,
    pub target: Target,
}

pub enum Target {
    /// The least that `peer / ours` may be.
    TimesAsFast(f64),
    /// The most that `ours / peer` may be.
    TimesTheCost(f64),
}

impl Row {
    /// A row of times, in seconds.
    pub fn timed(work: impl Into<String>, [ours, peer]: [f64; 2], target: Target) -> Self {
        Self { work: work.into(), ours, peer, unit: |seconds| format!("{:.1} µs", seconds * 1e6), target }
    }

    pub fn heading() -> String {
        line(["work", "ours", "peer", "ratio", "target", ""])
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (speed, cost) = (self.peer / self.ours, self.ours / self.peer);
        let (ratio, target, is_met) = match self.target {
            Target::TimesAsFast(least) => (speed, format!("at least {least} as fast"), speed >= least),
            Target::TimesTheCost(most) => (cost, format!("at most {most} the cost"), cost <= most),
        };
        let [ours, peer] = [self.ours, self.peer].map(self.unit);
        let verdict = if is_met { "met" } else { "missed" };
        out.write_str(&line([&self.work, &ours, &peer, &format!("{ratio:.2}"), &target, verdict]))
    }
}

fn line([work, ours, peer, ratio, target, verdict]: [&str; 6]) -> String {
    format!("{work:<58} {ours:>12} {peer:>12} {ratio:>8}  {target:<22} {verdict}").trim_end().into()
}

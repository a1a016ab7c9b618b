//! `fullcircle lab compare`.

use std::path::PathBuf;

use fullcircle_host::Game;
use fullcircle_lab::{Comparison, Netcode};

use super::reports::{Folder, remark};
use super::trial::TrialArgs;
use super::verdict;
use crate::Failure;
use crate::args::between;
use crate::output::{Progress, print, print_object, table};

#[derive(clap::Args)]
pub struct Compare {
    /// Run so many seeds in a row, and give each figure's mean
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = between(1_u64, 1000))]
    seeds: u64,
    /// Only these, with commas between them [default: all eight]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    netcode: Vec<Netcode>,
    /// Where to write report.html [default: a new folder among the temporary files]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    trial: TrialArgs,
}

impl Compare {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        let (plan, mut options) = self.trial.plan(game)?;
        let chosen =
            Netcode::ALL.iter().filter(|netcode| self.netcode.is_empty() || self.netcode.contains(netcode));
        let (netcodes, first_seed): (Vec<Netcode>, _) = (chosen.copied().collect(), options.seed);
        let (folder, mut comparison) = (Folder::new(self.out)?, Comparison::new(&options.link));
        let (progress, mut outcome) = (Progress::new(), Ok(()));
        let runs = netcodes
            .iter()
            .flat_map(|&netcode| (0..self.seeds).map(move |seed| (netcode, first_seed.wrapping_add(seed))));
        for (done, (netcode, seed)) in runs.enumerate() {
            (options.netcode, options.seed) = (netcode, seed);
            let share = |own: f64| (done as f64 + own) / (netcodes.len() as u64 * self.seeds) as f64;
            let report = comparison.add(plan.start(&options)?, |run| progress.set(share(run.share())))?;
            // That another architecture cannot get through a scenario is a result, and no failure of the command.
            outcome = outcome.and(if netcode == Netcode::Fullcircle { verdict(report) } else { Ok(()) });
        }
        drop(progress);
        if self.trial.json {
            print_object(&comparison.figures(), true)
        } else {
            print(summary(&comparison))
        }?;
        let page = folder.write("report.html", &comparison.page())?;
        remark(format_args!("The report is {}", page.display()), self.trial.json)?;
        outcome
    }
}

fn summary(comparison: &Comparison) -> String {
    let figures = comparison.figures();
    let heading: Vec<String> = [String::new()].into_iter().chain(figures.keys().cloned()).collect();
    let rows = comparison.rows().into_iter().map(|row| {
        let cells = row.cells.into_iter().map(|(text, is_best)| if is_best { text + " *" } else { text });
        [row.figure.to_owned()].into_iter().chain(cells).collect()
    });
    let remarks = figures.iter().flat_map(|(netcode, report)| {
        let lines =
            ["failures", "shortfalls"].into_iter().filter_map(|list| report[list].as_array()).flatten();
        lines.filter_map(move |line| Some(format!("{netcode}: {}\n", line.as_str()?)))
    });
    let unranked =
        comparison.unranked().into_iter().map(|(netcode, why)| format!("{netcode} is not ranked: {why}\n"));
    format!(
        "{}\n\n{}\n\n* the best in its row\n- not measured, or not a figure of that architecture\n{}",
        comparison.conditions().join("; "),
        table([heading].into_iter().chain(rows)),
        unranked.chain(remarks).collect::<String>()
    )
}

//! `fullcircle lab settle`.

use fullcircle_host::Game;
use fullcircle_lab::Settling;
use serde_json::{Map, Value};

use super::trial::{Plan, TrialArgs};
use crate::Failure;
use crate::output::{Progress, json, plain, print, print_object, table};

#[derive(clap::Args)]
pub struct Settle {
    #[command(flatten)]
    trial: TrialArgs,
}

impl Settle {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        let (Plan::Named(scenario), options) = self.trial.plan(game)? else {
            return Err(Failure::Usage(
                "give a built-in scenario, such as parked, collapse or crater".into(),
            ));
        };
        let (progress, mut found) = (Progress::new(), Map::new());
        for (done, &method) in Settling::ALL.iter().enumerate() {
            let settled = scenario.settle(&options, method, |share| {
                progress.set((done as f64 + share) / Settling::ALL.len() as f64)
            })?;
            found.insert(method.name().into(), json(&settled)?);
        }
        drop(progress);
        if self.trial.json {
            return print_object(&found, true);
        }
        let row = |name: &str, figures: &Value, cell: fn((&String, &Value)) -> String| -> Vec<String> {
            [name.to_owned()].into_iter().chain(figures.as_object().into_iter().flatten().map(cell)).collect()
        };
        let heading = found.values().take(1).map(|figures| row("", figures, |(key, _)| key.clone()));
        print(table(
            heading.chain(found.iter().map(|(name, figures)| row(name, figures, |(_, value)| plain(value)))),
        ))
    }
}

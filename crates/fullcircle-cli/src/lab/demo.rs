//! `fullcircle demo`: the whole circle over real sockets.

use std::path::PathBuf;

use fullcircle::sim::Threads;
use fullcircle_host::Game;
use fullcircle_lab::{Comparison, Figures, Link, Options, Report, Rig, Scenario, Transport};

use super::reports::{Folder, remark};
use super::{options, verdict, with_presets};
use crate::Failure;
use crate::args::{LinkArgs, WorldArgs, between, threads};
use crate::output::{Progress, json, log, print, print_object, table};

#[derive(clap::Args)]
#[command(
    after_help = "The link has a round trip of 100 ms and loses 3% of packets, unless flags say otherwise."
)]
pub struct Demo {
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = between(1_usize, 128))]
    players: usize,
    /// How long they drive
    #[arg(long, value_name = "N", default_value_t = 15.0, value_parser = between(4.0, 3600.0))]
    seconds: f64,
    /// Where to write report.html, and every figure as figures.json [default: the report alone, among the temporary files]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The server's threads. They change nothing but timings
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    link: LinkArgs,
}

impl Demo {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        let mut options = options(self.world.files().setting(&with_presets(game), None)?, game);
        options.threads = self.threads;
        options.link = self.link.link(&Link::new(100.0, 0.0, 0.03))?;
        (options.transport, options.players, options.seconds) =
            (Transport::Quic, Some(self.players), Some(self.seconds));
        let (has_folder, folder) = (self.out.is_some(), Folder::new(self.out)?);
        let mut comparison = Comparison::new(&options.link);
        let report = race(&options, &mut comparison)?;
        if self.json { print_object(&report, true) } else { print(summary(&report.figures)) }?;
        if has_folder {
            let file = folder.write("figures.json", &format!("{:#}\n", json(&report)?))?;
            log(format_args!("Every figure is in {}", file.display()));
        }
        let (page, gap) =
            (folder.write("report.html", &comparison.page())?, if self.json { "" } else { "\n" });
        remark(format_args!("{gap}The report is {}", page.display()), self.json)?;
        verdict(&report)
    }
}

fn race(options: &Options, comparison: &mut Comparison) -> Result<Report, Failure> {
    log(format_args!(
        "A server and {} bots on {:?}, over QUIC on loopback, with a {} ms round trip and {:.1}% of packets lost.",
        options.players.unwrap_or_default(),
        options.setting.level.name,
        options.link.rtt_ms,
        options.link.loss * 100.0,
    ));
    let (progress, tick_rate) = (Progress::new(), u64::from(options.setting.tick_rate));
    let solo =
        Scenario::named("solo").ok_or_else(|| Failure::Other("the solo scenario is missing".into()))?;
    let report = comparison.add(solo.start(options)?, |run| {
        progress.set(run.share());
        if run.rig.server.world().tick().is_multiple_of(tick_rate) {
            progress.say(status(&run.rig, tick_rate));
        }
    })?;
    Ok(report.clone())
}

fn status(rig: &Rig, tick_rate: u64) -> String {
    let world = rig.server.world();
    let fastest = world.entities().map(|car| car.state.body().velocity.length()).fold(0.0, f32::max);
    let (seconds, driving) = (world.tick() / tick_rate, rig.server.players().count());
    format!("{seconds:>3} s: {driving} driving, the fastest at {:.0} km/h", fastest * 3.6)
}

fn summary(figures: &Figures) -> String {
    let row = |what: &str, value: String, meaning: &str| [what.into(), value, meaning.into()];
    let number = |value: f64, decimals: usize, unit: &str| match value.is_nan() {
        true => "not measured".into(),
        false => format!("{value:.decimals$}{unit}"),
    };
    let bytes = |what: &str, wire: f64, own: f64| {
        let meaning =
            format!("for each player, of which the netcode's own are {}", number(own / 1e3, 1, " kB/s"));
        row(what, number(wire / 1e3, 1, " kB/s"), &meaning)
    };
    let delay = figures.input_delay_ticks.map_or(f64::NAN, |ticks| ticks as f64);
    let agree = if figures.converged { "yes" } else { "NO" };
    let rows = [
        row("Input delay", number(delay, 0, " ticks"), "from a control moving to the car answering"),
        row(
            "Exact predictions",
            number(figures.exact_share * 100.0, 2, "%"),
            "ticks that matched the server in every bit",
        ),
        row(
            "Corrections",
            number(figures.corrections_per_min, 1, " a minute"),
            "times that a player had to rewind and replay",
        ),
        row(
            "Largest correction",
            number(figures.correction_m.max * 100.0, 1, " cm"),
            "eased away, so the car does not snap",
        ),
        row("Input margin", number(figures.input_margin_ms, 0, " ms"), "how early inputs reached the server"),
        bytes("Upload", figures.wire_up_bytes_per_s, figures.up_bytes_per_s),
        bytes("Download", figures.wire_down_bytes_per_s, figures.down_bytes_per_s),
        row(
            "Server tick",
            number(figures.server_tick_us.p50 / 1e3, 2, " ms"),
            "median, for all cars and players",
        ),
        row("Distance", number(figures.distance_m, 0, " m"), "driven by each car, on average"),
        row("Agreed at the end", agree.into(), "every player's world equalled the server's"),
    ];
    format!("\n{}", table(rows))
}

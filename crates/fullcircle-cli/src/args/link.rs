//! The flags that describe a bad link.

use std::path::{Path, PathBuf};

use fullcircle::transport::{LinkWith, Trace};
use fullcircle_assets::load_link_trace;

use super::between;
use crate::Failure;

/// `--rtt`, `--loss` and the rest.
#[derive(clap::Args)]
#[command(next_help_heading = "Link", about = None, long_about = None)]
pub struct LinkArgs {
    /// Round-trip time
    #[arg(long, value_name = "MS", allow_negative_numbers = true, value_parser = between(0.0, 2000.0))]
    rtt: Option<f64>,
    /// Uniform, plus or minus, in each direction
    #[arg(long, value_name = "MS", allow_negative_numbers = true, value_parser = between(0.0, 1000.0))]
    jitter: Option<f64>,
    /// Packets lost, in each direction
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true, value_parser = share)]
    loss: Option<f64>,
    /// Mean number of packets lost in a row
    #[arg(long, value_name = "PACKETS", value_parser = between(1.0, 1000.0))]
    burst: Option<f64>,
    /// Packets that arrive twice
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    duplicate: Option<f64>,
    /// Packets held back by a further 20 to 60 ms
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    reorder: Option<f64>,
    /// Rate limit in each direction, headers included
    #[arg(long, value_name = "KBIT_S", value_parser = between(8.0, 1e7))]
    rate: Option<f64>,
    /// Recorded links in Mahimahi's format; their queueing adds to --rtt
    #[arg(long, value_name = "UP_FILE,DOWN_FILE", value_parser = two_files)]
    link_trace: Option<[PathBuf; 2]>,
}

impl LinkArgs {
    /// `usual` gives whatever no flag sets.
    pub fn link<T: From<Trace> + Clone>(&self, usual: &LinkWith<T>) -> Result<LinkWith<T>, Failure> {
        let mut link = usual.clone();
        link.rtt_ms = self.rtt.unwrap_or(link.rtt_ms);
        link.jitter_ms = self.jitter.unwrap_or(link.jitter_ms);
        link.loss = self.loss.unwrap_or(link.loss);
        link.burst = self.burst.unwrap_or(link.burst);
        link.duplication = self.duplicate.unwrap_or(link.duplication);
        link.reordering = self.reorder.unwrap_or(link.reordering);
        link.rate_kbit_s = self.rate.or(link.rate_kbit_s);
        if let Some([up, down]) = &self.link_trace {
            link.traces = Some([load_trace(up)?.into(), load_trace(down)?.into()]);
        }
        Ok(link)
    }
}

fn load_trace(path: &Path) -> Result<Trace, Failure> {
    let trace = Trace::new(load_link_trace(path)?);
    trace.ok_or_else(|| Failure::Usage(format!("{} is no trace of a link", path.display())))
}

fn share(percent: &str) -> Result<f64, String> {
    between(0.0, 100.0)(percent.trim_end_matches('%')).map(|percent| percent / 100.0)
}

fn two_files(text: &str) -> Result<[PathBuf; 2], &'static str> {
    let (up, down) = text.split_once(',').ok_or("give two files with a comma between them: up, then down")?;
    Ok([up.into(), down.into()])
}

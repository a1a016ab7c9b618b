//! `fullcircle dyno`.

use std::error::Error;
use std::path::{Path, PathBuf};

use fullcircle_host::Game;
use fullcircle_lab::dyno::{self, Curve, Options, Sheet};
use plotters::prelude::*;

use crate::Failure;
use crate::args::{ReachArgs, between};
use crate::output::{log, print_object};

/// Of one curve's panel, in pixels.
const PANEL: (u32, u32) = (440, 300);

#[derive(clap::Args)]
pub struct Dyno {
    /// A built-in vehicle's name or a vehicle file
    vehicle: PathBuf,
    /// A car's speed in cornering and step steer [default: 80, or less for a slow car]
    #[arg(long, value_name = "KMH", value_parser = between(5.0_f32, 500.0))]
    speed: Option<f32>,
    /// The road wheels' angle in those [default: what asks for 4 m/s²]
    #[arg(long, value_name = "DEG", value_parser = between(0.01_f32, 70.0))]
    steer: Option<f32>,
    /// Add lap_s: a flying lap of this circuit (.csv) or other level by the racing driver, on the road throughout
    #[arg(long, value_name = "CIRCUIT")]
    lap: Option<PathBuf>,
    /// Ticks a second, from 30 to 120
    #[arg(long, value_name = "HZ", default_value_t = 60, value_parser = between(30_u32, 120))]
    tick_rate: u32,
    /// Write every figure and curve as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw every curve as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reach: ReachArgs,
}

impl Dyno {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        if self
            .plot
            .as_ref()
            .and_then(|file| file.extension())
            .is_some_and(|ending| !ending.eq_ignore_ascii_case("svg"))
        {
            return Err(Failure::Usage("--plot draws SVG; give a file that ends in .svg".into()));
        }
        let mut options = Options::default();
        (options.tick_rate, options.speed_kmh, options.steer_deg) = (self.tick_rate, self.speed, self.steer);
        let vehicle = self.reach.files().vehicle(&self.vehicle, game)?;
        let mut files = self.reach.files();
        (files.level, files.vehicles) = (self.lap.clone(), vec![self.vehicle.clone()]);
        let circuit = self.lap.as_ref().map(|_| files.setting(game, None)).transpose()?;
        let mut sheet = dyno::run_with(&vehicle, options, game.models())?;
        if let Some(circuit) = circuit {
            dyno::add_lap(&mut sheet, &vehicle, circuit.level, options, game.models())?;
        }
        if let Some(file) = &self.csv {
            save("--csv", file, &csv(&sheet).map_err(|error| Failure::Other(error.to_string()))?)?;
        }
        if let Some(file) = &self.plot {
            save(
                "--plot",
                file,
                &svg(&sheet).map_err(|error| Failure::Other(format!("cannot draw the plot: {error}")))?,
            )?;
        }
        print_object(&sheet, self.json)?;
        let failure = sheet.figure("lap_ended_at_m").zip(sheet.warnings.last());
        failure
            .map_or(Ok(()), |(along, why)| Err(Failure::Other(format!("{why}, {along:.0} m from the start"))))
    }
}

fn save(flag: &str, file: &Path, text: &str) -> Result<(), Failure> {
    let unwritable = |error| {
        Failure::Usage(format!("{flag} {}: {error}; give a file that you can write to", file.display()))
    };
    std::fs::write(file, text).map_err(unwritable).map(|()| log(format_args!("Wrote {}", file.display())))
}

/// One row for each figure, and one for each point of each curve. None of it is the user's text.
fn csv(sheet: &Sheet) -> Result<String, Box<dyn Error>> {
    let mut rows = csv::Writer::from_writer(Vec::new());
    rows.write_record(["manoeuvre", "against", "at", "quantity", "value"])?;
    for key in sheet.keys() {
        rows.write_record([
            "figures",
            "",
            "",
            key,
            &sheet.figure(key).map_or(String::new(), |value| value.to_string()),
        ])?;
    }
    for Curve { manoeuvre, x, y, points, .. } in &sheet.curves {
        for [along, value] in points {
            rows.write_record([manoeuvre, x, along.to_string().as_str(), y, &value.to_string()])?;
        }
    }
    Ok(String::from_utf8(rows.into_inner()?)?)
}

fn svg(sheet: &Sheet) -> Result<String, Box<dyn Error>> {
    let curves: Vec<&Curve> = sheet.curves.iter().filter(|curve| curve.points.len() > 1).collect();
    let (columns, mut text) = (curves.len().clamp(1, 3), String::new());
    let rows = curves.len().div_ceil(columns).max(1);
    let page = SVGBackend::with_string(&mut text, (PANEL.0 * columns as u32, PANEL.1 * rows as u32 + 40))
        .into_drawing_area();
    page.fill(&WHITE)?;
    let panels = page.titled(&sheet.vehicle, ("sans-serif", 26))?.split_evenly((rows, columns));
    for (curve, panel) in curves.into_iter().zip(panels) {
        let span = |axis: usize| {
            let values = || curve.points.iter().map(|point| point[axis]);
            let (low, high) = (values().fold(0.0, f32::min), values().fold(0.0, f32::max));
            low..high + (0.04 * (high - low)).max(1e-3)
        };
        let mut chart = ChartBuilder::on(&panel)
            .caption(curve.manoeuvre, ("sans-serif", 18))
            .margin(12)
            .x_label_area_size(38)
            .y_label_area_size(70)
            .build_cartesian_2d(span(0), span(1))?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_desc(curve.x)
            .y_desc(curve.y)
            .label_style(("sans-serif", 14))
            .draw()?;
        chart
            .draw_series(LineSeries::new(curve.points.iter().map(|&[x, y]| (x, y)), BLUE.stroke_width(2)))?;
    }
    page.present()?;
    drop(page);
    Ok(text)
}

//! `fullcircle inspect`.

use std::path::PathBuf;

use fullcircle::recording::RecordingError;
use fullcircle_host::Game;
use fullcircle_lab::Inspection;

use crate::Failure;
use crate::args::between;
use crate::output::{log, print};
use crate::replay::{Playing, bad_file};

#[derive(clap::Args)]
pub struct Inspect {
    /// From `serve --record` or `lab run --record`
    file: PathBuf,
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Begin so many seconds into the recording
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = between(0.0, 1e9))]
    from: f64,
    /// End so many seconds into it [default: at its end]
    #[arg(long, value_name = "SECONDS", value_parser = between(0.0, 1e9))]
    to: Option<f64>,
}

impl Inspect {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        if self.out.canonicalize().is_ok_and(|out| self.file.canonicalize().is_ok_and(|file| file == out)) {
            return Err(Failure::Usage("--out is the recording itself; give another file".into()));
        }
        if self.to.is_some_and(|to| to <= self.from) {
            return Err(Failure::Usage("--to must be later than --from".into()));
        }
        let mut playing = Playing::open(&self.file, game)?;
        let (first, setting) = (playing.replay.world().tick(), playing.replay.world().setting().clone());
        let tick_at = |seconds: f64| first + setting.ticks_in(seconds);
        let mut inspection = Inspection::new(tick_at(self.from)..=self.to.map_or(u64::MAX, tick_at));
        inspection.observe(&playing.replay);
        playing.play(|replay| inspection.observe(replay));
        let (world, damage) =
            (playing.replay.world(), playing.damage.as_ref().map(RecordingError::to_string));
        let seconds = (world.tick() - first) as f64 * setting.tick_seconds();
        if inspection.is_empty() {
            return Err(bad_file(
                &self.file,
                damage.unwrap_or(format!("it lasts only {seconds:.1} s, so give an earlier --from")),
            ));
        }
        let full = inspection
            .is_full()
            .then(|| format!("one page holds no more, so this ends at {seconds:.0} s; go on with --from"));
        let remarks: Vec<String> =
            [damage.clone(), playing.mismatch(), playing.cut_short(), full].into_iter().flatten().collect();
        let page =
            inspection.page(world, &self.file.file_name().unwrap_or_default().to_string_lossy(), &remarks);
        std::fs::write(&self.out, page)
            .map_err(|error| Failure::Usage(format!("--out {}: {error}", self.out.display())))?;
        remarks.iter().skip(damage.iter().len()).for_each(|remark| log(format_args!("warning: {remark}")));
        print(format_args!("The inspector is {}", self.out.display()))?;
        damage.map_or(Ok(()), |damage| Err(bad_file(&self.file, damage)))
    }
}

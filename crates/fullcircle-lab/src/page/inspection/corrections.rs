//! One player's corrections, from two witnesses: the client itself, and the server, which has only its hashes.

use fullcircle::recording::{Miss, PlayerTick, Testimony, Verdict};
use fullcircle::sim::World;
use fullcircle::{Cause, Origin, Seat};
use serde::Serialize;

use super::course::overlaps;
use super::hindsight::{Belief, Differences, Hindsight};

/// In format 1 a run of wrong ticks has only its first cause. The server holds to a cause for this many seconds more
/// than news of it takes to reach the client, so that is all of the run that it can be taken to explain.
const FIRST_CAUSE_LASTS: f64 = 1.0;

/// How a correction's fields are known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Source {
    /// The client said so.
    Client,
    /// They were worked out, and give the client's hash.
    Proved,
    /// They were worked out, and do not.
    Estimated,
    /// They cannot be worked out, since the replay is not the match here.
    Astray,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Correction {
    /// When the client's entity moved, if the client said so, and otherwise the first wrong tick.
    pub tick: u64,
    /// The first and the last of the ticks that were replayed, or whose hashes were wrong.
    pub ticks: [u64; 2],
    /// `None` for wrong ticks that the recording has no cause for.
    pub cause: Option<Cause>,
    /// The tick and the entity with which it began.
    origin: Option<(u64, String)>,
    /// How far the player's entity moved.
    pub metres: Option<f32>,
    /// Whether the run's or the server's own counts have it, within the page's ticks.
    pub is_counted: bool,
    pub source: Source,
    pub tables: Vec<Differences>,
}

impl Correction {
    fn new(tick: u64, origin: Option<Origin>) -> Self {
        Self {
            tick,
            ticks: [tick; 2],
            cause: origin.map(|origin| origin.cause),
            origin: origin.map(|origin| (origin.tick, origin.entity.to_string())),
            metres: None,
            is_counted: false,
            source: Source::Estimated,
            tables: Vec::new(),
        }
    }
}

/// The server's latest miss, for as long as it explains the wrong ticks.
struct Blame {
    origin: Origin,
    until: u64,
}

/// What a player's corrections are worked out from, at one tick.
pub(super) struct Scene<'a> {
    pub world: &'a World,
    pub hindsight: &'a mut Hindsight,
    /// Whether the page has this tick.
    pub is_shown: bool,
    /// Whether the replay's latest hash was wrong.
    pub is_astray: bool,
    /// Whether the recording gives a long run's later causes.
    pub has_later_causes: bool,
}

#[derive(Default)]
pub(super) struct Corrections {
    /// As the client gave them.
    pub reported: Vec<Correction>,
    /// Stretches of wrong hashes, each with one cause.
    pub judged: Vec<Correction>,
    /// Whether the client gives its own, within the page or before it.
    pub is_reporting: bool,
    blame: Option<Blame>,
    /// Whether the last of `judged` may go on, and what the client is thought to have held in it.
    is_open: bool,
    belief: Option<Belief>,
}

impl Corrections {
    /// Call for each tick, also before the page's first.
    pub fn follow(&mut self, scene: &mut Scene, account: &PlayerTick) {
        let (tick, is_right) = (scene.world.tick(), account.verdict == Verdict::Right);
        let is_spent = self.blame.take_if(|blame| is_right || tick > blame.until).is_some();
        if is_right || is_spent || account.miss.is_some() {
            self.close(scene.world, scene.hindsight, is_right);
        }
        if let Some(miss) = account.miss {
            let lasts = miss.lag.saturating_add(scene.world.setting().ticks_in(FIRST_CAUSE_LASTS));
            let until = if scene.has_later_causes { u64::MAX } else { tick.saturating_add(lasts) };
            let starts_run = self.blame.replace(Blame { origin: miss.origin, until }).is_none();
            if scene.is_shown {
                self.judged.push(Correction { is_counted: true, ..Correction::new(tick, Some(miss.origin)) });
                self.is_open = true;
                account.seat.inspect(|&seat| self.work_out(scene, seat, &miss, starts_run));
            }
        } else if account.verdict == Verdict::Wrong && scene.is_shown {
            match self.judged.last_mut().filter(|_| self.is_open) {
                Some(open) => open.ticks[1] = tick,
                None => {
                    self.judged.push(Correction::new(tick, self.blame.as_ref().map(|blame| blame.origin)))
                }
            }
            self.is_open = true;
        }
    }

    fn work_out(&mut self, scene: &mut Scene, seat: Seat, miss: &Miss, starts_run: bool) {
        let Some(it) = self.judged.last_mut().filter(|_| !self.is_reporting) else { return };
        if scene.is_astray {
            it.source = Source::Astray;
            return;
        }
        // Within a run the client had been wrong already, so no search would come to its hash.
        let Some((belief, finding)) = scene.hindsight.explain(scene.world, seat, miss, starts_run) else {
            return;
        };
        // The server knows whose input was guessed, but not since when.
        if let Some((origin, first)) = it.origin.as_mut().zip(finding.tables.first())
            && miss.origin.cause == Cause::WrongGuess
        {
            origin.0 = first.tick;
        }
        it.source = if finding.is_proved { Source::Proved } else { Source::Estimated };
        (it.tables, it.metres, self.belief) = (finding.tables, finding.metres, Some(belief));
    }

    /// Ends the open stretch, and estimates its size. `has_recovered` is whether a right hash ended it.
    pub fn close(&mut self, world: &World, hindsight: &mut Hindsight, has_recovered: bool) {
        self.is_open = false;
        if let Some((belief, it)) = self.belief.take().zip(self.judged.last_mut()) {
            let at_end = hindsight.error_at(world, &belief, it.ticks[1], has_recovered);
            // A client that comes to no error by this reckoning was wrong for a reason that it leaves out.
            let is_explained = !it.tables.is_empty() || at_end > Some(0.0);
            it.metres = at_end.map(|at_end| at_end.max(it.metres.unwrap_or(0.0))).filter(|_| is_explained);
        }
    }

    /// Takes a client's account of a correction whose replay ended at one of the page's ticks.
    pub fn report(&mut self, testimony: &Testimony, ticks: [u64; 2], fields: Differences) {
        self.reported.push(Correction {
            ticks,
            metres: testimony.distance.map(|metres| metres as f32),
            is_counted: testimony.is_counted,
            source: Source::Client,
            tables: Vec::from_iter((!fields.readings.is_empty()).then_some(fields)),
            ..Correction::new(ticks[1], Some(testimony.origin))
        });
    }

    /// Takes an account in format 1, which has only fields. They stand in for an estimate of the same correction's.
    pub fn report_fields(&mut self, testimony: &Testimony, fields: Differences) {
        let is_about = |it: &&mut Correction| {
            it.cause == Some(testimony.origin.cause)
                && it.origin.as_ref().is_some_and(|origin| origin.0 <= testimony.compared.1)
                && testimony.origin.tick <= it.ticks[1]
        };
        let found = self.judged.iter_mut().rev().take(64).find(is_about);
        if let Some(it) = found.filter(|it| matches!(it.source, Source::Estimated | Source::Astray)) {
            (it.source, it.tables) = (Source::Client, vec![fields]);
        }
    }

    /// Withdraws what was worked out in these stretches, and keeps each report within the page's `last` tick.
    pub fn finish(&mut self, astray: &[[u64; 2]], last: u64) {
        for it in self.judged.iter_mut().filter(|it| overlaps(astray, it.ticks)) {
            it.metres = None;
            if it.source != Source::Client {
                (it.source, it.tables) = (Source::Astray, Vec::new());
            }
        }
        // A client runs ahead of the server, and so past the end of a recording.
        self.reported.iter_mut().for_each(|it| it.tick = it.tick.min(last));
        self.reported.sort_by_key(|it| it.tick);
    }

    /// Those that a page lists.
    pub fn listed(&self) -> &[Correction] {
        if self.is_reporting { &self.reported } else { &self.judged }
    }
}

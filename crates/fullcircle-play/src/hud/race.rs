//! What the screen says of a race.

use bevy::prelude::*;
use fullcircle::sim::{Condition, EntityId};
use fullcircle_bevy::GameView;
use fullcircle_sandbox::race::{Entry, Phase, Standings};

use super::board::{Board, LIGHTS, TABLE_ROWS, Words, clock, plain};
use super::{ACCENT, FAINT, INK};

const RED: Color = Color::srgb(1.0, 0.14, 0.1);
const GREEN: Color = Color::srgb(0.2, 0.95, 0.35);
const UNLIT: Color = Color::srgb(0.16, 0.16, 0.18);
/// Seconds for which the lights stay green.
const GREEN_FOR: f64 = 1.0;

/// As `1:05.32`.
fn time(seconds: Option<f64>) -> String {
    let hundredths = seconds.map(|seconds| (100.0 * seconds).round() as u64);
    hundredths.map_or("-:--.--".into(), |all| format!("{}.{:02}", clock(all / 100), all % 100))
}

/// `subject` is the car that the camera follows.
pub fn board(race: &Standings, source: &GameView, subject: Option<EntityId>) -> Board {
    let (now, tick_s) =
        (source.moment().unwrap_or(0.0), source.setting().map_or(0.0, |it| it.tick_seconds()));
    let since = |tick: u64| (now - tick as f64) * tick_s;
    let (elapsed, own) = (race.start_tick.map(since), subject.and_then(|car| race.of_car(car)));
    let left = race.end_tick.map(|end| (-since(end)).max(0.0).ceil());
    let mut board = Board { table: table(race, own), lights: lights(source, elapsed), ..default() };
    if let Some(own) = own {
        let running = elapsed.filter(|_| race.phase != Phase::Results).map(|now| now - own.lap_start_s);
        board.headline = [
            Words(format!("Pos {}/{}", own.position, race.entries.len()), ACCENT),
            Words(format!("Lap {}/{}", own.laps.saturating_add(1).min(race.laps), race.laps), INK),
            Words(time(own.time_s.or(running)), INK),
        ];
        board.under_headline = format!("last {}   best {}", time(own.last_lap_s), time(own.best_lap_s));
        if let Some(left) = left.filter(|_| race.phase == Phase::Racing && own.time_s.is_none()) {
            board.under_headline += &format!("   {left} s to finish");
        }
    }
    let place =
        own.filter(|own| own.time_s.is_some()).map(|own| format!("Finished in place {}", own.position));
    let [call, remark] = match (race.phase, race.entries.first(), place) {
        (Phase::Waiting, ..) => ["Get ready".into(), "The race starts soon".into()],
        (Phase::Results, Some(winner), _) => {
            [format!("{} wins", plain(&winner.name)), format!("Next race in {} s", left.unwrap_or(0.0))]
        }
        (_, _, Some(place)) => [place, "Waiting for the others".into()],
        _ => default(),
    };
    if board.lights.is_none() {
        board.call = [Words(call, ACCENT), Words(remark, INK)];
    }
    board
}

/// One more comes on each second, and all turn green in the frame in which the car is let go.
fn lights(source: &GameView, elapsed: Option<f64>) -> Option<[Color; LIGHTS]> {
    let signal = source.coming().find(|(_, change)| *change == Condition::Hold(false));
    // A recording does not know what is coming until it has played its first tick.
    let is_held = source.conditions().is_some_and(|conditions| conditions.is_held);
    match signal.map(|(seconds, _)| seconds).or(elapsed.filter(|_| is_held).map(|elapsed| -elapsed)) {
        Some(left) => {
            Some(std::array::from_fn(|lamp| if left <= (LIGHTS - lamp) as f64 { RED } else { UNLIT }))
        }
        None => elapsed.filter(|elapsed| elapsed.abs() < GREEN_FOR).map(|_| [GREEN; LIGHTS]),
    }
}

/// The leaders, and the subject however far back it is.
fn table(race: &Standings, own: Option<&Entry>) -> Vec<Words> {
    let is_over = race.phase == Phase::Results;
    let mut shown: Vec<_> = race.entries.iter().take(TABLE_ROWS - 1).collect();
    if let Some(own) = own.filter(|own| !shown.contains(own)) {
        shown.pop();
        shown.push(own);
    }
    let row = |entry: &Entry| {
        let total = if is_over { format!("{:>9}", time(entry.time_s)) } else { String::new() };
        let words =
            format!("{:>2} {:<14}{total}{:>9}", entry.position, plain(&entry.name), time(entry.best_lap_s));
        Words(words, if own == Some(entry) { ACCENT } else { INK })
    };
    let [title, total] = if is_over { ["Results", "     time"] } else { ["Standings", ""] };
    [Words(format!("{title:<17}{total} best lap"), FAINT)]
        .into_iter()
        .chain(shown.into_iter().map(row))
        .collect()
}

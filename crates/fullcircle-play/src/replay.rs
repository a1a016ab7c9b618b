//! Watching a recording: pausing, seeking, and choosing whom to follow.

use std::fs::File;
use std::path::Path;

use bevy::prelude::*;
use fullcircle::sim::{EntityId, PHYSICS_VERSION};
use fullcircle_bevy::{FullcircleSystems, GamePlayback, GameView, PlaybackFailed};
use fullcircle_cli::{Failure, log};
use fullcircle_host::Game;

use crate::contest::Contest;
use crate::controls::{Action, Actions};
use crate::hud::Notice;

/// How far a key press seeks, in seconds.
const SKIP: f64 = 5.0;
const SPEEDS: [f64; 2] = [0.125, 8.0];

pub fn open(path: &Path, game: &Game) -> Result<GamePlayback, Failure> {
    let failure =
        |error: &dyn std::fmt::Display| Failure::Usage(format!("--replay {}: {error}", path.display()));
    let file = File::open(path).map_err(|error| failure(&error))?;
    let playback = GamePlayback::open(file, game.models().clone()).map_err(|error| failure(&error))?;
    if playback.physics_version() != PHYSICS_VERSION {
        log(
            "the recording is from another version of the physics, so vehicles will drift between its keyframes",
        );
    }
    Ok(playback)
}

pub fn plugin(app: &mut App) {
    let controls = (work, choose.pipe(follow)).chain().run_if(resource_exists::<GamePlayback>);
    app.add_systems(PreUpdate, controls.after(FullcircleSystems::Input).before(FullcircleSystems::Client))
        .add_systems(Update, report);
}

fn work(actions: Res<Actions>, mut playback: ResMut<GamePlayback>, mut notices: MessageWriter<Notice>) {
    let presses = |less, more| i32::from(actions.began(more)) - i32::from(actions.began(less));
    let is_paused = playback.is_paused() ^ actions.began(Action::Up);
    playback.set_paused(is_paused);
    let speed = playback.speed() * 2_f64.powi(presses(Action::Back, Action::Forward));
    _ = playback.set_speed(speed.clamp(SPEEDS[0], SPEEDS[1]));

    let (first, last) = playback.ticks().into_inner();
    let skip =
        SKIP * f64::from(presses(Action::Left, Action::Right)) / playback.world().setting().tick_seconds();
    let skipped = (skip != 0.0).then(|| ((playback.position() + skip).round() as u64).clamp(first, last));
    if let Some(tick) = actions.began(Action::Reset).then_some(first).or(skipped) {
        notices.write_batch(playback.seek(tick).err().map(|error| Notice(error.to_string())));
    }
}

/// The next to follow, if the viewer asks for another or nobody is being followed.
fn choose(actions: Res<Actions>, contest: Res<Contest>, source: GameView) -> Option<EntityId> {
    let present = source.own();
    if present.is_some() && !actions.began(Action::Watch) {
        return None;
    }
    let mut all = contest.driven(&source);
    all.retain(|&id| source.view().get(id).is_some());
    if all.is_empty() {
        let setting = source.setting()?;
        let entities = source.view().entities();
        let vehicles =
            entities.filter(|it| setting.kind(it.kind).is_some_and(|kind| !kind.seats().is_empty()));
        all.extend(vehicles.map(|it| it.id));
    }
    all.iter().find(|&&id| Some(id) > present).or(all.first()).copied()
}

fn follow(In(chosen): In<Option<EntityId>>, mut playback: ResMut<GamePlayback>) {
    if chosen.is_some() {
        playback.follow(chosen);
    }
}

fn report(mut failures: MessageReader<PlaybackFailed>, mut notices: MessageWriter<Notice>) {
    notices.write_batch(failures.read().map(|failure| Notice(failure.to_string())));
}

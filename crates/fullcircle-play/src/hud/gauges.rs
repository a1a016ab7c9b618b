//! Two bars: how much boost is left, and how far a recording has got.

use bevy::prelude::*;
use fullcircle::ViewSource;
use fullcircle::sim::parts::BoostState;
use fullcircle_bevy::{Chase, GamePlayback, Signals};

use super::board::{clock, plain};
use super::{ACCENT, INK, MARGIN, card, centred, label, show, write};
use crate::contest::Contest;

#[derive(Component, Clone, Copy)]
enum Gauge {
    Boost,
    Replay,
}

/// Its words, and the share of its bar that is filled.
type Reading = Option<(String, f32)>;

#[derive(Component)]
struct Fill(Gauge);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, read.pipe(draw));
}

fn gauge(gauge: Gauge, width: f32, place: Node) -> impl Bundle {
    let bar = (
        Node { width: px(width), height: px(8), ..default() },
        BackgroundColor(INK.with_alpha(0.1)),
        children![(Fill(gauge), Node::default(), BackgroundColor(ACCENT))],
    );
    let place = Node { flex_direction: FlexDirection::Column, row_gap: px(5), ..place };
    (card(place), children![(gauge, label("", 13.0, INK)), bar])
}

fn spawn(mut commands: Commands) {
    commands.spawn(gauge(Gauge::Boost, 146.0, Node { right: px(MARGIN), bottom: px(194), ..default() }));
    let replay = gauge(Gauge::Replay, 400.0, Node { bottom: px(MARGIN), ..default() });
    commands.spawn((centred(percent(100)), children![replay]));
}

fn progress(playback: &GamePlayback, contest: &Contest) -> (String, f32) {
    let ((first, last), tick_s) = (playback.ticks().into_inner(), playback.world().setting().tick_seconds());
    let (played, whole) = (playback.position() - first as f64, (last - first) as f64);
    let state = match (playback.is_at_end(), playback.is_paused()) {
        (true, _) => "ended".into(),
        (_, true) => "paused".into(),
        _ => format!("speed {}", playback.speed()),
    };
    let followed = playback.view().own().map(|own| own.id);
    let entrant = contest.cars().into_iter().find(|&(car, _)| Some(car) == followed).map(|(_, name)| name);
    let driver = || playback.name_of(playback.seated().find(|(_, seat)| Some(seat.entity) == followed)?.0);
    let [now, end] = [played, whole].map(|ticks| clock((ticks * tick_s + 1e-6) as u64));
    let name = plain(entrant.or_else(driver).unwrap_or_default());
    (format!("{now} of {end}   {state}   {name}"), (played / whole.max(1.0)) as f32)
}

fn read(
    (playback, contest): (Option<Res<GamePlayback>>, Res<Contest>),
    chase: Single<&Chase>,
    boosts: Query<&Signals<BoostState>>,
) -> [Reading; 2] {
    // A watcher is not sent the charge, so only the own vehicle's is known.
    let own = chase.followed().filter(|_| chase.subject.is_none()).and_then(|own| boosts.get(own).ok());
    let boost = own.map(|boost| (format!("boost {:.0}%", 100.0 * boost.charge), boost.charge));
    [boost, playback.map(|playback| progress(&playback, &contest))]
}

fn draw(
    In(readings): In<[Reading; 2]>,
    mut labels: Query<(&Gauge, &mut Text, &ChildOf)>,
    mut cards: Query<&mut Visibility>,
    mut fills: Query<(&Fill, &mut Node)>,
) {
    for (&gauge, mut text, parent) in &mut labels {
        let reading = &readings[gauge as usize];
        cards.get_mut(parent.parent()).iter_mut().for_each(|card| show(card, reading.is_some()));
        write(&mut text, reading.as_ref().map(|(words, _)| words.clone()).unwrap_or_default());
    }
    for (&Fill(gauge), node) in &mut fills {
        let share = readings[gauge as usize].as_ref().map_or(0.0, |&(_, share)| share);
        node.map_unchanged(|node| &mut node.width).set_if_neq(percent(100.0 * share));
    }
}

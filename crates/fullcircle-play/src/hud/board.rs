//! The places on the screen that a mode fills: a headline, a table, start lights and a call.

use bevy::prelude::*;
use fullcircle_bevy::{Chase, GameView, Networked};

use super::{FAINT, INK, MARGIN, SHADE, ball, card, centred, label, race, show, write};
use crate::contest::Contest;
use crate::host::Invitation;

pub const TABLE_ROWS: usize = 11;
pub const LIGHTS: usize = 3;
/// A name is cut to this many characters.
const LONGEST_NAME: usize = 14;

#[derive(Clone, Default)]
pub struct Words(pub String, pub Color);

/// Whatever is empty is not shown.
#[derive(Default)]
pub struct Board {
    pub headline: [Words; 3],
    pub under_headline: String,
    pub table: Vec<Words>,
    pub lights: Option<[Color; LIGHTS]>,
    /// In large letters, and a line under those.
    pub call: [Words; 2],
}

/// A player chose it, so it gets one line, and cannot reach the next column.
pub fn plain(name: &str) -> String {
    let letters = name.chars().filter(|letter| !letter.is_control());
    letters.map(|letter| if letter.is_whitespace() { ' ' } else { letter }).take(LONGEST_NAME).collect()
}

/// As `2:05`.
pub fn clock(seconds: u64) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

#[derive(Component, Clone, Copy)]
enum Slot {
    Headline(usize),
    UnderHeadline,
    Row(usize),
    Call(usize),
}

#[derive(Component, Clone, Copy)]
enum Card {
    Headline,
    Table,
    Lights,
    Call,
}

#[derive(Component)]
struct Light(usize);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, compose.pipe(draw));
}

fn spawn(mut commands: Commands, invitation: Option<Res<Invitation>>) {
    let column = Node { flex_direction: FlexDirection::Column, align_items: AlignItems::Center, ..default() };
    let line = |slot: Slot, size: f32| (slot, label("", size, INK), TextLayout::no_wrap());
    let figures = [0, 1, 2].map(|index| line(Slot::Headline(index), 28.0));
    let row = (Node { column_gap: px(26), ..default() }, Children::spawn(SpawnIter(figures.into_iter())));
    let headline = (Card::Headline, card(column.clone()), children![row, line(Slot::UnderHeadline, 13.0)]);
    commands.spawn((centred(px(MARGIN)), children![headline]));

    let top = px(MARGIN + if invitation.is_some() { 60.0 } else { 0.0 });
    let place = Node { right: px(MARGIN), top, align_items: AlignItems::Start, ..column.clone() };
    commands.spawn((Card::Table, card(place))).with_children(|table| {
        (0..TABLE_ROWS).for_each(|index| _ = table.spawn(line(Slot::Row(index), 14.0)));
    });

    let lamp = Node { width: px(46), height: px(46), border_radius: BorderRadius::MAX, ..default() };
    let lamps = (0..LIGHTS).map(move |index| (Light(index), lamp.clone(), BackgroundColor(SHADE)));
    let lights =
        (Card::Lights, card(Node { column_gap: px(12), ..default() }), Children::spawn(SpawnIter(lamps)));
    commands.spawn((centred(percent(17)), children![lights]));
    let call = (Card::Call, card(column), children![line(Slot::Call(0), 44.0), line(Slot::Call(1), 16.0)]);
    commands.spawn((centred(percent(17)), children![call]));
}

fn compose(
    contest: Res<Contest>,
    source: GameView,
    chase: Single<&Chase>,
    subjects: Query<&Networked>,
) -> Board {
    let subject = chase.followed().and_then(|subject| subjects.get(subject).ok()).map(|subject| subject.id);
    match &*contest {
        _ if source.setting().is_none() => Board::default(),
        Contest::None => Board::default(),
        Contest::Race(standings) => race::board(standings, &source, subject),
        Contest::Ball(scoreboard) => ball::board(scoreboard, &source, subject),
    }
}

fn draw(
    In(board): In<Board>,
    mut slots: Query<(&Slot, &mut Text, &mut TextColor, &mut Node)>,
    mut cards: Query<(&Card, &mut Visibility)>,
    mut lights: Query<(&Light, &mut BackgroundColor)>,
) {
    for (slot, mut text, mut ink, node) in &mut slots {
        let Words(words, colour) = match *slot {
            Slot::Headline(index) => board.headline[index].clone(),
            Slot::UnderHeadline => Words(board.under_headline.clone(), FAINT),
            Slot::Row(index) => board.table.get(index).cloned().unwrap_or_default(),
            Slot::Call(index) => board.call[index].clone(),
        };
        let display = if words.is_empty() { Display::None } else { Display::Flex };
        node.map_unchanged(|node| &mut node.display).set_if_neq(display);
        ink.set_if_neq(TextColor(colour));
        write(&mut text, words);
    }
    for (card, mut visibility) in &mut cards {
        let is_shown = match card {
            Card::Headline => !board.headline[0].0.is_empty(),
            Card::Table => !board.table.is_empty(),
            Card::Lights => board.lights.is_some(),
            Card::Call => !board.call[0].0.is_empty(),
        };
        show(&mut visibility, is_shown);
    }
    for (&Light(index), mut colour) in &mut lights {
        colour.set_if_neq(BackgroundColor(board.lights.map_or(SHADE, |lights| lights[index])));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_one_short_line() {
        assert_eq!(super::plain("a\nb\u{2028}\u{1b}[31m<b>0123456789"), "ab [31m<b>0123");
    }
}

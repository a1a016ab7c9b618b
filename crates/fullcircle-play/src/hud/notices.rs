//! Words in the middle of the screen: the state of the connection, and passing remarks.

use std::time::Duration;

use bevy::prelude::*;
use fullcircle_bevy::GameClient;

use super::{ACCENT, INK, card, centred, label, show, write};
use crate::connection::Connection;

const SHOWN_FOR: Duration = Duration::from_secs(3);
/// A remark may be a server's, so it is cut to this many characters.
const LONGEST: usize = 300;

/// A remark for the player, such as why a request was refused.
#[derive(Message)]
pub struct Notice(pub String);

#[derive(Component, Clone, Copy, PartialEq)]
enum Line {
    Status,
    Remark,
}

pub fn plugin(app: &mut App) {
    app.add_message::<Notice>()
        .add_systems(Startup, spawn)
        .add_systems(PostUpdate, update.before(bevy::ui::UiSystems::Prepare));
}

fn spawn(mut commands: Commands) {
    for (line, top, size, colour) in [(Line::Status, 40, 22.0, INK), (Line::Remark, 74, 17.0, ACCENT)] {
        let words = (line, label("", size, colour), TextLayout { justify: Justify::Center, ..default() });
        commands.spawn((
            centred(percent(top)),
            GlobalZIndex(1),
            children![(card(Node { max_width: percent(70), ..default() }), children![words])],
        ));
    }
}

fn update(
    (connection, client): (Option<Res<Connection>>, Option<Res<GameClient>>),
    time: Res<Time<Real>>,
    mut notices: MessageReader<Notice>,
    mut lines: Query<(&Line, &mut Text, &ChildOf)>,
    mut cards: Query<&mut Visibility>,
    mut remark: Local<Option<(String, Duration)>>,
) {
    let now = time.elapsed();
    if let Some(Notice(words)) = notices.read().last() {
        let mut letters = words.chars().filter(|letter| !letter.is_control()).take(LONGEST);
        *remark = Some((
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
            now + SHOWN_FOR,
        ));
    }
    remark.take_if(|(_, until)| *until < now);
    for (line, mut text, parent) in &mut lines {
        let words = match line {
            Line::Status => {
                connection.as_ref().and_then(|connection| connection.status(client.as_deref(), now))
            }
            Line::Remark => remark.as_ref().map(|(words, _)| words.clone()),
        };
        cards.get_mut(parent.parent()).iter_mut().for_each(|visibility| show(visibility, words.is_some()));
        write(&mut text, words.unwrap_or_default());
    }
}

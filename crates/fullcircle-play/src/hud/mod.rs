//! Everything that is written over the picture.

mod ball;
mod board;
mod dials;
mod gauges;
mod help;
mod network;
mod notices;
mod race;

use bevy::prelude::*;
pub use notices::Notice;

const INK: Color = Color::srgb(0.94, 0.95, 0.97);
const FAINT: Color = Color::srgb(0.66, 0.71, 0.78);
const ACCENT: Color = Color::srgb(1.0, 0.72, 0.2);
const SHADE: Color = Color::srgba(0.02, 0.03, 0.05, 0.74);
const MARGIN: f32 = 14.0;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        board::plugin,
        dials::plugin,
        gauges::plugin,
        help::plugin,
        network::plugin,
        notices::plugin,
    ));
}

fn label(text: impl Into<String>, size: f32, colour: Color) -> impl Bundle {
    (Text::new(text), TextFont { font_size: size.into(), ..default() }, TextColor(colour))
}

/// A dark card, placed by the edges that `place` gives.
fn card(place: Node) -> impl Bundle {
    let (padding, border_radius) = (UiRect::axes(px(12), px(9)), BorderRadius::all(px(8)));
    (Node { position_type: PositionType::Absolute, padding, border_radius, ..place }, BackgroundColor(SHADE))
}

/// A line across the screen, whose child is in its middle.
fn centred(top: Val) -> Node {
    let (position_type, justify_content) = (PositionType::Absolute, JustifyContent::Center);
    Node { position_type, top, width: percent(100), justify_content, ..default() }
}

/// Laying text out is costly, so it is left alone if it is the same.
fn write(text: &mut Mut<Text>, words: String) {
    text.set_if_neq(Text(words));
}

fn show(visibility: &mut Mut<Visibility>, is_shown: bool) {
    visibility.set_if_neq(if is_shown { Visibility::Inherited } else { Visibility::Hidden });
}

//! Text that came from a peer or a file.

/// Text, made safe for a terminal or a log: one line, and not too long.
pub fn printable(text: &str) -> String {
    text.chars()
        .take(400)
        .map(|letter| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter })
        .collect()
}

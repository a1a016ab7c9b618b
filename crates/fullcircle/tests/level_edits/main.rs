//! Edits and tiles over a long match: what they cost, and that every peer has the same level.

mod folding;
mod game;
mod streaming;

//! The limits on a game's own messages.

/// No game message is longer than this, either way.
pub const MAX_GAME_MESSAGE_BYTES: usize = 16_000;

/// The most messages that a client sends in a second, and the most bytes in them.
pub(crate) const MOST_A_SECOND: usize = 60;
pub(crate) const MOST_BYTES_A_SECOND: usize = 32_000;

/// Why a game message was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// Over [`MAX_GAME_MESSAGE_BYTES`].
    #[error("the message is over 16,000 bytes")]
    TooLong,
    /// From a client, over 60 messages or 32,000 bytes in a second. Try again later.
    #[error("there are too many messages")]
    TooMany,
    /// The client has not joined, or has left.
    #[error("the client is not in the game")]
    NotJoined,
}

//! The correction protocol: how a server and a client find out that a prediction was wrong, and put it right.
//!
//! Both state machines are here: [`Corrector`] on the server, one for each client, and [`Verifier`] on the client. They
//! know only ticks, hashes and snapshots. Which entities a snapshot must hold is for replication to say, and replaying
//! from one is for prediction. All of it travels in datagrams, so each step is repeated until the next one answers it.
//!
//! ```text
//!  client                                          server
//!    | -- input and checksum of tick T ------------> |  steps T, and compares
//!    | <------------------------- approval of T ---- |  if they agree
//!    | <------------------- snapshot of tick >= T -- |  if they do not
//!    | -- acknowledgement of its datagrams --------> |
//!    | <------- checksum of the whole predicted set  |  while its neighbours move
//!    | -- call for repair -------------------------> |  if that differs: a snapshot of everything
//! ```
//!
//! 1. **Checksum.** With its newest input, a driver sends 32 bits of the hash of its own entity after that tick. While
//!    all that it predicts is asleep, it hashes the whole set instead. The server skips the check while the entity
//!    shares an island with another driver's or has a second crew member, since the prediction then rests on guesses.
//! 2. **Approval.** Each of the server's headers names the last tick that it checked, if that was right. The client may
//!    then forget older history.
//! 3. **Correction.** A checksum is wrong, none has come for 0.25 s, an input was late, or the game has changed
//!    something. The server then sends a snapshot of its newest tick, and goes on doing so as its budget allows. A wrong
//!    checksum that was made before the client could have had the last correction starts no new one.
//! 4. **Acknowledgement.** A snapshot counts once all of its datagrams are acknowledged. That ends the correction, as
//!    does a checksum that agrees again. Later snapshots are coded against it, while the client is sure to keep it.
//! 5. **Repair.** The server sends 16 bits of the hash of the predicted set. If the client's own differs, or it has
//!    fallen too far behind to use a partial snapshot, it names that tick in every datagram until a whole snapshot of
//!    it or a later one comes, or a checksum agrees. The server answers each new call with every state. A client that
//!    calls twice in 2 s gets every state for a second.
//!
//! A snapshot also carries the [`Origin`] of each change, which gives a [`Correction`] its [`Cause`].

mod assembly;
mod cause;
mod checksum;
mod client;
mod server;

pub use cause::{Cause, CauseCounts, Correction, Difference, Origin};
pub(crate) use checksum::{ClientChecksum, ServerChecksum, set_checksum};
pub(crate) use client::Verifier;
pub(crate) use server::Corrector;

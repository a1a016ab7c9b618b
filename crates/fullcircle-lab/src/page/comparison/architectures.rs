//! What a report says of each architecture. `docs/choosing.md` has more.

use crate::Netcode;

pub(super) fn describe(netcode: Netcode) -> &'static str {
    match netcode {
        Netcode::ClientAuthority => {
            "The driver's machine simulates the vehicle, and the server passes its pose on. A lie is believed."
        }
        Netcode::ServerOnly => {
            "The client sends inputs and draws the poses that come back, so every input shows a round trip late."
        }
        Netcode::Echo => {
            "The server returns controls and poses, and the client simulates from those. Inputs show a round trip late."
        }
        Netcode::Snap => {
            "The client simulates at once, and takes each of the server's poses as it arrives, a round trip old."
        }
        Netcode::DeltaVector => {
            "The client predicts, and shifts its history by its error in position. It replays nothing."
        }
        Netcode::OwnReplay => {
            "The client predicts and replays only its own vehicle. Others are drawn in the past, and cannot be pushed."
        }
        Netcode::WorldRollback => {
            "Only inputs travel. Every client simulates every body, and rewinds them all when a guess was wrong."
        }
        Netcode::Fullcircle => {
            "Ours. The client predicts and replays its vehicle and what may touch it, and interpolates the rest."
        }
    }
}

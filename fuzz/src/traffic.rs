//! What a dishonest client sends, and what a dishonest server does.

use fullcircle::{ClientId, Packet};
use fullcircle_lab::FRAME_TIME;

use crate::frames;
use crate::stage::{PLAYER, Stage, new_client, weave};

const MOST_TICKS: u32 = 120;

/// A frame's first byte says what it is, and which of two connections it comes on. An empty one is a tick.
fn read(frame: &[u8]) -> Option<(ClientId, Packet)> {
    let (&head, bytes) = frame.split_first()?;
    let packet = match head % 4 {
        0 | 3 => Packet::Datagram(bytes.into()),
        1 => Packet::Message(bytes.into()),
        _ => Packet::Close(String::from_utf8_lossy(bytes).into()),
    };
    Some((ClientId(PLAYER.0 + u64::from(head >> 7)), packet))
}

fn write(packet: &Packet) -> Vec<u8> {
    match packet {
        Packet::Datagram(bytes) => [&[0], &bytes[..]].concat(),
        Packet::Message(bytes) => [&[1], &bytes[..]].concat(),
        Packet::Close(reason) => [&[2], reason.as_bytes()].concat(),
    }
}

/// Packets for a server, from the first hello on.
pub fn packets_up(data: &[u8]) -> bool {
    let mut stage = Stage::new();
    for frame in frames::split(data) {
        match read(frame) {
            Some((client, packet)) => stage.server.handle(client, packet, stage.now()),
            None if stage.server.world().tick() < MOST_TICKS.into() => _ = stage.tick(),
            None => {}
        }
    }
    stage.server.players().count() > 0 && stage.server.stats().bad_packets == 0
}

/// Packets for a client, from the welcome on.
pub fn packets_down(data: &[u8]) -> bool {
    let (mut client, mut tick) = (new_client(), 0);
    for frame in frames::split(data) {
        match read(frame) {
            Some((_, packet)) => client.handle(packet, FRAME_TIME * tick),
            None if tick < MOST_TICKS => {
                tick += 1;
                client.update_with(FRAME_TIME * tick, weave);
                while client.poll_transmit().is_some() {}
            }
            None => {}
        }
    }
    client.view().own().is_some() && client.stats().bad_packets == 0
}

/// The rules, the level's index or a tile, as the first byte says. A client downloads it and drives on it.
pub fn level_data(data: &[u8]) -> bool {
    let (mut stage, mut client) = (Stage::new(), new_client());
    let Some((&number, bytes)) = data.split_first() else { return false };
    let count = stage.server.offered().len();
    stage.server.offer(usize::from(number) % count, bytes);
    stage.play(&mut client, 28);
    client.view().own().is_some()
}

fn seeds(way: usize) -> Vec<Vec<u8>> {
    let seed = |ticks: u32| {
        let played = Stage::new().play(&mut new_client(), ticks);
        let frames: Vec<_> =
            played.iter().flat_map(|tick| tick[way].iter().map(write).chain([Vec::new()])).collect();
        frames::join(frames.iter().map(Vec::as_slice))
    };
    [24, 40, 100].map(seed).into()
}

/// Sound inputs for [`packets_up`].
pub fn seeds_up() -> Vec<Vec<u8>> {
    seeds(0)
}

/// Sound inputs for [`packets_down`].
pub fn seeds_down() -> Vec<Vec<u8>> {
    seeds(1)
}

/// Sound inputs for [`level_data`].
pub fn level_seeds() -> Vec<Vec<u8>> {
    (0..).zip(Stage::new().server.offered()).map(|(number, bytes)| [vec![number], bytes].concat()).collect()
}

//! Plays a recording through the library alone, and prints the hash that it ends on.

use std::error::Error;
use std::fs::File;
use std::io::BufReader;

use fullcircle::recording::Replay;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("give a recording")?;
    let mut replay = Replay::open(BufReader::new(File::open(path)?), Default::default())?;
    while replay.step()? {}
    if let Some(mismatch) = replay.mismatch() {
        return Err(mismatch.to_string().into());
    }
    let (arch, world) = (std::env::consts::ARCH, replay.world());
    let hashes = replay.hashes_verified();
    println!("{hashes} hashes are right on {arch}, and tick {} has {:016x}", world.tick(), world.hash());
    Ok(())
}

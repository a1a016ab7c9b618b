//! A run is recorded, watched again in slow motion, and then raced as a ghost.

use std::time::Duration;

use fullcircle::recording::{Ghost, Playback};
use fullcircle::sim::car::{CarControls, CarSignals};
use fullcircle::sim::{EntityId, KindId, Setting, SettingDef, World};
use fullcircle::{Server, ServerConfig, ViewSource};
use fullcircle_assets::{builtin_level, presets};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Drives a car for four seconds, and records it.
fn drive(throttle: f32) -> Outcome<(Server, EntityId)> {
    let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
    let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
    let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO)?;
    let car = server.spawn(KindId(0), start)?;
    server.start_recording(Duration::from_secs(1));
    for _ in 0..240 {
        server.drive(car, CarControls { throttle, ..Default::default() }.into())?;
        server.tick(server.next_tick_at());
    }
    Ok((server, car))
}

/// This takes a `Client` just as well.
fn draw(source: &dyn ViewSource) -> Option<()> {
    let car = source.view().own()?;
    let signals = CarSignals::new(source.setting()?.kind(car.kind)?, &car.state, &source.probe(car))?;
    println!("Tick {:.2}: {:.2} m/s at {:.0} rpm", car.tick, car.body.velocity.length(), signals.engine_rpm);
    Some(())
}

fn main() -> Outcome<()> {
    let (mut first, car) = drive(1.0)?;
    let mut playback = Playback::from_bytes(first.stop_recording(), Default::default())?;
    println!("A seek to tick 200 stepped {} ticks", playback.seek(200)?);
    playback.follow(Some(car));
    playback.set_speed(0.25)?;
    for frame in 0..6 {
        playback.update(Duration::from_secs(frame) / 60)?;
        draw(&playback).ok_or("the car is not in the view")?;
    }

    let bytes = playback.ghost(car, playback.ticks())?.to_bytes();
    let ghost = Ghost::from_bytes(&bytes)?;
    println!("The ghost is {} s long, in {} bytes", ghost.seconds(), bytes.len());

    let (second, rival) = drive(0.5)?;
    let drawn = ghost.sample(second.world().setting(), 4.0)?;
    let rival = second.world().get(rival).ok_or("the rival has gone")?;
    let lead = (drawn.body.position - rival.state.position()).as_vec3().dot(drawn.body.forward());
    println!("After 4 s it leads a car at half throttle by {lead:.1} m");
    if lead > 1.0 { Ok(()) } else { Err("the ghost should be ahead".into()) }
}

//! Engines, tyres and impacts. With no audio device, the voices are there and nothing plays them.

mod engine;
mod synthesis;

use std::time::Duration;

use bevy::audio::{AddAudioSource, SpatialScale, Volume};
use bevy::prelude::*;
pub use engine::Engine;
use fullcircle::EventId;
use fullcircle::sim::car::CarSignals;
use fullcircle_bevy::{
    AddSignals, Chase, Drawn, Emission, FloatingOrigin, GhostRun, Impacted, Signals, Wheels, Withdrawn,
    WorldPosition,
};
use synthesis::{FIRING_HZ, Samples};

use crate::effects::{Blast, skid};

/// The most vehicles that are heard at once, and from how many metres.
const MOST_HEARD: usize = 6;
const EARSHOT: f32 = 160.0;
/// Sounds are at full strength to this many metres.
const NEAR: f32 = 14.0;
const MASTER: f32 = 0.35;
/// Seconds over which a voice follows its signals, which come in steps from afar.
const GLIDE: f32 = 0.06;
/// Octaves a second. A gear change that is heard of late would otherwise chirp.
const FASTEST_SLIDE: f32 = 5.0;
const MOST_ONE_OFFS: usize = 12;
const ONE_OFF_TIME: Duration = Duration::from_secs(2);
const SCREECH: usize = 4;

/// One loop of a vehicle's sound. It is a child of the vehicle, so it comes from where that is drawn.
#[derive(Component, Debug)]
pub struct Voice {
    /// The four engine loops, and then the tyres.
    pub part: usize,
    /// From 0 to 1.
    pub gain: f32,
    /// How fast it is played.
    pub speed: f32,
}

#[derive(Component)]
struct Heard([Entity; 5]);

#[derive(Component)]
struct OneOff {
    event: Option<EventId>,
    ends: Duration,
}

#[derive(Resource)]
struct Sounds {
    loops: [Handle<Samples>; 5],
    crash: Handle<Samples>,
    boom: Handle<Samples>,
}

impl FromWorld for Sounds {
    fn from_world(world: &mut World) -> Self {
        let make = |part: usize| {
            if part == SCREECH {
                synthesis::screech()
            } else {
                synthesis::engine(FIRING_HZ[part / 2], part % 2 == 1)
            }
        };
        let loops = std::array::from_fn(|part| world.add_asset(make(part)));
        Self { loops, crash: world.add_asset(synthesis::crash()), boom: world.add_asset(synthesis::boom()) }
    }
}

pub fn plugin(app: &mut App) {
    app.add_audio_source::<Samples>()
        .init_resource::<Sounds>()
        .add_signals::<Engine>()
        .add_systems(Update, (choose, tune, play_one_offs, end_one_offs));
}

fn spatial(settings: PlaybackSettings, gain: f32) -> PlaybackSettings {
    settings
        .with_spatial(true)
        .with_spatial_scale(SpatialScale::new(1.0 / NEAR))
        .with_volume(Volume::Linear(MASTER * gain))
}

type Engined<'a> = (Entity, &'a Transform, &'a Signals<Engine>, Option<&'a Heard>);

fn choose(
    mut commands: Commands,
    sounds: Res<Sounds>,
    camera: Single<&Transform, With<Chase>>,
    vehicles: Query<Engined, Without<GhostRun>>,
) {
    // One that is heard counts as nearer, so that two do not take turns.
    let distance = |(_, place, engine, heard): &Engined| {
        let distance =
            place.translation.distance(camera.translation) * if heard.is_some() { 0.8 } else { 1.0 };
        if engine.revs > 0.0 { distance } else { distance + EARSHOT / 2.0 }
    };
    let mut all: Vec<_> = vehicles.iter().map(|vehicle| (distance(&vehicle), vehicle.0, vehicle.3)).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (rank, (distance, vehicle, heard)) in all.into_iter().enumerate() {
        match (heard, rank < MOST_HEARD && distance < EARSHOT) {
            (None, true) => {
                let voices = std::array::from_fn(|part| {
                    let player =
                        (AudioPlayer(sounds.loops[part].clone()), spatial(PlaybackSettings::LOOP, 0.0));
                    commands
                        .spawn((
                            Voice { part, gain: 0.0, speed: 1.0 },
                            player,
                            Transform::IDENTITY,
                            ChildOf(vehicle),
                        ))
                        .id()
                });
                commands.entity(vehicle).insert(Heard(voices));
            }
            (Some(Heard(voices)), false) => {
                voices.iter().for_each(|&voice| commands.entity(voice).try_despawn());
                commands.entity(vehicle).remove::<Heard>();
            }
            _ => {}
        }
    }
}

type Sounding<'a> = (&'a Signals<Engine>, &'a Drawn, Option<&'a Wheels>, Option<&'a Signals<CarSignals>>);

fn tune(
    time: Res<Time<Real>>,
    vehicles: Query<Sounding>,
    mut voices: Query<(&mut Voice, &ChildOf, Option<&mut SpatialAudioSink>)>,
) {
    let share = 1.0 - (-time.delta_secs() / GLIDE).exp();
    let slide = (FASTEST_SLIDE * time.delta_secs()).exp2();
    for (mut voice, parent, sink) in &mut voices {
        let Ok((engine, drawn, wheels, car)) = vehicles.get(parent.parent()) else { continue };
        let sliding = wheels
            .iter()
            .flat_map(|wheels| wheels.iter())
            .map(|wheel| skid(wheel, drawn, car))
            .fold(0.0, f32::max);
        let (gain, speed) =
            engine.blend().get(voice.part).copied().unwrap_or((0.5 * sliding, 0.85 + 0.25 * sliding));
        voice.gain = voice.gain.lerp(gain, share);
        voice.speed = voice.speed.lerp(speed, share).max(voice.speed / slide).min(voice.speed * slide);
        if let Some(mut sink) = sink {
            sink.set_volume(Volume::Linear(MASTER * voice.gain));
            sink.set_speed(voice.speed);
        }
    }
}

fn play_one_offs(
    mut commands: Commands,
    (sounds, origin, time): (Res<Sounds>, Res<FloatingOrigin>, Res<Time<Real>>),
    (mut impacts, mut emissions, mut blasts): (
        MessageReader<Impacted>,
        MessageReader<Emission>,
        MessageReader<Blast>,
    ),
    places: Query<&Transform>,
    playing: Query<(), With<OneOff>>,
) {
    let crashes = impacts.read().map(|hit| {
        // A light thing rings higher.
        let speed = (2000.0 * hit.impact.speed / hit.impact.impulse.max(1.0)).powf(0.2).clamp(0.7, 2.2);
        (Some(hit.id), hit.place, &sounds.crash, (hit.impact.speed / 8.0).min(2.0) / speed, speed)
    });
    let shots = emissions.read().filter(|shot| shot.emitted.name == "shot");
    let shots = shots.filter_map(|shot| {
        Some((Some(shot.id), places.get(shot.entity?).ok()?.translation, &sounds.boom, 3.0, 1.3))
    });
    let all: Vec<_> = shots
        .chain(blasts.read().map(|blast| (None, blast.0, &sounds.boom, 3.0, 0.8)))
        .chain(crashes)
        .collect();
    for (event, place, sound, gain, speed) in
        all.into_iter().take(MOST_ONE_OFFS.saturating_sub(playing.iter().len()))
    {
        commands.spawn((
            OneOff { event, ends: time.elapsed() + ONE_OFF_TIME },
            (AudioPlayer(sound.clone()), spatial(PlaybackSettings::ONCE, gain).with_speed(speed)),
            (WorldPosition(origin.to_world(place)), Transform::from_translation(place)),
        ));
    }
}

fn end_one_offs(
    mut commands: Commands,
    time: Res<Time<Real>>,
    mut withdrawn: MessageReader<Withdrawn>,
    playing: Query<(Entity, &OneOff)>,
) {
    let withdrawn: Vec<_> = withdrawn.read().map(|event| Some(event.0)).collect();
    let over =
        playing.iter().filter(|(_, sound)| sound.ends < time.elapsed() || withdrawn.contains(&sound.event));
    over.for_each(|(entity, _)| commands.entity(entity).despawn());
}

//! What gives off particles.

use bevy::prelude::*;
use fullcircle::sim::car::CarSignals;
use fullcircle::sim::parts::{BoostState, Turret, TurretState};
use fullcircle::sim::projectile::ProjectileSignals;
use fullcircle::sim::{Kind, ModelDef};
use fullcircle_bevy::{Drawn, Emission, GameView, Impacted, Networked, Signals, ToBevy, Wheel, Wheels};

use super::particles::{Particles, Style};
use crate::sound::Engine;

const fn style(
    [red, green, blue, alpha]: [f32; 4],
    radii: [f32; 2],
    seconds: f32,
    scatter: f32,
    buoyancy: f32,
) -> Style {
    Style { colour: LinearRgba::new(red, green, blue, alpha), radii, seconds, scatter, buoyancy }
}

const TYRE_SMOKE: Style = style([0.85, 0.85, 0.85, 0.4], [0.2, 1.2], 1.3, 0.7, 1.0);
const DUST: Style = style([0.5, 0.42, 0.28, 0.35], [0.2, 1.3], 1.2, 0.9, 0.4);
const SOOT: Style = style([0.04, 0.04, 0.04, 0.6], [0.2, 1.3], 2.0, 0.5, 2.5);
const FLAME: Style = style([4.0, 1.2, 0.15, 0.9], [0.55, 0.25], 0.55, 0.9, 5.0);
const FLASH: Style = style([6.0, 2.6, 0.5, 1.0], [0.6, 1.8], 0.25, 9.0, 0.0);
const SPARKS: Style = style([8.0, 4.0, 0.8, 1.0], [0.06, 0.03], 0.5, 6.0, -9.8);
const EXHAUST: Style = style([5.0, 1.8, 0.3, 0.9], [0.25, 0.08], 0.14, 0.8, 0.0);
const SPRAY: Style = style([0.95, 0.98, 1.0, 0.55], [0.2, 0.9], 1.1, 0.8, -2.5);
/// A tyre is heard and smokes from this much slip.
const SLIPPING: f32 = 0.7;
/// An arcade drift of this many radians counts as a full slide.
const FULL_DRIFT: f32 = 0.3;

/// A shell has burst, at this place in Bevy's coordinates.
#[derive(Message)]
pub struct Blast(pub Vec3);

#[derive(Component)]
struct Burst;

/// From 0 to 1. A tyre that slides at a crawl makes no fuss.
pub fn skid(wheel: &Wheel, drawn: &Drawn, car: Option<&Signals<CarSignals>>) -> f32 {
    let slip = wheel.slip.max(car.map_or(0.0, |car| car.drift_angle.abs() / FULL_DRIFT));
    let pace = (drawn.body.velocity.length().max(0.3 * wheel.spin.abs()) / 4.0 - 0.5).clamp(0.0, 1.0);
    f32::from(wheel.is_grounded) * pace * ((slip - SLIPPING) / (1.0 - SLIPPING)).clamp(0.0, 1.0)
}

pub fn plugin(app: &mut App) {
    app.add_message::<Blast>().add_systems(Update, (vehicles, boosts, impacts, shots, shells));
}

type Vehicle<'a> = (
    &'a Networked,
    &'a Drawn,
    &'a Transform,
    Option<&'a Wheels>,
    &'a Signals<Engine>,
    Option<&'a Signals<CarSignals>>,
);

fn vehicles(
    mut particles: ResMut<Particles>,
    (source, time): (GameView, Res<Time<Real>>),
    vehicles: Query<Vehicle>,
) {
    let (Some((setting, level)), seconds) =
        (source.setting().zip(source.level()), time.delta_secs() * source.speed())
    else {
        return;
    };
    for (networked, drawn, place, wheels, engine, car) in &vehicles {
        let (Some(kind), velocity) = (source.kind(networked), drawn.body.velocity.to_bevy()) else {
            continue;
        };
        let (damage, [low, high]) = (
            engine.damage.max(kind.damage(&drawn.state).unwrap_or(0.0)),
            kind.corners().map(ToBevy::to_bevy),
        );
        let bonnet = (place.transform_point(vec3(0.0, 0.4 * high.y, 0.6 * low.z)), 0.5 * velocity);
        particles.emit(SOOT, 25.0 * (damage - 0.3).max(0.0) * seconds, bonnet, None);
        particles.emit(FLAME, 30.0 * f32::from(kind.is_wreck(&drawn.state)) * seconds, bonnet, None);
        for wheel in
            wheels.iter().flat_map(|wheels| wheels.iter()).filter(|wheel| skid(wheel, drawn, car) > 0.0)
        {
            let ground = level.ground_below(drawn.body.position, 5.0);
            let is_hard = ground
                .is_none_or(|ground| setting.def().level.surfaces[usize::from(ground.surface.0)].grip > 0.8);
            let patch = place.transform_point(wheel.hub.to_bevy().with_y(0.15 - kind.standing_height()));
            particles.emit(
                if is_hard { TYRE_SMOKE } else { DUST },
                35.0 * skid(wheel, drawn, car) * seconds,
                (patch, 0.25 * velocity),
                None,
            );
        }
        let water = level.water_at(drawn.body.position, drawn.tick * setting.tick_seconds());
        if let Some(rise) = water
            .map(|water| (water.height - drawn.body.position.y) as f32)
            .filter(|&rise| rise > -kind.standing_height() - 0.2)
        {
            let (count, is_boat) = (
                2.5 * (velocity.length() - 1.5).clamp(0.0, 14.0) * seconds,
                matches!(kind.definition().model, ModelDef::Boat(_)),
            );
            for (side, z) in [(-1.0, 0.2 * low.z), (1.0, 0.2 * low.z), (0.0, high.z)]
                .into_iter()
                .take(2 + usize::from(is_boat))
            {
                let from = place
                    .transform_point(vec3(side * high.x, 0.0, z))
                    .with_y(place.translation.y + rise + 0.1);
                particles.emit(
                    SPRAY,
                    count,
                    (from, 0.3 * velocity + place.right() * side * 2.0 + Vec3::Y * 1.3),
                    None,
                );
            }
        }
    }
}

type Boosted<'a> = (&'a Networked, &'a Drawn, &'a Transform, Option<&'a Signals<BoostState>>);

/// Flames from a rocket, or from whatever a pad is pushing.
fn boosts(
    mut particles: ResMut<Particles>,
    (source, time): (GameView, Res<Time<Real>>),
    vehicles: Query<Boosted, With<Wheels>>,
) {
    for (networked, drawn, place, boost) in &vehicles {
        let is_boosted =
            |kind: &&Kind| boost.is_some_and(|it| it.is_burning) || kind.boosted_by(&drawn.state).is_some();
        let Some(kind) = source.kind(networked).filter(is_boosted) else { continue };
        let tail = place.transform_point(Vec3::Z * kind.corners()[1].z);
        let count = 150.0 * time.delta_secs() * source.speed();
        particles.emit(EXHAUST, count, (tail, drawn.body.velocity.to_bevy() + place.back() * 8.0), None);
    }
}

fn impacts(mut particles: ResMut<Particles>, mut impacts: MessageReader<Impacted>) {
    for hit in impacts.read() {
        let (from, is_heavy) = ((hit.place, Vec3::Y), hit.impact.impulse > 200.0 * hit.impact.speed);
        particles.emit(SPARKS, f32::from(is_heavy) * (4.0 * hit.impact.speed).min(60.0), from, Some(hit.id));
        particles.emit(DUST, (hit.impact.speed / 2.0).min(6.0), from, Some(hit.id));
    }
}

fn shots(
    mut particles: ResMut<Particles>,
    source: GameView,
    mut emissions: MessageReader<Emission>,
    guns: Query<(&Networked, &Transform, &Signals<TurretState>)>,
) {
    for shot in emissions.read().filter(|shot| shot.emitted.name == "shot") {
        let Some((networked, place, state)) = shot.entity.and_then(|entity| guns.get(entity).ok()) else {
            continue;
        };
        let Some((kind, turret)) =
            source.kind(networked).and_then(|kind| Some((kind, kind.model::<Turret>()?)))
        else {
            continue;
        };
        let way = state.direction().to_bevy();
        let muzzle = (
            place.transform_point(turret.pivot().to_bevy() + way * 1.3 * kind.radius()),
            place.rotation * way * 8.0,
        );
        particles.emit(Style { scatter: 2.5, ..TYRE_SMOKE }, 16.0, muzzle, Some(shot.id));
        particles.emit(Style { scatter: 3.0, ..FLASH }, 5.0, muzzle, Some(shot.id));
    }
}

fn shells(
    mut commands: Commands,
    (mut particles, mut blasts): (ResMut<Particles>, MessageWriter<Blast>),
    shells: Query<(Entity, &Transform, &Signals<ProjectileSignals>), Without<Burst>>,
) {
    for (entity, place, shell) in &shells {
        let from = (place.translation, Vec3::Y * f32::from(shell.is_spent) * 3.0);
        if !shell.is_spent {
            particles.emit(Style { radii: [0.1, 0.4], seconds: 0.4, ..TYRE_SMOKE }, 1.0, from, None);
            continue;
        }
        particles.emit(Style { scatter: 6.0, radii: [0.8, 2.8], ..SOOT }, 24.0, from, None);
        particles.emit(FLASH, 18.0, from, None);
        particles.emit(Style { scatter: 16.0, ..SPARKS }, 50.0, from, None);
        blasts.write(Blast(place.translation));
        commands.entity(entity).insert(Burst);
    }
}

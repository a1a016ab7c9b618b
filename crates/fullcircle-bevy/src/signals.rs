//! Dials and moving parts as components.

use std::f32::consts::TAU;

use bevy::prelude::*;
use fullcircle::sim::Kind;
use fullcircle::sim::boat::BoatSignals;
use fullcircle::sim::car::{CarForces, CarSignals, WheelSignals};
use fullcircle::sim::character::CharacterSignals;
use fullcircle::sim::helicopter::HelicopterSignals;
use fullcircle::sim::parts::{Boost, BoostState, Turret, TurretState};
use fullcircle::sim::pickup::PickupSignals;
use fullcircle::sim::plane::PlaneSignals;
use fullcircle::sim::projectile::ProjectileSignals;

use crate::{Drawn, FullcircleSystems, GameView, ToBevy};

/// Something that can be read from a drawn entity, such as a custom model's state.
///
/// ```
/// # use bevy::prelude::*;
/// # use fullcircle::sim::Kind;
/// # use fullcircle_bevy::{AddSignals, Drawn, FullcircleClientPlugin, Signal};
/// struct Damage(f32);
///
/// impl Signal for Damage {
///     fn read(kind: &Kind, drawn: &Drawn) -> Option<Self> {
///         kind.damage(&drawn.state).map(Self)
///     }
/// }
///
/// // Whatever can be damaged now has a `Signals<Damage>`.
/// App::new().add_plugins(FullcircleClientPlugin).add_signals::<Damage>();
/// ```
pub trait Signal: Sized + Send + Sync + 'static {
    /// `None` if its kind has no such thing.
    fn read(kind: &Kind, drawn: &Drawn) -> Option<Self>;
}

/// On each [`Drawn`] entity that has a `T`. The built-in models' signals, and the states of the first turret and the
/// first boost, are there from the start, and [`AddSignals`] adds others.
#[derive(Component, Clone, Debug, Deref)]
pub struct Signals<T: Signal>(pub T);

/// Adds a game's own [`Signal`] to an app.
pub trait AddSignals {
    /// Keeps a [`Signals<T>`] up to date on each entity that has one.
    fn add_signals<T: Signal>(&mut self) -> &mut Self;
}

impl AddSignals for App {
    fn add_signals<T: Signal>(&mut self) -> &mut Self {
        self.add_systems(PreUpdate, read::<T>.in_set(FullcircleSystems::Signals))
    }
}

macro_rules! signals {
    ($($name:ty: |$kind:ident, $drawn:ident| $read:expr;)*) => {$(
        impl Signal for $name {
            fn read($kind: &Kind, $drawn: &Drawn) -> Option<Self> {
                $read
            }
        }
    )*};
}

signals! {
    CarSignals: |kind, drawn| Self::new(kind, &drawn.state, &drawn.probes);
    CarForces: |_kind, drawn| drawn.telemetry.as_ref()?.get().cloned();
    PlaneSignals: |kind, drawn| Self::new(kind, &drawn.state, &drawn.probes);
    HelicopterSignals: |kind, drawn| Self::new(kind, &drawn.state);
    BoatSignals: |kind, drawn| Self::new(kind, &drawn.state);
    CharacterSignals: |kind, drawn| Self::new(kind, &drawn.state);
    ProjectileSignals: |kind, drawn| Self::new(kind, &drawn.state);
    PickupSignals: |kind, drawn| Self::new(kind, &drawn.state);
    BoostState: |kind, drawn| kind.read::<Boost>(&drawn.state);
    TurretState: |kind, drawn| kind.read::<Turret>(&drawn.state);
}

type Updated<'w, 's, T> = Query<'w, 's, (Entity, &'static Drawn, Option<&'static mut T>), Changed<Drawn>>;

fn read<T: Signal>(mut commands: Commands, source: GameView, mut updated: Updated<Signals<T>>) {
    for (entity, drawn, current) in &mut updated {
        match (source.kind_of(drawn).and_then(|kind| T::read(kind, drawn)), current) {
            (Some(signals), Some(mut current)) => current.0 = signals,
            (Some(signals), None) => _ = commands.entity(entity).insert(Signals(signals)),
            (None, Some(_)) => _ = commands.entity(entity).remove::<Signals<T>>(),
            (None, None) => {}
        }
    }
}

/// On each [`Drawn`] entity that has wheels: from front to back, and left before right.
#[derive(Component, Clone, Debug, Default, Deref)]
pub struct Wheels(pub Vec<Wheel>);

/// One wheel. It derefs to its signals.
#[derive(Clone, Debug, Deref)]
#[non_exhaustive]
pub struct Wheel {
    /// Where it is, and how it moves.
    #[deref]
    pub signals: WheelSignals,
    /// How far it has rolled forwards, in radians, within one turn.
    pub angle: f32,
}

impl Wheel {
    /// For a child of its vehicle whose axle runs along X.
    pub fn transform(&self) -> Transform {
        self.upright() * Transform::from_rotation(Quat::from_rotation_x(-self.angle))
    }

    /// The same without its rolling, for what steers and leans with it: a brake, a mudguard or a fork.
    pub fn upright(&self) -> Transform {
        let rotation = Quat::from_rotation_y(-self.steering) * Quat::from_rotation_z(-self.camber);
        Transform::from_translation(self.hub.to_bevy()).with_rotation(rotation)
    }
}

pub(crate) fn turn_wheels(
    mut commands: Commands,
    source: GameView,
    time: Res<Time<Real>>,
    mut updated: Updated<Wheels>,
) {
    let seconds = time.delta_secs() * source.speed();
    for (entity, drawn, current) in &mut updated {
        let Some(kind) = source.kind_of(drawn) else { continue };
        let roll = |(index, signals): (usize, WheelSignals)| {
            let last =
                current.as_ref().and_then(|current| current.get(index)).map_or(0.0, |wheel| wheel.angle);
            Wheel { angle: (last + signals.spin * seconds).rem_euclid(TAU), signals }
        };
        let wheels = Wheels(
            WheelSignals::all(kind, &drawn.state, &drawn.probes).into_iter().enumerate().map(roll).collect(),
        );
        match current {
            Some(_) if wheels.is_empty() => _ = commands.entity(entity).remove::<Wheels>(),
            Some(mut current) => *current = wheels,
            None if wheels.is_empty() => {}
            None => _ = commands.entity(entity).insert(wheels),
        }
    }
}

//! A tyre of the game's own.

use serde::de::DeserializeOwned;

use crate::DefError;
use crate::level::SurfaceId;

/// A tyre's forces while it rolls steadily. Write it for a left wheel that rolls forwards. The step mirrors it for a
/// right wheel, turns it round for reversing, builds its force up over the relaxation length, and holds it at rest.
///
/// As a [`Model`](super::Model) must, it keeps nothing in itself and takes its sines from [`maths`](super::maths).
pub trait Tyre: Send + Sync + 'static {
    /// Called for each loaded wheel in each substep, and twice below 1 m/s. A value that is not finite counts as 0.
    /// A force is held within 16 times the load, and the torque within twice the load times the radius.
    fn force(&self, contact: &TyreContact) -> TyreForce;
}

/// A tyre that a definition can name. Register it with [`Models::with_tyre`](super::Models::with_tyre).
///
/// ```
/// use fullcircle_sim::DefError;
/// use fullcircle_sim::model::{CustomTyre, Models, Tyre, TyreContact, TyreForce};
///
/// /// Linear up to its grip, and flat from there.
/// struct Bilinear;
///
/// impl Tyre for Bilinear {
///     fn force(&self, contact: &TyreContact) -> TyreForce {
///         let [x, y] = [0, 1].map(|way| contact.slip[way] * contact.stiffness[way] / contact.grip[way]);
///         let scale = contact.load / (x * x + y * y).sqrt().clamp(1.0, f32::MAX);
///         TyreForce { along: x * contact.grip[0] * scale, across: y * contact.grip[1] * scale, aligning: 0.0 }
///     }
/// }
///
/// impl CustomTyre for Bilinear {
///     const NAME: &str = "bilinear";
///     const VERSION: u32 = 1;
///     type Settings = ();
///
///     fn new((): ()) -> Result<Self, DefError> { Ok(Self) }
/// }
///
/// assert!(Models::default().with_tyre::<Bilinear>().versions().any(|model| model == ("bilinear", 1)));
/// ```
pub trait CustomTyre: Tyre + Sized {
    /// What a tyre's `behaviour` calls it, in up to 64 bytes. Models and tyres share one set of names.
    const NAME: &'static str;
    /// Raise it whenever the same contact would give other bits. A client with another version is refused.
    const VERSION: u32;

    /// What a definition says about it. The server sends these to its clients.
    type Settings: DeserializeOwned;

    /// Checks the settings. An error's field is a setting's name.
    fn new(settings: Self::Settings) -> Result<Self, DefError>;
}

/// How a tyre meets the ground. Each pair is along the wheel, then across it to the right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TyreContact {
    /// In newtons, and over zero.
    pub load: f32,
    /// The slip ratio, which is -1 for a locked wheel, and the tangent of the slip angle. Each has the sign of the
    /// force that it should cause.
    pub slip: [f32; 2],
    /// How far the wheel leans to the right on the ground, in radians.
    pub camber: f32,
    /// Of the hub along the wheel, in metres a second.
    pub speed: f32,
    /// The definition's `grip`, times all that the surface, wetness, wear and damage leave of it.
    pub grip: [f32; 2],
    /// The definition's `stiffness`.
    pub stiffness: [f32; 2],
    /// Of the ground, from 0 to 1.
    pub wetness: f32,
    /// From 0 to 1. It stays 0 unless the definition has `wear`.
    pub wear: f32,
    /// What the level is made of there, or `None` on an entity.
    pub surface: Option<SurfaceId>,
}

/// The ground's force on a tyre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TyreForce {
    /// Forwards, in newtons.
    pub along: f32,
    /// To the right, in newtons.
    pub across: f32,
    /// The aligning torque about the ground's normal, in newton-metres. Positive turns the wheel to the left.
    pub aligning: f32,
}

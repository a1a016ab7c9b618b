//! Writing a vehicle of your own, or a part for any vehicle.
//!
//! A [`Model`] declares its state and its controls once, and applies forces. Prediction, replay,
//! compression and saving follow from that. The built-in models use the same trait, and nothing
//! that is not public.
//!
//! A model must be a function of its settings, its state and what the step hands it. So it keeps nothing
//! in itself or in a global, reads no clock, and takes sines and powers from [`maths`], since std's differ
//! between platforms. Call [`self_check`](crate::self_check) from your tests to find a slip.
//!
//! ```
//! use fullcircle_sim::model::{CustomModel, Fields, Forces, Model, ModelState, Models, Setup, TickContext};
//! use fullcircle_sim::{DefError, Vec3, controls};
//!
//! controls! {
//!     pub struct BalloonControls { burner: Lever, }
//!     buttons {}
//! }
//!
//! #[derive(Default, ModelState)]
//! # #[state(sim = fullcircle_sim)]
//! struct BalloonState {
//!     // Clients that only watch it do without 10 of its 16 fraction bits.
//!     #[field(bits = 16, range = 0.0..=1.0, watched = 10)]
//!     heat: f32,
//! }
//!
//! struct Balloon { lift_n: f32 }
//!
//! impl Model for Balloon {
//!     type State = BalloonState;
//!     type Tick = ();
//!     type Controls = BalloonControls;
//!
//!     fn initial(&self) -> BalloonState { BalloonState::default() }
//!
//!     fn fields(&self, state: &mut BalloonState, fields: &mut impl Fields) {
//!         state.fields(fields);
//!     }
//!
//!     fn begin(&self, state: &mut BalloonState, controls: BalloonControls, context: &TickContext) {
//!         state.heat += (controls.burner - 0.5) * context.seconds();
//!     }
//!
//!     fn substep(&self, state: &mut BalloonState, _: &mut (), forces: &mut Forces) {
//!         forces.push(Vec3::Y * self.lift_n * state.heat);
//!     }
//!
//!     fn is_settled(&self, state: &BalloonState, _: &()) -> bool { state.heat <= 0.0 }
//! }
//!
//! impl CustomModel for Balloon {
//!     const NAME: &str = "balloon";
//!     const VERSION: u32 = 1;
//!     type Settings = ();
//!
//!     fn new((): (), setup: &mut Setup) -> Result<Self, DefError> {
//!         Ok(Self { lift_n: 15.0 * setup.mass() })
//!     }
//! }
//!
//! assert!(Models::default().with::<Balloon>().versions().any(|model| model == ("balloon", 1)));
//! ```

mod assembly;
mod context;
mod control;
mod controls;
mod custom;
mod effects;
mod forces;
mod gifts;
mod hit;
mod model_state;
mod overlaps;
mod packing;
mod posture;
mod runner;
mod sensing;
mod settings;
mod setup;
mod surroundings;
mod telemetry;
mod tyre;
mod wheel;

pub(crate) use assembly::{Assembly, Module};
pub use context::TickContext;
pub use control::Control;
pub use controls::{Axis, AxisDef, Controls, InputCursor};
pub use custom::{CustomDef, CustomModel, Models, PartDef};
pub use effects::Effects;
pub(crate) use effects::{Deferred, Launch};
pub use forces::Forces;
pub use fullcircle_derive::ModelState;
pub use gifts::Gift;
pub(crate) use hit::Ground;
pub use hit::{BodyId, Hit, PathHit};
pub use model_state::ModelState;
pub use overlaps::Overlap;
pub(crate) use packing::PackedAngles;
pub use posture::{Loose, Posture};
pub(crate) use runner::{AnyModel, Runner};
pub use sensing::{FieldId, Sensed};
pub use settings::Settings;
pub use setup::{ProbeId, Product, Setup};
pub(crate) use setup::{ProductDef, Reads};
pub use surroundings::Neighbour;
pub use telemetry::Telemetry;
pub use tyre::{CustomTyre, Tyre, TyreContact, TyreForce};
pub(crate) use wheel::Probes;
pub use wheel::{Wheel, WheelContact};

pub use crate::chassis::BodyType;
pub use crate::collision::WheelProbe;
pub use crate::dynamics::{Frame, Shock, SolverBody};
pub use crate::state::{Event, Field, Fields};
use crate::{Scales, Vec3};

/// Functions that give the same bits on every platform, as those of `f32` and `f64` do not. They have C's names.
pub mod maths {
    pub use libm::{
        acos, acosf, asin, asinf, atan, atan2, atan2f, atanf, cbrt, cbrtf, cos, cosf, exp, expf, hypot,
        hypotf, log, log1p, log1pf, logf, pow, powf, sin, sincos, sincosf, sinf, tan, tanf, tanh, tanhf,
    };
}

/// An impact, as the entity that took it feels it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Strike {
    /// From the centre of mass, in the body's axes.
    pub point: Vec3,
    /// Its share of what the impact took, in joules.
    pub energy: f32,
    /// Newton-seconds.
    pub impulse: f32,
}

/// The behaviour of one kind of entity, or of one part of it.
///
/// In each tick that the entity is awake, the step calls [`begin`](Self::begin), then
/// [`substep`](Self::substep) at least 240 times a second, then [`strike`](Self::strike) and [`end`](Self::end).
pub trait Model: Send + Sync + 'static {
    /// What lasts from tick to tick. Anything that [`fields`](Self::fields) does not visit is lost.
    type State: Send;
    /// What lasts through one tick's substeps. It is made anew, so it can carry no memory.
    type Tick: Send;
    /// What the player asks of it: a struct from [`controls!`](crate::controls), or `()`.
    type Controls: Controls;

    /// Its axes, and the names of its buttons. A model that is only known as the program runs, such as a script,
    /// takes a plain [`Input`](crate::Input), declares them here, and reads them with [`Control`].
    fn controls(&self) -> (&[AxisDef], &[&'static str]) {
        (Self::Controls::AXES, Self::Controls::BUTTONS)
    }

    /// The state of a new entity.
    fn initial(&self) -> Self::State;

    /// Visits the same fields in the same order, whatever the state holds.
    fn fields(&self, state: &mut Self::State, fields: &mut impl Fields);

    /// Starts a tick.
    fn begin(&self, state: &mut Self::State, controls: Self::Controls, context: &TickContext) -> Self::Tick;

    /// Applies one substep's forces. Gravity, contacts and water are the step's business.
    fn substep(&self, _state: &mut Self::State, _tick: &mut Self::Tick, _forces: &mut Forces) {}

    /// Called after the substeps, for each impact of the tick.
    fn strike(&self, _state: &mut Self::State, _strike: Strike) {}

    /// Ends a tick. This is where it can fire, do harm, or remove itself.
    fn end(&self, _state: &mut Self::State, _tick: &mut Self::Tick, _effects: &mut Effects) {}

    /// Publishes what it measured in this tick. It is called last, and only if the tick
    /// [wants telemetry](TickContext::wants_telemetry).
    fn telemetry(&self, _state: &Self::State, _tick: &Self::Tick, _telemetry: &mut Telemetry) {}

    /// Whether it has nothing going on that should keep its body awake. A sleeper is not stepped until it
    /// is touched, or its input changes.
    fn is_settled(&self, state: &Self::State, tick: &Self::Tick) -> bool;

    /// What brings it to a safe stop. It gets this with nobody at the controls, and as a wreck.
    fn safe_controls(&self) -> Self::Controls {
        Self::Controls::default()
    }

    /// What it gets in the place of the player's controls, while it is [held](TickContext::is_held). They must keep it
    /// where it is.
    fn held_controls(&self, _asked: Self::Controls) -> Self::Controls {
        self.safe_controls()
    }

    /// For a part: how it changes its vehicle in this tick. It is called before any model's [`begin`](Self::begin), with
    /// this tick's controls.
    fn scales(&self, _state: &Self::State, _controls: Self::Controls) -> Scales {
        Scales::ONE
    }

    /// For a vehicle, from 0 to 1: what its controls ask of the brakes of a trailer.
    fn braking(&self, _controls: Self::Controls) -> f32 {
        0.0
    }

    /// For a vehicle, from 0 to 1: how hard its engine works. Its parts read this, to burn fuel by. A motor
    /// that [regenerates](TickContext::regeneration) gives down to -1.
    fn effort(&self, _state: &Self::State, _controls: Self::Controls) -> f32 {
        0.0
    }

    /// For a part, from 0 to 2: the share of its power that the vehicle's engine has. At 0 it will not run.
    fn engine_share(&self, _state: &Self::State) -> f32 {
        1.0
    }

    /// For a [projectile](BodyType::Projectile): how far it will fly in its next tick, or `None` once it has stopped.
    /// What lies along that path is woken and stepped with it, so that [`TickContext::cast_path`] finds it. Keep
    /// within 2 cm of the velocity times `seconds`, since nothing further off is looked at.
    fn travel(&self, _state: &Self::State, velocity: Vec3, seconds: f32) -> Option<Vec3> {
        Some(velocity * seconds)
    }

    /// For a [projectile](BodyType::Projectile): the radius, up to 50 m, of the [blast](TickContext::blast) that it
    /// will set off in its next tick. What lies within that is woken and stepped with it.
    fn blast_radius(&self, _state: &Self::State) -> f32 {
        0.0
    }
}

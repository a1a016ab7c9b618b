//! Runs the real server and real clients through bad links, with bots at the wheel, and measures
//! them from outside.
//!
//! One [`Rig`] serves the scenarios, the demo and the tests. On virtual links it runs as fast as it
//! can, and the same options always give the same figures.
//!
//! ```
//! use fullcircle::sim::car::CarControls;
//! use fullcircle::sim::{Input, KindId, Setting, SettingDef, World};
//! use fullcircle_assets::{builtin_level, presets};
//! use fullcircle_lab::{Link, Rig, Transport};
//!
//! let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
//! let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
//! let mut world = World::new(setting);
//! let car = world.spawn(KindId(0), start)?;
//!
//! let mut rig = Rig::new(world, Link::new(150.0, 0.0, 0.0), Transport::Virtual, 1)?;
//! rig.add_player(Some(car), |_tick: u64| Input::from(CarControls { throttle: 0.3, ..Default::default() }))?;
//! rig.run(8.0)?;
//! assert_eq!(rig.finish()?.exact_share, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
pub mod dyno;
mod link;
mod meter;
mod open_world;
mod page;
mod player;
mod rig;
mod scenario;
mod script;
mod soak;

use fullcircle::ServerError;
use fullcircle::sim::{DefError, WorldError};
use fullcircle_quic::QuicError;

pub use baseline::{Netcode, Settling};
pub use fullcircle_sandbox::{Bot, Craft, Driver, FRAME_TIME, Goal, Line, Pilot, Screen};
pub use link::{BadLink, Link, Relay, Trace, Transport};
pub use meter::{Figures, Spread};
pub use open_world::open_world;
pub use page::{Comparison, Inspection, Row};
pub use player::Player;
pub use rig::Rig;
pub use scenario::{CustomScenario, Options, Report, Run, SCENARIOS, Scenario, Settled};
pub use soak::{Soak, Soaked};

/// A run that could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LabError {
    /// What was asked for does not suit the scenario, the vehicle or the rig. It says why.
    #[error("{0}")]
    Unsuitable(String),
    /// The level or a definition cannot work.
    #[error(transparent)]
    Definition(#[from] DefError),
    /// The server refused a change.
    #[error(transparent)]
    Server(#[from] ServerError),
    /// A socket could not be opened.
    #[error(transparent)]
    Quic(#[from] QuicError),
    /// The relay's socket could not be opened.
    #[error("cannot start the relay: {0}")]
    Relay(#[source] std::io::Error),
}

impl From<WorldError> for LabError {
    fn from(error: WorldError) -> Self {
        Self::Server(error.into())
    }
}

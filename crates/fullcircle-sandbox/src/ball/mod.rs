//! The ball game: two teams of cars, a ball, and a goal at each end.
//!
//! [`Ball`] is its rules, which need the [`kinds`] and a level such as the [`arena`]. A HUD reads a [`Scoreboard`], and a
//! [`BallBot`] plays through a client.
//!
//! ```
//! use std::time::Duration;
//!
//! use fullcircle::sim::{Setting, SettingDef, World};
//! use fullcircle::{Server, ServerConfig};
//! use fullcircle_sandbox::ball::{self, Ball, Phase, Scoreboard, Settings};
//!
//! let mut world = World::new(Setting::new(SettingDef::new(ball::arena(), ball::kinds()))?);
//! world.place_props()?;
//! let mut server = Server::new(world, ServerConfig::default(), Duration::ZERO)?;
//! let mut rules = Ball::start(&mut server, Settings::default())?;
//! for _ in 0..200 {
//!     server.tick(server.next_tick_at());
//!     while let Some(event) = server.poll_event() {
//!         rules.on_event(&mut server, event)?;
//!     }
//!     rules.on_tick(&mut server)?;
//! }
//! assert_eq!(Scoreboard::read(server.properties()).map(|board| board.phase), Some(Phase::Play));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arena;
mod bot;
mod game;
mod pitch;
mod rules;
mod scoreboard;
mod settings;
mod teams;

pub use arena::{BALL, CAR, GLASS, REFILL, arena, dress, kinds};
pub use bot::BallBot;
pub use game::game;
pub use rules::Ball;
pub use scoreboard::{Goal, Phase, Player, Scoreboard, Team};
pub use settings::{BallError, Settings};

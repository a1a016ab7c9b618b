//! Rewinding a world, replaying it, and stepping only a part of it.
//!
//! A client runs ahead of its server on guesses. When one turns out wrong, it goes back to the last tick that it is sure
//! of, and steps to the present again. That is a rollback. The `fullcircle` crate does it for you. This page is for those
//! who write netcode of their own, a replay viewer or an undo, and it lists all that `fullcircle` uses to do so.
//!
//! # Snapshots
//!
//! The step has no memory, so there is no solver state to save. A snapshot is five things, and all are plain values:
//!
//! | What | Read it with | Put it back with |
//! |---|---|---|
//! | The tick | [`World::tick`] | [`World::reset`], or [`World::at_tick`] for a new world |
//! | The entities | [`World::entities`] | [`World::restore`], in any order |
//! | The level, if it is ever edited | [`World::level`], whose clones share their memory | [`World::restore_level`] |
//! | The conditions, if they are ever changed | [`World::conditions`] | [`World::set_conditions`] |
//! | The next id, if the world will spawn | [`World::next_id`] | [`World::skip_ids_to`] |
//!
//! An entity's [`State`] holds its last inputs and its joints too. Cloning the whole [`World`] also works, and costs more.
//! [`World::stepped`] names the entities that a step changed, so that a history need copy only those.
//!
//! ```
//! use fullcircle_sim::car::CarControls;
//! use fullcircle_sim::{Entity, Input, KindId, Setting, SettingDef, World};
//! # use fullcircle_assets::{builtin_level, presets};
//!
//! let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
//! let mut server = World::new(setting.clone());
//! let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
//! let car = server.spawn(KindId(0), start)?;
//! let steering = |steer| Input::from(CarControls { throttle: 1.0, steer, ..Default::default() });
//! (0..120).for_each(|_| server.step(&[(car, steering(0.0))]));
//!
//! // The client keeps a snapshot, and runs ahead on the guess that the driver goes straight on.
//! let mut client = server.clone();
//! let (tick, entities): (u64, Vec<Entity>) = (client.tick(), client.entities().cloned().collect());
//! (0..10).for_each(|_| client.step(&[]));
//!
//! // The driver really turned.
//! (0..10).for_each(|_| server.step(&[(car, steering(1.0))]));
//! assert_ne!(client.hash(), server.hash());
//!
//! // So the client rolls back, and replays with the true inputs.
//! client.reset(tick);
//! entities.into_iter().try_for_each(|entity| client.restore(entity))?;
//! (0..10).for_each(|_| client.step(&[(car, steering(1.0))]));
//! assert_eq!(client.hash(), server.hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Restoring
//!
//! [`World::restore`] puts an entity back exactly, asleep or awake, and wakes nothing. [`World::set_state`] and the other
//! edits are for a game's rules: they wake the entity and what it touched, so they are no way to rewind.
//!
//! A replay must do again, at the same ticks, what the game did the first time:
//!
//! - For an edit to the level, call [`World::edit_level`] again. Or put the edited revision in place, and call
//!   [`World::wake_within`] on the region that [`Level::edited`] gave.
//! - For a new definition, call [`World::redefine`]. [`Setting::redefined`] builds the same setting without a world, and
//!   [`Schema::adopt`] carries a state across to it.
//!
//! A state from outside comes in through [`Schema::state`], which checks every range. Two programs can exchange states if
//! their [`Schema::layout_hash`]es are equal, and they step alike if their [`PHYSICS_VERSION`]s and their versions of the
//! [`Kind::custom_models`] are too. [`Schema::relevant`] tells whether two inputs differ in any way that counts.
//!
//! # Stepping an island
//!
//! Entities that touch, stand on one another or are joined form an *island*, and [`World::islands`] lists those of the
//! last step. An island stepped by itself gives the bits that it gives in the whole world. So a rollback need not step
//! everything: restore into a spare world only the entities that changed, and whatever they could touch.
//!
//! [`Entity::bounds`] is all that an entity can touch in its next tick. Take every entity whose [`Bounds`] overlap one
//! that you already have, until there are no more. [`World::asleep_within`] finds the sleepers among them, and
//! [`Bounds::grown`] and [`Bounds::swept`] look further ahead than one tick.
//!
//! ```
//! # use fullcircle_sim::{Body, DVec3, KindId, Quat, Setting, SettingDef, World};
//! # use fullcircle_assets::{builtin_level, presets};
//! # let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
//! let mut whole = World::new(setting.clone());
//! let mut drop_at = |x| whole.spawn(KindId(0), Body::at(DVec3::new(x, 2.0, 0.0), Quat::IDENTITY));
//! let (near, far) = (drop_at(0.0)?, drop_at(50.0)?);
//! let [own, other] = [near, far].map(|id| whole.get(id).unwrap().clone());
//! assert!(!own.bounds(&setting).overlaps(&other.bounds(&setting)));
//!
//! let mut part = World::at_tick(setting, whole.tick());
//! part.restore(own)?;
//! whole.step(&[]);
//! part.step(&[]);
//! assert_eq!(part.get(near), whole.get(near));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Kinematic proxies
//!
//! Sometimes an island is too large to replay, or only a rough pose of part of it is known. [`World::restore_kinematic`] puts
//! such an entity in as a *kinematic proxy*: it moves on at its velocity, holds up and pushes what it meets, and is not
//! pushed back. Restore it again in each tick from the best that is known. [`State::coasted`] guesses where it has got to.
//!
//! What touches a kinematic proxy is no longer exact. It is not a [`ModelDef::Proxy`], which has mass and is pushed.
//!
//! # Ids
//!
//! A world never gives an id twice, and [`World::reset`] does not take any back. So replay a game's spawn by restoring the
//! entity that it made, and not by spawning again.
//!
//! What a model makes in a step, such as a shell, needs none of that. Its id is [`EntityId::made`] from its maker's id and
//! a count in its maker's state, so every replay gives it the same one.
//!
//! # Showing a prediction
//!
//! A replayed tick has its [`World::events`] again. Each is also a count in the state, at the places that [`Kind::events`]
//! gives, so show an event when its count passes the highest that you have shown. [`Kind::seat_behind`] and
//! [`Kind::seat_making`] tell whose input it hangs on, and so whether it is only a guess. [`Schema::as_shown`] holds back
//! what must not come and go, such as a wreck, until the server confirms it.
//!
//! # Queries in the past
//!
//! To judge a shot as the player saw it, the world need not be rewound. [`World::cast_ray_posed`] and
//! [`World::overlapping_posed`] take each entity's pose from a function of yours, such as a look-up in a history.
//! Sleepers are found by where they are now, so give those their own pose.

#[cfg(doc)]
use crate::level::Level;
#[cfg(doc)]
use crate::{Bounds, Entity, EntityId, Kind, ModelDef, PHYSICS_VERSION, Schema, Setting, State, World};

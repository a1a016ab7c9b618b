//! Judging what a client drew.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use fullcircle::Tier;
use fullcircle::sim::{Body, DVec3, EntityId};

use super::Samples;
use super::truth::Truth;
use crate::Player;

/// The ranges of `remote_error_m` and `jump_m`, in metres.
pub(super) const NEAR: f64 = 30.0;
const IN_SIGHT: f64 = 100.0;
const WARP: f64 = 0.25;
/// A frame that takes longer than this, and half as long again as the client's usual, is a freeze. What moved
/// meanwhile was not seen to jump.
const SHORTEST_FREEZE: Duration = Duration::from_millis(25);

/// A drawn position, waiting for the server to reach the tick that it is judged against.
struct Drawn {
    id: EntityId,
    position: DVec3,
    tick: f64,
}

#[derive(Default)]
pub(super) struct Picture {
    last_frame: (Duration, BTreeMap<EntityId, Body>),
    near: VecDeque<Drawn>,
    watched: VecDeque<Drawn>,
}

impl Picture {
    pub fn observe(&mut self, player: &Player, now: Duration, samples: &mut Samples) {
        let client = player.screen();
        let (Some(setting), view) = (client.setting(), client.view()) else { return };
        let (then, before) = std::mem::replace(&mut self.last_frame, (now, BTreeMap::new()));
        let has_frozen =
            now - then > SHORTEST_FREEZE.max(player.frame_time.saturating_add(player.frame_time / 2));
        let own = view.own();
        for entity in view.moving() {
            let Some(kind) = setting.kind(entity.kind).filter(|kind| kind.is_driven()) else {
                continue;
            };
            let (id, body) = (entity.id, entity.body);
            let distance = own.map_or(0.0, |own| own.body.position.distance(body.position));
            match own {
                Some(own) if own.id == id => {
                    let overlap = client.level().and_then(|level| {
                        level.deepest_overlap(kind.in_posture(&entity.state), body.position, body.rotation)
                    });
                    let depth = overlap.map_or(0.0, |push| push.length());
                    samples.penetration =
                        Some(samples.penetration.map_or(depth, |deepest| deepest.max(depth)));
                }
                Some(own) if distance <= NEAR => {
                    self.near.push_back(Drawn { id, position: body.position, tick: own.tick })
                }
                _ => {}
            }
            if entity.tier == Tier::Watched {
                self.watched.push_back(Drawn { id, position: body.position, tick: entity.tick });
            }
            if distance <= IN_SIGHT {
                if let Some(last) = before.get(&id).filter(|_| !has_frozen) {
                    let jump = jump(last, &body, (now - then).as_secs_f64());
                    samples.jump.push(jump);
                    samples.history.jump.note(entity.tick as u64, jump);
                }
                self.last_frame.1.insert(id, body);
            }
        }
    }

    /// Judges whatever was drawn for ticks before `tick`.
    pub fn judge(&mut self, truth: &Truth, tick: u64, samples: &mut Samples) {
        let error = |drawn: &Drawn| {
            truth.position(drawn.id, drawn.tick).map(|place| place.distance(drawn.position) as f32)
        };
        while let Some(drawn) = self.near.pop_front_if(|drawn| drawn.tick < tick as f64) {
            if let Some(error) = error(&drawn) {
                samples.remote_error.push(error);
                samples.history.remote.note(drawn.tick as u64, error);
            }
        }
        while let Some(drawn) = self.watched.pop_front_if(|drawn| drawn.tick < tick as f64) {
            samples.watched_error.extend(error(&drawn));
        }
    }
}

fn jump(from: &Body, to: &Body, seconds: f64) -> f32 {
    let (moved, expected) =
        (to.position - from.position, (from.velocity + to.velocity).as_dvec3() * (seconds / 2.0));
    let warp = (moved.dot(expected) / expected.length_squared().max(1e-12)).clamp(1.0 - WARP, 1.0 + WARP);
    (moved - expected * warp).length() as f32
}

#[cfg(test)]
mod tests {
    use fullcircle::sim::{Quat, Vec3};

    use super::*;

    #[test]
    fn a_jump_is_what_velocity_and_warp_cannot_explain() {
        let moving = |x: f64, z: f64| Body {
            velocity: Vec3::X * 10.0,
            ..Body::at(DVec3::new(x, 0.0, z), Quat::IDENTITY)
        };
        for (x, z, expected) in
            [(1.0, 0.0, 0.0), (1.25, 0.0, 0.0), (1.5, 0.0, 0.25), (0.0, 0.0, 0.75), (1.0, 0.3, 0.3)]
        {
            assert!((jump(&moving(0.0, 0.0), &moving(x, z), 0.1) - expected).abs() < 1e-5, "{x}, {z}");
        }
    }
}

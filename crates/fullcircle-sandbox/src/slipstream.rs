//! A slipstream behind each vehicle, as scheduled values.

use std::collections::BTreeMap;

use fullcircle::sim::{DVec3, EntityId, Tuning, Vec3};
use fullcircle::{Scheduled, Server, ServerError};

/// Seconds between looks.
const INTERVAL: f64 = 0.25;
/// A share is scheduled in so many steps of the strongest, and only once it has changed by most of one. Each costs bytes.
const STEPS: f32 = 8.0;
const HYSTERESIS: f32 = 0.75;
/// A slower vehicle leaves no wake, in metres a second.
const SLOWEST: f32 = 10.0;
/// A wake widens by this much on each side, for each metre.
const SPREAD: f32 = 0.05;

/// Spares each vehicle some of its drag while it follows another. Call [`update`](Self::update) after each tick.
///
/// It looks at where the vehicles will be a [lead](Server::schedule_lead) from now, and schedules the result for then. So
/// clients predict it exactly, and vehicles that draft each other stay in separate islands.
#[derive(Clone, Debug)]
pub struct Slipstream {
    strength: f32,
    length_m: f32,
    /// What each was last given, and the tick that it was given for.
    shares: BTreeMap<EntityId, f32>,
    last_tick: u64,
}

/// Up to 40% of the drag, within 40 m.
impl Default for Slipstream {
    fn default() -> Self {
        Self::new(0.4, 40.0)
    }
}

struct Mover {
    id: EntityId,
    place: DVec3,
    velocity: Vec3,
    width: f32,
    /// What its state holds now.
    share: f32,
}

impl Slipstream {
    /// `strength` is the share of its drag that a vehicle is spared right behind another, from 0 to 1. That fades to nothing
    /// at `length_m`, from 1 to 500. Both are clamped, and with either not a number there is no slipstream.
    pub fn new(strength: f32, length_m: f32) -> Self {
        let (strength, length_m) = (strength.clamp(0.0, 1.0), length_m.clamp(1.0, 500.0));
        Self { strength, length_m, shares: BTreeMap::new(), last_tick: 0 }
    }

    /// Schedules whatever has changed. Make a new one for each match.
    pub fn update(&mut self, server: &mut Server) -> Result<(), ServerError> {
        let (now, setting) = (server.world().tick(), server.world().setting().clone());
        if !now.is_multiple_of(setting.ticks_in(INTERVAL)) {
            return Ok(());
        }
        // The lead can shrink, and an older share must not come after a newer.
        self.last_tick = self.last_tick.max(now + server.schedule_lead());
        let movers = movers(server, (self.last_tick - now) as f32 * setting.tick_seconds() as f32);
        let (step, before) = (self.strength / STEPS, std::mem::take(&mut self.shares));
        for own in &movers {
            let (wanted, last) =
                (self.share(own, &movers), before.get(&own.id).copied().unwrap_or(own.share));
            let share =
                if (wanted - last).abs() > HYSTERESIS * step { (wanted / step).round() * step } else { last };
            // A respawn clears what the state holds.
            if share != last || (share > 0.0 && own.share == 0.0) {
                server.schedule(self.last_tick, Scheduled::Slipstream(own.id, share.min(1.0)))?;
            }
            self.shares.insert(own.id, share);
        }
        Ok(())
    }

    /// `all` are in the order of their X.
    fn share(&self, own: &Mover, all: &[Mover]) -> f32 {
        let [first, end] = [-self.length_m, self.length_m]
            .map(|reach| all.partition_point(|other| other.place.x < own.place.x + f64::from(reach)));
        let wakes = all[first..end].iter().filter(|ahead| ahead.id != own.id).map(|ahead| {
            let ((way, speed), offset) =
                (ahead.velocity.normalize_and_length(), (ahead.place - own.place).as_vec3());
            let behind = offset.dot(way);
            let aside = (offset - way * behind).length() / (ahead.width + SPREAD * behind);
            let is_following = speed > SLOWEST && behind > 0.0 && own.velocity.dot(way) > 0.0;
            if is_following {
                (1.0 - behind / self.length_m).max(0.0) * (1.0 - aside * aside).max(0.0)
            } else {
                0.0
            }
        });
        self.strength * wakes.fold(0.0, f32::max)
    }
}

/// The vehicles that are awake, where they will be in so many seconds, in the order of their X.
fn movers(server: &Server, seconds: f32) -> Vec<Mover> {
    let world = server.world();
    let movers = world.awake().filter_map(|entity| {
        let (kind, body) =
            (world.setting().kind(entity.kind).filter(|kind| kind.is_vehicle())?, entity.state.body());
        let ([low, high], share) = (kind.corners(), kind.value(&entity.state, Tuning::SLIPSTREAM)? as f32);
        let place = body.position + (body.velocity * seconds).as_dvec3();
        Some(Mover { id: entity.id, place, velocity: body.velocity, width: high.x - low.x, share })
    });
    let mut movers: Vec<_> = movers.collect();
    movers.sort_by(|a, b| a.place.x.total_cmp(&b.place.x).then(a.id.cmp(&b.id)));
    movers
}

//! Loose objects along a level's route.

use fastrand::Rng;
use fullcircle::sim::level::Spawn;
use fullcircle::sim::{DVec3, KindId};
use fullcircle::{Server, ServerError};

use crate::Line;

/// The most metres to either side of the route.
const SPREAD: f64 = 12.0;
/// So many of the first spawns are kept clear, by this many metres.
const CLEAR_SPAWNS: usize = 64;
const CLEARANCE: f64 = 6.5;

/// Stands up to `count` of the setting's loose objects on and beside the level's first route, asleep.
/// A level with no route, or a setting with no such kinds, gets none.
pub fn scatter(server: &mut Server, count: usize, seed: u64) -> Result<(), ServerError> {
    let (setting, mut random) = (server.world().setting().clone(), Rng::with_seed(seed));
    let kinds: Vec<_> = (0..)
        .map(KindId)
        .zip(setting.kinds())
        .filter(|(_, kind)| !kind.is_driven() && !kind.is_sensor())
        .collect();
    let Some(line) = Line::of_level(&setting) else { return Ok(()) };
    let spawns = setting.def().level.spawns.iter().take(CLEAR_SPAWNS);
    for (index, &(id, kind)) in kinds.iter().cycle().take(count).enumerate() {
        let along = line.length() * index as f64 / count as f64;
        let (centre, right) =
            (line.point(along) - setting.level().origin(), line.direction(along).cross(DVec3::Y));
        let is_at_a_spawn = spawns.clone().any(|spawn| centre.distance(spawn.at_m.into()) < CLEARANCE);
        let out = if is_at_a_spawn { CLEARANCE } else { 0.0 } + SPREAD * random.f64();
        let at_m = (centre + right * if random.bool() { out } else { -out }).into();
        server.spawn_asleep(
            id,
            setting.level().stand(kind, &Spawn { at_m, heading_deg: 360.0 * random.f32() }),
        )?;
    }
    Ok(())
}

//! Loose objects along a level's route.

use fastrand::Rng;
use fullcircle::sim::level::Spawn;
use fullcircle::sim::{DVec3, KindId};
use fullcircle::{Server, ServerError};

use crate::Line;

/// The most metres to either side of the route.
const SPREAD: f64 = 12.0;

/// Stands up to `count` of the setting's loose objects on and beside the level's first route, asleep.
/// A level with no route, or a setting with no such kinds, gets none.
pub fn scatter(server: &mut Server, count: usize, seed: u64) -> Result<(), ServerError> {
    let (setting, mut random) = (server.world().setting().clone(), Rng::with_seed(seed));
    let kinds: Vec<_> =
        (0..).map(KindId).zip(setting.kinds()).filter(|(_, kind)| !kind.schema().is_driven()).collect();
    let Some(line) = Line::of_level(&setting) else { return Ok(()) };
    for (index, &(id, kind)) in kinds.iter().cycle().take(count).enumerate() {
        let along = line.length() * index as f64 / count as f64;
        let aside = line.direction(along).cross(DVec3::Y) * SPREAD * (2.0 * random.f64() - 1.0);
        let at_m = (line.point(along) + aside - setting.level().origin()).into();
        server.spawn_asleep(
            id,
            setting.level().stand(kind, &Spawn { at_m, heading_deg: 360.0 * random.f32() }),
        )?;
    }
    Ok(())
}

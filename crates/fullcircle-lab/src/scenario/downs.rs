//! Rolling ground in place of the level, small enough for a thousand clients to hold a copy each.

use std::collections::BTreeSet;

use fullcircle::Cache;
use fullcircle::sim::level::{LevelDef, Route, Spawn, Surface, SurfaceId, TerrainDef};
use fullcircle::sim::{DVec3, KindId, def};

use super::stage::Stage;
use crate::{LabError, Line, Rig};

const CELL: f64 = 20.0;
/// Room beyond the play for whoever overshoots, or coasts on after the run.
const MARGIN: f64 = 600.0;
/// Any prop fits in a plot this many metres wide.
const PLOT: f64 = 2.5;

pub(super) struct Downs {
    /// The plots that something stands on.
    taken: BTreeSet<[i64; 2]>,
    props: Vec<KindId>,
}

/// The ground at a place, in the level's coordinates.
pub(super) fn ground(x: f64, z: f64) -> DVec3 {
    DVec3::new(x, 2.0 * (x / 70.0).sin() + 2.0 * (z / 90.0).cos(), z)
}

/// A line through places on the ground.
pub(super) fn line(stage: &Stage, places: impl Iterator<Item = DVec3>, closed: bool) -> Line {
    Line::new(
        &def!(Route { points_m: places.map(Into::into).collect(), closed }),
        stage.in_world(DVec3::ZERO),
    )
}

impl Downs {
    /// Reaches at least so many metres each way along X and Z. Clients have it installed.
    pub fn lay(stage: &mut Stage, reach: [f64; 2]) -> Result<Self, LabError> {
        let cells = reach.map(|reach| ((reach + MARGIN) / CELL).ceil());
        let terrain = TerrainDef::sample(
            [-cells[0] * CELL, 0.0, -cells[1] * CELL],
            CELL as f32,
            cells.map(|cells| 2 * cells as u32 + 1),
            |x, z| (ground(x, z).y, SurfaceId(0)),
        );
        let level = def!(LevelDef {
            name: "downs".into(),
            origin_m: stage.level().origin_m,
            surfaces: vec![Surface::asphalt()],
            terrains: vec![terrain],
        });
        stage.options.client.cache.get_or_insert_with(Cache::in_memory).install(&level)?;
        *stage.level() = level;
        let props = ["crate", "barrel", "crate", "bench", "barrel", "rock", "log"];
        let mut kinds = std::collections::BTreeMap::new();
        for name in BTreeSet::from(props) {
            kinds.insert(name, stage.prop(name)?);
        }
        Ok(Self { taken: BTreeSet::new(), props: props.map(|name| kinds[name]).into() })
    }

    /// Takes the plots within `radius` of a place, if all of them are free.
    pub fn claim(&mut self, place: DVec3, radius: f64) -> bool {
        let ([x, z], reach) = (plot(place), (radius / PLOT).ceil() as i64);
        let plots = (-reach..=reach)
            .flat_map(|across| (-reach..=reach).map(move |down| (across, down)))
            .filter(|(across, down)| across * across + down * down <= reach * reach)
            .map(|(across, down)| [x + across, z + down]);
        let is_free = plots.clone().all(|plot| !self.taken.contains(&plot));
        self.taken.extend(plots.filter(|_| is_free));
        is_free
    }

    /// Stands the stage's props, asleep, in clumps of about `clump` around places that `choose` gives.
    pub fn strew(
        &mut self,
        stage: &mut Stage,
        rig: &mut Rig,
        clump: usize,
        mut choose: impl FnMut(&mut Stage) -> DVec3,
    ) -> Result<(), LabError> {
        let (setting, mut left) = (rig.setting(), stage.props);
        // It widens as the ground fills up, so that any number finds room.
        let mut spread = PLOT * (clump as f64).sqrt();
        while left > 0 {
            let (middle, before) = (choose(stage), left);
            for _ in 0..clump.min(left) {
                let place =
                    middle + DVec3::new(stage.between(-spread, spread), 0.0, stage.between(-spread, spread));
                if self.claim(place, 0.0) {
                    let ([x, z], kind) = (plot(place), self.props[stage.random.usize(..self.props.len())]);
                    let at_m = ground(x as f64 * PLOT, z as f64 * PLOT).into();
                    let spawn = Spawn { at_m, heading_deg: stage.between(0.0, 360.0) as f32 };
                    let body = setting.level().stand(&setting.kinds()[usize::from(kind.0)], &spawn);
                    rig.server.spawn_asleep(kind, body)?;
                    left -= 1;
                }
            }
            spread += if left == before { 0.5 } else { 0.0 };
        }
        Ok(())
    }
}

fn plot(place: DVec3) -> [i64; 2] {
    [place.x, place.z].map(|metres| (metres / PLOT).round() as i64)
}

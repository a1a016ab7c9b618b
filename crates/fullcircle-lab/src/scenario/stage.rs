//! Setting a scenario up.

use fastrand::Rng;
use fullcircle::sim::level::{LevelDef, Route};
use fullcircle::sim::{Body, DVec3, EntityId, KindId, Setting, World};

use super::Options;
use crate::marshal::free_places;
use crate::{Bot, Driver, LabError, Line, Rig};

/// What players drive.
pub(super) const VEHICLE: KindId = KindId(0);

/// A copy of the options, whose level a scenario may add to before it opens the rig.
#[derive(Clone)]
pub(super) struct Stage {
    pub options: Options,
    pub players: usize,
    pub random: Rng,
}

impl Stage {
    pub fn new(options: &Options, players: usize) -> Self {
        let mut options = options.clone();
        options.setting.seed = options.seed;
        Self { random: Rng::with_seed(options.seed), options, players }
    }

    pub fn level(&mut self) -> &mut LevelDef {
        &mut self.options.setting.level
    }

    /// The level's first route, in the level's own coordinates.
    pub fn route(&self) -> Result<Line, LabError> {
        let route: Option<&Route> = self.options.setting.level.routes.first();
        let missing = || LabError::Unsuitable("the level has no route to drive".into());
        Ok(Line::new(route.ok_or_else(missing)?, DVec3::ZERO))
    }

    /// A place east of everything in the level, for ground of the scenario's own.
    pub fn beyond_level(&self) -> DVec3 {
        let level = &self.options.setting.level;
        let terrains = level
            .terrains
            .iter()
            .map(|land| land.corner_m[0] + f64::from(land.columns) * f64::from(land.cell_m));
        let meshes = level
            .meshes
            .iter()
            .flat_map(|mesh| mesh.vertices_m.iter().map(|at| mesh.at_m[0] + f64::from(at[0])));
        let pieces = level.pieces.iter().map(|piece| piece.at_m[0]);
        DVec3::X * (terrains.chain(meshes).chain(pieces).fold(0.0, f64::max) + 1000.0).ceil()
    }

    /// The height of the vehicle's floor above the ground, and half of its width.
    pub fn vehicle_size(&self) -> Result<(f64, f64), LabError> {
        let mut alone = self.options.setting.clone();
        alone.level =
            LevelDef { name: alone.level.name, surfaces: alone.level.surfaces, ..LevelDef::default() };
        let setting = Setting::new(alone)?;
        let (kind, [low, high]) = (&setting.kinds()[0], setting.kinds()[0].corners());
        Ok(((kind.standing_height() + low.y).into(), high.x.into()))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.random.f64()
    }

    pub fn bot(&mut self) -> Bot {
        Bot::new(self.random.u64(..))
    }

    pub fn open(&self) -> Result<Rig, LabError> {
        let options = &self.options;
        Rig::new(
            World::new(Setting::new(options.setting.clone())?),
            options.link.clone(),
            options.transport,
            options.seed,
        )
    }

    /// Opens the rig with every player on a spawn, each driven by a bot that `tune` has had its say on.
    pub fn open_with_bots(&mut self, tune: impl Fn(Bot) -> Bot) -> Result<Rig, LabError> {
        let mut rig = self.open()?;
        for _ in 0..self.players {
            let place = next_spawn(&rig)?;
            enter(&mut rig, place, tune(self.bot()))?;
        }
        Ok(rig)
    }
}

pub(super) fn next_spawn(rig: &Rig) -> Result<Body, LabError> {
    let world = rig.server.world();
    let place = world.setting().kind(VEHICLE).and_then(|kind| free_places(world, kind).next());
    place.ok_or_else(|| {
        LabError::Unsuitable(format!("the level has room for only {} players", rig.players.len()))
    })
}

/// Spawns a vehicle and connects its player.
pub(super) fn enter(rig: &mut Rig, place: Body, driver: impl Driver + 'static) -> Result<EntityId, LabError> {
    let entity = rig.server.spawn(VEHICLE, place)?;
    rig.add_player(Some(entity), driver)?;
    Ok(entity)
}

/// An entity's body on the server.
pub(super) fn body_of(rig: &Rig, entity: EntityId) -> Body {
    rig.server.world().get(entity).map(|entity| entity.state.body()).unwrap_or_default()
}

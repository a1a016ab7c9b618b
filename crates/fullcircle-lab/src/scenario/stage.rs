//! Setting a scenario up.

use fastrand::Rng;
use fullcircle::sim::level::{LevelDef, Route, Surface, SurfaceId, TerrainDef};
use fullcircle::sim::{Body, DVec3, Definition, EntityId, Kind, KindId, Setting, SettingDef, World};
use fullcircle_assets::props;

use super::Options;
use crate::marshal::free_places;
use crate::{Bot, Driver, LabError, Line, Rig, scatter};

/// What players drive.
pub(super) const VEHICLE: KindId = KindId(0);

/// A copy of the options, whose level a scenario may add to before it opens the rig.
#[derive(Clone)]
pub(super) struct Stage {
    pub options: Options,
    pub players: usize,
    pub props: usize,
    pub seconds: f64,
    pub random: Rng,
}

impl Stage {
    pub fn new(options: &Options, players: usize, props: usize, seconds: f64) -> Self {
        let mut options = options.clone();
        options.setting.seed = options.seed;
        Self { random: Rng::with_seed(options.seed), options, players, props, seconds }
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

    /// Lays level asphalt beyond the level, out to `reach` metres each way, and returns its middle.
    pub fn lay_plain(&mut self, reach: f64) -> Result<DVec3, LabError> {
        const CELL: f64 = 250.0;
        const HALF_WIDTH: f64 = 2000.0;
        let (middle, surface) = (
            self.beyond_level() + DVec3::X * HALF_WIDTH,
            SurfaceId(
                u8::try_from(self.level().surfaces.len())
                    .map_err(|_| LabError::Unsuitable("the level has no room for another surface".into()))?,
            ),
        );
        let reach = (reach / CELL).ceil() * CELL;
        let samples = [HALF_WIDTH, reach].map(|half| (2.0 * half / CELL) as u32 + 1);
        self.level().surfaces.push(Surface::asphalt());
        self.level().terrains.push(TerrainDef::sample(
            [middle.x - HALF_WIDTH, 0.0, -reach],
            CELL as f32,
            samples,
            |_, _| (0.0, surface),
        ));
        Ok(middle)
    }

    /// Gives way if the user's vehicle has the same name.
    pub fn define(&mut self, mut definition: Definition) -> KindId {
        while self.options.setting.definitions.iter().any(|other| other.name == definition.name) {
            definition.name.push('_');
        }
        self.options.setting.definitions.push(definition);
        KindId(self.options.setting.definitions.len() as u16 - 1)
    }

    /// Adds one of the built-in loose objects.
    pub fn prop(&mut self, name: &str) -> Result<KindId, LabError> {
        let found = props().into_iter().find(|prop| prop.name == name);
        Ok(self.define(found.ok_or_else(|| LabError::Unsuitable(format!("there is no built-in {name}")))?))
    }

    /// The height of the vehicle's floor above the ground, and half of its width.
    pub fn vehicle_size(&self) -> Result<(f64, f64), LabError> {
        self.measure_vehicle(|kind| {
            ((kind.standing_height() + kind.corners()[0].y).into(), kind.corners()[1].x.into())
        })
    }

    /// From the vehicle's centre of mass to its front.
    pub fn vehicle_nose(&self) -> Result<f64, LabError> {
        self.measure_vehicle(|kind| (-kind.corners()[0].z).into())
    }

    fn measure_vehicle<T>(&self, measure: impl Fn(&Kind) -> T) -> Result<T, LabError> {
        let nowhere =
            LevelDef { name: "nowhere".into(), surfaces: vec![Surface::asphalt()], ..LevelDef::default() };
        Ok(measure(
            &Setting::new(SettingDef::new(nowhere, self.options.setting.definitions.clone()))?.kinds()[0],
        ))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.random.f64()
    }

    pub fn bot(&mut self) -> Bot {
        Bot::new(self.random.u64(..))
    }

    pub fn open(&self) -> Result<Rig, LabError> {
        let options = &self.options;
        let world = World::new(Setting::new(options.setting.clone())?);
        let mut rig = Rig::new(world, options.link.clone(), options.transport, options.seed)?;
        (rig.client_config, rig.frame_time) = (options.client.clone(), options.frame_time);
        Ok(rig)
    }

    /// Opens the rig with every player on a spawn, each driven by a bot that `tune` has had its say on.
    pub fn open_with_bots(&mut self, tune: impl Fn(Bot) -> Bot) -> Result<Rig, LabError> {
        if self.props > 0 {
            props().into_iter().for_each(|prop| _ = self.define(prop));
        }
        let mut rig = self.open()?;
        scatter(&mut rig.server, self.props, self.options.seed)?;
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

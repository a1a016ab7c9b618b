//! Setting a scenario up.

use fastrand::Rng;
use fullcircle::sim::joint::JointDef;
use fullcircle::sim::level::{LevelDef, PieceDef, PieceId, Spawn, Surface, SurfaceId, TerrainDef};
use fullcircle::sim::{
    Body, DVec3, Definition, EntityId, Kind, KindId, ModelDef, Quat, Setting, SettingDef, Shape, Vec3, World,
    def,
};
use fullcircle_assets::{preset, props};

use super::Options;
use crate::script::Routine;
use crate::{Bot, Driver, LabError, Line, Rig};
use fullcircle_sandbox::axes::point_on;
use fullcircle_sandbox::free_places;
use fullcircle_sandbox::{Command, scatter};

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
        let route = self.options.setting.level.routes.first();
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
        let instances =
            level.instances.iter().flat_map(|set| &set.placements).map(|placement| placement.at_m[0]);
        let pieces = level
            .pieces
            .iter()
            .map(|piece| piece.at_m[0])
            .chain(instances)
            .chain(level.waters.iter().map(|water| water.max_m[0]));
        DVec3::X * (terrains.chain(meshes).chain(pieces).fold(0.0, f64::max) + 1000.0).ceil()
    }

    /// Lays level asphalt beyond the level, out to `reach` metres each way, and returns its middle.
    pub fn lay_plain(&mut self, reach: f64) -> Result<DVec3, LabError> {
        const CELL: f64 = 250.0;
        const HALF_WIDTH: f64 = 2000.0;
        let (middle, surface) =
            (self.beyond_level() + DVec3::X * HALF_WIDTH, self.add_surface(Surface::asphalt())?);
        let reach = (reach / CELL).ceil() * CELL;
        let samples = [HALF_WIDTH, reach].map(|half| (2.0 * half / CELL) as u32 + 1);
        self.level().terrains.push(TerrainDef::sample(
            [middle.x - HALF_WIDTH, 0.0, -reach],
            CELL as f32,
            samples,
            |_, _| (0.0, surface),
        ));
        Ok(middle)
    }

    pub fn add_surface(&mut self, surface: Surface) -> Result<SurfaceId, LabError> {
        let full = |_| LabError::Unsuitable("the level has no room for another surface".into());
        let count = u8::try_from(self.level().surfaces.len() + 1).map_err(full)?;
        self.level().surfaces.push(surface);
        Ok(SurfaceId(count - 1))
    }

    /// Lays asphalt beyond the level, 400 m each way in cells of 4 m, with `height(x, z)` measured from its
    /// middle. Returns that middle.
    pub fn lay_ground(&mut self, height: impl Fn(f64, f64) -> f64) -> Result<DVec3, LabError> {
        let (middle, surface) =
            (self.beyond_level() + DVec3::X * 400.0, self.add_surface(Surface::asphalt())?);
        let ground = |x: f64, z: f64| (height(x - middle.x, z), surface);
        self.level().terrains.push(TerrainDef::sample(
            [middle.x - 400.0, 0.0, -400.0],
            4.0,
            [201; 2],
            ground,
        ));
        Ok(middle)
    }

    /// The options' own vehicle if it `suits` a part, and otherwise a preset.
    pub fn cast(&mut self, name: &str, suits: impl Fn(&ModelDef) -> bool) -> Result<KindId, LabError> {
        if self.options.setting.definitions.first().is_some_and(|own| suits(&own.model)) {
            return Ok(VEHICLE);
        }
        self.preset(name)
    }

    pub fn preset(&mut self, name: &str) -> Result<KindId, LabError> {
        let wanted =
            preset(name).ok_or_else(|| LabError::Unsuitable(format!("there is no built-in {name}")))?;
        Ok(self.adopt(&wanted))
    }

    /// Adds a definition, unless the setting has it already.
    pub fn adopt(&mut self, wanted: &Definition) -> KindId {
        let known = self.options.setting.definitions.iter().position(|other| other == wanted);
        known.map_or_else(|| self.define(wanted.clone()), |index| KindId(index as u16))
    }

    /// Adds an adult on foot.
    pub fn person(&mut self) -> KindId {
        self.define(Command::person())
    }

    /// Adds a block to the level, at a place in the level's own coordinates.
    pub fn lay_block(&mut self, size_m: [f32; 3], centre: DVec3, rotation_deg: [f32; 3]) -> PieceId {
        let (shape, pieces) = (Shape::Box { size_m }, &mut self.level().pieces);
        pieces.push(def!(PieceDef { shape, at_m: centre.into(), rotation_deg, surface: SurfaceId(0) }));
        PieceId(pieces.len() as u32 - 1)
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
        let nowhere = def!(LevelDef { name: "nowhere".into(), surfaces: vec![Surface::asphalt()] });
        Ok(measure(
            &Setting::with_models(
                SettingDef::new(nowhere, self.options.setting.definitions.clone()),
                self.options.client.models.clone(),
            )?
            .kinds()[0],
        ))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.random.f64()
    }

    pub fn bot(&mut self) -> Bot {
        Bot::new(self.random.u64(..))
    }

    pub fn routine(&mut self) -> Routine {
        Routine::new(self.random.u64(..))
    }

    /// From the level's coordinates to the world's.
    pub fn in_world(&self, place: DVec3) -> DVec3 {
        place + DVec3::from(self.options.setting.level.origin_m.map(f64::from))
    }

    pub fn open(&self) -> Result<Rig, LabError> {
        let options = &self.options;
        let mut world =
            World::new(Setting::with_models(options.setting.clone(), options.client.models.clone())?);
        world.set_threads(options.threads.clone());
        world.place_props()?;
        let mut rig = Rig::new(world, options.link.clone(), options.transport, options.seed)?;
        rig.use_netcode(options.netcode, options.settling)?;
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
        LabError::Unsuitable(format!("the level has room for only {} such vehicles", rig.players.len()))
    })
}

/// Spawns a vehicle and connects its player.
pub(super) fn enter(rig: &mut Rig, place: Body, driver: impl Driver + 'static) -> Result<EntityId, LabError> {
    if rig.setting().kind(VEHICLE).is_none_or(|kind| kind.seats().is_empty()) {
        return Err(LabError::Unsuitable("the vehicle has no seat, so nobody can drive it".into()));
    }
    let entity = rig.server.spawn(VEHICLE, place)?;
    rig.add_player(Some(entity), driver)?;
    Ok(entity)
}

/// As [`enter`], with a player who keeps it standing.
pub(super) fn enter_idle(rig: &mut Rig, place: Body) -> Result<EntityId, LabError> {
    let idle = rig.setting().kind(VEHICLE).map(Kind::safe_input).unwrap_or_default();
    enter(rig, place, move |_| idle)
}

/// An entity's body on the server.
pub(super) fn body_of(rig: &Rig, entity: EntityId) -> Body {
    rig.server.world().get(entity).map(|entity| entity.state.body()).unwrap_or_default()
}

/// Stands an entity at a place in the world, turned so many degrees to the left of -Z.
pub(super) fn stand(
    rig: &mut Rig,
    kind: KindId,
    place: DVec3,
    heading_deg: f32,
) -> Result<EntityId, LabError> {
    let (setting, spawn) =
        (rig.setting(), Spawn { at_m: (place - rig.setting().level().origin()).into(), heading_deg });
    Ok(rig.server.spawn(kind, setting.level().stand(&setting.kinds()[usize::from(kind.0)], &spawn))?)
}

/// Stands an entity on a deck, at a place that is measured as in the carrier's file.
pub(super) fn load(
    rig: &mut Rig,
    kind: KindId,
    carrier: EntityId,
    place: [f32; 3],
    heading_deg: f32,
) -> Result<EntityId, LabError> {
    let (setting, deck) = (rig.setting(), body_of(rig, carrier));
    let datum = kind_of(rig, &setting, carrier)
        .definition()
        .model
        .body()
        .map_or(0.0, |body| body.centre_of_mass_height_m);
    let arm = Vec3::from(place) + Vec3::Y * (setting.kinds()[usize::from(kind.0)].standing_height() - datum);
    let rotation = deck.rotation * Quat::from_rotation_y(heading_deg.to_radians());
    Ok(rig.server.spawn(kind, Body::at(point_on(&deck, arm), rotation))?)
}

pub(super) fn kind_of<'a>(rig: &Rig, setting: &'a Setting, entity: EntityId) -> &'a Kind {
    &setting.kinds()[rig.server.world().get(entity).map_or(0, |entity| usize::from(entity.kind.0))]
}

/// The first of a model's couplings that holds in a given way.
pub(super) fn coupling_where(model: &ModelDef, suits: impl Fn(&JointDef) -> bool) -> Option<usize> {
    model.body()?.couplings.iter().position(|coupling| suits(&coupling.joint))
}

/// One field of an entity's state on the server.
pub(super) fn dial(rig: &Rig, entity: EntityId, field: &str) -> f64 {
    let setting = rig.setting();
    let state = rig.server.world().get(entity).map(|entity| &entity.state);
    state.and_then(|state| kind_of(rig, &setting, entity).schema().read(state, field).next()).unwrap_or(0.0)
}

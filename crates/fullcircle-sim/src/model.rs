//! What the step asks of a vehicle or any other kind of entity.

use std::sync::Arc;

use parry3d::math::Mat3;

use crate::joint::Fittings;
use crate::level::{Level, Sea, SurfaceId};
use crate::shape::Collider;
use crate::state::{Field, Fields, Load, Store};
use crate::step::Motion;
use crate::{DVec3, Input, Layers, Locks, Vec3};

/// The rigid body that a model rides on.
pub(crate) struct Chassis {
    pub mass: f32,
    /// The inertia of each kilogram, about the centre of mass in the body's axes.
    pub gyration: Mat3,
    pub colliders: Vec<Collider>,
    /// The model's whole reach beyond its colliders. The step casts these once a tick.
    pub probes: Vec<Probe>,
    pub friction: f32,
    pub restitution: f32,
    /// The torque that resists rolling, for each newton of load. In metres.
    pub rolling_arm: f32,
    pub layers: Layers,
    pub locks: Locks,
    /// The share of the colliders' volume that floats.
    pub watertight: f32,
    /// How far below the centre of mass the step looks for the level's ground and water. 0 for not at all.
    pub altimeter: f32,
    pub fittings: Fittings,
}

impl Chassis {
    pub fn width(&self) -> f32 {
        Collider::extent(&self.colliders).extents().x
    }

    /// Inverted before the mass comes in, so that no determinant overflows.
    pub fn inverse_inertia(&self) -> Mat3 {
        self.gyration.inverse() * (1.0 / self.mass)
    }
}

/// An impact, as the entity that took it feels it.
#[derive(Clone, Copy)]
pub(crate) struct Strike {
    /// From the centre of mass, in the body's axes.
    pub point: Vec3,
    /// Its share of what the impact took, in joules.
    pub energy: f32,
}

/// A ray straight down from a point fixed in the body.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub origin: Vec3,
    pub length: f32,
}

/// What a probe met.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub distance: f32,
    /// In world axes.
    pub normal: Vec3,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Ground {
    Level(SurfaceId),
    Body {
        /// The other body's place among the motions.
        index: usize,
        /// From the other body's centre of mass to the hit.
        arm: Vec3,
    },
}

/// All that a model may know about a tick.
pub(crate) struct TickContext<'a> {
    pub level: &'a Level,
    /// The centre of mass, in the level's own coordinates.
    pub place: DVec3,
    /// The same for every tick and entity: for randomness that belongs to the ground.
    pub world_seed: u64,
    /// A hash of the seed, the tick and the entity.
    pub seed: u64,
    pub seconds: f32,
    pub substep_seconds: f32,
    pub input: Input,
    pub last_input: Input,
    /// One for each probe.
    pub hits: &'a [Option<Hit>],
    pub motions: &'a [Motion],
    /// This entity's place among the motions.
    pub own: usize,
    /// The water around the centre of mass, if any is near.
    pub sea: Option<&'a Sea>,
    /// Whether the engine's intake is under water.
    pub is_drowned: bool,
    /// Whether its colliders rest on the level or on another body.
    pub is_touching: bool,
    /// What the altimeter found.
    pub clearance: Option<f32>,
    /// On a hitch, how hard the vehicle that tows it is braking.
    pub towed_braking: Option<f32>,
}

/// The behaviour of one kind of entity.
pub(crate) trait Model: Send + Sync + 'static {
    /// What lasts from tick to tick. Anything that `fields` does not visit is lost.
    type State: Clone + Send;
    /// What lasts through one tick's substeps. It is made anew, so it can carry no memory.
    type Tick: Send;

    /// One field for each input axis that the model reads, then one for its buttons.
    const CONTROLS: &'static [Field];

    /// The input that brings the entity to a safe stop.
    fn safe_input(&self) -> Input;

    /// From 0 to 1: what an input asks of the brakes of a trailer.
    fn braking(_input: Input) -> f32 {
        0.0
    }

    fn initial(&self) -> Self::State;

    fn fields(&self, state: &mut Self::State, fields: &mut impl Fields);

    fn begin(&self, state: &mut Self::State, context: &TickContext) -> Self::Tick;

    /// Applies one substep's impulses.
    fn substep(&self, state: &mut Self::State, tick: &mut Self::Tick, motions: &mut [Motion]);

    /// Called after the substeps, for each impact of the tick.
    fn strike(&self, _state: &mut Self::State, _strike: Strike) {}

    /// Whether the model has nothing going on that should keep its body awake.
    fn is_settled(&self, state: &Self::State, tick: &Self::Tick) -> bool;
}

/// Room to step one entity, with its model's types hidden. The step reuses these.
pub(crate) trait Runner: Send {
    fn begin(&mut self, values: &[i64], context: &TickContext);

    fn substep(&mut self, motions: &mut [Motion]);

    fn strike(&mut self, strike: Strike);

    /// Rounds the model's fields into `values`, and says whether it is settled.
    fn finish(&mut self, values: &mut [i64]) -> bool;
}

pub(crate) type MakeRunner = Box<dyn Fn() -> Box<dyn Runner> + Send + Sync>;

pub(crate) fn runners_of<M: Model>(model: M) -> MakeRunner {
    let model = Arc::new(model);
    Box::new(move || Box::new(ModelRunner { model: model.clone(), running: None }))
}

struct ModelRunner<M: Model> {
    model: Arc<M>,
    running: Option<(M::State, M::Tick)>,
}

impl<M: Model> Runner for ModelRunner<M> {
    fn begin(&mut self, values: &[i64], context: &TickContext) {
        let mut state = self.model.initial();
        self.model.fields(&mut state, &mut Load(values.iter()));
        let tick = self.model.begin(&mut state, context);
        self.running = Some((state, tick));
    }

    fn substep(&mut self, motions: &mut [Motion]) {
        if let Some((state, tick)) = &mut self.running {
            self.model.substep(state, tick, motions);
        }
    }

    fn strike(&mut self, strike: Strike) {
        if let Some((state, _)) = &mut self.running {
            self.model.strike(state, strike);
        }
    }

    fn finish(&mut self, values: &mut [i64]) -> bool {
        self.running.as_mut().is_none_or(|(state, tick)| {
            self.model.fields(state, &mut Store(values.iter_mut()));
            self.model.is_settled(state, tick)
        })
    }
}

//! Shells, arrows and bullets: points that fly until they meet something.
//!
//! A projectile is an entity like any other, so clients predict it. It passes through whatever made it,
//! through water, and through other projectiles. A hit is an [`Impact`](crate::Impact). It then stays where it hit for half
//! a second, so that distant players hear of it, and goes.

use serde::{Deserialize, Serialize};

use crate::check::{Checked, Under, in_range};
use crate::level::Air;
use crate::model::{
    BodyId, BodyType, Effects, Event, Field, Fields, Model, PathHit, Setup, Shock, TickContext,
};
use crate::models::components::signal;
use crate::numeric::angle::facing;
use crate::numeric::float::Limit;
use crate::{BlastDef, GRAVITY, Kind, Layers, State, Vec3};

/// Seconds for which a spent projectile stays.
const LINGERING: f32 = 0.5;
/// It stops this many metres short of what it hit, so that its blast starts outside.
const STANDOFF: f32 = 0.02;

/// A projectile's settings. It flies at up to [`Body::MAX_SPEED`](crate::Body::MAX_SPEED).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ProjectileDef {
    /// What it hits takes its momentum. Left out, it is 1.
    pub mass_kg: f32,
    /// The share of gravity that it feels, up to 2. Left out, it is 1.
    pub gravity: f32,
    /// The share of its speed through the air that it loses in each metre, at sea level. Left out, it is 0.
    pub drag_per_m: f32,
    /// After this long it goes, with no blast. Left out, it is 5.
    pub life_s: f32,
    /// The hit points that it takes from what it hits. Left out, it is 0.
    pub damage: f32,
    /// What it sets off, one tick after it hits.
    pub blast: Option<BlastDef>,
    /// What it hits.
    pub layers: Layers,
}

impl Default for ProjectileDef {
    fn default() -> Self {
        let layers = Layers::default();
        Self { mass_kg: 1.0, gravity: 1.0, drag_per_m: 0.0, life_s: 5.0, damage: 0.0, blast: None, layers }
    }
}

impl ProjectileDef {
    pub(crate) fn check(&self) -> Checked {
        in_range("mass_kg", self.mass_kg, 0.001..=10_000.0)?;
        in_range("gravity", self.gravity, 0.0..=2.0)?;
        in_range("drag_per_m", self.drag_per_m, 0.0..=0.05)?;
        in_range("life_s", self.life_s, 0.05..=120.0)?;
        in_range("damage", self.damage, 0.0..=1e9)?;
        self.blast.as_ref().map_or(Ok(()), BlastDef::check).under("blast")
    }

    /// How far it flies in a tick. The step asks before the air is known, so this is as in still air at sea level.
    fn travel(&self, velocity: Vec3, seconds: f32) -> Vec3 {
        let slowing = self.drag_per_m * velocity.length() * seconds;
        // Exact for drag alone and for gravity alone, so that its range hardly depends on the tick rate.
        let mean = if slowing > 1e-6 { libm::log1pf(slowing) / slowing } else { 1.0 };
        (velocity * mean - self.fall(seconds) / 2.0) * seconds
    }

    fn velocity_after(&self, velocity: Vec3, seconds: f32, air: &Air) -> Vec3 {
        let through = velocity - air.wind;
        let slowing = self.drag_per_m * air.density_ratio() * through.length() * seconds;
        velocity - through * (slowing / (1.0 + slowing)) - self.fall(seconds)
    }

    fn fall(&self, seconds: f32) -> Vec3 {
        Vec3::Y * (GRAVITY * self.gravity * seconds)
    }
}

/// What a game needs to draw a projectile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProjectileSignals {
    /// It has hit something. Stop drawing it, or draw it stuck there.
    pub is_spent: bool,
}

impl ProjectileSignals {
    /// `None` if the kind is not a projectile.
    pub fn new(kind: &Kind, state: &State) -> Option<Self> {
        kind.is_projectile().then(|| Self { is_spent: signal(kind, state, "spent") > 0.0 })
    }
}

pub(crate) struct Projectile(ProjectileDef);

#[derive(Default)]
pub(crate) struct ProjectileState {
    /// Ticks since it hit, counting that one.
    spent: i32,
    age: i32,
    blast: Event,
}

#[derive(Default)]
pub(crate) struct ProjectileTick {
    displacement: Vec3,
    velocity: Vec3,
    /// With the speed and the impulse to report.
    hit: Option<(PathHit, f32, f32)>,
    shocks: Vec<(BodyId, Shock)>,
    is_over: bool,
}

impl Projectile {
    pub fn new(def: &ProjectileDef, setup: &mut Setup) -> Checked<Self> {
        def.check()?;
        setup.body_type(BodyType::Projectile).map(|()| Self(*def))
    }

    /// Flies as far as it can, and says whether it hit.
    fn fly(&self, context: &TickContext, tick: &mut ProjectileTick) -> bool {
        let (velocity, seconds) = (context.body().velocity, context.seconds());
        tick.displacement = self.0.travel(velocity, seconds);
        tick.velocity = self.0.velocity_after(velocity, seconds, &context.air());
        let Some(hit) = context.cast_path(tick.displacement) else { return false };
        let (target, (way, _)) = (context.solver_body(hit.body), tick.displacement.normalize_and_length());
        let (point, relative) = (tick.displacement * hit.share, velocity - target.velocity);
        if let Some(other) = context.neighbour(hit.body) {
            let offset = point - other.offset - other.body.velocity * (seconds * hit.share);
            // It could not make what it hits go faster than itself.
            let most = 1.0 / target.inverse_effective_mass(offset, way).at_least(1e-12);
            let impulse = relative * (self.0.mass_kg * most / (self.0.mass_kg + most));
            tick.shocks.push((hit.body, Shock { impulse, offset, points: self.0.damage }));
        }
        tick.hit = Some((hit, relative.length(), (relative * self.0.mass_kg).length()));
        (tick.displacement, tick.velocity) = (point + hit.normal * STANDOFF, Vec3::ZERO);
        true
    }
}

impl Model for Projectile {
    type State = ProjectileState;
    type Tick = ProjectileTick;
    type Controls = ();

    fn initial(&self) -> ProjectileState {
        ProjectileState::default()
    }

    fn fields(&self, state: &mut ProjectileState, fields: &mut impl Fields) {
        fields.whole(const { Field::whole("spent", "ticks", 0, 127).watched(0) }, &mut state.spent);
        fields.whole(const { Field::whole("age", "ticks", 0, 16_383) }, &mut state.age);
        fields.event("blast", &mut state.blast);
    }

    fn begin(&self, state: &mut ProjectileState, (): (), context: &TickContext) -> ProjectileTick {
        let (mut tick, seconds) = (ProjectileTick::default(), context.seconds());
        if state.spent == 0 {
            state.age += 1;
            state.spent = self.fly(context, &mut tick).into();
            tick.is_over = state.spent == 0 && state.age as f32 * seconds >= self.0.life_s;
            return tick;
        }
        if let Some(blast) = self.0.blast.filter(|_| state.spent == 1) {
            state.blast.emit();
            tick.shocks.extend(context.blast(&blast));
        }
        state.spent += 1;
        tick.is_over = state.spent as f32 * seconds > LINGERING;
        tick
    }

    fn end(&self, _: &mut ProjectileState, tick: &mut ProjectileTick, effects: &mut Effects) {
        effects.set_displacement(tick.displacement);
        effects.set_velocity(tick.velocity, Vec3::ZERO);
        if let Some(way) = tick.velocity.try_normalize() {
            effects.set_rotation(facing(way));
        }
        tick.shocks.iter().for_each(|&(body, shock)| effects.shock(body, shock));
        if let Some((hit, speed, impulse)) = &tick.hit {
            effects.report(hit, *speed, *impulse);
        }
        if tick.is_over {
            effects.remove();
        }
    }

    fn travel(&self, state: &ProjectileState, velocity: Vec3, seconds: f32) -> Option<Vec3> {
        (state.spent == 0).then(|| self.0.travel(velocity, seconds))
    }

    fn blast_radius(&self, state: &ProjectileState) -> f32 {
        self.0.blast.filter(|_| state.spent == 1).map_or(0.0, |blast| blast.radius_m)
    }

    fn is_settled(&self, _: &ProjectileState, _: &ProjectileTick) -> bool {
        false
    }
}

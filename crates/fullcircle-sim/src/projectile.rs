//! Shells, arrows and bullets: points that fly until they meet something.
//!
//! A projectile is an entity like any other, so clients predict it. It passes through whatever made it,
//! through water, and through other projectiles. A hit is an [`Impact`]. It then stays where it hit for half
//! a second, so that distant players hear of it, and goes.

use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use serde::{Deserialize, Serialize};

use crate::angle::facing;
use crate::blast::Shock;
use crate::chassis::{Chassis, Nature};
use crate::check::{Checked, Under, in_range};
use crate::contact::path_hit;
use crate::float::Limit;
use crate::model::{Effects, Event, Field, Fields, Model, TickContext};
use crate::shape::Collider;
use crate::step::LEVEL;
use crate::{BlastDef, Body, GRAVITY, Impact, Kind, Layers, ModelDef, State, Vec3};

/// Seconds for which a spent projectile stays.
const LINGERING: f32 = 0.5;
/// It stops this many metres short of what it hit, so that its blast starts outside.
const STANDOFF: f32 = 0.02;
/// Each tick's ray is this much longer than the flight, so that rounding leaves no gap between two.
const OVERLAP: f32 = 0.001;

/// A projectile's settings. It flies at up to [`Body::MAX_SPEED`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ProjectileDef {
    /// What it hits takes its momentum. Left out, it is 1.
    pub mass_kg: f32,
    /// The share of gravity that it feels, up to 2. Left out, it is 1.
    pub gravity: f32,
    /// The share of its speed that it loses in each metre. Left out, it is 0.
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

    /// Its travel in a tick, and its velocity at the end.
    fn fly(&self, velocity: Vec3, seconds: f32) -> (Vec3, Vec3) {
        let slowing = self.drag_per_m * velocity.length() * seconds;
        // Exact for drag alone and for gravity alone, so that its range hardly depends on the tick rate.
        let mean = if slowing > 1e-6 { libm::log1pf(slowing) / slowing } else { 1.0 };
        let fall = Vec3::Y * (GRAVITY * self.gravity * seconds);
        ((velocity * mean - fall / 2.0) * seconds, velocity / (1.0 + slowing) - fall)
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
        Flight::of(kind, state).map(|flight| Self { is_spent: flight.spent > 0 })
    }
}

/// How far a projectile has got, as the step needs to know before it forms islands.
#[derive(Clone, Copy)]
pub(crate) struct Flight<'a> {
    def: &'a ProjectileDef,
    spent: i64,
}

impl<'a> Flight<'a> {
    pub fn of(kind: &'a Kind, state: &State) -> Option<Self> {
        let ModelDef::Projectile(def) = &kind.definition().model else { return None };
        Some(Self { def, spent: *state.values().get(kind.schema().models_at)? })
    }

    /// In its next tick, unless it is spent.
    pub fn travel(self, velocity: Vec3, seconds: f32) -> Option<Vec3> {
        (self.spent == 0).then(|| self.def.fly(velocity, seconds).0)
    }

    /// Of a blast in its next tick, or 0.
    pub fn blast_radius(self) -> f32 {
        self.def.blast.filter(|_| self.spent == 1).map_or(0.0, |blast| blast.radius_m)
    }
}

pub(crate) struct Projectile(ProjectileDef);

#[derive(Default)]
pub(crate) struct ProjectileState {
    /// Ticks since it hit, counting that one. [`Flight`] reads it as the first field.
    spent: i32,
    age: i32,
    blast: Event,
}

#[derive(Default)]
pub(crate) struct ProjectileTick {
    shift: Vec3,
    velocity: Vec3,
    impact: Option<Impact>,
    /// By motion.
    shocks: Vec<(usize, Shock)>,
    is_over: bool,
}

impl Projectile {
    pub fn new(def: &ProjectileDef) -> Checked<(Self, Chassis)> {
        def.check()?;
        let point = Collider::new(SharedShape::ball(0.01), Pose::IDENTITY);
        Ok((
            Self(*def),
            Chassis { layers: def.layers, ..Chassis::plain(Nature::Projectile, def.mass_kg, vec![point]) },
        ))
    }

    /// Flies as far as it can, and says whether it hit. A tie goes to the level, and then to the lowest id.
    fn fly(&self, context: &TickContext, tick: &mut ProjectileTick) -> bool {
        let (own, Body { position, velocity, .. }) = (context.member(context.own), *context.body());
        (tick.shift, tick.velocity) = self.0.fly(velocity, context.seconds);
        let (travel, (way, length)) = (tick.shift, tick.shift.normalize_and_length());
        let ground = context.level.cast_far(context.place, way, length + OVERLAP);
        let ground = ground.map(|hit| (hit.distance / (length + OVERLAP), hit.normal, LEVEL, hit.piece));
        let is_target =
            |&motion: &usize| context.meets(motion) && own.id.maker() != Some(context.member(motion).id);
        let bodies = context.others().filter(is_target).filter_map(|motion| {
            let body = context.member(motion).traveller(context.setting);
            path_hit(&body, context.offset(motion), travel)
                .map(|(share, normal)| (share, normal, motion, None))
        });
        let first = ground.into_iter().chain(bodies).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((share, normal, motion, piece)) = first else { return false };

        let (point, relative) = (travel * share, velocity - context.motions[motion].velocity);
        let impulse = relative * self.0.mass_kg;
        let other = (motion != LEVEL).then(|| context.member(motion));
        let mut impact = Impact {
            entity: own.id,
            other: other.map(|other| other.id),
            piece,
            point: position + point.as_dvec3(),
            normal,
            speed: relative.length(),
            impulse: impulse.length(),
        };
        if let Some(other) = other {
            let arm = point - context.offset(motion) - other.body.velocity * (context.seconds * share);
            // It could not make what it hits go faster than itself.
            let most = 1.0 / context.motions[motion].mobility(arm, way).at_least(1e-12);
            let impulse = relative * (self.0.mass_kg * most / (self.0.mass_kg + most));
            tick.shocks.push((motion, Shock { impulse, arm, points: self.0.damage }));
            if other.id < own.id {
                impact = Impact { entity: other.id, other: Some(own.id), normal: -normal, ..impact };
            }
        }
        (tick.shift, tick.velocity, tick.impact) = (point + normal * STANDOFF, Vec3::ZERO, Some(impact));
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
        let (mut tick, seconds) = (ProjectileTick::default(), context.seconds);
        if state.spent == 0 {
            state.age += 1;
            state.spent = self.fly(context, &mut tick).into();
            tick.is_over = state.spent == 0 && state.age as f32 * seconds >= self.0.life_s;
            return tick;
        }
        if let Some(blast) = self.0.blast.filter(|_| state.spent == 1) {
            state.blast.emit();
            tick.shocks.extend(context.others().filter(|&motion| context.meets(motion)).filter_map(
                |motion| {
                    let (kind, rotation) = (context.kind(motion), context.member(motion).body.rotation);
                    Some((
                        motion,
                        blast.shock(context.level, context.place, kind, rotation, context.offset(motion))?,
                    ))
                },
            ));
        }
        state.spent += 1;
        tick.is_over = state.spent as f32 * seconds > LINGERING;
        tick
    }

    fn end(&self, _: &mut ProjectileState, tick: &mut ProjectileTick, effects: &mut Effects) {
        let own = effects.motion();
        (own.shift, own.velocity, own.spin) = (tick.shift, tick.velocity, Vec3::ZERO);
        own.rotation = tick.velocity.try_normalize().map_or(own.rotation, facing);
        for (motion, shock) in &tick.shocks {
            effects.impulses.apply(*motion, shock.impulse, shock.arm);
            effects.out.harms.push((*motion, shock.points));
        }
        effects.out.impacts.extend(tick.impact);
        if tick.is_over {
            effects.remove();
        }
    }

    fn is_settled(&self, _: &ProjectileState, _: &ProjectileTick) -> bool {
        false
    }
}

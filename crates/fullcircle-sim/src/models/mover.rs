//! Lifts, turntables and doors: bodies that keep to a course, whatever is in the way.
//!
//! The course is in the definition and the progress is in the state, so clients predict a mover exactly.

use serde::{Deserialize, Serialize};

use crate::check::{Checked, all_in_range, count_in_range, in_range, require};
use crate::model::{BodyType, Effects, Field, Fields, Forces, Model, Setup, TickContext};
use crate::numeric::float::{Limit, move_towards, nearest};
use crate::{Body, DVec3, Layers, PlacedShape, Vec3, controls};

/// Progress is counted in this many steps a metre.
const STEPS: f64 = 16_384.0;
const LONGEST_PATH: f64 = 100_000.0;

/// A mover's settings. Its position is the origin of its shapes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MoverDef {
    /// One shape, or up to 32 that move as one.
    pub shapes: Vec<PlacedShape>,
    /// Up to 256 points that it goes through, from where it is spawned and in the world's axes.
    pub path_m: Vec<[f32; 3]>,
    /// When it goes where.
    pub travel: Travel,
    /// Its top speed, up to 50.
    pub speed_m_s: f32,
    /// How hard it starts and stops, up to 30.
    pub acceleration_m_s2: f32,
    /// How long it waits at each stop.
    pub pause_s: f32,
    /// How fast it turns to the left, all the time.
    pub turn_deg_s: f32,
    /// Between two bodies, the geometric mean of theirs.
    pub friction: f32,
    /// What it collides with. It passes through the level and other movers.
    pub layers: Layers,
}

/// When a mover goes where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Travel {
    /// To the end of its path and back the same way, for ever, stopping at each point.
    Shuttle,
    /// From the end of its path straight to the start, for ever, stopping at each point.
    Loop,
    /// To the end of its path while it is [called](MoverControls::call), and back when it is not.
    Called,
}

impl MoverDef {
    /// A shuttle at 2 m/s that waits for 2 s at each stop.
    pub fn new(shape: impl Into<PlacedShape>, path_m: Vec<[f32; 3]>) -> Self {
        Self {
            shapes: vec![shape.into()],
            path_m,
            travel: Travel::Shuttle,
            speed_m_s: 2.0,
            acceleration_m_s2: 2.0,
            pause_s: 2.0,
            turn_deg_s: 0.0,
            friction: 0.8,
            layers: Layers::default(),
        }
    }
}

controls! {
    /// What the game asks of a mover.
    pub struct MoverControls {}
    buttons {
        /// See [`Travel::Called`].
        call,
    }
}

pub(crate) struct Mover {
    def: MoverDef,
    /// Each point, after its distance along the path.
    points: Vec<(i32, DVec3)>,
    /// The distances at which it stops, in turn.
    stops: Vec<i32>,
}

#[derive(Default)]
pub(crate) struct MoverState {
    along: i32,
    speed: f32,
    next_stop: i32,
    waiting: i32,
}

pub(crate) struct MoverTick {
    displacement: Vec3,
    velocity: Vec3,
    is_idle: bool,
}

impl Mover {
    pub fn new(def: &MoverDef, setup: &mut Setup) -> Checked<Self> {
        count_in_range("path_m", def.path_m.len(), 0..=256)?;
        all_in_range("path_m", def.path_m.as_flattened(), -20_000.0..=20_000.0)?;
        in_range("speed_m_s", def.speed_m_s, 0.05..=50.0)?;
        in_range("acceleration_m_s2", def.acceleration_m_s2, 0.1..=30.0)?;
        in_range("pause_s", def.pause_s, 0.0..=3600.0)?;
        in_range("turn_deg_s", def.turn_deg_s, -720.0..=720.0)?;
        in_range("friction", def.friction, 0.0..=2.0)?;
        let (mut points, mut length) = (vec![(0, DVec3::ZERO)], 0.0);
        let home = (def.travel == Travel::Loop).then_some(Vec3::ZERO);
        for point in def.path_m.iter().copied().map(Vec3::from).chain(home).map(Vec3::as_dvec3) {
            let leg = point.distance(points[points.len() - 1].1);
            length += leg;
            points.extend((leg > 1e-3).then_some(((length * STEPS) as i32, point)));
        }
        require(length <= LONGEST_PATH, "path_m", "it is over 100 km long")?;
        let distances = || points.iter().map(|point| point.0);
        let back = distances().rev().skip(1).filter(|_| def.travel == Travel::Shuttle);
        let stops = distances().skip(1).chain(back).collect();
        setup.body_type(BodyType::Kinematic { spin: Vec3::Y * def.turn_deg_s.to_radians() })?;
        Ok(Self { def: def.clone(), points, stops })
    }

    fn length(&self) -> i32 {
        self.points[self.points.len() - 1].0
    }

    /// On the position's own grid, so that the displacements of a round trip add up to nothing.
    fn place(&self, along: i32) -> DVec3 {
        let next =
            self.points.partition_point(|point| point.0 < along).clamp(1, self.points.len().max(2) - 1);
        let (Some(from), Some(to)) = (self.points.get(next - 1), self.points.get(next)) else {
            return DVec3::ZERO;
        };
        Body::round_position(from.1.lerp(to.1, f64::from(along - from.0) / f64::from(to.0 - from.0)))
    }

    /// Moves on by a tick towards a distance along the path, and says whether it is there.
    fn approach(&self, state: &mut MoverState, stop: i32, seconds: f32) -> bool {
        let (left, braking) = ((f64::from(stop - state.along) / STEPS) as f32, self.def.acceleration_m_s2);
        let change = braking * seconds;
        // The speed from which it stops just there, slowing once a tick.
        let stopping = (change * change / 4.0 + 2.0 * braking * left.abs()).sqrt() - change / 2.0;
        let wanted =
            stopping.at_most(self.def.speed_m_s).at_least(change.at_most(self.def.speed_m_s)).copysign(left);
        state.speed = move_towards(state.speed, wanted, change);
        let step = nearest(f64::from(state.speed * seconds) * STEPS) as i32;
        let along = (state.along + step).clamp(0, self.length());
        let has_arrived = (stop - along).signum() != (stop - state.along).signum() || stop == along;
        (state.along, state.speed) = if has_arrived { (stop, 0.0) } else { (along, state.speed) };
        has_arrived
    }
}

impl Model for Mover {
    type State = MoverState;
    type Tick = MoverTick;
    type Controls = MoverControls;

    fn initial(&self) -> MoverState {
        MoverState::default()
    }

    fn fields(&self, state: &mut MoverState, fields: &mut impl Fields) {
        fields.whole(Field::real("along", "m", 14, 0.0, f64::from(self.length()) / STEPS), &mut state.along);
        fields.real(const { Field::real("speed", "m/s", 16, -64.0, 64.0) }, &mut state.speed);
        fields.whole(
            Field::whole("next_stop", "", 0, (self.stops.len() as i32 - 1).max(0)),
            &mut state.next_stop,
        );
        fields.whole(const { Field::whole("waiting", "ticks", 0, 1 << 19) }, &mut state.waiting);
    }

    fn begin(&self, state: &mut MoverState, controls: MoverControls, context: &TickContext) -> MoverTick {
        let (from, seconds) = (self.place(state.along), context.seconds());
        let mut is_idle = self.stops.is_empty();
        if self.def.travel == Travel::Called {
            is_idle = self.approach(state, if controls.call { self.length() } else { 0 }, seconds);
        } else if state.waiting > 0 {
            state.waiting -= 1;
        } else if !is_idle && self.approach(state, self.stops[state.next_stop as usize], seconds) {
            state.next_stop = (state.next_stop + 1) % self.stops.len() as i32;
            state.waiting = (self.def.pause_s / seconds + 0.5) as i32;
            // A loop's end is its start.
            state.along *= i32::from(state.next_stop > 0);
        }
        let displacement = (self.place(state.along) - from).as_vec3();
        MoverTick { displacement, velocity: displacement / seconds, is_idle }
    }

    fn substep(&self, _: &mut MoverState, tick: &mut MoverTick, forces: &mut Forces) {
        forces.set_velocity(tick.velocity);
    }

    fn end(&self, _: &mut MoverState, tick: &mut MoverTick, effects: &mut Effects) {
        effects.set_displacement(tick.displacement);
    }

    fn is_settled(&self, _: &MoverState, tick: &MoverTick) -> bool {
        tick.is_idle && self.def.turn_deg_s == 0.0
    }
}

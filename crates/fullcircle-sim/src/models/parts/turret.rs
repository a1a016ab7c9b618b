//! A stabilised gun.

use serde::{Deserialize, Serialize};

use crate::model::{CustomModel, Effects, Event, Field, Fields, Model, Product, Setup, TickContext};
use crate::numeric::angle::{angles, direction, wrapped};
use crate::numeric::float::{Limit, move_towards};
use crate::projectile::ProjectileDef;
use crate::{Body, DefError, Vec3, controls};

/// It is on target within this many radians: a few steps of its grid.
const ON_TARGET: f32 = 1e-4;

/// The settings of a [`Turret`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TurretDef {
    /// What the barrel turns about. Shells start here, so a long barrel cannot reach through a wall.
    pub at_m: [f32; 3],
    /// How fast it turns. It goes all the way round.
    pub traverse_deg_s: f32,
    /// How fast the barrel rises and falls.
    pub elevate_deg_s: f32,
    /// The lowest and the highest that the barrel points.
    pub elevation_deg: [f32; 2],
    /// From one shot to the next.
    pub reload_s: f32,
    /// The shell's speed as it leaves.
    pub muzzle_m_s: f32,
    /// The vehicle takes this multiple of the shell's momentum. Left out, it is 1.
    #[serde(default = "whole_recoil")]
    pub recoil: f32,
    /// How many shots it starts with. Left out, it never runs out.
    #[serde(default)]
    pub rounds: Option<u16>,
    /// What it fires.
    pub shell: ProjectileDef,
}

impl Default for TurretDef {
    fn default() -> Self {
        Self {
            at_m: [0.0; 3],
            traverse_deg_s: 0.0,
            elevate_deg_s: 0.0,
            elevation_deg: [0.0; 2],
            reload_s: 0.0,
            muzzle_m_s: 0.0,
            recoil: whole_recoil(),
            rounds: None,
            shell: ProjectileDef::default(),
        }
    }
}

fn whole_recoil() -> f32 {
    1.0
}

controls! {
    /// A gunner's hands. The aim is in the world's axes, so it holds however the vehicle moves.
    pub struct TurretControls {
        /// Radians to the left of -Z.
        heading: Angle,
        /// Radians above level.
        elevation: Angle,
    }
    buttons {
        /// While this is held it follows the aim. Otherwise it stays as it is on the vehicle.
        aim,
        /// While this is held it fires as often as it can.
        fire,
    }
}

impl TurretControls {
    /// Aims along a direction in the world.
    pub fn towards(direction: Vec3) -> Self {
        let (heading, elevation) = angles(direction);
        Self { heading, elevation, aim: true, ..Self::default() }
    }
}

/// The state of a [`Turret`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TurretState {
    /// Radians to the left of the vehicle's nose.
    pub yaw: f32,
    /// Radians above the vehicle's deck.
    pub pitch: f32,
    /// Ticks until it can fire.
    pub reloading: i32,
    /// The shots that are left, if they are counted.
    pub rounds: i32,
    shot: Event,
}

impl TurretState {
    /// The way that the barrel points, in the vehicle's axes.
    pub fn direction(&self) -> Vec3 {
        direction(self.yaw, self.pitch)
    }
}

/// What a [`Turret`] does in one tick.
pub struct TurretTick {
    /// In the world's axes.
    aim: Option<Vec3>,
    seconds: f32,
    is_turning: bool,
    fires: bool,
}

/// The part called `turret`. It emits `shot`. It has no shape of its own, so give the body one for it.
pub struct Turret {
    def: TurretDef,
    pivot: Vec3,
    shell: Product,
}

impl Turret {
    /// Its settings.
    pub fn def(&self) -> &TurretDef {
        &self.def
    }

    /// What the barrel turns about, from the centre of mass in the vehicle's axes.
    pub fn pivot(&self) -> Vec3 {
        self.pivot
    }

    /// Turns towards a direction in the vehicle's axes, and says whether it had to.
    fn follow(&self, state: &mut TurretState, aim: Vec3, seconds: f32) -> bool {
        let (def, (yaw, pitch)) = (&self.def, angles(aim));
        let [low, high] = def.elevation_deg.map(f32::to_radians);
        let (turn, pitch) = (wrapped(yaw - state.yaw), pitch.within(low, high));
        let is_off = turn.abs() + (pitch - state.pitch).abs() > ON_TARGET;
        state.yaw = wrapped(state.yaw + move_towards(0.0, turn, def.traverse_deg_s.to_radians() * seconds));
        state.pitch = move_towards(state.pitch, pitch, def.elevate_deg_s.to_radians() * seconds);
        is_off
    }
}

impl Model for Turret {
    type State = TurretState;
    type Tick = TurretTick;
    type Controls = TurretControls;

    fn initial(&self) -> TurretState {
        let ([low, high], rounds) = (self.def.elevation_deg, self.def.rounds.map_or(0, i32::from));
        let pitch = 0.0_f32.within(low, high).to_radians();
        TurretState { yaw: 0.0, pitch, reloading: 0, rounds, shot: Event::default() }
    }

    fn fields(&self, state: &mut TurretState, fields: &mut impl Fields) {
        fields.real(Field::real("yaw", "rad", 16, -3.25, 3.25).watched(8), &mut state.yaw);
        fields.real(Field::real("pitch", "rad", 16, -1.625, 1.625).watched(8), &mut state.pitch);
        fields.whole(Field::whole("reloading", "ticks", 0, 16_383), &mut state.reloading);
        if self.def.rounds.is_some() {
            fields.whole(Field::whole("rounds", "", 0, u16::MAX.into()), &mut state.rounds);
        }
        fields.event("shot", &mut state.shot);
    }

    fn begin(&self, state: &mut TurretState, controls: TurretControls, context: &TickContext) -> TurretTick {
        let (def, seconds) = (&self.def, context.seconds());
        state.reloading -= 1;
        let fires = controls.fire && state.reloading <= 0 && (def.rounds.is_none() || state.rounds > 0);
        if fires {
            (state.reloading, state.rounds) = ((def.reload_s / seconds + 0.5) as i32, state.rounds - 1);
            state.shot.emit();
        }
        let aim = controls.aim.then(|| direction(controls.heading, controls.elevation));
        TurretTick { aim, seconds, is_turning: false, fires }
    }

    fn end(&self, state: &mut TurretState, tick: &mut TurretTick, effects: &mut Effects) {
        // Only now is it known how the vehicle has turned.
        if let Some(aim) = tick.aim {
            tick.is_turning = self.follow(state, effects.rotation().inverse() * aim, tick.seconds);
        }
        if tick.fires {
            let (def, way) = (&self.def, effects.rotation() * state.direction());
            effects.make(self.shell, self.pivot, way, def.muzzle_m_s);
            effects.kick_at(way * -(def.recoil * def.shell.mass_kg * def.muzzle_m_s), self.pivot);
        }
    }

    fn is_settled(&self, state: &TurretState, tick: &TurretTick) -> bool {
        !(tick.is_turning || tick.fires) && state.reloading <= 0
    }
}

impl CustomModel for Turret {
    const NAME: &str = "turret";
    const VERSION: u32 = 1;
    type Settings = TurretDef;

    fn new(def: TurretDef, setup: &mut Setup) -> Result<Self, DefError> {
        setup.within("traverse_deg_s", def.traverse_deg_s, 0.0..=100_000.0)?;
        setup.within("elevate_deg_s", def.elevate_deg_s, 0.0..=100_000.0)?;
        let lowest = setup.within("elevation_deg", def.elevation_deg[0], -90.0..=90.0)?;
        setup.within("elevation_deg", def.elevation_deg[1], lowest..=90.0)?;
        setup.within("reload_s", def.reload_s, 0.03..=120.0)?;
        setup.within("muzzle_m_s", def.muzzle_m_s, 1.0..=Body::MAX_SPEED)?;
        setup.within("recoil", def.recoil, 0.0..=100.0)?;
        Ok(Self { def, pivot: setup.arm("at_m", def.at_m)?, shell: setup.projectile("shell", def.shell)? })
    }
}

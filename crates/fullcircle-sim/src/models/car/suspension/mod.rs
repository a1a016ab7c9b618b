//! From where the ground would put each wheel to the load on it.

mod corner;
mod def;
mod linkage;
mod springs;
mod unsprung;

use corner::Corner;
pub use def::{FastDampingDef, SolidAxleDef, StopDef, SuspensionDef};
use linkage::Linkage;
use springs::{Springs, Stroke};
use unsprung::{Surroundings, Unsprung};

use super::{AxleDef, Layout};
use crate::check::{Checked, Under};
use crate::model::{Effects, Field, Fields, Forces, Frame, Setup};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH, larger, smaller, splat, total};
use crate::{GRAVITY, Vec3};

/// Four wheels' suspension. Lanes 0 and 1 share an axle, as do 2 and 3.
#[derive(Clone, Copy, Default)]
pub(super) struct Suspension {
    /// How far below where it stands a wheel can touch the ground.
    pub reach: Lanes,
    pub carried_mass: Lanes,
    springs: Springs,
    /// Where a wheel with no mass leaves the ground, and the stiffness with which its load fades to nothing there.
    lift_off: Lanes,
    lift_off_spring: Lanes,
    unsprung: Unsprung,
    has_unsprung: bool,
    linkage: Linkage,
    is_linked: [bool; WIDTH],
}

#[derive(Clone, Copy, Default)]
pub(super) struct SuspensionState {
    /// How far a wheel with no mass is above the ground, or above its full droop. It drops only as fast as its spring
    /// can push its damper. Else every rib of a kerb would find it dropped, and would kick the body again.
    hop: Lanes,
    /// Of a wheel with mass: upward from where it stands, and how fast.
    travel: Lanes,
    rate: Lanes,
    /// What the links lift a wheel with, as a share of its standing load. The tyre's forces follow from the load that
    /// this changes, so it comes from the substeps before.
    jacking: Lanes,
}

#[derive(Clone, Copy, Default)]
pub(super) struct SuspensionTick {
    /// How far steering has pushed each wheel down.
    pub drop: Lanes,
    /// The brakes' share of what the driver asks of the tyres.
    pub braking: f32,
    /// How fast each wheel travels in this substep.
    rate: Lanes,
    /// The body's velocity and spin as the last substep began, and that substep's length.
    last: Option<([Vec3; 2], f32)>,
}

/// The ground under four wheels.
pub(super) struct Ground {
    /// How far it would lift a rigid wheel from where that stands at rest, and how fast.
    pub travel: Lanes,
    pub rate: Lanes,
    /// The hardest damper that it can bear.
    pub damper_limit: Lanes,
}

impl Suspension {
    /// Fits a wheel that carries `carried_mass` at rest.
    pub fn fit(
        &mut self,
        lane: usize,
        layout: &Layout,
        axle: &AxleDef,
        carried_mass: f32,
        setup: &Setup,
    ) -> Checked {
        let corner = Corner::new(layout, axle, lane % 2, carried_mass, setup)?;
        let slopes = self.linkage.fit(lane, layout, axle).under("suspension")?;
        self.is_linked[lane] = slopes != [0.0; 2];
        self.springs.fit(lane, &corner, slopes);
        let squash = self.unsprung.fit(lane, &corner);
        self.has_unsprung |= corner.hub.is_some();
        let (droop, lift_off_spring) = (self.springs.droop.as_array()[lane], corner.stiffest() / 2.0);
        let lift_off = droop.at_least(corner.preload(carried_mass) / lift_off_spring);
        let lock = layout.steering.as_ref().map_or(0.0, |steering| steering.lock_deg.to_radians());
        set(
            lane,
            [
                (&mut self.reach, lift_off.at_least(droop + squash) + axle.most_drop(lane % 2, lock)),
                (&mut self.carried_mass, carried_mass),
                (&mut self.lift_off, lift_off),
                (&mut self.lift_off_spring, lift_off_spring),
            ],
        );
        Ok(())
    }

    #[inline(always)]
    pub fn fields(
        &self,
        state: &mut SuspensionState,
        (wheel, lane): (usize, usize),
        fields: &mut impl Fields,
    ) {
        const HOP: Field = Field::real("wheel_hop", "m", 18, 0.0, 4.0);
        const TRAVEL: Field = Field::real("wheel_travel", "m", 18, -3.0, 3.0);
        const RATE: Field = Field::real("wheel_travel_rate", "m/s", 12, -64.0, 64.0);
        const JACKING: Field = Field::real("wheel_jacking", "", 12, -16.0, 16.0);
        if self.unsprung.mass.as_array()[lane] > 0.0 {
            fields.real(TRAVEL.of_part(wheel), &mut state.travel.as_mut_array()[lane]);
            fields.real(RATE.of_part(wheel), &mut state.rate.as_mut_array()[lane]);
        } else {
            fields.real(HOP.of_part(wheel), &mut state.hop.as_mut_array()[lane]);
        }
        if self.is_linked[lane] {
            fields.real(JACKING.of_part(wheel), &mut state.jacking.as_mut_array()[lane]);
        }
    }

    /// Where each wheel is, when the ground would lift a rigid one so far.
    #[inline]
    pub fn travel(&self, state: &SuspensionState, ground: Lanes) -> Lanes {
        self.springs.within_travel(
            self.unsprung.has_mass().select(state.travel, larger(ground, -self.lift_off) + state.hop),
        )
    }

    /// Advances the wheels by a substep, and returns the ground's force on each along the body's up axis.
    #[inline(always)]
    pub fn load<const PLAIN: bool>(
        &self,
        state: &mut SuspensionState,
        tick: &mut SuspensionTick,
        ground: Ground,
        forces: &mut Forces,
        frame: &Frame,
    ) -> Lanes {
        let ground = Ground { travel: ground.travel + tick.drop, ..ground };
        let jacking = if PLAIN { Lanes::ZERO } else { state.jacking * self.carried_mass * splat(GRAVITY) };
        let load = self.massless_load::<PLAIN>(&mut state.hop, &ground, jacking, forces.seconds());
        tick.rate = load.simd_gt(Lanes::ZERO) & ground.rate;
        if PLAIN || !self.has_unsprung {
            return load;
        }
        let on_tyre = self.move_wheels(state, tick, (&ground, jacking), forces, frame);
        self.unsprung.has_mass().select(on_tyre, load)
    }

    #[inline(always)]
    fn massless_load<const PLAIN: bool>(
        &self,
        hop: &mut Lanes,
        ground: &Ground,
        jacking: Lanes,
        seconds: f32,
    ) -> Lanes {
        let (zero, per_second) = (Lanes::ZERO, splat(1.0 / seconds));
        // The force that it would take to hold each wheel on the ground, or at full droop if that is out of reach.
        let lowest = larger(ground.travel, -self.lift_off);
        let before = larger(ground.travel - ground.rate * splat(seconds), -self.lift_off) + *hop;
        let (clearance, was_down) = (lowest + self.lift_off, hop.simd_le(zero));
        let strut = self.springs.strut::<PLAIN>(&Stroke {
            travel: self.springs.within_travel(lowest),
            rate: (lowest - before) * per_second,
            other: partner(self.springs.within_travel(was_down.select(lowest, larger(before, lowest)))),
            has_rate: was_down & clearance.simd_gt(zero),
            damper_limit: ground.damper_limit,
        });
        let elastic = strut.elastic - jacking;
        let pull = larger(-(elastic + strut.damping), zero);
        *hop = pull / (strut.stiffness + strut.damper * per_second + splat(1e-6));
        // Taken a substep ahead, so that a wheel that bounces off the ground leaves no faster than it came.
        let fading = self.lift_off_spring * (clearance + ground.rate * splat(seconds));
        clearance.simd_gt(zero) & larger(smaller(elastic, fading) + strut.damping, zero)
    }

    fn move_wheels(
        &self,
        state: &mut SuspensionState,
        tick: &mut SuspensionTick,
        (ground, jacking): (&Ground, Lanes),
        forces: &mut Forces,
        frame: &Frame,
    ) -> Lanes {
        let (now, seconds, before) =
            ([forces.velocity(), forces.angular_velocity()], forces.seconds(), state.rate);
        match tick.last.replace((now, seconds)) {
            Some((then, _)) => {
                let gained = [0, 1].map(|part| frame.to_body(now[part] - then[part]));
                self.unsprung.advance(state, &self.springs, gained, seconds);
            }
            // A new definition may have less travel than the state was made with.
            None => state.travel = self.springs.within_travel(state.travel),
        }
        tick.rate = self.unsprung.has_mass().select(state.rate, tick.rate);
        let gravity = GRAVITY * frame.axes()[1].y;
        let around = Surroundings { gravity, jacking, seconds };
        let load = self.unsprung.accelerate(state, &self.springs, ground, &around);
        let (impulse, arm) = self.unsprung.recoil(state.rate - before);
        let angular = Vec3::new(-total(impulse * arm.z), 0.0, total(impulse * arm.x));
        forces.apply_impulse(forces.own(), frame.axes()[1] * total(impulse), frame.to_world(angular));
        load
    }

    /// Adds to each patch's velocity what the links give it in this substep.
    #[inline(always)]
    pub fn scrub(&self, tick: &SuspensionTick, velocity: Vec3Lanes) -> Vec3Lanes {
        if self.has_links() { velocity + self.linkage.scrub(tick.rate, tick.braking) } else { velocity }
    }

    /// Passes the tyres' forces along the ground, in the body's axes, through the links.
    #[inline(always)]
    pub fn jack(&self, state: &mut SuspensionState, tick: &SuspensionTick, traction: Vec3Lanes) {
        if self.has_links() {
            let standing = larger(self.carried_mass * splat(GRAVITY), splat(1e-6));
            // Halfway, or steep links on a grippy tyre would overshoot by more in each substep.
            state.jacking =
                (state.jacking + self.linkage.jacking(traction, tick.braking) / standing) * splat(0.5);
        }
    }

    /// Whether each wheel has only a spring and a damper, with no mass and no links.
    pub fn is_plain(&self) -> bool {
        !(self.has_unsprung || self.has_links() || self.springs.is_shaped)
    }

    #[inline]
    fn has_links(&self) -> bool {
        self.is_linked != [false; WIDTH]
    }

    /// Moves the wheels that have mass through the tick's last substep.
    #[inline]
    pub fn end(&self, state: &mut SuspensionState, tick: &SuspensionTick, effects: &mut Effects) {
        let Some(([velocity, spin], seconds)) = tick.last else { return };
        let (body, before) = (effects.solver_body(), state.rate);
        let gained = [body.velocity - velocity, body.spin - spin].map(|gain| body.rotation.inverse() * gain);
        self.unsprung.advance(state, &self.springs, gained, seconds);
        let (up, (impulse, arm)) = (body.rotation * Vec3::Y, self.unsprung.recoil(state.rate - before));
        for (lane, impulse) in impulse.to_array().into_iter().enumerate() {
            effects.kick_at(up * impulse, arm.get(lane));
        }
    }
}

/// The values of each axle's other wheel.
#[inline]
fn partner(values: Lanes) -> Lanes {
    let [a, b, c, d] = values.to_array();
    Lanes::from([b, a, d, c])
}

fn set<const COUNT: usize>(lane: usize, values: [(&mut Lanes, f32); COUNT]) {
    for (lanes, value) in values {
        lanes.as_mut_array()[lane] = value;
    }
}

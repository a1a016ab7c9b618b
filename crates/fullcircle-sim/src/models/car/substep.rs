//! A car's substep: the air, the wheels and then the driveline.

use super::wheels::Rolling;
use super::{Car, CarState, CarTick};
use crate::model::Forces;

impl<const GROUPS: usize> Car<GROUPS> {
    /// `PLAIN` says that the tick [is plain](CarTick::is_plain). That copy gives the same bits, with no time spent on
    /// asking after parts that are not there.
    #[inline(never)]
    pub(super) fn step<const PLAIN: bool>(
        &self,
        state: &mut CarState<GROUPS>,
        tick: &mut CarTick<GROUPS>,
        forces: &mut Forces,
    ) {
        self.aero.push(&tick.aero, forces);
        let (frame, seconds) = (forces.frame(), forces.seconds());
        if !PLAIN && let Some((legs, feet)) = self.legs.as_ref().zip(tick.legs.as_ref()) {
            legs.substep(feet, forces);
        }
        if !PLAIN && let Some((fork, pointed)) = self.fork.as_ref().zip(tick.fork.as_mut()) {
            fork.point(
                (state.steering, &state.fork),
                pointed,
                (&state.wheels[0], &mut tick.wheels[0]),
                &frame,
            );
        }
        let mut rolling = [Rolling::default(); GROUPS];
        // Counted by the constant, so that a car of one group has no loop.
        for (group, rolling) in rolling.iter_mut().enumerate() {
            let Some(wheels) = self.wheels.get(group) else { break };
            let (state, on_ground) = (&mut state.wheels[group], &mut tick.wheels[group]);
            let gauge = if PLAIN { None } else { tick.gauges.get_mut(group) };
            *rolling = wheels.substep::<PLAIN>(state, on_ground, forces, &frame, gauge);
        }
        if !PLAIN && let Some((arcade, tick)) = self.arcade.as_ref().zip(tick.arcade.as_mut()) {
            arcade.substep(tick, forces, &frame);
        }
        if let Some(stability) = &self.stability {
            stability.read(&mut tick.sensors, &rolling);
        }
        let engine = self.layout.power.as_ref().map(|power| (&power.engine, &mut state.power.engine));
        tick.driven += self.driveline.substep(engine, &mut state.wheels, &tick.engagement, &rolling, seconds);
        if !PLAIN && let Some((fork, pointed)) = self.fork.as_ref().zip(tick.fork.as_ref()) {
            fork.substep(
                (&mut state.steering, &mut state.fork),
                pointed,
                (&state.wheels[0], &rolling[0]),
                forces,
            );
        }
    }
}

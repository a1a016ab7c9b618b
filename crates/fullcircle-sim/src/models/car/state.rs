//! What a car keeps from one tick to the next, and the order of its fields.

use super::arcade::ArcadeState;
use super::fork::ForkState;
use super::power::PowerState;
use super::stability::StabilityState;
use super::wheels::WheelsState;
use super::{Car, Layout};
use crate::model::{Field, Fields};
use crate::models::components::Damage;
use crate::numeric::lanes::WIDTH;

#[derive(Clone)]
pub(crate) struct CarState<const GROUPS: usize> {
    /// Of the road wheels, in radians to the right.
    pub(super) steering: f32,
    pub(super) fork: ForkState,
    pub(super) power: PowerState,
    pub(super) stability: StabilityState,
    pub(super) arcade: ArcadeState,
    pub(super) wheels: [WheelsState; GROUPS],
    pub damage: Damage,
}

impl<const GROUPS: usize> CarState<GROUPS> {
    #[inline]
    pub(super) fn new(layout: &Layout) -> Self {
        Self {
            steering: 0.0,
            fork: ForkState::default(),
            power: layout.power.as_ref().map_or(PowerState::default(), |power| power.initial()),
            wheels: [WheelsState::default(); GROUPS],
            stability: StabilityState::default(),
            arcade: ArcadeState::default(),
            damage: Damage::default(),
        }
    }

    #[inline]
    pub(super) fn fields(&mut self, car: &Car<GROUPS>, fields: &mut impl Fields) {
        let layout = &car.layout;
        if layout.steering.is_some() {
            fields.real(
                const { Field::real("steering", "rad", 16, -1.25, 1.25).watched(10) },
                &mut self.steering,
            );
        }
        if let Some(fork) = &car.fork {
            fork.fields(&mut self.fork, fields);
        }
        if let Some(power) = &layout.power {
            self.power.fields(power, fields);
        }
        if car.stability.is_some() {
            self.stability.fields(fields);
        }
        if let Some(arcade) = &car.arcade {
            arcade.fields(&mut self.arcade, fields);
        }
        for (wheel, place) in car.places.iter().enumerate() {
            let (group, lane) = (place.slot / WIDTH, place.slot % WIDTH);
            car.wheels[group].fields(&mut self.wheels[group], (wheel, lane), layout.skid.is_some(), fields);
        }
        self.damage.fields(fields);
        for (wheel, place) in car.places.iter().enumerate() {
            let damage = &mut self.wheels[place.slot / WIDTH].damage.as_mut_array()[place.slot % WIDTH];
            fields.real(const { Field::damage("wheel_damage") }.of_part(wheel), damage);
        }
    }
}

//! What every sort of rolling vehicle comes down to.

use super::power::PowerDef;
use super::{
    Aids, ArcadeDef, AxleDef, Differential, DownforceDef, ForkDef, LegsDef, RiderDef, SkidDef, SteeringDef,
};
use crate::check::{Checked, Under, count_in_range};
use crate::models::components::WingDef;
use crate::vehicle::{BodyDef, DamageDef};

pub(crate) struct Layout {
    pub body: BodyDef,
    pub downforce: Option<DownforceDef>,
    pub wings: Vec<WingDef>,
    pub damage: Option<DamageDef>,
    pub axles: Vec<AxleDef>,
    pub power: Option<PowerDef>,
    pub centre_differential: Differential,
    pub steering: Option<SteeringDef>,
    /// With this, each side's wheels run in one track.
    pub skid: Option<SkidDef>,
    pub aids: Aids,
    pub fork: Option<ForkDef>,
    pub rider: Option<RiderDef>,
    pub legs: Option<LegsDef>,
    pub arcade: ArcadeDef,
}

impl Layout {
    pub fn unpowered(body: &BodyDef, damage: Option<DamageDef>, axles: Vec<AxleDef>) -> Self {
        Self {
            body: body.clone(),
            downforce: None,
            wings: Vec::new(),
            damage,
            axles,
            power: None,
            centre_differential: Differential::Open,
            steering: None,
            skid: None,
            aids: Aids::default(),
            fork: None,
            rider: None,
            legs: None,
            arcade: ArcadeDef::default(),
        }
    }

    /// For a trailer, how far ahead of the centre of mass it is hitched.
    pub fn hitch_ahead(&self) -> Option<f32> {
        let is_trailer = self.power.is_none() && self.steering.is_none();
        self.body.drawbar_m.filter(|_| is_trailer).map(|[_, _, back]| -back)
    }

    pub fn check(&self, most_axles: usize) -> Checked {
        self.power.as_ref().map_or(Ok(()), PowerDef::check)?;
        self.centre_differential.check().under("centre_differential")?;
        self.steering.as_ref().map_or(Ok(()), SteeringDef::check).under("steering")?;
        self.skid.as_ref().map_or(Ok(()), SkidDef::check).under("steering")?;
        let least_axles = if self.steering.is_some() { 2 } else { 1 };
        count_in_range("axles", self.axles.len(), least_axles..=most_axles)?;
        let mass_per_wheel =
            self.body.mass_kg / self.axles.iter().map(AxleDef::wheel_count).sum::<usize>() as f32;
        let mut axles = self.axles.iter().enumerate();
        axles.try_for_each(|(index, axle)| axle.check(mass_per_wheel).under_item("axles", index))
    }
}

//! What a car can do, worked out from its definition: the quasi-steady model that lap simulators use.

use fullcircle::sim::car::{AxleDef, CarDef};
use fullcircle::sim::{DVec3, GRAVITY};

use super::line::{Footing, Waypoint};

const G: f64 = GRAVITY as f64;
/// No plan is faster than this, in metres a second.
pub(super) const FASTEST: f64 = 200.0;
/// An axle that carries less than this share of its standing load is about to leave the ground.
const LIGHTEST: f64 = 0.2;
/// The share of the cornering that would overturn a car which may be asked of it.
const TIPPING: f64 = 0.8;
/// The share of a rider's cornering that is planned for. They answer slowly, so much is kept for corrections.
const LEANING: f64 = 0.65;
/// A tyre's grip is listed at this many loads, half of its standing load apart.
const LOADS: usize = 17;

/// The axles ahead of the centre of mass, or those behind it, as one.
pub(super) struct End {
    pub ahead: f64,
    /// Its shares of the weight, the brakes, the drive and the resistance to roll.
    weight: f64,
    braking: f64,
    drive: f64,
    roll: f64,
    /// For each square of a metre a second, in newtons.
    downforce: f64,
    track: f64,
    wheels: f64,
    /// On each wheel, in newtons.
    standing_load: f64,
    /// Along the wheel and across it, by load.
    grips: [[f64; 2]; LOADS],
    /// The slip angle at which it would have all its grip on dry asphalt, if force kept its first slope.
    pub slip_scale: f64,
}

impl End {
    fn grip(&self, load: f64) -> [f64; 2] {
        let place = (2.0 * load / self.standing_load).clamp(0.0, LOADS as f64 - 1.001);
        let (low, high) = (self.grips[place as usize], self.grips[place as usize + 1]);
        [0, 1].map(|way| low[way] + (high[way] - low[way]) * place.fract())
    }
}

/// What is asked of a car at one moment.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub speed: f64,
    /// What the ground and the air must push each kilogram with: ahead, to the right and up out of the ground.
    pub push: DVec3,
    /// Scales the tyres' grip.
    pub grip: f64,
}

pub(super) struct Limits {
    pub car: CarDef,
    pub mass: f64,
    pub ends: [End; 2],
    pub wheelbase: f64,
    /// With the pedal down, in newtons.
    pub brakes: f64,
    pub leans: bool,
    height: f64,
    drag: f64,
    rolling_resistance: f64,
    /// The most cornering for each unit of weight, whatever the grip.
    most_lean: f64,
}

impl Limits {
    /// `density` is the air's, in kg/m³.
    pub fn new(car: &CarDef, density: f32) -> Self {
        let (areas, pressure) = (car.aero_areas(), f64::from(density) / 2.0);
        let (mass, height) = (f64::from(car.body.mass_kg), f64::from(car.body.centre_of_mass_height_m));
        let standing: Vec<&AxleDef> = car.axles.iter().filter(|axle| axle.lift_m == 0.0).collect();
        let split = standing.partition_point(|axle| axle.ahead_m > 0.0).min(standing.len().saturating_sub(1));
        let groups = [&standing[..split.max(1)], &standing[split..]];
        let sum = |axles: &[&AxleDef], value: &dyn Fn(&AxleDef) -> f32| {
            axles.iter().map(|axle| f64::from(value(axle))).sum::<f64>()
        };
        let mean =
            |axles: &[&AxleDef], value: &dyn Fn(&AxleDef) -> f32| sum(axles, value) / axles.len() as f64;
        let places = groups.map(|axles| mean(axles, &|axle| axle.ahead_m));
        let wheelbase = (places[0] - places[1]).max(0.1);
        let braking = |axle: &AxleDef| axle.wheel_count() as f32 * axle.brake_nm / axle.tyre.radius_m;
        let track = |axle: &AxleDef| if axle.wheel_count() == 2 { axle.track_m } else { 0.0 };
        let rolling = |axle: &AxleDef| {
            let spring = axle.suspension.spring(car.body.mass_kg / (2 * standing.len()) as f32);
            (spring + 2.0 * axle.suspension.anti_roll_n_m) * track(axle) * track(axle)
        };
        let end = |index: usize| {
            let (axles, weight) = (groups[index], (places[1 - index].abs() / wheelbase).clamp(0.01, 0.99));
            let share = |value: &dyn Fn(&AxleDef) -> f32| sum(axles, value) / sum(&standing, value).max(1e-6);
            let (wheels, tyre) = (sum(axles, &|axle| axle.wheel_count() as f32), &axles[0].tyre);
            let standing_load = weight * mass * G / wheels;
            End {
                ahead: places[index],
                weight,
                braking: share(&braking),
                drive: share(&|axle| axle.drive),
                roll: share(&rolling),
                downforce: pressure * f64::from([areas.front_m2, areas.rear_m2][index]),
                track: mean(axles, &track),
                wheels,
                standing_load,
                grips: std::array::from_fn(|step| {
                    tyre.grip_at((step as f32 / 2.0).max(0.01) * standing_load as f32, standing_load as f32)
                        .map(f64::from)
                }),
                slip_scale: f64::from(tyre.grip[1] / tyre.stiffness[1]),
            }
        };
        let ends = [0, 1].map(end);
        let stance: f64 = ends.iter().map(|end| end.weight * end.track / 2.0).sum();
        Self {
            car: car.clone(),
            mass,
            wheelbase,
            brakes: sum(&standing, &braking),
            height,
            drag: pressure * f64::from(areas.drag_m2),
            rolling_resistance: mean(&standing, &|axle| axle.tyre.rolling_resistance),
            most_lean: if leans(car) { 10.0 } else { TIPPING * stance / height.max(0.01) },
            leans: leans(car),
            ends,
        }
    }

    /// What is left of the tyres' grip on some ground.
    pub fn grip_on(&self, footing: Footing) -> f64 {
        footing.grip * f64::from(self.car.axles[0].tyre.grip_left(footing.wetness, 0.0))
    }

    /// What it takes to hold a steady speed through a point.
    pub fn steady(&self, point: &Waypoint, speed: f64) -> Demand {
        let push = point.weight + DVec3::new(0.0, point.curvature, point.dip) * (speed * speed);
        Demand { speed, push, grip: self.grip_on(point.footing) }
    }

    /// Of the air and the tyres, in newtons.
    pub fn resistance(&self, speed: f64) -> f64 {
        let downforce = (self.ends[0].downforce + self.ends[1].downforce) * speed * speed;
        self.drag * speed * speed + self.rolling_resistance * (self.mass * G + downforce)
    }

    /// For the front and the rear, the share of its grip that a demand takes along the wheels and across them.
    pub fn usage(&self, Demand { speed, push, grip }: Demand) -> [[f64; 2]; 2] {
        let (drive, cornering) = (self.mass * push.x + self.resistance(speed), self.mass * push.y.abs());
        let pitching = self.mass * push.x * self.height / self.wheelbase;
        // In a tight bend, the front wheels are turned so far that not all of their force points sideways.
        let steered =
            (self.wheelbase * push.y.abs() / (speed * speed).max(1.0) + self.ends[0].slip_scale).min(0.6);
        [(&self.ends[0], -pitching, 1.0 + steered * steered), (&self.ends[1], pitching, 1.0)].map(
            |(end, shifted, turned)| {
                let load = self.mass * push.z * end.weight + end.downforce * speed * speed + shifted;
                if load < LIGHTEST * end.standing_load * end.wheels {
                    return [10.0; 2];
                }
                let outwards = (cornering * self.height * end.roll / end.track.max(0.01)).min(load / 2.0);
                let sides = [load / 2.0 - outwards, load / 2.0 + outwards];
                let [inner, outer] =
                    sides.map(|side| end.grip(2.0 * side / end.wheels).map(|grip| grip * side));
                let along = drive * if drive > 0.0 { end.drive } else { -end.braking };
                let most = [0, 1].map(|way| (grip * (inner[way] + outer[way])).max(1e-6));
                [along / most[0], turned * cornering * end.weight / most[1]]
            },
        )
    }

    /// Whether a demand takes no more than a share of the grip.
    pub fn allows(&self, demand: Demand, share: f64) -> bool {
        let pressing = (self.ends[0].downforce + self.ends[1].downforce) * demand.speed * demand.speed;
        // Inside the usual ellipse, since both wheels of an axle get the same torque and the inner has less grip.
        let fits =
            |[along, across]: [f64; 2]| along * (along + 0.4 * across) + across * across <= share * share;
        self.usage(demand).into_iter().all(fits)
            && demand.push.y.abs() <= share * self.most_lean * (demand.push.z + pressing / self.mass)
    }

    /// The most that the tyres can add to a demand, in metres a second squared, along a unit vector in its axes.
    pub fn spare(&self, demand: Demand, way: DVec3, share: f64) -> f64 {
        highest(8.0 * G, |more| self.allows(Demand { push: demand.push + way * more, ..demand }, share))
    }

    /// How hard it can slow beyond a demand. Drag helps even if the tyres have nothing to spare.
    pub fn braking(&self, demand: Demand, share: f64) -> f64 {
        let coasting = self.resistance(demand.speed) / self.mass;
        let rolling = Demand { push: demand.push.with_x(-coasting), ..demand };
        coasting
            + demand.push.x
            + self.spare(rolling, DVec3::NEG_X, share).min(share * self.brakes / self.mass)
    }

    /// The fastest that it can hold through a point.
    pub fn cornering_speed(&self, point: &Waypoint, share: f64) -> f64 {
        highest(FASTEST, |speed| {
            let (demand, coasting) = (self.steady(point, speed), -self.resistance(speed) / self.mass);
            // Steering that shrinks with speed must leave some over for the tyres' slip.
            let lock = [speed, 0.0].map(|speed| f64::from(self.car.steering_lock(speed as f32)));
            let usable =
                if self.leans { LEANING * share * lock[0] * demand.grip.min(1.0) } else { lock[0] - 0.025 };
            let can_steer = lock[0] == lock[1] || point.curvature.abs() * self.wheelbase < usable;
            can_steer && self.allows(Demand { push: demand.push.with_x(coasting.max(-1.0)), ..demand }, share)
        })
    }
}

/// Whether it is a motorcycle, whose steering input asks its rider for a lean.
pub(super) fn leans(car: &CarDef) -> bool {
    car.rider.is_some()
}

/// The greatest value from 0 to `most` for which something holds, to a part in 4,096.
fn highest(most: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (0.0, most);
    for _ in 0..12 {
        let middle = f64::midpoint(low, high);
        *if holds(middle) { &mut low } else { &mut high } = middle;
    }
    low
}

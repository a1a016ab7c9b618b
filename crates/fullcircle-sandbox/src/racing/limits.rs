//! What a car can do, worked out from its definition: the quasi-steady model that lap simulators use.

use fullcircle::sim::car::{AxleDef, CarDef};
use fullcircle::sim::model::Models;
use fullcircle::sim::{DVec3, GRAVITY};

use super::line::{Footing, Waypoint};
use super::tyre::TyreTable;

const G: f64 = GRAVITY as f64;
/// No plan is faster than this, in metres a second.
pub(super) const FASTEST: f64 = 200.0;
/// An axle that carries less than this share of its standing load is about to leave the ground.
const LIGHTEST: f64 = 0.2;
/// The share of the cornering that would overturn a car which may be asked of it.
const TIPPING: f64 = 0.8;
/// The share of a rider's cornering that is planned for. Wide tyres take some, and corrections the rest.
const LEANING: f64 = 0.75;
/// The share of their rate of lean that is planned for, up to the second, in radians a second.
const FLICKING: f64 = 0.7;
const FASTEST_FLICK: f64 = 1.0;
/// A rider leans and brakes with no more than this share of the grip.
const RIDER_GRIP: f64 = 0.8;
/// The shares of the tyres' braking that are planned for by a rider, who eases the lever early, and by a driver with no
/// ABS, who must ease the pedal when a wheel locks.
const RIDER_BRAKING: f64 = 0.8;
const UNAIDED_BRAKING: f64 = 0.85;
/// Steering that shrinks with speed keeps the first of these in hand beyond the understeer, and the second in all. In
/// radians.
const SPARE_LOCK: [f64; 2] = [0.01, 0.025];
/// A body that would roll by more radians than this for each g meets its stops first.
const MOST_ROLL: f64 = 0.3;
/// In a bend, the tyre that matters carries about this many times its standing load.
const OUTER_LOAD: f64 = 1.4;

/// The axles ahead of the centre of mass, or those behind it, as one.
pub(super) struct End {
    pub ahead: f64,
    /// Its shares of the weight, the brakes and the drive.
    weight: f64,
    braking: f64,
    drive: f64,
    /// The rolling moment that it takes for each newton of cornering, through its links and its springs. In metres.
    lever: f64,
    /// For each square of a metre a second, in newtons.
    downforce: f64,
    track: f64,
    wheels: f64,
    /// On each wheel, in newtons.
    standing_load: f64,
    tyre: TyreTable,
    /// Scales the grip that cornering takes: wheels that roll with the body lean outwards, and a rider keeps some back.
    cornering_cost: f64,
    /// The slip angle at which it would have all its grip on dry asphalt, if force kept its first slope.
    pub slip_scale: f64,
}

/// What a demand takes of one end.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    /// The shares of its grip, along the wheels and across them.
    pub along: f64,
    pub across: f64,
    /// As an [`End`]'s, at these loads and on this ground.
    pub slip_scale: f64,
}

impl Usage {
    /// The slip angle that this takes. A tyre's force follows its slip much as tanh does, and what it takes along the
    /// wheel softens it across.
    pub fn slip_angle(self) -> f64 {
        let used = self.across.hypot(self.along.min(0.9)).max(1e-6);
        used.min(0.99).atanh() * self.across / used * self.slip_scale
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
    /// What the wheels' spin adds to the mass that the brakes must slow.
    pub spinning_mass: f64,
    pub ends: [End; 2],
    pub wheelbase: f64,
    /// With the pedal down, in newtons.
    pub brakes: f64,
    pub leans: bool,
    pub height: f64,
    /// In radians for each g.
    roll: f64,
    drag: f64,
    rolling_resistance: f64,
}

impl Limits {
    /// `density` is the air's, in kg/m³.
    pub fn new(car: &CarDef, density: f32, models: &Models) -> Self {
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
            let spring_track =
                axle.suspension.solid.as_ref().map_or(track(axle), |solid| solid.spring_track_m);
            spring * spring_track.powi(2) + 2.0 * axle.suspension.anti_roll_n_m * track(axle).powi(2)
        };
        let above_axis = (height - mean(&standing, &|axle| axle.suspension.roll_centre_m)).max(0.0);
        let roll = if leans(car) {
            0.0
        } else {
            (2.0 * mass * G * above_axis / sum(&standing, &rolling).max(1e-6)).min(MOST_ROLL)
        };
        let end = |index: usize| {
            let (axles, weight) = (groups[index], (places[1 - index].abs() / wheelbase).clamp(0.01, 0.99));
            let share = |value: &dyn Fn(&AxleDef) -> f32| sum(axles, value) / sum(&standing, value).max(1e-6);
            let (wheels, tyre) = (sum(axles, &|axle| axle.wheel_count() as f32), &axles[0].tyre);
            let standing_load = weight * mass * G / wheels;
            let tyre = TyreTable::new(tyre, standing_load, models);
            End {
                ahead: places[index],
                weight,
                braking: share(&braking),
                drive: share(&|axle| axle.drive),
                lever: weight * mean(axles, &|axle| axle.suspension.roll_centre_m)
                    + share(&rolling) * above_axis * (1.0 + roll),
                downforce: pressure * f64::from([areas.front_m2, areas.rear_m2][index]),
                track: mean(axles, &track),
                wheels,
                standing_load,
                slip_scale: tyre.at(OUTER_LOAD * standing_load).slip_scale,
                cornering_cost: if leans(car) {
                    1.0 / (LEANING * RIDER_GRIP)
                } else {
                    1.0 + tyre.camber_loss
                        * roll
                        * mean(axles, &|axle| f32::from(axle.suspension.solid.is_none()))
                },
                tyre,
            }
        };
        let ends = [0, 1].map(end);
        let spinning =
            |axle: &AxleDef| axle.wheel_count() as f32 * axle.tyre.inertia_kg_m2 / axle.tyre.radius_m.powi(2);
        Self {
            car: car.clone(),
            mass,
            spinning_mass: sum(&standing, &spinning),
            wheelbase,
            brakes: sum(&standing, &braking),
            height,
            roll,
            drag: pressure * f64::from(areas.drag_m2),
            rolling_resistance: mean(&standing, &|axle| axle.tyre.rolling_resistance),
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

    /// On the front and the rear, in newtons.
    fn loads(&self, Demand { speed, push, .. }: Demand) -> [f64; 2] {
        let pitching = self.mass * push.x * self.height / self.wheelbase;
        [(&self.ends[0], -pitching), (&self.ends[1], pitching)]
            .map(|(end, shifted)| self.mass * push.z * end.weight + end.downforce * speed * speed + shifted)
    }

    /// Of the front and the rear.
    pub fn usage(&self, demand: Demand) -> [Usage; 2] {
        let (Demand { speed, push, grip }, loads) = (demand, self.loads(demand));
        let (drive, cornering) = (self.mass * push.x + self.resistance(speed), self.mass * push.y.abs());
        // In a tight bend, the front wheels are turned so far that not all of their force points sideways.
        let steered =
            (self.wheelbase * push.y.abs() / (speed * speed).max(1.0) + self.ends[0].slip_scale).min(0.6);
        [(&self.ends[0], loads[0], 1.0 + steered * steered), (&self.ends[1], loads[1], 1.0)].map(
            |(end, load, turned)| {
                if load < LIGHTEST * end.standing_load * end.wheels {
                    return Usage { along: 10.0, across: 10.0, slip_scale: end.slip_scale * grip };
                }
                let outwards = if end.track > 0.0 {
                    (cornering * end.lever / end.track).clamp(0.0, load / 2.0)
                } else {
                    0.0
                };
                let (mut most, mut slope) = ([1e-6; 2], 1e-6);
                for side in [load / 2.0 - outwards, load / 2.0 + outwards] {
                    let tyre = end.tyre.at(2.0 * side / end.wheels);
                    most = [0, 1].map(|way| most[way] + grip * tyre.grip[way] * side);
                    slope += tyre.grip[1] * side / tyre.slip_scale;
                }
                let along = drive * if drive > 0.0 { end.drive } else { -end.braking };
                Usage {
                    along: along / most[0],
                    across: turned * end.cornering_cost * cornering * end.weight / most[1],
                    slip_scale: most[1] / slope,
                }
            },
        )
    }

    /// Whether a demand takes no more than a share of the grip.
    pub fn allows(&self, demand: Demand, share: f64) -> bool {
        // Inside the usual ellipse, since both wheels of an axle get the same torque and the inner has less grip.
        let fits =
            |Usage { along, across, .. }| along * (along + 0.4 * across) + across * across <= share * share;
        // Load that moves on to a single wheel no longer holds it up.
        let righting: f64 =
            self.ends.iter().zip(self.loads(demand)).map(|(end, load)| load * end.track / 2.0).sum();
        // Roll carries the centre of mass outwards.
        let tipping = self.mass * demand.push.y.abs() * self.height * (1.0 + self.roll);
        self.usage(demand).into_iter().all(fits) && (self.leans || tipping <= share * TIPPING * righting)
    }

    /// The most that the tyres can add to a demand, in metres a second squared, along a unit vector in its axes.
    pub fn spare(&self, demand: Demand, way: DVec3, share: f64) -> f64 {
        highest(8.0 * G, |more| self.allows(Demand { push: demand.push + way * more, ..demand }, share))
    }

    /// The hardest that it can corner at a demand's speed, in metres a second squared.
    pub fn most_cornering(&self, demand: Demand) -> f64 {
        self.spare(Demand { push: demand.push.with_x(0.0).with_y(0.0), ..demand }, DVec3::Y, 1.0).max(1.0)
    }

    /// How hard it can slow beyond a demand. Drag helps even if the tyres have nothing to spare.
    pub fn braking(&self, demand: Demand, share: f64) -> f64 {
        let coasting = self.resistance(demand.speed) / self.mass;
        let rolling = Demand { push: demand.push.with_x(-coasting), ..demand };
        coasting
            + demand.push.x
            + self
                .spare(rolling, DVec3::NEG_X, share)
                .min(share * self.brakes / (self.mass + self.spinning_mass))
    }

    /// The braking that is planned for. Where the rear wheels are going light, a little less grip is hardly any less
    /// braking, and would leave nothing to make up for a late start.
    pub fn planned_braking(&self, demand: Demand, share: f64) -> f64 {
        let most = self.braking(demand, 1.0);
        let most = if self.leans {
            // A rider counts drag as braking, so it is no help to them.
            let grip = self.car.axles.iter().flat_map(|axle| axle.tyre.grip).fold(f32::MAX, f32::min);
            (RIDER_BRAKING * most).min(RIDER_GRIP * f64::from(grip) * demand.grip * G + demand.push.x)
        } else if self.car.aids.abs {
            most
        } else {
            UNAIDED_BRAKING * most
        };
        self.braking(demand, share).min(share * most)
    }

    /// The fastest that a rider can follow a curvature which changes by so much in each metre.
    pub fn flicking_speed(&self, change: f64) -> f64 {
        self.car.rider.map_or(FASTEST, |rider| {
            let rate = (FLICKING * f64::from(rider.lean_rate_deg_s).to_radians()).min(FASTEST_FLICK);
            (G * rate / change.abs().max(1e-9)).cbrt()
        })
    }

    /// The fastest that it can hold through a point.
    pub fn cornering_speed(&self, point: &Waypoint, share: f64) -> f64 {
        highest(FASTEST, |speed| {
            let (demand, coasting) = (self.steady(point, speed), -self.resistance(speed) / self.mass);
            let demand = Demand { push: demand.push.with_x(coasting.max(-1.0)), ..demand };
            // Steering that shrinks with speed must leave some over for understeer, and for corrections.
            let lock = [speed, 0.0].map(|speed| f64::from(self.car.steering_lock(speed as f32)));
            let usable = if self.leans {
                LEANING * share * lock[0]
            } else {
                let [front, rear] = self.usage(demand).map(Usage::slip_angle);
                lock[0] - (front - rear + SPARE_LOCK[0]).max(SPARE_LOCK[1])
            };
            let can_steer = lock[0] == lock[1] || point.curvature.abs() * self.wheelbase < usable;
            can_steer && self.allows(demand, share)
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

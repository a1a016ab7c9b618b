//! Which way each wheel points and leans, and the axis that it steers about.

use serde::{Deserialize, Serialize};

use super::wheels::{Wheels, WheelsState, WheelsTick};
use super::{AxleDef, Layout, WheelPlace};
use crate::Vec3;
use crate::check::{Checked, in_range, require};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH};

/// However far a wheel travels, it leans and toes by no more than this, in radians.
const MOST_ANGLE: f32 = 0.7;

/// How each wheel of an axle is set. The left one mirrors the right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AlignmentDef {
    /// How far its top leans out at rest. Racing cars lean theirs in, which is negative.
    pub camber_deg: f32,
    /// The camber that it gains for each metre that it rises.
    pub camber_deg_m: f32,
    /// How far it points in at rest. Out is negative.
    pub toe_deg: f32,
    /// The toe that it gains for each metre that it rises: bump steer.
    pub toe_deg_m: f32,
    /// How far the top of its steering axis leans back.
    pub caster_deg: f32,
    /// How far the top of that axis leans in.
    pub kingpin_deg: f32,
    /// How far the tyre touches the ground behind that axis. Without this the axis goes through the hub.
    pub trail_m: Option<f32>,
    /// How far the tyre touches the ground outside that axis: the scrub radius.
    pub scrub_m: f32,
}

/// How one wheel stands against the body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelPose {
    /// Radians to the right, with its toe.
    pub steering: f32,
    /// How far its top leans to the right, in radians.
    pub lean: f32,
    /// What it spins about: a unit vector to its right, in the body's axes.
    pub axis: Vec3,
    /// How far its hub is below that of an upright wheel, in metres. Steering about a tilted axis moves it.
    pub drop: f32,
}

/// A wheel that has been turned about its steering axis.
struct Steered {
    /// From where that axis meets the ground to the contact patch.
    patch: Vec3,
    /// How far the hub has sunk.
    drop: f32,
    /// The upward part of the wheel's own axis.
    rise: f32,
}

impl AlignmentDef {
    pub(super) fn check(&self, axle: &AxleDef) -> Checked {
        let radius = axle.tyre.radius_m;
        let outward = (axle.outward(0) != 0.0, "a wheel in the middle has no inside or outside");
        let steers = (axle.steer != 0.0, "only an axle that steers has a steering axis");
        let gain = (
            outward.0 && axle.suspension.solid.is_none(),
            "only a wheel that travels alone, at a side, has it",
        );
        let kingpin = if steers.0 { outward } else { steers };
        for (key, value, most, (applies, problem)) in [
            ("camber_deg", self.camber_deg, 20.0, outward),
            ("camber_deg_m", self.camber_deg_m, 1000.0, gain),
            ("toe_deg", self.toe_deg, 10.0, outward),
            ("toe_deg_m", self.toe_deg_m, 300.0, outward),
            ("caster_deg", self.caster_deg, 40.0, steers),
            ("kingpin_deg", self.kingpin_deg, 25.0, kingpin),
            ("trail_m", self.trail_m.unwrap_or(0.0), radius, steers),
            ("scrub_m", self.scrub_m, 2.0 * radius, kingpin),
        ] {
            in_range(key, value, -most..=most)?;
            require(applies || value == 0.0, key, problem)?;
        }
        Ok(())
    }
}

/// In each of these, `side` is 0 for the left wheel or a single one and 1 for the right, and `steering` is the angle
/// that the steering gives that wheel, in radians to the right.
impl AxleDef {
    /// How a wheel stands when the left and right wheels have risen by `travel`, in metres.
    pub fn wheel_pose(&self, side: usize, steering: f32, travel: [f32; 2]) -> WheelPose {
        let (axis, drop) = self.pointed(side, libm::sincosf(steering), travel);
        WheelPose { steering: libm::atan2f(axis.z, axis.x), lean: libm::asinf(-axis.y), axis, drop }
    }

    /// A wheel's steering axis in the body's axes: where it meets the ground, from the contact patch of a wheel that
    /// points ahead, and its direction upward.
    pub fn steering_axis(&self, side: usize) -> [Vec3; 2] {
        let (def, outward) = (&self.alignment, self.outward(side));
        let [back, inward] = [def.caster_deg, def.kingpin_deg].map(|angle| libm::tanf(angle.to_radians()));
        let trail = def.trail_m.unwrap_or(self.tyre.radius_m * back);
        [Vec3::new(-outward * def.scrub_m, 0.0, -trail), Vec3::new(-outward * inward, 1.0, back).normalize()]
    }

    /// The torque that turns a wheel to the right about its steering axis, in newton-metres. `force` is all that the
    /// road pushes it with, in the body's axes, and `aligning` is the tyre's own torque to the right.
    pub fn steering_torque(&self, side: usize, steering: f32, force: Vec3, aligning: f32) -> f32 {
        let (axis, lean) =
            (self.steering_axis(side), self.outward(side) * self.alignment.camber_deg.to_radians());
        let patch = self.steered(axis, libm::sincosf(steering), libm::sincosf(lean)).patch;
        axis[1].dot(Vec3::Y * aligning - patch.cross(force))
    }

    /// The most that steering up to `lock` pushes a wheel down, in metres.
    pub(super) fn most_drop(&self, side: usize, lock: f32) -> f32 {
        // The inner wheel turns further than the lock.
        let drop = |step: i8| {
            self.pointed(side, libm::sincosf(lock * self.steer * f32::from(step) / 4.0), [0.0; 2]).1
        };
        (-6..=6).map(drop).fold(0.0, f32::at_least)
    }

    /// 1 for a wheel on the right, -1 for one on the left, and 0 in the middle.
    fn outward(&self, side: usize) -> f32 {
        let right = self.wheel_offset(side);
        f32::from(right > 0.0) - f32::from(right < 0.0)
    }

    fn is_square(&self) -> bool {
        self.alignment == AlignmentDef::default() && self.suspension.solid.is_none()
    }

    /// A wheel's axis and its drop, given the sine and cosine of its steering.
    fn pointed(&self, side: usize, (sine, cosine): (f32, f32), travel: [f32; 2]) -> (Vec3, f32) {
        let (def, outward) = (&self.alignment, self.outward(side));
        let angle = |at_rest: f32, gain: f32| outward * (at_rest + gain * travel[side % 2]).to_radians();
        let beam = self.suspension.solid.map_or(0.0, |_| (travel[0] - travel[1]) / self.track_m);
        let lean =
            libm::sincosf((angle(def.camber_deg, def.camber_deg_m) + beam).within(-MOST_ANGLE, MOST_ANGLE));
        let (toe_sine, toe_cosine) =
            libm::sincosf(angle(def.toe_deg, def.toe_deg_m).within(-MOST_ANGLE, MOST_ANGLE));
        let (rise, drop) = if sine == 0.0 {
            (-lean.0, 0.0)
        } else {
            let steered = self.steered(self.steering_axis(side), (sine, cosine), lean);
            (steered.rise, steered.drop)
        };
        // A cambered wheel is less tall, and is set lower so that the vehicle keeps its height.
        let drop = drop + self.disc_radius() * (1.0 - libm::cosf(def.camber_deg.to_radians()));
        let level = (1.0 - rise * rise).at_least(0.0).sqrt();
        let (right, back) = (cosine * toe_cosine + sine * toe_sine, sine * toe_cosine - cosine * toe_sine);
        (Vec3::new(right * level, rise, back * level), drop)
    }

    /// Both angles are a sine and a cosine.
    fn steered(&self, [foot, up]: [Vec3; 2], (sine, cosine): (f32, f32), lean: (f32, f32)) -> Steered {
        let turned = |arm: Vec3| arm * cosine - up.cross(arm) * sine + up * (up.dot(arm) * (1.0 - cosine));
        let (disc, crown) = (self.disc_radius(), Vec3::Y * (self.tyre.width() / 2.0));
        let straight = Vec3::new(lean.0, lean.1, 0.0) * disc + crown - foot;
        let (hub, axis) = (turned(straight), turned(Vec3::new(lean.1, -lean.0, 0.0)));
        let spoke = (Vec3::Y - axis * axis.y).normalize_or_zero();
        Steered { patch: hub - spoke * disc - crown, drop: straight.y - hub.y, rise: axis.y }
    }

    /// From the hub to the middle of the tyre's round profile.
    fn disc_radius(&self) -> f32 {
        self.tyre.radius_m - self.tyre.width() / 2.0
    }
}

/// What never changes about how four wheels are pointed.
pub(super) struct Alignment {
    /// Their two axles' shares of the steering.
    steer: [f32; 2],
    /// How far right of the middle each is, in wheelbases, and the sign of that.
    offset: Lanes,
    outward: Lanes,
    /// A mask of the lanes that have a wheel.
    present: Lanes,
    /// The wheels that do more than turn about the vertical.
    tilted: Vec<WheelPlace>,
}

impl Alignment {
    /// Of the wheels in the group with this number.
    pub fn new(layout: &Layout, places: &[WheelPlace], group: usize, wheelbase: f32) -> Self {
        let places = || places.iter().filter(|place| place.slot / WIDTH == group);
        let of_each = |value: &dyn Fn(&WheelPlace) -> f32| {
            Lanes::from(
                [0, 1, 2, 3].map(|lane| places().find(|place| place.slot % WIDTH == lane).map_or(0.0, value)),
            )
        };
        Self {
            steer: [0, 1].map(|axle| layout.axles.get(2 * group + axle).map_or(0.0, |axle| axle.steer)),
            offset: of_each(&|place| place.right_m / wheelbase),
            outward: of_each(&|place| 1.0_f32.copysign(place.right_m)),
            present: of_each(&|_| 1.0).simd_gt(Lanes::ZERO),
            tilted: places().filter(|place| !layout.axles[place.axle].is_square()).copied().collect(),
        }
    }

    /// Sets each wheel's axis for a tick. `steering` is the road wheels' angle, in radians to the right.
    pub fn point(
        &self,
        layout: &Layout,
        steering: f32,
        (wheels, state): (&Wheels, &WheelsState),
        tick: &mut WheelsTick,
    ) {
        let [sine, cosine] = layout.steering.as_ref().map_or([Lanes::ZERO, Lanes::ONE], |def| {
            let tangent = |steer: f32| if steer == 0.0 { 0.0 } else { libm::tanf(steering * steer) };
            let (first, second) = (tangent(self.steer[0]), tangent(self.steer[1]));
            def.wheel_directions(
                Lanes::from([first, first, second, second]) + state.toe() * self.outward,
                self.offset,
            )
        });
        tick.axis = Vec3Lanes { x: cosine & self.present, y: Lanes::ZERO, z: sine & self.present };
        for place in &self.tilted {
            let (lane, travel) =
                (place.slot % WIDTH, wheels.suspension.travel(&state.suspension, tick.travel).to_array());
            let (direction, left) = ((sine.as_array()[lane], cosine.as_array()[lane]), lane - lane % 2);
            let (axis, drop) =
                layout.axles[place.axle].pointed(lane % 2, direction, [travel[left], travel[left + 1]]);
            tick.axis.set(lane, axis);
            tick.suspension.drop.as_mut_array()[lane] = drop;
        }
    }
}

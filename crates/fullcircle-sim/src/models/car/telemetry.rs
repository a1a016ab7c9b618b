//! What the ground did to each wheel in a tick, for force feedback, instruments and tuning.

use super::{Layout, WheelPlace};
use crate::level::SurfaceId;
use crate::model::{Frame, TickContext};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH};
use crate::{EntityId, Vec3};

/// Slip is reckoned against no less than this speed, in metres a second, since at rest it has no meaning.
const CREEPING: f32 = 1.0;

/// The [telemetry](crate::World::request_telemetry) of whatever has wheels or tracks. Each figure is the mean of what the
/// step applied in the substeps of one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CarForces {
    /// Newton-metres with which the road turns the driver's wheel to the right, with no power steering.
    pub steering_torque: f32,
    /// Front to back, and left before right.
    pub wheels: Vec<WheelForces>,
}

/// What the ground did to one wheel. Forces are in newtons.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WheelForces {
    /// Along the ground's normal. It is 0 in the air.
    pub load: f32,
    /// Along the ground, the way that the wheel points.
    pub longitudinal: f32,
    /// Along the ground, to the wheel's right.
    pub lateral: f32,
    /// All three together, in world axes.
    pub force: Vec3,
    /// Where that acts, from the centre of mass in the vehicle's axes.
    pub point: Vec3,
    /// Newton-metres with which the tyre turns itself to the right.
    pub aligning_torque: f32,
    /// How much faster the tread turns than the wheel rolls, as a share of the latter: -1 when it is locked.
    pub slip_ratio: f32,
    /// Radians that it points to the right of where it is going.
    pub slip_angle: f32,
    /// Radians to the right.
    pub steering: f32,
    /// Radians that its top leans to the right, in the vehicle's axes.
    pub camber: f32,
    /// Which of the level's surfaces it stands on, if it stands on the level.
    pub surface: Option<SurfaceId>,
    /// What it stands on, if that is an entity.
    pub entity: Option<EntityId>,
}

/// Four wheels in one substep, in the body's axes.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// What each wheel spins about.
    pub axis: Vec3Lanes,
    /// To the contact patch.
    pub arm: Vec3Lanes,
    pub force: Vec3Lanes,
    pub load: Lanes,
    /// Both are along the wheel, then across it.
    pub traction: [Lanes; 2],
    pub slip_velocity: [Lanes; 2],
    /// The hub's velocity along the wheel.
    pub hub: Lanes,
    /// To the left.
    pub aligning: Lanes,
}

/// One tick's samples of four wheels. Only a vehicle whose telemetry is wanted has any of these.
#[derive(Default)]
pub(super) struct Gauge {
    grounds: [(Option<SurfaceId>, Option<EntityId>); WIDTH],
    samples: Vec<(Sample, Frame)>,
}

impl Gauge {
    /// One for each group of wheels, or none.
    #[inline]
    pub fn all(places: &[WheelPlace], context: &TickContext) -> Vec<Self> {
        let mut gauges = Vec::new();
        if context.wants_telemetry() {
            for (place, hit) in places.iter().zip(context.probes()) {
                gauges.resize_with(place.slot / WIDTH + 1, Self::default);
                gauges[place.slot / WIDTH].grounds[place.slot % WIDTH] =
                    hit.map_or((None, None), |hit| (hit.surface(), context.entity_at(&hit)));
            }
        }
        gauges
    }

    #[cold]
    pub fn add(&mut self, sample: Sample, frame: &Frame) {
        self.samples.push((sample, *frame));
    }

    fn mean(&self, lane: usize, of: impl Fn(&Sample) -> Lanes) -> f32 {
        self.samples.iter().map(|(sample, _)| of(sample).as_array()[lane]).sum::<f32>()
            / self.samples.len() as f32
    }

    fn mean_vector(&self, of: &dyn Fn(&Sample, &Frame) -> Vec3) -> Vec3 {
        self.samples.iter().map(|(sample, frame)| of(sample, frame)).sum::<Vec3>() / self.samples.len() as f32
    }

    fn wheel(&self, lane: usize) -> WheelForces {
        let load = self.mean(lane, |sample| sample.load);
        let axis = self.mean_vector(&|sample, _| sample.axis.get(lane));
        let (steering, camber) =
            (libm::atan2f(axis.z, axis.x), libm::atan2f(-axis.y, libm::hypotf(axis.x, axis.z)));
        let point = self.mean_vector(&|sample, _| sample.arm.get(lane));
        if load <= 0.0 {
            return WheelForces { point, steering, camber, ..WheelForces::default() };
        }
        let [longitudinal, lateral] = [0, 1].map(|way| self.mean(lane, |sample| sample.traction[way]));
        let speed = self.mean(lane, |sample| sample.hub.abs()).at_least(CREEPING);
        let [slip_ratio, sideways] =
            [0, 1].map(|way| self.mean(lane, |sample| sample.slip_velocity[way]) / speed);
        let (surface, entity) = self.grounds[lane];
        WheelForces {
            load,
            longitudinal,
            lateral,
            force: self.mean_vector(&|sample, frame| frame.to_world(sample.force.get(lane))),
            point,
            aligning_torque: -self.mean(lane, |sample| sample.aligning),
            slip_ratio,
            slip_angle: libm::atanf(sideways),
            steering,
            camber,
            surface,
            entity,
        }
    }
}

impl CarForces {
    pub(super) fn new(layout: &Layout, places: &[WheelPlace], gauges: &[Gauge]) -> Self {
        let (mut moment, mut wheels) = (0.0, Vec::with_capacity(places.len()));
        for place in places {
            let (gauge, lane, axle) =
                (&gauges[place.slot / WIDTH], place.slot % WIDTH, &layout.axles[place.axle]);
            let wheel = wheels.push_mut(gauge.wheel(lane));
            let force = gauge.mean_vector(&|sample, _| sample.force.get(lane));
            moment +=
                axle.steer * axle.steering_torque(lane % 2, wheel.steering, force, wheel.aligning_torque);
        }
        let steering_torque =
            layout.steering.as_ref().map_or(0.0, |steering| moment / steering.wheel_ratio());
        Self { steering_torque, wheels }
    }
}

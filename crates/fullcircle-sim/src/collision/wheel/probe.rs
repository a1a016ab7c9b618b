//! A wheel as a model declares it, and the room that it takes.

use parry3d::bounding_volume::Aabb;

use super::PosedWheel;
use crate::chassis::Probe;
use crate::check::{self, Checked, in_range};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH};
use crate::{Quat, Vec3};

/// A track that is pushed up between two wheels sags at this slope from where it is pushed.
const SAG: f32 = 0.15;
/// Ground is gathered this share of the radius further out, for a wheel that steers or leans during the tick.
const SLACK: f32 = 0.2;

/// A wheel on a strut that runs along the entity's up, for [`Setup::wheel`](crate::model::Setup::wheel).
///
/// Its tyre's profile is a half circle. All lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelProbe {
    /// The arm to its hub at rest.
    pub hub: Vec3,
    /// From 0.01 to 3.
    pub radius: f32,
    /// From a hundredth of the radius to twice the radius.
    pub width: f32,
    /// How far the hub can rise, up to 10.
    pub bump: f32,
    /// How far it can drop, up to 10.
    pub droop: f32,
    /// Its sides are turned to the right by this share of the model's field `steering`, which is in radians.
    pub steer: f32,
    /// For a wheel in a track: from its hub to the hubs before and after it. An edge under the track lifts the wheel.
    pub track: [Option<Vec3>; 2],
}

impl WheelProbe {
    /// A wheel that does not steer, and is in no track.
    pub fn new(hub: Vec3, radius: f32, width: f32, [bump, droop]: [f32; 2]) -> Self {
        Self { hub, radius, width, bump, droop, steer: 0.0, track: [None; 2] }
    }

    pub(crate) fn check(&self) -> Checked {
        check::place("wheel.hub", self.hub.into())?;
        in_range("wheel.radius", self.radius, 0.01..=3.0)?;
        in_range("wheel.width", self.width, self.radius / 100.0..=2.0 * self.radius)?;
        in_range("wheel.bump", self.bump, 0.0..=10.0)?;
        in_range("wheel.droop", self.droop, 0.0..=10.0)?;
        in_range("wheel.steer", self.steer, -1.0..=1.0)?;
        self.track.iter().flatten().try_for_each(|next| in_range("wheel.track", next.length(), 0.0..=100.0))
    }

    /// A track's slant down from a raised wheel is borne by the wheel at its foot.
    fn belts(&self) -> [Option<Vec3>; 2] {
        self.track
            .map(|next| next.filter(|next| next.y >= 0.0).map(|next| next + Vec3::Y * (SAG * next.length())))
    }

    /// From its body's centre of mass, with an axis that is in the body's axes.
    pub(crate) fn posed(&self, rotation: Quat, axis: Vec3) -> PosedWheel {
        PosedWheel {
            hub: rotation * self.hub,
            up: rotation * Vec3::Y,
            axis: rotation * axis,
            core: self.radius - self.width / 2.0,
            crown: self.width / 2.0,
            belts: self.belts().map(|belt| belt.map(|belt| rotation * belt)),
        }
    }

    pub(crate) fn axis(&self, steering: f32) -> Vec3 {
        let (sine, cosine) = libm::sincosf(self.steer * steering);
        Vec3::new(cosine, 0.0, sine)
    }

    /// All that it can touch from its hub at rest, in its own axes.
    pub(super) fn room(&self) -> Aabb {
        let slack = SLACK * self.radius * if self.steer == 0.0 { 0.5 } else { 1.0 };
        let half = Vec3::new(self.width / 2.0 + slack, self.radius, self.radius);
        let mut hubs = Aabb::new(Vec3::NEG_Y * self.droop, Vec3::Y * self.bump);
        self.belts().into_iter().flatten().for_each(|belt| hubs.take_point(belt));
        Aabb::new(hubs.mins - half, hubs.maxs + half)
    }

    /// The same in the body's axes, however it is steered.
    pub(crate) fn bounds(&self) -> Aabb {
        let mut room = self.room().translated(self.hub);
        if self.steer != 0.0 {
            room.mins.x = room.mins.x.at_most(self.hub.x - self.radius);
            room.maxs.x = room.maxs.x.at_least(self.hub.x + self.radius);
        }
        room
    }
}

/// The probes of up to four wheels, one in each lane. Spare lanes repeat the last.
pub(crate) struct Struts {
    pub(super) count: usize,
    pub(super) tops: Vec3Lanes,
    /// At rest.
    pub(super) to_ground: Lanes,
    pub(super) length: Lanes,
}

impl Struts {
    /// One for each four probes, or `None` where any of those is a plain ray.
    pub fn all(probes: &[Probe]) -> Vec<Option<Self>> {
        let of = |probes: &[Probe]| {
            let mut struts = Self {
                count: probes.len(),
                tops: Vec3Lanes::default(),
                to_ground: Lanes::ZERO,
                length: Lanes::ZERO,
            };
            for lane in 0..WIDTH {
                let probe = &probes[lane.min(probes.len() - 1)];
                let wheel = probe.wheel.as_ref()?;
                struts.tops.set(lane, probe.origin);
                struts.to_ground.as_mut_array()[lane] = wheel.radius + wheel.bump;
                struts.length.as_mut_array()[lane] = probe.length;
            }
            Some(struts)
        };
        probes.chunks(WIDTH).map(of).collect()
    }
}

//! Zones: regions of the level that act on what is in them.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::partitioning::Bvh;
use parry3d::shape::SharedShape;
use serde::{Deserialize, Serialize};

use super::def::check_place;
use super::group::tree;
use super::{Level, each, padded};
use crate::check::{self, Checked, Under, all_in_range, in_range, require};
use crate::collision::shape::rotation_from_degrees;
use crate::{Body, Conditions, DVec3, Layers, Quat, Scales, Shape, Vec3};

/// The most zones in a level.
pub const MAX_ZONES: usize = 4096;
/// The longest that a boost lasts after its zone, in seconds.
pub(crate) const LONGEST_BOOST: f32 = 60.0;
/// In metres a second squared.
const HARDEST: f32 = 1000.0;

/// A zone's place in [`LevelDef::zones`](super::LevelDef::zones).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ZoneId(pub u16);

/// A region that acts on the vehicles, characters and loose objects in it, such as a boost pad. With no effect, it is
/// there for models and sounds to notice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ZoneDef {
    /// What the game calls it. Several zones may have the same name.
    pub name: String,
    /// The region.
    pub shape: Shape,
    /// Where its centre is.
    pub at_m: [f64; 3],
    /// How it is turned: about Z first, then X, then Y. Its own forward is -Z.
    #[serde(default)]
    pub rotation_deg: [f32; 3],
    /// It acts on whatever a body with these layers would meet.
    #[serde(default)]
    pub layers: Layers,
    /// It is there only while the game's value with this number, from 0 to 15, is not zero.
    #[serde(default)]
    pub while_value: Option<u8>,
    /// Makes it a boost pad.
    #[serde(default)]
    pub boost: Option<ZoneBoost>,
    /// Multiplies the power, grip and so on of what is in it.
    #[serde(default)]
    pub scales: Option<Scales>,
    /// Drags speed down.
    #[serde(default)]
    pub slow: Option<ZoneSlow>,
    /// Makes it a jump pad.
    #[serde(default)]
    pub jump: Option<ZoneJump>,
}

/// Speeds a body up, whatever its mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ZoneBoost {
    /// Up to 1,000.
    pub acceleration_m_s2: f32,
    /// It adds nothing beyond this speed along its direction.
    pub speed_m_s: f32,
    /// How long it goes on after the body has left the zone, up to 60. Left out, it is 0.
    #[serde(default)]
    pub lasts_s: f32,
    /// Its direction. Left out, it is the zone's.
    #[serde(default)]
    pub along: BoostAlong,
}

/// The direction of a [`ZoneBoost`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BoostAlong {
    /// The zone's own -Z.
    #[default]
    Zone,
    /// The way that a vehicle or a character faces, or that a loose object moves across the zone.
    Vehicle,
}

/// Slows a body down, whatever its mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ZoneSlow {
    /// Up to 1,000.
    pub deceleration_m_s2: f32,
    /// It takes nothing off below this speed. Left out, it is 0.
    #[serde(default)]
    pub speed_m_s: f32,
}

/// Launches a body once, as it enters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ZoneJump {
    /// Right, up and back, in the zone's axes. The body leaves at least this fast in that direction.
    pub velocity_m_s: [f32; 3],
    /// Whether the body leaves with just that velocity, so that all land in the same place. Otherwise it keeps its
    /// speed across that direction.
    #[serde(default)]
    pub exact: bool,
}

impl ZoneDef {
    /// From its own axes to the level's.
    pub fn rotation(&self) -> Quat {
        rotation_from_degrees(self.rotation_deg).unwrap_or_default()
    }
}

impl ZoneBoost {
    fn check(&self) -> Checked {
        in_range("acceleration_m_s2", self.acceleration_m_s2, 0.01..=HARDEST)?;
        in_range("speed_m_s", self.speed_m_s, 0.01..=Body::MAX_SPEED)?;
        in_range("lasts_s", self.lasts_s, 0.0..=LONGEST_BOOST)
    }
}

impl ZoneSlow {
    fn check(&self) -> Checked {
        in_range("deceleration_m_s2", self.deceleration_m_s2, 0.01..=HARDEST)?;
        in_range("speed_m_s", self.speed_m_s, 0.0..=Body::MAX_SPEED)
    }
}

impl ZoneJump {
    fn check(&self) -> Checked {
        all_in_range("velocity_m_s", &self.velocity_m_s, -Body::MAX_SPEED..=Body::MAX_SPEED)?;
        require(Vec3::from(self.velocity_m_s).length() >= 0.01, "velocity_m_s", "give it some speed")
    }
}

fn check_scales(scales: &Scales) -> Checked {
    in_range("power", scales.power, 0.0..=4.0)?;
    in_range("grip", scales.grip, 1.0 / 64.0..=4.0)?;
    in_range("drag", scales.drag, 0.0..=16.0)?;
    in_range("steering", scales.steering, 0.0..=2.0)?;
    in_range("braking", scales.braking, 0.0..=4.0)
}

/// A checked [`ZoneDef`].
pub(crate) struct Zone {
    pub def: ZoneDef,
    pub shape: SharedShape,
    /// About its own centre.
    pub pose: Pose,
}

impl Zone {
    fn new(def: &ZoneDef) -> Checked<Self> {
        check::name("name", &def.name)?;
        check_place("at_m", &def.at_m)?;
        let values = 0..=Conditions::VALUES - 1;
        def.while_value.map_or(Ok(()), |index| in_range("while_value", usize::from(index), values))?;
        def.boost.as_ref().map_or(Ok(()), ZoneBoost::check).under("boost")?;
        def.scales.as_ref().map_or(Ok(()), check_scales).under("scales")?;
        def.slow.as_ref().map_or(Ok(()), ZoneSlow::check).under("slow")?;
        def.jump.as_ref().map_or(Ok(()), ZoneJump::check).under("jump")?;
        let pose = Pose::from_parts(Vec3::ZERO, rotation_from_degrees(def.rotation_deg)?);
        Ok(Self { def: def.clone(), shape: def.shape.build().under("shape")?, pose })
    }
}

/// A level's zones, and a search tree of them.
pub(crate) struct Zones {
    all: Vec<Zone>,
    tree: Bvh,
}

impl Zones {
    /// `None` if there are none.
    pub(super) fn new(defs: &[ZoneDef]) -> Checked<Option<Self>> {
        let all = each("zones", defs, MAX_ZONES, Zone::new)?;
        let bounds = |zone: &Zone| padded(zone.def.at_m.into(), &zone.shape.compute_aabb(&zone.pose));
        Ok((!all.is_empty()).then(|| Self { tree: tree(all.iter().map(bounds)), all }))
    }

    /// Those that may overlap a region around a place in the level, in no fixed order.
    pub fn near(&self, place: DVec3, region: &Aabb, found: &mut Vec<ZoneId>) {
        found.clear();
        found.extend(self.tree.intersect_aabb(&padded(place, region)).map(|index| ZoneId(index as u16)));
    }

    pub fn get(&self, id: ZoneId) -> Option<&Zone> {
        self.all.get(usize::from(id.0))
    }
}

impl Level {
    /// Every zone, in the order of their ids. A level that is streamed has them all from the start.
    pub fn zones(&self) -> impl Iterator<Item = (ZoneId, &ZoneDef)> {
        (0..).map(ZoneId).zip(self.zones.iter().flat_map(|zones| &zones.all).map(|zone| &zone.def))
    }

    /// The zone with this id.
    pub fn zone(&self, id: ZoneId) -> Option<&ZoneDef> {
        Some(&self.built_zones()?.get(id)?.def)
    }

    #[inline]
    pub(crate) fn built_zones(&self) -> Option<&Zones> {
        self.zones.as_deref()
    }
}

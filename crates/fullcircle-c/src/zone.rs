//! A level's zones: adding them, and listing them to draw.

use fullcircle::sim::level::{BoostAlong, ZoneBoost, ZoneDef, ZoneJump, ZoneSlow};
use fullcircle::sim::{DVec3, Layers, Vec3, def};

use crate::builder::{FcBuilder, add_checked, degrees, within};
use crate::conditions::FcScales;
use crate::error::{Failure, FcResult, guard};
use crate::level::FcLevel;
use crate::maths::FcVec3;
use crate::memory::{FcFlag, FcName, List, Out, Tagged, read_tagged};
use crate::numbers::unless_zero;
use crate::shape::{FcShape, FcTriangle};

/// A region that acts on the vehicles, characters and loose objects in it. An effect whose members are zero is left out.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcZone {
    pub size: u32,
    /// What the game calls it. Several zones may share one.
    pub name: FcName,
    /// The region, whose own forward is -Z. Its `size` need not be set.
    pub shape: FcShape,
    /// How hard a boost pad pushes, whatever the mass.
    pub boost_acceleration: f32,
    /// The speed beyond which that adds nothing.
    pub boost_speed: f32,
    /// How long it goes on after the pad, up to 60 s.
    pub boost_seconds: f32,
    /// Multiplies the power, grip and so on of what is in it.
    pub scales: FcScales,
    /// How hard it slows a body.
    pub slow_deceleration: f32,
    /// The speed at which that leaves off.
    pub slow_speed: f32,
    /// As a body enters, its speed this way is raised to this. It is in the zone's axes.
    pub jump_velocity: FcVec3,
    /// One bit for each layer that it is in. Default 1.
    pub layers: u32,
    /// One bit for each layer that it acts on. Default all.
    pub meets: u32,
    /// The boost is the way that a vehicle faces or a loose object moves, and not the zone's forward.
    pub boosts_along_vehicle: FcFlag,
    /// The body gets just the jump's velocity, so that all land in the same place.
    pub is_jump_exact: FcFlag,
    /// It is there only while the game's value with the number `while_value`, from 0 to 15, is not zero.
    pub is_switched: FcFlag,
    pub while_value: u8,
}

impl Tagged for FcZone {}

impl FcZone {
    fn export(zone: &ZoneDef, level_origin: DVec3) -> Self {
        let (boost, slow) = (zone.boost.unwrap_or_default(), zone.slow.unwrap_or_default());
        let jump = zone.jump.unwrap_or_default();
        Self {
            size: 0,
            name: zone.name.as_str().into(),
            shape: FcShape::export(&zone.shape, level_origin + DVec3::from(zone.at_m), zone.rotation()),
            boost_acceleration: boost.acceleration_m_s2,
            boost_speed: boost.speed_m_s,
            boost_seconds: boost.lasts_s,
            scales: zone.scales.map(Into::into).unwrap_or_default(),
            slow_deceleration: slow.deceleration_m_s2,
            slow_speed: slow.speed_m_s,
            jump_velocity: Vec3::from(jump.velocity_m_s).into(),
            layers: zone.layers.is_in,
            meets: zone.layers.meets,
            boosts_along_vehicle: (boost.along == BoostAlong::Vehicle).into(),
            is_jump_exact: jump.exact.into(),
            is_switched: zone.while_value.is_some().into(),
            while_value: zone.while_value.unwrap_or(0),
        }
    }

    /// All but its name and its region.
    fn effects(&self) -> ZoneDef {
        fn given<T: Default + PartialEq>(effect: T) -> Option<T> {
            (effect != T::default()).then_some(effect)
        }
        let mut layers = Layers::default();
        unless_zero(&mut layers.is_in, self.layers);
        unless_zero(&mut layers.meets, self.meets);
        def!(ZoneDef {
            layers,
            while_value: (self.is_switched != 0).then_some(self.while_value),
            boost: given(def!(ZoneBoost {
                acceleration_m_s2: self.boost_acceleration,
                speed_m_s: self.boost_speed,
                lasts_s: self.boost_seconds,
                along: if self.boosts_along_vehicle != 0 { BoostAlong::Vehicle } else { BoostAlong::Zone },
            })),
            scales: given(self.scales).map(Into::into),
            slow: given(def!(ZoneSlow {
                deceleration_m_s2: self.slow_deceleration,
                speed_m_s: self.slow_speed
            })),
            jump: given(def!(ZoneJump {
                velocity_m_s: Vec3::from(self.jump_velocity).into(),
                exact: self.is_jump_exact != 0,
            })),
        })
    }
}

/// Adds a zone, and gives its number. A level has up to 4,096. Call it after loading a level, which brings its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_builder_add_zone(
    builder: FcBuilder,
    zone: *const FcZone,
    number: *mut u32,
) -> FcResult {
    builder.change_level(|level| {
        let (given, number) = (read_tagged(zone, "zone")?, Out::new(number, "number")?);
        let mut zone = given.effects();
        (zone.name, zone.shape) = (given.name.text("name")?, given.shape.shape()?);
        (zone.at_m, zone.rotation_deg) =
            (within(level, given.shape.position), degrees(given.shape.rotation)?);
        number.put(add_checked(level, |level| &mut level.zones, zone)?)
    })
}

/// Lists every zone, in the order of their numbers. A hull's points last as long as this handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_zones(
    level: FcLevel,
    items: *mut FcZone,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let level = level.get()?;
        List::tagged(items, capacity, count)?
            .fill(level.zones().map(|(_, zone)| FcZone::export(zone, level.origin())))
    })
}

/// Lists the triangles of a zone's shape, in the zone's own axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_zone_triangles(
    level: FcLevel,
    zone: u32,
    items: *mut FcTriangle,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let level = level.get()?;
        let found = level.zones().nth(zone as usize);
        let (_, found) = found.ok_or_else(|| Failure::not_found(format_args!("zone {zone}")))?;
        let triangles = found.shape.triangles().into_iter().map(|corners| FcTriangle::new(corners, 0));
        List::tagged(items, capacity, count)?.fill(triangles)
    })
}

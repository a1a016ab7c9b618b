//! The rigid part of a vehicle, and what is bolted to it.

use parry3d::math::Mat3;
use serde::{Deserialize, Serialize};

use super::{Chassis, Fittings, Ramp, RampDef};
use crate::check::{self, Checked, Under, all_in_range, count_in_range, in_range, require};
use crate::collision::shape::Collider;
use crate::joint::CouplingDef;
use crate::model::PartDef;
use crate::numeric::float::Limit;
use crate::{Layers, PlacedShape, Vec3};

/// Mass, shape, drag and fittings.
///
/// Every place in a vehicle is right, up and back from its datum: the point on the ground below the
/// centre of mass, or on a boat the keel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BodyDef {
    /// The whole vehicle, wheels included.
    pub mass_kg: f32,
    /// Above the ground, at rest.
    pub centre_of_mass_height_m: f32,
    /// Left out, it is that of a uniform box around the shapes.
    #[serde(default)]
    pub inertia_kg_m2: Option<InertiaDef>,
    /// The sum of mass times height times distance ahead, from the centre of mass. It is positive for a body that is
    /// high in front and low behind, and couples roll to yaw.
    #[serde(default)]
    pub product_of_inertia_kg_m2: f32,
    /// Frontal area times the drag coefficient.
    pub drag_area_m2: f32,
    /// The further area times drag coefficient that it shows from the side. Left out, a land vehicle or a boat that has
    /// drag takes it from its shapes, and any other has none.
    #[serde(default)]
    pub side_area_m2: Option<f32>,
    /// Of the bodywork on asphalt.
    pub friction: f32,
    /// The share of an impact's speed that comes back.
    pub restitution: f32,
    /// What it collides with.
    #[serde(default)]
    pub layers: Layers,
    /// What collides, and what floats.
    pub shapes: Vec<PlacedShape>,
    /// The share of the shapes' volume that keeps water out. Left out, it is 0.1, and a car sinks.
    #[serde(default = "leaky")]
    pub watertight: f32,
    /// Where the engine breathes. Under water there, it drowns. Left out, it never does.
    #[serde(default)]
    pub intake_m: Option<[f32; 3]>,
    /// Up to 64, the driver's first. Left out, there is one.
    #[serde(default = "one_seat")]
    pub seats: Vec<SeatDef>,
    /// Up to 32 places from which it can hold something.
    #[serde(default)]
    pub couplings: Vec<CouplingDef>,
    /// Where another's rope is tied. With none, it is tied to the nearest point of the shapes.
    #[serde(default)]
    pub tow_eyes_m: Vec<[f32; 3]>,
    /// Where another's hitch takes it. With none, it cannot be hitched.
    #[serde(default)]
    pub drawbar_m: Option<[f32; 3]>,
    /// A hinged plate to drive up.
    #[serde(default)]
    pub ramp: Option<RampDef>,
    /// Up to 16 custom models that are added to it, such as a turret.
    #[serde(default)]
    pub parts: Vec<PartDef>,
    /// Whether every player predicts it, however far away it is.
    #[serde(default)]
    pub always_predicted: bool,
    /// How a game can draw it. The step does not use this.
    #[serde(default)]
    pub look: Option<Look>,
}

impl Default for BodyDef {
    fn default() -> Self {
        Self {
            mass_kg: 0.0,
            centre_of_mass_height_m: 0.0,
            inertia_kg_m2: None,
            product_of_inertia_kg_m2: 0.0,
            drag_area_m2: 0.0,
            side_area_m2: None,
            friction: 0.0,
            restitution: 0.0,
            layers: Layers::default(),
            shapes: Vec::new(),
            watertight: leaky(),
            intake_m: None,
            seats: one_seat(),
            couplings: Vec::new(),
            tow_eyes_m: Vec::new(),
            drawbar_m: None,
            ramp: None,
            parts: Vec::new(),
            always_predicted: false,
            look: None,
        }
    }
}

/// A glTF model, and how it lies in the vehicle.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Look {
    /// As the vehicle file names it. A client gets this from the server, so it must not trust it as a path.
    pub file: String,
    /// The scene is first scaled by this.
    pub scale: f32,
    /// Then turned to the left by this.
    pub heading_deg: f32,
    /// And then moved by this, to be measured from the datum.
    pub at_m: [f32; 3],
    /// The node of each wheel, from front to back and left before right.
    pub wheels: Vec<String>,
}

impl Look {
    fn check(&self) -> Checked {
        require(
            self.file.len() <= 1024 && !self.file.chars().any(char::is_control),
            "file",
            "use up to 1,024 bytes of printable text",
        )?;
        in_range("scale", self.scale, 1e-4..=1e4)?;
        in_range("heading_deg", self.heading_deg, -360.0..=360.0)?;
        all_in_range("at_m", &self.at_m, -1e5..=1e5)?;
        count_in_range("wheels", self.wheels.len(), 0..=32)?;
        self.wheels.iter().try_for_each(|wheel| check::name("wheels", wheel))
    }
}

/// A place for one player.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SeatDef {
    /// What players call it.
    pub name: String,
    /// Where they sit.
    pub at_m: [f32; 3],
}

fn leaky() -> f32 {
    0.1
}

fn one_seat() -> Vec<SeatDef> {
    vec![SeatDef { name: "driver".into(), at_m: [0.0, 0.5, 0.0] }]
}

/// Moments of inertia about the centre of mass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct InertiaDef {
    /// About the long axis.
    pub roll: f32,
    /// About the axis across.
    pub pitch: f32,
    /// About the upright axis.
    pub yaw: f32,
}

impl BodyDef {
    /// Bodywork with one seat, no drag and no fittings. It sinks.
    pub fn new(mass_kg: f32, centre_of_mass_height_m: f32, shapes: Vec<PlacedShape>) -> Self {
        Self { mass_kg, centre_of_mass_height_m, shapes, friction: 0.4, restitution: 0.1, ..Self::default() }
    }

    fn check(&self) -> Checked {
        in_range("mass_kg", self.mass_kg, 1.0..=5_000_000.0)?;
        in_range("centre_of_mass_height_m", self.centre_of_mass_height_m, 0.005..=10.0)?;
        in_range("drag_area_m2", self.drag_area_m2, 0.0..=self.mass_kg / 10.0)?;
        in_range("side_area_m2", self.side_area_m2.unwrap_or(0.0), 0.0..=self.mass_kg / 10.0)?;
        in_range("friction", self.friction, 0.0..=2.0)?;
        in_range("restitution", self.restitution, 0.0..=1.0)?;
        in_range("watertight", self.watertight, 0.0..=1.0)?;
        self.look.as_ref().map_or(Ok(()), Look::check).under("look")
    }

    /// The inertia of each kilogram. `size` is that of the box around the shapes.
    fn gyration(&self, size: Vec3) -> Checked<Mat3> {
        let squares = size * size;
        let mut moments = (squares.element_sum() - squares) * (self.mass_kg / 12.0);
        if let Some(InertiaDef { roll, pitch, yaw }) = self.inertia_kg_m2 {
            for (axis, key, moment) in [(2, "roll", roll), (0, "pitch", pitch), (1, "yaw", yaw)] {
                let least = (0.1 * moments[axis]).at_most(self.mass_kg / 50.0);
                in_range(key, moment, least..=self.mass_kg * 2500.0).under("inertia_kg_m2")?;
                moments[axis] = moment;
            }
        }
        let (product, most) = (self.product_of_inertia_kg_m2, 0.7 * (moments.y * moments.z).sqrt());
        in_range("product_of_inertia_kg_m2", product, -most..=most)?;
        let mut gyration = Mat3::from_diagonal(moments / self.mass_kg);
        (gyration.y_axis.z, gyration.z_axis.y) = (product / self.mass_kg, product / self.mass_kg);
        Ok(gyration)
    }

    /// A place in the file, as an arm from the centre of mass.
    pub(super) fn arm(&self, field: &str, place: [f32; 3]) -> Checked<Vec3> {
        Ok(check::place(field, place)? - Vec3::Y * self.centre_of_mass_height_m)
    }

    fn fittings(&self) -> Checked<Fittings> {
        count_in_range("seats", self.seats.len(), 0..=64)?;
        count_in_range("tow_eyes_m", self.tow_eyes_m.len(), 0..=32)?;
        let seat = |(index, seat): (usize, &SeatDef)| {
            check::name("name", &seat.name).and(self.arm("at_m", seat.at_m)).under_item("seats", index)
        };
        let datum = Vec3::NEG_Y * self.centre_of_mass_height_m;
        Ok(Fittings {
            seats: self.seats.iter().enumerate().map(seat).collect::<Checked<_>>()?,
            eyes: self.tow_eyes_m.iter().map(|&eye| self.arm("tow_eyes_m", eye)).collect::<Checked<_>>()?,
            drawbar: self.drawbar_m.map(|place| self.arm("drawbar_m", place)).transpose()?,
            intake: self.intake_m.map(|place| self.arm("intake_m", place)).transpose()?,
            ramp: self.ramp.as_ref().map(|ramp| Ramp::new(ramp, self)).transpose().under("ramp")?,
            ..Fittings::with_couplings(&self.couplings, datum)?
        })
    }

    pub(crate) fn chassis(&self) -> Checked<Chassis> {
        self.check()?;
        let mut colliders = Collider::build_all(&self.shapes)?;
        for collider in &mut colliders {
            collider.pose.translation.y -= self.centre_of_mass_height_m;
        }
        Ok(Chassis {
            gyration: self.gyration(Collider::extent(&colliders).extents())?,
            friction: self.friction,
            restitution: self.restitution,
            layers: self.layers,
            watertight: self.watertight,
            fittings: self.fittings()?,
            ..Chassis::plain(self.mass_kg, colliders)
        })
    }
}

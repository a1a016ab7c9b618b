//! How high, how low and how far over a scenario file's vehicles get.

use fullcircle::sim::{EntityId, Vec3, World};
use serde_json::{Map, Value, json};

/// The extremes so far. They are NaN until there is a sample, which `min` and `max` then pass over.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    lowest: f64,
    highest: f64,
    most_tilt: f64,
}

impl Extent {
    pub const UNMEASURED: Self = Self { lowest: f64::NAN, highest: f64::NAN, most_tilt: f64::NAN };
    pub const ZERO: Self = Self { lowest: 0.0, highest: 0.0, most_tilt: 0.0 };

    /// One that has left the world keeps the extremes that it had.
    pub fn observe(&mut self, world: &World, id: EntityId) {
        let Some(body) = world.get(id).map(|entity| entity.state.body()) else { return };
        let (height, up) = (body.position.y - world.level().origin().y, (body.rotation * Vec3::Y).as_dvec3());
        let tilt = up.x.hypot(up.z).atan2(up.y).to_degrees();
        *self = self.with(Self { lowest: height, highest: height, most_tilt: tilt });
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            most_tilt: self.most_tilt.max(other.most_tilt),
        }
    }

    pub fn figures(self) -> Map<String, Value> {
        Map::from_iter([
            ("height_m".into(), json!({ "min": self.lowest, "max": self.highest })),
            ("tilt_deg".into(), json!({ "max": self.most_tilt })),
        ])
    }
}

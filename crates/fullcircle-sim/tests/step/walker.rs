//! Someone on foot among the presets, for tests to steer.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::character::{CharacterControls, CharacterDef, CharacterSignals};
use fullcircle_sim::level::LevelDef;
use fullcircle_sim::{Definition, EntityId, ModelDef, Shape, Vec3, def};

use crate::fleet::Fleet;
use crate::track::{flat, piece};

pub const RATES: [u32; 3] = [30, 60, 120];

pub fn person() -> Definition {
    Definition::new("person", ModelDef::Character(def!(CharacterDef { agile: true }).into()))
}

pub fn still() -> CharacterControls {
    CharacterControls::default()
}

pub fn walk(way: Vec3) -> CharacterControls {
    CharacterControls::towards(way)
}

pub fn run(way: Vec3) -> CharacterControls {
    CharacterControls { run: true, ..walk(way) }
}

pub fn jump() -> CharacterControls {
    CharacterControls { jump: true, ..still() }
}

/// Asphalt with boxes on it, each from its lowest corner to its highest.
pub fn with_blocks(blocks: impl IntoIterator<Item = [[f32; 3]; 2]>) -> LevelDef {
    let block = |corners: [[f32; 3]; 2]| {
        let [low, high] = corners.map(Vec3::from);
        piece(Shape::Box { size_m: (high - low).into() }, low.midpoint(high).as_dvec3().into())
    };
    def!(LevelDef { pieces: blocks.into_iter().map(block).collect(), ..flat(ASPHALT) })
}

/// At each tick rate, a fleet with someone standing at a place.
pub fn on_foot(level: LevelDef, at_m: [f64; 3]) -> [(Fleet, EntityId); 3] {
    RATES.map(|rate| {
        let mut fleet = Fleet::at_rate(level.clone(), [person()], rate);
        let id = fleet.stand("person", at_m);
        (fleet, id)
    })
}

impl Fleet {
    pub fn signals(&self, id: EntityId) -> CharacterSignals {
        CharacterSignals::new(self.kind(id), self.state(id)).unwrap()
    }

    pub fn place(&self, id: EntityId) -> Vec3 {
        self.body(id).position.as_vec3()
    }

    pub fn rate(&self) -> u32 {
        self.0.setting().tick_rate()
    }

    /// How often the last tick emitted an event.
    pub fn count(&self, event: &str) -> usize {
        self.0.events().iter().filter(|emitted| emitted.name == event).count()
    }
}

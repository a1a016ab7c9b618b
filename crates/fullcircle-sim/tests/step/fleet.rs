//! Any of the presets and props, by name, for tests to put together.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_assets::{preset, presets, props};
use fullcircle_sim::helicopter::HelicopterControls;
use fullcircle_sim::joint::{Anchor, Joint};
use fullcircle_sim::level::{LevelDef, Spawn, WaterDef, WaveDef};
use fullcircle_sim::model::Models;
use fullcircle_sim::{
    Body, Definition, Entity, EntityId, Input, Kind, ModelDef, Quat, Setting, SettingDef, State, Vec3, World,
    WorldError, def,
};

use crate::track::{flat, ground};

pub struct Fleet(pub World);

pub fn changed(name: &str, change: impl FnOnce(&mut ModelDef)) -> Definition {
    let mut definition = preset(name).unwrap();
    change(&mut definition.model);
    definition
}

/// Water whose surface is at 0, over a bed that is so deep.
pub fn lake(depth: f64, waves: &[WaveDef]) -> LevelDef {
    let water = def!(WaterDef {
        min_m: [-9e3, -100.0, -9e3],
        max_m: [9e3, 0.0, 9e3],
        current_m_s: [0.0; 2],
        waves: waves.to_vec(),
    });
    def!(LevelDef { waters: vec![water], ..ground(100.0, |_, _| (-depth, ASPHALT)) })
}

pub fn lever(collective: f32) -> HelicopterControls {
    HelicopterControls { collective, ..HelicopterControls::default() }
}

/// A new world with only the tick and these entities.
pub fn rebuilt<'a>(world: &World, entities: impl IntoIterator<Item = &'a Entity>) -> World {
    let mut rebuilt = World::at_tick(world.setting().clone(), world.tick());
    entities.into_iter().for_each(|entity| rebuilt.restore(entity.clone()).unwrap());
    rebuilt
}

fn with_built_in_kinds(level: LevelDef, own: Vec<Definition>) -> SettingDef {
    let mut definitions = [presets(), props()].concat();
    definitions.retain(|built_in| own.iter().all(|own| own.name != built_in.name));
    definitions.extend(own);
    SettingDef::new(level, definitions)
}

impl Fleet {
    pub fn on_asphalt() -> Self {
        Self::on(flat(ASPHALT), [])
    }

    /// `own` takes the place of built-in kinds with the same names.
    pub fn on<const N: usize>(level: LevelDef, own: [Definition; N]) -> Self {
        Self::at_rate(level, own, 60)
    }

    pub fn at_rate<const N: usize>(level: LevelDef, own: [Definition; N], tick_rate: u32) -> Self {
        let def = def!(SettingDef { tick_rate, ..with_built_in_kinds(level, own.into()) });
        Self(World::new(Setting::new(def).unwrap()))
    }

    /// As [`Fleet::on`], with custom models.
    pub fn with(models: Models, level: LevelDef, own: Vec<Definition>) -> Self {
        Self(World::new(Setting::with_models(with_built_in_kinds(level, own), models).unwrap()))
    }

    pub fn stand(&mut self, name: &str, at_m: [f64; 3]) -> EntityId {
        let setting = self.0.setting().clone();
        let kind = setting.kind_named(name).unwrap();
        self.0
            .spawn(
                kind,
                setting.level().stand(setting.kind(kind).unwrap(), &Spawn { at_m, heading_deg: 0.0 }),
            )
            .unwrap()
    }

    /// Stands something on a deck, at a place as in the carrier's file.
    pub fn load(&mut self, name: &str, carrier: EntityId, place: [f32; 3]) -> EntityId {
        let (setting, deck) = (self.0.setting().clone(), self.body(carrier));
        let kind = setting.kind_named(name).unwrap();
        let datum = self.kind(carrier).definition().model.body().unwrap().centre_of_mass_height_m;
        let arm = Vec3::from(place) + Vec3::Y * (setting.kind(kind).unwrap().standing_height() - datum);
        self.0
            .spawn(kind, Body { position: deck.position + (deck.rotation * arm).as_dvec3(), ..deck })
            .unwrap()
    }

    pub fn kind(&self, id: EntityId) -> &Kind {
        self.0.setting().kind(self.0.get(id).unwrap().kind).unwrap()
    }

    pub fn state(&self, id: EntityId) -> &State {
        &self.0.get(id).unwrap().state
    }

    pub fn body(&self, id: EntityId) -> Body {
        self.state(id).body()
    }

    pub fn speed(&self, id: EntityId) -> f32 {
        self.body(id).velocity.length()
    }

    pub fn read(&self, id: EntityId, field: &str) -> f64 {
        self.kind(id).schema().read(self.state(id), field).next().unwrap()
    }

    /// Where one entity is in the axes of another.
    pub fn place_on(&self, id: EntityId, carrier: EntityId) -> Vec3 {
        let (body, deck) = (self.body(id), self.body(carrier));
        deck.rotation.inverse() * (body.position - deck.position).as_vec3()
    }

    pub fn throw(&mut self, id: EntityId, height: f64, velocity: Vec3) {
        let position = self.body(id).position.with_y(height);
        self.0.set_body(id, Body { velocity, ..Body::at(position, Quat::IDENTITY) }).unwrap();
    }

    pub fn attach(&mut self, holder: EntityId, coupling: &str, to: EntityId) -> Result<(), WorldError> {
        self.0.attach(holder, self.kind(holder).coupling_named(coupling).unwrap(), Anchor::Entity(to))
    }

    pub fn joint(&self, holder: EntityId) -> Option<Joint> {
        self.kind(holder).joints(self.state(holder)).next()
    }

    /// Drives one entity, and shows `watch` every tick.
    pub fn watch(
        &mut self,
        seconds: f64,
        id: EntityId,
        input: impl Into<Input>,
        mut watch: impl FnMut(&Self),
    ) {
        let input = input.into();
        for _ in 0..self.0.setting().ticks_in(seconds) {
            self.0.step(&[(id, input)]);
            watch(self);
        }
    }

    pub fn drive(&mut self, seconds: f64, id: EntityId, input: impl Into<Input>) {
        self.watch(seconds, id, input, |_| {});
    }

    pub fn wait(&mut self, seconds: f64) {
        (0..self.0.setting().ticks_in(seconds)).for_each(|_| self.0.step(&[]));
    }

    pub fn is_all_asleep(&self) -> bool {
        self.0.awake().len() == 0
    }
}

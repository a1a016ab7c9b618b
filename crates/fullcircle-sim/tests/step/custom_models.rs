//! Models of a game's own, for tests to build.

use std::collections::BTreeMap;

use fullcircle_sim::model::{
    CustomDef, CustomModel, Effects, Event, Field, Fields, Forces, Hit, Model, PartDef, ProbeId, Product,
    Settings, Setup, TickContext,
};
use fullcircle_sim::vehicle::{BodyDef, DamageDef};
use fullcircle_sim::{DefError, Definition, ModelDef, PlacedShape, Shape, Vec3, controls, def};

pub type NoSettings = BTreeMap<String, f32>;

/// A box of 200 kg called `sled`, with a custom model.
pub fn sled(behaviour: &str) -> Definition {
    let hull = def!(PlacedShape { at_m: [0.0, 0.5, 0.0], ..Shape::Box { size_m: [2.0, 0.4, 2.0] }.into() });
    let def = def!(CustomDef {
        behaviour: behaviour.into(),
        settings: Settings::default(),
        body: BodyDef::new(200.0, 0.5, vec![hull]),
        damage: Some(DamageDef::new(15.0, 60.0)),
    });
    Definition::new("sled", ModelDef::Custom(def.into()))
}

pub fn part(behaviour: &str) -> PartDef {
    def!(PartDef {
        name: "extra".into(),
        behaviour: behaviour.into(),
        seat: 0,
        settings: Settings::default()
    })
}

controls! {
    pub struct SkimmerControls { steer: Stick, thrust: Lever, }
    buttons { zap, unload, }
}

/// Hovers on four probes, looks 6 m ahead, zaps what it sees, and drops crates.
pub struct Skimmer {
    pads: Vec<(Vec3, ProbeId)>,
    cargo: Product,
}

#[derive(Default)]
pub struct SkimmerState {
    /// To what it sees, or 0.
    pub range: f32,
    pub sees_entity: bool,
    zapped: Event,
}

pub struct SkimmerTick {
    controls: SkimmerControls,
    pads: Vec<(Vec3, Hit)>,
    ahead: Option<Hit>,
    unloads: bool,
}

impl Model for Skimmer {
    type State = SkimmerState;
    type Tick = SkimmerTick;
    type Controls = SkimmerControls;

    fn initial(&self) -> SkimmerState {
        SkimmerState::default()
    }

    fn fields(&self, state: &mut SkimmerState, fields: &mut impl Fields) {
        fields.real(Field::real("range", "m", 12, 0.0, 100.0), &mut state.range);
        fields.flag("sees_entity", &mut state.sees_entity);
        fields.event("zapped", &mut state.zapped);
    }

    fn begin(
        &self,
        state: &mut SkimmerState,
        controls: SkimmerControls,
        context: &TickContext,
    ) -> SkimmerTick {
        let ahead = context.cast_ray(Vec3::NEG_Z, context.body().forward(), 100.0);
        state.range = ahead.map_or(0.0, |hit| hit.distance);
        state.sees_entity = ahead.is_some_and(|hit| context.entity_at(&hit).is_some());
        let pads = self.pads.iter().filter_map(|&(arm, probe)| Some((arm, context.probe(probe)?))).collect();
        let unloads = controls.unload && !context.last_controls::<SkimmerControls>().unload;
        SkimmerTick { controls, pads, ahead, unloads }
    }

    fn substep(&self, _: &mut SkimmerState, tick: &mut SkimmerTick, forces: &mut Forces) {
        for (arm, hit) in &tick.pads {
            let rising = (forces.velocity_at(*arm) - forces.velocity_of(hit)).dot(hit.normal);
            let lift = hit.normal * (981.0 * (1.0 - hit.distance) - 200.0 * rising);
            forces.push_at(lift, *arm);
            forces.push_on(hit, -lift);
        }
        let drag = forces.velocity().with_y(0.0) * 100.0;
        forces.push(forces.rotation() * Vec3::NEG_Z * 1000.0 * tick.controls.thrust - drag);
        forces.twist(Vec3::NEG_Y * 200.0 * tick.controls.steer - forces.angular_velocity() * 200.0);
    }

    fn end(&self, state: &mut SkimmerState, tick: &mut SkimmerTick, effects: &mut Effects) {
        if let Some(hit) = tick.ahead.filter(|_| tick.controls.zap) {
            effects.kick(&hit, effects.rotation() * Vec3::NEG_Z * 10.0);
            effects.harm(&hit, 0.5);
            state.zapped.emit();
        }
        if tick.unloads {
            effects.make(self.cargo, Vec3::Z * 2.0, effects.rotation() * Vec3::Z, 1.0);
        }
    }

    fn is_settled(&self, _: &SkimmerState, tick: &SkimmerTick) -> bool {
        tick.controls == SkimmerControls::default()
    }
}

impl CustomModel for Skimmer {
    const NAME: &str = "skimmer";
    const VERSION: u32 = 1;
    type Settings = NoSettings;

    fn new(_: NoSettings, setup: &mut Setup) -> Result<Self, DefError> {
        setup.reach(6.0)?;
        let corners = [[-0.9, -0.9], [-0.9, 0.9], [0.9, -0.9], [0.9, 0.9]].map(|[x, z]| Vec3::new(x, 0.0, z));
        let pads = corners
            .into_iter()
            .map(|arm| Ok((arm, setup.probe(arm, 1.0)?)))
            .collect::<Result<_, DefError>>()?;
        Ok(Self { pads, cargo: setup.product("crate")? })
    }
}

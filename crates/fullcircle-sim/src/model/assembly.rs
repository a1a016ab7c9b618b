//! A vehicle's own model and its parts, stepped as one.

use std::ops::Range;
use std::sync::Arc;

use super::{AnyModel, Effects, Forces, PackedAngles, Runner, Strike, Telemetry, TickContext};
use crate::Input;
use crate::numeric::float::Limit;
use crate::numeric::random::fold;
use crate::state::Field;
use crate::vehicle::Equipment;

/// One model of a kind, and its share of that kind's state, probes and input.
pub(crate) struct Module {
    pub model: Arc<dyn AnyModel>,
    /// What it is registered as, if it is a custom model.
    pub registered: Option<&'static str>,
    /// Its name, if it is a part.
    pub part: Option<String>,
    /// Among the values that follow the inputs.
    pub values: Range<usize>,
    pub fields: Vec<Field>,
    pub probes: Range<usize>,
    pub products: Range<usize>,
    /// Its place among the seats that have controls, and its axes and buttons in that seat's input.
    pub station: usize,
    pub axes: Range<usize>,
    pub buttons: Range<usize>,
    pub packed: Option<PackedAngles>,
    /// It is a part that only reads the axes and buttons of its vehicle's own model.
    pub shares_controls: bool,
}

impl Module {
    fn button_mask(&self) -> u16 {
        (1 << self.buttons.len()) - 1
    }

    /// Its own controls out of its seat's input.
    pub fn extract(&self, seat: Input) -> Input {
        let own = seat.buttons.unbounded_shr(self.buttons.start as u32) & self.button_mask();
        let buttons = own << Equipment::BUTTONS | Equipment::of(seat).buttons();
        let mut input = Input { buttons, ..Input::default() };
        input.axes[..self.axes.len()].copy_from_slice(&seat.axes[self.axes.clone()]);
        self.packed.map_or(input, |packed| packed.unpack(input))
    }

    /// Its own controls in this tick and the last. A loose object has no seat, and so none.
    fn inputs(&self, context: &TickContext) -> [Input; 2] {
        context.stations.get(self.station).copied().unwrap_or_default().map(|seat| self.extract(seat))
    }

    /// Its seat's input, with its own controls put in.
    pub fn insert(&self, mut seat: Input, own: Input) -> Input {
        if self.shares_controls {
            return seat;
        }
        let own = self.packed.map_or(own, |packed| packed.pack(own));
        let placed = |buttons: u16| (buttons & self.button_mask()).unbounded_shl(self.buttons.start as u32);
        seat.axes[self.axes.clone()].copy_from_slice(&own.axes[..self.axes.len()]);
        seat.buttons = seat.buttons & !placed(u16::MAX) | placed(own.buttons >> Equipment::BUTTONS);
        seat
    }
}

/// The vehicle's own model comes first.
pub(crate) struct Assembly {
    modules: Arc<[Module]>,
    runners: Vec<Box<dyn Runner>>,
}

impl Assembly {
    pub fn runner(modules: &Arc<[Module]>) -> Box<dyn Runner> {
        match &modules[..] {
            [built_in] => built_in.model.clone().runner(),
            _ => {
                let runners = modules.iter().map(|module| module.model.clone().runner()).collect();
                Box::new(Self { modules: modules.clone(), runners })
            }
        }
    }

    fn each(&mut self) -> impl Iterator<Item = (&Module, &mut Box<dyn Runner>)> {
        self.modules.iter().zip(&mut self.runners)
    }
}

impl Runner for Assembly {
    fn load(&mut self, values: &[i64]) {
        self.each().for_each(|(module, runner)| runner.load(&values[module.values.clone()]));
    }

    fn engine_share(&self) -> f32 {
        let shares = self.runners[1..].iter().map(|part| part.engine_share().within(0.0, 2.0));
        shares.product::<f32>().at_most(2.0)
    }

    fn begin(&mut self, context: &TickContext) -> f32 {
        let (engine_share, mut effort) = (self.engine_share(), 0.0);
        let scales = self.each().skip(1).fold(context.scales, |scales, (module, part)| {
            scales * part.scales(module.inputs(context)[0], context.is_held)
        });
        for (index, (module, runner)) in self.each().enumerate() {
            let [input, last_input] = module.inputs(context);
            let seed = if index == 0 { context.seed } else { fold(!context.seed, index as u64) };
            let hits = &context.hits[module.probes.clone()];
            let own = runner.begin(&TickContext {
                input,
                last_input,
                seed,
                hits,
                engine_share,
                scales,
                effort,
                ..*context
            });
            if index == 0 {
                effort = if own < 0.0 { own.at_least(-1.0) } else { own.within(0.0, 1.0) };
            }
        }
        effort
    }

    fn substep(&mut self, forces: &mut Forces) {
        for (module, runner) in self.each() {
            forces.is_guarded = module.registered.is_some();
            runner.substep(forces);
        }
    }

    fn strike(&mut self, strike: Strike) {
        self.runners.iter_mut().for_each(|runner| runner.strike(strike));
    }

    fn end(&mut self, effects: &mut Effects) {
        self.runners.iter_mut().for_each(|runner| runner.end(effects));
    }

    fn telemetry(&self, telemetry: &mut Telemetry) {
        self.runners.iter().for_each(|runner| runner.telemetry(telemetry));
    }

    fn finish(&mut self, values: &mut [i64], _: Option<&[Field]>) -> bool {
        self.each().fold(true, |is_settled, (module, runner)| {
            runner.finish(&mut values[module.values.clone()], Some(&module.fields)) && is_settled
        })
    }
}

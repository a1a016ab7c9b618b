//! Finding a model that is not a function of its state.

use std::fmt;

use crate::numeric::random::fold;
use crate::{Entity, EntityId, Input, Kind, Seat, World};

/// Each seat holds one input for this many ticks, so that a vehicle gets somewhere.
const HELD: u64 = 20;

/// Where two steps from the same state, with the same inputs, first parted.
#[derive(Clone, PartialEq, thiserror::Error)]
#[error(
    "at tick {tick}, field {field} of entity {entity} ({kind}) was {} and then {} from the same state and input{}",
    values[0], values[1], blame(models)
)]
#[non_exhaustive]
pub struct Divergence {
    /// The tick that was stepped.
    pub tick: u64,
    /// The entity that differs.
    pub entity: EntityId,
    /// The name of its kind.
    pub kind: String,
    /// The field, as [`Kind::path_of`] has it, or `exists` if only one step had the entity.
    pub field: String,
    /// What the two steps made of it.
    pub values: [f64; 2],
    /// The custom model that declares the field. For a field of the body, all that could have pushed it.
    pub models: Vec<&'static str>,
}

fn blame(models: &[&str]) -> String {
    match models {
        [] => String::new(),
        _ => format!(": the model {} depends on something besides its fields", models.join(" or ")),
    }
}

/// As it is displayed, since that is what `unwrap` shows.
impl fmt::Debug for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Steps a world with random inputs in every seat, and checks that a client would predict each tick exactly.
///
/// Each tick is stepped twice more, from the states alone and with every model built anew. That finds a model
/// that reads a global, a clock or a hash map's order, that remembers anything outside its fields, or that moves
/// otherwise when its telemetry is wanted. It runs on one machine, so it cannot find maths that differs between platforms.
///
/// ```
/// use fullcircle_sim::{KindId, Setting, SettingDef, World, self_check};
/// # use fullcircle_assets::{builtin_level, presets};
///
/// let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
/// let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
/// let mut world = World::new(setting);
/// world.spawn(KindId(0), start)?;
/// self_check(&mut world, 20, 1)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn self_check(world: &mut World, ticks: u64, seed: u64) -> Result<(), Box<Divergence>> {
    for tick in 0..ticks {
        let seats = world.entities().flat_map(|entity| {
            let stations = world.setting().known(entity.kind).schema().stations();
            stations.map(|index| Seat { entity: entity.id, index })
        });
        let inputs: Vec<_> = seats.map(|seat| (seat, random_input(seed, seat, tick / HELD))).collect();
        world.step_checked(&inputs)?;
    }
    Ok(())
}

fn random_input(seed: u64, seat: Seat, period: u64) -> Input {
    let bits = [seat.entity.0, seat.index.into(), period].into_iter().fold(seed, fold);
    // Each button is held a quarter of the time, so that one which stops the engine does not hide the rest.
    Input { axes: bits.to_le_bytes(), buttons: (fold(bits, 1) & fold(bits, 2)) as u16 }
}

impl World {
    /// As [`step_seats`](Self::step_seats), and checks that tick as [`self_check`] does. With this a test
    /// can steer a model into a case that random inputs would miss.
    pub fn step_checked(&mut self, inputs: &[(Seat, Input)]) -> Result<(), Box<Divergence>> {
        let before: Vec<Entity> = self.entities().cloned().collect();
        self.step_seats(inputs);
        // A model that can be built only once is still stepped again.
        let mut replay = Self::new(self.setting().rebuilt().unwrap_or_else(|_| self.setting().clone()));
        replay.restore_level(self.level().clone());
        _ = replay.set_conditions(*self.conditions());
        [false, true].into_iter().try_for_each(|wants_telemetry| {
            replay.reset(self.tick() - 1);
            before.iter().rev().for_each(|entity| _ = replay.restore(entity.clone()));
            before.iter().for_each(|entity| replay.request_telemetry(entity.id, wants_telemetry));
            replay.step_seats(inputs);
            let found =
                self.entities().chain(replay.entities()).filter_map(|entity| compare(self, &replay, entity));
            // One that is pushed differs too, so the culprit is the one with the fewest models to blame.
            found
                .min_by_key(|found| found.models.len().wrapping_sub(1))
                .map_or(Ok(()), |found| Err(found.into()))
        })
    }
}

fn compare(world: &World, replay: &World, entity: &Entity) -> Option<Divergence> {
    let (kind, id) = (world.setting().known(entity.kind), entity.id);
    let (field, values, models) = match [world.get(id), replay.get(id)] {
        [Some(first), Some(second)] => {
            let pairs = first.state.values().iter().zip(second.state.values()).enumerate();
            let differing = pairs.filter(|(_, (first, second))| first != second);
            let (at, (&first, &second)) =
                differing.min_by_key(|&(at, _)| kind.custom_model_of(at).is_none())?;
            let field = &kind.schema().fields()[at];
            let models =
                kind.custom_model_of(at).map_or_else(|| kind.custom_models().collect(), |model| vec![model]);
            (kind.path_of(field), [first, second].map(|steps| field.value(steps)), models)
        }
        found => {
            let maker =
                id.maker().and_then(|maker| world.get(maker)).map(|maker| world.setting().known(maker.kind));
            let models = [kind].into_iter().chain(maker).flat_map(Kind::custom_models).collect();
            ("exists".into(), found.map(|entity| f64::from(entity.is_some())), models)
        }
    };
    Some(Divergence { tick: world.tick(), entity: id, kind: kind.name().into(), field, values, models })
}

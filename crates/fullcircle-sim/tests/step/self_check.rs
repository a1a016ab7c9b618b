//! The self-check names a model that is not a function of its state.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::model::{CustomModel, Effects, Field, Fields, Forces, Model, Models, Setup, TickContext};
use fullcircle_sim::{DefError, Definition, Divergence, Vec3, self_check};

use crate::custom_models::*;
use crate::fleet::Fleet;
use crate::track::flat;
use crate::weapons::{fitted, fuel};

const HONEST: u8 = 0;
const GLOBAL: u8 = 1;
const HOARDER: u8 = 2;
const SHOVER: u8 = 3;
const QUITTER: u8 = 4;

/// Behaves for ten ticks, and then has one vice.
struct Cheat<const VICE: u8>(AtomicI32);

impl<const VICE: u8> Model for Cheat<VICE> {
    /// Its age, and a number.
    type State = [i32; 2];
    type Tick = i32;
    type Controls = ();

    fn initial(&self) -> [i32; 2] {
        [0; 2]
    }

    fn fields(&self, [age, luck]: &mut [i32; 2], fields: &mut impl Fields) {
        fields.whole(Field::whole("age", "ticks", 0, 1000), age);
        fields.whole(Field::whole("luck", "", 0, 1000), luck);
    }

    fn begin(&self, [age, luck]: &mut [i32; 2], (): (), context: &TickContext) -> i32 {
        static COUNTERS: [AtomicI32; 5] = [const { AtomicI32::new(0) }; 5];
        *age += 1;
        let count = || COUNTERS[usize::from(VICE)].fetch_add(1, Relaxed);
        match VICE {
            HONEST => *luck = (context.random(0) * 1000.0) as i32,
            // It keeps its age where a replay cannot find it. Stepping the same model twice would not show that.
            HOARDER if *age < 10 => self.0.store(*age, Relaxed),
            HOARDER => *luck = self.0.load(Relaxed),
            GLOBAL if *age >= 10 => *luck = count(),
            _ if *age >= 10 => return count(),
            _ => {}
        }
        -1
    }

    fn substep(&self, _: &mut [i32; 2], count: &mut i32, forces: &mut Forces) {
        if VICE == SHOVER && *count > 0 {
            forces.push(Vec3::Y * 1e4);
        }
    }

    fn end(&self, _: &mut [i32; 2], count: &mut i32, effects: &mut Effects) {
        if VICE == QUITTER && *count == 0 {
            effects.remove();
        }
    }

    fn is_settled(&self, _: &[i32; 2], _: &i32) -> bool {
        false
    }
}

impl<const VICE: u8> CustomModel for Cheat<VICE> {
    const NAME: &str = "cheat";
    const VERSION: u32 = 1;
    type Settings = NoSettings;

    fn new(_: NoSettings, _: &mut Setup) -> Result<Self, DefError> {
        Ok(Self(AtomicI32::new(0)))
    }
}

/// With a crate of a lower id on top, which differs too if the culprit pushes it.
fn check<const VICE: u8>(vehicle: Definition) -> Result<(), Box<Divergence>> {
    let name = vehicle.name.clone();
    let mut fleet = Fleet::with(Models::default().with::<Cheat<VICE>>(), flat(ASPHALT), vec![vehicle]);
    fleet.launch("crate", [0.0, 0.8, 0.0], Vec3::ZERO);
    fleet.stand(&name, [if name == "sled" { 0.0 } else { 9.0 }, 0.0, 0.0]);
    self_check(&mut fleet.0, 30, 0)
}

#[test]
fn randomness_from_the_step_passes() {
    check::<HONEST>(sled("cheat")).unwrap();
}

#[test]
fn a_global_counter_is_named_with_its_tick_and_field() {
    assert_eq!(
        check::<GLOBAL>(sled("cheat")).unwrap_err().to_string(),
        "at tick 10, field luck of entity 2 (sled) was 0 and then 1 from the same state and input: the model \
         cheat depends on something besides its fields"
    );
}

#[test]
fn a_part_that_hides_memory_in_itself_is_named_and_its_neighbour_is_not() {
    let found = check::<HOARDER>(fitted("saloon", [fuel(60.0), part("cheat")])).unwrap_err();
    assert_eq!(
        (found.tick, &*found.field, found.values, &*found.models),
        (10, "extra.luck", [9.0, 0.0], &["cheat"][..])
    );
}

#[test]
fn a_model_that_only_pushes_differently_is_named_and_not_what_it_pushes() {
    let found = check::<SHOVER>(sled("cheat")).unwrap_err();
    assert_eq!((found.tick, &*found.kind, &*found.models), (10, "sled", &["cheat"][..]));
}

#[test]
fn a_model_that_goes_in_only_one_of_two_steps_is_named() {
    let found = check::<QUITTER>(sled("cheat")).unwrap_err();
    assert_eq!((found.tick, &*found.field, found.values), (10, "exists", [0.0, 1.0]));
}

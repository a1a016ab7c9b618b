//! Asking the step to measure an entity.

use super::{EntityId, World};
use crate::model::Telemetry;

impl World {
    /// Starts or stops gathering an entity's [`Telemetry`], from the next step. It changes no state, and wakes nothing.
    /// The request lasts until a step ends without that entity.
    ///
    /// ```
    /// use fullcircle_sim::car::CarForces;
    /// use fullcircle_sim::{GRAVITY, KindId, Setting, SettingDef, World};
    /// # use fullcircle_assets::{builtin_level, presets};
    ///
    /// let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
    /// let kind = &setting.kinds()[0];
    /// let mut world = World::new(setting.clone());
    /// let car = world.spawn(KindId(0), setting.level().stand(kind, &setting.def().level.spawns[0]))?;
    /// world.request_telemetry(car, true);
    /// (0..120).for_each(|_| world.step(&[]));
    ///
    /// let forces: &CarForces = world.telemetry(car).and_then(|telemetry| telemetry.get()).unwrap();
    /// let load: f32 = forces.wheels.iter().map(|wheel| wheel.load).sum();
    /// assert!((load / (kind.mass() * GRAVITY) - 1.0).abs() < 0.01);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn request_telemetry(&mut self, id: EntityId, is_wanted: bool) {
        match is_wanted {
            true => _ = self.entities.telemetry.entry(id).or_default(),
            false => _ = self.entities.telemetry.remove(&id),
        }
    }

    /// What an entity's models measured when it was last stepped, if that was [asked for](Self::request_telemetry). A
    /// sleeper is not stepped, so it keeps what it had, and has none if it has slept since before the request.
    pub fn telemetry(&self, id: EntityId) -> Option<&Telemetry> {
        self.get(id).and(self.entities.telemetry.get(&id)?.as_ref())
    }

    pub(super) fn keep_telemetry(&mut self) {
        let mut kept = std::mem::take(&mut self.entities.telemetry);
        kept.extend(self.stepper.outcome.telemetry.drain(..).map(|(id, telemetry)| (id, Some(telemetry))));
        kept.retain(|&id, _| self.get(id).is_some());
        self.entities.telemetry = kept;
    }
}

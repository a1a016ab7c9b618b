//! The mass that walkers add to the vehicle that they sit in, and when it changes.

use fullcircle_sim::EntityId;

use super::current_match::Match;
use crate::kinds::kind_of;

/// When a vehicle feels that a walker has got in or out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weighing {
    /// In the next tick, as a client that asked for the change has predicted.
    AtOnce,
    /// Once the clients that predict the vehicle have been told. If there are none, that is at once.
    Announced,
}

impl Match {
    /// Gives a vehicle the mass of the walkers that are now in its seats.
    pub fn weigh(&mut self, vehicle: EntityId, weighing: Weighing) {
        let Some((entity, kind)) = self.world.get(vehicle).zip(kind_of(&self.world, vehicle)) else { return };
        let (setting, has) = (self.world.setting(), kind.occupants_mass(&entity.state));
        let aboard = self.seats.all_stowed().filter(|stowed| stowed.seat.entity == vehicle);
        let mass: f32 =
            aboard.filter_map(|stowed| setting.kind(stowed.entity.kind)).map(|kind| kind.seated_mass()).sum();
        let (last_due, will_have) = self.scheduled.last_occupants(vehicle).unwrap_or((0, has));
        if mass == will_have {
            return;
        }
        if weighing == Weighing::Announced && self.replication.is_predicted(vehicle) {
            let tick = last_due.max(self.world.tick() + self.schedule_lead());
            if self.scheduled.add_occupants((&self.world, &self.seats), (tick, vehicle), mass).is_ok() {
                return;
            }
        }
        // What has been announced still comes when it was due.
        let gain = mass - will_have;
        self.scheduled.shift_occupants((&self.world, &self.seats), vehicle, gain);
        if self.world.set_occupants(vehicle, (has + gain).max(0.0)).is_ok() {
            self.changes.note_edit(vehicle);
        }
    }

    /// As [`weigh`](Self::weigh), at once, for every vehicle with a walker in it.
    pub fn weigh_all(&mut self) {
        let vehicles: Vec<_> = self.seats.all_stowed().map(|stowed| stowed.seat.entity).collect();
        vehicles.into_iter().for_each(|vehicle| self.weigh(vehicle, Weighing::AtOnce));
    }
}

//! What a body remembers of zones. It has these fields only in a level that has some, or if its models read them.

use super::{Field, Role};
use crate::level::{LONGEST_BOOST, MAX_ZONES, ZoneId};

/// The most zones that a body is in at once.
pub(crate) const SLOTS: usize = 4;

/// A zone's id plus 1, or 0 for none.
const fn zone(name: &'static str) -> Field {
    Field::whole(name, "", 0, MAX_ZONES as i32)
}
const BOOST_LEFT: Field = Field::real("zone.boost_left", "s", 16, 0.0, LONGEST_BOOST as f64);

// Where each field is, after the slots.
const INSIDE_AT: usize = SLOTS;
const BOOST_AT: usize = SLOTS + 1;
const LEFT_AT: usize = SLOTS + 2;
/// Only what is driven has these: a count of entries for each slot.
pub(crate) const EVENTS_AT: usize = SLOTS + 3;

#[derive(Clone, Copy)]
pub(crate) struct ZoneState {
    /// A slot goes on naming a zone that has been left, for watchers who have yet to hear that it was entered.
    pub slots: [Option<ZoneId>; SLOTS],
    /// A bit for each slot.
    pub inside: u8,
    /// The zone whose boost goes on, and for how many more seconds.
    pub boost: Option<(ZoneId, f32)>,
}

impl ZoneState {
    pub fn fields(is_driven: bool) -> impl Iterator<Item = Field> {
        let shown = move |field: Field| if is_driven { field.watched(0) } else { field };
        let slots = (0..SLOTS).map(|slot| zone("zone.id").with_role(Role::Zone).of_part(slot));
        let rest = [Field::whole("zone.inside", "", 0, (1 << SLOTS) - 1), zone("zone.boost")];
        let events =
            (0..SLOTS).map(|slot| Field::counter("zone.entered", Role::Event, 8).watched(0).of_part(slot));
        slots.chain(rest).map(shown).chain([BOOST_LEFT]).chain(events.filter(move |_| is_driven))
    }

    pub fn has_field(path: &str) -> bool {
        Self::fields(true).any(|field| field.to_string() == path)
    }

    pub fn load(values: &[i64; EVENTS_AT]) -> Self {
        let id = |at: usize| u16::try_from(values[at] - 1).ok().map(ZoneId);
        let boost = id(BOOST_AT).map(|zone| (zone, BOOST_LEFT.value_f32(values[LEFT_AT])));
        Self { slots: std::array::from_fn(id), inside: values[INSIDE_AT] as u8, boost }
    }

    pub fn store(&self, values: &mut [i64]) {
        let number = |zone: Option<ZoneId>| zone.map_or(0, |zone| i64::from(zone.0) + 1);
        values[..SLOTS].copy_from_slice(&self.slots.map(number));
        (values[INSIDE_AT], values[BOOST_AT]) = (self.inside.into(), number(self.boost.map(|boost| boost.0)));
        values[LEFT_AT] = BOOST_LEFT.round_f32(self.boost.map_or(0.0, |boost| boost.1));
    }

    /// Those that it is in.
    pub fn zones(self) -> impl Iterator<Item = ZoneId> {
        (0..SLOTS).filter(move |slot| self.inside >> slot & 1 == 1).filter_map(move |slot| self.slots[slot])
    }

    /// Leaves each zone that it is no longer in.
    pub fn retain(&mut self, is_in: impl Fn(ZoneId) -> bool) {
        for slot in (0..SLOTS).filter(|&slot| !self.slots[slot].is_some_and(&is_in)) {
            self.inside &= !(1 << slot);
        }
    }

    /// Returns the slot that the zone takes, unless the body was in it already.
    pub fn enter(&mut self, zone: ZoneId) -> Option<usize> {
        let is_new = self.zones().all(|known| known != zone);
        let slot = (0..SLOTS).find(|slot| is_new && self.inside >> slot & 1 == 0)?;
        (self.slots[slot], self.inside) = (Some(zone), self.inside | 1 << slot);
        Some(slot)
    }
}

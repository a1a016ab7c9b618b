//! Changing the fields of another entity, as a pickup does.

use super::{BodyId, Effects, Field};
use crate::Kind;

/// The most changes that one entity makes in a tick.
const MOST_GIFTS: usize = 64;

/// A change to a field, in the field's unit. The result is rounded to its grid, and kept within its range.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gift {
    /// Adds so much, which may be negative.
    Add(f64),
    /// Sets it.
    Set(f64),
}

/// A gift that waits for the end of the tick. Entities are named by their solver bodies.
pub(crate) struct Given {
    giver: usize,
    pub taker: usize,
    /// The field's place in the taker's state.
    pub at: usize,
    gift: Gift,
}

impl Given {
    pub fn applied(&self, field: &Field, steps: i64) -> i64 {
        match self.gift {
            Gift::Add(amount) => field.steps(field.value(steps) + amount),
            Gift::Set(value) => field.steps(value),
        }
    }
}

impl Effects<'_> {
    /// Changes a field of any body that is stepped with this one, by its [path](Kind::path_of), such as `boost.charge`.
    /// It can be any that [`World::set_field`](crate::World::set_field) takes. Says whether it will be done: not if the
    /// body has no such field, the number is not finite, or this entity has given 64 times in this tick.
    ///
    /// Gifts are applied after every model has stored its state, in the order of the givers' ids and then of the calls.
    pub fn give(&mut self, body: BodyId, path: &str, gift: Gift) -> bool {
        let (Gift::Add(number) | Gift::Set(number)) = gift;
        let giver = self.impulses.own;
        let given = self.out.gifts.iter().rev().take_while(|given| given.giver == giver).count();
        let at = self
            .find_field(body, path)
            .filter(|_| number.abs() <= 1e18 && given < MOST_GIFTS)
            .map(|(_, at)| at);
        self.out.gifts.extend(at.map(|at| Given { giver, taker: body.index(), at, gift }));
        at.is_some()
    }

    /// A field that [`give`](Self::give) could change, and its value: as the tick began, with the gifts so far.
    pub fn recipient_field(&self, body: BodyId, path: &str) -> Option<(Field, f64)> {
        let (kind, at) = self.find_field(body, path)?;
        let (field, steps) =
            (kind.schema().fields()[at], self.entities[body.index() - 1].entity.state.values()[at]);
        let gifts = self.out.gifts.iter().filter(|given| (given.taker, given.at) == (body.index(), at));
        Some((field, field.value(gifts.fold(steps, |steps, given| given.applied(&field, steps)))))
    }

    fn find_field(&self, body: BodyId, path: &str) -> Option<(&Kind, usize)> {
        let kind = self.setting.known(self.entities.get(body.index().checked_sub(1)?)?.entity.kind);
        Some((kind, kind.settable_at(path)?))
    }
}

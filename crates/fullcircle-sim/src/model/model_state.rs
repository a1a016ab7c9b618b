//! A state that walks its own fields.

use super::Fields;

/// A model's state that can walk its own fields. Derive it, and call it from [`Model::fields`](super::Model::fields).
///
/// ```
/// # mod fullcircle { pub use fullcircle_sim as sim; }
/// use fullcircle::sim::model::{Event, ModelState};
///
/// #[derive(Default, ModelState)]
/// # #[state(sim = fullcircle_sim)]
/// struct JetState {
///     #[field(unit = "K", bits = 8, range = 0.0..=1500.0, watched = 10)]
///     heat: f32,
///     #[field(range = 0..=3)]
///     charges: i32,
///     #[field(damage)]
///     nozzles: [f32; 2],
///     #[field(name = "lit")]
///     is_lit: bool,
///     ignited: Event,
/// }
/// ```
///
/// | Type | Its `#[field(...)]` |
/// |---|---|
/// | `f32` | Needs `bits`, which are [fraction bits](super::Field::real), and `range`. Or it has only [`damage`](super::Field::damage) |
/// | `i32` | Needs `range`. With `bits`, it holds a real number as grid steps |
/// | `bool`, [`Event`](super::Event) | Needs none. Watchers get it |
/// | An array of up to 256 `f32`, `i32` or `bool` | As for one item. Their paths are `nozzles[0]` and so on |
///
/// A number can also have a `unit`, be [`watched`](super::Field::watched), whole or less so many bits, and be shown
/// only once [`confirmed`](super::Field::shown_once_confirmed). Any field can have another `name` than its member's.
///
/// The derive finds this crate as `fullcircle::sim`. Give any other path as `#[state(sim = fullcircle_sim)]`.
pub trait ModelState {
    /// Visits the same fields in the same order, whatever it holds.
    fn fields(&mut self, fields: &mut impl Fields);
}

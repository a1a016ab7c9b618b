//! The model of a loose object or a proxy, which has nothing but its body.

use crate::model::{Fields, Model, TickContext};

pub(crate) struct Prop;

impl Model for Prop {
    type State = ();
    type Tick = ();
    type Controls = ();

    fn initial(&self) {}

    fn fields(&self, (): &mut (), _: &mut impl Fields) {}

    fn begin(&self, (): &mut (), (): (), _: &TickContext) {}

    fn is_settled(&self, (): &(), (): &()) -> bool {
        true
    }
}

//! The models of loose objects and proxies.

use crate::Vec3;
use crate::level::AIR_DENSITY;
use crate::model::{Fields, Forces, Model, TickContext};

/// It has nothing but its body.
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

/// A loose object that the air slows, and the wind blows along.
pub(crate) struct PropWithDrag {
    pub area: f32,
    pub mass: f32,
}

pub(crate) struct Airflow {
    wind: Vec3,
    /// The force over the square of the airspeed.
    drag: f32,
}

impl Model for PropWithDrag {
    type State = ();
    type Tick = Airflow;
    type Controls = ();

    fn initial(&self) {}

    fn fields(&self, (): &mut (), _: &mut impl Fields) {}

    fn begin(&self, (): &mut (), (): (), context: &TickContext) -> Airflow {
        let air = context.air();
        Airflow {
            wind: air.wind,
            drag: 0.5 * AIR_DENSITY * air.density_ratio() * context.scales().drag * self.area,
        }
    }

    fn substep(&self, (): &mut (), air: &mut Airflow, forces: &mut Forces) {
        let flow = air.wind - forces.velocity();
        let damping = air.drag * flow.length();
        // Implicit, so that even a feather never overtakes the wind.
        forces.push(flow * (damping / (1.0 + damping * forces.seconds() / self.mass)));
    }

    fn is_settled(&self, (): &(), _: &Airflow) -> bool {
        true
    }
}

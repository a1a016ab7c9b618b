use fullcircle::sim::model::{CustomModel, Fields, Forces, Model, Setup, TickContext};
use fullcircle::sim::{DefError, Vec3};

/// Presses the kart onto the road, at a cost in drag.
#[derive(serde::Deserialize)]
pub struct Wing {
    area_m2: f32,
}

impl Model for Wing {
    type State = ();
    type Tick = ();
    type Controls = ();

    fn initial(&self) {}
    fn fields(&self, _: &mut (), _: &mut impl Fields) {}
    fn begin(&self, _: &mut (), _: (), _: &TickContext) {}
    fn substep(&self, _: &mut (), _: &mut (), forces: &mut Forces) {
        let speed = forces.velocity().dot(forces.rotation() * Vec3::NEG_Z).max(0.0);
        forces.push(forces.rotation() * Vec3::new(0.0, -1.0, 0.25) * 0.6 * self.area_m2 * speed * speed);
    }
    fn is_settled(&self, _: &(), _: &()) -> bool {
        true
    }
}

impl CustomModel for Wing {
    const NAME: &str = "wing";
    const VERSION: u32 = 1;
    type Settings = Self;

    fn new(wing: Self, setup: &mut Setup) -> Result<Self, DefError> {
        setup.within("area_m2", wing.area_m2, 0.0..=5.0).map(|_| wing)
    }
}

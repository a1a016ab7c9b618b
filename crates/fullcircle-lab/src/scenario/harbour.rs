//! The water that a ferry crosses, and the jetty that it starts from.

use fullcircle::sim::level::{WaterDef, WaveDef};
use fullcircle::sim::{DVec3, def};

use super::stage::Stage;

/// How far south of the far shore the ferry starts, and the height of the jetty that overhangs its stern.
pub(super) const CROSSING: f64 = 150.0;
pub(super) const JETTY: f64 = 1.15;

/// Floods all that is south of the far shore, and builds the jetty.
pub(super) fn lay_harbour(stage: &mut Stage, local: DVec3) {
    let wave =
        def!(WaveDef { height_m: 0.2, length_m: 16.0, heading_deg: stage.between(120.0, 240.0) as f32 });
    stage.level().waters.push(def!(WaterDef {
        min_m: [local.x - 400.0, -10.0, -400.0],
        max_m: [local.x + 400.0, 0.0, 400.0],
        current_m_s: [0.0; 2],
        waves: vec![wave],
    }));
    stage.lay_block([4.0, 0.1, 60.0], local + DVec3::new(0.0, JETTY - 0.05, CROSSING + 34.0), [0.0; 3]);
}

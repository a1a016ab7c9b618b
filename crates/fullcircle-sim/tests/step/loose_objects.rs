//! A prop's drag, and what a prop or a proxy may not have.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::{LevelDef, WindDef};
use fullcircle_sim::model::PartDef;
use fullcircle_sim::parts::{Boost, BoostDef};
use fullcircle_sim::{Definition, GRAVITY, ModelDef, PropDef, Vec3, def};

use crate::fleet::Fleet;
use crate::track::flat;
use crate::yard::cube;

/// Its velocity after a long fall.
fn fallen(level: LevelDef, mass: f32, drag_area_m2: f32) -> Vec3 {
    let mut fleet =
        Fleet::on(level, [Definition::prop("it", def!(PropDef { drag_area_m2, ..cube(0.5, mass) }))]);
    let id = fleet.stand("it", [0.0; 3]);
    fleet.throw(id, 60.0, Vec3::ZERO);
    fleet.wait(5.0);
    fleet.body(id).velocity
}

#[test]
fn a_prop_falls_at_its_terminal_speed_and_goes_with_the_wind() {
    let terminal = (2.0 * 2.0 * GRAVITY / (1.225 * 1.0)).sqrt();
    let still = fallen(flat(ASPHALT), 2.0, 1.0);
    assert!(still.distance(Vec3::NEG_Y * terminal) < 0.01 * terminal, "{still}");
    let windy =
        || def!(LevelDef { wind: def!(WindDef { speed_m_s: 8.0, heading_deg: -90.0 }), ..flat(ASPHALT) });
    let [ball, feather] = [(2.0, 1.0), (0.01, 10_000.0)].map(|(mass, area)| fallen(windy(), mass, area));
    assert!((ball.x - 8.0).abs() < 0.1 && feather.distance(Vec3::X * 8.0) < 0.1, "{ball} {feather}");
}

#[test]
fn what_a_prop_or_a_proxy_cannot_have_is_refused_by_name() {
    let boost = PartDef::new::<Boost>("rocket", &def!(BoostDef { thrust_n: 1.0, burn_s: 1.0 })).unwrap();
    let fitted = def!(PropDef { parts: vec![boost], ..cube(1.0, 9.0) });
    let dragged = |drag_area_m2| def!(PropDef { drag_area_m2, ..cube(1.0, 9.0) });
    for (model, field) in [
        (ModelDef::Prop(fitted.clone()), "parts.0.behaviour"),
        (ModelDef::Prop(dragged(f32::NAN)), "drag_area_m2"),
        (ModelDef::Proxy(fitted), "parts"),
        (ModelDef::Proxy(dragged(1.0)), "drag_area_m2"),
    ] {
        assert_eq!(Definition::new("it", model).check().unwrap_err().field, field);
    }
}

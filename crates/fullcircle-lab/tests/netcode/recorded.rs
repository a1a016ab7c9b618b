//! Real circuits, levels and recorded links, from the folder that `FULLCIRCLE_TEST_DATA` names.

use std::path::PathBuf;

use fullcircle::sim::{DVec3, def};
use fullcircle_assets::load_level;
use fullcircle_lab::{Link, Trace};

use crate::setup::*;

pub fn data(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("FULLCIRCLE_TEST_DATA").expect("FULLCIRCLE_TEST_DATA is not set"))
        .join(file)
}

#[test]
#[ignore = "needs FULLCIRCLE_TEST_DATA"]
fn real_circuits_have_their_lengths_and_are_lapped_at_speed() {
    for (name, length) in [("Monza", 5790.2), ("Spa", 7000.1), ("IMS", 4022.3), ("BrandsHatch", 3904.5)] {
        let mut options = options(Link::new(100.0, 10.0, 0.03), 9);
        options.setting.level = load_level(&data(&format!("circuits/{name}.csv"))).unwrap().level;
        assert!((options.setting.level.routes[0].length() - length).abs() < 0.06);
        let figures = sound_run("solo", &options).figures;
        assert!(figures.corrections_per_min <= 1.0 && figures.mean_speed_m_s > 20.0, "{name}: {figures:#?}");
    }
}

#[test]
#[ignore = "needs FULLCIRCLE_TEST_DATA"]
fn cellular_links_stay_mostly_exact_and_settle_quickly() {
    for (name, share) in [("ATT-LTE-driving-2016", 0.70), ("Verizon-LTE-short", 0.93)] {
        let traces = ["up", "down"].map(|way| Trace::load(&data(&format!("links/{name}.{way}"))).unwrap());
        let figures =
            sound_run("solo", &options(def!(Link { traces: Some(traces), ..Link::new(40.0, 0.0, 0.0) }), 10))
                .figures;
        assert!((share..1.0).contains(&figures.exact_share), "{name}: {figures:#?}");
        assert!((20.0..=500.0).contains(&figures.settle_ms), "{name}: {figures:#?}");
    }
}

#[test]
#[ignore = "needs FULLCIRCLE_TEST_DATA"]
fn a_car_is_exact_in_a_town_and_on_a_mountain_25_km_out() {
    let folder = tempfile::tempdir().unwrap();
    let mountain = folder.path().join("blanc.toml");
    std::fs::copy(data("heightmaps/alps-montblanc.png"), folder.path().join("blanc.png")).unwrap();
    let terrain = "[[terrains]]\nfile = \"blanc.png\"\nsize_m = 60000\nheight_m = [454, 4810]";
    std::fs::write(&mountain, format!("{terrain}\n[[spawns]]\nat_m = [-25000, -10000]")).unwrap();
    for (file, out) in [(data("levels/truck_town/town_model.gltf"), 0.0), (mountain, 25_000.0)] {
        let mut options = options(Link::new(150.0, 0.0, 0.0), 11);
        options.setting.level = load_level(&file).unwrap().level;
        assert!(options.setting.level.routes[0].points_m.iter().all(|&at| DVec3::from(at).length() >= out));
        let figures = sound_run("solo", &options).figures;
        // A car that fell through would cover far more.
        assert!((500.0..3000.0).contains(&figures.distance_m), "{figures:#?}");
        assert!(figures.exact_share == 1.0 && figures.penetration_m < 0.05, "{figures:#?}");
    }
}

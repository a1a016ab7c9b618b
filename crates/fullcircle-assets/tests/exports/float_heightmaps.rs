//! Heightmaps of 32-bit floats.

use fullcircle_assets::FileError;
use fullcircle_sim::level::TerrainDef;

use crate::{assert_says, level};

fn hills(side: usize, [low, high]: [f32; 2]) -> Vec<f32> {
    let share = |at: usize| (at % side + at / side) as f32 / (2 * side - 2) as f32;
    (0..side * side).map(|at| low + (high - low) * share(at)).collect()
}

fn bytes(samples: &[f32]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

/// Its columns, and its lowest and highest point.
fn measure(name: &str, bytes: &[u8], keys: &str) -> Result<(u32, [f64; 2]), FileError> {
    let file = format!("routes = [{{ points_m = [[0, 0], [1, 1]] }}]\n[[terrains]]\nfile = '{name}'\n{keys}");
    let terrain = level(&[("a.toml", file.as_bytes()), (name, bytes)])?.level.terrains.remove(0);
    let ends = [terrain.heights.iter().min(), terrain.heights.iter().max()];
    Ok((terrain.columns, ends.map(|end| f64::from(*end.unwrap()) * TerrainDef::HEIGHT_STEP)))
}

#[test]
fn floats_are_shares_of_white_or_else_metres() {
    let (shares, metres) = (hills(6, [0.0, 1.0]), hills(6, [-20.5, 1800.25]));
    assert_eq!(level(&[("a.R32", &bytes(&shares))]).unwrap().level.terrains[0].columns, 6);
    assert_eq!(measure("a.r32", &bytes(&shares), "").unwrap(), (6, [0.0, 1.0]));
    assert_eq!(measure("a.r32", &bytes(&shares), "height_m = [10, 250]").unwrap(), (6, [10.0, 250.0]));
    assert_eq!(measure("a.r32", &bytes(&metres), "").unwrap(), (6, [-20.5, 1800.25]));
    assert_eq!(measure("a.raw", &bytes(&metres), "bits = 32\ncolumns = 9").unwrap(), (9, [-20.5, 1800.25]));
    let big: Vec<u8> = metres.iter().flat_map(|sample| sample.to_be_bytes()).collect();
    assert_eq!(measure("a.r32", &big, "byte_order = 'big'").unwrap(), (6, [-20.5, 1800.25]));
    assert_says(measure("a.r32", &big, ""), &["byte_order"]);
    assert_says(measure("a.r32", &bytes(&metres), "height_m = [0, 1800]"), &["they are metres"]);
    for gap in [f32::NAN, f32::MIN, -9999.0] {
        assert_says(measure("a.r32", &bytes(&[0.0, 1.0, gap, 1.0]), ""), &["row 2", "column 1", "gaps"]);
    }
}

#[test]
fn a_raw_file_that_may_be_floats_is_asked_for_its_bits() {
    for side in [16, 33] {
        for range in [[0.0, 1.0], [0.49, 0.51], [-30.0, 2500.0], [0.5, 0.5]] {
            let floats = bytes(&hills(side, range));
            assert_says(measure("a.raw", &floats, ""), &["`bits`"]);
            assert_says(measure("a.raw", &floats, &format!("columns = {side}")), &["`bits`"]);
            assert_eq!(measure("a.raw", &floats, "bits = 8").unwrap().0 as usize, 2 * side);
        }
    }
    // These are as long as a square of floats, and the low ones even read as likely heights.
    for range in [[0.0, 255.0], [50.0, 68.0], [64.0, 64.0], [0.0, 0.0]] {
        let grey: Vec<u8> = hills(32, range).into_iter().map(|sample| sample as u8).collect();
        assert_eq!(measure("a.raw", &grey, "").unwrap().0, 32);
        let fine: Vec<u8> =
            hills(32, range).into_iter().flat_map(|at| ((at * 256.0) as u16).to_le_bytes()).collect();
        assert_eq!(measure("a.raw", &fine, "columns = 32").unwrap().0, 32);
    }
}

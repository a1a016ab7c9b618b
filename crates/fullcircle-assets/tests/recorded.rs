//! Other people's files, from the folder that `FULLCIRCLE_TEST_DATA` names.

use std::path::PathBuf;

use fullcircle_assets::{BareMesh, Reach};

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("FULLCIRCLE_TEST_DATA").expect("set FULLCIRCLE_TEST_DATA")).join(name)
}

#[test]
#[ignore = "needs FULLCIRCLE_TEST_DATA"]
fn meshes_measure_as_another_loader_has_them() {
    let table = std::fs::read_to_string(data("levels/expected.csv")).unwrap();
    assert!(table.lines().count() > 1);
    for row in table.lines().skip(1) {
        let cells: Vec<&str> = row.split(',').collect();
        let (path, number) = (data("levels").join(cells[0]), |at: usize| cells[at].parse::<f64>().unwrap());
        let facts = BareMesh::read(&path, &Reach::around(&path)).unwrap().facts();
        assert_eq!(facts.triangles as f64, number(1), "{row}");
        assert!((facts.area_m2 - number(8)).abs() <= 0.001 * number(8), "{row}: {facts:?}");
        for (at, bound) in facts.bounds_m.into_iter().flatten().flatten().enumerate() {
            assert!((bound - number(2 + at)).abs() <= 0.002, "{row}: {facts:?}");
        }
    }
}

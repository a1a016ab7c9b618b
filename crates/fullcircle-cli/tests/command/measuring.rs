//! What `lab run` writes, and how it exits.

use crate::running::*;

#[test]
fn poses_hold_every_entity_at_every_tick() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = "seconds = 5\ntick_rate = 30\n[[vehicles]]\ninputs = [{ at_s = 0, throttle = 0.3 }]\n\
        [[vehicles]]\nvehicle = \"crate\"\nat_m = [40, 0, 30]\nheading_deg = 90";
    std::fs::write(folder.path().join("mine.toml"), scenario).unwrap();
    std::fs::write(folder.path().join("ring.csv"), "0,0,8,8\n300,0,8,8\n300,400,8,8\n").unwrap();
    let report = json(folder.path(), "lab run mine.toml --level ring.csv --poses poses.csv --json");
    let text = std::fs::read_to_string(folder.path().join("poses.csv")).unwrap();
    let rows = text.strip_prefix("tick,entity,x,y,z,qx,qy,qz,qw\n").unwrap().lines();
    let rows: Vec<Vec<f64>> =
        rows.map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
    assert_eq!(rows.len(), 2 * 150);
    for (tick, pair) in (1..).zip(rows.chunks(2)) {
        assert_eq!(
            [&pair[0][..2], &pair[1][..2]],
            [[f64::from(tick), rows[0][1]], [f64::from(tick), rows[1][1]]]
        );
    }

    let path: Vec<_> =
        rows.iter().step_by(2).map(|row| fullcircle::sim::DVec3::from_slice(&row[2..5])).collect();
    let driven: f64 = path.windows(2).map(|step| step[0].distance(step[1])).sum();
    assert!(
        driven > 2.0 && (driven - report["distance_m"].as_f64().unwrap()).abs() < 0.01,
        "{driven}, {report}"
    );
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let standing = [(2, 40.0), (4, 30.0), (5, 0.0), (6, half), (7, 0.0), (8, half)];
    assert!(
        standing.iter().all(|&(column, right)| (rows[299][column] - right).abs() < 0.02),
        "{:?}",
        rows[299]
    );

    assert!(failure(folder.path(), "lab run solo --poses no/such/folder", 2).contains("--poses no/such"));
}

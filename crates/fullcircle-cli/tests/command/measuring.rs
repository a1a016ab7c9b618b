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

#[test]
fn with_json_a_failure_is_one_object_too() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("unsampled.toml", "seconds = 6\n[[vehicles]]\n[limits]\nremote_error_m.max = 1"),
        ("dropped.toml", "seconds = 100\nlink.blackouts_s = [[6, 600]]\n[[vehicles]]"),
        ("bad.toml", "secnds = 6\n[[vehicles]]"),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let cases = [
        ("lab run unsampled.toml", 1, "failures", "remote_error_m.max could not be measured"),
        ("lab run dropped.toml", 1, "failures", "did not converge"),
        ("lab run bad.toml", 2, "error", "did you mean `seconds`?"),
        ("lab run solo --loss 101", 2, "error", "from 0 to 100"),
        ("lab compare nothing", 2, "error", "choose one of"),
        ("check bad.toml", 2, "error", "bad.toml:1:1"),
    ];
    for (arguments, status, key, words) in cases {
        let output = run(folder.path(), &format!("{arguments} --json"));
        let object: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(
            output.status.code() == Some(status) && object[key].to_string().contains(words),
            "{arguments}: {object}"
        );
    }
    assert!(run(folder.path(), "lab run bad.toml").stdout.is_empty());
}

#[test]
fn wrong_predictions_that_were_never_corrected_are_no_true_zero() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = "seconds = 12\nlink = { rtt_ms = 100, blackouts_s = [[7, 12]] }\nlimits.correction_m.max = 0.01\n[[vehicles]]";
    std::fs::write(folder.path().join("mine.toml"), scenario).unwrap();
    let output = run(folder.path(), "lab run mine.toml --json");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["prediction_error_m"]["max"].as_f64().unwrap() > 1.0, "{report}");
    assert!(report["correction_m"].is_null() && output.status.code() == Some(1), "{report}");
}

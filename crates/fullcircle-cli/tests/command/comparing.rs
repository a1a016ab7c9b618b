//! `lab compare`, `lab settle` and scenario files.

use crate::running::*;

const JUNCTION: &str = include_str!("../../../fullcircle-examples/junction.toml");

#[test]
fn a_comparison_has_each_netcodes_own_figures_and_a_report() {
    let folder = tempfile::tempdir().unwrap();
    let trial = "solo --rtt 100 --loss 3 --seconds 6 --json";
    let all = json(folder.path(), &format!("lab compare {trial} --out results"));
    let names = "client-authority server-only echo snap delta-vector own-replay world-rollback fullcircle";
    assert!(all.as_object().unwrap().keys().eq(names.split(' ')), "{all}");
    for name in ["echo", "fullcircle"] {
        let alone = json(folder.path(), &format!("lab run {trial} --netcode {name}"));
        for figure in ["state_hash", "down_bytes_per_s", "jump_m"] {
            assert!(!alone[figure].is_null() && all[name][figure] == alone[figure], "{name}: {figure}");
        }
    }
    assert!(folder.path().join("results/report.html").is_file());
}

#[test]
fn the_printed_table_names_its_link_and_does_not_rank_a_run_that_was_not_measured() {
    let folder = tempfile::tempdir().unwrap();
    let flags = "--rate 64 --reorder 2 --fps 50 --seconds 6 --netcode snap,fullcircle --out results";
    let printed = String::from_utf8(run(folder.path(), &format!("lab compare solo {flags}")).stdout).unwrap();
    for words in ["64 kbit/s", "2% reordered", "50 frames", "fullcircle is not ranked: it was not measured"] {
        assert!(printed.contains(words), "{words}: {printed}");
    }
    let row = printed.lines().find(|line| line.trim_start().starts_with("up_bytes_per_s")).unwrap();
    assert!(row.trim_end().ends_with(" -") && !row.contains('*'), "{row}");
}

#[test]
fn several_seeds_give_the_mean() {
    let folder = tempfile::tempdir().unwrap();
    let distance = |flags: &str| {
        let arguments = format!("lab compare solo --netcode snap --seconds 6 --out results --json {flags}");
        json(folder.path(), &arguments)["snap"]["distance_m"].as_f64().unwrap()
    };
    let [fourth, fifth, both] = ["--seed 4", "--seed 5", "--seed 4 --seeds 2"].map(distance);
    assert!(fourth != fifth && (both - (fourth + fifth) / 2.0).abs() < 1e-9);
}

#[test]
fn every_way_to_settle_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let all = json(folder.path(), "lab settle crater --json");
    assert!(all.as_object().unwrap().len() == 6 && all["ours"]["rest_bytes_per_s"] == 0.0, "{all}");
}

#[test]
fn a_scenario_file_exits_with_1_when_a_limit_fails_and_2_when_it_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let save = |text: &str| std::fs::write(folder.path().join("mine.toml"), text).unwrap();
    save(JUNCTION);
    assert_eq!(json(folder.path(), "check mine.toml --json")["kind"], "scenario");
    assert_eq!(json(folder.path(), "lab run mine.toml --json")["limits_checked"], 5);
    assert!(failure(folder.path(), "lab run mine.toml --netcode echo", 1).contains("over its limit of 0"));
    save(&format!("{JUNCTION}down_bytes_per_s.max = 100"));
    for command in ["lab run mine.toml", "lab compare mine.toml --netcode fullcircle --out results"] {
        assert!(failure(folder.path(), command, 1).contains("down_bytes_per_s is"));
    }
    save(&JUNCTION.replace("rtt_ms", "rtt"));
    assert!(failure(folder.path(), "lab run mine.toml", 2).contains("mine.toml:7:1"));
}

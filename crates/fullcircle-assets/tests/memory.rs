//! Reading a TOML file takes memory in proportion to its size, whether it is sound or not.

use std::path::Path;

use fullcircle_assets::{
    FileError, Reach, Role, ScenarioFile, load_level, load_scenario, load_vehicle, preset,
};
use serde_json::json;

const MIB: usize = 1 << 20;

/// A file of about `size` bytes, with `item` repeated between its two ends.
fn filled(size: usize, [start, item, end]: [&str; 3]) -> String {
    [start, &item.repeat((size - start.len() - end.len()) / item.len()), end].concat()
}

/// What `load` gives for a file, and the most that it had allocated at once, in multiples of the file's size.
fn measure<T>(text: &str, load: impl Fn(&Path) -> T) -> (T, u64) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file.toml");
    std::fs::write(&path, text).unwrap();
    let mut loaded = None;
    let counted = allocation_counter::measure(|| loaded = Some(load(&path)));
    (loaded.unwrap(), counted.bytes_max / text.len() as u64)
}

fn scenario(path: &Path) -> Result<ScenarioFile, FileError> {
    load_scenario(path, &Reach::around(path), &preset("hatchback").unwrap(), [&json!({}); 2])
}

const INPUT: &str = "[[vehicles.inputs]]\nat_s = 1.5\nthrottle = 0.75\nsteer = -0.25\n";

#[test]
fn a_script_as_long_as_a_file_can_be_is_read_whole() {
    let text = filled(16 * MIB, ["[[vehicles]]\n", INPUT, ""]);
    let (file, times) = measure(&text, scenario);
    let Role::Script(inputs) = &file.unwrap().actors[0].role else { panic!("it has no script") };
    assert_eq!(inputs.len(), text.matches("at_s").count());
    assert!(times <= 16, "{times}");
}

#[test]
fn finding_every_error_takes_little_more() {
    let end = "[[vehicles.inputs]]\nat_s = 2\nthrotle = 1\n[[vehicles]]\nnmae = 'a'\nheading_deg = 'north'";
    let (file, times) = measure(&filled(2 * MIB, ["[[vehicles]]\n", INPUT, end]), scenario);
    assert_eq!(file.unwrap_err().all().count(), 3);
    assert!(times <= 16, "{times}");
}

#[test]
fn a_level_that_lists_its_instances_is_read_whole() {
    let start = "routes = [{ points_m = [[0, 0, 0], [9, 0, 0]] }]\n[[instances]]\nshapes = [{ shape.sphere.radius_m = 1 }]\nplacements = [\n";
    let text = filled(2 * MIB, [start, "{ at_m = [120.5, 3.25, -40.5], heading_deg = 90 },\n", "]"]);
    let (file, times) = measure(&text, load_level);
    assert_eq!(file.unwrap().level.instances[0].placements.len(), text.matches("at_m").count());
    assert!(times <= 16, "{times}");
}

#[test]
fn a_file_that_is_written_to_waste_memory_is_refused_within_a_bound() {
    type Load = fn(&Path) -> Option<FileError>;
    let [scenario, level, vehicle]: [Load; 3] =
        [|path| scenario(path).err(), |path| load_level(path).err(), |path| load_vehicle(path).err()];
    let cases = [
        (scenario, ["vehicles = [", "{},", "]"], "is not from 1 to 1000"),
        (scenario, ["", "[[vehicles]]\n", ""], "is not from 1 to 1000"),
        (scenario, ["vehicles = [{}]\nlimits.a = [", "{a.a.a.a=0},", "]"], "32 MiB"),
        (scenario, ["[[vehicles]]\ninputs = [", "{at_s=0,a.a.a=0},", "]"], "32 MiB"),
        (scenario, ["vehicles = [{}]\nseed = [", "0,", "]"], "invalid type"),
        (scenario, ["", "a.", "a = 0"], "over 128 tables"),
        (scenario, ["", "=\n", ""], "expected"),
        (level, ["terrains = [", "{},", "]"], "room for 64"),
        (level, ["routes = [{ points_m = [", "[0],", "] }]"], "no triangles"),
        (vehicle, ["extends = 'truck'\nbody.shapes = [", "{a.a.a.a=0},", "]"], "32 MiB"),
        (vehicle, ["extends = 'truck'\ngearbox.ratios = [", "0,", "]"], "ratios"),
    ];
    for (load, parts, words) in cases {
        let (error, times) = measure(&filled(MIB, parts), load);
        let error = error.unwrap().to_string();
        assert!(error.contains(words) && times <= 100, "{parts:?}: {times}, {error}");
    }
}

//! The names by which Godot and Unreal tell what collides.

use fullcircle_assets::{surfaces, undrawn_nodes};
use fullcircle_sim::Shape;
use serde_json::json;

use crate::model::{Model, Point, cuboid, sheet};
use crate::{assert_says, level};

const ONLY: [&str; 9] = [
    "UCX_Wall",
    "UBX_Wall_01",
    "ucx_SM_Wall_00",
    "Wall-colonly",
    "Wall_colonly",
    "Wall$colonly",
    "Wall-ConvColOnly",
    "Wall_convcolonly.001",
    "Wall2-convcolonly",
];

fn solid_triangles(model: &Model, keys: &str) -> usize {
    let file =
        format!("routes = [{{ points_m = [[0, 0, 0], [9, 0, 0]] }}]\n[[meshes]]\nfile = 'a.gltf'\n{keys}");
    let level = level(&[("a.toml", file.as_bytes()), ("a.gltf", &model.bytes())]).unwrap().level;
    level.meshes.iter().map(|mesh| mesh.triangles.len()).sum()
}

fn block() -> Vec<Point> {
    cuboid([0.0; 3], [1.0; 3])
}

#[test]
fn a_name_says_whether_a_node_is_solid_and_whether_it_is_drawn() {
    let cases = [
        (
            &["Tree-noimp", "Tree_noimp", "Tree$NoImp", "Tree_noimp.002", "Nav_navmesh", "Big_occonly"][..],
            false,
            false,
        ),
        (&["Sky-nocol", "Sky_nocol", "Sky-nocol-gravel"], false, true),
        (&["Hut-col", "Hut_convcol", "Hut", "Colonnade", "Hut_color", "noimp", "My_noimp_notes"], true, true),
        (&ONLY, true, false),
    ];
    for (names, is_solid, is_drawn) in cases {
        for name in names {
            let model = Model::of(&[("Ground", sheet(0.0, 20.0)), (name, block())]);
            assert_eq!(solid_triangles(&model, ""), if is_solid { 14 } else { 2 }, "{name}");
            assert_eq!(undrawn_nodes(&model.bytes()), Vec::from_iter((!is_drawn).then_some(1)), "{name}");
        }
    }
}

#[test]
fn in_a_level_a_collision_shape_stands_for_its_namesake_alone() {
    for name in ONLY {
        let model = Model::of(&[
            ("Ground", sheet(0.0, 20.0)),
            ("Wall", [block(), block()].concat()),
            (name, cuboid([0.0; 3], [1.1; 3])),
            ("Wall_09", block()),
        ]);
        assert_eq!(solid_triangles(&model, ""), 2 + 12 + 12, "{name}");
        assert_eq!(solid_triangles(&model, "only_marked = true"), 12, "{name}");
    }
    let (file, unmarked) =
        (b"meshes = [{ file = 'a.gltf', only_marked = true }]", Model::of(&[("Hut", block())]));
    assert_says(level(&[("a.toml", file), ("a.gltf", &unmarked.bytes())]), &["none of its nodes is marked"]);
    let mut lawn = Model::of(&[("Lawn", block()), ("UCX_Lawn", sheet(0.0, 5.0))]);
    lawn.json["materials"] = json!([{ "name": "M_Grass" }]);
    lawn.json["meshes"][0]["primitives"][0]["material"] = 0.into();
    assert_eq!(level(&[("a.gltf", &lawn.bytes())]).unwrap().level.meshes[0].surface, surfaces::GRASS);
}

#[test]
fn children_go_with_what_is_not_imported_and_stay_under_a_collision_shape() {
    let family = |parent: &str, child: &str| {
        let mut model = Model::of(&[("Ground", sheet(0.0, 20.0)), (parent, block()), (child, block())]);
        model.json["nodes"][1]["children"] = json!([2]);
        model
    };
    let (gone, stays) = (family("Kit-noimp", "Hut-col"), family("Hut-colonly", "Sign"));
    assert_eq!((solid_triangles(&gone, ""), undrawn_nodes(&gone.bytes())), (2, vec![1, 2]));
    assert_eq!((solid_triangles(&stays, ""), undrawn_nodes(&stays.bytes())), (26, vec![1]));
    assert_eq!(level(&[("a.gltf", &family("Kit-noimp", "prop_crate").bytes())]).unwrap().level.props, []);
}

#[test]
fn a_model_with_collision_shapes_collides_by_those_alone() {
    let pieces = [
        ([-5.0, 3.0, 0.0], [2.0, 5.9, 2.0]),
        ([5.0, 3.0, 0.0], [2.0, 5.9, 2.0]),
        ([0.0, 7.0, 0.0], [12.0, 2.0, 2.0]),
    ];
    let [left, right, top] = pieces.map(|(middle, size)| cuboid(middle, size));
    let whole = [left.clone(), right.clone(), top.clone()].concat();
    let hulls = |parts: &[(&str, Vec<Point>)]| {
        let file = b"instances = [{ model = 'a.gltf', placements = [{ at_m = [0, 0, 0] }] }]";
        let mut level = level(&[("a.toml", file), ("a.gltf", &Model::of(parts).bytes())]).unwrap().level;
        let mut shapes = level.instances.remove(0).shapes;
        for placed in &mut shapes {
            let Shape::Hull { points_m } = &mut placed.shape else { panic!("it is not a hull") };
            points_m.sort_by_key(|point| point.map(f32::to_bits));
        }
        shapes
    };
    let right_hulls = hulls(&[("a", left.clone()), ("b", right.clone()), ("c", top.clone())]);
    assert_eq!((right_hulls.len(), hulls(&[("Arch", whole.clone())]).len()), (3, 1));
    for [a, b, c] in [["UCX_Arch_00", "UCX_Arch_01", "UCX_Arch_02"], ["a-colonly", "b$convcolonly", "c_col"]]
    {
        let parts = [
            ("Arch", whole.clone()),
            ("Ivy", block()),
            (a, left.clone()),
            (b, right.clone()),
            (c, top.clone()),
        ];
        assert_eq!(hulls(&parts), right_hulls);
    }
    assert_eq!(hulls(&[("Arch", whole.clone()), ("UCX_Arch", whole)]).len(), 3);
}

#[test]
fn a_collision_shape_leaves_a_namesake_that_is_elsewhere_solid() {
    let wall = |x: f32| cuboid([x, 2.0, 0.0], [10.0, 4.0, 1.0]);
    for name in ONLY.into_iter().chain(["Wall.004-colonly"]) {
        for x in [10.0, 200.0] {
            assert_eq!(
                solid_triangles(&Model::of(&[("Wall", wall(0.0)), (name, wall(x))]), ""),
                24,
                "{name}"
            );
        }
    }
    // A barrier that is sunk into a floor, both with the names that Blender gave them.
    let floor = Model::of(&[("Cube", cuboid([0.0; 3], [90.0, 1.0, 90.0])), ("Cube.004-colonly", wall(0.0))]);
    assert_eq!(solid_triangles(&floor, ""), 24);

    let tree = |x: f32| cuboid([x, 4.0, 0.0], [6.0, 8.0, 6.0]);
    for x in [2.0, 50.0] {
        let trunk = cuboid([x, 2.0, 0.0], [0.5, 4.0, 0.5]);
        let parts = [("Tree", tree(0.0)), ("Tree", [tree(x), tree(x)].concat()), ("Tree-colonly", trunk)];
        assert_eq!(solid_triangles(&Model::of(&parts), ""), 24, "{x}");
    }
}

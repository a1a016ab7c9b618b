//! Loose objects that need no file.

use fullcircle_sim::{Definition, PlacedShape, PropDef, Shape, def};

/// One of each sort of shape: `crate`, `barrel`, `can`, `ball`, `log`, `rock` and `bench`.
pub fn props() -> Vec<Definition> {
    let rock = [
        [-0.4, -0.25, -0.3],
        [0.45, -0.25, -0.35],
        [0.35, -0.25, 0.4],
        [-0.35, -0.25, 0.3],
        [-0.2, 0.25, -0.1],
        [0.25, 0.2, -0.15],
        [0.05, 0.3, 0.2],
    ];
    let board = |size_m, at_m| def!(PlacedShape { at_m, ..Shape::Box { size_m }.into() });
    let mut bench = PropDef::new(Shape::Box { size_m: [1.6, 0.1, 0.5] }, 30.0);
    bench.shapes.extend([-0.65, 0.65].map(|x| board([0.1, 0.3, 0.5], [x, -0.2, 0.0])));
    bench.shapes.push(board([1.2, 0.2, 0.1], [0.0, -0.15, 0.0]));
    [
        ("crate", PropDef::new(Shape::Box { size_m: [0.8; 3] }, 25.0)),
        ("barrel", PropDef::new(Shape::Cylinder { radius_m: 0.3, length_m: 0.9 }, 40.0)),
        ("can", PropDef::new(Shape::Cylinder { radius_m: 0.04, length_m: 0.12 }, 0.35)),
        (
            "ball",
            def!(PropDef {
                restitution: 0.6,
                rolling_resistance: 0.15,
                ..PropDef::new(Shape::Sphere { radius_m: 0.3 }, 2.0)
            }),
        ),
        (
            "log",
            def!(PropDef {
                rolling_resistance: 0.15,
                ..PropDef::new(Shape::Capsule { radius_m: 0.15, length_m: 1.6 }, 70.0)
            }),
        ),
        (
            "rock",
            def!(PropDef { friction: 0.8, ..PropDef::new(Shape::Hull { points_m: rock.into() }, 300.0) }),
        ),
        ("bench", bench),
    ]
    .map(|(name, def)| Definition::prop(name, def))
    .into()
}

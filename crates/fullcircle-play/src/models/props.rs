//! Loose objects, projectiles and movers.

use bevy::prelude::*;
use fullcircle::sim::{Kind, Shape};

use super::design::*;
use crate::mesh::{Coat, Finish, Kit};

pub fn build(design: &mut Design, kind: &Kind) {
    if kind.is_projectile() {
        return design.body.ball(Vec3::ZERO, Vec3::splat(0.14), HEADLAMP);
    }
    let coat = match kind.name() {
        "crate" | "bench" => WOOD,
        "log" => WOOD.shaded(0.55),
        "barrel" => Coat::new(Finish::Gloss, 0x1f5fae),
        "ball" | "can" => Coat::new(Finish::Gloss, 0xdc3524),
        _ => Coat::new(Finish::Matt, 0x8d8a84),
    };
    for solid in kind.solids() {
        match (kind.name(), &solid.shape) {
            ("crate", &Shape::Box { size_m }) => {
                design.body.at_solid(&solid, |kit| boarded(kit, size_m.into()))
            }
            ("barrel", &Shape::Cylinder { radius_m, length_m }) => design.body.at_solid(&solid, |kit| {
                let ribs = [0.0, 0.33, 0.64, 0.97]
                    .into_iter()
                    .flat_map(|at| [(at, 0.95), (at + 0.005, 1.0), (at + 0.025, 1.0), (at + 0.03, 0.95)]);
                let profile: Vec<_> =
                    ribs.map(|(along, out)| [length_m * (along - 0.5), radius_m * out]).collect();
                kit.lathe((Vec3::ZERO, Vec3::Y), &profile, 16, coat);
            }),
            _ => design.body.solid(&solid, coat),
        }
    }
}

fn boarded(kit: &mut Kit, size: Vec3) {
    const BATTEN: f32 = 0.1;
    kit.block(Vec3::ZERO, size - 0.04, WOOD.shaded(1.15));
    for (axis, [a, b]) in (0..3)
        .flat_map(|axis| [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|signs| (axis, signs)))
    {
        let (along, corner) =
            (Vec3::AXES[axis], a * Vec3::AXES[(axis + 1) % 3] + b * Vec3::AXES[(axis + 2) % 3]);
        kit.block(corner * (size - BATTEN) / 2.0, along * (size - BATTEN) + BATTEN, WOOD.shaded(0.8));
    }
}

//! Scraping through things that do not move.

use fullcircle::sim::level::{PieceDef, SurfaceId};
use fullcircle::sim::{DVec3, Shape};

use super::stage::Stage;
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "rubble",
    about: "A car drives through static rocks, logs and trees, touching several at once",
    seconds: 120.0,
    players: (1, 1..=1),
    start,
};

const SPEED: f64 = 10.0;
/// Heaps lie along the route from the first spawn, this far apart.
const HEAPS: std::ops::Range<u32> = 3..100;
const SPACING: f64 = 13.0;

#[derive(Default)]
struct Rubble {
    most_at_once: usize,
    ticks_touching: usize,
}

fn start(mut stage: Stage) -> Started {
    let (route, (floor, half_width)) = (stage.route()?, stage.vehicle_size()?);
    let from = stage.level().spawns.first().map_or(0.0, |spawn| route.locate(spawn.at_m.into(), None));
    for along in
        HEAPS.map(|heap| f64::from(heap) * SPACING).take_while(|&along| along < route.length() - SPACING)
    {
        let (centre, ahead) = (route.point(from + along), route.direction(from + along));
        let heading = (-ahead.x).atan2(-ahead.z).to_degrees();
        let mut between = |low: f64, high: f64| stage.between(low, high);
        let piece = |shape: Shape, [right, up, on]: [f64; 3], [pitch, turn, roll]: [f64; 3]| PieceDef {
            shape,
            at_m: (centre + ahead.cross(DVec3::Y) * right + DVec3::Y * up + ahead * on).into(),
            rotation_deg: [pitch, heading + turn, roll].map(|degrees| degrees as f32),
            surface: SurfaceId(0),
        };
        let mut pieces = Vec::new();
        // Boulders, sunk so that they stand a little higher than a car's floor.
        for _ in 0..6 {
            let radius = between(0.3, 0.5);
            let place = [between(-0.3, 0.3), floor + between(-0.02, 0.025) - radius, between(-1.5, 1.5)];
            pieces.push(piece(Shape::Sphere { radius_m: radius as f32 }, place, [0.0; 3]));
        }
        let slab = Shape::Box { size_m: [1.2, 0.3, 2.0] };
        pieces.push(piece(
            slab,
            [between(-1.0, 1.0), -0.2, 4.5],
            [between(3.0, 7.0), between(-20.0, 20.0), between(-4.0, 4.0)],
        ));
        let log = Shape::Capsule { radius_m: 0.14, length_m: 4.0 };
        pieces.push(piece(log, [between(-1.0, 1.0), 0.6 * floor - 0.14, 7.0], [90.0, between(40.0, 140.0), 0.0]));
        for side in [-1.0, 1.0] {
            let tree = Shape::Cylinder { radius_m: 0.25, length_m: 6.0 };
            pieces.push(piece(tree, [side * (half_width + between(0.5, 1.2)), 2.8, between(-2.0, 2.0)], [0.0; 3]));
        }
        stage.level().pieces.extend(pieces);
    }
    Ok((stage.open_with_bots(|bot| bot.at_most(SPEED))?, Box::<Rubble>::default()))
}

impl Script for Rubble {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let world = rig.server.world();
        for (car, kind) in
            world.entities().filter_map(|car| Some((car.state.body(), world.setting().kind(car.kind)?)))
        {
            let touching = world.level().pieces_touching(kind, car.position, car.rotation).len();
            self.most_at_once = self.most_at_once.max(touching);
            self.ticks_touching += usize::from(touching > 0);
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("most_touched_at_once", self.most_at_once);
        report.note("ticks_touching", self.ticks_touching);
        report.require(self.most_at_once >= 2, "the chassis never touched two things at once");
        Ok(())
    }
}

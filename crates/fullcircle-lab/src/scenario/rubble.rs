//! Scraping through things that do not move.

use fullcircle::sim::level::{Level, PieceDef, SurfaceId};
use fullcircle::sim::{DVec3, Shape, def};

use super::stage::Stage;
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "rubble",
    about: "A car drives through static rocks, logs and trees, touching several at once",
    seconds: 120.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

const SPEED: f64 = 10.0;
/// Heaps lie along the route from the first spawn, this far apart.
const HEAPS: std::ops::Range<u32> = 3..100;
const SPACING: f64 = 16.0;

#[derive(Default)]
struct Rubble {
    most_at_once: usize,
    ticks_touching: usize,
}

fn start(mut stage: Stage) -> Started {
    let (route, (floor, half_width)) = (stage.route()?, stage.vehicle_size()?);
    let ground = Level::new(stage.level())?;
    let from = stage.level().spawns.first().map_or(0.0, |spawn| route.locate(spawn.at_m.into(), None));
    for along in
        HEAPS.map(|heap| f64::from(heap) * SPACING).take_while(|&along| along < route.length() - SPACING)
    {
        let heap =
            Heap { ground: &ground, centre: route.point(from + along), ahead: route.direction(from + along) };
        let pieces = heap.scatter(|low, high| stage.between(low, high), floor, half_width);
        stage.level().pieces.extend(pieces);
    }
    Ok((stage.open_with_bots(|bot| bot.at_most(SPEED))?, Box::<Rubble>::default()))
}

struct Heap<'a> {
    ground: &'a Level,
    centre: DVec3,
    ahead: DVec3,
}

impl Heap<'_> {
    /// Sized to the vehicle, so that it scrapes through and is seldom left hanging.
    fn scatter(
        &self,
        mut between: impl FnMut(f64, f64) -> f64,
        floor: f64,
        half_width: f64,
    ) -> Vec<PieceDef> {
        let mut pieces = Vec::new();
        for side in [-1.0, 1.0] {
            // Half-buried logs lie along the track, and rise until they bear on the floor.
            let [start, end] = [between(-0.1, 0.1), between(-0.1, 0.1)].map(|stray| side * 0.2 + stray);
            pieces.push(self.log([start, 0.0, -3.0], [end, floor + between(0.015, 0.035), 1.5]));
            let tree = Shape::Cylinder { radius_m: 0.25, length_m: 6.0 };
            pieces.push(self.piece(
                tree,
                [side * (half_width + between(0.5, 1.2)), 2.8, between(-2.0, 2.0)],
                [0.0; 3],
            ));
        }
        for _ in 0..4 {
            let radius = between(0.3, 0.6);
            let place = [between(-1.2, 1.2), floor * between(0.4, 0.95) - radius, between(2.0, 7.0)];
            pieces.push(self.piece(Shape::Sphere { radius_m: radius as f32 }, place, [0.0; 3]));
        }
        let tilt = [between(1.0, 4.0), between(-180.0, 180.0), between(-3.0, 3.0)];
        pieces.push(self.piece(
            Shape::Box { size_m: [1.2, 0.3, 1.6] },
            [between(-1.0, 1.0), -0.15, 6.0],
            tilt,
        ));
        pieces.push(self.log([-2.0, 0.4 * floor, between(7.0, 9.0)], [2.0, 0.4 * floor, between(7.0, 9.0)]));
        pieces
    }

    /// A place to the right, above the ground and ahead.
    fn place(&self, [right, up, on]: [f64; 3]) -> DVec3 {
        let near = self.ground.origin() + self.centre + self.ahead.cross(DVec3::Y) * right + self.ahead * on;
        let below =
            self.ground.ground_below(near + DVec3::Y * 2.0, 4.0).map_or(near, |ground| ground.position);
        below - self.ground.origin() + DVec3::Y * up
    }

    fn piece(&self, shape: Shape, place: [f64; 3], rotation_deg: [f64; 3]) -> PieceDef {
        let rotation_deg = rotation_deg.map(|degrees| degrees as f32);
        def!(PieceDef { shape, at_m: self.place(place).into(), rotation_deg, surface: SurfaceId(0) })
    }

    /// A log whose top runs from one place to another.
    fn log(&self, from: [f64; 3], to: [f64; 3]) -> PieceDef {
        const RADIUS: f64 = 0.14;
        let (from, to) = (self.place(from), self.place(to));
        let way = (to - from).normalize();
        def!(PieceDef {
            shape: Shape::Capsule { radius_m: RADIUS as f32, length_m: from.distance(to) as f32 },
            at_m: (from.midpoint(to) - DVec3::Y * RADIUS).into(),
            rotation_deg: [way.y.acos(), way.x.atan2(way.z), 0.0].map(|angle| angle.to_degrees() as f32),
            surface: SurfaceId(0),
        })
    }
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

//! Islands too large to predict whole: a falling tower, and then a falling building.

use std::collections::BTreeSet;

use fullcircle::sim::level::{LevelEdit, PieceId, Route, Spawn};
use fullcircle::sim::{Body, DVec3, Definition, EntityId, PropDef, Quat, Shape, Vec3, def};

use super::stage::{Stage, body_of, enter, enter_idle};
use super::stillness::{Stillness, floating};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Line, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "collapse",
    about: "A tower loses its base, and a player drives into it as it falls; then a 60 m slab topples among 16 players, who drive onto it",
    seconds: 55.0,
    players: (16, 1..=16),
    props: (0, 0..=0),
    start,
};

/// Blocks along X, Z and Y, and the size of each.
const TOWER: [usize; 3] = [4, 5, 10];
const BLOCK: DVec3 = DVec3::new(1.0, 0.6, 1.0);
const BASE_HEIGHT: f64 = 2.0;
const RUN_UP: f64 = 130.0;
/// The base goes when the driver is this many metres away.
const DEMOLITION_RANGE: f64 = 22.0;

/// The slab stands this far east of the tower, and falls towards -Z.
const SLAB_OFFSET: f64 = 90.0;
const SLAB_LENGTH: f64 = 60.0;
const SLAB_HALF_WIDTH: f64 = 9.0;
const SLAB_THICKNESS: f64 = 0.5;
/// The second at which it is pushed.
const SLAB_FALLS: f64 = 22.0;

struct Collapse {
    stage: Stage,
    tower: DVec3,
    base: Option<PieceId>,
    blocks: Vec<EntityId>,
    slab: EntityId,
    /// Where the slab's foot is.
    foot: DVec3,
    is_pushed: bool,
    has_landed: bool,
    cars: Vec<EntityId>,
    /// The last tick in which the driver struck a block.
    hit_at: Option<u64>,
    hit_falling_blocks: bool,
    have_climbed: BTreeSet<EntityId>,
    stillness: Stillness,
}

/// A wall whose long edges taper, so that a car can climb onto it once it lies on its flat face.
fn slab() -> Definition {
    let section = [(SLAB_HALF_WIDTH, 0.0), (SLAB_HALF_WIDTH, 0.04), (SLAB_HALF_WIDTH - 4.0, SLAB_THICKNESS)];
    let corners = section
        .into_iter()
        .flat_map(|(x, z)| [[x, 0.0, z], [-x, 0.0, z], [x, SLAB_LENGTH, z], [-x, SLAB_LENGTH, z]]);
    let shape = Shape::Hull { points_m: corners.map(|corner| corner.map(|metres| metres as f32)).collect() };
    Definition::prop(
        "slab",
        def!(PropDef { restitution: 0.0, friction: 0.9, ..PropDef::new(shape, 400_000.0) }),
    )
}

fn start(mut stage: Stage) -> Started {
    let middle = stage.lay_plain(2000.0)?;
    let block = stage
        .define(Definition::prop("block", PropDef::new(Shape::Box { size_m: BLOCK.as_vec3().into() }, 60.0)));
    let slab_kind = stage.define(slab());
    // The tower stands on a wide base and a narrow one. It loses the wide one, and leans that way.
    let [wide, _] = [(3.2, -0.4), (0.8, 1.6)].map(|(width, x)| {
        let centre = middle + DVec3::new(x, BASE_HEIGHT / 2.0, 0.0);
        stage.lay_block([width, BASE_HEIGHT as f32, TOWER[1] as f32], centre, [0.0; 3])
    });
    let mut rig = stage.open()?;
    let setting = rig.setting();
    let (level, tower) = (setting.level(), setting.level().origin() + middle);
    let mut blocks = Vec::new();
    for index in 0..TOWER.iter().product() {
        let [x, z, y] = [index % TOWER[0], index / TOWER[0] % TOWER[1], index / (TOWER[0] * TOWER[1])]
            .map(|count| count as f64);
        let cell =
            DVec3::new((x - 1.5) * 1.01 + stage.between(-0.004, 0.004), y + 0.5, (z - 2.0) * 1.01) * BLOCK;
        blocks.push(
            rig.server
                .spawn_asleep(block, Body::at(tower + cell + DVec3::Y * BASE_HEIGHT, Quat::IDENTITY))?,
        );
    }
    let foot = tower + DVec3::X * SLAB_OFFSET;
    let slab = rig
        .server
        .spawn_asleep(slab_kind, Body::at(foot + DVec3::Y * (SLAB_LENGTH / 2.0), Quat::IDENTITY))?;

    let (kind, mut cars) = (&setting.kinds()[0], Vec::new());
    let place = level.stand(
        kind,
        &Spawn::facing(middle + DVec3::new(stage.between(-2.2, -1.0), 0.0, RUN_UP), DVec3::NEG_Z),
    );
    let line = Line::straight(place.position, place.position + DVec3::NEG_Z * (RUN_UP + 25.0));
    cars.push(enter(&mut rig, place, stage.bot().along(line).at_most(15.0).heedless())?);
    for player in 1..stage.players {
        let (berth, inwards) = berth(foot, player);
        cars.push(enter_idle(
            &mut rig,
            level.stand(kind, &Spawn::facing(berth - level.origin() - inwards * 14.0, inwards)),
        )?);
    }

    let script = Collapse {
        stage,
        tower,
        base: Some(wide),
        blocks,
        slab,
        foot,
        is_pushed: false,
        has_landed: false,
        cars,
        hit_at: None,
        hit_falling_blocks: false,
        have_climbed: BTreeSet::new(),
        stillness: Stillness::default(),
    };
    Ok((rig, Box::new(script)))
}

/// Where a player stops on the fallen slab, and the way that it drives to get there.
fn berth(foot: DVec3, player: usize) -> (DVec3, DVec3) {
    let inwards = if player.is_multiple_of(2) { DVec3::X } else { DVec3::NEG_X };
    (foot + DVec3::NEG_Z * (8.0 + 3.2 * player as f64) - inwards * 1.0, inwards)
}

impl Collapse {
    fn fell_tower(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        if let Some(base) =
            self.base.take_if(|_| body_of(rig, self.cars[0]).position.distance(self.tower) < DEMOLITION_RANGE)
        {
            rig.server.edit_level(LevelEdit::RemovePiece(base))?;
        }
        let is_falling = |id: EntityId| self.blocks.contains(&id) && body_of(rig, id).velocity.length() > 1.0;
        let world = rig.server.world();
        let hits_block = world
            .impacts()
            .iter()
            .any(|impact| impact.other == Some(self.cars[0]) && self.blocks.contains(&impact.entity));
        self.hit_at = hits_block.then_some(world.tick()).or(self.hit_at);
        // A blow takes some ticks to spread through the heap.
        let has_just_hit = self.hit_at.is_some_and(|tick| world.tick() - tick < rig.setting().ticks_in(0.5));
        self.hit_falling_blocks |=
            has_just_hit && self.blocks.iter().filter(|&&id| is_falling(id)).count() > 30;
        Ok(())
    }

    fn fell_slab(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let slab = body_of(rig, self.slab);
        if !self.is_pushed && rig.now().as_secs_f64() >= SLAB_FALLS {
            self.is_pushed = true;
            let turn = self.stage.between(0.05, 0.08) as f32;
            let velocity = Vec3::NEG_Z * turn * SLAB_LENGTH as f32 / 2.0;
            rig.server
                .set_body(self.slab, Body { velocity, angular_velocity: Vec3::NEG_X * turn, ..slab })?;
        }
        if !self.has_landed && slab.position.y - self.foot.y < SLAB_THICKNESS && slab.velocity.length() < 0.1
        {
            self.has_landed = true;
            // It may have slid, so the berths are measured from where it lies.
            let foot = self.foot.with_z(slab.position.z + SLAB_LENGTH / 2.0);
            for player in 0..self.cars.len() {
                let ((berth, inwards), from) =
                    (berth(foot, player), body_of(rig, self.cars[player]).position);
                let points_m = [from, berth - inwards * 13.0, berth].map(Into::into).into();
                let line = Line::new(&def!(Route { points_m, closed: false }), DVec3::ZERO);
                rig.players[player].driver = Box::new(
                    self.stage.bot().along(line).at_most(if player == 0 { 12.0 } else { 4.0 }).heedless(),
                );
            }
        }
        let height =
            self.foot.y + f64::from(rig.setting().kinds()[0].standing_height()) + 0.7 * SLAB_THICKNESS;
        let is_on_slab = |place: DVec3| place.y > height && (place.x - self.foot.x).abs() < SLAB_HALF_WIDTH;
        self.have_climbed.extend(self.cars.iter().filter(|&&car| is_on_slab(body_of(rig, car).position)));
        Ok(())
    }
}

impl Script for Collapse {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        // A client rightly draws what a car is about to hit moving before the server does.
        let (world, setting) = (rig.server.world(), rig.setting());
        let is_within_reach = |id: EntityId| {
            let radius =
                world.get(id).and_then(|thing| setting.kind(thing.kind)).map_or(0.0, |kind| kind.radius());
            let is_near =
                |car: Body| car.position.distance(body_of(rig, id).position) < f64::from(radius) + 10.0;
            self.cars
                .iter()
                .map(|&car| body_of(rig, car))
                .any(|car| car.velocity.length() > 0.1 && is_near(car))
        };
        self.stillness.observe(rig, 2.0, |id| self.cars.contains(&id) || is_within_reach(id));
        self.fell_tower(rig)?;
        self.fell_slab(rig)
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let is_asleep =
            |id: &&EntityId| rig.server.world().get(**id).is_some_and(|block| block.state.is_asleep());
        report.note("blocks_asleep", self.blocks.iter().filter(is_asleep).count());
        report.note("rest_motion_m", self.stillness.motion);
        report.note("floating", floating(rig.server.world())?);
        report.note("cars_on_slab", self.have_climbed.len());
        report.require(self.hit_falling_blocks, "the driver did not hit the tower as it fell");
        report.require(self.stillness.motion.is_some(), "nothing was seen at rest");
        report.require(self.has_landed, "the slab did not fall; give it 45 s");
        report.require(
            4 * self.have_climbed.len() >= 3 * (self.cars.len() - 1),
            "under three quarters of the cars drove onto the slab",
        );
        Ok(())
    }
}

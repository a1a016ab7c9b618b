//! The level changes under resting things and ahead of a moving car, and a player joins afterwards.

use fullcircle::sim::level::{Level, LevelEdit, PieceId, Spawn, SurfaceId, TerrainChange, TerrainDef};
use fullcircle::sim::{Body, DVec3, EntityId, Quat};

use super::stage::{Stage, body_of, enter, enter_idle};
use super::stillness::floating;
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Line, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "crater",
    about: "The ground is dug away under resting crates and ahead of a moving car; a wall is destroyed; a player joins afterwards",
    seconds: 30.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start,
};

const HALF_SIZE: f64 = 150.0;
/// From the middle of the ground. The car drives along -Z, between the two.
const PIT: DVec3 = DVec3::new(-12.0, 0.0, 30.0);
const WALL: DVec3 = DVec3::new(9.0, 0.0, -10.0);
const WALL_HEIGHT: f64 = 2.5;

#[derive(Clone, Copy)]
enum Act {
    DigUnderCrates,
    DigAheadOfCar,
    DestroyWall,
    RaiseMound,
    Join,
}

const ACTS: [(f64, Act); 5] = [
    (7.0, Act::DigUnderCrates),
    (9.5, Act::DigAheadOfCar),
    (11.5, Act::DestroyWall),
    (13.0, Act::RaiseMound),
    (17.0, Act::Join),
];

struct Crater {
    stage: Stage,
    middle: DVec3,
    wall: PieceId,
    car: EntityId,
    /// Each with the height at which it began.
    crates: Vec<(EntityId, f64)>,
    /// The latest first.
    to_come: Vec<(f64, Act)>,
    deepest_drive: f64,
}

fn start(mut stage: Stage) -> Started {
    let (middle, kind) = (stage.beyond_level() + DVec3::X * HALF_SIZE, stage.prop("crate")?);
    let field = TerrainDef::sample([middle.x - HALF_SIZE, 0.0, -HALF_SIZE], 1.0, [301; 2], |_, _| {
        (0.0, SurfaceId(0))
    });
    stage.level().terrains.push(field);
    let centre = middle + WALL + DVec3::Y * WALL_HEIGHT / 2.0;
    let wall = stage.lay_block([1.0, WALL_HEIGHT as f32, 8.0], centre, [0.0; 3]);

    let mut rig = stage.open()?;
    let setting = rig.setting();
    let stacks = (0..18).map(|index| {
        PIT + DVec3::new(
            f64::from(index % 3 - 1) * 2.0,
            f64::from(index / 9) * 0.8,
            f64::from(index / 3 % 3 - 1) * 2.0,
        )
    });
    let on_wall = (-3..=3).map(|index| WALL + DVec3::new(0.0, WALL_HEIGHT, f64::from(index)));
    let mut crates = Vec::new();
    for foot in stacks.chain(on_wall) {
        let place = Body::at(
            setting.level().origin() + middle + foot + DVec3::Y * 0.4,
            Quat::from_rotation_y(stage.between(-0.1, 0.1) as f32),
        );
        crates.push((rig.server.spawn(kind, place)?, place.position.y));
    }
    let place =
        setting.level().stand(&setting.kinds()[0], &Spawn::facing(middle + DVec3::Z * 110.0, DVec3::NEG_Z));
    let line = Line::straight(place.position, place.position + DVec3::NEG_Z * 220.0);
    let car = enter(&mut rig, place, stage.bot().along(line).at_most(14.0).heedless())?;
    let to_come = ACTS.iter().rev().map(|&(at, act)| (at + stage.between(0.0, 1.0), act)).collect();
    Ok((rig, Box::new(Crater { stage, middle, wall, car, crates, to_come, deepest_drive: 0.0 })))
}

impl Crater {
    fn play(&mut self, act: Act, rig: &mut Rig) -> Result<(), LabError> {
        let (setting, car) = (rig.setting(), body_of(rig, self.car));
        let patch = |centre: DVec3, radius_m: f32, change| LevelEdit::Terrain {
            centre_m: [centre.x, centre.z],
            radius_m,
            change,
        };
        let edit = match act {
            Act::DigUnderCrates => {
                patch(self.middle + PIT, 5.0, TerrainChange::DigTo(-self.stage.between(1.0, 2.5) as f32))
            }
            // Its rim is under the car's nose, so the client has already predicted driving over flat ground.
            Act::DigAheadOfCar => patch(
                car.position - setting.level().origin() + DVec3::NEG_Z * 10.0,
                8.0,
                TerrainChange::Lower(0.7),
            ),
            Act::DestroyWall => LevelEdit::RemovePiece(self.wall),
            Act::RaiseMound => patch(self.middle + WALL, 9.0, TerrainChange::Raise(1.0)),
            Act::Join => {
                let spawn = Spawn::facing(self.middle + PIT + DVec3::Z * 12.0, DVec3::NEG_Z);
                let (kind, level) = (&setting.kinds()[0], rig.server.world().level().clone());
                return enter_idle(rig, level.stand(kind, &spawn)).map(drop);
            }
        };
        Ok(rig.server.edit_level(edit)?)
    }

    /// Whether two levels have the same ground, at every half metre around what was edited.
    fn is_same_ground(&self, a: &Level, b: &Level) -> bool {
        let mut places = (-50..50)
            .flat_map(|x| (-240..240).map(move |z| DVec3::new(f64::from(x), 20.0, f64::from(z)) / 2.0));
        places.all(|place| {
            [a, b]
                .map(|level| level.ground_below(level.origin() + self.middle + place, 20.0))
                .windows(2)
                .all(|pair| pair[0] == pair[1])
        })
    }
}

impl Script for Crater {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let setting = rig.setting();
        let level_height = setting.level().origin().y + f64::from(setting.kinds()[0].standing_height());
        self.deepest_drive = self.deepest_drive.max(level_height - body_of(rig, self.car).position.y);
        self.to_come
            .pop_if(|(at, _)| rig.now().as_secs_f64() >= *at)
            .map_or(Ok(()), |(_, act)| self.play(act, rig))
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let (world, floating) = (rig.server.world(), floating(rig.server.world())?);
        let fallen =
            self.crates.iter().filter(|&&(id, height)| body_of(rig, id).position.y < height - 0.5).count();
        let has_ground = |player: &crate::Player| {
            player.screen().level().is_some_and(|level| self.is_same_ground(level, world.level()))
        };
        let same_ground = rig.players.len() == 2 && rig.players.iter().all(has_ground);
        report.note("floating", floating);
        report.note("crates_fallen", fallen);
        report.note("same_ground", same_ground);
        report
            .require(self.to_come.is_empty(), "the run ended before the second player joined; give it 25 s");
        report.require(fallen == self.crates.len() && floating == 0, "something was left floating");
        report.require(self.deepest_drive > 0.3, "the car did not drive into its crater");
        report.require(
            same_ground && !self.is_same_ground(world.setting().level(), world.level()),
            "a player does not have the edited ground",
        );
        Ok(())
    }
}

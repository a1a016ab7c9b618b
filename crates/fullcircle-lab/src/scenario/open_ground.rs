//! Players who follow recorded inputs or drive with keys, alone or in pairs, with a field each.

use std::rc::Rc;

use fullcircle::sim::level::Spawn;
use fullcircle::sim::level::{Surface, TerrainDef};
use fullcircle::sim::{Body, DVec3, EntityId, ModelDef, Vec3};

use super::Report;
use super::launch::at_speed;
use super::stage::{Stage, body_of, enter_idle};
use crate::script::{Course, Roamer, Shares, Station};
use crate::{LabError, Rig};

/// The side of a field, in metres. There is room beyond a roamer's range to turn back at any speed.
const FIELD: f64 = 3000.0;
const CELL: f64 = 500.0;
const MOST_PLAYERS: usize = 64;
/// In metres a second.
const STARTING_SPEED: f64 = 22.0;
/// An overturned or stuck car is repaired and put on its wheels after the first of these seconds clear of others, so that
/// this is not taken for the result of a contact. After the second, it is put beside whichever is in its way.
const STRANDED: [f64; 2] = [1.5, 4.0];

pub(super) struct OpenGround {
    stage: Stage,
    /// The two of a pair are next to each other.
    pub cars: Vec<EntityId>,
    is_paired: bool,
    /// The width of a car, in metres.
    pub width: f64,
    is_launched: bool,
    /// For each car, the ticks for which it has been stranded: clear of others, and in all.
    stranded: Vec<[u64; 2]>,
    rescues: u64,
    shares: Rc<Shares>,
}

impl OpenGround {
    pub fn prepare(mut stage: Stage, is_paired: bool) -> Result<(Rig, Self), LabError> {
        let unsuitable = |problem: &str| Err(LabError::Unsuitable(problem.into()));
        if !stage.options.setting.definitions.first().is_some_and(|own| matches!(own.model, ModelDef::Car(_)))
        {
            return unsuitable("recorded and keyboard drivers need --vehicle to be a car");
        }
        if stage.players > MOST_PLAYERS || stage.props > 0 {
            return unsuitable("with --drivers there can be up to 64 players, and no props");
        }
        let in_field = 1 + usize::from(is_paired);
        let columns = (stage.players / in_field - 1).isqrt() + 1;
        let (side, surface) = (columns as f64 * FIELD, stage.add_surface(Surface::asphalt())?);
        let (corner, samples) = (stage.beyond_level() - DVec3::Z * side / 2.0, (side / CELL) as u32 + 1);
        stage
            .level()
            .terrains
            .push(TerrainDef::sample(corner.into(), CELL as f32, [samples; 2], |_, _| (0.0, surface)));
        let (width, mut rig) = (2.0 * stage.vehicle_size()?.1, stage.open()?);
        let (setting, mut cars) = (rig.setting(), Vec::new());
        for player in 0..stage.players {
            let (field, place) = (player / in_field, (player % in_field) as f64);
            let middle =
                DVec3::new((field % columns) as f64 + 0.5, 0.0, (field / columns) as f64 + 0.5) * FIELD;
            let spawn = Spawn::facing(
                corner + middle + DVec3::X * place * (width + Station::CLEARANCE),
                DVec3::NEG_Z,
            );
            cars.push(enter_idle(&mut rig, setting.level().stand(&setting.kinds()[0], &spawn))?);
        }
        let stranded = vec![[0; 2]; cars.len()];
        Ok((
            rig,
            Self {
                stage,
                cars,
                is_paired,
                width,
                is_launched: false,
                stranded,
                rescues: 0,
                shares: Rc::default(),
            },
        ))
    }

    /// Call after each tick. It sends the cars off at speed once every player has joined.
    pub fn poll(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        match self.is_launched {
            true => (0..self.cars.len()).try_for_each(|player| self.rescue(rig, player)),
            false if rig.is_everyone_in() => self.launch(rig),
            false => Ok(()),
        }
    }

    fn rescue(&mut self, rig: &mut Rig, player: usize) -> Result<(), LabError> {
        let (setting, car) = (rig.setting(), self.cars[player]);
        let (kind, level, body) = (&setting.kinds()[0], setting.level(), body_of(rig, car));
        let is_stranded = body.up().y < 0.4 || body.velocity.length() < 1.0;
        let (reach, others) =
            (2.0 * f64::from(kind.radius()), self.cars.iter().filter(|&&other| other != car));
        let near = others
            .map(|&other| body_of(rig, other))
            .find(|other| other.position.distance(body.position) < reach);
        let [alone, in_all] = &mut self.stranded[player];
        *alone = if is_stranded && near.is_none() { *alone + 1 } else { 0 };
        *in_all = if is_stranded { *in_all + 1 } else { 0 };
        if *alone >= setting.ticks_in(STRANDED[0]) || *in_all >= setting.ticks_in(STRANDED[1]) {
            let aside = |other: Body| other.position + other.forward().cross(Vec3::Y).as_dvec3() * reach;
            let place = near.map_or(body.position, aside) - level.origin();
            let spawn = Spawn::facing(place.with_y(0.0), near.unwrap_or(body).forward().as_dvec3());
            let velocity = body.velocity.with_y(0.0);
            rig.server.set_state(car, kind.state_at(Body { velocity, ..level.stand(kind, &spawn) })?)?;
            self.stranded[player] = [0; 2];
            self.rescues += 1;
        }
        Ok(())
    }

    fn launch(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.is_launched = true;
        let (stage, in_field) = (&mut self.stage, 1 + usize::from(self.is_paired));
        let mut drivers = stage.options.drivers.clone();
        stage.random.shuffle(&mut drivers);
        let (fields, start) = (self.cars.len() / in_field, rig.server.world().tick());
        for (field, cars) in self.cars.chunks(in_field).enumerate() {
            let course = Rc::new(Course::new(&drivers, (field, fields), stage.seconds, &mut stage.random));
            let home = body_of(rig, cars[0]).position;
            for (place, &car) in cars.iter().enumerate() {
                rig.server
                    .set_state(car, at_speed(rig.server.world(), body_of(rig, car), STARTING_SPEED)?)?;
                let station = self.is_paired.then(|| Station {
                    partner: cars[1 - place],
                    is_second: place == 1,
                    width: self.width,
                    touches_from: stage.seconds / 2.0,
                });
                let roamer = Roamer::new(
                    course.clone(),
                    station,
                    (home, start),
                    self.shares.clone(),
                    stage.random.u64(..),
                );
                rig.players[field * in_field + place].driver = Box::new(roamer);
            }
        }
        Ok(())
    }

    pub fn judge(&self, report: &mut Report) {
        report.note("rescues", self.rescues);
        report.note("recorded_drivers", self.stage.options.drivers.len());
        if !self.stage.options.drivers.is_empty() {
            report.note("recorded_share", self.shares.recorded());
            report.require(self.shares.recorded() > 0.5, "the recordings did not steer for half of the run");
        }
    }
}

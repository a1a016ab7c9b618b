//! What one other car costs a player, in each tier.

use std::f64::consts::TAU;
use std::sync::Arc;

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{DVec3, EntityId};
use fullcircle::{Audience, Tier};

use super::downs::{Downs, ground, line};
use super::launch::at_speed;
use super::stage::{Stage, body_of, enter_idle};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Line, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "convoy",
    about: "One player among 32 weaving cars: 8 predicted, 24 watched at 20 Hz",
    seconds: 30.0,
    players: (33, 33..=33),
    props: (0, 0..=0),
    start,
};

const SPEED: f64 = 20.0;
/// Metres to the right of the measured player, and behind it. The first three rows are near enough to predict.
const LANES: [f64; 3] = [0.0, -9.0, 9.0];
const ROWS: [f64; 11] = [0.0, -16.0, 16.0, -80.0, 80.0, -113.0, 113.0, -146.0, 146.0, -180.0, 180.0];
/// How far a car weaves to each side, in metres.
const SWING: f64 = 2.5;
/// Within this many metres, a watched vehicle is sent at 20 Hz.
const FULL_RATE: f64 = 200.0;

struct Convoy {
    stage: Stage,
    /// The measured player's comes first.
    cars: Vec<(EntityId, Arc<Line>)>,
    /// How far each line goes along -Z.
    length: f64,
    is_launched: bool,
    /// Over the measured ticks: their number, the cars watched from too far, and the mean rate of turn.
    ticks: usize,
    too_far: usize,
    turning: f64,
}

fn start(mut stage: Stage) -> Started {
    let length = SPEED * (stage.seconds + 30.0);
    Downs::lay(&mut stage, [0.0, length / 2.0])?;
    let (mut rig, mut cars) = (stage.open()?, Vec::new());
    let setting = rig.setting();
    let (kind, level) = (&setting.kinds()[0], setting.level());
    for (row, lane) in ROWS.into_iter().flat_map(|row| LANES.map(|lane| (row, lane))) {
        let (weave, phase) = (stage.between(90.0, 130.0), stage.between(0.0, TAU));
        let place = |along: f64| {
            ground(lane + SWING * (phase + TAU * along / weave).sin(), length / 2.0 + row - along)
        };
        let line = line(&stage, (0..=length as usize / 2).map(|step| place(2.0 * step as f64)), false);
        let car = enter_idle(&mut rig, level.stand(kind, &Spawn::facing(place(0.0), line.direction(0.0))))?;
        cars.push((car, Arc::new(line)));
    }
    rig.players[1..].iter_mut().for_each(|player| player.is_extra = true);
    Ok((
        rig,
        Box::new(Convoy { stage, cars, length, is_launched: false, ticks: 0, too_far: 0, turning: 0.0 }),
    ))
}

impl Convoy {
    fn launch(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (tick, measured) = (rig.server.world().tick(), rig.players[0].id);
        for (index, (car, line)) in self.cars.iter().enumerate() {
            // The server counts bits over all clients, so the other drivers are shown only their own cars.
            rig.server.set_audience(*car, Audience::Only(measured.into_iter().collect()))?;
            rig.server.set_state(*car, at_speed(rig.server.world(), body_of(rig, *car), SPEED)?)?;
            let pace = SPEED * line.length() / self.length;
            rig.players[index].driver =
                Box::new(self.stage.bot().along(line.clone()).heedless().on_schedule(tick, pace));
        }
        self.is_launched = true;
        Ok(())
    }
}

impl Script for Convoy {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        if !self.is_launched && rig.is_everyone_in() {
            self.launch(rig)?;
        }
        if rig.meter.players[0].counts_from.is_some_and(|from| rig.now() >= from) {
            let (view, own) = (rig.players[0].screen().view(), body_of(rig, self.cars[0].0).position);
            let is_too_far = |place: DVec3| place.distance(own) > FULL_RATE;
            let watched = view.moving().filter(|drawn| drawn.tier == Tier::Watched);
            self.too_far += watched.filter(|drawn| is_too_far(body_of(rig, drawn.id).position)).count();
            let turning = self.cars.iter().map(|&(car, _)| body_of(rig, car).angular_velocity.y.abs());
            self.turning += f64::from(turning.sum::<f32>()) / self.cars.len() as f64;
            self.ticks += 1;
        }
        Ok(())
    }

    /// Coasting cars meet, and nobody can predict a meeting with what is hidden.
    fn wind_up(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        Ok(self.cars.iter().try_for_each(|&(car, _)| rig.server.set_audience(car, Audience::Everyone))?)
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let ([watched, predicted], ticks) = (report.note_tiers(rig), self.ticks as f64);
        report.note("mean_turn_deg_s", (self.turning / ticks).to_degrees());
        report.require((predicted - 8.0).abs() < 0.5, "the player did not predict 8 cars");
        report.require((watched - 24.0).abs() < 0.5, "the player did not watch 24 cars");
        report.require(self.too_far as f64 / ticks < 0.1, "watched cars strayed beyond 200 m");
        report.require(self.turning / ticks > 0.05, "the cars did not weave");
        Ok(())
    }
}

//! A car that changes hands at speed, and never notices.

use fullcircle::sim::{Body, EntityId, ModelDef};
use fullcircle::{Request, Seat};

use super::stage::{Stage, body_of, stand};
use super::{Report, Scenario, Script, Started};
use crate::script::Cue;
use crate::{LabError, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "swap",
    about: "Players change seats at 20 m/s; the driver disconnects and returns",
    seconds: 45.0,
    players: (2, 2..=2),
    props: (0, 0..=0),
    start,
};

const SPEED: f64 = 20.0;
/// Seconds after taking the wheel that the second player drops out, and for how long.
const DROPS_AFTER: f64 = 6.0;
const AWAY: f64 = 0.5;

struct Swap {
    car: EntityId,
    last: Body,
    /// The most that the car moved in a tick beyond what its velocity explains, and its hardest acceleration.
    jump: f64,
    acceleration: f32,
    /// When the second player took the wheel, and the car's speed then.
    swapped: Option<(f64, f32)>,
    has_dropped: bool,
    has_reconnected: bool,
    /// How far the car went with nobody at the wheel after the drop, and its speed at the end.
    driverless: f64,
    final_speed: f32,
}

fn start(mut stage: Stage) -> Started {
    let kind =
        stage.cast("hatchback", |model| matches!(model, ModelDef::Car(car) if car.body.seats.len() >= 3))?;
    let local = stage.lay_plain(SPEED * (stage.seconds + 60.0))?;
    let (mut rig, middle) = (stage.open()?, stage.in_world(local));
    let car = stand(&mut rig, kind, middle, 0.0)?;
    let drive =
        move |cue: &mut Cue| cue.go_north(middle.x + 6.0 * (cue.body.position.z / 60.0).sin(), SPEED + 0.5);
    let first = stage
        .routine()
        .until(|cue| f64::from(cue.body.velocity.length()) > SPEED, drive)
        .lasting(stage.between(2.0, 4.0), drive)
        .until(move |cue| cue.ask(Request::Sit(Seat { entity: car, index: 2 })), drive)
        .finally(drive);
    let second = stage
        .routine()
        .then(move |cue| {
            let is_free = cue.client.seat().is_some_and(|own| cue.client.is_taken(Seat { index: 2, ..own }));
            is_free && cue.ask(Request::Sit(Seat::driver(car)))
        })
        .finally(drive);
    rig.add_player(Some(car), first)?;
    let passenger = rig.add_player(Some(car), second)?;
    rig.players[passenger].seat = 1;
    let last = body_of(&rig, car);
    let script = Swap {
        car,
        last,
        jump: 0.0,
        acceleration: 0.0,
        swapped: None,
        has_dropped: false,
        has_reconnected: false,
        driverless: 0.0,
        final_speed: 0.0,
    };
    Ok((rig, Box::new(script)))
}

impl Script for Swap {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (body, seconds, now) =
            (body_of(rig, self.car), rig.setting().tick_seconds(), rig.now().as_secs_f64());
        let last = std::mem::replace(&mut self.last, body);
        let explained = last.position + (last.velocity + body.velocity).as_dvec3() * (seconds / 2.0);
        self.jump = self.jump.max(body.position.distance(explained));
        self.acceleration = self.acceleration.max(body.velocity.distance(last.velocity) / seconds as f32);

        let driver = rig.occupant(Seat::driver(self.car));
        if driver.is_some() && driver == rig.players[1].id {
            self.swapped.get_or_insert((now, body.velocity.length()));
            self.final_speed = body.velocity.length();
        } else if self.has_dropped {
            self.driverless += body.position.distance(last.position);
            self.final_speed = 0.0;
        }
        let since = self.swapped.map_or(0.0, |(then, _)| now - then);
        if since > DROPS_AFTER && !std::mem::replace(&mut self.has_dropped, true) {
            rig.players[1].screen_mut().disconnect("the player has dropped out");
        }
        if since > DROPS_AFTER + AWAY
            && driver.is_none()
            && !std::mem::replace(&mut self.has_reconnected, true)
        {
            rig.reconnect(1)?;
        }
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("swapped_at_m_s", self.swapped.map(|(_, speed)| speed));
        report.note("driverless_m", self.driverless);
        report.note("path_jump_m", self.jump);
        report.note("path_acceleration_m_s2", self.acceleration);
        report.require(
            self.swapped.is_some_and(|(_, speed)| f64::from(speed) > 0.85 * SPEED),
            "they did not change seats at speed",
        );
        report.require(self.driverless > 5.0, "the car did not run on without its driver");
        report.require(
            self.has_reconnected && f64::from(self.final_speed) > 0.85 * SPEED,
            "the driver did not come back and drive on",
        );
        report.require(
            self.jump < 0.005 && self.acceleration < 15.0,
            "the car's path on the server has a break in it",
        );
        report.require_granted(rig);
        Ok(())
    }
}

//! A client that lies, and an honest twin with the same accepted inputs.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use fullcircle::sim::{Body, DVec3, EntityId, Input, Quat, World};

use super::stage::{Stage, body_of, enter, next_spawn};
use super::{Report, Scenario, Script, Started};
use crate::baseline::BaselineClient;
use crate::{Bot, Driver, LabError, Link, Netcode, Rig, Screen, Transport};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "cheat",
    about: "A client rights its overturned car, teleports and runs its clock fast; the server's world must not notice",
    seconds: 60.0,
    players: (1, 1..=1),
    props: (0, 0..=0),
    start,
};

/// The car starts on its roof, and the server rights it after this many seconds.
const RESCUE: f64 = 7.0;
const FAST_CLOCK: std::ops::Range<f64> = 9.0..f64::INFINITY;
const SECONDS_BETWEEN_LIES: f64 = 1.3;

struct Cheater {
    bot: Bot,
    next_lie: Option<Duration>,
    /// Rightings and teleports.
    lies: Rc<Cell<[usize; 2]>>,
}

impl Driver for Cheater {
    fn look(&mut self, client: &mut dyn Screen, now: Duration) {
        self.bot.look(client, now);
        let (Some(setting), Some(tick)) = (client.setting(), client.tick()) else { return };
        let Some(own) = client.predicted_own(tick) else { return };
        if self.next_lie.is_some_and(|next| now < next) {
            return;
        }
        self.next_lie = Some(now + Duration::from_secs_f64(SECONDS_BETWEEN_LIES));
        let body = own.state.body();
        let is_overturned = body.up().y < 0.0;
        let wish = match is_overturned {
            true => Body::at(
                body.position + DVec3::Y * 0.5,
                body.rotation * Quat::from_rotation_z(std::f32::consts::PI),
            ),
            false => Body { position: body.position + body.forward().as_dvec3() * 40.0 + DVec3::Y, ..body },
        };
        let mut forge = World::new(setting.clone());
        let id = own.id;
        let forged = forge
            .restore(own.clone())
            .and_then(|()| forge.set_body(id, wish))
            .ok()
            .and_then(|()| forge.get(id));
        if let Some(forged) = forged {
            overwrite_prediction(client, forged);
            let [rightings, teleports] = self.lies.get();
            self.lies.set([rightings + usize::from(is_overturned), teleports + usize::from(!is_overturned)]);
        }
    }

    fn input(&mut self, tick: u64) -> Input {
        self.bot.input(tick)
    }
}

struct Cheat {
    stage: Stage,
    car: EntityId,
    clock_rate: f64,
    lies: Rc<Cell<[usize; 2]>>,
    /// What the server used in each tick, from tick 1.
    accepted: Vec<Input>,
    was_righted_early: bool,
}

fn start(mut stage: Stage) -> Started {
    let lies = Rc::<Cell<[usize; 2]>>::default();
    let cheater = Cheater { bot: stage.bot(), next_lie: None, lies: lies.clone() };
    let (rig, car) = open(&stage, cheater)?;
    let clock_rate = stage.between(1.2, 2.0);
    Ok((
        rig,
        Box::new(Cheat { stage, car, clock_rate, lies, accepted: Vec::new(), was_righted_early: false }),
    ))
}

fn open(stage: &Stage, driver: impl Driver + 'static) -> Result<(Rig, EntityId), LabError> {
    let mut rig = stage.open()?;
    let Body { position, rotation, .. } = next_spawn(&rig)?;
    let overturned =
        Body::at(position + DVec3::Y * 0.5, rotation * Quat::from_rotation_z(std::f32::consts::PI));
    let car = enter(&mut rig, overturned, driver)?;
    Ok((rig, car))
}

/// The one thing that the game does, in both worlds alike.
fn rescue(rig: &mut Rig, car: EntityId) -> Result<(), LabError> {
    let setting = rig.setting();
    if rig.server.world().tick() == setting.ticks_in(RESCUE) {
        rig.server
            .set_body(car, setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]))?;
    }
    Ok(())
}

impl Script for Cheat {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        let (setting, world) = (rig.setting(), rig.server.world());
        self.accepted.extend(world.get(self.car).map(|car| setting.kinds()[0].schema().input(&car.state)));
        self.was_righted_early |=
            world.tick() <= setting.ticks_in(RESCUE) && body_of(rig, self.car).up().y > 0.0;
        rig.players[0].clock_rate =
            if FAST_CLOCK.contains(&rig.now().as_secs_f64()) { self.clock_rate } else { 1.0 };
        rescue(rig, self.car)
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        // The twin's link is perfect, so that every one of its inputs is accepted.
        let options = &mut self.stage.options;
        (options.link, options.transport, options.netcode) =
            (Link::default(), Transport::Virtual, Netcode::Fullcircle);
        let (ticks, accepted) = (self.accepted.len(), std::mem::take(&mut self.accepted));
        let replay =
            move |tick: u64| accepted.get((tick as usize).wrapping_sub(1)).copied().unwrap_or_default();
        let (mut twin, car) = open(&self.stage, replay)?;
        for _ in 0..ticks {
            twin.tick()?;
            rescue(&mut twin, car)?;
        }
        let honest = format!("{:016x}", twin.server.world().hash());
        let [rightings, teleports] = self.lies.get();
        report.expect(
            honest == report.figures.state_hash,
            "the server's world differs from an honest client's",
        );
        report.expect(!self.was_righted_early, "the client righted its car on the server");
        // A client that predicts nothing has nothing to lie with.
        let tried_all = (rightings > 0 && teleports > 0 || !report.netcode.predicts())
            && report.seconds > FAST_CLOCK.start;
        report.require(tried_all, "the run ended before every cheat was tried; give it 15 s");
        report.note("cheat_worked", honest != report.figures.state_hash);
        report.note("honest_state_hash", honest);
        report.note("rightings", rightings);
        report.note("teleports", teleports);
        report.note("clock_rate", self.clock_rate);
        Ok(())
    }
}

fn overwrite_prediction(screen: &mut dyn Screen, forged: &fullcircle::sim::Entity) {
    if let Some(client) = screen.client() {
        client.overwrite_prediction(forged);
    } else if let Some(guest) = (screen as &mut dyn Any).downcast_mut::<BaselineClient>() {
        guest.overwrite_prediction(forged);
    }
}

//! Lapping, with pushes that the client cannot foresee.

use fastrand::Rng;
use fullcircle::sim::{Quat, Vec3};

use super::stage::body_of;
use super::{Report, Scenario, Script};
use crate::{LabError, Netcode, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "shove",
    about: "As solo; every 5 s the server gives the vehicle an unannounced push",
    seconds: 120.0,
    players: (1, 1..=1000),
    props: (0, 0..=20_000),
    start: |mut stage| {
        Ok((stage.open_with_bots(|bot| bot)?, Box::new(Shove { random: stage.random, shoves: 0 })))
    },
};

const INTERVAL: f64 = 5.0;

struct Shove {
    random: Rng,
    shoves: usize,
}

impl Script for Shove {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        if !rig.server.world().tick().is_multiple_of(rig.setting().ticks_in(INTERVAL)) {
            return Ok(());
        }
        for player in 0..rig.players.len() {
            let Some(entity) = rig.players[player].entity else { continue };
            let mut between = |low: f32, high: f32| low + (high - low) * self.random.f32();
            let mut body = body_of(rig, entity);
            body.velocity +=
                Quat::from_rotation_y(between(0.0, std::f32::consts::TAU)) * Vec3::X * between(2.0, 4.0);
            body.velocity.y += between(-2.0, 2.0);
            body.angular_velocity.y += between(-0.5, 0.5);
            rig.server.set_body(entity, body)?;
            rig.disturbed(player, rig.now());
            self.shoves += 1;
        }
        Ok(())
    }

    fn judge(&mut self, _: &Rig, report: &mut Report) -> Result<(), LabError> {
        report.note("shoves", self.shoves);
        // Other netcode may take a push in with no replay.
        let has_reached = report.figures.correction_m.max > 0.05 || report.netcode != Netcode::Fullcircle;
        report.require(self.shoves > 0 && has_reached, "no push reached the client");
        Ok(())
    }
}

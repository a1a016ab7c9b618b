//! Changing what the step reads at a coming tick, so that clients predict the change.

use fullcircle_sim::{EntityId, Tuning};

use crate::wire::message::{self, ToClient};
use crate::{Scheduled, Server, ServerError};

impl Server {
    /// Changes a value just before `tick` is stepped, for good.
    ///
    /// A client that hears of it before it predicts that tick is not corrected, so leave [`schedule_lead`](Self::schedule_lead)
    /// ticks. Any tick from the next one to an hour ahead is allowed. A second value for the same thing and the same tick
    /// takes the place of the first. An entity's values are sent only to the clients that predict it.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use fullcircle::sim::{Setting, SettingDef, World};
    /// # use fullcircle::{Scheduled, Server, ServerConfig};
    /// # use fullcircle_assets::{builtin_level, presets};
    /// # let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
    /// # let mut server = Server::new(World::new(setting.clone()), ServerConfig::default(), Duration::ZERO)?;
    /// let now = server.world().tick();
    /// server.schedule(now + 1, Scheduled::Hold(true))?;
    /// server.schedule(now + setting.ticks_in(3.0), Scheduled::Hold(false))?;
    /// assert!(server.schedule(now, Scheduled::Wetness(1.0)).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn schedule(&mut self, tick: u64, value: Scheduled) -> Result<(), ServerError> {
        let current = &mut self.current;
        if let Some(change) = current.scheduled.add((&current.world, &current.seats), tick, value)? {
            current.recorder.iter_mut().for_each(|recorder| recorder.note_announced(tick, change));
            let packet = message::packet(&ToClient::ScheduledConditions(vec![(tick, change)]));
            self.transmits.broadcast(self.current.replication.clients(), &packet);
        }
        Ok(())
    }

    /// How many ticks after the [last one](crate::sim::World::tick) a value should be scheduled for, so that every player has
    /// it in time even if it must be sent twice. It follows the slowest link, from 0.25 s to 1 s. It looks at every
    /// player, so ask once in a tick.
    pub fn schedule_lead(&self) -> u64 {
        self.current.schedule_lead()
    }

    /// Gives a vehicle or a character an upgrade or a handicap at once, in the place of any that it had. Those who predict
    /// it are corrected, which [scheduling](Scheduled::Tuning) it avoids.
    pub fn set_tuning(&mut self, id: EntityId, tuning: &Tuning) -> Result<(), ServerError> {
        self.edit(id, |world| world.set_tuning(id, tuning))
    }
}

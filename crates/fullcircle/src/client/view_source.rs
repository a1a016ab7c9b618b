//! The questions that drawing code asks, of a live match or of a recording.

use std::sync::Arc;

use fullcircle_sim::level::{Air, Level};
use fullcircle_sim::model::Telemetry;
use fullcircle_sim::{Condition, Conditions, DVec3, EntityId, Seat, Setting};

use super::{View, ViewEntity};
use crate::{ClientId, Properties};

/// Something that can be drawn: a [`Client`](crate::Client) or a [`Playback`](crate::recording::Playback). Drawing code
/// that takes a `&dyn ViewSource` works on both.
pub trait ViewSource {
    /// What to draw.
    fn view(&self) -> &View;

    /// The level and the definitions. A client has none until it is in the game.
    fn setting(&self) -> Option<&Arc<Setting>>;

    /// The static world with every edit so far. A clone stays as it is, so ask again in each frame.
    fn level(&self) -> Option<&Level>;

    /// The tick that it has reached. A client that is in the game has one, even with no seat.
    fn tick(&self) -> Option<u64>;

    /// The weather, the start signal and the game's values.
    fn conditions(&self) -> Option<Conditions>;

    /// The changes to those that are [scheduled](crate::Server::schedule), in order, each with the seconds until the viewer
    /// reaches it. A playback has those that the server had scheduled by then.
    fn coming(&self) -> Box<dyn Iterator<Item = (f64, Condition)> + '_> {
        Box::new(std::iter::empty())
    }

    /// The air at a point in that tick, with the wind of those conditions.
    fn air_at(&self, point: DVec3) -> Option<Air> {
        let setting = self.setting()?;
        setting.air_in_wind(self.conditions()?.wind, point, self.tick()? as f64 * setting.tick_seconds()).ok()
    }

    /// The replicated properties. A recording has them all, whatever their audiences were.
    fn properties(&self) -> &Properties;

    /// Every player who has a seat.
    fn seated(&self) -> Box<dyn Iterator<Item = (ClientId, Seat)> + '_>;

    /// Starts or stops gathering an entity's [`telemetry`](Self::telemetry), from the next tick.
    fn request_telemetry(&mut self, id: EntityId, is_wanted: bool);

    /// What an entity's models measured in the newest tick, if that was asked for.
    fn telemetry(&self, id: EntityId) -> Option<&Telemetry>;

    /// How far each of an entity's probes, such as a wheel, reaches as things are drawn.
    /// [`CarSignals`](crate::sim::car::CarSignals) turns this into wheel heights.
    fn probe(&self, entity: &ViewEntity) -> Vec<Option<f32>> {
        probe_among(self, entity, self.view().entities().filter(|other| other.id != entity.id))
    }

    /// As [`probe`](Self::probe), against the level alone. It is for a [ghost](crate::recording::Ghost), whose wheels
    /// should not ride up on the cars that it passes through.
    fn probe_level(&self, entity: &ViewEntity) -> Vec<Option<f32>> {
        probe_among(self, entity, std::iter::empty())
    }
}

fn probe_among<'a>(
    source: &'a (impl ViewSource + ?Sized),
    entity: &ViewEntity,
    others: impl Iterator<Item = &'a ViewEntity>,
) -> Vec<Option<f32>> {
    let (Some(setting), Some(level)) = (source.setting(), source.level()) else { return Vec::new() };
    let Some(kind) = setting.kind(entity.kind) else { return Vec::new() };
    let near = others.filter_map(|other| {
        let distance = other.body.position.distance(entity.body.position) as f32;
        setting
            .kind(other.kind)
            .filter(|below| distance < below.radius() + kind.radius())
            .map(|below| (below, other.body, &other.state))
    });
    kind.probe_steered(&entity.body, &entity.state, level, near)
}

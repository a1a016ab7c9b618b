//! Judging where a client drew the loose objects that move.

use std::collections::VecDeque;

use fullcircle::sim::{DVec3, EntityId, KindId, ModelDef, Setting, World};
use fullcircle::{Tier, ViewEntity};

use super::Tally;
use super::picture::NEAR;
use super::truth::Truth;
use crate::Screen;

struct Drawn {
    id: EntityId,
    position: DVec3,
    /// The own vehicle's.
    tick: f64,
    is_moving: bool,
}

/// What one client drew nearby, waiting for the server to reach the tick that it is judged against.
#[derive(Default)]
pub(super) struct Props(VecDeque<Drawn>);

impl Props {
    /// `awake` is the server's [`awake_props`].
    pub fn observe(&mut self, client: &dyn Screen, world: &World, awake: &[EntityId]) {
        let (view, setting) = (client.view(), world.setting());
        let Some((own, real)) = view.own().and_then(|own| Some((own, world.get(own.id)?))) else { return };
        // One that is drawn at rest may have been struck by then, and that is the worst error of all.
        let around =
            real.bounds(setting).grown((NEAR + own.body.position.distance(real.state.position())) as f32);
        let on_server = world.asleep_within(around).map(|entity| entity.id).chain(awake.iter().copied());
        let silent = on_server.filter_map(|id| view.get(id)).filter(|drawn| drawn.tier == Tier::Silent);
        let is_judged = |drawn: &&ViewEntity| {
            is_prop(setting, drawn.kind) && own.body.position.distance(drawn.body.position) <= NEAR
        };
        let not_silent = view.moving().filter(|drawn| drawn.tier != Tier::Silent);
        self.0.extend(not_silent.chain(silent).filter(is_judged).map(|drawn| Drawn {
            id: drawn.id,
            position: drawn.body.position,
            tick: own.tick,
            is_moving: drawn.tier != Tier::Silent && !drawn.state.is_asleep(),
        }));
    }

    /// Judges whatever was drawn for ticks before `tick`, and moved in the picture or on the server.
    pub fn judge(&mut self, truth: &Truth, tick: u64, errors: &mut Tally) {
        while let Some(drawn) = self.0.pop_front_if(|drawn| drawn.tick < tick as f64) {
            if drawn.is_moving || truth.was_stepped(drawn.id, drawn.tick.ceil() as u64) {
                let real = truth.position(drawn.id, drawn.tick);
                errors.extend(real.map(|real| real.distance(drawn.position) as f32));
            }
        }
    }
}

pub(super) fn awake_props(world: &World) -> impl Iterator<Item = EntityId> {
    world.awake().filter(|entity| is_prop(world.setting(), entity.kind)).map(|entity| entity.id)
}

fn is_prop(setting: &Setting, kind: KindId) -> bool {
    setting.kind(kind).is_some_and(|kind| matches!(kind.definition().model, ModelDef::Prop(_)))
}

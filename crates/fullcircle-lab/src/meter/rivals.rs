//! Judging where a client drew the vehicles that its player is racing.

use std::collections::VecDeque;

use fullcircle::sim::{DVec3, EntityId};

use super::Tally;
use super::truth::Truth;
use crate::Screen;

/// The range of `rival_error_m`, in metres.
const RIVAL: f64 = 100.0;
/// Whatever will be in that range by the client's tick is within this one on the server now.
const SOON: f64 = 300.0;

/// What one frame drew, waiting for the server to reach its tick.
struct Frame {
    own: EntityId,
    tick: f64,
    others: Vec<(EntityId, DVec3)>,
}

#[derive(Default)]
pub(super) struct Rivals(VecDeque<Frame>);

impl Rivals {
    /// `awake` is the server's moving vehicles, which the client may still be drawing at rest.
    pub fn observe(&mut self, client: &dyn Screen, awake: &[(EntityId, DVec3)]) {
        let Some(own) = client.view().own() else { return };
        let near =
            awake.iter().filter(|(id, place)| *id != own.id && place.distance(own.body.position) < SOON);
        let others = near.filter_map(|&(id, _)| Some((id, client.view().get(id)?.body.position))).collect();
        self.0.push_back(Frame { own: own.id, tick: own.tick, others });
    }

    /// Judges whatever was drawn for ticks before `tick`.
    pub fn judge(&mut self, truth: &Truth, tick: u64, errors: &mut Tally) {
        while let Some(frame) = self.0.pop_front_if(|frame| frame.tick < tick as f64) {
            let Some(own) = truth.position(frame.own, frame.tick) else { continue };
            for (id, drawn) in frame.others {
                let real = truth.position(id, frame.tick).filter(|real| real.distance(own) <= RIVAL);
                errors.extend(real.map(|real| real.distance(drawn) as f32));
            }
        }
    }
}

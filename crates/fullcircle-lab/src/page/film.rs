//! Where things were in each frame, in reels that a page unpacks one at a time.

use std::collections::BTreeMap;

use fullcircle::sim::{Body, DVec3, EntityId, KindId};
use serde_json::{Value, json};

use super::pack;

const REEL_FRAMES: u64 = 300;

/// The frame, X, Y and Z in centimetres, the heading in quarters of a degree, and the tilt in degrees.
type Sample = [i64; 6];

/// An entity in one reel.
struct Track {
    kind: KindId,
    /// Samples end to end, each as its change from the one before. A frame in which nothing changed has none.
    changes: Vec<i64>,
    last: Sample,
    /// The first frame that it is not in.
    until: Option<u64>,
}

impl Track {
    fn new(kind: KindId, first: Sample) -> Self {
        Self { kind, changes: first.into(), last: first, until: None }
    }
}

pub(super) struct Film {
    first: u64,
    /// Packed.
    reels: Vec<String>,
    present: BTreeMap<EntityId, Track>,
    ended: Vec<(EntityId, Track)>,
    frame: u64,
    /// The corners of all that has been marked as worth a backdrop.
    pub extent: Option<[DVec3; 2]>,
}

impl Film {
    pub fn new(first: u64) -> Self {
        Self {
            first,
            reels: Vec::new(),
            present: BTreeMap::new(),
            ended: Vec::new(),
            frame: first,
            extent: None,
        }
    }

    /// Whatever is not noted again stays where it was.
    pub fn go_to(&mut self, frame: u64) {
        while (frame - self.first) / REEL_FRAMES > self.reels.len() as u64 {
            self.close_reel();
        }
        self.frame = frame;
    }

    pub fn note(&mut self, id: EntityId, kind: KindId, body: &Body) {
        let ([x, y, z], forward) =
            (body.position.to_array().map(|metres| (metres * 100.0).round() as i64), body.forward());
        let heading = (-forward.x).atan2(-forward.z).to_degrees() * 4.0;
        let tilt = body.up().y.clamp(-1.0, 1.0).acos().to_degrees();
        let sample = [self.frame as i64, x, y, z, heading.round() as i64, tilt.round() as i64];
        let track = self.present.entry(id).or_insert_with(|| Track::new(kind, sample));
        if sample[1..] != track.last[1..] {
            track.changes.extend(sample.iter().zip(track.last).map(|(new, old)| new - old));
            track.last = sample;
        }
    }

    pub fn include(&mut self, place: DVec3) {
        self.extent = Some(self.extent.map_or([place; 2], |[low, high]| [low.min(place), high.max(place)]));
    }

    pub fn remove(&mut self, id: EntityId) {
        self.ended
            .extend(self.present.remove(&id).map(|track| (id, Track { until: Some(self.frame), ..track })));
    }

    pub fn keep_only(&mut self, is_kept: impl Fn(EntityId) -> bool) {
        let gone: Vec<EntityId> = self.present.keys().copied().filter(|&id| !is_kept(id)).collect();
        gone.into_iter().for_each(|id| self.remove(id));
    }

    fn close_reel(&mut self) {
        let tracks = self.ended.iter().map(|(id, track)| (id, track)).chain(&self.present);
        let tracks: Vec<_> =
            tracks.map(|(id, track)| (id.to_string(), track.kind, track.until, &track.changes)).collect();
        self.reels.push(pack(&tracks));
        self.ended.clear();
        self.present.values_mut().for_each(|track| *track = Track::new(track.kind, track.last));
    }

    /// Adds its reels to a page's parcels, and returns where they are.
    pub fn finish(mut self, parcels: &mut Vec<String>) -> Value {
        self.close_reel();
        let place = json!({ "first": self.first, "last": self.frame, "reelFrames": REEL_FRAMES, "parcel": parcels.len() });
        parcels.append(&mut self.reels);
        place
    }
}

//! What a client says of its own corrections, which the server's hashes cannot tell.

use std::ops::RangeInclusive;

use fullcircle_sim::{EntityId, Kind, KindId};
use serde::{Deserialize, Serialize};

use crate::storage::layouts::Layouts;
use crate::text::printable;
use crate::{ClientId, Correction, Difference, Origin};

/// A client's own report of a correction. See [`Server::record_correction`](crate::Server::record_correction).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Testimony {
    /// Whose.
    pub client: ClientId,
    /// As in a [`Correction`].
    pub origin: Origin,
    /// As in a [`Correction`].
    pub compared: (EntityId, u64),
    /// Each field's path, what the client had, and what it should have had. Where part of an angle or of the
    /// rotation differs, its other parts are given too.
    pub differences: Vec<(String, f64, f64)>,
    /// Where each of those fields lay in the state, since two seats' controls may share a path. Format 1 has none.
    pub places: Vec<usize>,
    /// As in a [`Correction`]. Format 1 does not have it.
    pub replayed: Option<RangeInclusive<u64>>,
    /// As in a [`Correction`]. Format 1 does not have it.
    pub distance: Option<f64>,
    /// False if it was recorded as [uncounted](crate::Server::record_uncounted_correction).
    pub is_counted: bool,
}

/// A correction in format 1. It came up at the start of its span.
#[derive(Deserialize)]
pub struct CorrectionV1 {
    client: ClientId,
    origin: Origin,
    compared: (EntityId, u64),
    differences: Vec<(String, f64, f64)>,
}

impl From<CorrectionV1> for Testimony {
    fn from(CorrectionV1 { client, origin, compared, differences }: CorrectionV1) -> Self {
        let (places, replayed, distance) = Default::default();
        Self { client, origin, compared, differences, places, replayed, distance, is_counted: true }
    }
}

/// A correction as it is written now.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredCorrection {
    /// Of the tick that it comes before.
    pub offset: u8,
    client: ClientId,
    origin: Origin,
    compared: (EntityId, u64),
    replayed: (u64, u64),
    distance: f32,
    is_counted: bool,
    /// Of the compared entity.
    kind: KindId,
    /// Each one's place in the state, its right value in grid steps, and the client's error in them.
    pub fields: Vec<(u16, i64, i64)>,
}

impl StoredCorrection {
    /// It has no fields if the compared entity, and so its kind, is gone.
    pub fn new(client: ClientId, it: &Correction, kind: Option<(KindId, &Kind)>, is_counted: bool) -> Self {
        let in_steps = |Difference { field, predicted, actual }: &Difference| {
            let place = kind?.1.schema().fields().iter().position(|other| other == field)?;
            let (predicted, actual) = (field.steps(*predicted), field.steps(*actual));
            Some((u16::try_from(place).ok()?, actual, predicted - actual))
        };
        Self {
            offset: 0,
            client,
            origin: it.origin,
            compared: it.compared,
            replayed: (*it.replayed.start(), *it.replayed.end()),
            distance: it.distance as f32,
            is_counted,
            kind: kind.map_or(KindId(0), |(id, _)| id),
            fields: it.differences.iter().chain(&it.unchanged).filter_map(in_steps).collect(),
        }
    }

    /// `None` if it names a field that the layouts lack, or its size or its ticks are not possible.
    pub fn read(self, layouts: &Layouts) -> Option<Testimony> {
        let in_units = |&(place, actual, error): &(u16, i64, i64)| {
            let (path, step) = layouts.get(usize::from(self.kind.0))?.get(usize::from(place))?;
            Some((printable(path), actual.checked_add(error)? as f64 * step, actual as f64 * step))
        };
        let is_possible = (0.0..=f32::MAX).contains(&self.distance) && self.replayed.0 <= self.replayed.1;
        is_possible.then_some(Testimony {
            client: self.client,
            origin: self.origin,
            compared: self.compared,
            differences: self.fields.iter().map(in_units).collect::<Option<_>>()?,
            places: self.fields.iter().map(|field| field.0.into()).collect(),
            replayed: Some(self.replayed.0..=self.replayed.1),
            distance: Some(self.distance.into()),
            is_counted: self.is_counted,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;

    #[test]
    fn a_forged_one_is_refused() {
        let sound = StoredCorrection {
            offset: 0,
            client: ClientId(1),
            origin: Origin::new(Cause::ServerEdit, 5, EntityId(1)),
            compared: (EntityId(1), 5),
            replayed: (5, 9),
            distance: 0.5,
            is_counted: true,
            kind: KindId(0),
            fields: vec![(0, 8, -2)],
        };
        let layouts = vec![vec![("height".to_owned(), 0.25)]];
        assert_eq!(sound.clone().read(&layouts).unwrap().differences, [("height".into(), 1.5, 2.0)]);
        for forged in [
            StoredCorrection { distance: f32::NAN, ..sound.clone() },
            StoredCorrection { distance: -1.0, ..sound.clone() },
            StoredCorrection { replayed: (9, 5), ..sound.clone() },
            StoredCorrection { kind: KindId(1), ..sound.clone() },
            StoredCorrection { fields: vec![(1, 0, 0)], ..sound.clone() },
            StoredCorrection { fields: vec![(0, i64::MAX, 1)], ..sound.clone() },
        ] {
            assert!(forged.read(&layouts).is_none());
        }
    }
}

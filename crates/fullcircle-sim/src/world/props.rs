//! The level's own loose objects.

use std::collections::BTreeMap;

use super::{World, WorldError, check};
use crate::check::Under;
use crate::collision::shape::rotation_from_degrees;
use crate::level::PropPlace;
use crate::{Body, DVec3, DefError, Kind, KindId};

impl World {
    /// Adds the level's own loose objects, asleep. Call it once, on a new world: their ids then count from 1.
    pub fn place_props(&mut self) -> Result<(), WorldError> {
        let setting = self.setting.clone();
        let kinds: BTreeMap<&str, KindId> =
            setting.kinds().iter().map(Kind::name).zip((0..).map(KindId)).collect();
        let place = |(index, prop): (usize, &PropPlace)| {
            self.start_of(index, prop, kinds.get(prop.kind.as_str()).copied())
        };
        let props = setting.def().level.props.iter().enumerate();
        let props: Vec<_> = props.map(place).collect::<Result<_, _>>()?;
        props.into_iter().try_for_each(|(kind, body)| self.spawn_asleep(kind, body).map(drop))
    }

    /// The kind of one of the level's props and where it starts, by its place in the level's list.
    pub fn prop_start(&self, index: usize) -> Option<(KindId, Body)> {
        let prop = self.setting.def().level.props.get(index)?;
        self.start_of(index, prop, self.setting.kind_named(&prop.kind)).ok()
    }

    fn start_of(
        &self,
        index: usize,
        prop: &PropPlace,
        kind: Option<KindId>,
    ) -> Result<(KindId, Body), WorldError> {
        let unknown = || DefError::new("kind", format_args!("there is no definition called {:?}", prop.kind));
        let kind = kind.ok_or_else(unknown).under_item("props", index)?;
        let rotation = rotation_from_degrees(prop.rotation_deg).under_item("props", index)?;
        let body = Body::at(self.level.origin() + DVec3::from(prop.at_m), rotation);
        check(&body).map(|()| (kind, body))
    }
}

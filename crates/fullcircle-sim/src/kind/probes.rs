//! A kind's probes outside the step, for drawing its wheels.

use super::Kind;
use crate::collision::{Obstacle, Surroundings, SweptCollider, probe_hits};
use crate::level::{Level, Nearby};
use crate::model::{Hit, Probes};
use crate::numeric::float::Limit;
use crate::{Body, State, Vec3};

impl Kind {
    /// For each of its probes, the distance to the level or to one of `others`. For a wheel that is from its hub at the
    /// top of its travel to the bottom of its tyre, where the ground holds it. Wheels point straight ahead.
    pub fn probe<'a>(
        &self,
        body: &Body,
        level: &Level,
        others: impl Iterator<Item = (&'a Self, Body, &'a State)>,
    ) -> Vec<Option<f32>> {
        self.probe_steered(body, self.schema.initial(), level, others)
    }

    /// As [`probe`](Self::probe), with the wheels steered as `state` has them. That matters at an edge.
    pub fn probe_steered<'a>(
        &self,
        body: &Body,
        state: &State,
        level: &Level,
        others: impl Iterator<Item = (&'a Self, Body, &'a State)>,
    ) -> Vec<Option<f32>> {
        let obstacle = |((kind, other, state), index): ((&'a Self, Body, &State), usize)| Obstacle {
            collider: SweptCollider::posed(kind, &other, state),
            offset: (other.position - body.position).as_vec3(),
            body: index,
        };
        let obstacles: Vec<_> = others.zip(1..).map(obstacle).collect();
        self.distances(&SweptCollider::posed(self, body, state), (level, body), &obstacles)
    }

    fn distances(
        &self,
        swept: &SweptCollider,
        (level, body): (&Level, &Body),
        obstacles: &[Obstacle],
    ) -> Vec<Option<f32>> {
        let (mut nearby, mut probed) = (Nearby::default(), Probes::default());
        nearby.gather(level, body.position - level.origin(), &swept.reach());
        probed.cast(&Surroundings { swept, level, nearby: &nearby, obstacles });
        let probes = &self.chassis.probes;
        let distance = |(index, hit): (usize, &Option<Hit>)| {
            let (Hit { distance, normal, .. }, Some(wheel)) = ((*hit)?, &probes[index].wheel) else {
                return hit.map(|hit| hit.distance);
            };
            let point = swept.rotation * (probes[index].origin - Vec3::Y * distance);
            let lift = swept.posed_wheel(wheel).on_plane(point, normal).lift;
            (lift > -wheel.droop).then_some(wheel.radius + wheel.bump - lift)
        };
        let mut found: Vec<_> = probed.hits.iter().enumerate().map(distance).collect();
        let hits =
            obstacles.iter().flat_map(|obstacle| probe_hits(swept, &obstacle.collider, obstacle.offset));
        for hit in hits.filter(|hit| probes[hit.probe].wheel.is_none()) {
            found[hit.probe] =
                Some(found[hit.probe].map_or(hit.distance, |known| known.at_most(hit.distance)));
        }
        found
    }

    pub(crate) fn has_wheels(&self) -> bool {
        self.smallest_wheel.is_some()
    }

    /// In radians to the right.
    pub(crate) fn steering(&self, state: &State) -> f32 {
        let value =
            |index: usize| Some(self.schema.fields()[index].value(*state.values().get(index)?) as f32);
        self.steering.and_then(value).unwrap_or(0.0)
    }
}

//! Drawing cargo and trailers from whatever carries them, so that the two never part in the picture.

use fullcircle_sim::{Body, EntityId};

use super::easing::Easing;
use super::{Sources, ViewEntity};

/// A watched load is drawn still while it is within this many metres and radians of where it was drawn,
/// and slower than this many metres a second. Its updates and its carrier's are too coarse to tell more.
const PLAY: f64 = 0.03;
const TURN_PLAY: f32 = 0.02;
const CREEP: f32 = 0.25;

/// A body as its carrier sees it.
fn aboard(carrier: &Body, body: &Body) -> Body {
    let (back, arm) = (carrier.rotation.inverse(), (body.position - carrier.position).as_vec3());
    let velocity = back * (body.velocity - carrier.velocity - carrier.angular_velocity.cross(arm));
    Body { velocity, ..Body::at((back * arm).as_dvec3(), back * body.rotation) }
}

/// Where to draw a load in this frame, given where it was in the last. `carrier` is already drawn.
pub(super) fn carry(
    sources: &Sources,
    load: &ViewEntity,
    carrier: &ViewEntity,
    elapsed: f64,
) -> Option<Body> {
    let known = |tick: f64| {
        let [carrier, load] =
            [carrier.id, load.id].map(|id: EntityId| sources.sample(id, tick).map(|sample| sample.body));
        Some((aboard(&carrier?, &load?), load?))
    };
    let (was_at, was_for) = carrier.last_frame?;
    let (drawn, (now, sampled)) = (aboard(&was_at, &load.body), known(carrier.tick)?);
    let is_parked = now.position.distance(drawn.position) < PLAY
        && now.rotation.angle_between(drawn.rotation) < TURN_PLAY
        && now.velocity.length() < CREEP;
    let place = if is_parked && !sources.is_predicted(load.id) && !load.state.is_asleep() {
        drawn
    } else {
        let mut easing = Easing::default();
        easing.absorb(&drawn, &known(was_for)?.0);
        easing.decay(elapsed as f32);
        easing.apply(now)
    };
    let position = carrier.body.position + (carrier.body.rotation * place.position.as_vec3()).as_dvec3();
    Some(Body { position, rotation: (carrier.body.rotation * place.rotation).normalize(), ..sampled })
}

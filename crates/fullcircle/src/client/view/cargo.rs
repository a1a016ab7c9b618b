//! Drawing cargo and trailers from whatever carries them, so that the two never part in the picture.

use fullcircle_sim::Body;
use fullcircle_sim::joint::{Joint, JointDef, JointEnd};

use super::easing::Easing;
use super::{Sources, ViewEntity};

/// A parked load is drawn still while it is within so many metres of where it was drawn, and slower over
/// its deck than so many metres a second. That hides a predicted load's bobbing on its springs, and the
/// coarseness of a watched load's updates.
const PREDICTED_PLAY: (f64, f32) = (0.025, 0.25);
const WATCHED_PLAY: (f64, f32) = (0.08, 0.8);
/// And within this many radians.
const TURN_PLAY: f32 = 0.03;
/// With a longer gap than this in the news of either, in seconds, a load is taken to have stayed put.
const LONGEST_GAP: f64 = 0.3;

/// A body as its carrier sees it.
fn aboard(carrier: &Body, body: &Body) -> Body {
    let (back, arm) = (carrier.rotation.inverse(), (body.position - carrier.position).as_vec3());
    let velocity = back * (body.velocity - carrier.velocity - carrier.angular_velocity.cross(arm));
    Body { velocity, ..Body::at((back * arm).as_dvec3(), back * body.rotation) }
}

/// Where to draw a load in this frame, given where it was in the last. `carrier` is already drawn. The load's
/// place on it is that of `lag` ticks before.
pub(super) fn carry(
    sources: &Sources,
    load: &ViewEntity,
    carrier: &ViewEntity,
    (elapsed, lag): (f64, f64),
) -> Option<Body> {
    let known = |tick: f64| {
        let (deck, cargo) = (sources.sample(carrier.id, tick - lag)?, sources.sample(load.id, tick - lag)?);
        Some((aboard(&deck.body, &cargo.body), cargo.body, deck.guessed.max(cargo.guessed) > LONGEST_GAP))
    };
    let (was_at, was_for) = carrier.last_frame?;
    let (drawn, (now, sampled, is_unknown)) = (aboard(&was_at, &load.body), known(carrier.tick)?);
    let joint = fastening(sources, load, carrier);
    let is_exact = sources.is_predicted(load.id) && sources.clock - carrier.tick + lag < 2.0;
    let (play, creep) = if is_exact { PREDICTED_PLAY } else { WATCHED_PLAY };
    // A character stays upright however the deck tilts, so only its feet are held.
    let is_upright = sources.setting.kind(load.kind)?.in_posture(&load.state).is_character();
    let is_parked = now.position.distance(drawn.position) < play
        && (is_upright || now.rotation.angle_between(drawn.rotation) < TURN_PLAY)
        && now.velocity.length() < creep
        && joint.is_none_or(|joint| joint.def == JointDef::Lashing);
    let mut place = drawn;
    if !(is_parked || is_unknown) {
        let mut easing = Easing::default();
        easing.absorb(&drawn, &known(was_for)?.0);
        easing.decay(elapsed as f32);
        place = easing.apply(now);
    }
    if is_upright {
        place.rotation = now.rotation;
    }
    Some(put_aboard(&carrier.body, place, joint, sampled))
}

/// Where to draw a fastened load in its first frame. It and its carrier are each a guess until then.
pub(super) fn appear(sources: &Sources, load: &ViewEntity, carrier: &ViewEntity) -> Option<Body> {
    let joint = fastening(sources, load, carrier)?;
    Some(put_aboard(&carrier.body, aboard(&carrier.body, &load.body), Some(joint), load.body))
}

fn fastening(sources: &Sources, load: &ViewEntity, carrier: &ViewEntity) -> Option<Joint> {
    sources.setting.kind(carrier.kind)?.joints(&carrier.state).find(|joint| {
        (joint.def.is_hitch() || joint.def == JointDef::Lashing) && joint.held() == Some(load.id)
    })
}

/// A body at a place that its carrier sees, with a latched joint closed.
fn put_aboard(carrier: &Body, mut place: Body, joint: Option<Joint>, body: Body) -> Body {
    if let Some(Joint { from, to: JointEnd::Entity(_, end), length: 0.0, .. }) = joint {
        place.position = (from - place.rotation * end).as_dvec3();
    }
    let position = carrier.position + (carrier.rotation * place.position.as_vec3()).as_dvec3();
    Body { position, rotation: (carrier.rotation * place.rotation).normalize(), ..body }
}

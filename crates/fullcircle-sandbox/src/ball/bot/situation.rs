//! What a bot knows, in its own team's axes: the centre spot is zero, and it attacks towards -Z.

use fullcircle::Client;
use fullcircle::sim::pickup::PickupSignals;
use fullcircle::sim::{Body, EntityId, KindId, Setting, State, Vec3, World};

use crate::ball::arena::CHARGE;
use crate::ball::pitch::Pitch;
use crate::ball::{Player, REFILL, Scoreboard};

/// A car or the ball.
#[derive(Clone, Copy)]
pub struct Mover {
    pub at: Vec3,
    pub velocity: Vec3,
    /// Level, and of length 1.
    pub forward: Vec3,
}

pub struct Situation {
    pub(in crate::ball) pitch: Pitch,
    pub kind: KindId,
    pub own: Mover,
    /// Radians a second, to the right.
    pub turning: f32,
    pub charge: f32,
    pub ball: Mover,
    pub ball_radius: f32,
    pub mates: Vec<Mover>,
    /// The pickups that are there to take.
    pub refills: Vec<Vec3>,
    pub is_held: bool,
}

/// One entity, from a world or a view.
type Seen<'a> = (EntityId, KindId, Body, &'a State);

impl Situation {
    pub(in crate::ball) fn on_server(
        world: &World,
        pitch: &Pitch,
        own: &Player,
        ball: EntityId,
        players: &[Player],
    ) -> Option<Self> {
        let seen =
            world.entities().map(|entity| (entity.id, entity.kind, entity.state.body(), &entity.state));
        Self::new(world.setting(), pitch, (own, ball, players), seen.collect(), world.conditions().is_held)
    }

    pub fn on_client(client: &Client) -> Option<Self> {
        let (board, pitch) = (Scoreboard::read(client.properties())?, Pitch::of(client.level()?).ok()?);
        let cast = (board.player(client.own()?)?, board.ball, &board.players[..]);
        let seen =
            client.view().entities().map(|entity| (entity.id, entity.kind, entity.body, &entity.state));
        Self::new(client.setting()?, &pitch, cast, seen.collect(), client.conditions()?.is_held)
    }

    fn new(
        setting: &Setting,
        pitch: &Pitch,
        (own, ball, players): (&Player, EntityId, &[Player]),
        seen: Vec<Seen>,
        is_held: bool,
    ) -> Option<Self> {
        let (pitch, refill) = (pitch.for_team(own.team), setting.kind_named(REFILL));
        let find = |id: EntityId| seen.iter().find(|entity| entity.0 == id);
        let mover = |(_, _, body, _): &Seen| Mover {
            at: pitch.point(body.position),
            velocity: pitch.direction(body.velocity),
            forward: pitch.direction(body.forward()).with_y(0.0).normalize_or(Vec3::NEG_Z),
        };
        let is_refill = |(_, kind, _, state): &&Seen| {
            let kind = setting.kind(*kind).filter(|_| Some(*kind) == refill);
            kind.and_then(|kind| PickupSignals::new(kind, state)).is_some_and(|signals| signals.is_there)
        };
        let (car, ball) = (find(own.car)?, find(ball)?);
        let mates = players.iter().filter(|other| other.team == own.team && other.car != own.car);
        Some(Self {
            pitch,
            kind: car.1,
            own: mover(car),
            turning: -car.2.angular_velocity.y,
            charge: setting.kind(car.1)?.value(car.3, CHARGE).unwrap_or(0.0) as f32,
            ball: mover(ball),
            ball_radius: setting.kind(ball.1)?.corners()[1].y,
            mates: mates.filter_map(|mate| find(mate.car)).map(mover).collect(),
            refills: seen.iter().filter(is_refill).map(|refill| mover(refill).at).collect(),
            is_held,
        })
    }
}

//! Doors, seats, couplings and commands: whatever the player has to ask the server for.

use bevy::prelude::*;
use fullcircle::sim::joint::{Anchor, JointDef};
use fullcircle::sim::{DVec3, EntityId, Kind, Ray};
use fullcircle::{Client, ClientEvent, Request, SEAT_REACH, Seat, ViewEntity};
use fullcircle_bevy::{ClientNews, GameClient, ToSim};
use fullcircle_sandbox::Command;

use super::{Action, Actions};
use crate::hud::Notice;

pub fn ask(actions: Res<Actions>, mut client: If<ResMut<GameClient>>, mut notices: MessageWriter<Notice>) {
    type Asking = fn(&Client) -> Result<Request, &'static str>;
    let requests: [(Action, Asking); 3] =
        [(Action::Door, enter_or_leave), (Action::NextSeat, next_seat), (Action::Hitch, coupling)];
    for (_, asking) in requests.into_iter().filter(|(action, _)| actions.began(*action)) {
        let request = asking(&client).map_err(String::from);
        let asked =
            request.and_then(|request| client.request(request).map_err(|refusal| refusal.to_string()));
        notices.write_batch(asked.err().map(Notice));
    }
    let commands = [
        actions.began(Action::Reset).then_some(Command::Reset),
        actions.began(Action::Trailer).then_some(Command::Trailer),
        actions.began(Action::NextVehicle).then(|| next_vehicle(&client)).flatten(),
    ];
    for command in commands.into_iter().flatten() {
        notices.write_batch(client.send(&command.to_bytes()).err().map(|error| Notice(error.to_string())));
    }
}

pub fn report(mut news: MessageReader<ClientNews>, mut notices: MessageWriter<Notice>) {
    notices.write_batch(news.read().filter_map(|ClientNews(event)| match event {
        ClientEvent::Answered { outcome: Err(refusal), .. } => Some(Notice(refusal.to_string())),
        ClientEvent::Message(bytes) => Some(Notice(String::from_utf8_lossy(bytes).into())),
        _ => None,
    }));
}

fn own(client: &Client) -> Result<(&ViewEntity, &Kind), &'static str> {
    let own = client.view().own();
    own.zip(own.and_then(|own| client.setting()?.kind(own.kind))).ok_or("you are not in the game")
}

/// Each other entity, with how far a place is from the box around it.
fn others(client: &Client, place: DVec3) -> impl Iterator<Item = (&ViewEntity, &Kind, f32)> {
    let others = client.view().entities().filter(|other| Some(other.id) != client.own());
    others.filter_map(move |other| {
        let kind = client.setting()?.kind(other.kind)?;
        let (local, [low, high]) =
            (other.body.rotation.inverse() * (place - other.body.position).as_vec3(), kind.corners());
        Some((other, kind, local.distance(local.clamp(low, high))))
    })
}

/// The first seat from `first` on that nobody is in, counting round.
fn free_seat(client: &Client, entity: EntityId, kind: &Kind, first: usize) -> Option<Seat> {
    let count = kind.seats().len();
    let mut seats = (first..first + count).map(|index| Seat { entity, index: (index % count) as u8 });
    seats.find(|seat| client.seated().all(|(_, taken)| taken != *seat))
}

fn enter_or_leave(client: &Client) -> Result<Request, &'static str> {
    if !client.is_on_foot() {
        return Ok(Request::Leave);
    }
    let near = others(client, own(client)?.0.body.position)
        .filter(|(_, kind, gap)| !kind.is_walker() && f64::from(*gap) < SEAT_REACH);
    let seats = near.filter_map(|(other, kind, gap)| Some((free_seat(client, other.id, kind, 0)?, gap)));
    seats.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(seat, _)| Request::Sit(seat)).ok_or("no free seat is near")
}

fn next_seat(client: &Client) -> Result<Request, &'static str> {
    let ((own, kind), present) = (own(client)?, client.seat().map_or(0, |seat| seat.index));
    free_seat(client, own.id, kind, usize::from(present) + 1)
        .map(Request::Sit)
        .ok_or("there is no other free seat")
}

/// Lets go of whatever it holds. Otherwise it takes the nearest thing that a coupling can, or else a winch takes the ground ahead.
fn coupling(client: &Client) -> Result<Request, &'static str> {
    let (own, kind) = own(client)?;
    if let Some(joint) = kind.joints(&own.state).last() {
        return Ok(Request::Detach { holder: own.id, coupling: joint.coupling });
    }
    let body = kind
        .definition()
        .model
        .body()
        .filter(|body| !body.couplings.is_empty())
        .ok_or("this has no coupling")?;
    let place = |at_m: [f32; 3]| {
        own.body.position
            + (own.body.rotation * (Vec3::from(at_m) - Vec3::Y * body.centre_of_mass_height_m).to_sim())
                .as_dvec3()
    };
    let attach = |coupling, to| Request::Attach { holder: own.id, coupling, to };
    let holds = body.couplings.iter().enumerate().flat_map(|(index, coupling)| {
        let suits = move |other: &ViewEntity, kind: &Kind| match coupling.joint {
            JointDef::Hitch | JointDef::FifthWheel => {
                kind.definition().model.body().is_some_and(|body| body.drawbar_m.is_some())
            }
            JointDef::Lashing => other.state.carrier() == Some(own.id),
            _ => !kind.is_walker() && !kind.is_projectile(),
        };
        let near = others(client, place(coupling.at_m))
            .filter(move |(other, kind, gap)| *gap < coupling.reach_m && suits(other, kind));
        // A rope would take anything, so it comes last.
        let is_line = !matches!(coupling.joint, JointDef::Hitch | JointDef::FifthWheel | JointDef::Lashing);
        near.map(move |(other, _, gap)| (is_line, gap, attach(index, Anchor::Entity(other.id))))
    });
    let nearest = holds.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., request)| request);
    let ground = || {
        let mut winches = body.couplings.iter().enumerate();
        let (index, winch) = winches
            .find(|(_, coupling)| matches!(coupling.joint, JointDef::Rope(line) if line.winch.is_some()))?;
        let ray =
            Ray::new(place(winch.at_m), own.body.forward() - own.body.up() * 0.07, winch.reach_m).ok()?;
        Some(attach(index, Anchor::Level(client.level()?.cast_ray(&ray)?.point.into())))
    };
    nearest.or_else(ground).ok_or("nothing is within reach of a coupling")
}

/// The next that has a seat, and somewhere in this level to start.
fn next_vehicle(client: &Client) -> Option<Command> {
    let (setting, present) = (client.setting()?, usize::from(client.view().own()?.kind.0));
    let mut kinds = setting.kinds().iter().cycle().skip(present + 1).take(setting.kinds().len());
    let next = kinds.find(|kind| {
        !kind.seats().is_empty()
            && !kind.is_walker()
            && setting.def().level.starts_for(&kind.definition().model).next().is_some()
    });
    next.map(|kind| Command::Vehicle(kind.name().into()))
}

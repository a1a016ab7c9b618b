//! What a player can ask of the stock rules.

use fullcircle::sim::character::CharacterDef;
use fullcircle::sim::joint::Anchor;
use fullcircle::sim::{Body, Definition, EntityId, KindId, ModelDef, Vec3, def};
use fullcircle::{ClientId, Seat, Server, ServerError};

use super::{Sandbox, kind_of, provide, start_near};
use crate::axes::point_on;

/// The least time between one player's commands, in seconds.
const PAUSE: f64 = 0.25;
/// A trailer suits a hitch if its drawbar is within this many metres of the same height.
const HITCH_STEP: f32 = 0.3;

/// A game message that a [`Sandbox`] acts on. If it cannot, it answers with the reason, as text.
/// One that comes within a quarter of a second of the last is ignored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// To be someone who can get out and walk.
    Person,
    /// To have what they drive put down as new, at the nearest free start.
    Reset,
    /// To change their vehicle for one of this name.
    Vehicle(String),
    /// To have a trailer put on their hitch: the first kind whose drawbar is at about its height, or else the first.
    Trailer,
}

impl Command {
    /// The kind that [`Person`](Self::Person) needs the setting to have.
    pub fn person() -> Definition {
        Definition::new("person", ModelDef::Character(def!(CharacterDef { agile: true }).into()))
    }

    /// For [`Client::send`](fullcircle::Client::send).
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Person => "person".into(),
            Self::Reset => "reset".into(),
            Self::Vehicle(name) => format!("vehicle {name}").into(),
            Self::Trailer => "trailer".into(),
        }
    }

    pub(super) fn read(bytes: &[u8]) -> Option<Self> {
        let name = bytes.strip_prefix(b"vehicle ").filter(|name| name.len() <= 256);
        let vehicle = name.map(|name| Self::Vehicle(String::from_utf8_lossy(name).into()));
        [Self::Person, Self::Reset, Self::Trailer]
            .into_iter()
            .find(|command| command.to_bytes() == bytes)
            .or(vehicle)
    }
}

fn in_words(error: impl Into<ServerError>) -> String {
    error.into().to_string()
}

impl Sandbox {
    /// An error is the reason to give the player.
    pub(super) fn run(
        &mut self,
        server: &mut Server,
        client: ClientId,
        command: Command,
    ) -> Result<(), String> {
        let (tick, pause) = (server.world().tick(), server.world().setting().ticks_in(PAUSE));
        if self.last_commands.get(&client).is_some_and(|last| tick < last + pause) {
            return Ok(());
        }
        self.last_commands.insert(client, tick);
        let seat = server.seat_of(client).ok_or("you have no seat")?;
        let body = server.world().get(seat.entity).ok_or("your vehicle has gone")?.state.body();
        match command {
            Command::Person if server.walker_of(client).is_some() => Ok(()),
            Command::Person => give_person(server, client, seat),
            Command::Reset => {
                let kind =
                    seat.drives().and_then(|id| kind_of(server, id)).ok_or("only the driver can reset")?;
                let place =
                    start_near(server.world(), kind, Some(body.position)).ok_or("no start is free")?;
                let state = kind.state_at(place).map_err(in_words)?;
                server.set_state(seat.entity, state).map_err(in_words)
            }
            Command::Vehicle(name) => {
                let vehicle = provide(server, Some(&name), Some(body.position))?;
                self.orphans.extend(
                    self.given.insert(client, vehicle).into_iter().chain(self.trailers.remove(&client)),
                );
                match server.walker_of(client).filter(|&walker| walker == seat.entity) {
                    Some(walker) => server.board(walker, Seat::driver(vehicle)).map_err(in_words),
                    None => server.seat(client, Some(vehicle)).map_err(in_words),
                }
            }
            Command::Trailer => {
                let trailer = hitch_trailer(server, seat.entity, body)?;
                self.orphans.extend(self.trailers.insert(client, trailer));
                Ok(())
            }
        }
    }
}

/// Puts a new person in a player's seat, for them to get out as.
pub(super) fn give_person(server: &mut Server, client: ClientId, seat: Seat) -> Result<(), String> {
    let position = server.world().get(seat.entity).ok_or("your vehicle has gone")?.state.position();
    let kind = server.world().setting().kinds().iter().position(|kind| kind.is_character());
    let kind = KindId(kind.ok_or("nobody can walk on this server")? as u16);
    let walker = server.spawn(kind, Body::at(position, Default::default())).map_err(in_words)?;
    server.seat(client, Some(walker)).and_then(|()| server.board(walker, seat)).map_err(in_words)
}

fn hitch_trailer(server: &mut Server, tower: EntityId, body: Body) -> Result<EntityId, String> {
    let (setting, state) =
        (server.world().setting().clone(), server.world().get(tower).map(|tower| &tower.state));
    let (kind, state) = kind_of(server, tower).zip(state).ok_or("your vehicle has gone")?;
    let front = kind.definition().model.body().ok_or("this has no hitch")?;
    let hitch =
        front.couplings.iter().position(|coupling| coupling.joint.is_hitch()).ok_or("this has no hitch")?;
    if kind.joints(state).any(|joint| joint.coupling == hitch) {
        return Err("the hitch is in use".into());
    }
    let drawn = (0..).map(KindId).zip(setting.kinds()).filter_map(|(id, kind)| {
        let back = kind.definition().model.body()?;
        let drawbar = Vec3::from(back.drawbar_m?);
        let is_misfit = (drawbar.y - front.couplings[hitch].at_m[1]).abs() > HITCH_STEP;
        Some((is_misfit, id, drawbar - Vec3::Y * back.centre_of_mass_height_m))
    });
    let (_, id, eye) = drawn.min_by_key(|trailer| trailer.0).ok_or("this server has no trailer")?;
    let ball = Vec3::from(front.couplings[hitch].at_m) - Vec3::Y * front.centre_of_mass_height_m;
    let place = Body { position: point_on(&body, ball - eye), ..body };
    let trailer = server.spawn(id, place).map_err(in_words)?;
    let hitched = server.attach(tower, hitch, Anchor::Entity(trailer));
    hitched.or_else(|error| server.remove(trailer).and(Err(error))).map(|()| trailer).map_err(in_words)
}

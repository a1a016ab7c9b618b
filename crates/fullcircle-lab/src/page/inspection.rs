//! A recording as a page that goes through it tick by tick.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fullcircle::recording::{PlayerTick, Replay, Testimony, Verdict};
use fullcircle::sim::{Input, KindId, World};
use fullcircle::{Cause, ClientId};
use serde::Serialize;
use serde_json::{Value, json};

use super::backdrop::backdrop;
use super::film::Film;
use super::hindsight::{Differences, Hindsight};
use super::{assemble, outlines, pack};

/// A page ends once it has so many ticks of players and moving things. That is 100 minutes of 32 players.
const MOST_SAMPLES: usize = 24_000_000;
/// And so many corrections.
const MOST_CORRECTIONS: usize = 100_000;

/// How a correction's fields are known.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
enum Source {
    /// The client said so.
    Client,
    /// They were worked out, and give the client's hash.
    Proved,
    /// They were worked out, and do not.
    Estimated,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Correction {
    /// The run of wrong ticks.
    tick: u64,
    last_tick: u64,
    cause: Cause,
    origin_tick: u64,
    origin_entity: String,
    source: Source,
    first: Option<Differences>,
    own: Option<Differences>,
}

/// An entity, its kind and a seat of it.
type Place = (String, KindId, u8);

/// One connection. Its lists have an entry for each tick from `first`, except where they name their ticks.
#[derive(Default, Serialize)]
struct Player {
    first: u64,
    /// 1 for a right hash and 2 for a wrong one, and 4 more if exact state was sent.
    marks: Vec<u8>,
    /// -1 where the input did not come in time.
    margins: Vec<i16>,
    axes: [Vec<u8>; Input::AXES],
    buttons: Vec<u16>,
    /// From a tick on.
    seats: Vec<(u64, Option<Place>)>,
    /// Up to a tick: bytes up, and bytes down that were predicted, watched and neither.
    traffic: Vec<[u64; 5]>,
    corrections: Vec<Correction>,
    #[serde(skip)]
    is_wrong: bool,
}

impl Player {
    fn note(&mut self, world: &World, account: &PlayerTick) {
        let (tick, own) =
            (world.tick(), account.seat.and_then(|seat| Some((world.get(seat.entity)?, seat.index))));
        let verdict = match account.verdict {
            Verdict::Right => 1,
            Verdict::Wrong => 2,
            _ => 0,
        };
        self.marks.push(verdict + 4 * u8::from(account.has_snapshot));
        self.margins.push(account.margin_ms.unwrap_or(-1));
        let input = own.and_then(|(own, seat)| {
            Some(world.setting().kind(own.kind)?.schema().input_at(&own.state, seat))
        });
        self.axes
            .iter_mut()
            .zip(input.unwrap_or_default().axes)
            .for_each(|(values, value)| values.push(value));
        self.buttons.push(input.unwrap_or_default().buttons);
        let seat = own.map(|(own, seat)| (own.id.to_string(), own.kind, seat));
        if self.seats.last().is_none_or(|last| last.1 != seat) {
            self.seats.push((tick, seat));
        }
        if account.traffic != Default::default() {
            let (traffic, [predicted, watched]) =
                (account.traffic, [account.traffic.predicted_bits / 8, account.traffic.watched_bits / 8]);
            self.traffic.push([
                tick,
                traffic.up_bytes,
                predicted,
                watched,
                traffic.down_bytes.saturating_sub(predicted + watched),
            ]);
        }
        self.is_wrong &= account.verdict != Verdict::Right && account.miss.is_none();
        if let Some(last) =
            self.corrections.last_mut().filter(|_| self.is_wrong && account.verdict == Verdict::Wrong)
        {
            last.last_tick = tick;
        }
    }

    /// A client's word stands in for the first correction that it is about, unless that has been proved.
    fn hear(&mut self, testimony: &Testimony) {
        let (origin, (entity, tick)) = (testimony.origin, testimony.compared);
        let is_about = |it: &&mut Correction| {
            it.cause == origin.cause && it.origin_tick <= tick && origin.tick <= it.last_tick
        };
        if let Some(it) = self
            .corrections
            .iter_mut()
            .rev()
            .take(64)
            .find(is_about)
            .filter(|it| matches!(it.source, Source::Estimated))
        {
            let fields = testimony
                .differences
                .iter()
                .map(|(path, predicted, actual)| (path.clone(), "", *predicted, *actual));
            (it.source, it.own) = (Source::Client, None);
            it.first = Some(Differences { entity: entity.to_string(), tick, fields: fields.collect() });
        }
    }
}

/// [Show](Self::observe) it a [`Replay`] as that is opened and after each step, and then take the page.
pub struct Inspection {
    ticks: RangeInclusive<u64>,
    film: Option<Film>,
    hindsight: Hindsight,
    players: Vec<(ClientId, String, Player)>,
    /// Each client's latest place among them. A transport may give its id to another.
    places: BTreeMap<ClientId, usize>,
    testimonies: Vec<(usize, Testimony)>,
    has_begun: bool,
    samples: usize,
    corrections: usize,
}

impl Inspection {
    /// The page will cover these ticks.
    pub fn new(ticks: RangeInclusive<u64>) -> Self {
        Self {
            ticks,
            film: None,
            hindsight: Hindsight::default(),
            players: Vec::new(),
            places: BTreeMap::new(),
            testimonies: Vec::new(),
            has_begun: false,
            samples: 0,
            corrections: 0,
        }
    }

    /// Whether the page has all that it can hold.
    pub fn is_full(&self) -> bool {
        self.samples > MOST_SAMPLES || self.corrections > MOST_CORRECTIONS
    }

    /// Whether it has had any of its ticks.
    pub fn is_empty(&self) -> bool {
        self.film.is_none()
    }

    /// Takes in the replay's present tick, and says whether it wants more.
    pub fn observe<R>(&mut self, replay: &Replay<R>) -> bool {
        let world = replay.world();
        let all = |is_wanted: bool| {
            world.entities().map(|entity| entity.id).take(if is_wanted { usize::MAX } else { 0 })
        };
        let changed = || world.stepped().chain(replay.edited().iter().copied());
        self.hindsight.observe(world, changed().chain(all(!std::mem::replace(&mut self.has_begun, true))));
        if world.tick() < *self.ticks.start() {
            return true;
        }
        let first = all(self.film.is_none());
        let film = self.film.get_or_insert_with(|| Film::new(world.tick()));
        film.go_to(world.tick());
        for id in changed().chain(first) {
            self.samples += 1;
            match world.get(id) {
                Some(entity) => film.note(id, entity.kind, &entity.state.body()),
                None => film.remove(id),
            }
        }
        let seats = replay.inputs().iter().map(|(seat, _)| seat.entity);
        seats.filter_map(|id| world.get(id)).for_each(|driven| film.include(driven.state.position()));
        replay.players().iter().for_each(|account| self.note(replay, account));
        let heard = replay
            .testimonies()
            .iter()
            // One about a far later tick is forged, and would be looked at in every tick until then.
            .filter(|testimony| testimony.compared.1.saturating_sub(world.tick()) < 1024)
            .filter_map(|testimony| Some((*self.places.get(&testimony.client)?, testimony.clone())));
        self.testimonies.extend(heard);
        // Each comes up at the start of its span, and so perhaps before the tick that it is about.
        for (place, testimony) in self
            .testimonies
            .extract_if(.., |(_, testimony)| testimony.compared.1.saturating_add(2) < world.tick())
        {
            self.players[place].2.hear(&testimony);
        }
        world.tick() < *self.ticks.end() && !self.is_full()
    }

    fn note<R>(&mut self, replay: &Replay<R>, account: &PlayerTick) {
        let (world, tick) = (replay.world(), replay.world().tick());
        let goes_on =
            |&place: &usize| self.players[place].2.first + self.players[place].2.marks.len() as u64 == tick;
        let place = self.places.get(&account.client).copied().filter(goes_on).unwrap_or(self.players.len());
        if place == self.players.len() {
            let name = replay.name_of(account.client).unwrap_or_default().to_owned();
            self.players.push((account.client, name, Player { first: tick, ..Player::default() }));
            self.places.insert(account.client, place);
        }
        let player = &mut self.players[place].2;
        player.note(world, account);
        self.samples += 1;
        if let Some((miss, seat)) = account.miss.zip(account.seat) {
            let finding = self.hindsight.explain(world, seat, &miss);
            // The server knows whose input was guessed, but not since when.
            let guessed_at = finding
                .first
                .as_ref()
                .filter(|_| miss.origin.cause == Cause::WrongGuess)
                .map(|first| first.tick);
            player.corrections.push(Correction {
                tick,
                last_tick: tick,
                cause: miss.origin.cause,
                origin_tick: guessed_at.unwrap_or(miss.origin.tick),
                origin_entity: miss.origin.entity.to_string(),
                source: if finding.is_proved { Source::Proved } else { Source::Estimated },
                first: finding.first,
                own: finding.own,
            });
            (player.is_wrong, self.corrections) = (true, self.corrections + 1);
        }
    }

    /// One HTML file. `remarks` are shown at its top, as text.
    pub fn page(self, world: &World, title: &str, remarks: &[String]) -> String {
        let mut parcels = vec![String::new()];
        let players = self.players.into_iter().map(|(client, name, mut player)| {
            player.axes.iter_mut().filter(|values| values.iter().all(|&value| value == 0)).for_each(Vec::clear);
            parcels.push(pack(&player));
            let corrections: Vec<_> = player.corrections.iter().map(|it| (it.tick, it.cause)).collect();
            let (first, ticks, parcel) = (player.first, player.marks.len(), parcels.len() - 1);
            json!({ "client": client.to_string(), "name": name, "first": first, "ticks": ticks, "corrections": corrections, "parcel": parcel })
        });
        let (players, film) = (players.collect::<Vec<_>>(), self.film.unwrap_or(Film::new(world.tick())));
        let backdrop = backdrop(world, film.extent);
        let film = film.finish(&mut parcels);
        parcels[0] = pack(&json!({
            "title": title,
            "remarks": remarks,
            "level": world.setting().def().level.name,
            "tickRate": world.setting().tick_rate(),
            "kinds": outlines(world.setting()),
            "controls": controls(world),
            "causes": Cause::ALL.iter().map(|cause| (cause.key(), cause.to_string())).collect::<Vec<_>>(),
            "backdrop": backdrop,
            "film": film,
            "players": players,
        }));
        assemble(include_str!("web/inspector.html"), include_str!("web/inspector.js"), &parcels)
    }
}

/// For each kind and each seat that has controls, the name of each axis and whether it has a sign.
fn controls(world: &World) -> Vec<Value> {
    let of_kind = |kind: &fullcircle::sim::Kind| {
        let seats =
            kind.schema().fields()[kind.schema().input_fields()].split(|field| field.name() == "buttons");
        let axes = seats.map(|fields| {
            fields.iter().map(|field| json!([field.to_string(), *field.range().start() < 0])).collect()
        });
        Value::Object(kind.schema().stations().map(|seat| seat.to_string()).zip(axes).collect())
    };
    world.setting().kinds().iter().map(of_kind).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use fullcircle::sim::{Setting, SettingDef, Vec3};
    use fullcircle_assets::{builtin_level, presets};

    use super::*;
    use crate::{Link, Rig, Transport};

    #[test]
    fn a_testimony_about_the_far_future_is_not_kept_waiting() {
        let setting = Setting::new(SettingDef::new(builtin_level(), presets())).unwrap();
        let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
        let mut world = World::new(setting);
        let car = world.spawn(KindId(0), start).unwrap();
        let mut rig = Rig::new(world, Link::new(100.0, 0.0, 0.0), Transport::Virtual, 1).unwrap();
        rig.add_player(Some(car), |_: u64| Input::default()).unwrap();
        rig.run(2.0).unwrap();
        rig.server.start_recording(Duration::from_secs(5));
        rig.server.push(car, Vec3::X * 3000.0, None).unwrap();
        let corrected = |_| {
            rig.tick().unwrap();
            rig.players[0].client.correction().cloned()
        };
        let mut correction = (0..60).find_map(corrected).unwrap();
        let soon = rig.server.world().tick() + 500;
        for tick in [soon, soon + 1000, u64::MAX] {
            correction.compared.1 = tick;
            rig.server.record_correction(rig.players[0].id.unwrap(), &correction);
        }
        rig.run(0.5).unwrap();

        let bytes = rig.server.stop_recording();
        let mut replay = Replay::open(bytes.as_slice(), Default::default()).unwrap();
        let mut inspection = Inspection::new(0..=u64::MAX);
        while inspection.observe(&replay) && replay.step().unwrap() {}
        let waiting: Vec<_> = inspection.testimonies.iter().map(|(_, it)| it.compared.1).collect();
        assert_eq!(waiting, [soon]);
    }
}

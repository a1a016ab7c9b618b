//! What a client can make the server send.

use fastrand::Rng;
use fullcircle_sim::level::{LevelDef, LevelEdit, Surface, SurfaceId, TerrainChange, TerrainDef};
use fullcircle_sim::{SettingDef, def};

use super::*;

const CLIENT: ClientId = ClientId(1);

/// A row of tiles that have all been edited, and a client that has been told so.
fn offer(tiles: u32) -> (Downloads, Level, Transmits) {
    let mut random = Rng::with_seed(1);
    let ground =
        TerrainDef::sample([0.0; 3], 1.0, [128 * tiles + 1, 129], |_, _| (random.f64(), SurfaceId(0)));
    let def =
        def!(LevelDef { name: "strip".into(), surfaces: vec![Surface::asphalt()], terrains: vec![ground] });
    let setting = Setting::new(SettingDef::new(def, fullcircle_assets::props())).unwrap();
    let mut level = setting.level().clone();
    for tile in 0..tiles {
        let centre_m = [f64::from(128 * tile + 64), 64.0];
        level
            .edit(LevelEdit::Terrain { centre_m, radius_m: 60.0, change: TerrainChange::DigTo(0.0) })
            .unwrap();
    }
    let (mut downloads, mut transmits) =
        (Downloads::new(Content::new(&setting).unwrap()), Transmits::default());
    downloads.open(CLIENT, &ServerConfig::default(), &mut transmits);
    assert!(!downloads.fetch_diff(CLIENT, 0, &level));
    assert!(downloads.subscribe(CLIENT, &level, &mut transmits));
    sent(&mut transmits);
    (downloads, level, transmits)
}

fn sent(transmits: &mut Transmits) -> Vec<Packet> {
    std::iter::from_fn(|| transmits.poll()).map(|(_, packet)| packet).collect()
}

#[test]
fn past_one_copy_of_a_large_level_a_client_is_slowed_but_not_refused() {
    let (mut downloads, level, mut transmits) = offer(48);
    let mut bytes_in = |ticks: std::ops::Range<u32>| -> usize {
        let each = ticks.map(|tick| {
            let now = Duration::from_secs(1) * tick / 60;
            while downloads.clients[&CLIENT].waiting.len() < 8 {
                assert!(downloads.fetch(CLIENT, (FIRST_TILE, 0), now, &mut transmits));
            }
            while downloads.clients[&CLIENT].diffs_waiting < 8 {
                assert!(downloads.fetch_diff(CLIENT, 0, &level));
            }
            downloads.answer(now, &mut transmits);
            downloads.answer_diffs(&level, now, &mut transmits);
            sent(&mut transmits).iter().map(Packet::size).sum::<usize>()
        });
        each.sum()
    };
    let (first, later) = (bytes_in(0..60), bytes_in(60..660));
    assert!(first < 6_000_000 && (4_900_000..5_100_000).contains(&later), "{first} and {later}");
}

#[test]
fn of_a_small_level_a_client_gets_one_copy_and_only_the_diffs_that_there_are() {
    let (mut downloads, level, mut transmits) = offer(3);
    let copy = downloads.content.chunks;
    let fetches = (0..99).take_while(|_| downloads.fetch(CLIENT, (RULES, 0), Duration::ZERO, &mut transmits));
    assert_eq!(fetches.count(), copy);
    assert!(!downloads.fetch_diff(CLIENT, 3, &level) && !downloads.fetch_diff(CLIENT, usize::MAX, &level));
    assert_eq!((0..99).take_while(|_| downloads.fetch_diff(CLIENT, 0, &level)).count(), 3);
    assert!(!downloads.subscribe(CLIENT, &level, &mut transmits));
}

#[test]
fn four_diffs_are_packed_in_a_tick_and_each_only_once() {
    let (mut downloads, level, mut transmits) = offer(10);
    for expected in [[4, 4, 2], [10, 0, 0]] {
        downloads.open(CLIENT, &ServerConfig::default(), &mut transmits);
        downloads.subscribe(CLIENT, &level, &mut transmits);
        assert!((0..10).all(|tile| downloads.fetch_diff(CLIENT, tile, &level)));
        let answered = [(); 3].map(|()| {
            let before = downloads.diffs_asked.len();
            downloads.answer_diffs(&level, Duration::ZERO, &mut transmits);
            before - downloads.diffs_asked.len()
        });
        assert_eq!(answered, expected);
    }
}

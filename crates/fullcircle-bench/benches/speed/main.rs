//! The speed table: `cargo bench --bench speed [-- FILTER]`. A filter picks the groups whose names contain it.

mod battle;
mod correcting;
mod course;
mod drafting;
mod memory;
mod ours;
mod puppets;
mod rapier;
mod ring_roads;
mod rounds;
mod row;
mod serving;
mod stepping;

use row::Row;

/// As `serve` has, and the peer too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Group = (&'static str, fn() -> Vec<Row>);

const GROUPS: &[Group] = &[
    ("driving", stepping::driving),
    ("pushing", stepping::pushing),
    ("correcting", correcting::rows),
    ("sleeping", stepping::sleeping),
    ("serving", serving::rows),
    ("battle", battle::rows),
    ("drafting", drafting::rows),
    ("memory", memory::rows),
];
/// These take over an hour, and run only when named in full.
const LONG_GROUPS: &[Group] = &[("hour", memory::hour)];

fn main() {
    if memory::play_if_asked() {
        return;
    }
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("{}", Row::heading());
    let long = LONG_GROUPS.iter().filter(|(name, _)| *name == filter);
    for (_, rows) in GROUPS.iter().filter(|(name, _)| name.contains(&filter)).chain(long) {
        rows().iter().for_each(|row| println!("{row}"));
    }
}

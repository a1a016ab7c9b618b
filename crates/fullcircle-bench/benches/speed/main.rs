//! The speed table: `cargo bench --bench speed [-- FILTER]`. A filter picks the groups whose names contain it.

mod correcting;
mod course;
mod ours;
mod rapier;
mod rounds;
mod row;
mod stepping;

use row::Row;

type Group = (&'static str, fn() -> Vec<Row>);

const GROUPS: &[Group] = &[
    ("driving", stepping::driving),
    ("pushing", stepping::pushing),
    ("correcting", correcting::rows),
    ("sleeping", stepping::sleeping),
];

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("{}", Row::heading());
    for (_, rows) in GROUPS.iter().filter(|(name, _)| name.contains(&filter)) {
        rows().iter().for_each(|row| println!("{row}"));
    }
}

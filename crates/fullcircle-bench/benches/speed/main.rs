//! The speed table: `cargo bench --bench speed [-- FILTER]`. A filter picks the groups whose names contain it.

mod course;
mod driving;
mod ours;
mod rapier;
mod rounds;
mod row;

use row::Row;

type Group = (&'static str, fn() -> Vec<Row>);

const GROUPS: &[Group] = &[("driving", driving::rows)];

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("{}", Row::heading());
    for (_, rows) in GROUPS.iter().filter(|(name, _)| name.contains(&filter)) {
        rows().iter().for_each(|row| println!("{row}"));
    }
}

//! Finding every fault in a vehicle's merged keys. The simulation's check stops at the first, and most keys cannot
//! be left out, so a sound value stands in for each bad one.

use toml::{Table, Value};

use super::merge::{get, get_mut, remove};
use super::{parts, tyres};
use crate::reading::error::MAX_ERRORS;
use crate::reading::recovery::{MAX_ROUNDS, Repair, as_written, is_within, join, split};
use crate::reading::toml_file::{self, SETTINGS, number};

pub(super) struct Fault {
    pub field: String,
    pub problem: String,
    /// Whether it is a key or a type that is wrong, and not a value that cannot work.
    pub is_misspelt: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    Borrow,
    MoveIntoRange,
    Remove,
}

struct Search<'a> {
    table: Table,
    /// A sound vehicle of the same sort.
    spare: &'a Table,
    tried: Vec<(String, Remedy)>,
    repairs: Vec<Repair>,
}

/// The faults of keys that `check` refuses, with their fields as they are in `table`.
pub(super) fn find_all(table: &Table, spare: &Table, check: impl Fn(&Table) -> Option<Fault>) -> Vec<Fault> {
    let mut search = Search { table: table.clone(), spare, tried: Vec::new(), repairs: Vec::new() };
    let mut faults = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let Some(fault) = check(&search.table).filter(|_| faults.len() < MAX_ERRORS) else { break };
        let subject = toml_file::subject(&fault.field, &fault.problem);
        let (field, is_own) =
            (as_written(&search.repairs, &fault.field), search.is_users(&subject, &fault, &check));
        let goes_on = search.rename(&subject, &fault.problem) || search.replace(&subject, &fault.problem);
        faults.extend(is_own.then_some(Fault { field, ..fault }));
        if !goes_on {
            break;
        }
    }
    faults
}

impl Search<'_> {
    /// Whether a fault is the file's own, and not the work of a value that stands in.
    fn is_users(&self, subject: &str, fault: &Fault, check: impl Fn(&Table) -> Option<Fault>) -> bool {
        let written = as_written(&self.repairs, subject);
        if self.tried.iter().any(|(field, _)| is_within(field, &written) || is_within(&written, field)) {
            return false;
        }
        let is_negative = get(&self.table, subject).and_then(number).is_some_and(|value| value < 0.0);
        if self.tried.is_empty() || fault.is_misspelt || is_negative {
            return true;
        }
        // A spring's limit follows from the mass. If the words change with a stand-in, they rest on a guess.
        let mut nudged = self.table.clone();
        self.tried.iter().for_each(|(field, _)| get_mut(&mut nudged, field).map_or((), nudge));
        check(&nudged).is_none_or(|again| again.field != fault.field || again.problem == fault.problem)
    }

    /// Spells a key as it was most likely meant.
    fn rename(&mut self, field: &str, problem: &str) -> bool {
        let (holder, key) = split(field);
        let meant =
            toml_file::suggestion(problem).filter(|_| problem.starts_with(&format!("unknown field `{key}`")));
        let Some((meant, table)) = meant.zip(holder_mut(&mut self.table, holder)) else { return false };
        let Some(value) = table.remove(key) else { return false };
        table.insert(meant.into(), value);
        self.repairs.push(Repair::Rename { from: field.into(), to: join(holder, meant) });
        true
    }

    /// Tries the next remedy on a field, or when it has had them all, on what holds it.
    fn replace(&mut self, mut field: &str, problem: &str) -> bool {
        while !field.is_empty() {
            for remedy in [Remedy::Borrow, Remedy::MoveIntoRange, Remedy::Remove] {
                let attempt = (as_written(&self.repairs, field), remedy);
                if !self.tried.contains(&attempt) && self.apply(remedy, field, problem).is_some() {
                    self.tried.push(attempt);
                    return true;
                }
            }
            field = split(field).0;
        }
        false
    }

    fn apply(&mut self, remedy: Remedy, field: &str, problem: &str) -> Option<()> {
        let (holder, key) = split(field);
        match remedy {
            // Parts and settings of one sort are no use to another.
            Remedy::Borrow if parts::LISTS.iter().chain([&SETTINGS]).any(|own| is_within(field, own)) => {
                return None;
            }
            Remedy::Borrow => {
                let value = borrow(self.spare, field)?.clone();
                match holder_mut(&mut self.table, holder) {
                    Some(table) => _ = table.insert(key.into(), value),
                    None => *get_mut(&mut self.table, field)? = value,
                }
            }
            Remedy::MoveIntoRange => {
                let (low, high) = problem.rsplit_once("use ")?.1.split_once(" to ")?;
                let middle = low.parse::<f64>().ok()?.midpoint(high.parse().ok()?);
                let value = get_mut(&mut self.table, field).filter(|value| number(value).is_some())?;
                *value =
                    if value.is_integer() && middle >= 1.0 { (middle as i64).into() } else { middle.into() };
            }
            // What is left of such a tyre would be at fault as a simple one.
            Remedy::Remove if tyres::is_sort(field) => return None,
            Remedy::Remove => {
                let is_item = get(&self.table, holder).is_some_and(Value::is_array);
                remove(&mut self.table, field)?;
                let index = key.parse().ok().filter(|_| is_item);
                self.repairs.extend(index.map(|index| Repair::DropItem { list: holder.into(), index }));
            }
        }
        Some(())
    }
}

fn holder_mut<'a>(table: &'a mut Table, holder: &str) -> Option<&'a mut Table> {
    if holder.is_empty() { Some(table) } else { get_mut(table, holder)?.as_table_mut() }
}

/// A list's last item stands for any beyond it.
fn borrow<'a>(spare: &'a Table, field: &str) -> Option<&'a Value> {
    let mut steps = field.split('.');
    let first = spare.get(steps.next()?)?;
    steps.try_fold(first, |value, step| match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?).or(items.last()),
        _ => value.get(step),
    })
}

fn nudge(value: &mut Value) {
    match value {
        Value::Float(number) => *number *= 1.01,
        Value::Integer(number) => *number = number.saturating_add(*number / 100),
        Value::Array(items) => items.iter_mut().for_each(nudge),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| nudge(value)),
        _ => {}
    }
}

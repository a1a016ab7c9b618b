//! Finding every error of a TOML file. Its reader stops at the first, so the key at fault is put right or left
//! out, and the file is read again.

use toml_spanner::{Arena, Item, ValueMut};

use crate::FileError;
use crate::reading::error::{Errors, MAX_ERRORS};
use crate::reading::text::Text;
use crate::reading::toml_file;

/// Leaving one key out can take its table and its list with it.
pub(crate) const MAX_ROUNDS: usize = 3 * MAX_ERRORS;

/// A change to a file's keys. A field is named as it is after the changes before.
#[derive(Clone)]
pub(crate) enum Repair {
    DropKey(String),
    DropItem { list: String, index: usize },
    Rename { from: String, to: String },
}

/// Whether a field is another, or lies inside it.
pub(crate) fn is_within(field: &str, outer: &str) -> bool {
    field.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The table or list that holds a field, and the field's key there.
pub(crate) fn split(field: &str) -> (&str, &str) {
    field.rsplit_once('.').unwrap_or(("", field))
}

pub(crate) fn join(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.into() } else { format!("{parent}.{key}") }
}

/// What a field was called before these changes.
pub(crate) fn as_written(repairs: &[Repair], field: &str) -> String {
    repairs.iter().rev().fold(field.to_owned(), |field, repair| match repair {
        Repair::Rename { from, to } if is_within(&field, to) => format!("{from}{}", &field[to.len()..]),
        Repair::DropItem { list, index } if is_within(&field, list) && field != *list => {
            let rest = &field[list.len() + 1..];
            let (item, rest) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
            let later = item.parse::<usize>().ok().filter(|item| item >= index);
            later.map_or(field.clone(), |item| format!("{list}.{}{rest}", item.saturating_add(1)))
        }
        _ => field,
    })
}

fn find<'a, 'i>(root: &'a mut Item<'i>, field: &str) -> Option<&'a mut Item<'i>> {
    field.split('.').filter(|_| !field.is_empty()).try_fold(root, |item, step| match item.value_mut() {
        ValueMut::Table(table) => table.get_mut(step),
        ValueMut::Array(items) => items.get_mut(step.parse().ok()?),
        _ => None,
    })
}

pub(crate) fn apply<'i>(repairs: &[Repair], root: &mut Item<'i>, arena: &'i Arena) {
    for repair in repairs {
        let holder = match repair {
            Repair::DropKey(field) | Repair::Rename { from: field, .. } => split(field).0,
            Repair::DropItem { list, .. } => list,
        };
        match (repair, find(root, holder).map(Item::value_mut)) {
            (Repair::DropKey(field), Some(ValueMut::Table(table))) => _ = table.remove_entry(split(field).1),
            (Repair::Rename { from, to }, Some(ValueMut::Table(table))) => {
                if let Some((key, _)) = table.into_iter().find(|(key, _)| key.name == split(from).1) {
                    key.name = arena.alloc_str(split(to).1);
                }
            }
            (&Repair::DropItem { index, .. }, Some(ValueMut::Array(items))) if index < items.len() => {
                items.as_mut_slice()[index..].rotate_left(1);
                items.pop();
            }
            _ => {}
        }
    }
}

/// What gets a reader past an error at a field, if anything does.
fn repair(text: &Text, mut field: &str, problem: &str) -> Option<Repair> {
    let arena = Arena::new();
    let mut root = toml_file::parse(text, &arena, "").ok()?;
    let (holder, key) = split(field);
    if let Some(meant) = toml_file::suggestion(problem).filter(|_| problem.contains(&format!("`{key}`")))
        && find(&mut root, field).is_some()
        && find(&mut root, &join(holder, meant)).is_none()
    {
        return Some(Repair::Rename { from: field.into(), to: join(holder, meant) });
    }
    while !field.is_empty() {
        let (holder, key) = split(field);
        let is_compound =
            find(&mut root, field).map(|item| item.as_table().is_some() || item.as_array().is_some());
        match (is_compound, find(&mut root, holder).map(Item::value_mut)) {
            (Some(_), Some(ValueMut::Table(_))) => return Some(Repair::DropKey(field.into())),
            // Without one of its numbers, a place would be another place.
            (Some(true), _) => {
                return Some(Repair::DropItem { list: holder.into(), index: key.parse().ok()? });
            }
            _ => field = holder,
        }
    }
    None
}

/// A file that was read as far as it could be.
pub(crate) struct Recovery<T> {
    /// What the file gives without its faulty keys.
    pub value: Option<T>,
    pub errors: Errors,
    /// Those keys.
    pub dropped: Vec<String>,
}

impl<T> Recovery<T> {
    /// `follows` says whether a problem may be only the result of leaving a field out.
    pub fn new(
        mut text: Text,
        follows: impl Fn(&str, &str) -> bool,
        mut read: impl FnMut(Text) -> Result<T, FileError>,
    ) -> Self {
        let mut found = Self { value: None, errors: Errors::default(), dropped: Vec::new() };
        for _ in 0..MAX_ROUNDS {
            let error = match read(text.clone()) {
                Ok(value) => return Self { value: Some(value), ..found },
                Err(error) => error,
            };
            let field = error.field_in(&text.path).map(str::to_owned);
            let next = field.as_deref().and_then(|field| repair(&text, field, error.problem()));
            let written = field.map(|field| as_written(&text.repairs, &field));
            let is_echo = found.dropped.iter().any(|dropped| {
                written.as_deref().is_some_and(|field| is_within(dropped, field))
                    || follows(error.problem(), dropped)
            });
            if !is_echo {
                found.errors.push(error);
            }
            let Some(next) = next.filter(|_| !found.errors.is_full()) else { break };
            found.dropped.extend(match &next {
                Repair::DropKey(field) => Some(as_written(&text.repairs, field)),
                Repair::DropItem { list, index } => {
                    Some(as_written(&text.repairs, &format!("{list}.{index}")))
                }
                Repair::Rename { .. } => None,
            });
            text.repairs.push(next);
        }
        found
    }

    pub fn finish(self) -> Result<T, FileError> {
        self.errors.finish().map(|()| self.value.expect("the first error of a file is always kept"))
    }
}

/// For a file whose keys do not depend on one another.
pub(crate) fn read_all<T>(
    text: Text,
    read: impl FnMut(Text) -> Result<T, FileError>,
) -> Result<T, FileError> {
    Recovery::new(text, |_, _| false, read).finish()
}

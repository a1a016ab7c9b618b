//! Arrays whose clones share memory, so that a revision of a level costs only what it changes.

use std::sync::Arc;

const PAGE: usize = 64;

/// A copy-on-write array. Clones share every page that neither has written to, and a page of defaults takes no memory.
#[derive(Clone)]
pub(super) struct Pages<T>(Arc<[Option<Arc<[T; PAGE]>>]>);

impl<T: Clone + Default> Pages<T> {
    pub fn new(len: usize) -> Self {
        Self(vec![None; len.div_ceil(PAGE)].into())
    }

    /// `None` stands for the default, also past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        Some(&self.0.get(index / PAGE)?.as_ref()?[index % PAGE])
    }

    pub fn get_mut(&mut self, index: usize) -> &mut T {
        let page = &mut Arc::make_mut(&mut self.0)[index / PAGE];
        let page = page.get_or_insert_with(|| Arc::new(std::array::from_fn(|_| T::default())));
        &mut Arc::make_mut(page)[index % PAGE]
    }

    /// The items of the pages that have been written to.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let pages = self.0.iter().enumerate().filter_map(|(page, items)| Some((page, items.as_ref()?)));
        pages.flat_map(|(page, items)| (page * PAGE..).zip(items.iter()))
    }
}

/// A copy-on-write set of numbers below a limit, at one bit each.
#[derive(Clone)]
pub(super) struct BitSet(Pages<u64>);

impl BitSet {
    pub fn new(limit: u32) -> Self {
        Self(Pages::new(limit.div_ceil(64) as usize))
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.0.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    pub fn insert(&mut self, number: u32) {
        *self.0.get_mut(number as usize / 64) |= 1 << (number % 64);
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|(index, &word)| bits(index, word))
    }

    /// Those that the other set lacks.
    pub fn difference(&self, other: &Self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|(index, &word)| bits(index, word & !other.0.get(index).unwrap_or(&0)))
    }
}

fn bits(index: usize, mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = Some(word.trailing_zeros()).filter(|&bit| bit < 64)?;
        word &= word - 1;
        Some(64 * index as u32 + bit)
    })
}

//! Sharing a tick's islands between threads.

use std::sync::{Mutex, PoisonError};

use super::island_step::{IslandStep, Scene};
use super::outcome::Outcome;
use crate::world::Entities;
use crate::{Entity, Threads};

/// The fewest members whose stepping repays waking a thread.
const LEAST_SHARE: usize = 24;

/// An entity, lent to whichever thread steps its island.
pub(super) struct Loan<'a> {
    /// Its island, and its place there.
    rank: [u32; 2],
    pub entity: &'a mut Entity,
}

/// One thread's buffers, which share no cache line with another's.
#[derive(Default)]
#[repr(align(128))]
struct Worker {
    /// Never locked. A world is `Sync`, and a model's state need not be.
    step: Mutex<IslandStep>,
    outcome: Outcome,
}

#[derive(Default)]
pub(super) struct Crew {
    workers: Vec<Worker>,
    /// Each member's slot and rank.
    wanted: Vec<(usize, [u32; 2])>,
    /// Empty between ticks, and kept for its capacity.
    loans: Vec<Loan<'static>>,
}

impl Crew {
    pub fn step(&mut self, scene: &Scene, entities: &mut Entities, threads: &Threads, outcome: &mut Outcome) {
        let mut loans = self.borrow(scene, entities);
        self.workers.resize_with(threads.count(), Worker::default);
        let is_one_island = |a: &Loan, b: &Loan| a.rank[0] == b.rank[0];
        let workers = &mut self.workers[..threads.worth(loans.len(), LEAST_SHARE)];
        threads.share(workers, &mut loans, is_one_island, |worker, loans| {
            let step = worker.step.get_mut().unwrap_or_else(PoisonError::into_inner);
            for loans in loans.chunk_by_mut(is_one_island) {
                step.run(scene, &scene.islands.get(loans[0].rank[0] as usize), loans, &mut worker.outcome);
            }
        });
        // Collecting in place keeps the allocation, and ends the borrow.
        loans.clear();
        self.loans = loans.into_iter().map(|_| unreachable!("it is empty")).collect();

        outcome.clear();
        workers.iter_mut().for_each(|worker| outcome.append(&mut worker.outcome));
        outcome.sort();
    }

    /// The slots of the entities that it stepped last.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.wanted.iter().map(|wanted| wanted.0)
    }

    /// Every island's entities, island by island.
    fn borrow<'a>(&mut self, scene: &Scene, entities: &'a mut Entities) -> Vec<Loan<'a>> {
        self.wanted.clear();
        for (number, island) in (0..).zip(scene.islands.iter()) {
            self.wanted.extend(
                scene.members(&island).zip(0..).map(|(member, place)| (member.slot, [number, place])),
            );
        }
        self.wanted.sort_unstable_by_key(|wanted| wanted.0);
        let lent = entities.lend(self.wanted.iter().map(|wanted| wanted.0));
        let mut loans: Vec<Loan> = std::mem::take(&mut self.loans);
        loans.extend(lent.zip(&self.wanted).map(|(entity, &(_, rank))| Loan { rank, entity }));
        loans.sort_unstable_by_key(|loan| loan.rank);
        loans
    }
}

//! What one client should watch and predict after a tick, and whether its prediction was right.

use fullcircle_sim::EntityId;

use super::telling::check_of;
use super::{Bulletin, PATIENCE, Player};
use crate::recording::{Miss, Verdict};
use crate::server::catalogue::Entry;
use crate::{Cause, Origin};

/// Seconds that news may take to reach a client on top of the usual, when it has to be sent again.
const LOST_NEWS: f64 = 1.0;

impl Player {
    /// Works out what the client should now watch and predict, and what it cannot derive. Returns what it predicts.
    pub(super) fn review<'a>(&mut self, bulletin: &Bulletin<'a>, is_beat: bool) -> Vec<&'a Entry> {
        let (catalogue, setting, tick) =
            (bulletin.catalogue, bulletin.world.setting(), bulletin.world.tick());
        let own = self.aboard().and_then(|id| catalogue.get(id));
        self.place = own.map(|own| own.position).or(self.place);
        self.budget.next_tick();
        self.newly_acknowledged.drain(..).for_each(|packet| self.watchlist.acknowledge(packet));
        self.watchlist.notice(catalogue, self.viewpoint(bulletin.audiences), tick, self.session.into());

        let snapshots = &mut self.snapshots;
        let edited = snapshots.following.ids.iter().find(|id| bulletin.corrected.binary_search(id).is_ok());
        let edit = |id: EntityId| Origin::new(Cause::ServerEdit, tick, id);
        if let Some(&edited) = edited {
            snapshots.restate(tick, Some(edit(edited)));
            self.verdicts.note(edit(edited));
        }
        own.filter(|_| bulletin.has_new_ground).inspect(|own| self.verdicts.note(edit(own.id)));
        if own.is_some_and(|own| bulletin.launched.iter().any(|new| snapshots.following.wants(own, new))) {
            snapshots.hurry();
        }
        snapshots.choose(
            bulletin,
            own,
            &self.watchlist,
            is_beat,
            self.round_trip_ticks + self.inbox.ahead(tick) + catalogue.beat,
        );
        let followed: Vec<&Entry> =
            snapshots.following.ids.iter().filter_map(|&id| catalogue.get(id)).collect();
        let mirrored = followed.iter().filter(|entry| bulletin.changed.binary_search(&entry.id).is_ok());
        for entry in mirrored {
            snapshots.doubts.blame(entry.id, tick, Cause::ServerEdit);
            self.verdicts.note(edit(entry.id));
        }
        if let Some(own) = own.filter(|_| snapshots.following.is_partial) {
            self.verdicts.note(Origin::new(Cause::UnknownEntity, tick, own.id));
        }
        let vouched =
            own.filter(|_| snapshots.predicts()).and_then(|own| self.judge(bulletin, own, &followed));
        if followed.iter().any(|entry| entry.changed_at == tick && Some(entry.id) != vouched) {
            self.unvouched_at = tick;
        }
        self.snapshots.doubts.spread(catalogue, &self.snapshots.following, &followed, tick);
        own.filter(|_| self.snapshots.predicts()).inspect(|own| self.give_verdict(bulletin, own, &followed));
        self.lag.note_following(tick, setting.tick_rate(), &self.snapshots.following.ids);
        followed
    }

    /// Checks the client's hash, if that is of any use. Returns the entity that it vouches for.
    fn judge(&mut self, bulletin: &Bulletin, own: &Entry, followed: &[&Entry]) -> Option<EntityId> {
        let (catalogue, tick, snapshots) = (bulletin.catalogue, bulletin.world.tick(), &mut self.snapshots);
        // Whoever has to guess another's inputs to its own island would seldom match. The checks see to that.
        let is_other_driven =
            |&id: &EntityId| id != own.id && catalogue.get(id).is_some_and(|other| other.is_driven);
        let is_alone = self.station.is_some_and(|(seat, _)| seat.index == 0 && seat.entity == own.id)
            && !bulletin.crewed.contains(&own.id)
            && !catalogue.island(own, tick).iter().any(is_other_driven);
        let (claim, is_at_rest) = (self.inbox.claim(tick), followed.iter().all(|entry| entry.is_asleep));
        let is_missing = self.station.is_some_and(|(_, is_missing)| is_missing);
        self.unaccounted_miss = if is_missing { Some(tick) } else { self.unaccounted_miss };
        // An input that a sleeper has missed was most likely no change. It counts once anything stirs or is in doubt.
        let is_undisturbed = is_alone && own.is_asleep && !snapshots.doubts.has(own.id);
        let mut is_wrong = false;
        if is_alone {
            // While all of it sleeps, nothing else would find a fault in the rest.
            let is_right =
                |hash: u32| hash == own.hash as u32 || (is_at_rest && hash == check_of(followed) as u32);
            let patience = bulletin.world.setting().ticks_in(PATIENCE);
            if snapshots.corrections.check(tick, claim, is_right, patience) {
                is_wrong = true;
                if claim.is_none() || is_at_rest {
                    snapshots.doubts.add_all(tick, None);
                }
            }
            self.unaccounted_miss.take_if(|_| claim.is_some_and(|claim| is_right(claim.hash)));
        } else {
            snapshots.corrections.skip(tick);
        }
        let miss = self.unaccounted_miss.take_if(|_| is_wrong || !is_undisturbed);
        if is_wrong || miss.is_some() {
            snapshots.corrections.mark_wrong(tick);
            let late = miss.map(|missed| Origin::new(Cause::LateInput, missed, own.id));
            snapshots.doubts.add(own.id, tick, late);
            // The doubt keeps the first tick of an outage, which after a long one is too old to explain anything.
            late.inspect(|&late| self.verdicts.note(late));
        }
        is_alone.then_some(own.id)
    }

    /// Accounts for the client's hash, and for any doubt of its own entity that has no origin yet.
    fn give_verdict(&mut self, bulletin: &Bulletin, own: &Entry, followed: &[&Entry]) {
        let (setting, tick, doubts) =
            (bulletin.world.setting(), bulletin.world.tick(), &mut self.snapshots.doubts);
        self.verdicts.observe(bulletin, own, followed, doubts);
        let lag = self.round_trip_ticks + self.inbox.ahead(tick);
        let origin = self.verdicts.explain(doubts, own.id, tick, lag + setting.ticks_in(LOST_NEWS));
        let Some(claim) = self.inbox.claim(tick).filter(|_| self.seat.is_some_and(|seat| seat.index == 0))
        else {
            return;
        };
        let is_right =
            claim.hash == own.hash as u32 || (own.is_asleep && claim.hash == check_of(followed) as u32);
        // A sleeper's client may have hashed all that it predicts, and that is not always what the server follows.
        if !is_right && own.is_asleep && !origin.is_explained() {
            return;
        }
        if !is_right {
            doubts.explain(own.id, origin);
        }
        self.account.verdict = if is_right { Verdict::Right } else { Verdict::Wrong };
        if self.verdicts.is_new_miss((!is_right).then_some(origin), tick, lag.max(setting.ticks_in(PATIENCE)))
        {
            self.stats.corrections.add(origin.cause);
            self.account.miss = Some(Miss { origin, hash: claim.hash, lag });
        }
    }
}

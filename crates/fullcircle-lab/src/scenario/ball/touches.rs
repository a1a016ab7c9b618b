//! Judging each player's touches of the ball.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fullcircle::sim::{EntityId, State, World};
use fullcircle_sandbox::ball::Scoreboard;
use serde_json::{Value, json};

use super::observer::Log;
use crate::Rig;
use crate::scenario::Report;

/// Another car whose centre was within this many metres of the ball's excuses a touch, for this many seconds: its
/// inputs had to be guessed, whichever team it is in. So does a late input.
const NEAR: f64 = 5.0;
const MEMORY: f64 = 1.0;
/// The most wrong touches that a report lists.
const LISTED: usize = 20;

/// A touch that waits for its player's prediction, which on a perfect link is seen only in their next frame.
struct Touch {
    tick: u64,
    player: usize,
    ball: State,
    was_late: bool,
    was_contested: bool,
    mate_was_near: bool,
    /// What else may explain it, though it is no excuse.
    car_was_struck: bool,
}

#[derive(Default)]
pub(super) struct Touches {
    /// The last tick in which each car was near the ball, and each player's input missed.
    near_at: BTreeMap<EntityId, u64>,
    late_at: BTreeMap<usize, u64>,
    /// The last tick in which each car met another.
    struck_at: BTreeMap<EntityId, u64>,
    waiting: VecDeque<Touch>,
    count: usize,
    exact: usize,
    /// Those for which there would have been no excuse.
    clear: usize,
    excused_late: usize,
    excused_rival: usize,
    excused_mate: usize,
    wrong: Vec<Value>,
}

impl Touches {
    pub fn observe(&mut self, rig: &Rig, board: &Scoreboard, logs: &[Log]) {
        let world = rig.server.world();
        let (tick, memory) = (world.tick(), world.setting().ticks_in(MEMORY));
        let Some(ball) = world.get(board.ball) else { return };
        let touching = self.note_contacts(world, board);
        let is_recent = |at: Option<u64>| at.is_some_and(|at| tick - at <= memory);
        for (index, (player, log)) in rig.players.iter().zip(logs).enumerate() {
            let mut log = log.borrow_mut();
            let given = log.inputs.remove(&tick);
            log.inputs.retain(|&other, _| other > tick);
            log.balls.retain(|&other, _| other + 2 * memory > tick);
            let Some((client, own)) = player.id.zip(player.entity.and_then(|car| board.player(car))) else {
                continue;
            };
            // One that was late but the same as the last did no harm, and is no excuse.
            if given.is_none() || rig.server.input(client) != given {
                self.late_at.insert(index, tick);
            }
            if touching.contains(&own.car) {
                let was_near = |team| {
                    let mut others = board.players.iter().filter(|it| it.team == team && it.car != own.car);
                    others.any(|other| is_recent(self.near_at.get(&other.car).copied()))
                };
                self.waiting.push_back(Touch {
                    tick,
                    player: index,
                    ball: ball.state.clone(),
                    was_late: is_recent(self.late_at.get(&index).copied()),
                    was_contested: was_near(own.team.other()),
                    mate_was_near: was_near(own.team),
                    car_was_struck: is_recent(self.struck_at.get(&own.car).copied()),
                });
            }
        }
        let is_ready =
            |it: &mut Touch| it.tick + memory < tick || logs[it.player].borrow().balls.contains_key(&it.tick);
        while let Some(touch) = self.waiting.pop_front_if(is_ready) {
            self.judge(&touch, logs[touch.player].borrow().balls.get(&touch.tick));
        }
    }

    /// Returns the cars that met the ball in this tick.
    fn note_contacts(&mut self, world: &World, board: &Scoreboard) -> BTreeSet<EntityId> {
        let place = |id| world.get(id).map(|entity| entity.state.position());
        for player in &board.players {
            if place(player.car).zip(place(board.ball)).is_some_and(|(car, ball)| car.distance(ball) <= NEAR)
            {
                self.near_at.insert(player.car, world.tick());
            }
        }
        let mut touching = BTreeSet::new();
        for pair in world.impacts().iter().filter_map(|impact| Some([impact.entity, impact.other?])) {
            match pair.contains(&board.ball) {
                true => touching.extend(pair.into_iter().filter(|&id| id != board.ball)),
                false => self.struck_at.extend(pair.map(|car| (car, world.tick()))),
            }
        }
        touching
    }

    fn judge(&mut self, touch: &Touch, predicted: Option<&State>) {
        self.count += 1;
        self.clear += usize::from(!(touch.was_late || touch.was_contested || touch.mate_was_near));
        match () {
            () if predicted == Some(&touch.ball) => self.exact += 1,
            () if touch.was_late => self.excused_late += 1,
            () if touch.was_contested => self.excused_rival += 1,
            () if touch.mate_was_near => self.excused_mate += 1,
            () => self.wrong.push(json!({
                "tick": touch.tick,
                "player": touch.player,
                "error_m": predicted.map(|ball| ball.position().distance(touch.ball.position())),
                "car_was_struck": touch.car_was_struck,
            })),
        }
    }

    pub fn report(&self, report: &mut Report) {
        report.note("touches", self.count);
        report.note("touches_exact", self.exact);
        report.note("touches_excused_late_input", self.excused_late);
        report.note("touches_excused_rival", self.excused_rival);
        report.note("touches_excused_team_mate", self.excused_mate);
        report.note("touches_wrong", self.wrong.len());
        report.note("touches_clear", self.clear);
        report.note("wrong_touches", Vec::from_iter(self.wrong.iter().take(LISTED).cloned()));
        report.require(
            self.clear > 0,
            "no touch was clear of other cars and late inputs, so none could be judged",
        );
        report.require(
            self.wrong.is_empty(),
            "a touch was mispredicted, with no late input and no other car near",
        );
    }
}

//! A host with a game's [`Rules`](crate::Rules).

use tracing::error;

use super::{Host, HostEvent};
use crate::rules::AnyRules;
use crate::stats::Summary;
use crate::{HostError, Match, RulesError};

impl Host {
    /// Serves until Ctrl-C or SIGTERM, or until it stops by itself.
    pub fn run(mut self) -> Result<Summary, HostError> {
        self.stop_on_signals()?;
        while !self.is_stopping() {
            self.wait();
            self.turn();
        }
        self.close()
    }

    /// One round of [`run`](Self::run) without the wait. Says whether it stepped a tick. Nothing that goes wrong here
    /// is a reason to end everyone's match.
    pub fn turn(&mut self) -> bool {
        self.receive();
        self.apply_events();
        let has_ticked = self.tick();
        if has_ticked {
            self.apply_events();
            self.apply(|rules, game| rules.tick(game));
        }
        self.apply_events();
        self.send();
        has_ticked
    }

    pub(super) fn apply_events(&mut self) {
        while let Some(event) = self.poll_event() {
            match event {
                HostEvent::MatchStarted { is_resumed: true } => {}
                HostEvent::MatchStarted { is_resumed: false } => self.apply(|rules, game| rules.start(game)),
                HostEvent::Server(event) => self.apply(|rules, game| rules.handle(game, event)),
            }
        }
    }

    fn apply(&mut self, rule: impl FnOnce(&mut dyn AnyRules, &mut Match) -> Result<(), RulesError>) {
        if let Err(error) = self.try_apply(rule)
            && self.monitoring.logged_errors.take(1.0, self.network.now())
        {
            error!(error = error.to_string(), "a rule could not be applied");
        }
    }

    pub(super) fn try_apply(
        &mut self,
        rule: impl FnOnce(&mut dyn AnyRules, &mut Match) -> Result<(), RulesError>,
    ) -> Result<(), RulesError> {
        let Some(rules) = &mut self.rules else { return Ok(()) };
        let mut game = Match::new(&mut self.server, &self.config);
        (game.start_tick, game.is_from_save) = (self.levels.start_tick, self.levels.is_from_save);
        let outcome = rule(rules.as_mut(), &mut game);
        self.is_stopping |= game.is_stopping;
        match game.requested_level() {
            Some(next) => outcome.and(Ok(self.levels.request(next)?)),
            None => outcome,
        }
    }
}
